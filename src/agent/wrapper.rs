//! Where the cloud command lines put user-data in what they print.

use crate::syntax::doc::Node;

/// Top-level keys that mark such output.
pub const MARKS: [&str; 4] = [
    "UserData",
    "LaunchTemplateVersions",
    "LaunchTemplateData",
    "OS-EXT-SRV-ATTR:user_data",
];

/// A string that may be a payload.
pub struct Slot<'a> {
    pub name: String,
    pub value: &'a Node,
    /// The API says that it is user-data. A Secret's other keys are not.
    pub is_certain: bool,
    pub is_base64: bool,
}

pub fn slots(root: &Node) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    for path in [
        "UserData.Value",
        "UserData",
        "LaunchTemplateData.UserData",
        "OS-EXT-SRV-ATTR:user_data",
        "user_data",
    ] {
        slots.extend(root.filled(path).map(|value| Slot {
            name: path.into(),
            value,
            is_certain: true,
            is_base64: true,
        }));
    }
    for version in root.items_at("LaunchTemplateVersions") {
        let name = format!(
            "version {}",
            version.get("VersionNumber").map_or("?".into(), Node::label)
        );
        let value = version.filled("LaunchTemplateData.UserData");
        slots.extend(value.map(|value| Slot {
            name,
            value,
            is_certain: true,
            is_base64: true,
        }));
    }
    for secret in root
        .items_at("items")
        .iter()
        .chain([root])
        .filter(|item| item.str_at("kind") == Some("Secret"))
    {
        for section in ["data", "stringData"] {
            slots.extend(
                secret
                    .get(section)
                    .map_or(&[][..], Node::entries)
                    .iter()
                    .map(|entry| Slot {
                        name: format!(
                            "{}/{}",
                            secret.str_at("metadata.name").unwrap_or("secret"),
                            entry.name()
                        ),
                        value: &entry.value,
                        is_certain: entry
                            .name()
                            .replace(['-', '_'], "")
                            .eq_ignore_ascii_case("userdata"),
                        is_base64: section == "data",
                    }),
            );
        }
    }
    slots.retain(|slot| slot.value.as_str().is_some());
    slots
}
