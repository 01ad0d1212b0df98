//! A fix as positions in the author's file.

use serde::Serialize;

use crate::diagnostic::{self, Applicability};

#[derive(Debug, Clone, Serialize)]
pub struct Fix {
    pub safe: bool,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Edit {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub text: String,
}

impl Fix {
    /// `None` where an edit has no place in the file, as inside base64.
    pub fn of(fix: &diagnostic::Fix) -> Option<Self> {
        let mut edits = Vec::new();
        for edit in fix.edits_in_input()? {
            let (line, column) = edit.span.position();
            let (end_line, end_column) = edit.span.end_position();
            edits.push(Edit {
                line,
                column,
                end_line,
                end_column,
                text: edit.text,
            });
        }
        Some(Self {
            safe: fix.applicability == Applicability::Safe,
            edits,
        })
    }
}
