//! What a reader has against a text.

use std::ops::Range;

#[derive(Debug)]
pub struct Flaw {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    /// A newer or patched program may take it.
    pub is_only_likely: bool,
    pub suggestion: Option<Suggestion>,
}

/// The change that very likely mends it.
#[derive(Debug)]
pub enum Suggestion {
    Replace(Range<usize>, String),
    LineBefore(&'static str),
}

impl Flaw {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            range,
            message: message.into(),
            help: help.into(),
            is_only_likely: false,
            suggestion: None,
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

    /// Its cure is `text` in place of its own range.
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
