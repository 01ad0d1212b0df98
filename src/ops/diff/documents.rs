//! Compares configs by key, with their files decoded.

use std::collections::{HashMap, HashSet};

use super::{Action, Differ, lines};
use crate::agent::cloud_config::files;
use crate::agent::ignition::{Config, resource};
use crate::boot::outcome;
use crate::diagnostic::wording::count;
use crate::payload::{self, Kind, Layer};
use crate::source::Src;
use crate::syntax::codec::{digest, text};
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Node, Value, json};
use crate::syntax::secret;

/// The keys that identify the items of a list, where every item has a different one.
const IDENTITIES: [&str; 3] = ["path", "name", "device"];

/// Content as text, or as a description that differs when the bytes do.
pub fn readable(content: &Src) -> Value {
    let text = content.text().filter(|text| text::is_text(text.as_bytes()));
    Value::Str(text.map_or_else(|| describe(content.bytes()).into(), Into::into))
}

fn describe(bytes: &[u8]) -> String {
    format!(
        "(binary, {}, sha256 {})",
        count(bytes.len(), "byte"),
        &digest::sha256(bytes)[..16]
    )
}

/// The config without its encodings, or `None` for what is compared as text.
pub fn view(layer: &Layer) -> Option<Node> {
    if layer.template().is_some() {
        return None;
    }
    if let Some(resolved) = payload::resolve(layer) {
        return Some(outcome::ignition(
            with_urls_apart(resolved.config),
            readable,
        ));
    }
    match layer.kind() {
        Kind::CloudConfig | Kind::NetworkConfig | Kind::IGNITION_2 => {
            Some(files::decoded(layer.document()?, readable))
        }
        Kind::Foreign(_) if !layer.is_unchecked() => layer.document().cloned(),
        _ => None,
    }
}

/// Content stands under `source` once it is decoded, and a file that holds a URL is not one that is fetched from it.
fn with_urls_apart(mut config: Config) -> Config {
    resource::edit_all(&mut config.root, |_, node| {
        let is_fetched = node
            .str_at("source")
            .is_some_and(|url| !url.is_empty() && !url.starts_with("data:"));
        if is_fetched && let Some(url) = node.remove("source") {
            node.set("url", url);
        }
    });
    config
}

/// A value as YAML, masked.
pub fn show(differ: &Differ, node: &Node) -> String {
    yaml::write(&differ.mask.node(node), &Layout::READABLE)
}

fn one_side(differ: &mut Differ, action: Action, path: &str, node: &Node) {
    let text = show(differ, node);
    let value = Some(text.trim_end().to_owned()).filter(|value| {
        !value.contains('\n') && node.items().is_empty() && node.entries().is_empty()
    });
    let sign = if action == Action::Added { '+' } else { '-' };
    let lines = match value {
        Some(_) => Vec::new(),
        None => text.lines().map(|line| format!("{sign}{line}")).collect(),
    };
    let (old, new) = if action == Action::Added {
        (None, value)
    } else {
        (value, None)
    };
    differ.add(action, path, old, new).lines = lines;
}

pub fn compare(differ: &mut Differ, path: &str, old: &Node, new: &Node) {
    let is_hidden = differ.mask.hides_whole(old) || differ.mask.hides_whole(new);
    let below = |key: &str| {
        if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        }
    };

    match (&old.value, &new.value) {
        (Value::Map(before), Value::Map(after)) => {
            let [before, after] = [before, after].map(|entries| {
                entries
                    .iter()
                    .map(|entry| (below(&entry.key.label()), &entry.value))
                    .collect::<Vec<_>>()
            });
            by_key(differ, &before, &after);
        }
        (Value::List(before), Value::List(after)) => list(differ, path, before, after),
        _ if old.same(new) => {}
        _ if is_hidden => {
            differ.add(
                Action::Changed,
                path,
                Some(secret::MASK.into()),
                Some(format!("{} (a different secret)", secret::MASK)),
            );
        }
        (Value::Str(before), Value::Str(after))
            if before.contains('\n') || after.contains('\n') =>
        {
            compare_bytes(differ, path, before.as_bytes(), after.as_bytes())
        }
        _ => {
            let [before, after] = [old, new].map(|node| show(differ, node).trim_end().to_owned());
            differ.add(Action::Changed, path, Some(before), Some(after));
        }
    }
}

