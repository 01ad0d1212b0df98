//! Device names that point at the boot disk, or at a different disk on the next machine.

use crate::boot::Boot;
use crate::boot::images::{BOOT_LINKS, FIRST_DISKS, SYSTEM_LABELS, USUAL_BOOT_LINK};
use crate::boot::model::{Action, Disk, DiskWork, Fact};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::provider::Agent;
use crate::source::Span;

const SERIAL_PREFIXES: [&str; 3] = [
    "/dev/disk/by-id/nvme-Amazon_EC2_NVMe_Instance_Storage_",
    "/dev/disk/azure/local/by-serial/",
    "/dev/disk/by-id/nvme-Microsoft_NVMe_Direct_Disk",
];
const STABLE: &str =
    "use a stable link under `/dev/disk/`, or `userdata generate instance-storage` for local disks";

pub fn devices(boot: &Boot, report: &mut Report) {
    let all = boot.each(|action| match action {
        Action::Disk(disk) => Some(disk),
        _ => None,
    });
    let disks: Vec<&Disk> = all
        .filter(|(step, _)| step.is_declared())
        .map(|(_, disk)| disk)
        .collect();
    // Moving root to RAID or LUKS is a documented use, and ends in a filesystem labelled `root`.
    let may_move_root = boot.agent == Agent::Ignition && disks.iter().any(|disk| may_be_root(disk));
    for disk in disks {
        let Fact::Known(name, span) = &disk.device else {
            continue;
        };
        if name.contains(['*', '?', '[']) {
            report.add(
                &rules::GLOB,
                span,
                "a glob in a device path is never expanded",
                STABLE,
            );
        } else if destroys(disk, name) && !may_move_root {
            boot_disk(boot, name, span, report);
        }
        unstable_name(name, span, boot, report);
    }
}

fn may_be_root(disk: &Disk) -> bool {
    let (DiskWork::Format { label } | DiskWork::FormatOrReuse { label }) = &disk.work else {
        return false;
    };
    label
        .known()
        .is_none_or(|label| label.as_deref() == Some("root"))
}

fn destroys(disk: &Disk, name: &str) -> bool {
    let is_whole_disk = BOOT_LINKS.contains(&name)
        || name == USUAL_BOOT_LINK
        || kernel_disk(name) == name.strip_prefix("/dev/");
    disk.wipes.known() == Some(&true)
        || (is_whole_disk && matches!(disk.work, DiskWork::FormatOrReuse { .. }))
}

/// The disk of a kernel name such as `/dev/sdb1` or `/dev/nvme1n1p2`.
fn kernel_disk(device: &str) -> Option<&str> {
    let name = device.strip_prefix("/dev/")?;
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    if name.starts_with("nvme") {
        return name.split('p').next();
    }
    let is_lettered = ["sd", "vd", "xvd"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    is_lettered.then(|| name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// For a device whose content is destroyed.
fn boot_disk(boot: &Boot, name: &str, span: &Span, report: &mut Report) {
    let label = name
        .strip_prefix("/dev/disk/by-label/")
        .or_else(|| name.strip_prefix("/dev/disk/by-partlabel/"));
    if let Some(label) = label.filter(|label| SYSTEM_LABELS.contains(label)) {
        let message = format!("this formats the system partition {}", quote(label));
        report.add(
            &rules::BOOT_DISK,
            span,
            message,
            "allow this rule if you mean to reprovision it",
        );
        return;
    }
    let whole_disk = name.split_once("-part").map_or(name, |(disk, _)| disk);
    let (how_sure, severity) = match kernel_disk(name) {
        _ if BOOT_LINKS.contains(&name) => ("certainly", Severity::Error),
        _ if BOOT_LINKS.contains(&whole_disk) || whole_disk == USUAL_BOOT_LINK => {
            ("on", Severity::Warning)
        }
        Some(disk)
            if disk.starts_with("nvme")
                && boot
                    .guests
                    .provider
                    .is_some_and(|provider| provider.may_boot_beside_nvme) =>
        {
            return;
        }
        Some(disk) if FIRST_DISKS.contains(&disk) => ("probably", Severity::Warning),
        _ => return,
    };
    let message = format!(
        "{} is {how_sure} the boot disk, and this destroys what is on it",
        quote(name)
    );
    report
        .add(&rules::BOOT_DISK, span, message, STABLE)
        .severity(severity);
}

fn unstable_name(name: &str, span: &Span, boot: &Boot, report: &mut Report) {
    match kernel_disk(name) {
        // Adding a partition to the boot disk is normal, and Xen's names are fixed at launch.
        Some(disk) if FIRST_DISKS.contains(&disk) || disk.starts_with("xvd") => {}
        Some(_) => {
            let message = format!(
                "{} depends on the order in which disks answer, so it may be another disk",
                quote(name)
            );
            // Some platforms give each disk the name that its owner chose.
            let severity = if boot.guests.provider.is_some() || boot.agent == Agent::Ignition {
                Severity::Warning
            } else {
                Severity::Note
            };
            report
                .add(&rules::UNSTABLE_NAME, span, message, STABLE)
                .severity(severity);
        }
        None if SERIAL_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
            && !name.contains('*') =>
        {
            let help = "`userdata generate instance-storage` finds local disks by model";
            report.add(
                &rules::SERIAL,
                span,
                "this serial number exists on one machine only",
                help,
            );
        }
        None => {}
    }
}
