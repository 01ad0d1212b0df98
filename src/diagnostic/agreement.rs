//! The one vote among the variants of a text.

use std::collections::HashSet;

use super::{Diagnostic, Report};

/// What each variant has found.
pub struct Agreement(Vec<HashSet<Identity>>);

/// A message may quote a value, and so differ between variants.
type Identity = (&'static str, String, usize);

impl Agreement {
    pub fn of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Self {
        Self::of_claims(reports.into_iter().map(Report::diagnostics))
    }

    pub fn of_claims<'a, Claims: IntoIterator<Item = &'a Diagnostic>>(
        variants: impl IntoIterator<Item = Claims>,
    ) -> Self {
        let identities = |claims: Claims| claims.into_iter().map(identity).collect();
        Self(variants.into_iter().map(identities).collect())
    }

    /// A finding counts only if every variant that has its text has it too: two arms may never be taken together.
    pub fn holds(&self, found: &Diagnostic, has_its_text: impl Fn(usize) -> bool) -> bool {
        let identity = identity(found);
        let mut variants = self.0.iter().enumerate();
        variants.all(|(variant, theirs)| theirs.contains(&identity) || !has_its_text(variant))
    }
}

/// Each variant decodes its text anew, so a place goes by the name of its file.
fn identity(found: &Diagnostic) -> Identity {
    let written = found.span.written();
    (found.rule.id, written.source.file().into(), written.start())
}
