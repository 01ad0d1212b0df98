//! Text that the shell refuses, or reads otherwise than its author did.

use super::Reading;
use crate::boot::shell::Role;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::source::{Span, Src};
use crate::syntax::codec::text::{contains, lines};
use crate::syntax::shell::{Cause, Mistake, Script, Stop};

/// The directives and escapes of other programs' templates, which are gone before the shell reads the text.
const TEMPLATE_MARKS: [&str; 6] = ["{{", "{%", "<%", "%{ ", "%{~", "$$("];

/// An archive or another language may follow the last command.
fn has_left(script: &Script) -> bool {
    script.statements().iter().any(|statement| {
        !statement.context.is_conditional
            && (statement.name() == b"exit"
                || (statement.name() == b"exec" && statement.words.len() > 1))
    })
}

/// Whether the shell may find something else at the stop than we do, once the text is filled in.
fn is_undecided(stop: &Stop, script: &Script, text: &Src) -> bool {
    let line = stop.span.line();
    let missing = text.holes().lines_in(0..text.len());
    let before = text.bytes()[..stop.span.start().min(text.len())].trim_ascii_end();
    let is_unclosed = matches!(
        stop.cause,
        Cause::Syntax(Mistake::Unclosed | Mistake::OpenQuote, _)
    );
    let awaits_a_command = before.ends_with(b"&&") || before.ends_with(b"|");
    let indent = line.bytes().len() - line.bytes().trim_ascii_start().len();
    // What fills the first word may be a keyword.
    let has_value = |range| !text.holes().words_in(range).is_empty();
    let starts_with_hole = has_value(line.start() + indent..line.start() + indent + 1);
    let is_open = has_value(stop.span.range())
        || starts_with_hole
// Missing lines may be all that a block holds.
|| (!is_unclosed && !text.holes().lines_in(before.len()..stop.span.start()).is_empty() && matches!(stop.span.bytes(), b"esac" | b"fi" | b"done" | b"}" | b"else"))
        || (has_value(line.range()) && !missing.is_empty() && !is_unclosed)
        || (awaits_a_command && text.holes().any_in(before.len()..stop.span.start()))
        || missing
            .iter()
            .any(|lines| (is_unclosed || lines.at <= stop.span.start()) && text.bytes()[..lines.at].ends_with(b"\\\n"));
    let is_directive = |(start, line): (usize, &str)| {
        TEMPLATE_MARKS
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
            && !script.is_in_here_document(start)
            && (start < stop.span.end() || is_unclosed)
    };
    is_open
        || TEMPLATE_MARKS
            .iter()
            .any(|mark| contains(line.bytes(), mark) && !contains(line.bytes(), "{{."))
        || lines(&text.whole().text()).any(is_directive)
}

pub fn check(reading: &Reading, report: &mut Report) {
    let Reading { text, script, .. } = reading;
    let outcome = if reading.role == Role::List {
        "no later command of this list runs"
    } else {
        "the script stops there"
    };
    if let Some(end) = script
        .unended
        .first()
        .filter(|end| end.source.id() == text.id())
    {
        return unended(end, text, report);
    }
    let Some(
        stop @ Stop {
            span,
            cause: Cause::Syntax(mistake, reason),
        },
    ) = &script.stop
    else {
        return;
    };
    if has_left(script) {
        return;
    }
    if is_undecided(stop, script, text) {
        let message = format!("this script cannot be checked in full without its values: {reason}");
        report.add(
            &rules::UNDECIDED,
            &span.part(0..0),
            message,
            "render it, and check the result",
        );
        return;
    }
    // Lines that are filled in later seldom close what is open, or open what is closed.
    let reach = if *mistake == Mistake::Unclosed {
        text.len()
    } else {
        span.start()
    };
    let may_be_mended =
        *mistake != Mistake::OpenQuote && !text.holes().lines_in(0..reach).is_empty();
    let help = if *mistake == Mistake::OpenQuote {
        "close it, or put a `\\` before it"
    } else if span.bytes().ends_with(b"\r") {
        "save the script with LF line ends"
    } else {
        "look for a missing `;`, quote or closing word such as `fi`, here or just above"
    };
    report
        .add(
            &rules::SHELL_SYNTAX,
            span,
            format!("syntax error: {reason}, so {outcome}"),
            help,
        )
        .likely_if(may_be_mended);
}

pub fn only_in_bash(
    stop: &Stop,
    script: &Script,
    text: &Src,
    severity: Severity,
    report: &mut Report,
) {
    if let Cause::Syntax(_, reason) = &stop.cause
        && !has_left(script)
        && !is_undecided(stop, script, text)
    {
        let message =
            format!("only bash reads this, and `/bin/sh` is dash on Debian and Ubuntu: {reason}");
        report
            .add(
                &rules::BASHISM,
                &stop.span,
                message,
                "start a script with `#!/bin/bash`, or hand this command to `bash -c`",
            )
            .severity(severity);
    }
}

fn unended(end: &Span, text: &Src, report: &mut Report) {
    if text.holes().any_in(end.start()..end.end())
        || !text.holes().lines_in(end.start()..text.len()).is_empty()
    {
        return;
    }
    let word = end.text().replace(['\'', '"', '\\'], "");
    let rest = text.span(end.end()..text.len());
    let content = rest.text();
    let message = format!(
        "this here-document never meets a line that is just {}, so the rest of the script becomes its text",
        quote(&word)
    );
    let help = format!(
        "write {} alone on its line, with no blank before or after it",
        quote(&word)
    );
    let found = report.add(&rules::HERE_DOCUMENT, end, message, help);
    match lines(&content)
        .skip(1)
        .find(|(_, line)| line.trim() == word)
    {
        Some((start, line)) => {
            let line = rest.part(start..start + line.len());
            found
                .related(&line, "this is not that line")
                .fix(Fix::replace(&line, word))
        }
        // It may be meant to take the rest.
        None => found.likely(),
    };
}
