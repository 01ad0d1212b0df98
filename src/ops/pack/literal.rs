//! Ignition and Butane that look like templates, where the user or the platform says to pack them all the same.

use std::path::Path;

use crate::ops::input::ParseOptions;
use crate::payload::{Kind, Layer, Templates};
use crate::syntax::template::Engine;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeepPlaceholders {
    None,
    /// Heat fills in `$NAME` and `__NAME__` after packing.
    ForHeat,
    ForAny,
}

/// Reads each such fragment again, with its placeholders as text. Tells whether there was one.
pub fn take_as_written(
    fragments: &mut [Layer],
    keep: KeepPlaceholders,
    parse_options: &ParseOptions,
) -> bool {
    // A lone JSON template needs no reading: it is shipped as it is.
    let is_alone = fragments.len() == 1;
    let mut has_any = false;
    for layer in fragments {
        let Some(template) = layer.opened().template() else {
            continue;
        };
        let kind = layer.opened().kind();
        let may = keep == KeepPlaceholders::ForAny
            || (keep == KeepPlaceholders::ForHeat && template.engine == Engine::Substitution);
        if !may || !kind.is_ignition() || (kind == Kind::Ignition && is_alone) {
            continue;
        }
        let parse_options = ParseOptions {
            templates: Templates::TakenAsText,
            ..parse_options.clone()
        };
        let again = parse_options.parse(
            layer.raw(),
            Some(Path::new(layer.raw().file())),
            layer.part().cloned(),
        );
        *layer = again.named(layer.name().map(str::to_owned));
        has_any = true;
    }
    has_any
}
