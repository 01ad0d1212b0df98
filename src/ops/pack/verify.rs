//! Reads the packed bytes back, and compares their boot with the one that the fragments ask for.

use std::collections::HashMap;

use crate::agent::header;
use crate::agent::ignition::{Spec, convert};
use crate::boot::outcome;
use crate::diagnostic::{Report, rules};
use crate::payload::compress::Target;
use crate::payload::{self, Delivered, Layer, Strategy};
use crate::source::Span;

const PLEASE_REPORT: &str =
    "pack it without `--minify` and with `--no-gzip`, and report this as a fault of userdata";

pub struct Expected<'a> {
    pub fragments: &'a [&'a Layer],
    pub strategy: &'a Strategy,
    pub target: &'a Target,
    /// The spec that Ignition was asked for in.
    pub spec: Option<Spec>,
}

pub fn verify(
    &Expected {
        fragments,
        strategy,
        target,
        spec,
    }: &Expected,
    output: &Layer,
    report: &mut Report,
) {
    if output.damage().has(&rules::INPUT_LIMIT) {
        return;
    }
    if output.opened().kind().is_ignition() {
        return ignition(fragments, spec, output, report);
    }
    let asked = payload::delivered(fragments);
    // Such a part is asked for exactly as it is, with whatever that does to it.
    if asked.iter().any(Delivered::is_verbatim) {
        return;
    }
    // Heat frames the parts anew, so our framing does no damage.
    let is_reframed = target.is_through_heat();
    let (got, arrival) = if is_reframed {
        (payload::delivered(&[output]), Strategy::CloudInit)
    } else {
        (payload::delivered_intact(output), Strategy::AsShipped)
    };
    let got = payload::by_any_instance(&got);
    for (number, asked) in payload::by_any_instance(&asked).iter().enumerate() {
        let got = got.get(number).map_or(&[][..], Vec::as_slice);
        let configs = outcome::cloud_config(asked, strategy, outcome::as_bytes)
            .zip(outcome::cloud_config(got, &arrival, outcome::as_bytes));
        if let Some(span) = configs.and_then(|(asked, got)| outcome::first_difference(&asked, &got))
        {
            let help = match strategy {
                Strategy::Fold => {
                    "cloud-init merges at boot across a template, a patch, an include or a launch index; put those parts last, or set this in one part only"
                }
                _ => PLEASE_REPORT,
            };
            return changed(&span, help, report);
        }
        if let Some(part) = first_lost(asked, got) {
            return changed(&part.layer.source.first_line(), PLEASE_REPORT, report);
        }
    }
    report.remove_repeats();
}

fn changed(span: &Span, help: &str, report: &mut Report) {
    report.add(
        &rules::CHANGED_BY_PACKING,
        span,
        "the packed payload would not boot with this as it is written",
        help,
    );
}

fn ignition(fragments: &[&Layer], spec: Option<Spec>, output: &Layer, report: &mut Report) {
    let tree = |payloads: &[&Layer]| {
        let layers: Vec<_> = payloads
            .iter()
            .flat_map(|payload| payload::ignition_layers(payload))
            .collect();
        // What a remote child adds is not known, and such configs are kept as children, unmerged.
        let resolved = payload::resolve_all(&layers)
            .filter(|resolved| resolved.is_complete && !resolved.is_sealed)?;
        let config = match spec {
            Some(spec) => convert::to_spec(&resolved.config, spec, &mut Report::default()),
            None => resolved.config,
        };
        Some(outcome::ignition(config, outcome::as_bytes))
    };
    if let Some((asked, got)) = tree(fragments).zip(tree(&[output]))
        && let Some(span) = outcome::first_difference(&asked, &got)
    {
        changed(&span, PLEASE_REPORT, report);
    }
}

/// Cloud-configs are compared merged. Any other part must arrive with its handler and its bytes.
fn first_lost<'a>(asked: &'a [Delivered], got: &[Delivered]) -> Option<&'a Delivered<'a>> {
    let mut arrived: HashMap<_, usize> = HashMap::new();
    for part in got {
        *arrived
            .entry((part.handler(), part.layer.repaired()))
            .or_default() += 1;
    }
    let mut compared = asked
        .iter()
        .filter(|part| part.is_for_cloud_init() && part.handler() != header::CLOUD_CONFIG);
    compared.find(|part| {
        let left = arrived
            .entry((part.handler(), part.layer.repaired()))
            .or_default();
        left.checked_sub(1).map(|fewer| *left = fewer).is_none()
    })
}
