//! `runcmd` and `bootcmd`: commands that do not reach the shell as written, or that start a file which cannot run.

use std::collections::HashMap;

use crate::codec::text;
use crate::diagnostic::{Report, rules};
use crate::doc::{Node, Style};
use crate::format::cloud_config::files;
use crate::payload::Delivered;
use crate::wording::quote;

pub fn spelling(root: &Node, report: &mut Report) {
    for key in ["runcmd", "bootcmd"] {
        root.items_at(key)
            .iter()
            .for_each(|item| command(item, report));
    }
}

fn command(item: &Node, report: &mut Report) {
    const AS_STRING: &str = "write the command as one string, which a shell reads";
    let after = &item.span.source.bytes()[item.span.end()..];
    if let Some(operator) = shell_operator(item.items()) {
        report.add(
            &rules::OPERATOR_IN_LIST,
            &operator.span,
            "in a list, a shell operator is passed on as a plain argument",
            AS_STRING,
        );
    } else if let Some(program) = item.items().first().filter(|program| {
        program
            .as_str()
            .is_some_and(|name| name.contains(' ') && !name.starts_with('/'))
    }) {
        report.add(
            &rules::SPACES_IN_PROGRAM,
            &program.span,
            "in a list, the first item is only the program's name, and this one has spaces",
            AS_STRING,
        );
    } else if item.style == Style::Plain
        && after.starts_with(b" #")
        && item.as_str().is_some_and(leaves_quote_open)
    {
        report.add(
            &rules::CUT_BY_COMMENT,
            &item.span,
            "YAML reads ` #` as the start of a comment, which cuts this command off inside its quotes",
            "put the command in a `|` block",
        );
    } else if item.as_str().is_some() && item.tag() == Some("!") {
        report.add(
            &rules::DROPPED_NEGATION,
            &item.span,
            "YAML reads the leading `!` as a tag and drops it",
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
    if has_any(&["ssh", "eval", "expr", "tr"]) {
        return None;
    }
    let takes_delimiter = has_any(&["cut", "awk", "sort", "paste", "column"]);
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

/// Commands of the merged config that start one of its `write_files`.
pub fn written_programs(config: &Node, parts: &[Delivered], report: &mut Report) {
    let written: HashMap<&str, &Node> = config
        .items_at("write_files")
        .iter()
        .filter_map(|file| Some((file.str_at("path")?, file)))
        .collect();
    let started = |key: &str| {
        let (commands, written) = (config.items_at(key).iter(), &written);
        commands.filter_map(move |item| {
            let program = item
                .items()
                .first()
                .unwrap_or(item)
                .as_str()?
                .split_whitespace()
                .next()?;
            let file = written
                .get(program)
                .filter(|file| !file.is_open() && !file.is_true("append"))?;
            Some((item, program, *file))
        })
    };
    for (item, program, file) in started("bootcmd") {
        let message = format!(
            "`bootcmd` runs before files are written, so {} is not there yet",
            quote(program)
        );
        report
            .add(
                &rules::COMMAND_TOO_EARLY,
                &item.span,
                message,
                "move the command to `runcmd`",
            )
            .related(file.span_of("path"), "written later");
    }
    let mut unrunnable = started("runcmd")
        .filter(|(.., file)| files::mode(file).is_some_and(|mode| mode & 0o111 == 0))
        .peekable();
    // Any command or script may change the mode first.
    let may_chmod = |part: &Delivered| {
        let mut texts = part
            .layer
            .files()
            .iter()
            .map(|file| &file.content)
            .chain([&part.layer.source]);
        texts.any(|source| text::contains(source.bytes(), "chmod"))
    };
    if unrunnable.peek().is_none() || parts.iter().any(may_chmod) {
        return;
    }
    for (item, program, file) in unrunnable {
        let message = format!(
            "{} is not executable, so this command fails",
            quote(program)
        );
        report
            .add(
                &rules::NOT_EXECUTABLE,
                &item.span,
                message,
                "give the file `permissions: '0755'`",
            )
            .related(file.span_of("path"), "written here");
    }
}
