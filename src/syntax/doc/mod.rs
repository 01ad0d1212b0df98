//! YAML and JSON documents as one tree whose values carry their spans.

mod content;
mod fixes;
pub mod json;
mod node;
mod path;
pub mod toml;
pub mod yaml;

pub use node::{Entry, Node, Style, Value};
pub use path::path_to;

use std::ops::Range;

use crate::source::limits::Limit;

/// Why a text is not a document.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    pub limit: Option<Limit>,
    /// A range, and the text that very likely belongs there.
    pub suggestion: Option<(Range<usize>, &'static str)>,
}

type Parsed<T> = Result<T, Box<Fault>>;

fn fault<T>(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault {
        range,
        message: message.into(),
        help: help.into(),
        limit: None,
        suggestion: None,
    }))
}

fn over(limit: Limit, at: usize) -> Box<Fault> {
    Box::new(Fault {
        range: at..at + 1,
        message: limit.message().into(),
        help: limit.help().into(),
        limit: Some(limit),
        suggestion: None,
    })
}
