//! Whether a setting is known to do no harm, so that a fix may bring it to life unasked.

use crate::syntax::codec::base64;
use crate::syntax::doc::Node;
use crate::syntax::shell::harmless::{
    commands, file_content, is_inert_path, is_sensitive, package,
};

/// Whatever their values are.
const HARMLESS_KEYS: [&str; 18] = [
    "apt_pipelining",
    "byobu_by_default",
    "create_hostname_file",
    "final_message",
    "fqdn",
    "hostname",
    "keyboard",
    "locale",
    "locale_configfile",
    "manage_etc_hosts",
    "no_ssh_fingerprints",
    "ntp",
    "package_update",
    "package_upgrade",
    "prefer_fqdn_over_hostname",
    "preserve_hostname",
    "ssh_quiet_keygen",
    "timezone",
];

/// `value` is that of the top-level `key`, or one of the entries of `write_files`.
pub fn setting(key: &str, value: &Node) -> bool {
    if HARMLESS_KEYS.contains(&key) {
        return true;
    }
    match key {
        "packages" => !value
            .any(&|name| name.is_unknown() || name.as_str().is_some_and(|name| !package(name))),
        "runcmd" | "bootcmd" => script(value).is_some_and(|script| commands(&script)),
        "write_files" if value.is_list() => value.items().iter().all(file),
        "write_files" => file(value),
        _ => false,
    }
}

fn script(commands: &Node) -> Option<String> {
    let line = |item: &Node| {
        if item.is_list() {
            let quoted = |word: &Node| format!("'{}'", text(word).replace('\'', r"'\''"));
            return Some(Vec::from_iter(item.items().iter().map(quoted)).join(" "));
        }
        (!item.is_map()).then(|| text(item))
    };
    let lines: Option<Vec<String>> = commands.items().iter().map(line).collect();
    commands.is_list().then_some(lines?.join("\n"))
}

/// With a stand-in for each value that is not known.
fn text(scalar: &Node) -> String {
    scalar
        .content()
        .map_or_else(|| scalar.label(), |text| text.whole().text().into())
}

/// Any of its keys may be the misspelt one, so each value is held to be the path and the content.
fn file(entry: &Node) -> bool {
    let is_harmless = |value: &Node| {
        let text = text(value);
        let decoded = base64::decode_like_python(text.as_bytes()).unwrap_or_default();
        let is_gzip = crate::syntax::codec::gzip::has_magic(&decoded);
        let is_opaque = value.is_map() || is_gzip || value.tag().is_some();
        !is_opaque
            && !is_sensitive(&text)
            && (!text.starts_with('/') || is_inert_path(&text))
            && !opens_up(value.span.text().trim_matches(['\'', '"']))
            && file_content(&text)
            && file_content(&String::from_utf8_lossy(&decoded))
    };
    let has_known_path = entry
        .get("path")
        .is_none_or(|path| !path.is_unknown() && is_inert_path(&text(path)));
    entry.is_map() && has_known_path && entry.entries().iter().all(|one| is_harmless(&one.value))
}

/// A mode that lets anyone write, or has a special bit.
fn opens_up(text: &str) -> bool {
    u32::from_str_radix(text.trim_start_matches("0o"), 8).is_ok_and(|mode| mode & 0o7002 != 0)
}