pub fn compare_bytes(differ: &mut Differ, path: &str, old: &[u8], new: &[u8]) {
    match (str::from_utf8(old), str::from_utf8(new)) {
        _ if old == new => {}
        (Ok(before), Ok(after)) => {
            differ.add(Action::Changed, path, None, None).lines =
                lines::unified(before, after, differ.mask)
        }
        _ => {
            _ = differ.add(
                Action::Changed,
                path,
                Some(describe(old)),
                Some(describe(new)),
            )
        }
    }
}

fn by_key(differ: &mut Differ, old: &[(String, &Node)], new: &[(String, &Node)]) {
    let (before, after): (HashMap<_, _>, HashSet<_>) = (
        old.iter().map(|(path, node)| (path, node)).collect(),
        new.iter().map(|(path, _)| path).collect(),
    );
    for (path, node) in old.iter().filter(|(path, _)| !after.contains(path)) {
        one_side(differ, Action::Removed, path, node);
    }
    for (path, node) in new {
        match before.get(path) {
            Some(earlier) => compare(differ, path, earlier, node),
            None => one_side(differ, Action::Added, path, node),
        }
    }
}

/// Ignition sorts these itself. The order of its accounts gives their ids, and that of its partitions their places.
fn is_unordered(path: &str) -> bool {
    matches!(
        path,
        "storage.files" | "storage.directories" | "storage.links" | "systemd.units"
    ) || (path.starts_with("systemd.units[") && path.ends_with(".dropins"))
}

fn list(differ: &mut Differ, path: &str, old: &[Node], new: &[Node]) {
    fn keyed<'a>(items: &'a [Node], path: &str, key: &str) -> Option<Vec<(String, &'a Node)>> {
        let mut seen = HashSet::new();
        items
            .iter()
            .map(|item| {
                item.str_at(key)
                    .or(item.as_str().filter(|name| *name == "default"))
                    .filter(|name| seen.insert(*name))
                    .map(|name| (format!("{path}[{name}]"), item))
            })
            .collect()
    }
    if let Some((before, after)) = IDENTITIES
        .iter()
        .find_map(|key| keyed(old, path, key).zip(keyed(new, path, key)))
    {
        by_key(differ, &before, &after);
        let shared = |ours: &[(String, &Node)], theirs: &[(String, &Node)]| {
            let theirs: HashSet<_> = theirs.iter().map(|(path, _)| path).collect();
            ours.iter()
                .filter(|(path, _)| theirs.contains(path))
                .map(|(path, _)| path.clone())
                .collect::<Vec<_>>()
        };
        if !is_unordered(path) && shared(&before, &after) != shared(&after, &before) {
            differ.add(
                Action::Moved,
                path,
                None,
                Some("the items are in another order".into()),
            );
        }
        return;
    }
    let [before, after] =
        [old, new].map(|items| items.iter().map(json::compact).collect::<Vec<_>>());
    for edit in lines::edits(&before, &after) {
        let paired = edit.old.len().min(edit.new.len());
        for (from, to) in edit.old.clone().zip(edit.new.clone()) {
            compare(differ, &format!("{path}.{to}"), &old[from], &new[to]);
        }
        for index in edit.old.skip(paired) {
            one_side(
                differ,
                Action::Removed,
                &format!("{path}.{index}"),
                &old[index],
            );
        }
        for index in edit.new.skip(paired) {
            one_side(
                differ,
                Action::Added,
                &format!("{path}.{index}"),
                &new[index],
            );
        }
    }
}
