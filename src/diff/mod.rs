//! `diff`: what two payloads hold, compared apart from how it is encoded.

mod documents;
mod lines;
mod parts;
pub mod plan;

use std::collections::HashSet;

use serde::Serialize;

use crate::payload::{Kind, Layer};
use crate::source::SpanId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Added,
    Removed,
    Changed,
    Moved,
}

#[derive(Debug, Clone, Serialize)]
pub struct Change {
    pub action: Action,
    pub part: String,
    /// The key within the part; empty for the part itself.
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// A unified diff, for text of several lines.
    pub lines: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    pub old_bytes: usize,
    pub new_bytes: usize,
    pub changes: Vec<Change>,
}

/// One comparison under way.
struct Differ {
    /// The values to mask whole; `None` shows secrets.
    hidden: Option<HashSet<SpanId>>,
    part: String,
    changes: Vec<Change>,
}

impl Differ {
    fn add(
        &mut self,
        action: Action,
        path: &str,
        old: Option<String>,
        new: Option<String>,
    ) -> &mut Change {
        self.changes.push_mut(Change {
            action,
            part: self.part.clone(),
            path: path.into(),
            old,
            new,
            lines: Vec::new(),
        })
    }
}

pub fn diff(old: &Layer, new: &Layer, show_secrets: bool) -> Difference {
    let hidden = (!show_secrets).then(|| &old.secret_values() | &new.secret_values());
    let mut differ = Differ {
        hidden,
        part: String::new(),
        changes: Vec::new(),
    };
    parts::compare(&mut differ, old, new);
    let bytes = |payload: &Layer| match payload.kind {
        Kind::Profile => payload.children.iter().map(|value| value.raw.len()).sum(),
        _ => payload.shipped().raw.len(),
    };
    Difference {
        old_bytes: bytes(old),
        new_bytes: bytes(new),
        changes: differ.changes,
    }
}
