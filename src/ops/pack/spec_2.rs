//! Fragments of Ignition's spec 2, as fragments of spec 3.

use anyhow::Result;

use crate::agent::ignition::convert;
use crate::diagnostic::Report;
use crate::ops::finding::Messages;
use crate::ops::input;
use crate::payload::{self, Kind, Layer};
use crate::source::Source;
use crate::syntax::doc::json;

/// For each fragment, what stands in its place, if anything. The result is checked like any other fragment.
pub fn convert(fragments: &[&Layer], messages: &mut Messages) -> Result<Vec<Option<Layer>>> {
    fragments
        .iter()
        .map(|fragment| convert_one(fragment, messages))
        .collect()
}

fn convert_one(fragment: &Layer, messages: &mut Messages) -> Result<Option<Layer>> {
    let layer = fragment.opened();
    let (Kind::IGNITION_2, Some(old)) = (layer.kind(), layer.document()) else {
        return Ok(None);
    };
    let mut report = Report::default();
    let new = convert::from_spec_2(old, &mut report);
    if report.has_errors() {
        return Err(input::refuse(
            fragment,
            report,
            "nothing was written: this cannot be converted",
            messages,
        ));
    }
    let source = Source::decoded(
        &layer.source.span(0..0),
        "conversion",
        json::pretty(&new).into_bytes(),
    );
    Ok(Some(payload::parse(&source, payload::Options::default())))
}
