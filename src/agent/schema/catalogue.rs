//! cloud-init's schema files, one for each of its modules.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Map, Value as Json, json};

use super::model::{Others, Release, Schema, SchemaFile};

struct File {
    name: &'static str,
    keys: &'static [&'static str],
    content: SchemaFile,
}

impl File {
    const fn new(name: &'static str, keys: &'static [&'static str], text: &'static str) -> Self {
        let content = SchemaFile::new(text);
        Self {
            name,
            keys,
            content,
        }
    }

    fn schema(&self) -> &Schema {
        self.content.get()
    }
}

macro_rules! modules {
    ($($name:literal: $($key:literal)*;)*) => {
        static MODULES: [File; [$($name),*].len()] =
            [$(File::new($name, &[$($key),*], include_str!(concat!("definitions/cloud-config/", $name, ".json")))),*];
    };
}

modules! {
    "ansible": "ansible";
    "apk_configure": "apk_repos";
    "apt_configure": "apt";
    "apt_pipelining": "apt_pipelining";
    "bootcmd": "bootcmd";
    "byobu": "byobu_by_default";
    "ca_certs": "ca-certs" "ca_certs";
    "chef": "chef";
    "core": "launch-index" "migrate" "system_info" "version";
    "debug": "debug";
    "disable_ec2_metadata": "disable_ec2_metadata";
    "disk_setup": "device_aliases" "disk_setup" "fs_setup";
    "fan": "fan";
    "final_message": "final_message";
    "growpart": "growpart";
    "grub_dpkg": "grub-dpkg" "grub_dpkg";
    "install_hotplug": "updates";
    "keyboard": "keyboard";
    "keys_to_console": "ssh" "ssh_fp_console_blacklist" "ssh_key_console_blacklist";
    "landscape": "landscape";
    "locale": "locale" "locale_configfile";
    "lxd": "lxd";
    "mcollective": "mcollective";
    "merging": "merge_how" "merge_type";
    "module_lists": "cloud_config_modules" "cloud_final_modules" "cloud_init_modules";
    "mounts": "mount_default_fields" "mounts" "swap";
    "ntp": "ntp";
    "output": "output";
    "package_update_upgrade_install": "apt_reboot_if_required" "apt_update" "apt_upgrade"
        "package_reboot_if_required" "package_update" "package_upgrade" "packages";
    "phone_home": "phone_home";
    "power_state_change": "power_state";
    "puppet": "puppet";
    "raspberry_pi": "rpi";
    "reporting": "reporting";
    "resizefs": "resize_rootfs";
    "resolv_conf": "manage_resolv_conf" "resolv_conf";
    "rh_subscription": "rh_subscription";
    "rsyslog": "rsyslog";
    "runcmd": "runcmd";
    "salt_minion": "salt_minion";
    "scripts_vendor": "vendor_data";
    "seed_random": "random_seed";
    "set_hostname": "create_hostname_file" "fqdn" "hostname" "prefer_fqdn_over_hostname" "preserve_hostname";
    "set_passwords": "chpasswd" "password" "ssh_pwauth";
    "snap": "snap";
    "spacewalk": "spacewalk";
    "ssh": "allow_public_ssh_keys" "disable_root" "disable_root_opts" "ssh_authorized_keys" "ssh_deletekeys"
        "ssh_genkeytypes" "ssh_keys" "ssh_publish_hostkeys" "ssh_quiet_keygen";
    "ssh_authkey_fingerprints": "authkey_hash" "no_ssh_fingerprints";
    "ssh_import_id": "ssh_import_id";
    "timezone": "timezone";
    "ubuntu_autoinstall": "autoinstall";
    "ubuntu_drivers": "drivers";
    "ubuntu_pro": "ubuntu_advantage" "ubuntu_pro";
    "update_etc_hosts": "manage_etc_hosts";
    "users_groups": "groups" "user" "users";
    "wireguard": "wireguard";
    "write_files": "write_files";
    "yum_add_repo": "yum_repo_dir" "yum_repos";
    "zypper_add_repo": "zypper";
}

static NETWORK: [File; 2] = [
    File::new(
        "v1",
        &[],
        include_str!("definitions/network-config/v1.json"),
    ),
    File::new(
        "v2",
        &[],
        include_str!("definitions/network-config/v2.json"),
    ),
];

pub fn top_level_keys() -> impl Iterator<Item = &'static str> {
    MODULES.iter().flat_map(|module| module.keys).copied()
}

pub fn is_top_level_key(key: &str) -> bool {
    top_level_keys().any(|known| known == key)
}

