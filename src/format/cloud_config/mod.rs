//! cloud-config: how parts combine, and the files that a config writes.

pub mod files;
pub mod fold;
pub mod merge;
pub mod mergers;
pub mod minify;
pub mod patch;

use std::collections::HashMap;

use crate::doc::{Entry, Node};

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

/// A user's setting under its name or its older spelling with dashes.
pub fn setting<'a>(user: &'a Node, key: &str) -> Option<&'a Node> {
    user.get(key).or_else(|| user.get(&key.replace('_', "-")))
}

/// The entries of `users`, then the default user's.
pub fn accounts(config: &Node) -> impl Iterator<Item = &Node> {
    config.items_at("users").iter().chain(config.get("user"))
}
