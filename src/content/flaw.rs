//! What a reader has against a text.

use std::ops::Range;

#[derive(Debug)]
pub struct Flaw {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
}

impl Flaw {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            range,
            message: message.into(),
            help: help.into(),
        }
    }
}
