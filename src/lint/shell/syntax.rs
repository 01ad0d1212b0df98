//! Text that the shell refuses, or reads otherwise than its author did.

use super::Reading;
use crate::boot::model::shell::Role;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::source::{Span, Src};
use crate::syntax::codec::text::{contains, lines};
use crate::syntax::shell::{Cause, Mistake, Script, Stop};

/// The directives and escapes of other programs' templates, which are gone before the shell reads the text.
const TEMPLATE_MARKS: [&str; 6] = ["{{", "{%", "<%", "%{ ", "%{~", "$$("];

/// Whether the shell ever reads as far as the stop, and finds there what we do.
fn is_reached(stop: &Stop, script: &Script, text: &Src) -> bool {
    let written = stop.span.source.line(stop.span.position().0);
    let line = stop.span.source.span(written);
    let is_directive = |line: &[u8]| {
        TEMPLATE_MARKS
            .iter()
            .any(|mark| line.trim_ascii_start().starts_with(mark.as_bytes()))
    };
    let is_open = line.touches_hole() && !text.holes().lines_in(0..text.len()).is_empty()
        || stop.span.touches_hole();
    let is_template = TEMPLATE_MARKS
        .iter()
        .any(|mark| contains(line.bytes(), mark) && !contains(line.bytes(), "{{."))
        || text.bytes().split(|&byte| byte == b'\n').any(is_directive);
    // An archive or another language may follow the last command.
    let has_left = script.statements().iter().any(|statement| {
        !statement.context.is_conditional
            && (statement.name() == b"exit"
                || (statement.name() == b"exec" && statement.words.len() > 1))
    });
    !is_open && !is_template && !has_left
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
    // Lines that are filled in later may close what is open, or open what is closed.
    if !is_reached(stop, script, text)
        || !text.holes().lines_in(0..text.len()).is_empty() && *mistake != Mistake::OpenQuote
    {
        return;
    }
    let help = if *mistake == Mistake::OpenQuote {
        "close it, or put a `\\` before it"
    } else if span.bytes().ends_with(b"\r") {
        "save the script with LF line ends"
    } else {
        "look for a missing `;`, quote or closing word such as `fi`, here or just above"
    };
    report.add(
        &rules::SHELL_SYNTAX,
        span,
        format!("syntax error: {reason}, so {outcome}"),
        help,
    );
}

pub fn only_in_bash(
    stop: &Stop,
    script: &Script,
    text: &Src,
    severity: Severity,
    report: &mut Report,
) {
    if let Cause::Syntax(_, reason) = &stop.cause
        && is_reached(stop, script, text)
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
