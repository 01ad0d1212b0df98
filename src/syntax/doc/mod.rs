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
use crate::syntax::Fault;

type Parsed<T> = Result<T, Box<Fault>>;

fn fault<T>(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault::new(range, message, help)))
}

fn over(limit: Limit, at: usize) -> Box<Fault> {
    Box::new(Fault {
        limit: Some(limit),
        ..Fault::new(at..at + 1, limit.message(), limit.help())
    })
}
