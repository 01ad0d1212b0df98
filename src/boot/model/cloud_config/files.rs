//! `write_files`.

use crate::agent::cloud_config::{files, is_truthy};
use crate::boot::model::action::{Certainty, Task};
use crate::boot::model::fact::{Fact, Fields};
use crate::boot::model::file::{Change, Content, Existing, File, GuestPath, Owner, Parents};
use crate::syntax::doc::Node;
use crate::syntax::template;

const USUAL_MODE: u32 = 0o644;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    First,
    Deferred,
}

pub fn files(config: Fields, tasks: &mut Vec<Task>) {
    written_in(Pass::First, config, tasks);
}

pub fn deferred_files(config: Fields, tasks: &mut Vec<Task>) {
    written_in(Pass::Deferred, config, tasks);
}

fn written_in(pass: Pass, config: Fields, tasks: &mut Vec<Task>) {
    for node in config.items("write_files") {
        let entry = Fields::of(node);
        let certainty = match entry.value("defer", false, is_truthy) {
            Fact::Known(is_deferred, _) if is_deferred != (pass == Pass::Deferred) => continue,
            Fact::Known(..) => Certainty::Always,
            Fact::Unknown(_) => Certainty::Sometimes,
        };
        // cloud-init skips an entry without a path.
        if entry.get("path").is_some() || entry.is_open {
            tasks.push(Task {
                certainty,
                ..Task::new(file(entry).into(), &node.span)
            });
        }
    }
}

fn file(entry: Fields) -> File {
    let path = entry.get("path").unwrap_or(entry.node);
    let content = match entry.get("content") {
        _ if entry.is_open || entry.get("source").is_some() => Content::Unknown,
        Some(_) => Content::CloudConfig(entry.node.clone()),
        None => Content::Nothing,
    };
    let existing = entry.value("append", false, is_truthy).map(|&appends| {
        if appends {
            Existing::Kept
        } else {
            Existing::Replaced
        }
    });
    File {
        owner: Some(entry.value("owner", Owner::default(), owner)),
        mode: Some(entry.value("permissions", USUAL_MODE, files::mode)),
        parents: Parents::MadeForOwner,
        ..File::new(
            Fact::new(path.as_str().and_then(GuestPath::new), &path.span),
            Change::Write { content, existing },
        )
    }
}

fn owner(node: &Node) -> Option<Owner> {
    node.as_str()
        .filter(|text| !template::holds_marker(text))
        .map(Owner::parse)
}
