//! `diff`: what two payloads hold, compared apart from how it is encoded.

mod documents;
mod guest;
pub mod lines;
mod parts;
mod plan;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::finding::{Done, Messages, refusal, with_messages};
use crate::input::{self, Input, OnDamage, Selection};
use crate::payload::{self, Kind, Layer};
use crate::secret::Secrets;
use crate::source::{Files, Source, SpanId};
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
struct Differ {
    /// The values to mask whole; `None` shows secrets.
    hidden: Option<HashSet<SpanId>>,
    part: String,
    changes: Vec<Change>,
}

impl Differ {
    fn secrets(&self) -> Secrets {
        Secrets::shown_if(self.hidden.is_none())
    }

    fn add(
        &mut self,
        action: Action,
        path: &str,
        old: Option<String>,
        new: Option<String>,
    ) -> &mut Change {
        // A command that YAML took for a key can carry a secret into a path.
        let path = self.secrets().in_text(path);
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

pub fn diff(request: &Request, files: &dyn Files) -> Result<Done<Difference>> {
    with_messages(|messages| {
        input::refuse_second_stdin([request.old.as_path(), request.new.as_path()])?;
        let selection = &request.selection;
        let old = selection.load(&Input::File(request.old.clone()), files, messages)?;
        let new = selection.load(&Input::File(request.new.clone()), files, messages)?;
        let old = selection.choose_sound(&old, OnDamage::Refuse, messages)?;
        let new = selection.choose_sound(&new, OnDamage::Refuse, messages)?;
        Ok(compare(old, new, request.secrets))
    })
}

pub fn diff_plan(request: &PlanRequest, files: &dyn Files) -> Result<Done<Vec<PlanChange>>> {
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
    // A broken value is compared as text, so that the rest of the plan is still shown.
    let old = request
        .selection
        .choose_sound(&old, OnDamage::GoOn, messages)?;
    let new = request
        .selection
        .choose_sound(&new, OnDamage::GoOn, messages)?;
    Ok(PlanChange {
        argument,
        remark,
        difference: Some(compare(old, new, request.secrets)),
    })
}

pub fn compare(old: &Layer, new: &Layer, secrets: Secrets) -> Difference {
    let hidden = (secrets == Secrets::Masked).then(|| &old.secret_values() | &new.secret_values());
    let mut differ = Differ {
        hidden,
        part: String::new(),
        changes: Vec::new(),
    };
    parts::compare(&mut differ, old, new);
    let bytes = |payload: &Layer| match payload.kind() {
        Kind::Profile => payload
            .children()
            .iter()
            .map(|value| value.raw().len())
            .sum(),
        _ => payload.shipped().raw().len(),
    };
    Difference {
        old_bytes: bytes(old),
        new_bytes: bytes(new),
        changes: differ.changes,
    }
}
