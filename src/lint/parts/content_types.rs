//! How a part's type, encoding and headers decide what cloud-init does with it.

use crate::agent::{header, heat};
use crate::diagnostic::wording;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::lint::context::Context;
use crate::payload::{Carrier, Delivered, Kind, Layer, Remote};
use crate::syntax::codec::text;
use crate::syntax::template;

pub fn content_types(parts: &[Delivered], context: &Context, report: &mut Report) {
    let handlers: Vec<_> = parts
        .iter()
        .filter(|part| part.layer.kind() == Kind::PartHandler)
        .collect();
    for part in parts {
        if !context.has_fragments() {
            non_ascii(part, context, report);
        }
        let Some(carrier) = part.part else { continue };
        let has_own_handler = || {
            handlers
                .iter()
                .take(16)
                .any(|handler| text::contains(handler.layer.source.bytes(), part.content_type()))
        };
        if part.content_type() != heat::DATA_TYPE && !has_own_handler() {
            content_type(part, report);
        }
        if matches!(carrier.carrier, Carrier::Mime { .. })
            && !context.has_fragments()
            && part.layer.kind() == Kind::Ignition
        {
            let message = "Ignition cannot boot from MIME, and cloud-init ignores this part";
            report.add(
                &rules::IGNITION_IN_MIME,
                &carrier.span,
                message,
                "ship the config alone; `userdata unpack --ignition` takes it out",
            );
        }
        if let Some(header) = carrier.launch_index()
            && header.value.trim().parse::<i64>().is_err()
        {
            report.add(
                &rules::LAUNCH_INDEX,
                &header.span,
                "`Launch-Index` is not a number, so an instance with an index drops this part",
                "write an integer, or remove the header",
            );
        }
    }
}

fn content_type(part: &Delivered, report: &mut Report) {
    let (layer, content_type) = (part.layer, part.content_type());
    let Some(carrier) = part.part else { return };
    let span = &carrier.span;
    let by_content = header::type_of(layer.source.bytes());
    let is_given = matches!(carrier.carrier, Carrier::Argument | Carrier::Manifest(_));
    let fits = |prefix: &str| {
        prefix == content_type
            || (prefix == header::SCRIPT
                && (header::is_script(content_type)
                    || matches!(content_type, header::BOOTHOOK | header::PART_HANDLER)))
            || (prefix.starts_with("text/x-include") && content_type.starts_with("text/x-include"))
    };
    let retype = |prefix: &str| format!("declare it as `{prefix}`");
    let fix = |prefix: &str| Fix::swap(span, content_type, prefix);
    match (layer.kind(), by_content) {
        (Kind::Base64 | Kind::Gzip | Kind::Mime, _) if !layer.is_gzip_part() => {
            let message = format!(
                "this part holds {}, which nothing declares, so cloud-init does not open it",
                layer.kind().name()
            );
            let help = "label or flatten it; where Heat rebuilt the message, give Heat what `userdata pack --provider heat` makes";
            // `pack DIR` rebuilds a payload as it was, flaws included.
            let is_rebuilt = matches!(carrier.carrier, Carrier::Manifest(_));
            report
                .add(&rules::UNDECLARED_ENCODING, span, message, help)
                .severity(if is_rebuilt {
                    Severity::Warning
                } else {
                    Severity::Error
                });
        }
        (Kind::Archive | Kind::Include, _) if carrier.carrier == Carrier::Archive => {
            report.add(
                &rules::ARCHIVE,
                span,
                format!(
                    "cloud-init drops an {} inside an archive",
                    layer.kind().name()
                ),
                "make it a MIME part of its own",
            );
        }
        (Kind::Butane, _) if !is_given => {
            report.add(
                &rules::TYPE_MISMATCH,
                span,
                "this part is Butane, which no guest reads",
                "translate it with `userdata pack`",
            );
        }
        (_, Some(header::JINJA))
            if content_type != header::JINJA && header::is_handled(content_type) =>
        {
            let message = format!(
                "a jinja template declared as {} is not rendered",
                quote(content_type)
            );
            report
                .add(&rules::TYPE_MISMATCH, span, message, retype(header::JINJA))
                .fix(fix(header::JINJA));
        }
        (_, Some(prefix)) if header::is_handled(content_type) && !fits(prefix) => {
            report
                .add(
                    &rules::TYPE_MISMATCH,
                    span,
                    format!(
                        "this part is declared as {}, and its first line says `{prefix}`",
                        quote(content_type)
                    ),
                    retype(prefix),
                )
                .fix(fix(prefix));
        }
        (_, None) if content_type == header::JINJA => {
            report.add(
                &rules::JINJA,
                span,
                "a `text/jinja2` part without the template line is dropped",
                "make `## template: jinja` its first line",
            );
        }
        (Kind::Ignition | Kind::Butane, None) if header::is_handled(content_type) => {
            report.add(
                &rules::TYPE_MISMATCH,
                span,
                format!(
                    "this part is declared as {}, and is an Ignition config",
                    quote(content_type)
                ),
                "ship it alone",
            );
        }
        (Kind::Ignition | Kind::Butane | Kind::Foreign(_) | Kind::Empty | Kind::Gzip, _) => {}
        _ if header::is_handled(content_type)
            || (content_type == header::PLAIN && by_content.is_none()) => {}
        _ => {
            let help =
                by_content.or_else(|| wording::nearest(content_type, header::handled_types()));
            let message = format!(
                "cloud-init has no handler for the type {}, so it drops this part",
                quote(content_type)
            );
            report
                .add(
                    &rules::UNHANDLED_TYPE,
                    span,
                    message,
                    help.map_or(
                        "use a type that it knows, or add a part handler".into(),
                        retype,
                    ),
                )
                .fix(help.and_then(fix));
        }
    }
}

