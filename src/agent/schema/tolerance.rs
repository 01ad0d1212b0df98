//! What cloud-init's schema refuses although boot does what was meant.

use super::model::ITEM;
use crate::agent::mode;
use crate::diagnostic::{Rule, rules};
use crate::syntax::doc::{Entry, Node, Value};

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

/// Top-level keys that cloud-init reads although its schema leaves them out.
const OUTSIDE_THE_SCHEMA: [&str; 22] = [
    "unverified_modules",
    "syslog_fix_perms",
    "def_log_file",
    "log_cfgs",
    "logcfg",
    "log_basic",
    "manual_cache_clean",
    "vendor_data2",
    "rsyslog_dir",
    "rsyslog_filename",
    "debconf_selections",
    "apt_sources",
    "apt_mirror",
    "apt_mirror_search",
    "apt_mirror_search_dns",
    "apt_proxy",
    "apt_http_proxy",
    "apt_https_proxy",
    "apt_ftp_proxy",
    "apt_preserve_sources_list",
    "apt_custom_sources_list",
    "add_apt_repo_match",
];
const WORKS: &str = "boot does what was meant";
const NETPLAN: &str = "netplan accepts it, so it works on images that use netplan";

pub fn is_read_outside_the_schema(key: &str) -> bool {
    OUTSIDE_THE_SCHEMA.contains(&key)
}

/// A switch in quotes, or as a number. Any reader takes a word for true, but only some know the words for false.
pub fn is_working_switch(path: &[&str], node: &Node) -> bool {
    let knows_false = matches!(
        path,
        ["package_update"
            | "package_upgrade"
            | "package_reboot_if_required"
            | "apt_update"
            | "apt_upgrade"
            | "apt_reboot_if_required"
            | "preserve_hostname"
            | "prefer_fqdn_over_hostname"
            | "create_hostname_file"
            | "disable_root"
            | "disable_ec2_metadata"
            | "allow_public_ssh_keys"
            | "ssh_quiet_keygen"
            | "no_ssh_fingerprints"
            | "manage_resolv_conf"
            | "manage_etc_hosts"
            | "resize_rootfs"]
            | ["write_files", ITEM, "append" | "defer"]
            | ["chpasswd", "expire"]
            | ["ntp" | "ssh_publish_hostkeys", "enabled"]
            | ["apt", "preserve_sources_list"]
            | ["apk_repos", "preserve_repositories"]
            | ["ssh", "emit_keys_to_console"]
            | ["growpart", "ignore_growroot_disabled"]
            | ["puppet", "install" | "exec" | "cleanup" | "start_service"]
            | ["chef", "exec" | "force_install"]
    );
    let is_strict = matches!(
        path.last(),
        Some(&("sudo" | "ssh_redirect_user" | "layout" | "apt_pipelining"))
    );
    match node.label().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => !is_strict,
        "false" | "no" | "off" | "0" => knows_false || node.as_int() == Some(0),
        _ => false,
    }
}

/// `2GB`, `2GiB` or a number of bytes in quotes.
fn is_size(text: &str) -> bool {
    let short = text
        .strip_suffix("iB")
        .or(text.strip_suffix('B'))
        .unwrap_or(text);
    let number = short.strip_suffix(['K', 'M', 'G', 'T']).unwrap_or(short);
    number.starts_with(|c: char| c.is_ascii_digit()) && number.trim().parse::<f64>().is_ok()
}

/// `tomorrow`, `next year` or `+30 days`.
fn is_relative_date(text: &str) -> bool {
    let Some((amount, unit)) = text.split_once(' ') else {
        return text == "tomorrow";
    };
    (amount == "next" || amount.parse::<u32>().is_ok())
        && matches!(
            unit.trim_end_matches('s'),
            "day" | "week" | "month" | "year"
        )
}

pub fn is_netplan_key(key: &str) -> bool {
    NETPLAN_KEYS.contains(&key)
}

