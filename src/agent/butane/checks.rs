//! What Butane checks beyond Ignition's validation.

use super::{Translation, boot_device};
use crate::diagnostic::{Fix, Proof, rules};
use crate::syntax::doc::Node;

use crate::diagnostic::wording;
use crate::diagnostic::wording::quote;

const RESERVED_LABELS: [(&str, i64); 5] = [
    ("BIOS-BOOT", 1),
    ("PowerPC-PReP-boot", 1),
    ("EFI-SYSTEM", 2),
    ("boot", 3),
    ("root", 4),
];
const LAYOUTS: [&str; 6] = [
    "x86_64",
    "aarch64",
    "ppc64le",
    "s390x-eckd",
    "s390x-virt",
    "s390x-zfcp",
];
const LEAST_ROOT_MIB: i64 = 8192;

pub fn before_translation(translation: &mut Translation, root: &Node) {
    if !translation.is_version_known {
        return;
    }
    if !translation.is_fcos {
        let is_set = |node: &Node| !node.is_map() && !node.is_list();
        for clevis in root
            .items_at("storage.luks")
            .iter()
            .filter_map(|volume| volume.entry("clevis"))
            .filter(|entry| has_value(&entry.value, &is_set))
        {
            translation.report.add(
                &rules::INVALID_VALUE,
                &clevis.key.span,
                "this Flatcar version has no Clevis",
                "use `key_file` instead",
            );
        }
        return;
    }
    root.items_at("storage.disks")
        .iter()
        .filter(|disk| !disk.is_true("wipeTable"))
        .for_each(|disk| kept_table(translation, disk, root));
    root.get("bootDevice")
        .filter(|settings| !settings.any(&Node::is_unknown))
        .into_iter()
        .for_each(|settings| boot_disk(translation, settings));
    for user in root.items_at("grub.users") {
        for key in ["name", "passwordHash"]
            .into_iter()
            .filter(|key| user.filled(key).is_none() && !user.is_open())
        {
            translation.report.add(
                &rules::MISSING_KEY,
                &user.span,
                format!("a GRUB user needs `{key}`"),
                format!("set `{key}`"),
            );
        }
    }
}

fn has_value(node: &Node, is_set: &impl Fn(&Node) -> bool) -> bool {
    is_set(node)
        || !node.items().is_empty()
        || node
            .entries()
            .iter()
            .any(|entry| has_value(&entry.value, is_set))
}

/// The partitions of a disk whose table stays.
fn kept_table(translation: &mut Translation, disk: &Node, root: &Node) {
    let device = disk.str_at("device");
    let is_boot_disk = device == Some("/dev/disk/by-id/coreos-boot-disk")
        || root
            .items_at("bootDevice.mirror.devices")
            .iter()
            .any(|member| member.as_str() == device);
    for partition in disk
        .items_at("partitions")
        .iter()
        .filter(|partition| !partition.any(&Node::is_unknown))
    {
        let (Some(label), number) = (
            partition.str_at("label"),
            partition.int_at("number").unwrap_or(0),
        ) else {
            continue;
        };
        let span = partition.span_of("label");
        if let Some((_, usual)) = RESERVED_LABELS
            .iter()
            .find(|(name, usual)| *name == label && *usual != number)
        {
            let message = format!(
                "the label {} is reserved for partition {usual}",
                quote(label)
            );
            translation
                .report
                .add(
                    &rules::RESERVED_LABEL,
                    span,
                    message,
                    format!("set `number: {usual}`, or use another label"),
                )
                .fix(partition.setting_fix("number", &usual.to_string()));
        }
        if translation.level >= 6 && number == 0 && !is_boot_disk && device.is_some() {
            let message = "a partition cannot be reused by its label alone";
            translation.report.add(
                &rules::REUSE_BY_LABEL,
                span,
                message,
                "give it a `number`, or set `wipe_table` on the disk",
            );
        }
    }
}

