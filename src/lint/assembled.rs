//! What a host does to a payload: it compresses it, puts it together, or sends a template unfilled.

use std::borrow::Cow;

use super::Options;
use crate::agent::windows;
use crate::diagnostic::wording::count;
use crate::diagnostic::{Fix, Report, rules};
use crate::discover::AssembledPayload;
use crate::payload::provider::Provider;
use crate::payload::size::{Measure, Sent, SizeBudget};
use crate::payload::{Kind, Layer};
use crate::syntax::codec::gzip;
use crate::syntax::template::Engine;

/// Terraform's gzip is about as large as our quick one. This much of it is a bound on the safe side.
const GZIP_PERCENT: usize = 95;

pub fn check(assembled_payload: &AssembledPayload, options: &Options, report: &mut Report) {
    let own = assembled_payload
        .provider
        .and_then(|name| Provider::named(name).ok());
    let (provider, budget) = (own.or(options.provider), options.budget);
    if provider.is_none() && budget.is_none() {
        return;
    }
    if assembled_payload.is_gzip
        && provider.is_some_and(|provider| provider.is_ec2())
        && windows::has_tags(&assembled_payload.least)
    {
        report
            .add(
                &rules::WINDOWS_GZIP,
                &assembled_payload.span,
                windows::NO_GZIP,
                "use `base64encode` in place of `base64gzip`",
            )
            .fix(Fix::swap(
                &assembled_payload.span,
                "base64gzip",
                "base64encode",
            ));
    }
    let (least, sent, help) = if assembled_payload.is_gzip {
        let mut compressed = gzip::compress_quickly(&assembled_payload.least);
        compressed.truncate(compressed.len() * GZIP_PERCENT / 100);
        (
            Cow::from(compressed),
            Sent::AsBase64,
            "fetch the largest files at boot instead",
        )
    } else {
        let help = "compress it where the platform allows that, or fetch the largest files at boot instead";
        (Cow::from(&assembled_payload.least), Sent::AsText, help)
    };
    let over = |limit: String| {
        let size = count(least.len(), "byte");
        format!("the payload is at least {size}, which is over {limit}")
    };
    if let Some(SizeBudget(most)) = budget
        && least.len() > most
    {
        let message = over(format!("the budget of {}", count(most, "byte")));
        report.add(&rules::OVER_BUDGET, &assembled_payload.span, message, help);
    }
    let Some(provider) = provider else { return };
    let measure = Measure::new(&least, sent, provider);
    if measure.fits() {
        return;
    }
    let message = over(measure.limit_in_words());
    // What Heat adds is an estimate.
    let is_certain = provider.confirmed && measure.added == 0;
    report
        .add(&rules::OVER_LIMIT, &assembled_payload.span, message, help)
        .likely_if(!is_certain);
}

/// `layer` is a file that Terraform sends as it stands.
pub fn unfilled(layer: &Layer, report: &mut Report) {
    if let Some(template) = layer.template()
        && template.engine == Engine::Terraform
    {
        report.add(
            &rules::HOST_UNFILLED,
            &template.evidence,
            "`file` fills nothing in, so this placeholder reaches the guest as it is",
            "read this file with `templatefile`",
        );
    }
}

/// `payload` goes straight to a machine.
pub fn untranslated(payload: &Layer, report: &mut Report) {
    let layer = payload.opened();
    if layer.kind() == Kind::Butane {
        report.add(
            &rules::HOST_NOT_READ,
            &layer.source.first_line(),
            "this is Butane, which Ignition reads only from release 2.27 on; with any older one the boot stops",
            "translate it first, as `userdata pack` or the data source `ct_config` does",
        );
    }
}
