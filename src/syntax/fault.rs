//! What a reader has against a text.

use std::ops::Range;

use crate::diagnostic::Fix;
use crate::source::Src;
use crate::source::limits::Limit;

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    /// A newer or patched program may take it.
    pub is_only_likely: bool,
    pub suggestion: Option<Suggestion>,
    /// The text may be sound, and is past this limit.
    pub limit: Option<Limit>,
}

/// The change that very likely mends it.
#[derive(Debug, Clone, PartialEq)]
pub enum Suggestion {
    Replace(Range<usize>, String),
    LineBefore(&'static str),
}

impl Fault {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            range,
            message: message.into(),
            help: help.into(),
            is_only_likely: false,
            suggestion: None,
            limit: None,
        }
    }

    pub fn likely(self) -> Self {
        Self {
            is_only_likely: true,
            ..self
        }
    }

    pub fn suggesting(self, suggestion: Option<Suggestion>) -> Self {
        Self { suggestion, ..self }
    }

    /// `source` is the text that was read.
    pub fn fix(&self, source: &Src) -> Option<Fix> {
        Some(match self.suggestion.clone()? {
            Suggestion::Replace(range, text) => Fix::replace(&source.span(range), text),
            Suggestion::LineBefore(line) => {
                Fix::lines_before(&source.span(self.range.clone()), line)
            }
        })
    }

    /// Suggests `text` in place of its own range.
    pub fn replaced_by(self, text: String) -> Self {
        let range = self.range.clone();
        self.suggesting(Some(Suggestion::Replace(range, text)))
    }

    /// Suggests the name that was meant, if one is near.
    pub fn meaning(self, near: Option<&str>) -> Self {
        match near {
            Some(near) => Self {
                help: format!("did you mean `{near}`?"),
                suggestion: Some(Suggestion::Replace(self.range.clone(), near.into())),
                ..self
            },
            None => self,
        }
    }
}

/// Where `part`, which is a slice of `whole`, stands in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
