//! Ignition's merge, folded left to right: each config is the child of all before it.
//!
//! - A scalar that the child sets wins. Mappings merge field by field, resources included.
//! - In a keyed list the parent's items keep their place and merge with the child's of the same key; the child's
//!   new items follow. Lists without a key are concatenated.
//! - Within a shared key space, a child's item in another list deletes the parent's and inherits nothing.
//! - A child's HTTP header without a value deletes the parent's.

use std::borrow::Cow;
use std::collections::HashMap;

use super::fields::{Field, Key, ROOT, Type};
use super::{Config, Spec};
use crate::syntax::codec::data_url;
use crate::syntax::doc::{Entry, Node, Value};

/// The result is at the highest spec among `configs`.
pub fn merge(configs: &[&Config]) -> Option<Config> {
    let spec = configs.iter().map(|config| config.spec).max()?;
    let lifted: Vec<Node> = configs.iter().map(|config| lift(config, spec)).collect();
    Some(Config::new(
        spec,
        objects(ROOT, &lifted.iter().collect::<Vec<_>>()),
    ))
}

/// Keeps a config's meaning under a later spec.
fn lift(config: &Config, spec: Spec) -> Node {
    let mut root = config.root.clone();
    let mut edit = |list: &str, change: &dyn Fn(&mut Node)| {
        root.at_mut(list)
            .and_then(Node::items_mut)
            .into_iter()
            .flatten()
            .for_each(change);
    };
    // Setuid, setgid and sticky bits had no effect before 3.6.
    if config.spec < Spec(6) && spec >= Spec(6) {
        for list in ["storage.files", "storage.directories"] {
            edit(list, &|node| {
                if let Some(Node {
                    value: Value::Int(mode),
                    ..
                }) = node.get_mut("mode")
                {
                    *mode &= !0o7000;
                }
            });
        }
    }
    // Up to 3.2 an absent target is an empty one, which overwrites the parent's.
    if config.spec <= Spec(2) {
        edit("storage.links", &|link| {
            if link.get("target").is_none() {
                link.set("target", Node::string(&link.span.clone(), ""));
            }
        });
    }
    root
}

/// What identifies `item` in its list; `None` for a placeholder or a list without keys.
pub fn key_of(item: &Node, key: Key) -> Option<Cow<'_, str>> {
    let node = match key {
        Key::None => return None,
        Key::Value => Some(item),
        Key::Field(name) => item.get(name),
        Key::Partition => match item
            .get("number")
            .filter(|number| number.as_int() != Some(0))
        {
            Some(number) => return Some(format!("number {}", number.as_int()?).into()),
            None => item.get("label"),
        },
    };
    match node.map(|node| &node.value) {
        None if item.is_open() => None,
        None => Some("".into()),
        Some(Value::Str(text)) => Some(Cow::Borrowed(text)),
        Some(Value::Bytes(content)) => Some(data_url::shortest(content.bytes()).into()),
        Some(_) => None,
    }
}

/// Merges any number of values at once, so that many fragments cost no more than one large one.
fn values(kind: &Type, nodes: &[&Node]) -> Node {
    let last = nodes[nodes.len() - 1];
    match kind {
        Type::Object(fields) if nodes.len() > 1 => objects(fields, nodes),
        _ => last.clone(),
    }
}

fn objects(fields: &[Field], nodes: &[&Node]) -> Node {
    let mut merged: Vec<Entry> = Vec::new();
    for entry in nodes.iter().flat_map(|node| node.entries()) {
        if merged.iter().any(|known| known.name() == entry.name()) {
            continue;
        }
        let Some(field) = fields.iter().find(|field| field.name == entry.name()) else {
            continue;
        };
        let value = match field.kind {
            Type::List(item, key) => {
                Node::list(&entry.value.span, list(fields, field, item, key, nodes))
            }
            _ => values(
                &field.kind,
                &nodes
                    .iter()
                    .filter_map(|node| node.get(field.name))
                    .collect::<Vec<_>>(),
            ),
        };
        merged.push(Entry {
            key: entry.key.clone(),
            value,
        });
    }
    Node::map(&nodes[nodes.len() - 1].span, merged)
}

fn list(siblings: &[Field], field: &Field, kind: &Type, key: Key, parents: &[&Node]) -> Vec<Node> {
    let mut slots: Vec<Vec<&Node>> = Vec::new();
    let mut places: HashMap<Cow<str>, usize> = HashMap::new();
    let rivals = || {
        siblings
            .iter()
            .filter(|other| field.shares_keys && other.shares_keys && other.name != field.name)
    };
    for parent in parents {
        for rival in rivals().flat_map(|other| parent.items_at(other.name)) {
            key_of(rival, key)
                .and_then(|name| places.remove(&name))
                .into_iter()
                .for_each(|place| slots[place].clear());
        }
        // Repeats within one config are an error for validation to find, so they stay apart.
        let first_new = slots.len();
        for item in parent.items_at(field.name) {
            let name = key_of(item, key);
            match name
                .as_ref()
                .and_then(|name| places.get(name))
                .copied()
                .filter(|&place| place < first_new)
            {
                Some(place) if field.name == "httpHeaders" && item.get("value").is_none() => {
                    slots[place].clear();
                    name.and_then(|name| places.remove(&name));
                }
                Some(place) => slots[place].push(item),
                None => {
                    places.extend(name.map(|name| (name, slots.len())));
                    slots.push(vec![item]);
                }
            }
        }
    }
    slots
        .iter()
        .filter(|slot| !slot.is_empty())
        .map(|slot| values(kind, slot))
        .collect()
}