/// Why the value at `path` works all the same.
pub fn reason(rule: &Rule, path: &[&str], node: &Node) -> Option<&'static str> {
    if rule == &rules::DUPLICATE_ENTRY {
        return Some(WORKS);
    }
    if rule == &rules::MISSING_KEY {
        return (path == ["user"]).then_some("it amends the image's default user");
    }
    if rule == &rules::UNKNOWN_KEY {
        return match path {
            [
                "ethernets" | "bonds" | "bridges" | "vlans",
                _,
                "routes",
                ITEM,
                key,
            ] if is_netplan_key(key) => Some(NETPLAN),

            ["ssh_keys", "dsa_private" | "dsa_public" | "dsa_certificate"] => {
                Some("older releases install it, and later ones skip it")
            }
            ["ssh_svcname"] if matches!(node.as_str(), Some("ssh" | "sshd")) => {
                Some("boot ignores it, and knows the service's name")
            }
            ["users", ITEM, key] | ["user", key]
                if key.contains('-')
                    && [
                        "ssh_authorized_keys",
                        "ssh_redirect_user",
                        "no_create_home",
                        "no_user_group",
                        "no_log_init",
                        "plain_text_passwd",
                    ]
                    .contains(&&*key.replace('-', "_")) =>
            {
                Some("boot reads each `-` here as `_`")
            }
            [key] if NETPLAN_KEYS[..8].contains(key) => Some(NETPLAN),
            _ => None,
        };
    }
    if path.last() == Some(&"expiredate") && node.as_str().is_some_and(is_relative_date) {
        return Some("useradd takes such a date");
    }
    // `0644` in an argument list would arrive as `420`, and `1.10` as `1.1`.
    let keeps_its_text =
        matches!(node.value, Value::Int(_) | Value::Float(_)) && node.label() == node.span.text();
    let is_meant_mode = |number| {
        mode::is_usual(number, mode::Subject::File)
            || (node.span.bytes().starts_with(b"0") && (0..=0o7777).contains(&number))
    };
    let is_one_word = node.as_str().is_some_and(|text| {
        !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == ',')
    });
    let works = match path {
        ["write_files", ITEM, "permissions"] => node.as_int().is_some_and(is_meant_mode),
        ["runcmd" | "bootcmd", ITEM, ITEM]
        | ["packages", ITEM, ITEM]
        | ["password" | "hostname" | "final_message"] => keeps_its_text,
        ["fs_setup", ITEM, "partition"] => node.label().parse::<u32>().is_ok(),
        ["ssh_genkeytypes", ITEM] => node.as_str() == Some("dsa"),
        ["swap", "size" | "maxsize"] => node.as_str().is_some_and(is_size),
        ["power_state", "timeout"] => node.label().parse::<f64>().is_ok(),
        ["write_files", ITEM, "encoding"] => matches!(
            node.label().trim().to_lowercase().as_str(),
            "b64"
                | "base64"
                | "gz"
                | "gzip"
                | "gz+b64"
                | "gz+base64"
                | "gzip+b64"
                | "gzip+base64"
                | "text/plain"
                | "text"
                | "plain"
                | "utf-8"
                | ""
        ),
        ["ca_certs" | "ca-certs", "trusted"]
        | ["users", ITEM, "ssh_import_id"]
        | ["user", "ssh_import_id"]
            if node.as_str().is_some() =>
        {
            true
        }
        // One word stands for a list of one.
        [
            "packages"
            | "ssh_import_id"
            | "ssh_genkeytypes"
            | "ssh_fp_console_blacklist"
            | "ssh_key_console_blacklist",
        ]
        | ["growpart", "devices"]
            if node.is_null() || is_one_word =>
        {
            true
        }
        // These are passed over when they are empty.
        [
            "users",
            ITEM,
            "groups"
            | "gecos"
            | "shell"
            | "passwd"
            | "homedir"
            | "primary_group"
            | "ssh_authorized_keys"
            | "ssh-authorized-keys",
        ] if node.is_null() => true,
        _ if rule == &rules::INVALID_VALUE
            && node.is_hollow()
            && (node.is_list() || node.is_map())
            && path.last() != Some(&ITEM) =>
        {
            true
        }
        [
            "ethernets" | "bonds" | "bridges" | "vlans",
            _,
            "addresses",
            ITEM,
        ] if node.is_map() => return Some(NETPLAN),
        ["mounts", ITEM, ITEM] => keeps_its_text || node.is_null(),
        ["users", ITEM, "ssh_authorized_keys" | "ssh-authorized-keys"]
        | ["user", "ssh_authorized_keys"] => node.as_str().is_some(),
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
    works.then_some(WORKS)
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
