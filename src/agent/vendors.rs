//! The other programs that read a text under the header `#cloud-config`, and the keys that they add.

use crate::agent::schema;
use crate::diagnostic::wording;
use crate::syntax::doc::Node;

pub struct Vendor {
    /// Its name for `--image`, if it has one.
    pub image: Option<&'static str>,
    pub reader: &'static str,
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

pub fn reading(key: &str) -> Option<&'static Vendor> {
    VENDORS.iter().find(|vendor| vendor.keys.contains(&key))
}

/// Whether most of a config's keys are strangers to cloud-init, as in a file of curtin's. A misspelt or misplaced key is
/// no stranger.
pub fn has_mostly_other_keys(config: &Node) -> bool {
    let (mut ours, mut strangers) = (0, 0);
    for entry in config
        .entries()
        .iter()
        .filter(|entry| !entry.key.is_unknown())
    {
        let key = entry.name();
        if schema::is_top_level_key(key)
            || reading(key).is_some()
            || wording::nearest(key, schema::top_level_keys()).is_some()
        {
            ours += 1;
        } else if schema::places_of(key).is_empty() {
            strangers += 1;
        }
    }
    strangers > ours
}
