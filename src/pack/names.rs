//! File names that make scripts run in the order given and never overwrite each other.

use std::collections::HashSet;

use crate::format::{header, script};
use crate::payload::{Carrier, Delivered, Layer};

pub fn assign(parts: &[Delivered], fragments: &[&Layer]) -> Vec<Option<String>> {
    let base_name = |part: &Delivered| {
        part.filename()
            .or(fragments[part.payload]
                .name()
                .filter(|_| part.part.is_none()))
            .map(str::to_owned)
    };
    let mut names: Vec<Option<String>> = parts.iter().map(base_name).collect();
    let is_fixed = |index: usize| {
        parts[index]
            .part
            .is_some_and(|part| matches!(part.carrier, Carrier::Manifest { .. }))
    };
    let mut stages: Vec<_> = parts
        .iter()
        .filter_map(|part| script::stage(part.handler()))
        .collect();
    stages.sort_unstable();
    stages.dedup();
    for stage in stages {
        let on_disk = |index: usize, names: &[Option<String>]| {
            script::name_on_disk(
                names[index].as_deref().unwrap_or(&parts[index].name),
                parts[index].handler(),
            )
        };
        // The scripts of a fragment that is itself a payload keep the order in which they ran there.
        let mut scripts: Vec<usize> = (0..parts.len())
            .filter(|&index| script::stage(parts[index].handler()) == Some(stage))
            .collect();
        scripts.sort_by_cached_key(|&index| (parts[index].payload, parts[index].place_on_disk()));
        let saved: Vec<String> = scripts
            .iter()
            .map(|&index| on_disk(index, &names))
            .collect();
        let is_distinct = saved.iter().collect::<HashSet<_>>().len() == saved.len();
        let is_ordered = parts[scripts[0]].handler() == header::BOOTHOOK || saved.is_sorted();
        if is_distinct
            && is_ordered
            && saved
                .iter()
                .all(|name| script::can_be_saved(name) && name != script::RUNCMD)
        {
            continue;
        }
        let fixed: HashSet<&String> = scripts
            .iter()
            .zip(&saved)
            .filter(|(index, _)| is_fixed(**index))
            .map(|(_, name)| name)
            .collect();
        let width = scripts.len().to_string().len().max(2);
        for (number, (&index, old)) in (1..)
            .zip(scripts.iter().zip(&saved))
            .filter(|(_, (index, _))| !is_fixed(**index))
        {
            let mut name = format!(
                "{number:0width$}-{}",
                &old[..old.len().min(script::LONGEST_NAME - 20)]
            );
            while fixed.contains(&name) {
                name.push('_');
            }
            names[index] = Some(name);
        }
    }
    names
}
