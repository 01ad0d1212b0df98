//! What cloud-init's reader or netplan refuses in a network-config as a whole. No interface is then set up.

use std::collections::HashSet;
use std::net::IpAddr;

use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::source::Span;
use crate::syntax::doc::Node;
use crate::syntax::template;

const SECTIONS: [&str; 9] = [
    "ethernets",
    "bonds",
    "bridges",
    "vlans",
    "wifis",
    "tunnels",
    "vrfs",
    "dummy-devices",
    "virtual-ethernets",
];
/// Ethernet's, and InfiniBand's.
const MAC_BYTES: [usize; 2] = [6, 20];

pub fn version_1(settings: &Node, report: &mut Report) {
    let entries = settings.items_at("config");
    if entries
        .iter()
        .any(|entry| entry.is_open() || entry.get("name").is_some_and(Node::is_unknown))
    {
        return;
    }
    let names: HashSet<&str> = entries
        .iter()
        .filter_map(|entry| entry.str_at("name"))
        .collect();
    for server in entries
        .iter()
        .filter(|entry| entry.str_at("type") == Some("nameserver"))
    {
        if let Some(name) = server
            .str_at("interface")
            .filter(|name| !names.contains(name) && !template::is_placeholder(name))
        {
            let message = format!(
                "no interface is named {}, so cloud-init applies none of this config",
                quote(name)
            );
            report.add(
                &rules::NETWORK,
                server.span_of("interface"),
                message,
                "name one of the interfaces above, or remove `interface`",
            );
        }
    }
}

/// Which of the guest's devices a config defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Devices {
    All,
    Some,
}

pub fn version_2(settings: &Node, devices: Devices, report: &mut Report) {
    let sections = || {
        SECTIONS
            .into_iter()
            .filter_map(|key| Some((key, settings.get(key)?)))
    };
    let is_complete = devices == Devices::All
        && !settings.is_open()
        && sections().all(|(_, section)| !section.is_open());
    let names: HashSet<&str> = sections()
        .flat_map(|(_, section)| section.entries())
        .map(|device| device.name())
        .collect();
    // Other renderers take some of this, so it is not certain on every image.
    let mut refuse = |span: &Span, fault: String, help: &str| {
        report
            .add(
                &rules::NETWORK,
                span,
                format!("{fault}, so netplan refuses the whole config"),
                help,
            )
            .likely();
    };
    for (kind, device) in sections().flat_map(|(kind, section)| {
        section
            .entries()
            .iter()
            .map(move |device| (kind, &device.value))
    }) {
        let link = if kind == "vlans" {
            device.get("link")
        } else {
            None
        };
        for other in device.items_at("interfaces").iter().chain(link) {
            if is_complete && let Some(name) = known(other).filter(|name| !names.contains(name)) {
                refuse(
                    &other.span,
                    format!("{} is not defined", quote(name)),
                    "add it under `ethernets`",
                );
            }
        }
        for (span, fault, help) in faults_of(kind, device) {
            refuse(span, fault.into(), help);
        }
    }
}

fn known(node: &Node) -> Option<&str> {
    node.as_str().filter(|text| !template::is_placeholder(text))
}

fn faults_of<'a>(kind: &str, device: &'a Node) -> Vec<(&'a Span, &'static str, &'static str)> {
    let mut faults = Vec::new();
    let lacks = |key| device.is_map() && !device.is_open() && device.get(key).is_none();
    if kind == "vlans" && (lacks("id") || lacks("link")) {
        faults.push((&device.span, "a VLAN needs `id` and `link`", "set both"));
    }
    if let Some(name) = device.get("set-name")
        && lacks("match")
    {
        faults.push((
            &name.span,
            "`set-name` needs `match`",
            "add `match` with the `macaddress`, or remove `set-name`",
        ));
    }
    for mac in device.at("match.macaddress").into_iter().chain(
        device
            .get("macaddress")
            .filter(|mac| mac.label().contains(':')),
    ) {
        if known(mac).is_some_and(|text| !is_mac(text)) {
            faults.push((
                &mac.span,
                "this is not a MAC address",
                "write it like `'52:54:00:12:34:56'`",
            ));
        }
    }
    for address in device.items_at("addresses") {
        if known(address)
            .and_then(|text| text.split_once('/'))
            .is_some_and(|(_, mask)| mask.parse::<IpAddr>().is_ok())
        {
            faults.push((
                &address.span,
                "a mask must be a prefix length",
                "write it like `192.0.2.10/24`",
            ));
        }
    }
    for route in device.items_at("routes") {
        let is_ipv4 = |key| {
            Some(
                route
                    .str_at(key)?
                    .split('/')
                    .next()?
                    .parse::<IpAddr>()
                    .ok()?
                    .is_ipv4(),
            )
        };
        if is_ipv4("to")
            .zip(is_ipv4("via"))
            .is_some_and(|(to, via)| to != via)
        {
            faults.push((
                &route.span,
                "this route mixes IPv4 and IPv6",
                "use one family for `to` and `via`",
            ));
        }
    }
    faults
}

fn is_mac(text: &str) -> bool {
    MAC_BYTES.contains(&text.split(':').count())
        && text
            .split(':')
            .all(|byte| byte.len() == 2 && byte.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
