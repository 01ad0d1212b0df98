//! The user-data changes in what `terraform show -json` prints.

use crate::doc::Node;
use crate::source::{Source, Src};

/// Resource types, and the keys that lead to their user-data. `*` is each block of a list.
const ARGUMENTS: [(&str, &[&str]); 7] = [
    ("google_compute_", &["metadata", "user-data"]),
    ("google_compute_", &["metadata_startup_script"]),
    ("oci_core_instance", &["metadata", "user_data"]),
    ("linode_instance", &["metadata", "*", "user_data"]),
    ("scaleway_instance_server", &["user_data", "cloud-init"]),
    ("scaleway_instance_server", &["cloud_init"]),
    ("azurerm_", &["custom_data"]),
];
/// Any resource's arguments of these names count, which covers AWS, OpenStack, Hetzner and most others.
const COMMON: [&[&str]; 2] = [&["user_data"], &["user_data_base64"]];

pub enum Side {
    Absent,
    Unknown,
    /// State keeps only a SHA-1 of it.
    Hash,
    Known(Src),
}

pub struct Argument {
    pub address: String,
    pub name: String,
    /// `create`, `update`, `replace` or `delete`.
    pub action: &'static str,
    /// This argument is among the reasons for the replacement.
    pub forces_replacement: bool,
    pub old: Side,
    pub new: Side,
}

fn follow<'a>(node: Option<&'a Node>, path: &[&str]) -> Option<&'a Node> {
    // `true` in `after_unknown` stands for everything below it.
    path.iter().try_fold(node?, |node, step| match *step {
        _ if node.as_bool() == Some(true) => Some(node),
        "*" => node.items().first(),
        key => node.get(key),
    })
}

pub fn arguments(plan: &Node) -> Result<Vec<Argument>, &'static str> {
    if plan.get("format_version").is_none()
        || (plan.get("planned_values").is_none() && plan.get("resource_changes").is_none())
    {
        return Err(
            "this is not a plan; make one with `terraform plan -out=plan && terraform show -json plan`",
        );
    }
    let mut found = Vec::new();
    for resource in plan
        .items_at("resource_changes")
        .iter()
        .filter(|resource| resource.str_at("mode") != Some("data"))
    {
        let (kind, address) = (
            resource.str_at("type").unwrap_or_default(),
            resource.str_at("address").unwrap_or_default(),
        );
        let actions: Vec<&str> = resource
            .items_at("change.actions")
            .iter()
            .filter_map(Node::as_str)
            .collect();
        let action = match actions[..] {
            ["create"] => "create",
            ["update"] => "update",
            ["delete"] => "delete",
            [_, _] => "replace",
            _ => continue,
        };
        let own = ARGUMENTS
            .iter()
            .filter(|(prefix, _)| kind.starts_with(prefix))
            .map(|(_, path)| *path);
        let paths: Vec<&[&str]> = own.chain(COMMON).collect();
        let value = |side: &str, path: &[&str]| {
            follow(resource.at(side), path)
                .and_then(Node::as_str)
                .filter(|text| !text.is_empty())
        };
        let is_set = paths
            .iter()
            .any(|path| value("change.after", path).is_some());
        for path in &paths {
            let (name, before, after) = (
                path.join(".").replace(".*", ""),
                value("change.before", path),
                value("change.after", path),
            );
            // An optional argument that the provider computes is unknown too, though nobody set it.
            let is_unknown = follow(resource.at("change.after_unknown"), path)
                .and_then(Node::as_bool)
                == Some(true)
                && !(is_set && before.is_none());
            if before == after && !is_unknown {
                continue;
            }
            let side = |text: Option<&str>, when: &str| match text {
                None => Side::Absent,
                Some(text)
                    if text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
                {
                    Side::Hash
                }
                // Hetzner's provider keeps the same hash in base64.
                Some(text)
                    if kind == "hcloud_server"
                        && text.len() == 28
                        && text.ends_with('=')
                        && !text.starts_with('I') =>
                {
                    Side::Hash
                }
                Some(text) => {
                    Side::Known(Source::input(format!("{address}.{name} ({when})"), text))
                }
            };
            let forces_replacement = resource
                .items_at("change.replace_paths")
                .iter()
                .any(|steps| steps.items().first().and_then(Node::as_str) == Some(path[0]));
            let (old, new) = (
                side(before, "before"),
                if is_unknown {
                    Side::Unknown
                } else {
                    side(after, "after")
                },
            );
            found.push(Argument {
                address: address.into(),
                name,
                action,
                forces_replacement,
                old,
                new,
            });
        }
    }
    Ok(found)
}
