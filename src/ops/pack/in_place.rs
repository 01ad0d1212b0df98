//! Whether a payload may take the place of the file that it was made from.

use crate::diagnostic::Severity;
use crate::payload::compress::Form;
use crate::payload::{Kind, Layer};

/// Whether `output` holds all that its author wrote in `input`, comments and misspelt keys included.
pub fn holds_all_of(input: &Layer, output: &Form, is_respelt: bool) -> bool {
    let output = output.read_back();
    let (before, after) = (input.opened(), output.opened());
    let texts = |payload: &Layer| -> Vec<Vec<u8>> {
        payload
            .parts()
            .iter()
            .map(|part| part.opened().repaired())
            .collect()
    };
    let is_understood = || {
        let mut layers = before.all().into_iter();
        !layers.any(|layer| layer.problems.reaches(Severity::Warning))
    };
    match before.kind() {
        // A template's source is lost in rendering, and only one payload is taken out of a document that holds them.
        _ if input.raw().is_built() => false,
        Kind::Butane | Kind::Wrapper | Kind::Seed | Kind::Lxd => false,
        _ if before.repaired() == after.repaired() => true,
        Kind::Ignition => !is_respelt && is_understood(),
        _ => is_understood() && texts(before) == texts(after),
    }
}
