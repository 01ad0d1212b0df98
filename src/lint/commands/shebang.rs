//! Whether a script can be executed at all.

use crate::agent::header;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::lint::context::{Context, Inputs};
use crate::payload::{Carrier, Kind, Layer};
use crate::source::{Span, Src};
use crate::syntax::codec::text;
use crate::syntax::template;

pub fn executable(layer: &Layer, context: &Context, report: &mut Report) {
    let source = &layer.source;
    let content = match str::from_utf8(source.bytes()) {
        Ok(content) => content,
        Err(error) => {
            let span = source.span(error.valid_up_to()..error.valid_up_to() + 1);
            let message = "cloud-init never writes a script that is not UTF-8; this may be Latin-1";
            report.add(&rules::SCRIPT_ENCODING, &span, message, "save it as UTF-8");
            return;
        }
    };
    if !layer.content_type().is_some_and(header::is_handled) {
        return;
    }
    let mut lines = as_saved(layer, content);
    let (start, line) = lines.next().unwrap_or_default();
    let span = source.span(start..start + line.len());
    match line.strip_prefix("#!").map(str::trim_start) {
        Some(command) if template::holds_marker(command) => {}
        Some(command) if command.starts_with('/') => {
            misspelt(command, &span, report);
            arguments(command, &span, report);
            config_under_shebang(lines, source, report);
        }
        Some(command) => {
            let message = "the `#!` line does not name its interpreter by an absolute path";
            let fix = ["bin/", "usr/"]
                .iter()
                .find(|start| command.starts_with(**start))
                .and_then(|start| Fix::swap(&span, start, &format!("/{start}")));
            report
                .add(&rules::SHEBANG, &span, message, "write it like `#!/bin/sh`")
                .fix(fix);
        }

        None => no_shebang(layer, &span, context, report),
    }
    mixed_line_ends(content, source, report);
}

/// The lines that the kernel sees, once cloud-init has taken off the template line and the boothook marker.
fn as_saved<'a>(layer: &Layer, content: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let mut lines = text::lines(content).peekable();
    if header::type_of(content.as_bytes()) == Some(header::JINJA) {
        lines.next();
        while lines.next_if(|(_, line)| line.starts_with('{')).is_some() {}
    }
    if layer.kind() == Kind::Boothook
        && lines
            .next_if(|(_, line)| line.starts_with("#cloud-boothook"))
            .is_some()
    {
        while lines.next_if(|(_, line)| line.trim().is_empty()).is_some() {}
    }
    lines
}

fn no_shebang(layer: &Layer, first_line: &Span, context: &Context, report: &mut Report) {
    let rest = &layer.source.bytes()[first_line.start()..];
    let help = if rest.trim_ascii_start().starts_with(b"#!") {
        "remove the blanks and empty lines before `#!`"
    } else if layer.kind() == Kind::Boothook {
        "write `#cloud-boothook` at the first byte, and `#!/bin/sh` on the next line"
    } else {
        "make `#!/bin/sh` the first line"
    };
    let message = "the script does not start with `#!` at its first byte, so it is saved and then fails to execute";
    // Amazon Linux 2 starts its scripts through a shell, which needs no such line.
    let is_hosts_part = context.inputs != Inputs::Fragments
        && layer
            .part()
            .is_some_and(|part| part.carrier == Carrier::Argument);
    let may_run = context
        .options
        .guests
        .image
        .map_or(is_hosts_part, |image| image.may_run_plain_text)
        || ["amazon-linux-extras", "/etc/eks/bootstrap.sh"]
            .iter()
            .any(|mark| text::contains(rest, mark));
    report
        .add(&rules::SHEBANG, first_line, message, help)
        .fix(without_leading_blanks(first_line))
        .likely_if(may_run);
}

