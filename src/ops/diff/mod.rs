//! `diff`: what two payloads hold, compared apart from how it is encoded.

mod counterparts;
mod documents;
mod guest;
mod items;
pub mod lines;
mod parts;
mod plan;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::diagnostic::rules;
use crate::ops::finding::{Messages, WithMessages, refusal, with_messages};
use crate::ops::input::{self, Input, OnDamage, Selection};
use crate::ops::pack;
use crate::payload::{self, Kind, Layer};
use crate::source::{Files, Source};
use crate::syntax::doc::Node;
use crate::syntax::secret::{Mask, Secrets};
use items::{Content, Item};
use plan::{Argument, Side};

pub struct Request {
    pub old: PathBuf,
    pub new: PathBuf,
    pub selection: Selection,
    pub secrets: Secrets,
}

pub struct PlanRequest {
    /// The output of `terraform show -json`.
    pub plan: PathBuf,
    pub selection: Selection,
    pub secrets: Secrets,
}

/// One user-data argument that a plan changes.
pub struct PlanChange {
    pub argument: Argument,
    /// Why the comparison is missing, or incomplete.
    pub remark: Option<&'static str>,
    pub difference: Option<Difference>,
}

impl PlanChange {
    /// Other bytes for the same content still count where they cost an instance.
    pub fn matters(&self) -> bool {
        let is_same = self
            .difference
            .as_ref()
            .is_some_and(|difference| difference.changes.is_empty());
        self.argument.forces_replacement || !is_same
    }
}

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
struct Differ<'a> {
    mask: &'a Mask,
    part: String,
    changes: Vec<Change>,
}

impl Differ<'_> {
    fn add(
        &mut self,
        action: Action,
        path: &str,
        old: Option<String>,
        new: Option<String>,
    ) -> &mut Change {
        // A command that YAML took for a key can carry a secret into a path.
        let path = self.mask.text(path);
        self.changes.push_mut(Change {
            action,
            part: self.part.clone(),
            path,
            old,
            new,
            lines: Vec::new(),
        })
    }
}

pub fn diff(request: &Request, files: &dyn Files) -> Result<WithMessages<Difference>> {
    with_messages(|messages| {
        input::refuse_second_stdin([request.old.as_path(), request.new.as_path()])?;
        let selection = &request.selection;
        let mut load = |path: &Path| {
            let selection = selection.among(path, &[&request.old, &request.new], files);
            pack::load(&selection, &Input::File(path.to_owned()), files, messages)
        };
        let (mut old, mut new) = (load(&request.old)?, load(&request.new)?);
        let in_new = counterparts::of_secrets(&old.root, &new.root);
        let in_old = counterparts::of_secrets(&new.root, &old.root);
        old.root.label.sensitive.extend(in_old);
        new.root.label.sensitive.extend(in_new);
        let mask = payload::mask_of(&[old.roots(), new.roots()].concat(), request.secrets);
        let (old, new) = (old.root, new.root);
        let mut before = items::of(&old, chosen(&old, selection, messages)?, &new);
        let mut after = items::of(&new, chosen(&new, selection, messages)?, &old);
        items::keep_comparable(&mut before, &old, &new, &mut messages.notes);
        items::keep_comparable(&mut after, &new, &old, &mut messages.notes);
        Ok(compare(&before, &after, &mask))
    })
}

/// The payload that `--select` names, or `None` for all. Whatever is to be compared must be known and readable.
fn chosen<'a>(
    root: &'a Layer,
    selection: &Selection,
    messages: &mut Messages,
) -> Result<Option<&'a Layer>> {
    if selection.number.is_some() {
        return selection
            .choose_sound(root, OnDamage::Refuse, messages)
            .map(Some);
    }
    if root.kind() == Kind::Wrapper && root.problems.has(&rules::NOT_CHECKED) {
        let file = root.raw().file();
        let reason =
            format!("{file} cannot be compared whole; `--select N` takes one of its payloads");
        return Err(input::refuse(root, root.problems.clone(), reason, messages));
    }
    if root.damage().has_errors() || items::of(root, None, root).is_empty() {
        selection.choose(root, messages)?;
    }
    for payload in root.payloads() {
        input::refuse_unsound(root, payload, OnDamage::Refuse, messages)?;
    }
    Ok(None)
}

