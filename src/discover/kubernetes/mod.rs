//! Kubernetes objects: KubeVirt, OpenShift and eksctl here, and `karpenter` and `cluster_api` in their own files. Any other
//! has its strings searched.

mod cluster_api;
mod karpenter;

pub use cluster_api::has_go_action;

use super::context::Context;
use super::other;
use super::signs;
use super::site::{Host, Site, SitePart};
use super::spelling::{self, Syntax};
use crate::agent::{machine_config, node_config, wrapper};
use crate::boot::Guests;
use crate::syntax::doc::Node;

pub fn is_object(root: &Node) -> bool {
    root.get("apiVersion").is_some() && root.get("kind").is_some()
}

pub fn sites(documents: &[Node], context: &mut Context) -> Vec<Site> {
    let mut found = Vec::new();
    for object in documents {
        let owner = ["kind", "metadata.namespace", "metadata.name"]
            .map(|path| object.str_at(path).unwrap_or_default())
            .join("/");
        found.extend(
            in_object(object, context)
                .into_iter()
                .map(|site| site.of(&owner)),
        );
    }
    found
}

fn in_object(object: &Node, context: &mut Context) -> Vec<Site> {
    let kind = object.str_at("kind").unwrap_or_default();
    if let Some(spec) = cluster_api::spec_of(object) {
        return cluster_api::sites(spec, context);
    }
    match kind {
        "List" | "Template" => ["items", "objects"]
            .iter()
            .flat_map(|key| object.items_at(key))
            .flat_map(|item| in_object(item, context))
            .collect(),
        "EC2NodeClass" => karpenter::site(object, context).into_iter().collect(),
        "MachineConfig"
            if object
                .str_at("apiVersion")
                .is_some_and(|version| version.contains("openshift")) =>
        {
            machine_config::check_manifest(object, &mut context.problems);
            machine_config(object).into_iter().collect()
        }
        "ClusterConfig" => eksctl(object),
        "Secret" => secret(object),
        _ if kind.starts_with("VirtualMachine") => {
            let mut found = Vec::new();
            kubevirt(object, &mut found);
            found
        }
        _ => other::strings(object, Host::Kubernetes, context),
    }
}

fn site(value: &Node) -> Site {
    Site::of_string(Host::Kubernetes, value)
}

fn secret(object: &Node) -> Vec<Site> {
    let is_user_data = |slot: &wrapper::Slot| {
        slot.is_certain || signs::starts_like_user_data(slot.value, slot.is_base64)
    };
    // In a template, a value with a hole is no string.
    let written = ["stringData", "data"]
        .iter()
        .filter_map(|key| object.get(key))
        .flat_map(Node::entries);
    let with_holes = written.filter(|entry| {
        let has_header = || {
            entry
                .value
                .content()
                .is_some_and(|text| signs::has_header_and_more(text.bytes()))
        };
        entry.value.is_unknown() && (signs::names_user_data(entry.name()) || has_header())
    });
    let slots = wrapper::slots(object).into_iter().filter(is_user_data);
    slots
        .map(|slot| slot.value)
        .chain(with_holes.map(|entry| &entry.value))
        .map(site)
        .collect()
}

fn kubevirt(node: &Node, found: &mut Vec<Site>) {
    for entry in node.entries() {
        if !matches!(entry.name(), "cloudInitNoCloud" | "cloudInitConfigDrive") {
            kubevirt(&entry.value, found);
            continue;
        }
        let values = ["userData", "userDataBase64"]
            .into_iter()
            .filter_map(|key| entry.value.filled(key));
        found.extend(values.map(|value| site(value).on("kubevirt")));
        found.extend(entry.value.filled("networkData").map(site));
    }
    node.items().iter().for_each(|item| kubevirt(item, found));
}

/// eksctl makes scripts of these, in each group's user-data.
fn eksctl(cluster: &Node) -> Vec<Site> {
    let mut sites = Vec::new();
    for group in ["nodeGroups", "managedNodeGroups"]
        .iter()
        .flat_map(|key| cluster.items_at(key))
    {
        // Elsewhere they are PowerShell, or are not run.
        if group
            .str_at("amiFamily")
            .is_some_and(|family| family.starts_with("Windows") || family == "Bottlerocket")
        {
            let commands = group.filled("preBootstrapCommands");
            sites.extend(commands.map(|list| {
                Site::unread(
                    Host::Kubernetes,
                    &list.span,
                    "its image's family runs no Unix shell",
                )
            }));
            continue;
        }
        if let Some(list) = group.filled("preBootstrapCommands") {
            let script = SitePart::of_commands(list.items(), &list.span);
            sites.push(Site::new(Host::Kubernetes, &list.span, vec![script]));
        }
        if let Some(value) = group.filled("overrideBootstrapCommand")
            && let Some(text) = value.content()
        {
            let is_node_config = node_config::is_first_object(text.bytes());
            let part = if is_node_config {
                text.into()
            } else {
                SitePart::script(text)
            };
            sites.push(Site::new(Host::Kubernetes, &value.span, vec![part]));
        }
    }
    sites
        .into_iter()
        .map(|site| site.for_guests(Guests::managed_nodes()))
        .collect()
}

fn machine_config(object: &Node) -> Option<Site> {
    let config = object
        .at("spec.config")
        .filter(|config| config.at("ignition.version").is_some())?;
    let text = spelling::spell(config, Host::Kubernetes, Syntax::Json, &mut |_| None);
    Some(Site::of_text(Host::Kubernetes, &config.span, text).for_guests(Guests::managed_nodes()))
}
