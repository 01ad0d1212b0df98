//! What tells one finding from another, wherever its line has moved to.
//!
//! Baselines store an identity, so what goes into one must not change. It has no line number and no message, since both may.

use std::collections::HashMap;

use super::Finding;
use super::excerpt::Excerpts;
use crate::diagnostic::{Diagnostic, Rule, rules};
use crate::source::{Files, Repositories, Span};
use crate::syntax::codec::digest;

/// These point at the first line of a text for want of a better place, whatever that line holds.
const ABOUT_THE_WHOLE: [&Rule; 3] = [&rules::HEADER, &rules::SHEBANG, &rules::NOT_CHECKED];
/// A longer line may hold a whole document, as any line of JSON may. Only the marked text counts there.
const LONGEST_LINE: usize = 400;

/// The words of the line that a finding is about. Secrets are masked, so that no hash can confirm a guess at one.
pub fn anchor(found: &Diagnostic, masked: &mut Excerpts) -> String {
    if found.span.range() == (0..0) || ABOUT_THE_WHOLE.contains(&found.cause) {
        return String::new();
    }
    let text = masked.text(&own_line(&found.span));
    let words = text.trim_end().trim_end_matches([',', '\\']);
    Vec::from_iter(words.split_whitespace()).join(" ")
}

/// One line of a host may spell many lines of the user-data, and one line of the user-data may come from many places.
fn own_line(span: &Span) -> Span {
    let (marked, inner) = (span.written(), span.line().written());
    let mut line = marked.line().range();
    if inner.source.id() == marked.source.id() && inner.range().contains(&marked.start()) {
        line = line.start.max(inner.start())..line.end.min(inner.end());
    }
    if line.len() > LONGEST_LINE || span.is_in_json() {
        let end = marked.end().min(marked.start() + LONGEST_LINE);
        line = marked.start()..end.min(line.end);
    }
    marked.source.span(line)
}

fn hash(fields: &[&str], digits: usize) -> String {
    digest::sha256(fields.join("\0").as_bytes())[..digits].to_owned()
}

impl Finding {
    /// The same for the same mistake in the same words. It leaves the file out.
    pub fn identity(&self) -> String {
        let resource = self.resource.as_deref().unwrap_or_default();
        hash(&[self.rule, resource, &self.anchor], 16)
    }
}

/// Gives each finding of a report a fingerprint of its own, and the path of its file in its repository.
pub fn add_fingerprints<'a>(
    findings: impl IntoIterator<Item = &'a mut Finding>,
    files: &dyn Files,
) {
    let mut repositories = Repositories::new(files);
    let mut seen = HashMap::<_, usize>::new();
    for finding in findings {
        finding.path_in_repository = repositories.name_from_top(&finding.place.file);
        let kind = hash(&[&finding.path_in_repository, &finding.identity()], 32);
        let earlier = seen.entry(kind.clone()).or_default();
        finding.fingerprint = hash(&[&kind, &earlier.to_string()], 32);
        *earlier += 1;
    }
}
