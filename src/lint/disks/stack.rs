//! Devices that Ignition waits for in vain. It makes partitions, then arrays, then encrypted volumes, then filesystems.

use std::collections::{HashMap, HashSet};

use crate::boot::{Boot, images};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::syntax::doc::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Partitions,
    Arrays,
    Volumes,
    Filesystems,
}

impl Turn {
    /// Where the devices that it makes appear.
    fn folder(self) -> &'static str {
        match self {
            Self::Partitions => "/dev/disk/by-partlabel/",
            Self::Arrays => "/dev/md/",
            Self::Volumes => "/dev/mapper/",
            Self::Filesystems => "/dev/disk/by-label/",
        }
    }
}

/// Each name that the config gives to a new device, by that device's path.
fn made(config: &Node) -> HashMap<String, (Turn, &Node)> {
    let partitions = config
        .items_at("storage.disks")
        .iter()
        .flat_map(|disk| disk.items_at("partitions"));
    let named = |list, turn, key| {
        config
            .items_at(list)
            .iter()
            .map(move |entry| (turn, entry.get(key)))
    };
    let names = partitions
        .map(|entry| (Turn::Partitions, entry.get("label")))
        .chain(named("storage.raid", Turn::Arrays, "name"))
        .chain(named("storage.luks", Turn::Volumes, "name"))
        .chain(named("storage.filesystems", Turn::Filesystems, "label"));
    let path = |turn: Turn, name: &str| {
        if name.starts_with("/dev") {
            name.to_owned()
        } else {
            format!("{}{name}", turn.folder())
        }
    };
    names
        .filter_map(|(turn, name)| Some((path(turn, name?.as_str()?), (turn, name?))))
        .collect()
}

/// Each device that a turn waits for, with its entry.
fn awaited(config: &Node) -> Vec<(Turn, &Node, &Node)> {
    let devices = |list, turn| {
        config
            .items_at(list)
            .iter()
            .filter_map(move |entry| Some((turn, entry.get("device")?, entry)))
    };
    let members = config.items_at("storage.raid").iter().flat_map(|array| {
        array
            .items_at("devices")
            .iter()
            .map(move |device| (Turn::Arrays, device, array))
    });
    devices("storage.disks", Turn::Partitions)
        .chain(members)
        .chain(devices("storage.luks", Turn::Volumes))
        .chain(devices("storage.filesystems", Turn::Filesystems))
        .collect()
}

pub fn devices_nobody_makes(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.complete_ignition_config() else {
        return;
    };
    let (made, awaited) = (made(config), awaited(config));
    let used: HashSet<&str> = awaited
        .iter()
        .filter_map(|(_, device, _)| device.as_str())
        .collect();
    let mut unused: Vec<_> = made
        .iter()
        .filter(|(path, (turn, _))| {
            *turn != Turn::Filesystems && !used.contains(path.as_str()) && !is_the_images(path)
        })
        .collect();
    unused.sort_by_key(|(path, _)| *path);
    unused.dedup_by_key(|(_, (turn, _))| *turn);
    for (turn, device, entry) in awaited {
        let Some(path) = device.as_str().filter(|path| !is_the_images(path)) else {
            continue;
        };
        if let Some((maker, name)) = made.get(path) {
            // A filesystem that is named by its own label is one that is there from an earlier life.
            let is_reused = entry
                .get("label")
                .is_some_and(|label| label.span.id() == name.span.id());
            if *maker >= turn && !is_reused {
                let message = format!(
                    "Ignition waits for {} before it makes that device, so the boot stops",
                    quote(path)
                );
                report
                    .add(
                        &rules::DEVICE_MISSING,
                        &device.span,
                        message,
                        "build it in this order: partitions, RAID, LUKS, filesystem",
                    )
                    .related(&name.span, "made later");
            }
        } else if let Some((other, (_, name))) = unused
            .iter()
            .find(|(_, (maker, _))| path.starts_with(maker.folder()))
        {
            // It may be on a disk already, so it takes a device that is made and never used to show a slip.
            let message = format!(
                "nothing here makes {}, so Ignition waits for it and the boot stops",
                quote(path)
            );
            report
                .add(
                    &rules::DEVICE_MISSING,
                    &device.span,
                    message,
                    format!("did you mean {}?", quote(other)),
                )
                .related(&name.span, "this is made and not used")
                .fix(Fix::swap(&device.span, path, other))
                .likely();
        }
    }
}

fn is_the_images(device: &str) -> bool {
    let label = device
        .strip_prefix(Turn::Partitions.folder())
        .or(device.strip_prefix(Turn::Filesystems.folder()));
    label.is_some_and(images::is_system_label)
}
