//! `sshd_config`. The server does not start with a line that it refuses.

use std::sync::LazyLock;

use super::fault::{Fault, Suggestion, range_in};
use super::table;
use crate::diagnostic::wording::{self, either_quoted, quote};

/// Each option with its kind of value.
static OPTIONS: LazyLock<Vec<(&str, &str)>> =
    LazyLock::new(|| table::rows(include_str!("sshd_options.txt")).collect());
const CRITERIA: [&str; 8] = [
    "user",
    "group",
    "host",
    "localaddress",
    "localport",
    "rdomain",
    "address",
    "version",
];
const LOCKED_OUT: &str = "so sshd does not start and nobody can log in";

pub fn faults(text: &str) -> Vec<Fault> {
    let (mut faults, mut is_in_match) = (Vec::new(), false);
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (name, rest) = line.split_at(line.find([' ', '\t', '=']).unwrap_or(line.len()));
        let rest = rest.trim_start().trim_start_matches('=');
        let words: Vec<&str> = rest
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'))
            .collect();
        let known = OPTIONS.iter().copied().find(|(known, _)| {
            known
                .trim_start_matches('!')
                .eq_ignore_ascii_case(name.trim_matches('"'))
        });
        let Some((known, kind)) = known else {
            let near = wording::nearest(
                name,
                OPTIONS
                    .iter()
                    .copied()
                    .map(|(known, _)| known.trim_start_matches('!')),
            );
            faults.push(
                Fault::new(
                    range_in(text, name),
                    format!("{} is no option that we know of, {LOCKED_OUT}", quote(name)),
                    "remove the line",
                )
                .likely()
                .meaning(near),
            );
            continue;
        };
        if is_in_match && known.starts_with('!') {
            faults.push(Fault::new(
                range_in(text, name),
                format!(
                    "{} cannot stand in a `Match` block, {LOCKED_OUT}",
                    quote(name)
                ),
                "move it above the first `Match`",
            ));
        } else if let Some(due) = due_value(kind, &words) {
            faults.push(
                Fault::new(
                    range_in(text, line),
                    format!("{} takes {due}, {LOCKED_OUT}", quote(name)),
                    format!("give it {due}"),
                )
                .suggesting(as_choice(text, kind, &words)),
            );
        }
        if kind == "match" {
            is_in_match = !matches!(words[..], [only] if only.eq_ignore_ascii_case("all"));
        }
    }
    faults
}

/// The cure of another program's word for yes or no.
fn as_choice(text: &str, kind: &str, words: &[&str]) -> Option<Suggestion> {
    let [word] = words else { return None };
    let meant = match word.to_lowercase().as_str() {
        "true" | "on" | "1" | "enabled" => "yes",
        "false" | "off" | "0" | "disabled" => "no",
        _ => wording::nearest(word, kind.split('|'))?,
    };
    (kind.contains('|') && kind.split('|').any(|choice| choice == meant))
        .then(|| Suggestion::Replace(range_in(text, word), meant.into()))
}

/// What the option takes, if these words are not that.
fn due_value(kind: &str, words: &[&str]) -> Option<String> {
    let only = match words {
        [only] => only.trim_matches(['"', '\'']),
        _ => "",
    };
    let is_quoted = words.iter().any(|word| word.contains(['"', '\'', '\\']));
    let (is_sound, due) = match kind {
        "retired" => return None,
        "text" => (!words.is_empty(), "a value".into()),
        "word" => (
            !only.is_empty() || is_quoted,
            "one value, with no blank in it".into(),
        ),
        "pair" => (words.len() >= 2, "a name and a command".into()),
        "port" => (
            only.parse::<u16>().is_ok_and(|port| port > 0) || only == "ssh",
            "a port from 1 to 65535".into(),
        ),
        "number" => (only.parse::<u32>().is_ok(), "a number".into()),
        "time" => (is_time(only), "a time such as `120` or `2m`".into()),
        "match" => (
            is_quoted || are_criteria(words),
            "`all`, or criteria such as `User deploy`".into(),
        ),
        choices => (
            choices
                .split('|')
                .any(|choice| choice.eq_ignore_ascii_case(only)),
            either_quoted(choices.split('|')),
        ),
    };
    (!is_sound).then_some(due)
}

fn is_time(text: &str) -> bool {
    let is_number =
        |number: &str| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    text == "none"
        || (!text.is_empty()
            && text
                .to_lowercase()
                .split_terminator(['s', 'm', 'h', 'd', 'w'])
                .all(is_number))
}

fn are_criteria(mut words: &[&str]) -> bool {
    let is_criterion = |word: &str| CRITERIA.contains(&word.to_lowercase().as_str());
    while let [first, rest @ ..] = words {
        words = match (first.split_once('='), rest) {
            (Some((name, _)), _) if is_criterion(name) => rest,
            _ if first.eq_ignore_ascii_case("all")
                || first.eq_ignore_ascii_case("invalid-user") =>
            {
                rest
            }
            (None, [_, more @ ..]) if is_criterion(first) => more,
            _ => return false,
        };
        if words.is_empty() {
            return true;
        }
    }
    false
}