fn non_ascii(part: &Delivered, context: &Context, report: &mut Report) {
    // Heat encodes such a part when it rebuilds the message.
    if context.is_through_heat() && part.part.is_some() && !part.in_gzip_part {
        return;
    }
    let (Some(place), true) = (part.unsafe_place(), part.is_for_cloud_init()) else {
        return;
    };
    let (source, help) = (
        &part.layer.source,
        "put it in a quoted-printable or base64 part, as `userdata pack` does",
    );
    let Some(content) = source.text() else { return };
    let latin = content
        .char_indices()
        .find(|(_, character)| ('\u{80}'..='\u{ff}').contains(character));
    let Some((at, character)) = latin.or_else(|| {
        content
            .char_indices()
            .find(|(_, character)| !character.is_ascii())
    }) else {
        return;
    };
    let line_start = content[..at].rfind('\n').map_or(0, |end| end + 1);
    let (effect, severity) = match latin {
        Some(_) => ("drops the whole part".into(), Severity::Error),
        None if content[line_start..].trim_start().starts_with('#')
            && content[at..].lines().skip(1).all(str::is_ascii) =>
        {
            return;
        }
        None => (
            format!("turns it into the text `\\u{:04x}`", u32::from(character)),
            Severity::Warning,
        ),
    };
    let message = format!("`{character}` is not ASCII, and in {place} cloud-init {effect}");
    report
        .add(
            &rules::NON_ASCII,
            &source.span(at..at + character.len_utf8()),
            message,
            help,
        )
        .severity(severity);
}

pub fn includes(layer: &Layer, report: &mut Report) {
    for Remote { url, span } in layer.remotes() {
        let scheme = url
            .split_once("://")
            .map(|(scheme, _)| scheme.to_lowercase());
        let is_fetchable = matches!(
            scheme.as_deref(),
            Some("http" | "https" | "file" | "ftp" | "ftps")
        ) || url.starts_with('/');
        if is_fetchable && !url.contains(' ') {
            report.add(
                &rules::NOT_CHECKED,
                span,
                "this include was not followed",
                "check what it serves by itself; a failed fetch stops cloud-init",
            );
        } else if !template::is_placeholder(url) {
            report.add(
                &rules::INCLUDE,
                span,
                "this line is not a URL, and a failed include stops cloud-init",
                "write one `https://` URL on each line",
            );
        }
    }
    if layer.remotes().is_empty() {
        report
            .add(
                &rules::INCLUDE,
                &layer.source.first_line(),
                "this include list has no URL",
                "write one URL on each line",
            )
            .severity(Severity::Warning);
    }
}
