//! The variables that cloud-init gives a template.

use serde_json::{Map, Value as Json};

use crate::syntax::codec::base64;

/// The keys under `v1`, which are also variables of their own.
pub const STANDARD: [&str; 18] = [
    "availability_zone",
    "cloud_id",
    "cloud_name",
    "distro",
    "distro_release",
    "distro_version",
    "instance_id",
    "kernel_release",
    "local_hostname",
    "machine",
    "platform",
    "public_ssh_keys",
    "python_version",
    "region",
    "subplatform",
    "system_platform",
    "variant",
    "_beta_keys",
];
pub const OTHERS: [&str; 7] = [
    "v1",
    "ds",
    "sys_info",
    "merged_cfg",
    "merged_system_cfg",
    "base64_encoded_keys",
    "sensitive_keys",
];

/// One instance's `instance-data.json`.
#[derive(Debug, Clone)]
pub struct Instance(pub(super) Json);

impl Instance {
    pub fn new(mut data: Json) -> Option<Self> {
        let encoded = data
            .as_object()?
            .get("base64_encoded_keys")
            .cloned()
            .unwrap_or_default();
        for path in encoded
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Json::as_str)
        {
            if let Some(value) = data.pointer_mut(&format!("/{path}"))
                && let Some(plain) = value
                    .as_str()
                    .and_then(|text| base64::decode_strict(text.as_bytes()))
            {
                *value = String::from_utf8_lossy(&plain).into();
            }
        }
        Some(Self(with_aliases(data)))
    }

    /// How many of the keys lead somewhere, the name included.
    pub(super) fn depth_of(&self, name: &str, keys: &[String]) -> usize {
        let path = std::iter::once(name).chain(keys.iter().map(String::as_str));
        path.scan(&self.0, |value, key| {
            *value = value.get(key)?;
            Some(())
        })
        .count()
    }
}

/// The keys of `v1` stand beside it too, and a key with `-` or `.` is also there with `_`.
fn with_aliases(data: Json) -> Json {
    let Json::Object(mut members) = data else {
        return data;
    };
    members.sort_keys();
    let mut all = Map::new();
    for (key, value) in members {
        let (value, alias) = (with_aliases(value), key.replace(['-', '.'], "_"));
        all.insert(key.clone(), value.clone());
        if key == "v1"
            && let Some(inner) = value.as_object()
        {
            all.extend(inner.clone());
        }
        if alias != key {
            all.insert(alias, value);
        }
    }
    all.into()
}
