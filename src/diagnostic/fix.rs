//! The change that mends a finding.

use crate::source::Span;

#[derive(Debug, Clone)]
pub struct Fix {
    pub edits: Vec<Edit>,
    pub applicability: Applicability,
}

#[derive(Debug, Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applicability {
    /// It keeps what the author meant.
    Safe,
    /// It guesses, opens a login or deletes data.
    Unsafe,
}

impl Fix {
    pub fn replace(span: &Span, text: impl Into<String>, applicability: Applicability) -> Self {
        Self {
            edits: vec![Edit {
                span: span.clone(),
                text: text.into(),
            }],
            applicability,
        }
    }

    /// The same edits in the author's file and spelt for their places there, if each has such a place.
    pub fn edits_in_input(&self) -> Option<Vec<Edit>> {
        let climb = |edit: &Edit| {
            let (span, text) = edit.span.edit_in_input(&edit.text)?;
            Some(Edit { span, text })
        };
        self.edits.iter().map(climb).collect()
    }
}