fn boot_disk(translation: &mut Translation, settings: &Node) {
    let level = translation.level;
    let mut refuse = |key: &str, message: &str, help: &str| {
        translation
            .report
            .add(&rules::INVALID_VALUE, settings.span_of(key), message, help);
    };
    let layout = settings.str_at("layout");
    let layouts = &LAYOUTS[..if level >= 6 { 6 } else { 3 }];
    if layout.is_some_and(|name| !layouts.contains(&name)) {
        refuse(
            "layout",
            "unknown `layout`",
            &format!("use {}", wording::either(layouts)),
        );
    }
    let mirrors = settings.items_at("mirror.devices").len();
    let is_s390x = layout.is_some_and(|name| name.starts_with("s390x"));
    let disk = settings.filled("luks.device").and_then(Node::as_str);
    let names = |prefix: &str| {
        disk.and_then(|path| path.strip_suffix(|c: char| c.is_ascii_lowercase()))
            .is_some_and(|path| path.ends_with(prefix))
    };
    let uses_clevis = settings.is_true("luks.tpm2") || !settings.items_at("luks.tang").is_empty();
    for (is_wrong, key, message, help) in [
        (
            mirrors == 1,
            "mirror.devices",
            "a mirror needs at least two devices",
            "list another",
        ),
        (
            mirrors > 0 && layout.is_none() && level >= 7,
            "mirror",
            "a mirror needs `layout`",
            "set `layout`, such as `x86_64`",
        ),
        (
            mirrors > 0 && is_s390x,
            "mirror",
            "an s390x layout cannot be mirrored",
            "remove `mirror`",
        ),
        (
            layout == Some("s390x-eckd") && !names("/dev/dasd"),
            "luks.device",
            "this layout needs a DASD in `luks.device`",
            "name one, such as `/dev/dasda`",
        ),
        (
            layout == Some("s390x-zfcp") && !names("/dev/sd"),
            "luks.device",
            "this layout needs a SCSI disk in `luks.device`",
            "name one, such as `/dev/sda`",
        ),
        (
            settings.is_true("luks.cex.enabled") && !is_s390x,
            "luks.cex",
            "`cex` needs an s390x layout",
            "set `layout`, or remove `cex`",
        ),
        (
            settings.is_true("luks.cex.enabled") && uses_clevis,
            "luks.cex",
            "`cex` cannot be combined with `tang` or `tpm2`",
            "keep one",
        ),
        (
            level >= 7 && disk.is_some() && !boot_device::is_encrypted(settings),
            "luks.device",
            "nothing unlocks this device",
            "add `tang`, `tpm2` or `cex`",
        ),
    ] {
        if is_wrong {
            refuse(key, message, help);
        }
    }
    if mirrors > 0 && layout.is_none() && level < 7 {
        let is_in_braces = settings.span.bytes().starts_with(b"{");
        let key = if is_in_braces {
            None
        } else {
            settings.entry("mirror")
        };
        translation
            .report
            .add(
                &rules::MIRROR_LAYOUT,
                settings.span_of("mirror"),
                "a mirror without `layout` assumes x86_64",
                "set `layout`",
            )
            .fix(key.map(|mirror| {
                Fix::lines_before(&mirror.key.span, "layout: x86_64").safe(Proof::SameBoot)
            }));
    }
}

/// Runs on the translated config, since `boot_device` adds partitions.
pub fn root_partition(translation: &mut Translation, root: &Node) {
    if !translation.is_version_known || !translation.is_fcos || translation.level < 3 {
        return;
    }
    for disk in root
        .items_at("storage.disks")
        .iter()
        .filter(|disk| !disk.any(&Node::is_unknown))
    {
        let (roots, others): (Vec<_>, Vec<_>) = disk
            .items_at("partitions")
            .iter()
            .partition(|node| node.str_at("label") == Some("root"));
        let is_followed = others
            .iter()
            .any(|other| other.int_at("startMiB").unwrap_or(0) == 0);
        for partition in roots {
            let (rule, message) = match partition.int_at("sizeMiB").unwrap_or(0) {
                0 if is_followed => (
                    &rules::ROOT_CANNOT_GROW,
                    "the next partition starts right after `root`, which then cannot grow",
                ),
                size if size != 0 && size < LEAST_ROOT_MIB => (
                    &rules::ROOT_TOO_SMALL,
                    "the root partition is smaller than 8 GiB",
                ),
                _ => continue,
            };
            translation
                .report
                .add(
                    rule,
                    partition.span_of("label"),
                    message,
                    "give `root` a `size_mib` of at least 8192",
                )
                .fix(partition.setting_fix("sizeMiB", &LEAST_ROOT_MIB.to_string()));
        }
    }
}
