//! Whether a script may read its own file, as for the data after its last command.

use std::collections::HashSet;

use super::{Command, Kind, Operator, Script, Word, WordPart};

/// Given a file's name, these never show what is in it.
const BLIND: [&str; 21] = [
    "echo",
    "printf",
    "logger",
    "basename",
    "dirname",
    "readlink",
    "realpath",
    "test",
    "[",
    "cd",
    "rm",
    "chmod",
    "chown",
    "exec",
    "flock",
    "nohup",
    "pgrep",
    "pidof",
    "getopt",
    "systemd-run",
    "touch",
];
const DECLARING: [&str; 5] = ["local", "export", "readonly", "declare", "typeset"];
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "eval", "su", "trap"];
/// A path that is handed on through more variables than this is in doubt anyway.
const MOST_HANDOVERS: usize = 8;

pub fn may_read_itself(script: &Script) -> bool {
    let commands = script.commands();
    let mut holders = HashSet::from(["0", "BASH_SOURCE", "BASH_ARGV0"].map(str::to_owned));
    for _ in 0..MOST_HANDOVERS {
        let assigned = commands.iter().flat_map(|command| assignments(command));
        let new: Vec<String> = assigned
            .filter(|word| names_file(word, &holders))
            .filter_map(|word| Some(word.span.text().split_once('=')?.0.to_owned()))
            .filter(|name| !holders.contains(name))
            .collect();
        if new.is_empty() {
            return has_data_after_exit(script)
                || commands.iter().any(|command| opens(command, &holders));
        }
        holders.extend(new);
    }
    true
}

fn has_data_after_exit(script: &Script) -> bool {
    let before_last = script
        .body
        .split_last()
        .map_or(&[][..], |(_, others)| others);
    before_last.iter().any(|chain| match &chain.pipelines[..] {
        [only] => only.iter().any(|command| program(command) == "exit"),
        _ => false,
    })
}

fn program(command: &Command) -> String {
    let Kind::Simple { words, .. } = &command.kind else {
        return String::new();
    };
    let mut names = words
        .iter()
        .map(|word| word.span.text())
        .skip_while(|name| name == "sudo");
    let name = names.next().unwrap_or_default();
    name.rsplit('/').next().unwrap_or_default().into()
}

fn assignments(command: &Command) -> &[Word] {
    match &command.kind {
        Kind::Simple { words, .. } if DECLARING.contains(&&*program(command)) => words,
        Kind::Simple { assignments, .. } => assignments,
        _ => &[],
    }
}

fn opens(command: &Command, holders: &HashSet<String>) -> bool {
    let is_read = command
        .redirections
        .iter()
        .any(|one| one.operator == Operator::Read && names_file(&one.target, holders));
    let (arguments, program) = match &command.kind {
        Kind::Simple { words, .. } => (words.get(1..).unwrap_or_default(), program(command)),
        Kind::For { words, .. } => (&words[..], String::new()),
        _ => return is_read,
    };
    if is_read || BLIND.contains(&&*program) || DECLARING.contains(&&*program) {
        return is_read;
    }
    let is_code = SHELLS.contains(&&*program);
    arguments
        .iter()
        .any(|word| names_file(word, holders) || (is_code && mentions(&word.span.text(), holders)))
}

/// Whether the word ends in the script's path or name. `"$0: failed"` and `"$0.log"` do not.
fn names_file(word: &Word, holders: &HashSet<String>) -> bool {
    let is_empty =
        |part: &&WordPart| matches!(part, WordPart::Quoted(span) if span.range().is_empty());
    let is_descriptor = word.span.text().contains("/fd/255");
    let Some(WordPart::Expansion { span, .. }) = word.parts.iter().rfind(|part| !is_empty(part))
    else {
        return is_descriptor;
    };
    let text = span.text();
    let is_its_folder = (text.contains("dirname") || text.contains("%/*"))
        && !text.contains("basename")
        && !text.contains("##*/");
    is_descriptor || (mentions(&text, holders) && !is_its_folder)
}

fn mentions(text: &str, variables: &HashSet<String>) -> bool {
    text.split('$').skip(1).any(|rest| {
        let mut names = rest
            .trim_start_matches('{')
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        names.next().is_some_and(|name| variables.contains(name))
    })
}

#[cfg(test)]
mod tests {
    use super::super::minify;

    #[test]
    fn only_a_script_that_may_read_itself_is_left_whole() {
        for (command, is_whole) in [
            ("/usr/bin/tail -n +5 \"$0\"", true),
            (
                "me=$(readlink -f \"$0\"); copy=$me; sed 1,3d \"$copy\"",
                true,
            ),
            (
                "f() { local me=${BASH_SOURCE[0]}; python3 x.py $me; }",
                true,
            ),
            ("while read -r line; do :; done <\"$0\"", true),
            ("sh -c \"tail -n 2 $0 >/a\"", true),
            ("tail -n 2 \"$(dirname \"$0\")/$(basename \"$0\")\"", true),
            ("exit 0\nalpha", true),
            ("echo \"usage: $0\"; die \"$0: failed\"", false),
            ("here=$(dirname \"$0\"); cat \"$here/a\"; ls $here", false),
            ("tee \"/var/log/$(basename \"$0\").log\"", false),
            ("awk '{ print $0 }' /etc/hosts", false),
            ("[ -e /a ] || exit 1\ndate", false),
        ] {
            let small = minify::script(&format!("#!/bin/bash\n# why\n{command}\n"));
            assert_eq!(small.is_none(), is_whole, "{command}");
        }
    }
}
