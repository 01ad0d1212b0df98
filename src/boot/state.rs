//! The machine at the end of a boot, in goss's nouns. `inspect --state` prints it, and `--policy` holds it to a schema.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Map, Value, json};

use super::Boot;
use super::machine::{AccountState, FileKind, Groups, Known, Node};
use super::model::{Action, Fact, Reason, Weight};
use crate::source::Span;

pub const NOUNS: [&str; 6] = ["file", "user", "group", "package", "service", "mount"];

/// By the noun's place in `NOUNS`, and by name.
pub struct State(pub BTreeMap<(usize, Rc<str>), Entry>);

pub struct Entry {
    /// The first says whether it is there. Those that are not known are left out.
    pub attributes: Vec<Attribute>,
    pub is_certain: bool,
    pub span: Span,
}

pub struct Attribute {
    pub name: &'static str,
    pub value: Value,
    /// The step that has set it, and where.
    pub step: Option<usize>,
    pub span: Option<Span>,
}

impl FileKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Directory => "directory",
            Self::Symlink => "symlink",
        }
    }
}

impl AccountState {
    /// With its primary group, as goss lists them.
    pub fn all_groups(&self) -> Known<Groups> {
        let mut all = self.groups.clone();
        let primary = self.primary_group.granting(all.weight());
        if let Some(groups) = &mut all.value {
            groups.are_all &= primary.is_some();
            groups.names.extend(primary.cloned());
        }
        all
    }
}

/// A fact as JSON.
fn shown<T: Clone>(
    name: &'static str,
    known: &Known<T>,
    show: impl FnOnce(&T) -> Option<Value>,
) -> (&'static str, Known<Value>) {
    (name, known.map(show))
}

fn text(name: &'static str, known: &Known<Rc<str>>) -> (&'static str, Known<Value>) {
    shown(name, known, |text| Some(json!(&**text)))
}

fn flag(name: &'static str, known: &Known<bool>) -> (&'static str, Known<Value>) {
    shown(name, known, |flag| Some(json!(flag)))
}

fn of_file(node: &Node) -> Vec<(&'static str, Known<Value>)> {
    // A link's own mode means nothing.
    let has_mode = node.kind.value != Some(FileKind::Symlink);
    vec![
        flag("exists", &node.exists),
        shown("filetype", &node.kind, |kind| Some(json!(kind.name()))),
        shown("mode", &node.mode, |mode| {
            Some(json!(format!("{:04o}", mode.exact().filter(|_| has_mode)?)))
        }),
        // `chmod o+w` settles this one bit of a mode that is not known.
        shown("world-writable", &node.mode, |mode| {
            (has_mode && mode.has_any(0o002)?).then_some(json!(true))
        }),
        text("owner", &node.user),
        text("group", &node.group),
        text("linked-to", &node.target),
    ]
}

fn of_account(account: &AccountState) -> Vec<(&'static str, Known<Value>)> {
    vec![
        flag("exists", &account.exists),
        shown("uid", &account.uid, |uid| Some(json!(uid))),
        shown("groups", &account.all_groups(), |groups| {
            Some(groups.names.iter().map(|name| json!(&**name)).collect())
        }),
        text("home", &account.home),
        text("shell", &account.shell),
    ]
}

impl Boot {
    /// Where a step gives an attribute its value.
    pub fn place_of(&self, step: usize, attribute: &str) -> &Span {
        let step = &self.steps[step];
        let own = match (&step.action, attribute) {
            (Action::File(file), "mode" | "world-writable") => file.mode.as_ref().map(Fact::span),
            (Action::File(file), "owner" | "group") => file.owner.as_ref().map(Fact::span),
            (Action::Account(account), "shell") => account.shell.as_ref().map(Fact::span),
            (Action::Account(account), "home") => account.listed_home.as_ref().map(Fact::span),
            _ => None,
        };
        own.filter(|span| !span.bytes().contains(&b'\n'))
            .unwrap_or(step.name_span())
    }
}

