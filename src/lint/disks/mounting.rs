//! Filesystems that Ignition cannot mount, or that the booted system does not.

use std::collections::HashSet;

use crate::agent::systemd;
use crate::boot::model::{Action, Fact, GuestPath};
use crate::boot::{Answer, Boot};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;
use crate::syntax::doc::Node;

/// The images mount these themselves.
const OWN_MOUNTS: [&str; 5] = ["/", "/boot", "/boot/efi", "/oem", "/usr/share/oem"];

pub fn points(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition {
        return;
    }
    for (step, mount) in boot.mounts() {
        let Some(Fact::Known(path, span)) = &mount.point else {
            continue;
        };
        if path.as_str() == "/" {
            report
                .add(
                    &rules::MOUNT_POINT,
                    span,
                    "the root filesystem is mounted already, so mounting it again stops the boot",
                    "remove `path`",
                )
                .fix(Fix::remove_setting(span));
        } else if let Some((link, _)) = boot.link_in(path) {
            let message = format!(
                "{} is a link on this image, and Ignition mounts on no path with a link, so the boot stops",
                quote(link)
            );
            report
                .add(
                    &rules::MOUNT_POINT,
                    span,
                    message,
                    format!("write {}", quote(&boot.resolved(path))),
                )
                .fix(Fix::swap(span, path.as_str(), &boot.resolved(path)));
        } else if !OWN_MOUNTS.contains(&path.as_str())
            && !path.is_within("/usr")
            && boot.before(step).is_read_only(path) == Answer::Yes
        {
            let message = format!(
                "{} cannot be made on this image's read-only root, so the boot stops",
                quote(path.as_str())
            );
            report.add(&rules::MOUNT_POINT, span, message, "mount it below `/var`");
        }
    }
}

pub fn without_units(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition || !boot.is_complete() || boot.mounts().next().is_none() {
        return;
    }
    if boot.hides_mount_units {
        return;
    }
    let names = boot.each(|action| match action {
        Action::Unit(unit) => Some(unit.name.as_str()),
        Action::File(file) => Some(
            file.path
                .known()
                .and_then(|path| path.as_str().rsplit('/').next()),
        ),
        _ => None,
    });
    let Some(names) = names
        .map(|(_, name)| name)
        .collect::<Option<HashSet<&str>>>()
    else {
        return;
    };
    // A script or a service may mount it in its own way.
    let mounts_by_hand =
        names.contains("fstab") || boot.unit_texts().any(|text| text.contains("mount "));
    let devices: HashSet<&str> = boot
        .unit_texts()
        .flat_map(|text| systemd::values(text, "What"))
        .collect();
    if mounts_by_hand {
        return;
    }
    for (_, mount) in boot.mounts() {
        let Some(Fact::Known(path, span)) = &mount.point else {
            continue;
        };
        let has_unit = names
            .contains(format!("{}.mount", systemd::escape_path(path.as_str())).as_str())
            || mount
                .device
                .as_str()
                .is_none_or(|device| devices.contains(device));
        if !has_unit && !OWN_MOUNTS.contains(&path.as_str()) && !is_temporary(path) {
            let message = format!(
                "`path` mounts {} only while Ignition runs, so the booted system lacks it",
                quote(path.as_str())
            );
            report
                .add(
                    &rules::NOT_MOUNTED,
                    span,
                    message,
                    "add a mount unit; in Butane, set `with_mount_unit: true`",
                )
                .fix_if(
                    !span.is_in_json(),
                    Fix::add_setting(span, "withMountUnit", "true"),
                );
        }
    }
}

/// A path there is chosen to fill a filesystem that is not meant to stay mounted.
fn is_temporary(path: &GuestPath) -> bool {
    path.is_within("/tmp") || path.is_within("/run")
}

pub fn the_images_own(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.complete_ignition_config() else {
        return;
    };
    let is_coreos = boot.images.iter().all(|image| image.root_format == "xfs");
    for entry in config
        .items_at("storage.filesystems")
        .iter()
        .filter(|entry| !entry.any(&Node::is_unknown))
    {
        let (device, format) = (
            entry.str_at("device").unwrap_or_default(),
            entry.str_at("format").unwrap_or("none"),
        );
        let is_wiped = entry.is_true("wipeFilesystem");
        let label = device
            .strip_prefix("/dev/disk/by-label/")
            .or(device.strip_prefix("/dev/disk/by-partlabel/"));
        if is_coreos
            && entry.str_at("label") == Some("boot")
            && !is_wiped
            && !device.contains("boot")
        {
            let message = "the label `boot` is reserved: the image stops unless exactly one filesystem has it";
            report.add(
                &rules::FILESYSTEM,
                entry.span_of("label"),
                message,
                "choose another label",
            );
        }
        let is_other = |image: &&crate::boot::Image| image.root_format != format;
        if label.is_some_and(|label| label.eq_ignore_ascii_case("root"))
            && !is_wiped
            && format != "none"
            && boot.images.iter().all(is_other)
        {
            report
                .add(
                    &rules::FILESYSTEM,
                    entry.span_of("format"),
                    "the image's root filesystem has another format, so the boot stops",
                    "set `wipeFilesystem` to true",
                )
                .fix(entry.setting_fix("wipeFilesystem", "true"))
                .likely();
        }
        if format == "btrfs" && boot.images.iter().all(|image| image.name == "rhcos") {
            report.add(
                &rules::FILESYSTEM,
                entry.span_of("format"),
                "this image has no btrfs, so the boot stops",
                "use `xfs` or `ext4`",
            );
        }
    }
}
