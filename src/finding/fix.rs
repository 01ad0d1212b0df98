//! A fix as positions in the author's file.

use serde::Serialize;

use crate::diagnostic::{self, Applicability};

#[derive(Debug, Clone, Serialize)]
pub struct Fix {
    /// The file of the edits.
    #[serde(skip)]
    pub file: String,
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
    /// The bytes that it replaces in the plain text, and what they are.
    #[serde(skip)]
    pub range: std::ops::Range<usize>,
    #[serde(skip)]
    pub old: String,
}

impl Fix {
    /// `None` where an edit has no place in the file, as inside base64.
    pub fn of(fix: &diagnostic::Fix) -> Option<Self> {
        let mut edits = Vec::new();
        let in_input = fix.edits_in_input()?;
        let file = in_input.first()?.span.source.file().to_owned();
        for edit in in_input {
            if edit.span.source.file() != file {
                return None;
            }
            let (line, column) = edit.span.position();
            let (end_line, end_column) = edit.span.end_position();
            let mark = edit.span.source.saved_as().map_or(0, |form| form.mark_len);
            edits.push(Edit {
                line,
                column,
                end_line,
                end_column,
                range: edit.span.start().checked_sub(mark)?..edit.span.end() - mark,
                old: edit.span.text().into(),
                text: edit.text,
            });
        }
        Some(Self {
            file,
            safe: fix.applicability == Applicability::Safe,
            edits,
        })
    }
}
