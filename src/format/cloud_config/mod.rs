//! cloud-config: how parts combine, and the files that a config writes.

pub mod files;
pub mod fold;
pub mod merge;
pub mod mergers;
pub mod minify;
pub mod patch;

use std::collections::HashMap;

use crate::doc::{Entry, Node, Value};

/// For each of `new`'s entries, the index of the entry in `old` with the same key.
fn shared_keys(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    if new.len() <= 8 {
        return new
            .iter()
            .map(|entry| old.iter().position(|known| known.key.same(&entry.key)))
            .collect();
    }
    let index: HashMap<_, _> = old
        .iter()
        .enumerate()
        .map(|(index, entry)| (entry.key.identity(), index))
        .collect();
    new.iter()
        .map(|entry| index.get(&entry.key.identity()).copied())
        .collect()
}

/// A switch as cloud-init's `get_cfg_option_bool` reads it; `None` for a placeholder.
pub fn is_truthy(value: &Node) -> Option<bool> {
    match &value.value {
        Value::Unknown => None,
        Value::Bool(flag) => Some(*flag),
        _ => Some(matches!(
            value.label().trim().to_lowercase().as_str(),
            "true" | "1" | "on" | "yes"
        )),
    }
}
