//! A diagnostic as plain data: positions worked out, secrets masked, free to leave its thread.

use serde::Serialize;

use super::excerpt::Masks;
use super::{MOST_ROWS, human};
use crate::diagnostic::{Diagnostic, Report, Severity};
use crate::format::secret;
use crate::source::{Origin, Span};

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    #[serde(serialize_with = "severity_name")]
    pub severity: Severity,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub place: Place,
    pub path: String,
    pub inside: Vec<Hop>,
    pub related: Vec<Related>,
    /// The message with its snippet, where one was asked for.
    #[serde(skip)]
    pub drawn: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// One decoding on the way in, and the position in its result.
#[derive(Debug, Clone, Serialize)]
pub struct Hop {
    pub via: &'static str,
    pub line: usize,
    pub column: usize,
    /// The decoded line, on the last hop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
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

impl Place {
    pub(super) fn of(span: &Span) -> Self {
        let (line, column) = span.trail()[0].position();
        Self {
            file: span.source.file().to_owned(),
            line,
            column,
        }
    }
}

pub(super) fn hops(span: &Span) -> Vec<Hop> {
    let hop = |span: &Span| match span.source.origin {
        Origin::Decoded { via, .. } => Some(Hop {
            via,
            line: span.position().0,
            column: span.position().1,
            text: None,
        }),
        _ => None,
    };
    span.trail().iter().filter_map(hop).collect()
}

impl Finding {
    /// The message and its fix on one line, for formats without snippets.
    pub fn sentence(&self) -> String {
        let inside = self.inside.last().map(|last| {
            format!(
                " (line {} inside {})",
                last.line,
                self.inside
                    .iter()
                    .map(|hop| hop.via)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        });
        format!(
            "{}{}; {}",
            self.message,
            inside.unwrap_or_default(),
            self.help
        )
    }
}

/// With `draw`, the first findings and the first errors get their snippets.
pub fn findings(report: &Report, show_secrets: bool, draw: bool) -> Vec<Finding> {
    if report.diagnostics.is_empty() {
        return Vec::new();
    }
    let mut masks = Masks::new((!show_secrets).then_some(&report.secrets));
    let mut drawn = [0; 3];
    let convert = |found: &Diagnostic| {
        let mask = |text: &str| {
            if show_secrets {
                text.to_owned()
            } else {
                mask_quotations(text)
            }
        };
        let mut inside = hops(&found.span);
        if let Some(last) = inside.last_mut() {
            last.text = Some(masks.excerpt(&found.span.written()).text);
        }
        let related = found.related.iter().map(|(span, message)| Related {
            message: message.clone(),
            place: Place::of(span),
        });
        let mut finding = Finding {
            rule: found.rule.id,
            severity: found.severity,
            message: mask(&found.message),
            help: mask(&found.help),
            place: Place::of(&found.span),
            path: mask_path(found.path.as_deref().unwrap_or_default(), show_secrets),
            inside,
            related: related.collect(),
            drawn: None,
        };
        drawn[found.severity as usize] += 1;
        if draw && drawn[found.severity as usize] <= MOST_ROWS {
            finding.drawn = Some(human::draw(&finding, found, &mut masks));
        }
        finding
    };
    report.diagnostics.iter().map(convert).collect()
}

/// A command that YAML took for a key can carry a secret into a path.
fn mask_path(path: &str, show_secrets: bool) -> String {
    let path = &path[..path.floor_char_boundary(400)];
    if show_secrets {
        path.to_owned()
    } else {
        secret::mask_text(path)
    }
}

/// The user's words in a message stand in backticks. A key's name alone is no secret.
fn mask_quotations(message: &str) -> String {
    let is_example = |piece: &str| {
        piece.ends_with("true") || piece.ends_with("false") || piece == "user:password"
    };
    let mask = |(index, piece): (usize, &str)| {
        if index % 2 == 1 && !is_example(piece) {
            secret::mask_text(piece)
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
