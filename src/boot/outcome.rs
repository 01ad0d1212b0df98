//! What a guest ends up with, apart from how the payload spells it. `pack` and `diff` compare these.

use std::collections::{HashMap, HashSet};

use crate::agent::cloud_config::{files, mergers};
use crate::agent::ignition::{Config, Spec, resource};
use crate::agent::{header, script};
use crate::payload::{self, Delivered, Strategy};
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::doc::{Node, Value};

/// The merged cloud-config of one instance, with each file's content as `spell` gives it.
pub fn cloud_config(
    parts: &[Delivered],
    strategy: &Strategy,
    spell: fn(&Src) -> Value,
) -> Option<Node> {
    let mut config = payload::merge_cloud_configs(parts, strategy).config?;
    for key in mergers::KEYS {
        config.remove(key);
    }
    Some(files::decoded(&config, spell))
}

/// An Ignition config, with each embedded resource as `spell` gives it.
pub fn ignition(mut config: Config, spell: fn(&Src) -> Value) -> Node {
    let mut budget = Budget::default();
    resource::edit_all(&mut config.root, |_, node| {
        if let Some(Ok(content)) = resource::content(node, &mut budget) {
            node.set(
                "source",
                Node::new(&node.span_of("source").clone(), spell(&content)),
            );
            node.remove("compression");
        } else if node.filled("compression").is_none() {
            node.remove("compression");
        }
    });
    // Compression alone lifts 3.0 to 3.1, which changes nothing else.
    Config::new(config.spec.max(Spec::WRAPPER), config.root).tree()
}

pub fn as_bytes(content: &Src) -> Value {
    Value::Bytes(content.clone())
}

/// The first place in `asked` where `got` has something else. What is unknown is like anything.
pub fn first_difference(asked: &Node, got: &Node) -> Option<Span> {
    if asked.is_unknown() || got.is_unknown() {
        return None;
    }
    let here = Some(asked.span.clone());
    if asked.is_list() && got.is_list() {
        let inside = asked
            .items()
            .iter()
            .zip(got.items())
            .find_map(|(asked, got)| first_difference(asked, got));
        return if asked.items().len() == got.items().len() {
            inside
        } else {
            inside.or(here)
        };
    }
    if !asked.is_map() || !got.is_map() {
        return if asked.same(got) { None } else { here };
    }
    let known = got.entries().iter().filter(|entry| !entry.key.is_unknown());
    let mut unmatched: HashMap<_, _> = known
        .map(|entry| (entry.key.identity(), &entry.value))
        .collect();
    for entry in asked
        .entries()
        .iter()
        .filter(|entry| !entry.key.is_unknown())
    {
        let Some(value) = unmatched.remove(&entry.key.identity()) else {
            return Some(entry.key.span.clone());
        };
        if let Some(span) = first_difference(&entry.value, value) {
            return Some(span);
        }
    }
    if unmatched.is_empty() { None } else { here }
}

/// When a script runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// Nothing but the other scripts is there to come before or after.
    InOrder,
    BeforeRuncmd,
    AfterRuncmd,
    /// Its name cannot be saved, or something else is saved under it.
    Never,
}

/// For each part, its turn if it is a script.
pub fn turns(parts: &[Delivered]) -> Vec<Option<Turn>> {
    let has_runcmd = parts.iter().any(Delivered::has_runcmd);
    let mut taken = HashSet::new();
    let turn = |part: &Delivered| {
        let (directory, name) = part.place_on_disk()?;
        let meets_runcmd = has_runcmd && part.handler() == header::SCRIPT;
        let is_overwritten = !taken.insert((directory, name.clone(), part.launch_index()))
            || (meets_runcmd && name == script::RUNCMD);
        Some(if part.handler() == header::BOOTHOOK {
            Turn::InOrder
        } else if is_overwritten || !script::can_be_saved(&name) {
            Turn::Never
        } else if !meets_runcmd {
            Turn::InOrder
        } else if name.as_str() < script::RUNCMD {
            Turn::BeforeRuncmd
        } else {
            Turn::AfterRuncmd
        })
    };
    // Of two with one name, the later is kept.
    let mut turns: Vec<_> = parts.iter().rev().map(turn).collect();
    turns.reverse();
    turns
}
