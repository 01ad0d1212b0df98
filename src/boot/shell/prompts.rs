//! The forms of commands that ask a question. A word that is not known is `$`.

use crate::syntax::codec::text::has_word;

pub enum Prompt {
    /// A package manager asks whether to go on with this verb.
    Confirmation(String),
    /// With what to do instead.
    Person(&'static str),
}

/// From the program's name, its arguments, and whether it has nothing to read.
pub type Asks = fn(&str, &[&str], bool) -> Option<Prompt>;

const ASKING_VERBS: &str = "install in reinstall remove purge upgrade dist-upgrade full-upgrade autoremove groupinstall localinstall";
const YES_OPTIONS: &str = "--yes --assume-yes --assumeyes --assumeno --force-yes --non-interactive --no-confirm --simulate --dry-run \
    --print-uris";

fn has_letter(words: &[&str], letter: char) -> bool {
    words
        .iter()
        .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
}

pub fn package_manager(program: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    let is_apt = program.starts_with("apt");
    let verb = words
        .iter()
        .find(|word| has_word(ASKING_VERBS, word) || (**word == "update" && !is_apt))?;
    let is_very_quiet = words.iter().filter(|word| **word == "-q").count() > 1
        || words
            .iter()
            .any(|word| word.contains("qq") || word.ends_with("=2") || *word == "-q2");
    let is_answered = has_letter(words, 'y')
        || (is_apt && (is_very_quiet || has_letter(words, 's')))
        || (program == "zypper" && has_letter(words, 'n'))
        || words
            .iter()
            .any(|word| *word == "$" || has_word(YES_OPTIONS, word));
    (has_no_input && !is_answered).then(|| Prompt::Confirmation((*verb).into()))
}

pub fn container(_: &str, words: &[&str], _: bool) -> Option<Prompt> {
    let is_attached = matches!(words, ["run" | "exec", ..])
        && !has_letter(words, 'd')
        && !words.contains(&"--detach");
    (is_attached && words.iter().any(|word| matches!(*word, "-it" | "-ti")))
        .then_some(Prompt::Person("remove `-it`"))
}

pub fn read(_: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    let waits = has_no_input && !has_letter(words, 'u') && !has_letter(words, 't');
    waits.then_some(Prompt::Person("set the variable in the script"))
}

pub fn passwd(_: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    let asks = has_no_input && words.len() <= 1 && !words.iter().any(|word| word.starts_with('-'));
    asks.then_some(Prompt::Person("use `chpasswd`, or cloud-config's own"))
}

pub fn editor(program: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    let opens = match (program, words) {
        ("visudo", []) | ("crontab", ["-e"]) => true,
        ("vi" | "vim" | "nano", [file]) => *file != "--version",
        _ => false,
    };
    (has_no_input && opens).then_some(Prompt::Person("write the file with `cat` or `write_files`"))
}

pub fn secure_installation(_: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    (has_no_input && words.is_empty())
        .then_some(Prompt::Person("give `mysql` the statements with `-e`"))
}

pub fn firewall(_: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    (has_no_input && words == ["reset"]).then_some(Prompt::Person("write `ufw --force reset`"))
}
