//! For `validate`: the payload that `pack` would make of some fragments, against a team's budget.

use super::{Destination, Request, assembly, options};
use crate::diagnostic::Report;
use crate::ops::finding::Messages;
use crate::ops::input::{Fragment, FragmentList, Fragments, ResolvedSettings};
use crate::source::{Files, Span};

const HELP: &str = "put `compression: gzip` in the folder's `parts.yaml`, or fetch the largest files at boot instead";
const HELP_WHEN_COMPRESSED: &str =
    "fetch the largest files at boot instead; `size-check --breakdown` names them";

/// `fragments` were read from `arguments`. They get the finding, at `place`.
pub fn check_budget(
    arguments: &[Fragment],
    fragments: &mut Fragments,
    settings: &ResolvedSettings,
    place: &Span,
    files: &dyn Files,
) {
    let Some(budget) = settings.options.budget else {
        return;
    };
    let Ok(listed) = FragmentList::of(arguments, None, files, &mut Messages::default()) else {
        return;
    };
    let request = Request {
        fragments: arguments.to_vec(),
        destination: Destination {
            force: true,
            ..Destination::default()
        },
        ..Request::default()
    };
    let mut options = options(&request, settings, &listed, fragments);
    options.shipping.budget = None;
    let layers = Vec::from_iter(&fragments.layers);
    let Some(packed) = assembly::assemble(&layers, &options, &mut Report::default()) else {
        return;
    };
    let help = match packed.form.is_gzip() {
        true => HELP_WHEN_COMPRESSED,
        false => HELP,
    };
    let has_unknowns = layers.iter().any(|layer| layer.waits_for_values());
    let bytes = packed.form.bytes.len();
    if let Some(draft) = budget.report(bytes, place, || help.into(), &mut fragments.problems) {
        draft.likely_if(has_unknowns);
    }
}
