//! Whether the guest recognises a document at all: its first line and its text encoding.

use crate::agent::schema::Release;
use crate::agent::{header, heat, windows};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::lint::context::Context;
use crate::payload::{Delivered, Foreign, Kind, Layer};
use crate::syntax::codec::text;

use crate::diagnostic::wording::quote;

pub fn recognition(part: &Delivered, context: &Context, report: &mut Report) {
    let layer = part.layer;
    text_encoding(part, context, report);
    let is_typed = layer
        .content_type()
        .is_some_and(|name| name != header::PLAIN)
        || header::type_of(layer.source.bytes()).is_some();
    let span = layer.source.first_line();
    match layer.kind() {
        _ if layer.problems.has(&rules::INPUT_LIMIT)
            || layer.problems.has(&rules::TEXT_ENCODING) => {}
        Kind::OTHER_BUTANE => {
            report.add(
                &rules::NOT_CHECKED,
                &span,
                "this Butane variant or version was not checked",
                "check it with `butane --check`",
            );
        }
        kind if layer.is_unchecked() => {
            let message = format!("this is {}, whose content was not checked", kind.name());
            report.add(
                &rules::NOT_CHECKED,
                &span,
                message,
                "check it with its own agent's tools",
            );
        }
        Kind::Empty if layer.part().is_none() => {
            let found = report.add(
                &rules::EMPTY,
                &span,
                "this is empty, so it does nothing at boot",
                "fill it in, or leave it out",
            );
            found.severity(if context.has_fragments() {
                Severity::Error
            } else {
                Severity::Warning
            });
        }
        Kind::Boothook
            if part.content_type() == header::JINJA && context.options.release < Release(24, 4) =>
        {
            report.add(
                &rules::JINJA,
                &span,
                "a boothook from a jinja template needs cloud-init 24.4",
                "use a script, or a newer image",
            );
        }
        _ if (layer.kind() == Kind::Unknown && layer.template().is_some())
            || renders_no_header(part) =>
        {
            report.add(
                &rules::JINJA,
                &span,
                "what this template renders has no header, so cloud-init ignores it",
                "make line 2 `#cloud-config` or a `#!` line",
            );
        }
        Kind::CloudConfig
        | Kind::Script
        | Kind::Boothook
        | Kind::Archive
        | Kind::Jsonp
        | Kind::Unknown
            if !is_typed =>
        {
            missing_header(layer, report)
        }
        _ => {}
    }
}

/// cloud-init types a template's output by its first line, whatever the rest looks like.
fn renders_no_header(part: &Delivered) -> bool {
    if part.content_type() != header::JINJA {
        return false;
    }
    let text = part.layer.source.text().unwrap_or_default();
    let body = text
        .trim_start()
        .split_once('\n')
        .map_or("", |(_, body)| body.trim_start());
    let has_header = |text: &str| header::type_of(text.as_bytes()).is_some();
    let may_have_header = match body.as_bytes() {
        [b'{', b'{', ..] | [b'$', ..] => true,
        [b'{' | b'%', ..] => body
            .match_indices('#')
            .any(|(at, _)| has_header(&body[at..])),
        _ => has_header(body),
    };
    header::type_of(text.as_bytes()) == Some(header::JINJA) && !may_have_header
}

fn missing_header(layer: &Layer, report: &mut Report) {
    let (span, bytes) = (layer.source.first_line(), layer.source.bytes());
    let wanted = if layer.kind() == Kind::Script {
        "a `#!` line"
    } else {
        "`#cloud-config`"
    };
    let (message, help) = match (header::intended_by(&span.text()), layer.kind()) {
        (Some(prefix), _) => (
            format!("cloud-init does not recognise {}, and ignores the whole text", quote(&span.text())),
            format!("write exactly `{prefix}`"),
        ),
        (None, Kind::Unknown) if matches!(bytes, [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..]) => (
            "this is zlib data, which no guest opens".into(),
            "compress it with gzip, or with `userdata compress`".into(),
        ),
        (None, Kind::Unknown) if !text::is_text(bytes) => (
            "this is not text, gzip or any other form of user-data".into(),
            "check that it is the right file, and that it is saved as UTF-8".into(),
        ),
        (None, Kind::Unknown) if windows::reads_as_powershell(&layer.source) => (
            "this PowerShell has no marker, so no agent runs it".into(),
            "put it between `<powershell>` and `</powershell>` for EC2, or start it with `#ps1_sysnative` for cloudbase-init".into(),
        ),
        (None, Kind::Unknown) => (
            "this is not recognised as user-data, so the guest ignores it".into(),
            "start it with `#cloud-config` or a `#!` line, or name its kind with `--type` or `FILE:TYPE`".into(),
        ),
        (None, _) => (
            format!("the first line is not {wanted}, so cloud-init ignores the whole text"),
            format!("make {wanted} the very first line"),
        ),
    };
    let fix = match header::intended_by(&span.text()) {
        // What follows `#!` is the author's.
        Some(prefix) if prefix != "#!" => Some(Fix::replace(&span, prefix)),
        None if layer.kind() == Kind::CloudConfig => {
            Some(Fix::lines_before(&span, "#cloud-config"))
        }
        _ => None,
    };
    // All that the text says comes to life, which may open a login.
    report.add(&rules::HEADER, &span, message, help).fix(fix);
}

fn text_encoding(part: &Delivered, context: &Context, report: &mut Report) {
    let layer = part.layer;
    let Some(form) = layer.label.saved_as else {
        return;
    };
    if layer.problems.has(&rules::TEXT_ENCODING) {
        return;
    }
    let span = layer.source.first_line();
    let is_bom = form.is_utf8();
    let is_tolerated = layer.kind() == Kind::Butane
        || matches!(
            layer.kind(),
            Kind::Foreign(Foreign::WindowsScript | Foreign::Butane)
        )
        || layer.declared() == Some(heat::DATA_TYPE)
        || (is_bom
            && (layer.kind() == Kind::NetworkConfig
                || layer.declared() == Some(header::CLOUD_CONFIG)));
    if context.has_fragments() && !part.is_verbatim() {
        report.add(
            &rules::REPAIRED,
            &span,
            format!("this is {form}; it is packed as plain UTF-8"),
            "save it as UTF-8 without a BOM",
        );
    } else if !is_tolerated {
        report.add(
            &rules::TEXT_ENCODING,
            &span,
            format!("this is {form}, which the guest cannot read"),
            "save it as UTF-8 without a BOM, or let `userdata pack` convert it",
        );
    }
}
