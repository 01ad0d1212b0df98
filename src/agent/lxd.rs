//! The cloud-init keys of LXD and Incus, and the documents that hold them.

use crate::syntax::doc::{Node, Style};

/// What any shape may have at its top level.
pub const TOP_LEVEL_KEYS: [&str; 12] = [
    "config",
    "devices",
    "used_by",
    "profiles",
    "architecture",
    "ephemeral",
    "stateful",
    "expanded_config",
    "storage_pools",
    "name",
    "description",
    "project",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Data {
    User,
    Vendor,
    Network,
}

impl Data {
    pub const ALL: [Self; 3] = [Self::User, Self::Vendor, Self::Network];

    pub fn key(self) -> &'static str {
        [
            "cloud-init.user-data",
            "cloud-init.vendor-data",
            "cloud-init.network-config",
        ][self as usize]
    }

    pub fn legacy_key(self) -> &'static str {
        ["user.user-data", "user.vendor-data", "user.network-config"][self as usize]
    }

    pub fn of_key(key: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|data| key == data.key() || key == data.legacy_key())
    }
}

pub fn data_keys() -> impl Iterator<Item = &'static str> {
    Data::ALL
        .into_iter()
        .flat_map(|data| [data.key(), data.legacy_key()])
}

/// The profiles or instances of a document. A preseed's own `config` is the server's, so it is not one.
pub fn profiles(root: &Node) -> Vec<&Node> {
    let is_preseed =
        root.items_at("profiles").iter().any(Node::is_map) || root.get("storage_pools").is_some();
    let profiles = match root {
        _ if root.is_list() => root.items(),
        _ if is_preseed => root.items_at("profiles"),
        _ => std::slice::from_ref(root),
    };
    profiles.iter().filter(|profile| profile.is_map()).collect()
}

/// What the instance gets: with its profiles applied, where the document shows that.
pub fn config(profile: &Node) -> Option<&Node> {
    profile
        .filled("expanded_config")
        .or_else(|| profile.get("config"))
}

/// Whether `>` has joined any of a value's lines.
pub fn is_folded(value: &Node) -> bool {
    let (Style::Folded, Some(text)) = (value.style, value.as_str()) else {
        return false;
    };
    let lines_below_the_sign = value.span.text().trim().lines().count() - 1;
    text.trim().lines().count() < lines_below_the_sign
}
