//! What a reader has against a text.

use std::ops::Range;

#[derive(Debug)]
pub struct Flaw {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    pub weight: Weight,
    /// The text that was very likely meant in place of the range.
    pub replacement: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Certain,
    /// A newer or patched program may take it.
    Likely,
}

impl Flaw {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            range,
            message: message.into(),
            help: help.into(),
            weight: Weight::Certain,
            replacement: None,
        }
    }

    pub fn likely(self) -> Self {
        Self {
            weight: Weight::Likely,
            ..self
        }
    }

    /// Suggests the name that was meant, if one is near.
    pub fn meaning(self, near: Option<&str>) -> Self {
        match near {
            Some(near) => Self {
                help: format!("did you mean `{near}`?"),
                replacement: Some(near.into()),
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
