//! Strings in any YAML or JSON that start as only user-data does.

use super::attributes::USER_DATA_NAMES;
use super::site::{Host, Site};
use super::terraform_json::add_texts;
use crate::agent::header;
use crate::source::Span;
use crate::syntax::codec::base64;
use crate::syntax::doc::Node;

/// Juju takes these out, and runs them around its own commands.
const JUJU_KEYS: [&str; 2] = ["preruncmd", "postruncmd"];

pub fn sites(root: &Node, host: Host) -> Vec<Site> {
    let mut found = Vec::new();
    collect(root, "", host, &mut found);
    found
}

/// The values that Terraform marks in its raw state, and in what `terraform output -json` prints.
pub fn sensitive_values(node: &Node, found: &mut Vec<Span>) {
    let is_output = node.get("sensitive").and_then(Node::as_bool) == Some(true);
    let attributes = node
        .items_at("sensitive_attributes")
        .iter()
        .filter_map(|path| {
            let name = path.items().first()?.str_at("value")?;
            node.get("attributes")?.get(name)
        });
    if is_output && let Some(value) = node.get("value") {
        add_texts(value, found);
    }
    for value in attributes {
        add_texts(value, found);
    }
    node.children()
        .for_each(|child| sensitive_values(child, found));
}

fn collect(node: &Node, key: &str, host: Host, found: &mut Vec<Site>) {
    let is_script = USER_DATA_NAMES.contains(&key)
        && node
            .as_str()
            .is_some_and(|text| text.starts_with("#!/") && text.trim_end().contains('\n'));
    if is_script || starts_like_user_data(node, false) {
        let own_keys: &[&str] = if key == "cloudinit-userdata" {
            &JUJU_KEYS
        } else {
            &[]
        };
        found.push(Site {
            own_keys,
            ..Site::of_text(host, &node.span, node.content())
        });
    }
    node.items()
        .iter()
        .for_each(|item| collect(item, key, host, found));
    node.entries()
        .iter()
        .for_each(|entry| collect(&entry.value, entry.name(), host, found));
}

/// A header alone is more likely the first piece of something that is joined.
pub fn starts_like_user_data(node: &Node, is_base64: bool) -> bool {
    let Some(text) = node.as_str() else {
        return false;
    };
    let decoded = is_base64.then(|| base64::decode_start(text.as_bytes()));
    let start = decoded.as_deref().unwrap_or(text.as_bytes());
    let Some(end) = memchr::memchr(b'\n', start) else {
        return false;
    };
    let first = start[..end].trim_ascii_end();
    let is_header = first == b"#cloud-config" || header::type_of(first) == Some(header::JINJA);
    let is_mime = (first.starts_with(b"MIME-Version:")
        || first.starts_with(b"Content-Type: multipart/"))
        && (is_base64 || (text.contains("text/cloud-") || text.contains("text/x-shellscript")));
    (is_header || is_mime) && !start[end..].trim_ascii().is_empty()
}
