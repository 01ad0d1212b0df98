//! Items of `runcmd` and `bootcmd` that do not reach the shell as written.

use crate::diagnostic::{Report, rules};
use crate::doc::{Node, Style};

const AS_STRING: &str = "write the command as one string, which a shell reads";
/// Programs that take a shell's operators as arguments.
const TAKE_OPERATORS: [&str; 4] = ["ssh", "eval", "expr", "tr"];
const TAKE_DELIMITERS: [&str; 5] = ["cut", "awk", "sort", "paste", "column"];

pub fn spelling(config: &Node, report: &mut Report) {
    for item in ["runcmd", "bootcmd"]
        .iter()
        .flat_map(|key| config.items_at(key))
    {
        match item.as_str() {
            Some(command) => string_form(item, command, report),
            None => list_form(item.items(), report),
        }
    }
}

fn list_form(words: &[Node], report: &mut Report) {
    if let Some(operator) = shell_operator(words) {
        let message = "in a list, a shell operator is passed on as a plain argument";
        report.add(&rules::OPERATOR_IN_LIST, &operator.span, message, AS_STRING);
        return;
    }
    let Some(program) = words.first() else { return };
    if program
        .as_str()
        .is_some_and(|name| name.contains(' ') && !name.starts_with('/'))
    {
        let message =
            "in a list, the first item is only the program's name, and this one has spaces";
        report.add(&rules::SPACES_IN_PROGRAM, &program.span, message, AS_STRING);
    }
}

fn string_form(item: &Node, command: &str, report: &mut Report) {
    let behind = &item.span.source.bytes()[item.span.end()..];
    if item.style == Style::Plain && behind.starts_with(b" #") && leaves_quote_open(command) {
        let message = "YAML reads ` #` as the start of a comment, which cuts this command off inside its quotes";
        report.add(
            &rules::CUT_BY_COMMENT,
            &item.span,
            message,
            "put the command in a `|` block",
        );
    } else if item.tag() == Some("!") {
        let message = "YAML reads the leading `!` as a tag and drops it";
        report.add(
            &rules::DROPPED_NEGATION,
            &item.span,
            message,
            "put the command in quotes",
        );
    }
}

fn shell_operator(words: &[Node]) -> Option<&Node> {
    let has_any = |names: &[&str]| {
        words
            .iter()
            .filter_map(Node::as_str)
            .any(|word| names.contains(&word))
    };
    if has_any(&TAKE_OPERATORS) || words.iter().any(Node::is_unknown) {
        return None;
    }
    let takes_delimiter = has_any(&TAKE_DELIMITERS);
    let is_operator = |pair: &&[Node]| {
        matches!(
            pair[1].as_str(),
            Some("|" | "||" | "&&" | ">" | ">>" | "2>&1")
        ) && !(takes_delimiter && matches!(pair[0].as_str(), Some("-d" | "-F" | "-t" | "-s")))
    };
    words.windows(2).find(is_operator).map(|pair| &pair[1])
}

fn leaves_quote_open(command: &str) -> bool {
    let step = |open: Option<char>, character: char| match (open, character) {
        (None, '"' | '\'') => Some(character),
        _ => open.filter(|&quote| quote != character),
    };
    command
        .replace("\\\"", "")
        .replace("\\'", "")
        .chars()
        .fold(None, step)
        .is_some()
}
