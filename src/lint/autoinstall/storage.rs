//! The installer's layouts, and curtin's storage actions.

use std::collections::{HashMap, HashSet};

use crate::agent::autoinstall::{LAYOUTS, REFERENCES};
use crate::agent::schema::is_unfilled;
use crate::diagnostic::wording::{either_quoted, nearest, quote};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::syntax::doc::Node;

pub fn check(answers: &Node, report: &mut Report) {
    let Some(storage) = answers.get("storage") else {
        return;
    };
    if storage.get("layout").is_some_and(Node::is_map) {
        return layout(storage, report);
    }
    let actions = storage.items_at("config");
    let is_open = |action: &Node| {
        action.is_open() || is_unfilled(action) || action.get("id").is_some_and(is_unfilled)
    };
    if !actions.iter().any(is_open) {
        references(actions, report);
        rest_of_the_disk(actions, report);
    }
}

fn layout(storage: &Node, report: &mut Report) {
    if let Some(config) = storage.entry("config") {
        let message = "beside `layout`, the installer ignores `config`";
        report
            .add(
                &rules::AUTOINSTALL_STORAGE,
                &config.key.span,
                message,
                "keep one of the two",
            )
            .severity(Severity::Warning);
    }
    let Some(name) = storage.at("layout.name").filter(|name| !is_unfilled(name)) else {
        return;
    };
    if !LAYOUTS.contains(&name.label().as_str()) {
        let message = format!(
            "the installer has no layout {}, and makes plain unencrypted partitions",
            quote(&name.label())
        );
        let help = format!("write {}", either_quoted(LAYOUTS));
        report
            .add(&rules::AUTOINSTALL_STORAGE, &name.span, message, help)
            .severity(Severity::Warning);
    }
}

fn references(actions: &[Node], report: &mut Report) {
    /// Past this, no near name is looked for, so that the cost stays linear.
    const MOST_COMPARED: usize = 64;
    let all: HashSet<&str> = actions
        .iter()
        .filter_map(|action| action.str_at("id"))
        .collect();
    let mut earlier = HashSet::new();
    for action in actions {
        for reference in referred_to(action).filter(|reference| !is_unfilled(reference)) {
            let Some(id) = reference.as_str().filter(|id| !earlier.contains(id)) else {
                continue;
            };
            let known = actions
                .iter()
                .take(MOST_COMPARED)
                .filter_map(|action| action.str_at("id"));
            let near = if all.contains(id) {
                None
            } else {
                nearest(id, known)
            };
            let help = match near {
                _ if all.contains(id) => "move that action above this one".into(),
                Some(near) => format!("did you mean `{near}`?"),
                None => "write the `id` of an action above".into(),
            };
            let message = format!(
                "no earlier action has the id {}, so the installer stops",
                quote(id)
            );
            report
                .add(&rules::AUTOINSTALL_STORAGE, &reference.span, message, help)
                .fix(near.and_then(|near| Fix::swap(&reference.span, id, near)));
        }
        earlier.extend(action.str_at("id"));
    }
}

fn referred_to(action: &Node) -> impl Iterator<Item = &Node> {
    let kind = action.str_at("type");
    REFERENCES
        .iter()
        .filter(move |(name, _)| Some(*name) == kind)
        .flat_map(|(_, keys)| *keys)
        .filter_map(|key| action.get(key))
        .flat_map(|value| {
            if value.is_list() {
                value.items()
            } else {
                std::slice::from_ref(value)
            }
        })
}

fn rest_of_the_disk(actions: &[Node], report: &mut Report) {
    let mut takers: HashMap<&str, &Node> = HashMap::new();
    let is_plain_partition = |action: &&Node| {
        action.str_at("type") == Some("partition")
            && action.str_at("flag") != Some("logical")
            && action.get("number").is_none()
    };
    for partition in actions.iter().filter(is_plain_partition) {
        let Some(device) = partition.str_at("device") else {
            continue;
        };
        if let Some(taker) = takers.remove(device) {
            let message =
                "only a disk's last partition can take the rest of it, so the installer stops";
            report
                .add(
                    &rules::AUTOINSTALL_STORAGE,
                    taker.span_of("size"),
                    message,
                    "give it a size such as `20G`, or make it the last",
                )
                .related(partition.span_of("device"), "this one comes after it");
        }
        if partition.int_at("size") == Some(-1) {
            takers.insert(device, partition);
        }
    }
}
