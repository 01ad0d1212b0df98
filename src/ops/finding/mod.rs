//! Diagnostics as plain data: positions worked out, secrets masked, free to leave their thread.
//!
//! `place` and `paths` say where a finding is, and `excerpt` and `snippet` what is shown of the text there.

mod excerpt;
mod fingerprint;
mod fix;
mod messages;
mod paths;
mod place;
mod snippet;

pub use fingerprint::add_fingerprints;
pub use messages::{Messages, Refusal, WithMessages, refusal, with_messages};
pub use place::{Hop, Place, hops};
pub use snippet::Snippet;

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Report, Severity, rules};
use crate::payload::{self, Layer};
use crate::syntax::secret::{self, Secrets};
use excerpt::Excerpts;
pub use fix::{Edit, Fix};
use paths::Documents;

/// No more findings of one severity than this get snippets, since no report shows more.
pub const MOST_SHOWN: usize = 200;
const LONGEST_PATH: usize = 400;

/// How much is worked out for each finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Snippets,
    PositionsOnly,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    #[serde(serialize_with = "severity_name")]
    pub severity: Severity,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub place: Place,
    /// In a plan, the address of the resource whose user-data it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// The dotted keys that lead to the place in its document.
    pub path: String,
    pub inside: Vec<Hop>,
    pub related: Vec<Related>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// This and `path_in_repository` are empty until the report is whole.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    #[serde(skip)]
    pub path_in_repository: String,
    /// The host or manifest whose check gave it, where that is another file than its own.
    #[serde(skip)]
    pub through: Option<Arc<str>>,
    /// It says that its file could not be read, so other mistakes there are not found.
    #[serde(skip)]
    pub hides_its_file: bool,
    #[serde(skip)]
    anchor: String,
    /// What a person should know of how it came to be reported.
    #[serde(skip)]
    pub remark: Option<String>,
    /// Its own place and then the related ones, where snippets were asked for.
    #[serde(skip)]
    pub snippets: Vec<Snippet>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Related {
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

fn severity_name<S: serde::Serializer>(severity: &Severity, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(severity.name())
}

impl Finding {
    /// The message and its fix on one line, for formats without snippets.
    pub fn sentence(&self) -> String {
        let mut text = self.message.clone();
        if let Some(innermost) = self.inside.last() {
            let decodings = Vec::from_iter(self.inside.iter().map(|hop| hop.via));
            text += &format!(" (line {} inside {})", innermost.line, decodings.join(", "));
        }
        if let Some(resource) = &self.resource {
            text += &format!(" (in {resource})");
        }
        if let Some(remark) = &self.remark {
            text += &format!(" ({remark})");
        }
        format!("{text}; {}", self.help)
    }
}

/// `roots` are the inputs that the report is about.
pub fn findings(
    report: &Report,
    roots: &[&Layer],
    secrets: Secrets,
    detail: Detail,
) -> Vec<Finding> {
    if report.is_empty() {
        return Vec::new();
    }
    // A fingerprint is the same whether or not secrets are shown.
    let mut masked = (secrets == Secrets::Shown).then(|| excerpts(report, roots, Secrets::Masked));
    let mut excerpts = excerpts(report, roots, secrets);
    let documents = Documents::of(roots);
    let mut seen_by_severity = [0; 3];
    let mut findings = Vec::with_capacity(report.diagnostics().len());
    for found in report.diagnostics() {
        let mut finding = convert(found, &documents, &mut excerpts);
        finding.anchor = fingerprint::anchor(found, masked.as_mut().unwrap_or(&mut excerpts));
        seen_by_severity[found.severity as usize] += 1;
        if detail == Detail::Snippets && seen_by_severity[found.severity as usize] <= MOST_SHOWN {
            finding.snippets = snippets(found, &mut excerpts);
        }
        findings.push(finding);
    }
    findings
}

fn excerpts(report: &Report, roots: &[&Layer], secrets: Secrets) -> Excerpts {
    // An input that is past a limit is refused quickly, and not searched through.
    let is_searched = !report.has(&rules::INPUT_LIMIT) && secrets == Secrets::Masked;
    let roots = if is_searched { roots } else { &[] };
    let spans = roots.iter().flat_map(|root| root.secret_spans());
    Excerpts::new(&Vec::from_iter(spans), payload::mask_of(roots, secrets))
}

/// The lines that hold a secret, from 1, in each file that a fix would edit.
pub fn secret_lines(report: &Report, roots: &[&Layer]) -> Vec<(String, usize)> {
    let fixes = report
        .diagnostics()
        .iter()
        .filter_map(|found| found.fix.as_ref());
    let edits = fixes.flat_map(|fix| fix.edits_in_input().unwrap_or_default());
    let sources: HashMap<_, _> = edits
        .map(|edit| (edit.span.source.id(), edit.span.source))
        .collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let mut excerpts = excerpts(report, roots, Secrets::Masked);
    let mut lines = Vec::new();
    for source in sources.values() {
        let numbers = excerpts.hidden_ranges(source).iter().flat_map(|range| {
            source.position(range.start).0..=source.position(range.end.max(range.start + 1) - 1).0
        });
        lines.extend(numbers.map(|number| (source.file().to_owned(), number)));
    }
    lines
}

fn convert(found: &Diagnostic, documents: &Documents, excerpts: &mut Excerpts) -> Finding {
    let mut inside = place::hops(&found.span);
    if let Some(innermost) = inside.last_mut() {
        innermost.text = Some(excerpts.excerpt(&found.span.written()).text);
    }
    let related = found.related.iter().map(|(span, message)| Related {
        message: message.clone(),
        place: Place::of(span),
    });
    let path = documents.path(&found.span);
    let places = [&found.span]
        .into_iter()
        .chain(found.related.iter().map(|(span, _)| span));
    let hidden: Vec<String> = places
        .flat_map(|span| excerpts.hidden_in(&span.written()))
        .collect();
    let mask = &excerpts.mask;
    // A near miss of a known key is no secret, even where all the text around it is.
    let is_misspelt_key = found.rule == &rules::UNKNOWN_KEY && found.fix.is_some();
    let sentence = |text: &str| {
        if is_misspelt_key {
            text.to_owned()
        } else {
            mask.message(text, &hidden)
        }
    };
    let shows_secret = |edit: &Edit| {
        hidden
            .iter()
            .any(|secret| secret::shares_word(&edit.text, secret) || edit.text.contains(secret))
            || (!edit.old.is_empty() && !mask.ranges(edit.text.as_bytes(), Vec::new()).is_empty())
    };
    Finding {
        rule: found.rule.id,
        severity: found.severity,
        message: sentence(&found.message),
        help: sentence(&found.help),
        place: Place::of(&found.span),
        resource: None,
        fingerprint: String::new(),
        path_in_repository: String::new(),
        through: None,
        hides_its_file: [
            &rules::NOT_CHECKED,
            &rules::HOST_TEMPLATE,
            &rules::YAML,
            &rules::JSON,
        ]
        .contains(&found.cause),
        anchor: String::new(),
        remark: None,
        // A command that YAML took for a key can carry a secret into a path.
        path: mask.text(&path[..path.floor_char_boundary(LONGEST_PATH)]),
        inside,
        related: related.collect(),
        fix: found
            .fix
            .as_ref()
            .and_then(Fix::of)
            .filter(|fix| !fix.edits.iter().any(shows_secret)),
        snippets: Vec::new(),
    }
}

fn snippets(found: &Diagnostic, excerpts: &mut Excerpts) -> Vec<Snippet> {
    let mut snippets = vec![Snippet::of(&found.span, None, excerpts)];
    for (span, label) in &found.related {
        snippets.push(Snippet::of(span, Some(label), excerpts));
    }
    snippets
}
