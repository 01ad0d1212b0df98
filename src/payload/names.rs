//! File names that make scripts run in the order given and never overwrite each other.

use std::collections::{BTreeSet, HashSet};

use super::delivery::Delivered;
use super::layer::Layer;
use super::part::Carrier;
use crate::format::{header, script};

/// It sorts after `runcmd`.
const AFTER_RUNCMD: &str = "z";

/// Gives the parts of these fragments the names that they will have once they are packed.
pub fn name_as_packed(parts: &mut [Delivered], fragments: &[&Layer]) {
    let names = names_for_packing(parts, fragments);
    for (part, name) in parts.iter_mut().zip(names) {
        if let Some(name) = name {
            part.name = name;
        }
    }
}

/// Each part's file name, if it gets one.
pub fn names_for_packing(parts: &[Delivered], fragments: &[&Layer]) -> Vec<Option<String>> {
    let base_name = |part: &Delivered| {
        match part.part {
            Some(_) => part.filename(),
            None => fragments[part.payload].name(),
        }
        .map(str::to_owned)
    };
    let mut names: Vec<Option<String>> = parts.iter().map(base_name).collect();
    let directories: BTreeSet<usize> = parts
        .iter()
        .filter_map(|part| script::stage(part.handler()))
        .collect();
    for directory in directories {
        let is_inside = |index: &usize| script::stage(parts[*index].handler()) == Some(directory);
        let mut scripts: Vec<usize> = (0..parts.len()).filter(is_inside).collect();
        // The scripts of a fragment that is itself a payload keep the order in which they ran there.
        scripts.sort_by_cached_key(|&index| (parts[index].payload, parts[index].place_on_disk()));
        number_if_needed(&scripts, parts, &mut names);
    }
    names
}

/// `scripts` are the indexes of one directory's scripts, in the order in which they are to run.
fn number_if_needed(scripts: &[usize], parts: &[Delivered], names: &mut [Option<String>]) {
    let on_disk = |&index: &usize| {
        script::name_on_disk(
            names[index].as_deref().unwrap_or(&parts[index].name),
            parts[index].handler(),
        )
    };
    let saved: Vec<String> = scripts.iter().map(on_disk).collect();
    let is_distinct = saved.iter().collect::<HashSet<_>>().len() == saved.len();
    let is_ordered = parts[scripts[0]].handler() == header::BOOTHOOK || saved.is_sorted();
    if is_distinct
        && is_ordered
        && saved
            .iter()
            .all(|name| script::can_be_saved(name) && name != script::RUNCMD)
    {
        return;
    }

    let is_fixed = |index: usize| {
        parts[index]
            .part
            .is_some_and(|part| matches!(part.carrier, Carrier::Manifest { .. }))
    };
    let fixed: HashSet<&String> = scripts
        .iter()
        .zip(&saved)
        .filter(|(index, _)| is_fixed(**index))
        .map(|(_, name)| name)
        .collect();
    // A script that ran after its own payload's `runcmd` stays there, and so do those that follow it.
    let with_runcmd: HashSet<usize> = parts
        .iter()
        .filter(|part| part.has_runcmd())
        .map(|part| part.payload)
        .collect();
    let is_late = |part: &Delivered| {
        part.handler() == header::SCRIPT
            && with_runcmd.contains(&part.payload)
            && script::runs_after_runcmd(&part.name)
    };
    let mut prefix = "";
    let width = scripts.len().to_string().len().max(2);
    for (number, (&index, old)) in (1..).zip(scripts.iter().zip(&saved)) {
        if is_fixed(index) {
            continue;
        }
        if is_late(&parts[index]) {
            prefix = AFTER_RUNCMD;
        }
        let mut name = format!(
            "{prefix}{number:0width$}-{}",
            &old[..old.len().min(script::LONGEST_NAME - 20)]
        );
        while fixed.contains(&name) {
            name.push('_');
        }
        names[index] = Some(name);
    }
}
