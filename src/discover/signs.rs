//! The words and first lines that give user-data away, in any host.

use super::attributes::USER_DATA_NAMES;
use crate::agent::header;
use crate::diagnostic::{Report, rules};
use crate::source::Src;
use crate::syntax::codec::base64;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::Node;

/// A file that has none of these is not parsed.
const MARKS: &[&str] = &[
    "UserData",
    "userData",
    "userdata",
    "K3sCommands",
    "user_data",
    "user-data",
    "custom_data",
    "#cloud-config",
    "template: jinja",
    "MIME-Version",
    "customData",
    "cloudInit",
    "startup-script",
    "kind: Kubeadm",
    "KubeadmCommands",
    "kubeadmConfigSpec",
    "vendor-data",
    "cloud-init:",
    "cloud_init:",
    "kind: RKE2",
    "BootstrapCommand",
    "\nprovision:",
    "MachineConfig",
    "heat_template_version",
    "AWSTemplateFormatVersion",
    "terraform_version",
];

pub fn mentions_user_data(text: &[u8]) -> bool {
    MARKS.iter().any(|mark| contains(text, mark))
}

pub fn has_user_data_key(text: &[u8]) -> bool {
    let is_key = |line: &str| {
        let key = line
            .split_once(':')
            .map_or("", |(key, _)| key.trim_matches([' ', '-', '"']));
        key.eq_ignore_ascii_case("userdata")
            || USER_DATA_NAMES.contains(&key)
            || key.ends_with("KubeadmCommands")
            || key.ends_with("RKE2Commands")
    };
    contains(text, "#cloud-config")
        || contains(text, "\nkind: KubeadmCon")
        || String::from_utf8_lossy(text).lines().any(is_key)
}

/// Whether a key, or the code before a string, calls it user-data.
pub fn names_user_data(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['-', '_', '.'], "");
    [
        "userdata",
        "customdata",
        "vendordata",
        "cloudinit",
        "cloudconfig",
        "startupscript",
    ]
    .iter()
    .any(|word| letters.contains(word))
}

pub fn starts_like_user_data(node: &Node, is_base64: bool) -> bool {
    let text = node.as_str().unwrap_or_default().as_bytes();
    if !is_base64 {
        return has_header_and_more(text);
    }
    let start = base64::decode_start(text);
    has_header_and_more(&start)
        || start.starts_with(b"MIME-Version:")
        || start.starts_with(b"Content-Type: multipart/")
}

/// A header alone is more likely the first piece of something that is joined.
pub fn has_header_and_more(text: &[u8]) -> bool {
    let Some(end) = memchr::memchr(b'\n', text) else {
        return false;
    };
    let first = text[..end].trim_ascii_end();
    let is_header = first == b"#cloud-config" || header::type_of(first) == Some(header::JINJA);
    let is_mime = (first.starts_with(b"MIME-Version:")
        || first.starts_with(b"Content-Type: multipart/"))
        && (contains(text, "text/cloud-") || contains(text, "text/x-shellscript"));
    (is_header || is_mime) && !text[end..].trim_ascii().is_empty()
}

/// A playbook may have a `#!` line too.
pub fn is_script(text: &[u8]) -> bool {
    let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    line.starts_with(b"#!") && !contains(line, "ansible-playbook")
}

/// Whether a file that cannot be read has the marks of a merge conflict, which is then reported.
pub fn report_conflict(source: &Src, report: &mut Report) -> bool {
    let find = |mark: &str| memchr::memmem::find(source.bytes(), mark.as_bytes());
    let Some((start, _)) = find("\n<<<<<<< ").zip(find("\n>>>>>>> ")) else {
        return false;
    };
    let message = "a merge conflict is left here, so the file cannot be read";
    report.add(
        &rules::HOST_TEMPLATE,
        &source.span(start + 1..start + 8),
        message,
        "keep one side, and remove the marks",
    );
    true
}
