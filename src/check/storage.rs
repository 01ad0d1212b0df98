//! Device names that point at the boot disk, or at a different disk on the next machine.

use crate::diagnostic::{Report, Severity, rules};
use crate::doc::Node;
use crate::wording::quote;

const PROVISIONING_LINK: &str = "/dev/disk/by-id/coreos-boot-disk";
const BOOT_LINKS: [&str; 5] = [
    PROVISIONING_LINK,
    "/dev/disk/azure/root",
    "/dev/disk/azure/os",
    "/dev/disk/cloud/azure_root",
    "/dev/disk/by-id/google-persistent-disk-0",
];
const FIRST_DISKS: [&str; 4] = ["sda", "vda", "xvda", "nvme0n1"];
const SERIAL_PREFIXES: [&str; 3] = [
    "/dev/disk/by-id/nvme-Amazon_EC2_NVMe_Instance_Storage_",
    "/dev/disk/azure/local/by-serial/",
    "/dev/disk/by-id/nvme-Microsoft_NVMe_Direct_Disk",
];
const STABLE: &str =
    "use a stable link under `/dev/disk/`, or `userdata generate instance-storage` for local disks";

/// The disk of a kernel name such as `/dev/sdb1` or `/dev/nvme1n1p2`, and whether a partition is named.
fn kernel_disk(device: &str) -> Option<(&str, bool)> {
    let name = device
        .strip_prefix("/dev/")
        .filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
    let disk = match name.strip_prefix("nvme") {
        Some(_) => name.split('p').next()?,
        None if ["sd", "vd", "xvd"]
            .iter()
            .any(|prefix| name.starts_with(prefix)) =>
        {
            name.trim_end_matches(|c: char| c.is_ascii_digit())
        }
        None => return None,
    };
    Some((disk, disk.len() < name.len()))
}

/// `destroys` says that the device is wiped, formatted or put in an array.
pub fn device(node: &Node, destroys: bool, report: &mut Report) {
    let Some(name) = node.as_str() else { return };
    let label = name
        .strip_prefix("/dev/disk/by-label/")
        .or_else(|| name.strip_prefix("/dev/disk/by-partlabel/"));
    let boot_message = |certainty: &str| {
        format!(
            "{} is {certainty} the boot disk, and this destroys what is on it",
            quote(name)
        )
    };
    match kernel_disk(name) {
        _ if name.contains(['*', '?', '[']) => {
            report.add(
                &rules::GLOB,
                &node.span,
                "a glob in a device path is never expanded",
                STABLE,
            );
        }
        _ if destroys
            && BOOT_LINKS.iter().any(|link| {
                name.strip_prefix(link)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with("-part"))
            }) =>
        {
            let is_certain = BOOT_LINKS[..4].contains(&name);
            let found = report.add(
                &rules::BOOT_DISK,
                &node.span,
                boot_message(if is_certain { "certainly" } else { "on" }),
                STABLE,
            );
            found.severity(if is_certain {
                Severity::Error
            } else {
                Severity::Warning
            });
        }
        Some((disk, _)) if FIRST_DISKS.contains(&disk) && destroys => {
            report.add(
                &rules::BOOT_DISK,
                &node.span,
                boot_message("probably"),
                STABLE,
            );
        }
        // Adding a partition to the boot disk is normal, and Xen's names are fixed at launch.
        Some((disk, _)) if FIRST_DISKS.contains(&disk) || disk.starts_with("xvd") => {}
        Some(_) => {
            report.add(
                &rules::UNSTABLE_NAME,
                &node.span,
                format!(
                    "{} depends on the order in which disks answer, so it may be another disk",
                    quote(name)
                ),
                STABLE,
            );
        }
        None if destroys && matches!(label, Some("root" | "boot" | "EFI-SYSTEM")) => {
            report.add(
                &rules::BOOT_DISK,
                &node.span,
                format!(
                    "this formats the system partition {}",
                    quote(label.unwrap_or_default())
                ),
                "allow this rule if you mean to reprovision it",
            );
        }
        None if SERIAL_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix)) =>
        {
            report.add(
                &rules::SERIAL,
                &node.span,
                "this serial number exists on one machine only",
                "`userdata generate instance-storage` finds local disks by model",
            );
        }
        None => {}
    }
}

pub fn ignition(root: &Node, report: &mut Report) {
    // Moving root to RAID or LUKS is a documented use, and ends in a filesystem labelled `root`.
    let reprovisions = root
        .items_at("storage.filesystems")
        .iter()
        .any(|node| node.str_at("label") == Some("root"));
    let mut check = |node: Option<&Node>, destroys: bool| {
        node.into_iter()
            .for_each(|node| device(node, destroys && !reprovisions, report))
    };
    root.items_at("storage.disks")
        .iter()
        .for_each(|disk| check(disk.get("device"), disk.is_true("wipeTable")));
    root.items_at("storage.raid")
        .iter()
        .flat_map(|array| array.items_at("devices"))
        .for_each(|member| check(Some(member), true));
    root.items_at("storage.luks")
        .iter()
        .for_each(|volume| check(volume.get("device"), true));
    for filesystem in root.items_at("storage.filesystems") {
        let is_whole_disk = filesystem.str_at("device").is_some_and(|name| {
            BOOT_LINKS.contains(&name) || kernel_disk(name).is_some_and(|(_, part)| !part)
        });
        check(
            filesystem.get("device"),
            filesystem.is_true("wipeFilesystem")
                || (is_whole_disk && filesystem.filled("format").is_some()),
        );
    }
    for contents in root
        .items_at("systemd.units")
        .iter()
        .filter_map(|unit| unit.get("contents"))
    {
        if contents.as_str().is_some_and(|text| {
            text.lines()
                .any(|line| line.starts_with("What=") && line.contains(PROVISIONING_LINK))
        }) {
            let message =
                "the `coreos-boot-disk` link exists only during provisioning, so this unit fails";
            report.add(
                &rules::PROVISIONING_LINK,
                &contents.span,
                message,
                "mount by `/dev/disk/by-partlabel/…` or `by-label`",
            );
        }
    }
}

pub fn cloud_config(root: &Node, report: &mut Report) {
    let aliases = root.get("device_aliases");
    let mut check = |node: &Node, destroys: bool| {
        let alias = node
            .as_str()
            .and_then(|name| aliases?.get(name.split('.').next()?));
        device(alias.unwrap_or(node), destroys, report);
    };
    for disk in root.get("disk_setup").map_or(&[][..], Node::entries) {
        check(
            &disk.key,
            disk.value.is_true("overwrite") || disk.value.str_at("layout") == Some("remove"),
        );
    }
    for filesystem in root.items_at("fs_setup") {
        filesystem
            .get("device")
            .into_iter()
            .for_each(|node| check(node, filesystem.is_true("overwrite")));
    }
    aliases
        .map_or(&[][..], Node::entries)
        .iter()
        .for_each(|alias| check(&alias.value, false));
}