/// The fix of a `#!` that is indented, or has empty lines above it.
fn without_leading_blanks(first_line: &Span) -> Option<Fix> {
    const MOST_EMPTY_LINES: usize = 8;
    let rest = first_line
        .source
        .span(first_line.start()..first_line.source.len());
    let text = rest.text();
    let mut fixes = Vec::new();
    for (start, line) in text::lines(&text).take(MOST_EMPTY_LINES) {
        let blanks = rest.part(start..start + line.len() - line.trim_start().len());
        if line.trim_start().starts_with("#!") {
            return Some(fixes.into_iter().fold(Fix::replace(&blanks, ""), Fix::and));
        }
        if !line.trim().is_empty() {
            break;
        }
        fixes.push(Fix::remove_line(&blanks));
    }
    None
}

fn mixed_line_ends(content: &str, source: &Src, report: &mut Report) {
    let (Some(first_break), Some(crlf)) = (content.find('\n'), content.find("\r\n")) else {
        return;
    };
    // Jinja turns every line end into LF.
    if crlf > first_break && header::type_of(content.as_bytes()) != Some(header::JINJA) {
        let message = "this line ends in CRLF and the first does not, so the carriage returns stay in the script";
        report
            .add(
                &rules::SCRIPT_ENCODING,
                &source.span(crlf..crlf),
                message,
                "save the whole file with LF line ends",
            )
            .fix(without_carriage_returns(content, source))
            .severity(Severity::Warning);
    }
}

fn without_carriage_returns(content: &str, source: &Src) -> Option<Fix> {
    let remove = |(at, _)| Fix::replace(&source.span(at..at + 1), "");
    content.match_indices("\r\n").map(remove).reduce(Fix::and)
}

/// Linux passes all that follows the interpreter as one argument, which `env` and the shells cannot take apart.
fn misspelt(command: &str, span: &Span, report: &mut Report) {
    const USUAL: [&str; 3] = ["/bin/bash", "/usr/bin/bash", "/usr/bin/env"];
    const OTHERS: &str = "sh ash dash rbash csh ksh zsh fish bash env";
    let program = command.split_whitespace().next().unwrap_or_default();
    let (folder, name) = program.rsplit_once('/').unwrap_or_default();
    let is_real =
        text::has_word(OTHERS, name) && text::has_word("/bin /sbin /usr/bin /usr/sbin", folder);
    let is_a_slip = !is_real
        && USUAL
            .iter()
            .any(|usual| strsim::osa_distance(program, usual) == 1);
    if (is_a_slip && !program.contains("//")) || program.contains("#!") {
        let message = format!(
            "images have no {}, so the script never starts",
            quote(program)
        );
        report
            .add(
                &rules::SHEBANG,
                span,
                message,
                "write it like `#!/bin/bash`",
            )
            .likely();
    }
}

fn arguments(command: &str, span: &Span, report: &mut Report) {
    let words: Vec<&str> = command.split_whitespace().collect();
    let [program, first, _, ..] = words[..] else {
        return;
    };
    let help = match program.rsplit('/').next() {
        Some("env")
            if first.starts_with("--split") || (first.starts_with('-') && first.contains('S')) =>
        {
            return;
        }
        Some("env") => "write `env -S` before the words, or keep only the program's name",
        Some("sh" | "bash" | "dash") => {
            "keep one word of options, and `set` the others on the next line"
        }
        _ => return,
    };
    let message = format!(
        "Linux passes {} as one argument, so the script never starts",
        quote(&words[1..].join(" "))
    );
    report
        .add(&rules::SHEBANG, span, message, help)
        .fix(Fix::swap(span, "/env ", "/env -S "));
}

fn config_under_shebang<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    source: &Src,
    report: &mut Report,
) {
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
    let Some((start, marker)) = lines
        .next()
        .filter(|(_, line)| line.trim() == "#cloud-config")
    else {
        return;
    };
    let first_word = lines
        .find(|(_, line)| !line.starts_with('#'))
        .and_then(|(_, line)| line.split_whitespace().next());
    if first_word.is_some_and(|word| word.len() > 1 && word.ends_with(':')) {
        let message =
            "the `#!` line makes this a script, so the cloud-config below is run as commands";
        report.add(
            &rules::TYPE_MISMATCH,
            &source.span(start..start + marker.len()),
            message,
            "remove the `#!` line",
        );
    }
}
