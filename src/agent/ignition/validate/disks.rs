//! Disks, partitions, filesystems and RAID.

use std::collections::{HashMap, HashSet};

use super::{Check, text};
use crate::agent::ignition::Spec;
use crate::diagnostic::rules;
use crate::syntax::doc::Node;

/// Each format with the longest label that it takes.
const FORMATS: [(&str, usize); 5] = [
    ("ext4", 16),
    ("btrfs", 256),
    ("xfs", 12),
    ("swap", 15),
    ("vfat", 11),
];
const LEVELS_WITHOUT_SPARES: [&str; 4] = ["linear", "raid0", "0", "stripe"];
const LEVELS_WITH_SPARES: [&str; 11] = [
    "raid1", "1", "mirror", "raid4", "4", "raid5", "5", "raid6", "6", "raid10", "10",
];

pub fn check(check: &mut Check, root: &Node) {
    let disks = root.items_at("storage.disks");
    for disk in disks {
        check.required_path(disk, "device", "a disk");
        disk.items_at("partitions")
            .iter()
            .for_each(|node| partition(check, node));
        partition_table(check, disk.items_at("partitions"));
    }
    let disks: HashMap<_, _> = disks
        .iter()
        .filter_map(|disk| Some((disk.str_at("device")?, disk)))
        .collect();
    for node in root.items_at("storage.filesystems") {
        filesystem(check, node);
        let Some(disk) = node.str_at("device").and_then(|device| disks.get(device)) else {
            continue;
        };
        if !disk.items_at("partitions").is_empty() {
            check.report.add(
                &rules::OVERWRITTEN_PARTITIONS,
                node.span_of("device"),
                "this filesystem overwrites the partitions made on the same disk",
                "put it on a partition",
            );
        } else if disk.is_true("wipeTable") && !node.is_true("wipeFilesystem") {
            check
                .report
                .add(
                    &rules::WIPED_FILESYSTEM,
                    node.span_of("device"),
                    "`wipeTable` on this disk also wipes this filesystem",
                    "set `wipeFilesystem`, or remove `wipeTable`",
                )
                .fix(node.setting_fix("wipeFilesystem", "true"));
        }
    }
    root.items_at("storage.raid")
        .iter()
        .for_each(|node| raid(check, node));
}

fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text
            .bytes()
            .all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

fn partition(check: &mut Check, node: &Node) {
    if node
        .get("number")
        .is_none_or(|number| number.as_int() == Some(0))
        && node.get("label").is_none()
        && !node.is_open()
    {
        check.report.add(
            &rules::MISSING_KEY,
            &node.span,
            "a partition needs `number` or `label`",
            "set one of them",
        );
    }
    let is_described = ["label", "startMiB", "sizeMiB"]
        .iter()
        .any(|key| node.get(key).is_some())
        || ["guid", "typeGuid"]
            .iter()
            .any(|key| node.filled(key).is_some());
    if is_described && node.get("shouldExist").and_then(Node::as_bool) == Some(false) {
        check.conflict(
            node,
            "shouldExist",
            "a partition that should not exist takes only `number`",
            "remove its label, size and GUIDs",
        );
    }
    check.longest(node, "label", 36);
    if node
        .str_at("label")
        .is_some_and(|label| label.contains(':'))
    {
        check.invalid(node, "label", "cannot contain `:`", "remove the colon");
    }
    for key in ["guid", "typeGuid"].into_iter().filter(|key| {
        node.str_at(key)
            .is_some_and(|guid| !guid.is_empty() && !is_guid(guid))
    }) {
        check.invalid(
            node,
            key,
            "is not a GUID",
            "write hex digits in groups of 8, 4, 4, 4 and 12",
        );
    }
}

fn partition_table(check: &mut Check, partitions: &[Node]) {
    let mut labels = HashSet::new();
    if let Some(repeat) = partitions.iter().find(|node| {
        node.str_at("label")
            .is_some_and(|label| !labels.insert(label))
    }) {
        check.report.add(
            &rules::DUPLICATE_ENTRY,
            repeat.span_of("label"),
            "two partitions of this disk have this label",
            "rename one",
        );
    }
    let extent = |node: &Node| {
        Some((
            node.int_at("startMiB").filter(|&start| start != 0)?,
            node.int_at("sizeMiB")?.max(1),
        ))
    };
    let mut placed: Vec<_> = partitions
        .iter()
        .filter_map(|node| Some((extent(node)?, node)))
        .collect();
    placed.sort_by_key(|(extent, _)| *extent);
    if let Some([(_, first), (_, second)]) = placed
        .windows(2)
        .find(|pair| pair[0].0.0.saturating_add(pair[0].0.1) > pair[1].0.0)
    {
        let found = check.report.add(
            &rules::CONFLICT,
            second.span_of("startMiB"),
            "this partition overlaps another",
            "move or shrink one",
        );
        found.related(first.span_of("startMiB"), "the other starts here");
    }
    // Refused up to Ignition 2.26.0, which every current image has or predates.
    let is_unnumbered = |node: &&Node| {
        node.get("number")
            .is_none_or(|number| number.as_int() == Some(0))
            && !node.is_open()
    };
    let deletes = partitions
        .iter()
        .any(|node| node.get("shouldExist").and_then(Node::as_bool) == Some(false));
    if deletes && let Some(node) = partitions.iter().find(is_unnumbered) {
        check.conflict(
            node,
            "number",
            "a disk that deletes a partition needs a `number` on each",
            "number this partition",
        );
    }
}

fn filesystem(check: &mut Check, node: &Node) {
    check.required_path(node, "device", "a filesystem");
    node.filled("path")
        .into_iter()
        .for_each(|path| check.clean_path(path, "path"));
    let needs_format = node.is_true("wipeFilesystem")
        || ["path", "label", "uuid", "options", "mountOptions"]
            .iter()
            .any(|key| node.filled(key).is_some());
    match text(node, "format")
        .map(|format| (format, FORMATS.iter().find(|(name, _)| *name == format)))
    {
        Some((_, Some((_, longest)))) => check.longest(node, "label", *longest),
        Some(("", _)) if needs_format => {
            check.required(node, "format", "a filesystem with these settings");
        }
        Some(("none", _)) if check.spec < Spec(3) => check.invalid(
            node,
            "format",
            "needs spec 3.3.0 for `none`",
            "raise the version",
        ),
        None | Some(("" | "none", _)) => {}
        Some(_) => check.invalid(
            node,
            "format",
            "is not one that Ignition can make",
            "use ext4, btrfs, xfs, swap or vfat",
        ),
    }
}

fn raid(check: &mut Check, node: &Node) {
    match check.required(node, "level", "an array") {
        Some(level)
            if LEVELS_WITHOUT_SPARES.contains(&level)
                && node.int_at("spares").is_some_and(|spares| spares != 0) =>
        {
            check.conflict(
                node,
                "spares",
                "this RAID level cannot have spares",
                "remove `spares`",
            );
        }
        Some(level)
            if !LEVELS_WITHOUT_SPARES.contains(&level) && !LEVELS_WITH_SPARES.contains(&level) =>
        {
            check.invalid(
                node,
                "level",
                "is not a RAID level",
                "use linear, raid0, raid1, raid4, raid5, raid6 or raid10",
            );
        }
        _ => {}
    }
    if node.filled("devices").is_none() && !node.is_open() {
        check.report.add(
            &rules::MISSING_KEY,
            node.span_of("devices"),
            "an array needs `devices`",
            "list its members",
        );
    }
    node.items_at("devices")
        .iter()
        .for_each(|device| check.clean_path(device, "devices"));
}
