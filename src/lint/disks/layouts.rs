//! cloud-init's `disk_setup` and `fs_setup`. A failure there is only logged, and the data lands on the root disk.

use std::collections::HashMap;

use crate::boot::Boot;
use crate::diagnostic::wording::{count, quote};
use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;
use crate::syntax::doc::Node;

const MOST_IN_MBR: usize = 4;

pub fn tables(boot: &Boot, report: &mut Report) {
    let Some(disks) = boot
        .cloud_config()
        .and_then(|config| config.get("disk_setup"))
    else {
        return;
    };
    for disk in disks
        .entries()
        .iter()
        .map(|entry| &entry.value)
        .filter(|disk| !disk.is_open())
    {
        let Some(layout) = disk
            .get("layout")
            .filter(|layout| !layout.any(&Node::is_unknown))
        else {
            continue;
        };
        let Some((_, sized)) = layout.items().split_last() else {
            continue;
        };
        if layout.items().len() > MOST_IN_MBR
            && disk
                .get("table_type")
                .is_none_or(|kind| kind.as_str() == Some("mbr"))
        {
            report
                .add(
                    &rules::PARTITIONS,
                    &layout.span,
                    "an MBR table takes four partitions, so this disk is left as it is",
                    "set `table_type: gpt`",
                )
                .fix(disk.setting_fix("table_type", "gpt"));
        }
        let percent = |item: &Node| item.items().first().unwrap_or(item).as_int();
        if sized
            .iter()
            .filter_map(percent)
            .fold(0, i64::saturating_add)
            >= 100
        {
            report.add(
                &rules::PARTITIONS,
                &layout.span,
                "these sizes are per cent of the disk, and leave no room for the last partition",
                "make them add up to 100",
            );
        }
    }
}

pub fn filesystems(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.cloud_config() else {
        return;
    };
    let disks = config.get("disk_setup").map_or(&[][..], Node::entries);
    let disks: HashMap<&str, &Node> = disks
        .iter()
        .map(|disk| (disk.name(), &disk.value))
        .collect();
    for entry in config
        .items("fs_setup")
        .iter()
        .filter(|entry| entry.is_map() && !entry.is_open())
    {
        if let Some((span, fault, help)) = fault_of(entry) {
            report
                .add(
                    &rules::FILESYSTEM,
                    span,
                    format!("{fault}, so no filesystem is made"),
                    help,
                )
                .fix(options_as_list(entry, span));
        }
        let Some((disk, number)) = partition_of(entry) else {
            continue;
        };
        let Some(table) = disks
            .get(disk)
            .filter(|table| !table.any(&Node::is_unknown))
        else {
            continue;
        };
        let made = table.get("layout").map_or(0, |layout| {
            layout
                .items()
                .len()
                .max(usize::from(layout.as_bool() == Some(true)))
        });
        if number > made {
            let message = format!(
                "the layout of {} makes {}, so partition {number} is not there",
                quote(disk),
                count(made, "partition")
            );
            report
                .add(
                    &rules::DEVICE_MISSING,
                    entry.span_of("device"),
                    message,
                    "add the partition to `layout`, or correct its number",
                )
                .related(&table.span, "the layout")
                .likely();
        }
    }
}

fn fault_of(entry: &Node) -> Option<(&Span, &'static str, &'static str)> {
    let has_dot = |device: &str| {
        device.starts_with("/dev/")
            && !device.starts_with("/dev/disk/")
            && dotted(device).is_some()
            && !device.contains("mapper")
    };
    if entry.filled("filesystem").is_none() && entry.get("cmd").is_none() {
        Some((
            &entry.span,
            "this entry has neither `filesystem` nor `cmd`",
            "add a line such as `filesystem: ext4`",
        ))
    } else if entry.get("cmd").is_none()
        && entry
            .str_at("extra_opts")
            .is_some_and(|options| options.len() > 1)
    {
        Some((
            entry.span_of("extra_opts"),
            "`extra_opts` as a string is split into single characters",
            "write a list, such as `[-E, nodiscard]`",
        ))
    } else if entry.str_at("device").is_some_and(has_dot) {
        Some((
            entry.span_of("device"),
            "`NAME.N` names a partition only for an alias, and not for a path",
            "write the partition's own path, such as `/dev/xvdf1`",
        ))
    } else {
        None
    }
}

fn options_as_list(entry: &Node, faulty: &Span) -> Option<Fix> {
    let options = entry
        .get("extra_opts")
        .filter(|options| options.span.id() == faulty.id())?;
    let text = options
        .as_str()
        .filter(|text| !text.contains(['"', '\'']))?;
    let words: Vec<String> = text
        .split_whitespace()
        .map(|word| format!("'{word}'"))
        .collect();
    Some(Fix::replace(faulty, format!("[{}]", words.join(", "))))
}

fn dotted(device: &str) -> Option<(&str, usize)> {
    let (disk, number) = device.rsplit_once('.')?;
    Some((disk, number.parse().ok()?))
}

/// The disk as `disk_setup` would name it, and the partition's number.
fn partition_of(entry: &Node) -> Option<(&str, usize)> {
    let device = entry.str_at("device")?;
    if let Some(number) = entry
        .get("partition")
        .and_then(|number| number.label().parse().ok())
    {
        return Some((device, number));
    }
    let stem = device.trim_end_matches(|c: char| c.is_ascii_digit());
    let disk = stem
        .strip_suffix("-part")
        .or(stem.strip_suffix('.'))
        .or(stem.strip_suffix('p').filter(|disk| disk.contains("nvme")));
    Some((disk.unwrap_or(stem), device[stem.len()..].parse().ok()?))
}
