//! Tells what bytes are from their content.

use super::kind::{Foreign, Kind};
use super::layer::Layer;
use crate::agent::{bottlerocket, butane, header, lxd, node_config, schema, windows, wrapper};
use crate::source::Src;
use crate::syntax::codec::{gzip, mime, text};
use crate::syntax::doc::Entry;
use crate::syntax::doc::{Node, json};

/// Keys that hardly occur in any YAML but cloud-config.
const TELLING_KEYS: [&str; 8] = [
    "runcmd",
    "bootcmd",
    "write_files",
    "ssh_authorized_keys",
    "package_update",
    "package_upgrade",
    "ssh_pwauth",
    "chpasswd",
];
pub const BUTANE_SECTIONS: [&str; 6] = [
    "storage",
    "systemd",
    "passwd",
    "ignition",
    "kernel_arguments",
    "boot_device",
];
const NETWORK_SECTIONS: [&str; 5] = ["ethernets", "bonds", "bridges", "vlans", "wifis"];

/// The kind that cloud-init's handler for `content_type` expects.
pub fn of_type(content_type: &str, bytes: &[u8]) -> Option<Kind> {
    Some(match content_type {
        header::CLOUD_CONFIG => Kind::CloudConfig,
        header::ARCHIVE => Kind::Archive,
        header::JSONP => Kind::Jsonp,
        header::INCLUDE | header::INCLUDE_ONCE => Kind::Include,
        header::BOOTHOOK => Kind::Boothook,
        header::PART_HANDLER => Kind::PartHandler,
        header::NODE_CONFIG => Kind::NODE_CONFIG,
        header::JINJA => {
            let mut rendered = bytes
                .trim_ascii_start()
                .split_inclusive(|&byte| byte == b'\n')
                .skip(1);
            let first = rendered.find(|line| {
                !line.trim_ascii().is_empty()
                    && !line.starts_with(b"{%")
                    && !line.starts_with(b"{#")
            });
            return first
                .and_then(header::type_of)
                .filter(|&inner| inner != header::JINJA)
                .and_then(|inner| of_type(inner, bytes));
        }
        _ if header::is_script(content_type) => Kind::Script,
        _ if header::is_gzip(content_type) => Kind::Gzip,
        _ => return None,
    })
}

pub struct Sniffed {
    pub kind: Kind,
    /// The document, if telling the kind took parsing it.
    pub json: Option<Node>,
}

/// What plain text looks like, before anything is decoded.
pub fn kind_of(source: &Src) -> Kind {
    sniff(source).kind
}

pub fn sniff(source: &Src) -> Sniffed {
    let bytes = source.bytes();
    let start = bytes.trim_ascii_start();
    let starts = |prefixes: &[&str]| {
        prefixes
            .iter()
            .any(|prefix| text::starts_with_ignoring_case(start, prefix))
    };
    let kind = match header::type_of(bytes) {
        _ if start.is_empty() => Kind::Empty,
        _ if gzip::has_magic(bytes) => Kind::Gzip,
        Some(content_type) => {
            of_type(content_type, bytes).unwrap_or_else(|| by_lines(source, FirstLine::JinjaHeader))
        }
        None if is_mime(start) => Kind::Mime,
        None if starts(&windows::STARTS) => Kind::Foreign(Foreign::WindowsScript),
        None if starts(&["{", "["]) => match json::parse(source) {
            Ok(document) => {
                return Sniffed {
                    kind: by_document(&document, bytes),
                    json: Some(document),
                };
            }
            Err(_) if starts(&["{"]) && text::contains(bytes, "\"ignition\"") => Kind::Ignition,
            Err(_)
                if wrapper::MARKS
                    .iter()
                    .any(|mark| text::contains(bytes, &format!("\"{mark}\""))) =>
            {
                Kind::Wrapper
            }
            Err(_) => by_lines(source, FirstLine::Content),
        },
        None => by_lines(source, FirstLine::Content),
    };
    Sniffed { kind, json: None }
}

fn is_mime(start: &[u8]) -> bool {
    let head = mime::Entity::parse(&start[..start.len().min(8192)]);
    head.header("MIME-Version").is_some()
        || head
            .content_type()
            .is_some_and(|declared| declared.starts_with("multipart/"))
}

