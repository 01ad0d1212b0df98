//! The one place that decides how grave a finding is, from what its rule claims and how its text was obtained.

use super::Options;
use crate::diagnostic::{Diagnostic, Severity, rules};
use crate::discover::Basis;

/// `None` for a claim that rests on a value which is not known.
pub fn decide(claim: &Diagnostic, options: &Options) -> Option<Severity> {
    // An empty span stands for the whole text, as for its size.
    if !claim.span.range().is_empty() && claim.span.touches_hole() {
        return None;
    }
    if options.may_be_a_piece && claim.cause == &rules::HEADER {
        return Some(Severity::Note);
    }
    if claim.is_only_likely || options.basis == Basis::Guessed {
        return Some(claim.severity.min(Severity::Warning));
    }
    Some(claim.severity)
}
