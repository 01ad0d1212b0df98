//! Whether the guest, on its platform, can open a payload's outer encodings.

use crate::diagnostic::{Report, Severity, rules};
use crate::lint::context::Context;
use crate::payload::provider::{Carries, Provider};
use crate::payload::{Carrier, Header, Kind, Layer};
use crate::syntax::codec::base64;

pub fn encodings(payload: &Layer, context: &Context, report: &mut Report) {
    let provider = context.options.provider;
    let span = payload.raw().span(0..0);
    let (shipped, inner) = (payload.shipped(), payload.opened());
    let stack: Vec<Kind> = shipped
        .all()
        .iter()
        .map(|layer| layer.kind())
        .take_while(|kind| kind.is_encoding())
        .collect();
    let undoes_base64 =
        provider.is_none_or(|known| known.undoes_second_base64) && !inner.kind().is_ignition();
    match stack[..] {
        [] | [Kind::Gzip] => {}
        [Kind::Base64] | [Kind::Base64, Kind::Gzip] if undoes_base64 => {
            let message = "the payload is base64 twice over; only cloud-init 23.3 or later on EC2 undoes the second layer";
            report
                .add(
                    &rules::ENCODING_LAYERS,
                    &span,
                    message,
                    "encode it once: the client may already do that for you",
                )
                .likely();
        }
        _ => {
            let names: Vec<_> = stack.iter().map(|kind| kind.name()).collect();
            let message = format!("the guest cannot open {}", names.join(" around "));
            report.add(
                &rules::ENCODING_LAYERS,
                &span,
                message,
                "`userdata compress` leaves one layer that it can open",
            );
        }
    }
    if stack == [Kind::Gzip]
        && inner.kind() == Kind::Ignition
        && !provider.is_some_and(|known| known.ignition_reads_gzip())
    {
        let message = "Ignition reads gzip only on Akamai and VMware; elsewhere the boot stops";
        let found = report.add(
            &rules::ENCODING_LAYERS,
            &span,
            message,
            "`userdata compress` makes a wrapper config that it can read",
        );
        found.likely_if(provider.is_none());
    }
    if payload.kind() == Kind::Base64 && !payload.children().is_empty() {
        base64_spelling(payload, provider, report);
    }
    if let Some(provider) = provider {
        if let Some((problem, help)) = undeliverable(payload, provider) {
            report.add(
                &rules::UNDELIVERABLE,
                &span,
                format!("{} {problem}", provider.name),
                help,
            );
        }
        if provider.is_through_heat {
            heat_parts(inner, report);
        }
    }
}

fn base64_spelling(payload: &Layer, provider: Option<Provider>, report: &mut Report) {
    let bytes = payload.raw().bytes();
    let (flaw, usual_severity) = match payload.label.saved_as {
        Some(form) => (form.to_string(), Severity::Warning),
        None if base64::decode_strict(bytes).is_some() => return,
        None if matches!(bytes.trim_ascii_start(), [b'"' | b'\'', ..]) => {
            ("in quotes".into(), Severity::Warning)
        }
        None if base64::decode_like_python(bytes).is_none() => {
            ("without its padding".into(), Severity::Warning)
        }
        None => ("broken by a newline".into(), Severity::Note),
    };
    let is_fatal = provider.is_some_and(|known| known.needs_strict_base64);
    let message = format!(
        "this base64 is {flaw}; strict APIs refuse that, and cloud-init leaves it undecoded"
    );
    let help = "write it as one padded line, as `--base64` does";
    report
        .add(
            &rules::ENCODING_LAYERS,
            &payload.source.span(0..0),
            message,
            help,
        )
        .severity(if is_fatal {
            Severity::Error
        } else {
            usual_severity
        });
}

fn undeliverable(payload: &Layer, provider: Provider) -> Option<(&'static str, String)> {
    let (inner, is_gzip) = (payload.opened(), payload.shipped().kind() == Kind::Gzip);
    let remedy = format!(
        "`userdata compress --provider {}` makes a form that it can deliver",
        provider.name
    );
    let problem = match provider.carries {
        _ if inner.kind().is_ignition() && !provider.runs_ignition() => {
            return Some(("cannot boot from Ignition", "use cloud-config".into()));
        }
        Carries::GzipParts | Carries::PlainText if is_gzip => "cannot deliver gzip to the guest",
        Carries::Base64Gzip if payload.kind() == Kind::Gzip => {
            "takes only text, and this is binary"
        }
        _ if payload.kind() == Kind::Base64 && provider.keeps_base64(inner.kind().agent()) => {
            "does not undo base64 for this guest"
        }
        _ if provider.needs_mime && inner.kind() != Kind::Mime && !inner.is_only_read_bare() => {
            return Some((
                "takes only MIME multipart",
                "`userdata pack --provider eks` wraps it".into(),
            ));
        }
        _ => return None,
    };
    Some((problem, remedy))
}

/// Heat rebuilds each part of a message: it keeps the encoded text, relabels it 7bit, and drops other headers.
fn heat_parts(message: &Layer, report: &mut Report) {
    let parts = message.parts();
    if parts.iter().any(|layer| layer.kind() == Kind::HeatData) {
        return;
    }
    for part in parts.iter().filter_map(|layer| layer.part()) {
        if matches!(
            part.carrier,
            Carrier::Mime {
                is_encoded: true,
                ..
            }
        ) {
            let help = "`userdata pack --provider heat` writes parts that survive";
            report.add(
                &rules::UNDELIVERABLE,
                &part.span,
                "Heat damages an encoded part when it rebuilds the message",
                help,
            );
        }
        if let Some(Header { span, .. }) = part.merge_type() {
            report.add(
                &rules::UNDELIVERABLE,
                span,
                "Heat drops this header",
                "put `merge_how` in the part, or use `pack --merge`",
            );
        }
    }
}
