//! A span as the file, line and column that its author sees.

use serde::Serialize;

use crate::source::{Origin, Span};

#[derive(Debug, Clone, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// With `end_column`, the first character after it.
    pub end_line: usize,
    pub end_column: usize,
}

impl Place {
    pub fn of(span: &Span) -> Self {
        let in_file = span.trail().swap_remove(0);
        let (line, column) = in_file.position();
        let (end_line, end_column) = in_file.end_position();
        Self {
            file: in_file.source.file().to_owned(),
            line,
            column,
            end_line,
            end_column,
        }
    }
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

pub fn hops(span: &Span) -> Vec<Hop> {
    let mut hops = Vec::new();
    for step in span.trail() {
        if let Origin::Decoded { via, .. } = step.source.origin {
            let (line, column) = step.position();
            hops.push(Hop {
                via,
                line,
                column,
                text: None,
            });
        }
    }
    hops
}
