//! What cloud-init's schema refuses although boot does what was meant.

use super::model::ITEM;
use crate::diagnostic::{Rule, rules};
use crate::doc::{Entry, Node, Value};
use crate::format::mode;

/// Keys that netplan takes and cloud-init's narrower schema lacks.
const NETPLAN_KEYS: [&str; 24] = [
    "wifis",
    "tunnels",
    "vrfs",
    "modems",
    "dummy-devices",
    "virtual-ethernets",
    "openvswitch",
    "nm-devices",
    "on-link",
    "table",
    "scope",
    "from",
    "type",
    "mtu",
    "congestion-window",
    "advertised-receive-window",
    "macaddress",
    "link-local",
    "routing-policy",
    "optional-addresses",
    "accept-ra",
    "critical",
    "dhcp-identifier",
    "ipv6-mtu",
];

pub fn is_netplan_key(key: &str) -> bool {
    NETPLAN_KEYS.contains(&key)
}

/// Why the value at `path` works all the same.
pub fn reason(rule: &Rule, path: &[&str], node: &Node) -> Option<&'static str> {
    const NETPLAN: &str = "netplan accepts it, so it works on images that use netplan";
    if rule == &rules::UNKNOWN_KEY {
        return match path {
            [
                "ethernets" | "bonds" | "bridges" | "vlans",
                _,
                "routes",
                ITEM,
                key,
            ] if is_netplan_key(key) => Some(NETPLAN),
            [key] if NETPLAN_KEYS[..8].contains(key) => Some(NETPLAN),
            _ => None,
        };
    }
    // `0644` in an argument list would arrive as `420`, and `1.10` as `1.1`.
    let keeps_its_text =
        matches!(node.value, Value::Int(_) | Value::Float(_)) && node.label() == node.span.text();
    let is_meant_mode = |number| {
        mode::is_usual(number, mode::Subject::File)
            || (node.span.bytes().starts_with(b"0") && (0..=0o7777).contains(&number))
    };
    let works = match path {
        ["write_files", ITEM, "permissions"] => node.as_int().is_some_and(is_meant_mode),
        ["runcmd" | "bootcmd", ITEM, ITEM] | ["fs_setup", ITEM, "partition"] => keeps_its_text,
        ["mounts", ITEM, ITEM] => keeps_its_text || node.is_null(),
        ["users", ITEM, "ssh_authorized_keys"] => node.as_str().is_some(),
        ["runcmd" | "bootcmd" | "packages" | "write_files" | "mounts" | "ssh_authorized_keys"]
        | ["users", ITEM, "groups"] => node.is_list() && node.is_hollow(),
        ["config", ITEM, "type"] => matches!(node.as_str(), Some("loopback" | "infiniband")),
        [
            "bonds",
            _,
            "parameters",
            "mii-monitor-interval" | "learn-packet-interval",
        ] if keeps_its_text => {
            return Some(NETPLAN);
        }
        [_, _, "dhcp4-overrides" | "dhcp6-overrides", "use-domains"]
            if node.as_bool().is_some() =>
        {
            return Some(NETPLAN);
        }
        _ => false,
    };
    works.then_some("boot does what was meant")
}

/// A key that exists to give its value, or each of its values, an anchor.
pub fn only_holds_anchors(entry: &Entry) -> bool {
    let is_anchored = |entry: &Entry| {
        let between = entry
            .key
            .span
            .source
            .bytes()
            .get(entry.key.span.end()..entry.value.span.start());
        between.is_some_and(|text| {
            text.get(1..)
                .unwrap_or_default()
                .trim_ascii_start()
                .starts_with(b"&")
        })
    };
    is_anchored(entry)
        || (!entry.value.entries().is_empty() && entry.value.entries().iter().all(is_anchored))
}