fn by_document(document: &Node, bytes: &[u8]) -> Kind {
    let mapping = document.items().first().unwrap_or(document);
    let keys: Vec<&str> = mapping.entries().iter().map(|entry| entry.name()).collect();
    let is_ignition =
        |entry: &Entry| entry.name().eq_ignore_ascii_case("ignition") && entry.value.is_map();
    match document.str_at("ignition.version") {
        Some(version) if version.starts_with("2.") => Kind::IGNITION_2,
        _ if document.get("ignitionVersion").is_some() => Kind::IGNITION_2,
        _ if document.entries().iter().any(is_ignition) && !keys.contains(&"variant") => {
            Kind::Ignition
        }
        _ => by_keys(&keys, bytes),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum FirstLine {
    JinjaHeader,
    Content,
}

/// Goes by the keys at the start of lines, which also works for templates and broken YAML.
fn by_lines(source: &Src, first_line: FirstLine) -> Kind {
    let content = String::from_utf8_lossy(source.bytes());
    let lines = || {
        content
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty())
    };
    let Some(first) = lines().find(|line| !line.starts_with('#') && *line != "---") else {
        return by_header(&content, Kind::Unknown);
    };
    if bottlerocket::is_meant(lines().filter(|line| !line.starts_with('#'))) {
        return Kind::Foreign(Foreign::Bottlerocket);
    }
    // The keys of a list's items, or of a document that is indented as a whole, start further in.
    let margin = first.len() - first.trim_start_matches([' ', '-']).len();
    let keys: Vec<&str> = lines().filter_map(|line| key_of(line, margin)).collect();
    match by_keys(&keys, source.bytes()) {
        Kind::Unknown if first_line == FirstLine::JinjaHeader => by_header(
            content.split_once('\n').unwrap_or_default().1,
            Kind::Unknown,
        ),
        Kind::CloudConfig if first.trim_start().starts_with('-') => Kind::Unknown,
        kind @ (Kind::Unknown | Kind::CloudConfig) => by_header(&content, kind),
        kind => kind,
    }
}

fn key_of(line: &str, margin: usize) -> Option<&str> {
    let (indent, rest) = line.split_at_checked(margin)?;
    let key = rest
        .split_once(": ")
        .map_or(rest.trim_end().strip_suffix(':'), |(key, _)| Some(key))?;
    (indent.chars().all(|c| " -".contains(c)) && !key.starts_with([' ', '#', '-']))
        .then_some(key.trim_matches('"'))
}

/// A header that is damaged, or that comes after a comment or `---`.
fn by_header(content: &str, otherwise: Kind) -> Kind {
    let mut leading = content
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(20);
    let first = leading.clone().next().unwrap_or_default();
    let late = leading
        .by_ref()
        .take_while(|line| line.starts_with('#') || *line == "---")
        .find(|line| *line == "#cloud-config" || line.starts_with("#!/"));
    let damaged = if first == content.trim() {
        None
    } else {
        header::intended_by(first)
    };
    match damaged
        .or(late)
        .and_then(|prefix| header::type_of(prefix.as_bytes()))
    {
        Some(content_type) => of_type(content_type, content.as_bytes()).unwrap_or(otherwise),
        None => otherwise,
    }
}

fn by_keys(keys: &[&str], bytes: &[u8]) -> Kind {
    let has = |key: &str| keys.contains(&key);
    let any = |wanted: &[&str]| wanted.iter().any(|key| has(key));
    let mentions = |words: &[&str]| words.iter().any(|word| text::contains(bytes, word));
    let is_lxd_shape = any(&["config", "profiles", "expanded_config"])
        || (any(&lxd::TOP_LEVEL_KEYS) && keys.iter().any(|key| lxd::Data::of_key(key).is_some()));
    let known = keys
        .iter()
        .filter(|key| schema::is_top_level_key(key) && **key != "version")
        .count();
    if has("kind") && has("apiVersion") && node_config::is_first_object(bytes) {
        Kind::NODE_CONFIG
    } else if has("version")
        && has("tasks")
        && keys.len() == 2
        && mentions(&["task:", "\"task\""])
        && mentions(&[&windows::TASKS[..], &["frequency", "runAs"]].concat())
    {
        Kind::Foreign(Foreign::Ec2Launch)
    } else if any(&wrapper::MARKS)
        || (has("user_data") && has("id"))
        || (has("kind") && has("apiVersion") && mentions(&["Secret"]))
    {
        Kind::Wrapper
    } else if (has("variant") && (any(&BUTANE_SECTIONS) || mentions(&butane::VARIANTS)))
        || (has("version") && any(&BUTANE_SECTIONS[1..]))
    {
        Kind::Butane
    } else if is_lxd_shape
        && !has("version")
        && (any(&["devices", "used_by", "storage_pools"])
            || mentions(&[
                "cloud-init.",
                "cloud-init:",
                "user.user",
                "user.vendor",
                "user.network",
            ]))
    {
        Kind::Lxd
    } else if any(&NETWORK_SECTIONS)
        || (keys == ["network"]
            && mentions(&["version", "config"])
            && mentions(&[
                "ethernets",
                "bonds",
                "bridges",
                "vlans",
                "wifis",
                "renderer",
                "type",
                "disabled",
            ]))
        || (keys.len() == 2 && has("version") && has("config") && mentions(&["type"]))
    {
        Kind::NetworkConfig
    } else if known > 0
        && (known * 2 > keys.len() || (any(&TELLING_KEYS) && known * 2 >= keys.len()))
    {
        Kind::CloudConfig
    } else {
        Kind::Unknown
    }
}

pub fn has_telling_key(content: &str) -> bool {
    let mut keys = content.lines().filter_map(|line| key_of(line, 0));
    keys.any(|key| TELLING_KEYS.contains(&key))
}

/// Whether a file met in a directory is user-data, as opposed to a file that only starts like it.
pub fn is_user_data(layer: &Layer) -> bool {
    let first_line = || layer.source.first_line().text().trim().to_owned();
    match layer.kind() {
        Kind::Unknown | Kind::Empty => false,
        Kind::Base64 | Kind::Gzip | Kind::Wrapper | Kind::Seed => {
            layer.children().iter().any(is_user_data)
        }
        Kind::Mime => {
            layer.children().iter().any(is_user_data)
                || text::contains(layer.source.bytes(), "#cloud-config")
        }
        // C's `#include <…>` and Rust's `#![…]`.
        Kind::Include => !first_line().contains(['<', '"']),
        Kind::Script => layer.content_type().is_some() && !first_line().starts_with("#!["),
        Kind::CloudConfig if layer.content_type().is_none() => {
            let content = layer.source.whole().text().into_owned();

            // An image's own `cloud.cfg.d/*.cfg` needs no header.
            by_header(&content, Kind::Unknown) == Kind::CloudConfig
                || (has_telling_key(&content) && !layer.source.file().ends_with(".cfg"))
        }
        _ => true,
    }
}
