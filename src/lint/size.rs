//! A whole payload against the platform's limit, and against a team's own budget.

use super::Options;
use crate::diagnostic::Report;
use crate::payload::compress::{Content, Target};
use crate::payload::size::{self, Audience, Measure};
use crate::payload::{Kind, Layer};

pub fn check(payload: &Layer, options: &Options, report: &mut Report) {
    // These are not what the platform is given.
    if options.is_wrapped || payload.kind() == Kind::NetworkConfig || !payload.damage().is_empty() {
        return;
    }
    let whole = payload.raw().span(0..0);
    let advice = |provider| {
        size::advise(
            &Content::of(payload),
            &[payload],
            provider,
            match options.is_sent_by_host {
                true => Audience::Host,
                false => Audience::Checker,
            },
        )
    };
    if let Some(provider) = options.provider
        && payload.kind() != Kind::Butane
    {
        Measure::of_layer(payload, provider).report(&whole, || advice(provider), report);
    }
    let Some(budget) = options.budget else { return };
    let help = || advice(budget.on(options.provider));
    if let Some(draft) = budget.report(least_bytes(payload), &whole, help, report) {
        draft.likely_if(payload.waits_for_values());
    }
}

/// Butane counts as what it becomes, and a value that is not known as nothing.
fn least_bytes(payload: &Layer) -> usize {
    if payload.kind() == Kind::Butane {
        return Content::of(payload).plain(&Target::default()).bytes.len();
    }
    let text = payload.shipped().raw();
    let holes = text.holes().words_in(0..text.len());
    text.len()
        .saturating_sub(holes.iter().map(ExactSizeIterator::len).sum())
}
