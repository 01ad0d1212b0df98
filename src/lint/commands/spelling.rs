//! Items of `runcmd` and `bootcmd` that do not reach the shell as written.

use std::borrow::Cow;

use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;
use crate::syntax::doc::{Node, Style};

const AS_STRING: &str = "write the command as one string, which a shell reads";
const OPERATORS: [&str; 6] = ["|", "||", "&&", ">", ">>", "2>&1"];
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
            None => list_form(item, report),
        }
    }
}

fn list_form(item: &Node, report: &mut Report) {
    let words = item.items();
    if let Some(operator) = shell_operator(words) {
        let message = "in a list, a shell operator is passed on as a plain argument";
        report
            .add(&rules::OPERATOR_IN_LIST, &operator.span, message, AS_STRING)
            .fix(as_string(item));
        return;
    }
    let Some(program) = words.first() else { return };
    let is_an_assignment = |word: &str| {
        word.split_once('=').is_some_and(|(name, _)| {
            name.bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        })
    };
    if program.as_str().is_some_and(is_an_assignment) {
        let message = "in a list, the first item is the program's name, so this sets no variable";
        report
            .add(&rules::SPACES_IN_PROGRAM, &program.span, message, AS_STRING)
            .fix(as_string(item));
        return;
    }
    if program
        .as_str()
        .is_some_and(|name| name.contains(' ') && !name.starts_with('/'))
    {
        let message =
            "in a list, the first item is only the program's name, and this one has spaces";
        report
            .add(&rules::SPACES_IN_PROGRAM, &program.span, message, AS_STRING)
            .fix(as_string(item));
    }
}

/// The fix that makes one string of a list in brackets. Its first item and its operators go to the shell as they are.
fn as_string(item: &Node) -> Option<Fix> {
    let is_bare = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-./=:,@+".contains(c))
    };
    let spell = |(index, word): (usize, &Node)| {
        let text = word.as_str().map_or_else(|| word.span.text(), Cow::from);
        if index == 0 || is_bare(&text) || OPERATORS.contains(&text.as_ref()) {
            return text.into_owned();
        }
        format!("'{}'", text.replace('\'', r"'\''"))
    };
    let is_written_out = item.style == Style::Flow
        && !item.span.touches_hole()
        && item
            .items()
            .iter()
            .all(|word| !word.is_list() && !word.is_map() && !word.is_unknown());
    let words: Vec<String> = item.items().iter().enumerate().map(spell).collect();
    is_written_out.then(|| in_quotes(&item.span, &words.join(" ")))
}

fn in_quotes(span: &Span, command: &str) -> Fix {
    Fix::replace(span, serde_json::Value::from(command).to_string())
}

/// The fix that quotes a command from `start` to the end of its line.
fn line_in_quotes(item: &Node, start: usize) -> Option<Fix> {
    let written = item.span.source.span(start..item.span.line().end());
    (item.span.end() <= written.end()).then(|| in_quotes(&written, written.text().trim_end()))
}

fn string_form(item: &Node, command: &str, report: &mut Report) {
    let behind = &item.span.source.bytes()[item.span.end()..];
    if item.style == Style::Plain && behind.starts_with(b" #") && leaves_quote_open(command) {
        let message = "YAML reads ` #` as the start of a comment, which cuts this command off inside its quotes";
        report
            .add(
                &rules::CUT_BY_COMMENT,
                &item.span,
                message,
                "put the command in a `|` block",
            )
            .fix(line_in_quotes(item, item.span.start()));
    } else if item.tag() == Some("!") {
        let message = "YAML reads the leading `!` as a tag and drops it";
        let line = item.span.line();
        // A comment, or the rest of a list in brackets, would end up in the quotes.
        let ends_line = item.span.end() == line.end();
        let negation = if ends_line {
            line.text().find("- ! ")
        } else {
            None
        };
        let fix = negation.and_then(|at| line_in_quotes(item, line.start() + at + 2));
        report
            .add(
                &rules::DROPPED_NEGATION,
                &item.span,
                message,
                "put the command in quotes",
            )
            .fix(fix);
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
        pair[1]
            .as_str()
            .is_some_and(|word| OPERATORS.contains(&word))
            && !(takes_delimiter && matches!(pair[0].as_str(), Some("-d" | "-F" | "-t" | "-s")))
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
