//! Commands that end on another line than their author meant.

use super::Reading;
use crate::boot::shell::is_known_program;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::source::Span;
use crate::syntax::codec::text::{has_word, lines};
use crate::syntax::shell::{Operator, Statement};

/// None of their arguments is another command.
const TAKE_NO_COMMAND: &str =
    "apt apt-get yum dnf mkdir cd chmod chown systemctl cp mv rm touch useradd usermod";
const VERBS: &str = "install update upgrade start restart enable daemon-reload";

pub fn check(reading: &Reading, report: &mut Report) {
    let mut explained = 0;
    for (index, statement) in reading.statements.iter().enumerate() {
        let span = &statement.command.span;
        let next = reading
            .statements
            .get(index + 1)
            .map(|next| &next.command.span);
        if span.source.id() != reading.text.id() {
            continue;
        }
        if let Some((place, message, help)) = cut_short(statement, next) {
            report.add(&rules::CONTINUATION, &place, message, help);
            explained = index + 2;
        } else if index >= explained && index > 0 {
            starts_with_an_option(
                statement,
                &reading.statements[index - 1].command.span,
                report,
            );
        }
        joined(statement, report);
    }
}

/// One that opens another with its own end word has either missed its end, or ends at the inner one's.
pub fn here_documents(reading: &Reading, report: &mut Report) {
    let redirections = reading
        .statements
        .iter()
        .flat_map(|statement| &statement.command.redirections);
    for redirection in redirections.filter(|_| reading.script.unended.is_empty()) {
        let (Operator::HereDocument(number), Some(end)) =
            (redirection.operator, redirection.target.literal())
        else {
            continue;
        };
        let body = &reading.script.here_documents[number].span;
        let opens_again = |(_, line): &(usize, &str)| {
            let word = line
                .split_once("<<")
                .and_then(|(_, rest)| rest.trim_start_matches('-').split_whitespace().next());
            !line.trim_start().starts_with('#')
                && word.is_some_and(|word| word.trim_matches(['"', '\'', '\\']) == end)
        };
        let text = body.text();
        // An inner one may be indented, for a later shell that has the blanks taken off.
        let is_closed = |start: usize| text[start..].lines().any(|line| line.trim() == end);
        if let Some((start, line)) = lines(&text)
            .find(opens_again)
            .filter(|(start, _)| !is_closed(*start))
        {
            let message = format!(
                "this line is still text of an earlier here-document, which the next {} ends",
                quote(&end)
            );
            report
                .add(
                    &rules::HERE_DOCUMENT,
                    &body.part(start..start + line.len()),
                    message,
                    "end the earlier one first, or give the two different end words",
                )
                .related(&redirection.span, "it starts here")
                .likely();
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The place of the cause, what comes of it, and what to do.
fn cut_short(
    statement: &Statement,
    next: Option<&Span>,
) -> Option<(Span, &'static str, &'static str)> {
    let span = &statement.command.span;
    let (source, next) = (&span.source, next.filter(|next| next.start() > span.end())?);
    if source.holes().any_in(span.end()..next.start() + 1) || next.start() - span.end() > 4096 {
        return None;
    }
    let between = source.span(span.end()..next.start());
    let text = between.text();
    let is_next_line = text.matches('\n').count() == 1 && text.split('#').next()?.trim().is_empty();
    let last_word = statement.words.last().map(|word| &word.span);
    if let Some(doubled) = last_word.filter(|word| {
        word.bytes() == b"\\\\" && word.end() == span.end() && statement.name() != b"echo"
    }) {
        return is_next_line.then_some((
            doubled.clone(),
            "two backslashes stand for one, so they continue nothing and the command ends here",
            "write a single backslash",
        ));
    }
    if span.bytes().ends_with(b"\\ ") || span.bytes().ends_with(b"\\\t") {
        let place = source.span(span.end() - 2..span.end());
        return is_next_line.then_some((
            place,
            "a blank follows this backslash, so it continues nothing and the command ends here",
            "make the backslash the last character of its line",
        ));
    }
    let (first, following) = (span.line(), next.line());
    let is_deeper = indent(&following.text()) > indent(&first.text())
        && following.start() + indent(&following.text()) == next.start();
    let mut gap = lines(&text);
    if gap.next()?.1.trim() == "\\" {
        let (start, comment) = gap
            .next()
            .filter(|(_, line)| line.trim_start().starts_with('#'))?;
        let only_comments = gap
            .all(|(at, line)| line.trim_start().starts_with('#') || at + line.len() == text.len());
        let place = between.part(start + indent(comment)..start + comment.len());
        let is_meant = only_comments && (is_deeper || next.bytes().starts_with(b"-"));
        return is_meant.then_some((place, "this comment ends the command that the line above continues, so the next line is run as a command", "move the comment above the command"));
    }
    // The line after the last of several is laid out as one of them.
    let last = source.span(span.end()..span.end()).line();
    let is_continued = last.start() > 1
        && source.bytes()[..last.start()].ends_with(b"\\\n")
        && last.start() > span.start();
    let starts_its_line = first.start() + indent(&first.text()) == span.start();
    let is_one_more = is_continued
        && starts_its_line
        && is_next_line
        && is_deeper
        && indent(&last.text()) == indent(&following.text());
    let next_word = next.text().split_whitespace().next()?.to_owned();
    let is_a_command = is_known_program(&next_word)
        && next
            .text()
            .split_whitespace()
            .nth(1)
            .is_some_and(|word| word != "\\")
        || next_word.contains('=') && !next_word.starts_with('-');
    (is_one_more && !is_a_command).then(|| {
        (
            last.part(indent(&last.text())..last.range().len()),
            "this line has no backslash at its end, so the next is run as a command",
            "end it with ` \\`",
        )
    })
}

fn starts_with_an_option(statement: &Statement, previous: &Span, report: &mut Report) {
    let span = &statement.command.span;
    let Some(word) = statement
        .words
        .first()
        .filter(|word| word.span.start() == span.start() && previous.end() <= span.start())
    else {
        return;
    };
    let is_option = word
        .span
        .text()
        .trim_start_matches('-')
        .starts_with(char::is_alphabetic)
        && word.span.bytes().starts_with(b"-")
        && !word.span.bytes().starts_with(b"---");
    let between = span.source.span(previous.end()..span.start());
    // A value that is filled in may end in a backslash, and a line of MIME starts with two dashes.
    let is_plain = !span
        .source
        .holes()
        .any_in(previous.end().saturating_sub(1)..span.start())
        && between.bytes().contains(&b'\n')
        && !previous.bytes().starts_with(b"-");
    let is_a_boundary = statement.words.len() == 1 && span.line().start() == span.start();
    if is_option && is_plain && !is_a_boundary && !previous.line().text().contains("{{") {
        let message = format!(
            "{} is run as a command, because the line before it is not continued",
            quote(&word.span.text())
        );
        report.add(
            &rules::CONTINUATION,
            &word.span,
            message,
            "end that line with ` \\`, with no empty line between",
        );
    }
}

/// Two commands with no line break between them.
fn joined(statement: &Statement, report: &mut Report) {
    let arguments = statement.arguments();
    let Some(program) = arguments
        .first()
        .and_then(Option::as_deref)
        .filter(|program| has_word(TAKE_NO_COMMAND, program))
    else {
        return;
    };
    let words = &statement.words[statement.words.len() - arguments.len() + 1..];
    for (index, word) in words.iter().enumerate() {
        let text = word.span.text();
        let glued = text
            .strip_prefix("-y")
            .is_some_and(|rest| rest.len() > 2 && is_known_program(rest));
        let is_command = has_word("apt apt-get yum dnf systemctl", &text)
            && words
                .get(index + 1)
                .is_some_and(|verb| has_word(VERBS, &verb.span.text()));
        if glued || is_command {
            let message = format!(
                "a line break is missing, so {} reaches {} as an argument",
                quote(&text),
                quote(program)
            );
            report.add(
                &rules::CONTINUATION,
                &word.span,
                message,
                "put the two commands on lines of their own, or `&&` between them",
            );
            return;
        }
    }
}
