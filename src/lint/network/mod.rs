//! network-config: its schema, and what that lets through.

mod references;

use std::net::IpAddr;

use super::cloud_config;
use super::context::Context;
use super::written::Written;
use crate::agent::schema;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::payload::Layer;
use crate::source::limits::Budget;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::template;

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    for root in cloud_config::mappings(layer, report) {
        schema::check_network_config(root, context.options.release, report);
        let settings = schema::network_settings(root);
        references::version_1(settings, report);
        references::version_2(settings, references::Devices::All, report);
        settings
            .items_at("config")
            .iter()
            .filter(|entry| !entry.is_open())
            .for_each(|entry| version_1(entry, report));
        for section in ["ethernets", "bonds", "bridges", "vlans"]
            .iter()
            .filter_map(|key| settings.get(key))
        {
            // `nameservers` here is one level too far left, which the schema's walk reports.
            let devices = section
                .entries()
                .iter()
                .filter(|device| device.name() != "nameservers");
            devices.for_each(|device| version_2(&device.value, report));
        }
    }
}

/// Settings that netplan is given with no cloud-init between, so that its schema counts only for near misses.
pub fn for_netplan(root: &Node, context: &Context, report: &mut Report) {
    let mut found = Report::default();
    schema::check_network_config(root, context.options.release, &mut found);
    report.copy_from(&found, |found| {
        found.rule == &rules::NETWORK
            || (found.rule == &rules::UNKNOWN_KEY && found.suggestion.is_some())
    });
    netplan(
        schema::network_settings(root),
        references::Devices::All,
        report,
    );
}

/// A file of its own on the guest, whose devices may be defined in others.
pub fn netplan_file(file: &Written, report: &mut Report) {
    if !file.path.starts_with("/etc/netplan/") || !file.is_whole || !file.text.holes().is_empty() {
        return;
    }
    let Ok(document) = yaml::parse(&file.text, Dialect::PyYaml, &mut Budget::default()) else {
        return;
    };
    let Some(settings) = document.root.get("network") else {
        return;
    };
    netplan(settings, references::Devices::Some, report);
}

fn netplan(settings: &Node, devices: references::Devices, report: &mut Report) {
    references::version_2(settings, devices, report);
    for section in ["ethernets", "bonds", "bridges", "vlans"]
        .into_iter()
        .filter_map(|key| settings.get(key))
    {
        section
            .entries()
            .iter()
            .for_each(|device| version_2(&device.value, report));
    }
}

fn version_1(entry: &Node, report: &mut Report) {
    let (kind, needs): (_, &[&str]) = match entry.str_at("type") {
        Some("bond") => ("bond", &["bond_interfaces", "params"]),
        Some("route") => ("route", &["destination"]),
        _ => ("", &[]),
    };
    for key in needs.iter().filter(|key| entry.get(key).is_none()) {
        report.add(
            &rules::NETWORK,
            &entry.span,
            format!("a {kind} without `{key}` passes the schema and fails at boot"),
            format!("add `{key}`"),
        );
    }
    let routes = entry
        .items_at("subnets")
        .iter()
        .flat_map(|subnet| subnet.items_at("routes"));
    for route in routes.chain((kind == "route").then_some(entry)) {
        let target = ["network", "destination"]
            .into_iter()
            .filter_map(|key| route.get(key));
        target
            .filter(|target| target.as_str() != Some("default"))
            .for_each(|target| address(target, Prefix::Optional, report));
    }
    for subnet in entry.items_at("subnets") {
        if matches!(subnet.str_at("type"), Some("static" | "static6"))
            && subnet.get("address").is_none()
            && !subnet.is_open()
        {
            report.add(
                &rules::NETWORK,
                &subnet.span,
                "a static subnet without `address` passes the schema and fails at boot",
                "add `address`",
            );
        }
        if let Some(mask) = subnet
            .str_at("netmask")
            .filter(|mask| !is_mask(mask) && !template::is_placeholder(mask))
        {
            report.add(
                &rules::NETWORK,
                subnet.span_of("netmask"),
                format!(
                    "{} is no netmask, so cloud-init applies none of this config",
                    quote(mask)
                ),
                "write it like `255.255.255.0`",
            );
        }
        let leads_nowhere = |route: &&Node| {
            route.get("type").is_some()
                && !route.is_open()
                && route.get("network").or(route.get("destination")).is_none()
        };
        for route in subnet.items_at("routes").iter().filter(leads_nowhere) {
            report.add(
                &rules::NETWORK,
                &route.span,
                "a route without `destination` passes the schema and fails at boot",
                "add `destination`",
            );
        }
        ["address", "gateway"]
            .iter()
            .filter_map(|key| subnet.get(key))
            .for_each(|node| address(node, Prefix::Optional, report));
    }
}

fn is_mask(text: &str) -> bool {
    match text.parse() {
        Ok(IpAddr::V4(mask)) => [mask.to_bits(), !mask.to_bits()]
            .iter()
            .any(|bits| bits.leading_ones() == bits.count_ones()),
        Ok(IpAddr::V6(_)) => true,
        Err(_) => text.parse::<u8>().is_ok(),
    }
}

fn version_2(device: &Node, report: &mut Report) {
    device
        .items_at("addresses")
        .iter()
        .for_each(|node| address(node, Prefix::Needed, report));
    let gateways = ["gateway4", "gateway6"]
        .into_iter()
        .filter_map(|key| device.get(key));
    let hops = device
        .items_at("routes")
        .iter()
        .filter_map(|route| route.get("via"));
    gateways
        .chain(hops)
        .chain(device.items_at("nameservers.addresses"))
        .for_each(|node| address(node, Prefix::Optional, report));
}

#[derive(Clone, Copy, PartialEq)]
enum Prefix {
    Needed,
    Optional,
}

fn address(node: &Node, prefix: Prefix, report: &mut Report) {
    let Some(text) = node.as_str() else { return };
    if template::is_placeholder(text) {
        return;
    }
    let (host, mask) = text
        .split_once('/')
        .map_or((text, None), |(host, mask)| (host, Some(mask)));
    let fits = |host: IpAddr, mask: &str| {
        mask.parse::<u8>()
            .map_or(mask.parse::<IpAddr>().is_ok(), |bits| {
                bits <= if host.is_ipv4() { 32 } else { 128 }
            })
    };
    match host.split('%').next().unwrap_or_default().parse() {
        Ok(host) if mask.is_none_or(|mask| fits(host, mask)) => {
            if prefix == Prefix::Needed && mask.is_none() {
                let found = report.add(
                    &rules::NETWORK,
                    &node.span,
                    "netplan refuses an address without a prefix length",
                    "add one, such as `/24`",
                );
                found.likely();
            }
        }
        _ => {
            report.add(
                &rules::NETWORK,
                &node.span,
                "this is not an IP address, and cloud-init's schema does not notice",
                "write it like `192.0.2.10/24` or `192.0.2.1`",
            );
        }
    }
}
