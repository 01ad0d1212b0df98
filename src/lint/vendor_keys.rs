//! Top-level keys that cloud-init lacks, and that some images read all the same.

use crate::boot::Image;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::Node;

struct Vendor {
    /// Its name for `--image`, if it has one.
    image: Option<&'static str>,
    reader: &'static str,
    keys: &'static [&'static str],
}

const VENDORS: [Vendor; 5] = [
    Vendor {
        image: Some("amazon-linux"),
        reader: "Amazon Linux",
        keys: &[
            "repo_update",
            "repo_upgrade",
            "repo_upgrade_exclude",
            "repo_releasever",
            "amazonlinux_repo_https",
            "selinux",
        ],
    },
    Vendor {
        image: Some("flatcar"),
        reader: "Flatcar's coreos-cloudinit",
        keys: &["coreos"],
    },
    Vendor {
        image: Some("windows"),
        reader: "cloudbase-init",
        keys: &["set_hostname", "set_timezone"],
    },
    Vendor {
        image: None,
        reader: "RancherOS",
        keys: &["rancher"],
    },
    Vendor {
        image: None,
        reader: "k3OS",
        keys: &["k3os"],
    },
];

/// Reports them, and gives the config without them, for cloud-init's schema to judge.
pub fn set_aside(config: &Node, image: Option<&Image>, report: &mut Report) -> Node {
    let mut rest = config.clone();
    for entry in config.entries() {
        let Some(vendor) = VENDORS
            .iter()
            .find(|vendor| vendor.keys.contains(&entry.name()))
        else {
            continue;
        };
        rest.remove(entry.name());
        let message = format!("only {} reads {}", vendor.reader, quote(entry.name()));
        match image {
            Some(image) if Some(image.name) == vendor.image => {}
            Some(image) => {
                report.add(
                    &rules::UNKNOWN_KEY,
                    &entry.key.span,
                    format!("{message}, and the image is {}", image.title),
                    "remove it",
                );
            }
            None => {
                let way = vendor.image.map_or("allow this rule".into(), |name| {
                    format!("pass `--image {name}`")
                });
                report.add(
                    &rules::TOLERATED,
                    &entry.key.span,
                    message,
                    format!("if that is the guest, {way}; if not, remove it"),
                );
            }
        }
    }
    rest
}
