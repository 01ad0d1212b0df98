//! Scripts: whether each can be executed, and whether they all survive and run in the order written.

use std::collections::HashMap;

use super::Context;
use crate::codec::text;
use crate::diagnostic::{Report, Severity, rules};
use crate::format::{header, script};
use crate::payload::{Carrier, Delivered, Kind, Layer};
use crate::source::{Span, Src};
use crate::wording::quote;

pub fn check(layer: &Layer, report: &mut Report) {
    let source = &layer.source;
    let content = match str::from_utf8(source.bytes()) {
        Ok(content) => content,
        Err(error) => {
            let span = source.span(error.valid_up_to()..error.valid_up_to() + 1);
            report.add(
                &rules::SCRIPT_ENCODING,
                &span,
                "cloud-init never writes a script that is not UTF-8; this may be Latin-1",
                "save it as UTF-8",
            );
            return;
        }
    };
    if layer
        .content_type()
        .is_none_or(|name| !header::is_handled(name))
    {
        return;
    }
    // cloud-init takes off the template line and the boothook marker; the kernel sees what is left.
    let is_jinja = header::type_of(content.as_bytes()) == Some(header::JINJA);
    let mut lines = text::lines(content)
        .skip(usize::from(is_jinja))
        .skip_while(|(_, line)| is_jinja && line.starts_with('{'))
        .peekable();
    if layer.kind() == Kind::Boothook
        && lines
            .next_if(|(_, line)| line.starts_with("#cloud-boothook"))
            .is_some()
    {
        while lines.next_if(|(_, line)| line.trim().is_empty()).is_some() {}
    }
    let (start, line) = lines.next().unwrap_or_default();
    let span = source.span(start..start + line.len());
    match line.strip_prefix("#!").map(str::trim_start) {
        Some(command) if command.starts_with(['/', '$', '{']) => {
            arguments(command, &span, report);
            config_under_shebang(lines, source, report);
        }
        Some(_) => {
            report.add(
                &rules::SHEBANG,
                &span,
                "the `#!` line does not name its interpreter by an absolute path",
                "write it like `#!/bin/sh`",
            );
        }
        None => {
            let help = match content[start..].trim_start().starts_with("#!") {
                true => "remove the blanks and empty lines before `#!`",
                false if layer.kind() == Kind::Boothook => {
                    "write `#cloud-boothook` at the first byte, and `#!/bin/sh` on the next line"
                }
                false => "make `#!/bin/sh` the first line",
            };
            report.add(
                &rules::SHEBANG,
                &span,
                "the script does not start with `#!` at its first byte, so it is saved and then fails to execute",
                help,
            );
        }
    }
    let first_break = content.find('\n').unwrap_or(0);
    if let Some(at) = content
        .find("\r\n")
        .filter(|&at| at > first_break && !is_jinja)
    {
        let message = "this line ends in CRLF and the first does not, so the carriage returns stay in the script";
        report
            .add(
                &rules::SCRIPT_ENCODING,
                &source.span(at..at),
                message,
                "save the whole file with LF line ends",
            )
            .severity(Severity::Warning);
    }
}

/// Linux passes all that follows the interpreter as one argument, which `env` and the shells cannot take apart.
fn arguments(command: &str, span: &Span, report: &mut Report) {
    let words: Vec<&str> = command.split_whitespace().collect();
    let [program, first, _, ..] = words[..] else {
        return;
    };
    let help = match program.rsplit('/').next() {
        _ if command.contains(['$', '{']) => return,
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
    report.add(&rules::SHEBANG, span, message, help);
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

fn place(part: &Delivered) -> Span {
    part.part
        .filter(|carrier| !carrier.span.range().is_empty())
        .map_or_else(
            || part.layer.source.first_line(),
            |carrier| carrier.span.clone(),
        )
}

pub fn names(parts: &[Delivered], context: &Context, report: &mut Report) {
    let has_runcmd = parts.iter().any(|part| {
        part.layer
            .document()
            .is_some_and(|root| root.get(script::RUNCMD).is_some())
    });
    let mut seen: HashMap<(usize, String), &Delivered> = HashMap::new();
    let mut previous: Option<(String, &Delivered)> = None;
    let mut is_in_order = true;
    let is_from_heat = parts.iter().any(|part| part.layer.kind() == Kind::HeatData);
    for part in parts {
        // `pack` renames what would collide, unless `parts.yaml` gives the name.
        let is_final = !context.are_fragments
            || part
                .part
                .is_some_and(|carrier| matches!(carrier.carrier, Carrier::Manifest { .. }));
        let Some((stage, name)) = part.place_on_disk() else {
            continue;
        };
        let name = if is_final {
            name
        } else {
            script::name_on_disk(part.label(), part.handler())
        };
        let is_user_script = part.handler() == header::SCRIPT;
        if let Some(earlier) = seen
            .insert((stage, name.clone()), part)
            .filter(|_| part.handler() != header::BOOTHOOK)
        {
            let (effect, severity) = if is_final {
                ("only this one runs", Severity::Warning)
            } else {
                ("`pack` numbers them", Severity::Note)
            };
            let found = report.add(
                &rules::SAME_SCRIPT_NAME,
                &place(part),
                format!("two scripts are saved as {}, so {effect}", quote(&name)),
                "give each its own name",
            );
            found
                .related(&place(earlier), "the other")
                .severity(severity);
        } else if is_final && !script::can_be_saved(&name) {
            report.add(
                &rules::SCRIPT_NAME,
                &place(part),
                "cloud-init cannot save a script under this name, so it is lost",
                "use up to 255 ASCII letters, digits, `-`, `_` and `.`",
            );
        } else if is_final && is_user_script && name == script::RUNCMD && has_runcmd {
            report.add(
                &rules::SAME_SCRIPT_NAME,
                &place(part),
                "the `runcmd` list is saved under the same name, and overwrites this script",
                "rename the script",
            );
        }
        let before = previous
            .take_if(|_| is_user_script)
            .filter(|(earlier, _)| is_final && is_in_order && *earlier > name);
        // Heat's own last script is meant to run where its name puts it.
        if let Some((earlier, _)) = before.filter(|_| !is_from_heat) {
            let message = format!(
                "scripts run in the order of their names, so {} runs before {}",
                quote(&name),
                quote(&earlier)
            );
            report.add(
                &rules::SCRIPT_ORDER,
                &place(part),
                message,
                "number the names with equal widths, as `userdata pack` does",
            );
            is_in_order = false;
        }
        previous = if is_user_script {
            Some((name, part))
        } else {
            previous
        };
    }
}
