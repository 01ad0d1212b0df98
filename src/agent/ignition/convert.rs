//! A config in another spec: from spec 2, and up or down the 3 series.

use super::fields::{Field, ROOT, Since, Type};
use super::validate::{Validator, validate};
use super::{Config, Spec, merge};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::source::Span;
use crate::syntax::doc::{Node, Value};

const NODE_LISTS: [&str; 3] = ["storage.files", "storage.directories", "storage.links"];

/// Reports each field and value that `spec` cannot hold.
pub fn to_spec(config: &Config, spec: Spec, report: &mut Report) -> Config {
    if spec >= config.spec {
        let empty = Config::new(spec, Node::map(&config.root.span, Vec::new()));
        return merge::merge(&[config, &empty]).unwrap_or(empty);
    }
    newer_fields(ROOT, &config.root, "", spec, report);
    if config.spec >= Spec(6) {
        special_modes(&config.root, spec, report);
    }
    let lowered = Config::new(spec, config.root.clone());
    let mut found = Report::default();
    validate(&lowered, Validator::Ignition, &mut found);
    report.copy_from(&found, |found| found.severity == Severity::Error);
    lowered
}

fn newer_fields(fields: &[Field], node: &Node, parent: &str, spec: Spec, report: &mut Report) {
    for field in fields {
        let Some(entry) = node
            .entry(field.name)
            .filter(|entry| says_something(&entry.value))
        else {
            continue;
        };
        let path = format!("{parent}{}", field.name);
        match (field.since, field.kind) {
            (Since::Spec(since), _) if since > spec.0 => {
                let message =
                    format!("`{path}` came with spec 3.{since}, so {spec} cannot hold it");
                report.add(
                    &rules::CANNOT_CONVERT,
                    &entry.key.span,
                    message,
                    format!("remove it, or ask for 3.{since}"),
                );
            }
            (_, Type::Object(inner)) => {
                newer_fields(inner, &entry.value, &format!("{path}."), spec, report)
            }
            (_, Type::List(Type::Object(inner), _)) => {
                for item in entry.value.items() {
                    newer_fields(inner, item, &format!("{path}."), spec, report);
                }
            }
            _ => {}
        }
    }
}

fn says_something(node: &Node) -> bool {
    match &node.value {
        Value::Map(entries) => entries.iter().any(|entry| says_something(&entry.value)),
        _ => !node.is_hollow(),
    }
}

fn special_modes(root: &Node, spec: Spec, report: &mut Report) {
    let nodes = NODE_LISTS.iter().flat_map(|list| root.items_at(list));
    for node in nodes.filter(|node| node.int_at("mode").is_some_and(|mode| mode & 0o7000 != 0)) {
        let message =
            format!("spec {spec} drops the setuid, setgid and sticky bits of this `mode`");
        report.add(
            &rules::CANNOT_CONVERT,
            node.span_of("mode"),
            message,
            "remove them, or ask for 3.6",
        );
    }
}

/// The document of a 3.1 config, which holds all that 2.4 can. It is incomplete if an error was reported.
pub fn from_spec_2(old: &Node, report: &mut Report) -> Node {
    let mut root = old.clone();
    if old.get("ignitionVersion").is_some() {
        refuse(
            old.span_of("ignitionVersion"),
            "spec 1",
            "write it anew as Butane",
            report,
        );
    }
    root.set(
        "ignition.version",
        Node::string(old.span_of("ignition.version"), "3.1.0"),
    );
    if let Some(networkd) = root.remove("networkd").filter(says_something) {
        refuse(
            &networkd.span,
            "`networkd`",
            "write each unit as a file under `/etc/systemd/network`",
            report,
        );
    }
    children(&mut root, report);
    for list in NODE_LISTS {
        each(&mut root, list, |node| on_root_filesystem(node, report));
    }
    each(&mut root, "storage.files", file);
    each(&mut root, "storage.filesystems", |entry| {
        filesystem(entry, report)
    });
    each(&mut root, "systemd.units", unit);
    each(&mut root, "passwd.users", user);
    for disk in old.items_at("storage.disks") {
        let partitions = disk.items_at("partitions").iter();
        for (partition, key) in
            partitions.flat_map(|partition| [(partition, "size"), (partition, "start")])
        {
            if partition.int_at(key).is_some_and(|sectors| sectors != 0) {
                refuse(
                    partition.span_of(key),
                    &format!("`{key}` in sectors"),
                    &format!("write it as `{key}MiB`"),
                    report,
                );
            }
        }
    }
    each(&mut root, "storage.disks", |disk| {
        each(disk, "partitions", |partition| {
            drop([partition.remove("size"), partition.remove("start")])
        })
    });
    root
}

