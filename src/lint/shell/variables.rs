//! Variables that are empty at boot. cloud-init gives its scripts next to no environment.

use std::collections::HashSet;

use super::Reading;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;
use crate::syntax::codec::text;
use crate::syntax::shell::{Command, Kind, Operator, Statement, Word, WordPart};

/// Whether text that we do not have may set a variable.
fn reads_more(reading: &Reading) -> bool {
    let text = reading.text;
    let brings_in_more = |statement: &Statement| match statement.name() {
        b"." | b"source" | b"eval" => true,
        b"export" => statement.command.span.text().contains("$("),
        _ => false,
    };
    reading.statements.iter().any(brings_in_more)
        || !text.holes().lines_in(0..text.len()).is_empty()
}

/// The first line of each command that can set a variable.
fn setting_lines(commands: &[&Command]) -> Vec<String> {
    commands
        .iter()
        .filter(|command| matches!(command.kind, Kind::Simple { .. } | Kind::For { .. }))
        .filter_map(|command| command.span.text().lines().next().map(str::to_owned))
        .collect()
}

pub fn check(reading: &Reading, report: &mut Report) {
    let bytes = reading.text.bytes();
    let may_use_one = bytes.contains(&b'$') || text::contains(bytes, "--global");
    if !may_use_one || reads_more(reading) {
        return;
    }
    // What runs inside a here-document is no sign of which variables the script itself has.
    let written = Vec::from_iter(
        reading
            .script
            .here_documents
            .iter()
            .map(|body| body.span.written()),
    );
    let is_inside = |place: Span| {
        written[..written.partition_point(|body| body.start() <= place.start())]
            .last()
            .is_some_and(|body| body.range().contains(&place.start()))
    };
    let mut commands = reading.script.commands();
    commands.retain(|command| !is_inside(command.span.written()));
    let lines = setting_lines(&commands);
    let set: HashSet<&str> = lines.iter().flat_map(|line| bare_names(line)).collect();
    home_and_user(reading, &set, report);
    // A name that the script uses elsewhere and never sets is more likely a template's.
    let used: HashSet<String> = commands
        .iter()
        .flat_map(|command| command.words())
        .flat_map(variables)
        .map(|(name, _)| name)
        .collect();
    for statement in reading
        .statements
        .iter()
        .filter(|statement| !statement.context.is_in_function)
    {
        for redirection in &statement.command.redirections {
            if let Operator::HereDocument(number) = redirection.operator {
                emptied(
                    &reading.script.here_documents[number],
                    &|name| set.contains(name) || used.contains(name),
                    report,
                );
            }
        }
    }
}

/// The words that stand without a `$`, any of which may be a variable that is set there.
fn bare_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_${".contains(c));
    words.filter(|word| !word.starts_with('$'))
}

/// Each `$name` and `${name}`.
fn variables(word: &Word) -> impl Iterator<Item = (String, &Span)> {
    word.parts.iter().filter_map(|part| {
        let WordPart::Expansion { span, .. } = part else {
            return None;
        };
        let name = span
            .text()
            .trim_start_matches(['$', '{'])
            .trim_end_matches('}')
            .to_owned();
        (!name.is_empty()
            && !span.touches_hole()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .then_some((name, span))
    })
}

fn home_and_user(reading: &Reading, set: &HashSet<&str>, report: &mut Report) {
    let outside = || {
        reading
            .statements
            .iter()
            .filter(|statement| !statement.context.is_in_function && !statement.context.is_tested)
    };
    let first_use = outside().find_map(|statement| {
        let is_global_git = statement.name() == b"git"
            && statement
                .words
                .iter()
                .any(|word| word.span.bytes() == b"--global");
        let named = statement
            .command
            .words()
            .flat_map(variables)
            .find(|(name, _)| name == "HOME")
            .map(|(_, span)| span);
        if statement.name() == b"echo" && statement.command.redirections.is_empty() {
            return None;
        }
        named.or(is_global_git.then_some(&statement.command.span))
    });
    if !set.contains("HOME")
        && let Some(span) = first_use
    {
        report.add(
            &rules::EMPTY_VARIABLE,
            span,
            "cloud-init sets no `HOME`, so this does not find root's home",
            "put `export HOME=/root` before it",
        );
    }
    for statement in outside().filter(|statement| {
        statement
            .words
            .iter()
            .any(|word| word.span.bytes() == b"usermod")
            && !set.contains("USER")
    }) {
        if let Some((_, span)) = statement
            .command
            .words()
            .flat_map(variables)
            .find(|(name, _)| name == "USER")
        {
            report.add(
                &rules::EMPTY_VARIABLE,
                span,
                "at boot `USER` is root or nothing, and not the account that you log in to",
                "write the account's name",
            );
        }
    }
}

/// The variables of nginx, yum, systemd or an inner script, which the shell fills in with nothing.
fn emptied(body: &Word, is_the_scripts: &dyn Fn(&str) -> bool, report: &mut Report) {
    let text = body.span.text();
    let assigned: HashSet<&str> = text
        .lines()
        .filter_map(|line| Some(line.trim_start().split_once('=')?.0))
        .collect();
    let is_theirs = |name: &str| {
        name == "MAINPID"
            || (text.starts_with("#!") && assigned.contains(name))
            || (name.len() > 2
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
    };
    // With braces it may be Terraform's.
    let mut lost = variables(body).filter(|(name, span)| {
        !span.bytes().starts_with(b"${") && is_theirs(name) && !is_the_scripts(name)
    });
    if let Some((name, span)) = lost.next() {
        let message = format!(
            "nothing sets {}, and this here-document has no quotes, so the shell puts nothing in its place",
            quote(&format!("${name}"))
        );
        report
            .add(
                &rules::EMPTY_VARIABLE,
                span,
                message,
                "write `\\$` for each `$` that is to stay, or quote the end word as in `<<'EOF'`",
            )
            .fix(Fix::replace(span, format!("\\${name}")));
    }
}
