//! The one place that decides how grave a finding is, from what its rule claims and how its text was obtained.

use super::Options;
use crate::diagnostic::{Diagnostic, Severity, rules};
use crate::discover::Basis;
use crate::syntax::template;

/// `None` for a claim that rests on a value which is not known.
pub fn decide(claim: &Diagnostic, options: &Options) -> Option<Severity> {
    // An empty span stands for the whole text, as for its size.
    if !claim.span.range().is_empty() && claim.span.touches_hole() {
        return None;
    }
    if options.basis == Basis::Guessed && is_about_a_directive(claim) {
        return None;
    }
    if options.may_be_a_piece && claim.cause == &rules::HEADER {
        return Some(Severity::Note);
    }
    // A budget is the team's own rule for whatever was found, and says nothing of a guest.
    if claim.cause == &rules::OVER_BUDGET && !claim.is_only_likely {
        return Some(claim.severity);
    }
    // What `pack` could not read, it cannot put together.
    let is_only_likely =
        claim.is_only_likely && !(options.is_packing && claim.cause == &rules::VERSION);
    if is_only_likely
        || (options.is_found && is_left_open(claim))
        || options.guests.has_own_modules
        || options.basis == Basis::Guessed
    {
        return Some(claim.severity.min(Severity::Warning));
    }
    Some(claim.severity)
}

/// A message is split into parts as it stands, so a part or its headers may seem to start with a template's tag.
fn is_about_a_directive(claim: &Diagnostic) -> bool {
    [&rules::HEADER, &rules::SHEBANG, &rules::MIME_STRICT].contains(&claim.cause)
        && template::starts_with_marker(claim.span.line().text().trim_start())
}

/// A variable's empty default, a blank or a `<name>` waits for its value.
fn is_left_open(claim: &Diagnostic) -> bool {
    let line = claim.span.line();
    if claim.cause == &rules::SHELL_SYNTAX {
        return template::holds_name_in_brackets(&line.text());
    }
    let is_blank = matches!(line.bytes().trim_ascii(), [b'-'] | [.., b':'])
        && claim.span.bytes().trim_ascii().len() <= 1;
    let about_a_value = [
        &rules::WRONG_TYPE,
        &rules::AUTOINSTALL_INVALID,
        &rules::NODE_CONFIG_INVALID,
        &rules::WINDOWS_INVALID,
    ];
    about_a_value.contains(&claim.cause) && is_blank
}
