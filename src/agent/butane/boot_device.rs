//! `boot_device`: a mirrored or encrypted boot disk.

use serde_json::{Value as Json, json};

use crate::syntax::doc::Node;

const BIOS: &str = "21686148-6449-6E6F-744E-656564454649";
const PREP: &str = "9E1A2D38-C612-4316-AA26-8B49521E5A8B";
const RESERVED: &str = "8DA63339-0007-60C0-C436-083AC8230908";
const ESP: &str = "C12A7328-F81F-11D2-BA4B-00A0C93EC93B";

pub fn is_encrypted(settings: &Node) -> bool {
    settings.is_true("luks.tpm2")
        || settings.is_true("luks.cex.enabled")
        || !settings.items_at("luks.tang").is_empty()
}

fn filesystem(device: &str, format: &str, label: &str) -> Json {
    json!({"device": device, "format": format, "label": label, "wipeFilesystem": true})
}

pub fn generate(settings: &Node) -> Option<Node> {
    let mut config = Node::map(&settings.span, Vec::new());
    let layout = settings.str_at("layout").unwrap_or("x86_64");
    let is_mirrored = !settings.items_at("mirror.devices").is_empty();
    if is_mirrored {
        mirror(&mut config, settings, layout);
    }
    let root_device = if is_encrypted(settings) {
        config.push("storage.luks", volume(settings, layout, is_mirrored));
        "/dev/mapper/root"
    } else {
        is_mirrored.then_some("/dev/md/md-root")?
    };
    config.push(
        "storage.filesystems",
        Node::from_json(&settings.span, &filesystem(root_device, "xfs", "root")),
    );
    Some(config)
}

fn mirror(config: &mut Node, settings: &Node, layout: &str) {
    let devices = settings.items_at("mirror.devices");
    let generated = |json: Json| Node::from_json(settings.span_of("mirror"), &json);
    for (number, device) in (1..).zip(devices) {
        let leading = match layout {
            "ppc64le" => [("prep", 4, PREP), ("reserved", 1, RESERVED)],
            "aarch64" => [("reserved", 1, RESERVED), ("esp", 127, ESP)],
            _ => [("bios", 1, BIOS), ("esp", 127, ESP)],
        };
        let [first, second] = leading
            .map(|(name, size, guid)| json!({"label": format!("{name}-{number}"), "sizeMiB": size, "typeGuid": guid}));
        let (boot, root) = (
            json!({"label": format!("boot-{number}"), "sizeMiB": 384}),
            json!({"label": format!("root-{number}")}),
        );
        let mut disk = generated(
            json!({"device": "", "wipeTable": true, "partitions": [first, second, boot, root]}),
        );
        disk.set("device", device.clone());
        config.push("storage.disks", disk);
        if layout != "ppc64le" {
            let label = format!("esp-{number}");
            config.push(
                "storage.filesystems",
                generated(filesystem(
                    &format!("/dev/disk/by-partlabel/{label}"),
                    "vfat",
                    &label,
                )),
            );
        }
    }
    for (name, options) in [("boot", &["--metadata=1.0"][..]), ("root", &[])] {
        let members: Vec<_> = (1..=devices.len())
            .map(|number| format!("/dev/disk/by-partlabel/{name}-{number}"))
            .collect();
        config.push(
            "storage.raid",
            generated(json!({
                "name": format!("md-{name}"),
                "level": "raid1",
                "devices": members,
                "options": options,
            })),
        );
    }
    config.push(
        "storage.filesystems",
        generated(filesystem("/dev/md/md-boot", "ext4", "boot")),
    );
}

fn volume(settings: &Node, layout: &str, is_mirrored: bool) -> Node {
    let disk = settings.str_at("luks.device").unwrap_or("/dev/sda");
    let device = match layout {
        "s390x-eckd" => format!("{disk}2"),
        "s390x-zfcp" => format!("{disk}4"),
        _ if is_mirrored => "/dev/md/md-root".into(),
        _ => "/dev/disk/by-partlabel/root".into(),
    };
    let fixed = json!({"name": "root", "label": "luks-root", "device": device, "wipeVolume": true});
    let mut volume = Node::from_json(settings.span_of("luks"), &fixed);
    let unlocking: &[&str] = if settings.is_true("luks.cex.enabled") {
        &["cex"]
    } else {
        &["clevis.tang", "clevis.tpm2", "clevis.threshold"]
    };
    for path in unlocking.iter().chain(&["discard"]) {
        if let Some(value) = settings.at(&format!("luks.{}", path.trim_start_matches("clevis."))) {
            volume.set(path, value.clone());
        }
    }
    volume
}