/// The file that defines a top-level key; for an unknown key, a schema that allows none.
pub fn module_of(key: &str) -> &'static Schema {
    static NO_KEYS: LazyLock<Schema> = LazyLock::new(Schema::default);
    MODULES
        .iter()
        .find(|module| module.keys.contains(&key))
        .map_or(&NO_KEYS, File::schema)
}

pub fn network(is_v2: bool) -> &'static Schema {
    NETWORK[usize::from(is_v2)].schema()
}

/// The parents that a cloud-config key may stand under; `""` is the top level.
pub fn places_of(key: &str) -> &'static [String] {
    fn collect(
        schema: &'static Schema,
        file: &'static Schema,
        place: &str,
        places: &mut HashMap<&'static str, Vec<String>>,
    ) {
        let schema = schema.resolve(file);
        let below = |step: &str| {
            if place.is_empty() {
                step.to_owned()
            } else {
                format!("{place}.{step}")
            }
        };
        for (key, property) in schema
            .properties
            .iter()
            .filter(|(_, known)| known.removed_by(Release::NEWEST).is_none())
        {
            let parents = places.entry(key).or_default();
            parents.extend((!parents.iter().any(|known| known == place)).then(|| place.to_owned()));
            collect(property, file, &below(key), places);
        }
        if let Some(Others::Checked(other)) = &schema.additional_properties {
            collect(other, file, &below("*"), places);
        }
        schema
            .items
            .as_deref()
            .into_iter()
            .chain(schema.forms())
            .for_each(|inner| collect(inner, file, place, places));
    }
    static PLACES: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
        let mut places = HashMap::new();
        MODULES
            .iter()
            .for_each(|module| collect(module.schema(), module.schema(), "", &mut places));
        places
    });
    PLACES.get(key).map_or(&[], Vec::as_slice)
}

/// Drops what the newest release has removed, and gives references names that are unique across files.
fn publish(value: &mut Json, file: &str) {
    let is_current = |value: &Json| value.get("x-removed-in").is_none();
    match value {
        Json::Array(items) => {
            items.retain(is_current);
            items.iter_mut().for_each(|item| publish(item, file));
        }
        Json::Object(members) => {
            members.retain(|_, member| is_current(member));
            members
                .values_mut()
                .for_each(|member| publish(member, file));
        }
        Json::String(text) if text.starts_with("#/$defs/") => {
            text.insert_str("#/$defs/".len(), &format!("{file}."))
        }
        _ => {}
    }
}

/// A file's schema, with its definitions moved to `definitions`.
fn published(file: &File, definitions: &mut Map<String, Json>) -> Map<String, Json> {
    let mut schema: Json = serde_json::from_str(file.content.text).unwrap_or_default();
    publish(&mut schema, file.name);
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    if let Some(Json::Object(own)) = schema.shift_remove("$defs") {
        definitions.extend(
            own.into_iter()
                .map(|(name, definition)| (format!("{}.{name}", file.name), definition)),
        );
    }
    schema
}

const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

pub fn export_cloud_config() -> Json {
    let (mut properties, mut definitions) = (Map::new(), Map::new());
    for module in &MODULES {
        properties.extend(
            published(module, &mut definitions)["properties"]
                .as_object()
                .cloned()
                .unwrap_or_default(),
        );
    }
    properties.sort_keys();
    json!({
        "$schema": DRAFT, "title": format!("cloud-config of cloud-init {}", Release::NEWEST), "type": "object",
        "properties": properties, "additionalProperties": false, "$defs": definitions,
    })
}

pub fn export_network_config() -> Json {
    let mut definitions = Map::new();
    let versions: Vec<_> = NETWORK
        .iter()
        .map(|file| published(file, &mut definitions))
        .collect();
    definitions.insert("settings".into(), json!({"anyOf": versions}));
    let settings = json!({"$ref": "#/$defs/settings"});
    let wrapped = json!({
        "type": "object",
        "properties": {"network": settings},
        "required": ["network"],
        "additionalProperties": false,
    });
    json!({
        "$schema": DRAFT, "title": format!("network-config of cloud-init {}", Release::NEWEST),
        "anyOf": [settings, wrapped], "$defs": definitions,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_loads_and_is_listed_with_its_keys() {
        for module in &MODULES {
            let mut keys = module.keys.to_vec();
            keys.sort_unstable();
            assert_eq!(
                module.schema().properties.keys().collect::<Vec<_>>(),
                keys,
                "{}",
                module.name
            );
        }
        let folder = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/src/agent/schema/definitions/cloud-config"
        );
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), MODULES.len());
        assert!(
            NETWORK
                .iter()
                .all(|file| file.schema().properties.contains_key("version"))
        );
        assert_eq!(places_of("defer"), ["write_files"]);
    }
}
