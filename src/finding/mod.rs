//! Diagnostics as plain data: positions worked out, secrets masked, free to leave their thread.

mod excerpt;
mod fix;
mod messages;
mod paths;
mod place;
mod snippet;

pub use messages::{Done, Messages, Refusal, refusal, with_messages};
pub use place::{Hop, Place, hops};
pub use snippet::Snippet;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Report, Severity, rules};
use crate::payload::Layer;
use crate::secret::{self, Secrets};
use excerpt::Masks;
pub use fix::{Edit, Fix};
use paths::Documents;

/// No more findings of one severity than this get snippets, since no report shows more.
pub const MOST_SHOWN: usize = 200;
const LONGEST_PATH: usize = 400;
/// Anything shorter is as likely a word of our own.
const SHORTEST_QUOTED: usize = 3;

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
    /// The dotted keys that lead to the place in its document.
    pub path: String,
    pub inside: Vec<Hop>,
    pub related: Vec<Related>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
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
        let Some(innermost) = self.inside.last() else {
            return format!("{}; {}", self.message, self.help);
        };
        let decodings: Vec<&str> = self.inside.iter().map(|hop| hop.via).collect();
        format!(
            "{} (line {} inside {}); {}",
            self.message,
            innermost.line,
            decodings.join(", "),
            self.help
        )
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
    // An input that is past a limit is refused quickly, and not searched through.
    let searched = if report.has(&rules::INPUT_LIMIT) || secrets == Secrets::Shown {
        &[]
    } else {
        roots
    };
    let spans: Vec<_> = searched
        .iter()
        .flat_map(|root| root.secret_spans())
        .collect();
    let mut masks = Masks::new(&spans, secrets);
    let documents = Documents::of(roots);
    let mut seen_by_severity = [0; 3];
    let mut findings = Vec::new();
    for found in report.diagnostics() {
        let mut finding = convert(found, &documents, secrets, &mut masks);
        seen_by_severity[found.severity as usize] += 1;
        if detail == Detail::Snippets && seen_by_severity[found.severity as usize] <= MOST_SHOWN {
            finding.snippets = snippets(found, &mut masks);
        }
        findings.push(finding);
    }
    findings
}

fn convert(
    found: &Diagnostic,
    documents: &Documents,
    secrets: Secrets,
    masks: &mut Masks,
) -> Finding {
    let mut inside = place::hops(&found.span);
    if let Some(innermost) = inside.last_mut() {
        innermost.text = Some(masks.excerpt(&found.span.written()).text);
    }
    let related = found.related.iter().map(|(span, message)| Related {
        message: message.clone(),
        place: Place::of(span),
    });
    let path = documents.path(&found.span);
    let hidden = masks.hidden_in(&found.span.written());
    let shows_secret = |edit: &Edit| {
        hidden
            .iter()
            .any(|secret| edit.text.contains(secret.trim_matches(['"', '\''])))
    };
    Finding {
        rule: found.rule.id,
        severity: found.severity,
        message: mask_quotations(&found.message, &hidden, secrets),
        help: mask_quotations(&found.help, &hidden, secrets),
        place: Place::of(&found.span),
        // A command that YAML took for a key can carry a secret into a path.
        path: secrets.in_text(&path[..path.floor_char_boundary(LONGEST_PATH)]),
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

fn snippets(found: &Diagnostic, masks: &mut Masks) -> Vec<Snippet> {
    let mut snippets = vec![Snippet::of(&found.span, None, masks)];
    for (span, label) in &found.related {
        snippets.push(Snippet::of(span, Some(label), masks));
    }
    snippets
}

/// The user's words in a message stand in backticks. A key's name alone is no secret.
fn mask_quotations(message: &str, hidden: &[String], secrets: Secrets) -> String {
    if secrets == Secrets::Shown {
        return message.to_owned();
    }
    let is_example = |piece: &str| {
        piece.ends_with("true")
            || piece.ends_with("false")
            || piece == "user:password"
            || piece.ends_with("RANDOM")
    };
    let mask = |(index, piece): (usize, &str)| {
        if index % 2 == 1 && !is_example(piece) {
            secret::mask_text(&without(hidden, piece))
        } else {
            piece.to_owned()
        }
    };
    message
        .split('`')
        .enumerate()
        .map(mask)
        .collect::<Vec<_>>()
        .join("`")
}

/// A message may quote a secret as YAML read it, without its quotes or a leading `*`, and cut short.
fn without(hidden: &[String], text: &str) -> String {
    let bare = |text: &str| text.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let mut text = text.to_owned();
    for secret in hidden
        .iter()
        .map(|secret| bare(secret))
        .filter(|secret| secret.len() >= SHORTEST_QUOTED)
    {
        let is_part_of_it =
            bare(&text).len() >= SHORTEST_QUOTED && secret.starts_with(&bare(&text));
        text = if is_part_of_it {
            secret::MASK.into()
        } else {
            text.replace(&secret, secret::MASK)
        };
    }
    text
}
