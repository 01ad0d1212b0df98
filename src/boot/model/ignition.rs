//! Lowers an Ignition config, which may have been translated from Butane. Each function is one piece of a stage.

use super::account::{self, Account, Credential, CredentialKind, Detail, Group, Home, User};
use super::action::{Action, Disk, DiskWork, Mount, Setting, Task, Unit, UnitChange, Unknown};
use super::fact::{Fact, Fields};
use super::file::{Change, Content, Existing, File, GuestPath, Owner, Parents};
use crate::agent::ignition::{Config, Spec, resource};
use crate::syntax::doc::Node;

const DETAILS: [(Detail, &str); 4] = [
    (Detail::Shell, "shell"),
    (Detail::Home, "homeDir"),
    (Detail::Comment, "gecos"),
    (Detail::Hash, "passwordHash"),
];

/// The config that the engine ends up with, as far as it can be known.
#[derive(Clone, Copy)]
pub struct Resolved<'a> {
    pub config: &'a Config,
    /// No child is left that could add to any entry.
    pub is_complete: bool,
}

impl<'a> Resolved<'a> {
    fn entries(self, section: &str, list: &'a str) -> impl Iterator<Item = Fields<'a>> {
        let items = self
            .config
            .root
            .get(section)
            .map_or(&[][..], |section| Fields::of(section).items(list));
        items.iter().map(move |node| Fields {
            node,
            is_open: node.is_open() || !self.is_complete,
        })
    }
}

fn path(entry: Fields) -> Fact<GuestPath> {
    entry.name("path").and_then(|path| GuestPath::new(path))
}

fn optional_text(entry: Fields, key: &str) -> Fact<Option<String>> {
    entry.value(key, None, |value| {
        Some(Some(value.as_str()?.to_owned()).filter(|text| !text.is_empty()))
    })
}

/// The children that were not followed, and sections that a template leaves open.
pub fn unknown_configs(resolved: Resolved, tasks: &mut Vec<Task>) {
    let root = &resolved.config.root;
    let children = resource::all(root).filter(|found| found.role.is_config());
    let mut spans: Vec<_> = children.map(|child| child.node.span_of("source")).collect();
    let sections = root.entries().iter().map(|entry| &entry.value);
    spans.extend(
        sections
            .chain([root])
            .filter(|node| node.is_open())
            .map(|node| &node.span),
    );
    tasks.extend(
        spans
            .into_iter()
            .map(|span| Task::new(Action::Unknown(Unknown::Config), span)),
    );
}

pub fn kernel_arguments(resolved: Resolved, tasks: &mut Vec<Task>) {
    if let Some(entry) = resolved.config.root.entry("kernelArguments") {
        let setting = Setting {
            name: "kernel arguments",
            may_install: false,
        };
        tasks.push(Task::new(Action::Setting(setting), &entry.key.span));
    }
}

/// Partitions, then arrays, then encrypted volumes, then filesystems.
pub fn disks(resolved: Resolved, tasks: &mut Vec<Task>) {
    let mut add = |device: Fact<String>, work, wipes, filesystem| {
        let span = device.span().clone();
        tasks.push(Task::new(
            Action::Disk(Disk {
                device,
                work,
                filesystem,
                wipes,
            }),
            &span,
        ));
    };
    for disk in resolved.entries("storage", "disks") {
        add(
            disk.name("device"),
            DiskWork::Partition,
            Fields::of(disk.node).flag("wipeTable", false),
            None,
        );
    }
    for member in resolved
        .entries("storage", "raid")
        .flat_map(|array| array.items("devices"))
    {
        add(
            Fact::name(member),
            DiskWork::JoinArray,
            Fact::Known(true, member.span.clone()),
            None,
        );
    }
    for volume in resolved.entries("storage", "luks") {
        add(
            volume.name("device"),
            DiskWork::Encrypt,
            Fact::Known(true, volume.node.span.clone()),
            None,
        );
    }
    for filesystem in resolved.entries("storage", "filesystems") {
        let label = optional_text(filesystem, "label");
        let work = match filesystem.node.filled("format") {
            Some(_) => DiskWork::FormatOrReuse { label },
            None => DiskWork::Format { label },
        };
        add(
            filesystem.name("device"),
            work,
            filesystem.flag("wipeFilesystem", false),
            filesystem.node.str_at("format").map(str::to_owned),
        );
    }
}

/// The filesystems that have a `path`, shallowest first.
pub fn mounts(resolved: Resolved, tasks: &mut Vec<Task>) {
    let mounted = resolved
        .entries("storage", "filesystems")
        .filter(|entry| entry.node.filled("path").is_some() || entry.node.is_open());
    let mut mounts: Vec<_> = mounted.map(|entry| (path(entry), entry)).collect();
    mounts.sort_by_key(|(point, _)| depth(point));
    for (point, entry) in mounts {
        let span = point.span().clone();
        tasks.push(Task::new(
            Mount {
                device: entry.name("device"),
                point: Some(point),
                filesystem: entry.node.str_at("format").map(str::to_owned),
            }
            .into(),
            &span,
        ));
    }
}

/// A path that is not known may come first.
fn depth(path: &Fact<GuestPath>) -> usize {
    path.known().map_or(0, |path| path.parents().count())
}

/// Groups, then accounts. Those that should not exist are removed, which the model does not follow.
pub fn accounts(resolved: Resolved, tasks: &mut Vec<Task>) {
    let task = |entry: Fields, action| match entry.get("shouldExist").and_then(Node::as_bool) {
        Some(false) => Task::new(Action::Unknown(Unknown::Program), &entry.node.span),
        _ => Task::new(action, &entry.node.span),
    };
    for entry in resolved.entries("passwd", "groups") {
        tasks.push(task(
            entry,
            Action::Group(Group {
                name: entry.name("name"),
                members: Vec::new(),
                gid: entry.id("gid"),
                is_optional: false,
            }),
        ));
    }
    for entry in resolved.entries("passwd", "users") {
        tasks.push(task(entry, account(entry).into()));
    }
}

fn account(entry: Fields) -> Account {
    let credential = |setting, kind| {
        move |value| Credential {
            kind,
            value: Fact::text(value),
            setting,
        }
    };
    let hash = entry
        .get("passwordHash")
        .map(credential("passwordHash", CredentialKind::PasswordHash));
    let keys = entry
        .items("sshAuthorizedKeys")
        .iter()
        .map(credential("sshAuthorizedKeys", CredentialKind::PublicKey));
    let home = match entry.flag("noCreateHome", false) {
        Fact::Known(true, span) => Fact::Known(Home::Without("noCreateHome"), span),
        Fact::Known(false, _) => entry.value("homeDir", Home::Usual, |path| {
            GuestPath::new(path.as_str()?).map(Home::At)
        }),
        Fact::Unknown(span) => Fact::Unknown(span),
    };
    Account {
        home,
        listed_home: entry.node.filled("homeDir").map(Fact::name),
        shell: entry.node.filled("shell").map(Fact::name),
        primary_group: entry.get("primaryGroup").map(Fact::name),
        groups: entry.items("groups").iter().map(Fact::name).collect(),
        uid: entry.id("uid"),
        has_own_group: account::has_own_group(entry, "primaryGroup", "noUserGroup"),
        details: account::details(entry, &DETAILS),
        credentials: hash.into_iter().chain(keys).collect(),
        ..Account::new(entry.name("name").map(|name| User::Named(name.clone())))
    }
}

/// Shallowest first, whatever their list, and hard links last.
pub fn nodes(resolved: Resolved, tasks: &mut Vec<Task>) {
    let mut nodes: Vec<(Fields, File)> = Vec::new();
    for entry in resolved.entries("storage", "directories") {
        nodes.push((
            entry,
            node(
                entry,
                Change::Directory {
                    existing: existing(entry),
                },
                Some(0o755),
            ),
        ));
    }
    for entry in resolved.entries("storage", "files") {
        nodes.extend(
            writes(entry)
                .into_iter()
                .map(|change| (entry, node(entry, change, Some(0o644)))),
        );
    }
    for entry in resolved.entries("storage", "links") {
        let target = match optional_text(entry, "target") {
            // From spec 3.3 the validator refuses a link without a target, so it never gets this far.
            Fact::Known(None, span) if resolved.config.spec >= Spec(3) => Fact::Unknown(span),
            target => target,
        };
        let change = match entry.node.is_true("hard") && target.known().is_some_and(Option::is_some)
        {
            true => Change::HardLink {
                target: target.and_then(|path| GuestPath::new(path.as_ref()?)),
            },
            false => Change::Link {
                target,
                existing: existing(entry),
            },
        };
        nodes.push((entry, node(entry, change, None)));
    }
    nodes.sort_by_cached_key(|(entry, file)| (entry.node.is_true("hard"), depth(&file.path)));
    for (_, file) in nodes {
        let span = file.path.span().clone();
        tasks.push(Task::new(file.into(), &span));
    }
}

fn existing(entry: Fields) -> Fact<Existing> {
    entry.flag("overwrite", false).map(|&overwrites| {
        if overwrites {
            Existing::Removed
        } else {
            Existing::Refused
        }
    })
}

/// A file's contents, and then each of its additions.
fn writes(entry: Fields) -> Vec<Change> {
    let addition = |content| Change::Write {
        content,
        existing: Fact::Known(Existing::Kept, entry.node.span.clone()),
    };
    let mut writes = Vec::new();
    match entry.get("contents") {
        Some(contents) if contents.get("source").is_some() => writes.push(Change::Write {
            content: Content::Resource(contents.clone()),
            existing: existing(entry),
        }),
        Some(contents) if contents.is_open() => writes.push(addition(Content::Unknown)),
        _ => {}
    }
    writes.extend(
        entry
            .items("append")
            .iter()
            .map(|more| addition(Content::Resource(more.clone()))),
    );
    if writes.is_empty() {
        writes.push(addition(if entry.is_open {
            Content::Unknown
        } else {
            Content::Nothing
        }));
    }
    writes
}

fn node(entry: Fields, change: Change, usual_mode: Option<u32>) -> File {
    let mode = |usual| entry.value("mode", usual, |mode| mode.as_int()?.try_into().ok());
    File {
        owner: owner(entry),
        mode: usual_mode.map(mode),
        parents: Parents::Made,
        ..File::new(path(entry), change)
    }
}

fn owner(entry: Fields) -> Option<Fact<Owner>> {
    let given = entry.get("user").or(entry.get("group"))?;
    // The outer `None` is a name that is not known.
    let name = |key| match entry.get(key) {
        Some(side) if side.any(&Node::is_unknown) => None,
        Some(side) => Some(side.filled("name").or(side.get("id")).map(Node::label)),
        None => Some(None),
    };
    let owner = name("user")
        .zip(name("group"))
        .map(|(user, group)| Owner { user, group });
    Some(Fact::new(owner, given.span_of("name")))
}

pub fn units(resolved: Resolved, tasks: &mut Vec<Task>) {
    let write = |entry: Fields, dropin| match entry.node.filled("contents") {
        Some(text) => Some(UnitChange::Write {
            dropin,
            content: Content::Text(text.clone()),
        }),
        None if entry.node.is_open() => Some(UnitChange::Write {
            dropin,
            content: Content::Unknown,
        }),
        None => None,
    };
    for entry in resolved.entries("systemd", "units") {
        let mut changes: Vec<UnitChange> = write(entry, None).into_iter().collect();
        for dropin in entry.items("dropins").iter().map(Fields::of) {
            changes.extend(write(dropin, Some(dropin.name("name"))));
        }
        let is_enabled = entry.get("enabled").and_then(Node::as_bool);
        changes.extend(is_enabled.map(|is_enabled| {
            if is_enabled {
                UnitChange::Enable
            } else {
                UnitChange::Disable
            }
        }));
        changes.extend(entry.node.is_true("mask").then_some(UnitChange::Mask));
        let name = entry.name("name");
        for change in changes {
            let span = if matches!(change, UnitChange::Enable) {
                entry.node.span_of("enabled")
            } else {
                name.span()
            };
            tasks.push(Task::new(
                Action::Unit(Unit {
                    name: name.clone(),
                    change,
                }),
                span,
            ));
        }
    }
}
