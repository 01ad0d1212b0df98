//! For `validate`: the payload that `pack` would make of some fragments, against the platform's limit and a team's budget.

use super::{Destination, Packed, Request, assembly, options};
use crate::diagnostic::Report;
use crate::lint;
use crate::ops::finding::Messages;
use crate::ops::input::{Fragment, FragmentList, Fragments, ResolvedSettings};
use crate::source::{Files, Span};

const FETCH: &str = "fetch the largest files at boot instead; `size-check --breakdown` names them";

/// `fragments` were read from `arguments`. They get the findings, at `place`.
pub fn check_size(
    arguments: &[Fragment],
    fragments: &mut Fragments,
    settings: &ResolvedSettings,
    limits: &lint::Options,
    place: &Span,
    files: &dyn Files,
) {
    if limits.provider.is_none() && limits.budget.is_none() {
        return;
    }
    let Ok(listed) = FragmentList::of(arguments, None, files, &mut Messages::default()) else {
        return;
    };
    let layers = Vec::from_iter(&fragments.layers);
    let pack = |destination: Destination| {
        let request = Request {
            fragments: arguments.to_vec(),
            destination: Destination {
                force: true,
                ..destination
            },
            ..Request::default()
        };
        let mut options = options(&request, settings, &listed, fragments);
        (options.shipping.budget, options.shipping.configured) = (None, None);
        let packed = assembly::assemble(&layers, &options, &mut Report::default())?;
        Some((packed, options.shipping))
    };
    let has_unknowns = layers.iter().any(|layer| layer.waits_for_values());
    let mut report = Report::default();

    if let Some(budget) = limits.budget
        && let Some((packed, shipping)) = pack(Destination::default())
    {
        let is_minified = shipping.target.minify && shipping.minify_scripts;
        let help = || budget_help(&packed, is_minified);
        if let Some(draft) = budget.report(packed.form.bytes.len(), place, help, &mut report) {
            draft.likely_if(has_unknowns);
        }
    }

    // We do not know which flags `pack` will be given, so it is too large only if none of them makes it fit.
    let smallest = Destination {
        provider: limits.provider,
        minify: true,
        minify_scripts: true,
        ..Destination::default()
    };
    if limits.provider.is_some()
        && !has_unknowns
        && let Some((packed, _)) = pack(smallest)
        && let Some(measure) = packed.measure.filter(|measure| !measure.fits())
    {
        let help = || format!("that is its size when compressed and minified, so {FETCH}");
        measure.report(place, help, &mut report);
    }
    fragments.problems.append(report);
}

fn budget_help(packed: &Packed, is_minified: bool) -> String {
    let keys = match (packed.form.is_gzip(), is_minified) {
        (false, _) => "`compression: gzip`",
        (true, false) => "`minify: true` and `minify-scripts: true`",
        (true, true) => return FETCH.into(),
    };
    format!("put {keys} in the folder's `parts.yaml`, or {FETCH}")
}