fn refuse(span: &Span, what: &str, help: &str, report: &mut Report) {
    report.add(
        &rules::CANNOT_CONVERT,
        span,
        format!("spec 3 has no equal of {what}"),
        help,
    );
}

fn each(root: &mut Node, list: &str, change: impl FnMut(&mut Node)) {
    root.at_mut(list)
        .and_then(Node::items_mut)
        .into_iter()
        .flatten()
        .filter(|item| item.is_map())
        .for_each(change);
}

/// A child is of spec 2 as well, and its hash would change with it.
fn children(root: &mut Node, report: &mut Report) {
    let Some(references) = root.remove("ignition.config") else {
        return;
    };
    let listed = references
        .items_at("append")
        .iter()
        .chain(references.get("replace"));
    for source in listed.filter_map(|child| child.filled("source")) {
        let message =
            "the config behind this `source` is of spec 2 too, and spec 3 cannot merge it";
        let help = "convert it by itself; then pack the two together, or point to it with `generate pointer`";
        report.add(&rules::CANNOT_CONVERT, &source.span, message, help);
    }
}

fn on_root_filesystem(node: &mut Node, report: &mut Report) {
    if let Some(name) = node
        .remove("filesystem")
        .filter(|name| name.label() != "root")
    {
        let help = "give the filesystem a `path` in spec 3, and put that before this path";
        refuse(
            &name.span,
            &format!("a path on the `filesystem` {}", quote(&name.label())),
            help,
            report,
        );
    }
}

/// Spec 2 overwrites a file unless told not to, and makes an empty one where there is no source.
fn file(file: &mut Node) {
    let span = file.span.clone();
    if file.filled("contents.source").is_none() {
        file.set("contents.source", Node::string(&span, "data:,"));
    }
    if file
        .remove("append")
        .is_some_and(|append| append.as_bool() == Some(true))
    {
        let contents = file.remove("contents");
        file.set("append", Node::list(&span, contents.into_iter().collect()));
        file.remove("overwrite");
    } else if file.get("overwrite").is_none_or(Node::is_null) {
        file.set("overwrite", Node::new(&span, Value::Bool(true)));
    }
}

fn filesystem(entry: &mut Node, report: &mut Report) {
    let Some(mut mount) = entry.remove("mount").filter(Node::is_map) else {
        return refuse(
            &entry.span,
            "a filesystem without `mount`",
            "remove it, and write whole paths",
            report,
        );
    };
    // The spelling of spec 2.0.
    if let Some(create) = mount.remove("create") {
        for (old, new) in [("force", "wipeFilesystem"), ("options", "options")] {
            if let Some(value) = create.get(old) {
                mount.set(new, value.clone());
            }
        }
    }
    *entry = mount;
}

fn unit(unit: &mut Node) {
    if let Some(enable) = unit
        .remove("enable")
        .filter(|enable| enable.as_bool() == Some(true))
        && unit.get("enabled").is_none_or(Node::is_null)
    {
        unit.set("enabled", enable);
    }
}

/// Spec 2.0 held most of an account under `create`.
fn user(user: &mut Node) {
    let Some(create) = user.remove("create") else {
        return;
    };
    for entry in create.entries() {
        user.set(entry.name(), entry.value.clone());
    }
}