impl State {
    pub fn of(boot: &Boot) -> Self {
        let (machine, mut state) = (boot.at_end().machine, Self(BTreeMap::new()));
        let mut add = |noun: &str, name: &str, facts| {
            let place = NOUNS
                .iter()
                .position(|own| *own == noun)
                .unwrap_or_default();
            state
                .0
                .extend(Entry::of(boot, facts).map(|entry| ((place, name.into()), entry)));
        };
        machine
            .files()
            .for_each(|(name, node)| add("file", &name, of_file(&node)));
        machine
            .accounts()
            .for_each(|(name, account)| add("user", name, of_account(&account)));
        machine.groups().for_each(|(name, group)| {
            add(
                "group",
                name,
                vec![
                    flag("exists", &group.exists),
                    shown("gid", &group.gid, |gid| Some(json!(gid))),
                ],
            )
        });
        machine.packages().for_each(|(name, installed)| {
            add("package", name, vec![flag("installed", &installed)])
        });
        for name in machine.units() {
            add(
                "service",
                name.strip_suffix(".service").unwrap_or(&name),
                vec![flag("enabled", &machine.is_enabled(&name))],
            );
        }
        // One that only Ignition has mounted is not the machine's.
        for (name, mount) in machine
            .mounts()
            .filter(|(_, mount)| mount.exists.value == Some(true))
        {
            add(
                "mount",
                &name,
                vec![
                    flag("exists", &mount.exists),
                    text("filesystem", &mount.filesystem),
                ],
            );
        }
        state
    }

    /// What another variant of a template leaves otherwise is not certain.
    pub fn add_variant(&mut self, mut other: Self) {
        let values = |entry: &Entry| {
            Vec::from_iter(
                entry
                    .attributes
                    .iter()
                    .map(|attribute| attribute.value.clone()),
            )
        };
        for (key, entry) in &mut self.0 {
            entry.is_certain &= other
                .0
                .remove(key)
                .is_some_and(|own| own.is_certain && values(&own) == values(entry));
        }
        self.0.extend(other.0.into_iter().map(|(key, entry)| {
            (
                key,
                Entry {
                    is_certain: false,
                    ..entry
                },
            )
        }));
    }

    /// `show` is given each name and text.
    pub fn to_json(&self, show: impl Fn(&str) -> String) -> Value {
        let mut nouns = NOUNS.map(|_| Map::new());
        for ((noun, name), entry) in &self.0 {
            let value = |attribute: &Attribute| {
                attribute
                    .value
                    .as_str()
                    .map_or_else(|| attribute.value.clone(), |text| show(text).into())
            };
            let mut members = Map::from_iter(
                entry
                    .attributes
                    .iter()
                    .map(|attribute| (attribute.name.into(), value(attribute))),
            );
            let place = entry.span.trail().swap_remove(0);
            members.extend([
                ("certain".into(), entry.is_certain.into()),
                ("file".into(), place.source.file().into()),
                ("line".into(), place.position().0.into()),
            ]);
            nouns[*noun].insert(show(name), members.into());
        }
        NOUNS.into_iter().zip(nouns).collect()
    }
}

impl Entry {
    fn of(boot: &Boot, facts: Vec<(&'static str, Known<Value>)>) -> Option<Self> {
        let (_, presence) = facts
            .first()
            .filter(|(_, presence)| presence.value.is_some())?;
        let is_known = |known: &Known<Value>| {
            let rests_on_what_was_there = known
                .doubts
                .heaviest()
                .is_some_and(|doubt| matches!(doubt.reason, Reason::MadeEarlier | Reason::Image));
            known.value.is_some() && !rests_on_what_was_there
        };
        let step = presence
            .step
            .or_else(|| facts.iter().find_map(|(_, known)| known.step))?;
        let kept = Vec::from_iter(
            facts
                .iter()
                .enumerate()
                .filter(|(place, (name, known))| {
                    *place == 0
                        || is_known(known)
                        || (*name == "world-writable"
                            && known.value.is_some()
                            && known.step.is_some())
                })
                .map(|(_, fact)| fact),
        );
        let attribute = |(name, known): &&(&'static str, Known<Value>)| Attribute {
            name,
            value: known.value.clone().unwrap_or_default(),
            step: known.step,
            span: known.step.map(|step| boot.place_of(step, name).clone()),
        };
        Some(Self {
            is_certain: boot.is_complete()
                && kept.iter().all(|(_, known)| known.weight() == Weight::None),
            attributes: kept.iter().map(attribute).collect(),
            span: boot.steps[step].name_span().clone(),
        })
    }
}
