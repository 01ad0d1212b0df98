//! The other programs that read a text under the header `#cloud-config`, and the keys that they add.

use crate::agent::schema;
use crate::diagnostic::wording;
use crate::syntax::doc::{Entry, Node};

pub struct Vendor {
    /// Its name for `--image`, if it has one.
    pub image: Option<&'static str>,
    pub reader: &'static str,
    /// It is not cloud-init with more keys, and we do not know its format.
    has_own_agent: bool,
    keys: &'static [&'static str],
}

const VENDORS: [Vendor; 7] = [
    Vendor {
        image: Some("amazon-linux"),
        reader: "Amazon Linux",
        has_own_agent: false,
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
        has_own_agent: true,
        keys: &["coreos"],
    },
    Vendor {
        image: Some("windows"),
        reader: "cloudbase-init",
        has_own_agent: false,
        keys: &["set_hostname", "set_timezone"],
    },
    Vendor {
        image: None,
        reader: "RancherOS",
        has_own_agent: true,
        keys: &["rancher"],
    },
    Vendor {
        image: None,
        reader: "k3OS",
        has_own_agent: true,
        keys: &["k3os"],
    },
    Vendor {
        image: None,
        reader: "Kairos",
        has_own_agent: true,
        keys: &["stages", "k3s", "k3s-agent", "p2p", "bundles"],
    },
    Vendor {
        image: None,
        reader: "VyOS",
        has_own_agent: true,
        keys: &["vyos_config_commands"],
    },
];

pub fn reading(key: &str) -> Option<&'static Vendor> {
    VENDORS.iter().find(|vendor| vendor.keys.contains(&key))
}

/// Whether its keys say that cloud-init never sees it.
pub fn is_for_another_agent(config: &Node) -> bool {
    names_another_agent(config) || has_mostly_other_keys(config)
}

pub fn names_another_agent(config: &Node) -> bool {
    let mut readers = config
        .entries()
        .iter()
        .filter_map(|entry| reading(entry.name()));
    readers.any(|vendor| vendor.has_own_agent)
}

/// Whether most of a config's keys are strangers to cloud-init, as in a file of curtin's.
fn has_mostly_other_keys(config: &Node) -> bool {
    let entries = config.entries().iter();
    let keys = Vec::from_iter(
        entries
            .filter(|entry| !entry.key.is_unknown())
            .map(Entry::name),
    );
    let count = |is_so: fn(&str) -> bool| keys.iter().filter(|key| is_so(key)).count();
    count(is_stranger) > count(is_near_a_known_key)
}

/// Whether a top-level key is neither known, nor misspelt, nor misplaced.
pub fn is_stranger(key: &str) -> bool {
    !is_near_a_known_key(key) && schema::places_of(key).is_empty()
}

fn is_near_a_known_key(key: &str) -> bool {
    schema::is_top_level_key(key)
        || reading(key).is_some()
        || wording::nearest(key, schema::top_level_keys()).is_some()
}
