//! Our own merge, for `pack --merge`: lists append, mappings merge, and the last of anything else wins.

use std::collections::HashSet;

use super::merge::Clash;
use super::merge_target::MergeTarget;
use super::mergers::Mergers;
use crate::syntax::doc::{Node, json};

/// Whether folding does what a part's own merge settings are after.
pub fn honours(mergers: &Mergers) -> bool {
    let Some(dict) = mergers.options("dict") else {
        return true;
    };
    let appends = |name| {
        mergers
            .options(name)
            .is_some_and(|options| options.has("append"))
    };
    appends("list") && !dict.has("allow_delete") && !(dict.has("recurse_str") && appends("str"))
}

pub fn fold(old: &mut MergeTarget, new: &Node) -> Vec<Clash> {
    let mut overrides = Vec::new();
    fold_at(&mut Vec::new(), old, new, &mut overrides);
    overrides
}

fn fold_at<'a>(
    path: &mut Vec<&'a str>,
    old: &mut MergeTarget,
    new: &'a Node,
    overrides: &mut Vec<Clash>,
) {
    let Some(members) = old.members() else { return };
    for later in new.entries() {
        let Some(earlier) = members.get_mut(&later.key.identity()) else {
            members.insert(later.key.identity(), later.into());
            continue;
        };
        path.push(later.name());
        if earlier.value.first().is_map() && later.value.is_map() {
            fold_at(path, &mut earlier.value, &later.value, overrides);
        } else if earlier.value.first().is_list() && later.value.is_list() && !is_one_value(path) {
            append(&mut earlier.value, later.name(), later.value.items());
        } else if !earlier.value.same(&later.value) {
            let earlier = std::mem::replace(earlier, later.into()).to_entry();
            overrides.push(Clash {
                earlier,
                later: later.clone(),
                later_won: true,
            });
        }
        path.pop();
    }
}

/// A command's arguments, a pair or a row of fields: two of them joined mean nothing.
fn is_one_value(path: &[&str]) -> bool {
    matches!(
        path,
        ["power_state", "condition"]
            | ["disk_setup", _, "layout"]
            | ["mount_default_fields"]
            | ["output", ..]
            | ["random_seed", "command"]
            | ["chef", "exec_arguments"]
            | ["puppet", "exec_args"]
            | ["vendor_data" | "vendor_data2", "prefix"]
            | ["apt_get_command"]
            | ["apt_get_wrapper", "command"]
            | ["rsyslog", "service_reload_command"]
            | ["snap", "commands", _]
    )
}

fn append(list: &mut MergeTarget, key: &str, more: &[Node]) {
    let Some(items) = list.items() else { return };
    // cloud-init's schema wants these lists free of repeats.
    let is_set = matches!(
        key,
        "servers" | "pools" | "peers" | "allow" | "disable_suites" | "directories"
    ) || key.ends_with("_blacklist");
    if !is_set {
        return items.extend(more.iter().map(MergeTarget::from));
    }
    let mut seen: HashSet<String> = items
        .iter()
        .map(|item| json::compact(item.first()))
        .collect();
    items.extend(
        more.iter()
            .filter(|item| seen.insert(json::compact(item)))
            .map(MergeTarget::from),
    );
}