pub fn diff_plan(
    request: &PlanRequest,
    files: &dyn Files,
) -> Result<WithMessages<Vec<PlanChange>>> {
    with_messages(|messages| {
        let source = input::read_text(&request.plan, files)?;
        let document = input::json_document(&source).map_err(|cause| {
            refusal(format!(
                "{cause} (`--plan` takes the output of `terraform show -json`)"
            ))
        })?;
        let arguments = plan::arguments(&document)
            .map_err(|cause| refusal(format!("{}: {cause}", source.file())))?;
        arguments
            .into_iter()
            .map(|argument| plan_change(argument, request, messages))
            .collect()
    })
}

fn plan_change(
    argument: Argument,
    request: &PlanRequest,
    messages: &mut Messages,
) -> Result<PlanChange> {
    let not_compared = |argument, why| PlanChange {
        argument,
        remark: Some(why),
        difference: None,
    };
    let remark = match (&argument.old, &argument.new) {
        (_, Side::Unknown) => {
            return Ok(not_compared(
                argument,
                "the new value is unknown until apply",
            ));
        }
        (_, Side::Hash) | (Side::Hash, Side::Absent) => {
            let why = "the value is stored only as a hash, so its content cannot be compared";
            return Ok(not_compared(argument, why));
        }
        (Side::Hash, _) => {
            Some("the old value is stored only as a hash, so all of the new one is shown")
        }
        _ => None,
    };
    let [old, new] = [&argument.old, &argument.new].map(|side| match side {
        Side::Known(source) => payload::parse(source, payload::Options::default()),
        _ => payload::parse(&Source::input("", ""), payload::Options::default()),
    });
    let is_hidden = argument.is_sensitive && request.secrets == Secrets::Masked;
    // A broken value is compared as text, so that the rest of the plan is still shown.
    let mut unsaid = Messages::default();
    let messages = if is_hidden { &mut unsaid } else { messages };
    let selection = &request.selection;
    let before = selection.choose_sound(&old, OnDamage::GoOn, messages)?;
    let after = selection.choose_sound(&new, OnDamage::GoOn, messages)?;
    let mut difference = compare(
        &items::of(&old, Some(before), &new),
        &items::of(&new, Some(after), &old),
        &payload::mask_of(&[&old, &new], request.secrets),
    );
    if is_hidden && !difference.changes.is_empty() {
        difference.changes = vec![Change {
            action: Action::Changed,
            part: "(sensitive value; `--show-secrets` shows it)".into(),
            path: String::new(),
            old: None,
            new: None,
            lines: Vec::new(),
        }];
    }
    Ok(PlanChange {
        argument,
        remark,
        difference: Some(difference),
    })
}

/// Two whole files, which need not be sound.
pub fn compare_files(old: &Layer, new: &Layer, mask: &Mask) -> Difference {
    compare(&items::of(old, None, new), &items::of(new, None, old), mask)
}

fn compare(old: &[Item], new: &[Item], mask: &Mask) -> Difference {
    let pairs = items::pair(old, new);
    let has_several = pairs
        .iter()
        .filter(|[old, new]| new.or(*old).is_some_and(Item::is_payload))
        .count()
        > 1;
    let changes = pairs
        .into_iter()
        .flat_map(|[old, new]| compare_items(old, new, has_several, mask));
    Difference {
        old_bytes: old.iter().map(Item::bytes).sum(),
        new_bytes: new.iter().map(Item::bytes).sum(),
        changes: changes.collect(),
    }
}

/// A side without the item is compared as empty. Among several payloads, each change says which one it is in.
fn compare_items(
    old: Option<&Item>,
    new: Option<&Item>,
    has_several: bool,
    mask: &Mask,
) -> Vec<Change> {
    let Some(item) = new.or(old) else {
        return Vec::new();
    };
    let mut differ = Differ {
        mask,
        part: item.name.clone(),
        changes: Vec::new(),
    };
    let nothing = Source::input("", "");
    if !item.is_payload() {
        let none = Node::map(&nothing.whole(), Vec::new());
        let [old, new] = [old, new].map(|side| match side.map(|item| &item.content) {
            Some(Content::Settings(settings)) if !settings.is_null() => settings,
            _ => &none,
        });
        documents::compare(&mut differ, "", old, new);
        return differ.changes;
    }
    let none = payload::parse(&nothing, payload::Options::default());
    let [old, new] = [old, new].map(|side| match side.map(|item| &item.content) {
        Some(Content::Payload(payload)) => payload,
        _ => &none,
    });
    parts::compare(&mut differ, old, new);
    if has_several && !item.name.is_empty() {
        for change in &mut differ.changes {
            change.part = format!("{}: {}", item.name, change.part);
        }
    }
    differ.changes
}
