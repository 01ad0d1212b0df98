//! Partitions and arrays that sgdisk or mdadm refuses when Ignition asks for them.

use std::ops::Range;

use crate::boot::{Boot, images};
use crate::diagnostic::wording::count;
use crate::diagnostic::{Report, Severity, rules};
use crate::syntax::doc::Node;

const MOST_PARTITIONS: i64 = 128;
/// In MiB. It stands for the end of a disk, whose size is not known.
const END: i64 = i64::MAX;

pub fn tables(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.ignition_config() else {
        return;
    };
    for disk in config.items_at("storage.disks") {
        let partitions = disk.items_at("partitions");
        for partition in partitions
            .iter()
            .filter(|partition| partition.int_at("number") > Some(MOST_PARTITIONS))
        {
            report.add(
                &rules::PARTITIONS,
                partition.span_of("number"),
                "a table takes 128 partitions, so the boot stops",
                "use a number up to 128",
            );
        }
        if !boot.is_complete() || disk.any(&Node::is_unknown) {
            continue;
        }
        if disk.is_true("wipeTable") {
            place_all(partitions, report)
        } else {
            partitions
                .iter()
                .for_each(|partition| existing(partition, disk, report))
        }
    }
}

/// Numbered partitions go first. One with no start takes the largest free block, and with no size all of it.
fn place_all(partitions: &[Node], report: &mut Report) {
    let mut wanted: Vec<&Node> = partitions
        .iter()
        .filter(|partition| partition.get("shouldExist").and_then(Node::as_bool) != Some(false))
        .collect();
    wanted.sort_by_key(|partition| partition.int_at("number").unwrap_or(0) == 0);
    let mut placed: Vec<(Range<i64>, &Node)> = Vec::new();
    for partition in wanted.into_iter().take(MOST_PARTITIONS as usize) {
        let given = |key| partition.int_at(key).filter(|&number| number > 0);
        let used = placed
            .iter()
            .map(|(extent, _)| extent.end)
            .max()
            .unwrap_or(1);
        let has_gaps = placed
            .iter()
            .map(|(extent, _)| extent.end - extent.start)
            .fold(0, i64::saturating_add)
            < used - 1;
        let start = match (
            given("startMiB"),
            placed.iter().find(|(extent, _)| extent.end == END),
        ) {
            (Some(start), _) => start,
            // Which block is the largest depends on the disk.
            _ if has_gaps => return,
            (None, Some((_, filler))) => return no_room(partition, filler, report),
            (None, None) => used,
        };
        let next = placed
            .iter()
            .map(|(extent, _)| extent.start)
            .filter(|&other| other > start)
            .min();
        let end = given("sizeMiB").map_or(next.unwrap_or(END), |size| start.saturating_add(size));
        if let Some((_, other)) = placed
            .iter()
            .find(|(extent, _)| extent.start < end && start < extent.end)
        {
            // The validator has refused two that both state their start and size.
            if [partition, other].iter().any(|node| {
                node.int_at("startMiB").unwrap_or(0) == 0
                    || given("sizeMiB").is_none()
                    || node.int_at("sizeMiB").unwrap_or(0) == 0
            }) {
                report
                    .add(
                        &rules::PARTITIONS,
                        &partition.span,
                        "this partition overlaps an earlier one, so the boot stops",
                        "remove `startMiB`, and give each partition but the last a `sizeMiB`",
                    )
                    .related(&other.span, "the earlier one");
            }
            return;
        }
        placed.push((start..end, partition));
    }
}

fn no_room(partition: &Node, filler: &Node, report: &mut Report) {
    let (what, severity) = match partition.int_at("sizeMiB") {
        Some(1..) => (
            "there is no room for this one, and the boot stops",
            Severity::Error,
        ),
        _ => (
            "this one gets only the 1 MiB at the front of the disk",
            Severity::Warning,
        ),
    };
    let message =
        format!("an earlier partition has no size and takes the rest of the disk, so {what}");
    report
        .add(
            &rules::PARTITIONS,
            &partition.span,
            message,
            "give each partition but the last a `sizeMiB`",
        )
        .related(&filler.span, "this takes the rest")
        .severity(severity);
}

/// Ignition changes no partition that is there already, unless it is told to.
fn existing(partition: &Node, disk: &Node, report: &mut Report) {
    if partition.is_true("wipePartitionEntry") {
        return;
    }
    let is_root = disk.str_at("device") == Some(images::PROVISIONING_LINK)
        && partition.int_at("number") == Some(4);
    let (key, message, switch) = if partition.get("shouldExist").and_then(Node::as_bool)
        == Some(false)
    {
        (
            "shouldExist",
            "without `wipePartitionEntry` this partition is not deleted, and the boot stops if it is there",
            "wipePartitionEntry",
        )
    } else if is_root && partition.int_at("sizeMiB") > Some(0) && !partition.is_true("resize") {
        (
            "sizeMiB",
            "the image's root partition has another size, so the boot stops",
            "resize",
        )
    } else {
        return;
    };
    report
        .add(
            &rules::PARTITIONS,
            partition.span_of(key),
            message,
            format!("set `{switch}` to true"),
        )
        .fix(partition.setting_fix(switch, "true"))
        .likely();
}

pub fn arrays(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.complete_ignition_config() else {
        return;
    };
    for array in config
        .items_at("storage.raid")
        .iter()
        .filter(|array| !array.any(&Node::is_unknown) && array.filled("devices").is_some())
    {
        let least = match array.str_at("level") {
            Some("raid6" | "6") => 4,
            Some("raid5" | "5" | "raid4" | "4") => 2,
            _ => 1,
        };
        let active = array
            .items_at("devices")
            .len()
            .saturating_sub(array.int_at("spares").unwrap_or(0).max(0) as usize);
        if active < least {
            let message = format!(
                "this level needs {} beside the spares, and has {active}, so the boot stops",
                count(least, "device")
            );
            report.add(
                &rules::RAID,
                array.span_of("level"),
                message,
                "add devices, or choose another level",
            );
        }
    }
}
