//! The Ignition configs of a payload as one config of spec 3.

use serde_json::json;

use std::collections::HashSet;

use super::gaps::{self, Gap, Gaps};
use crate::agent::butane::Variant;
use crate::agent::ignition::validate::{Validator, validate};
use crate::agent::ignition::{Config, convert, merge};
use crate::agent::{heat, systemd};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity};
use crate::ops::finding::Messages;
use crate::ops::{pack, unpack};
use crate::payload::{Kind, Layer};
use crate::syntax::codec::data_url;
use crate::syntax::doc::Node;

const HEAT_FILES: &str = "Heat's `cfn-init-data` holds one server's credentials, and Heat adds it anew, so it is left out";

pub fn config(
    layers: &[&Layer],
    variant: Variant,
    gaps: &mut Gaps,
    messages: &mut Messages,
) -> Option<Config> {
    let mut config = if layers.iter().any(|layer| layer.kind() == Kind::IGNITION_2) {
        let each = layers.iter().map(|layer| match layer.kind() {
            Kind::IGNITION_2 => from_spec_2(layer.document()?, variant, gaps),
            _ => pack::combine(&[layer]),
        });
        merge::merge(&Vec::from_iter(&each.collect::<Option<Vec<_>>>()?))?
    } else {
        match layers {
            [only] if unpack::is_wrapper(only) => unpack::open_wrapper(only)?,
            _ => pack::combine(layers)?,
        }
    };
    if heat::has_metadata(&config.root) {
        heat::strip_metadata(&mut config.root);
        messages.notes.push(HEAT_FILES.into());
    }
    Some(config)
}

fn from_spec_2(old: &Node, variant: Variant, gaps: &mut Gaps) -> Option<Config> {
    let mut old = old.clone();
    mount_filesystems(&mut old, gaps);
    if variant == Variant::Flatcar {
        networkd_as_files(&mut old);
    }
    let mut report = Report::default();
    let new = convert::from_spec_2(&old, &mut report);
    gaps.take(report);
    let mut report = Report::default();
    let config = Config::read(&new, &mut report).map(|config| one_entry_each(&config));
    config
        .iter()
        .for_each(|config| validate(config, Validator::Ignition, &mut report));
    gaps.report
        .copy_from(&report, |found| found.severity > Severity::Note);
    config
}

/// Spec 2 names the filesystem of each node. Spec 3 mounts it while Ignition runs, and has whole paths.
fn mount_filesystems(old: &mut Node, gaps: &mut Gaps) {
    let mut used = HashSet::new();
    let filesystems = old
        .items_at("storage.filesystems")
        .iter()
        .filter(|entry| entry.get("mount").is_some_and(Node::is_map));
    let mountable: HashSet<String> = filesystems
        .filter_map(|entry| Some(entry.str_at("name")?.into()))
        .collect();
    let point = |name: &str| format!("/var/mnt/{}", systemd::escape_path(name));
    for list in ["storage.files", "storage.directories", "storage.links"] {
        let Some(nodes) = old.at_mut(list).and_then(Node::items_mut) else {
            continue;
        };
        nodes.retain_mut(|node| {
            let Some(name) = node
                .str_at("filesystem")
                .filter(|name| *name != "root")
                .map(str::to_owned)
            else {
                return true;
            };
            if !mountable.contains(&name) || node.is_true("hard") {
                let message = format!("spec 3 cannot put this on the filesystem {}", quote(&name));
                let gap = Gap::new(
                    node.span_of("filesystem"),
                    message,
                    "list that under `filesystems` with a `mount`, and use no hard link",
                );
                gaps.add(gap, gaps::text_at(&node.span));
                return false;
            }
            let path = point(&name) + node.str_at("path").unwrap_or_default();
            node.set("path", Node::string(&node.span_of("path").clone(), &path));
            node.remove("filesystem");
            used.insert(name);
            true
        });
    }
    for entry in old
        .at_mut("storage.filesystems")
        .map(Node::children_mut)
        .unwrap_or_default()
    {
        if let Some(path) = entry
            .str_at("name")
            .filter(|name| used.contains(*name))
            .map(point)
        {
            entry.set("mount.path", Node::string(&entry.span.clone(), &path));
        }
    }
}

/// Flatcar has networkd, and reads its units from there.
fn networkd_as_files(old: &mut Node) {
    let Some(networkd) = old.remove("networkd") else {
        return;
    };
    for unit in networkd.items_at("units") {
        let name = |node: &Node| node.str_at("name").unwrap_or_default().to_owned();
        let dropins = unit.items_at("dropins").iter();
        let dropins = dropins.map(|dropin| (format!("{}.d/{}", name(unit), name(dropin)), dropin));
        for (path, node) in [(name(unit), unit)].into_iter().chain(dropins) {
            let Some(text) = node.filled("contents").and_then(Node::as_str) else {
                continue;
            };
            let file = json!({
                "path": format!("/etc/systemd/network/{path}"),
                "mode": 0o644,
                "contents": {"source": data_url::shortest(text.as_bytes())},
            });
            old.push("storage.files", Node::from_json(&node.span, &file));
        }
    }
}

/// Spec 2 applies entries of one name in turn, and spec 3 refuses them. So each is merged as a config of its own.
fn one_entry_each(config: &Config) -> Config {
    let (mut rest, mut each) = (config.clone(), Vec::new());
    for list in [
        "storage.files",
        "storage.directories",
        "systemd.units",
        "passwd.users",
    ] {
        let mut entries = rest
            .root
            .remove(list)
            .map_or(Vec::new(), |all| all.items().to_vec());
        // A whole write undoes all that came before it.
        let mut replaced = HashSet::new();
        entries.reverse();
        entries.retain(|entry| {
            let path = entry.str_at("path").unwrap_or_default().to_owned();
            let is_undone = replaced.contains(&path);
            replaced
                .extend((list == "storage.files" && entry.is_true("overwrite")).then_some(path));
            !is_undone
        });
        for entry in entries.into_iter().rev() {
            let mut root = Node::map(&entry.span, Vec::new());
            root.push(list, entry);
            each.push(Config::new(config.spec, root));
        }
    }
    merge::merge(&Vec::from_iter([&rest].into_iter().chain(&each))).unwrap_or(rest)
}
