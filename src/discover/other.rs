//! Strings in any YAML or JSON that start as only user-data does.

use super::attributes::USER_DATA_NAMES;
use super::context::Context;
use super::site::{Host, Site};
use super::terraform_json::add_texts;
use crate::agent::header;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::codec::{base64, text};
use crate::syntax::doc::Node;

/// Juju takes these out, and runs them around its own commands.
const JUJU_KEYS: [&str; 2] = ["preruncmd", "postruncmd"];

pub fn sites(documents: &[Node], context: &mut Context) -> Vec<Site> {
    let mut found = Vec::new();
    for root in documents {
        sensitive_values(root, &mut context.sensitive);
        // Nobody writes user-data into JSON of no known kind by hand.
        if root.span.is_in_json() || root.span.bytes().starts_with(b"[") {
            root.span.source.whole().mark_read_only();
        }
        found.extend(strings(root, Host::Other));
    }
    found
}

pub fn strings(root: &Node, host: Host) -> Vec<Site> {
    let mut found = Vec::new();
    collect(root, "", host, &mut found);
    found
}

/// The values that Terraform marks in its raw state, and in what `terraform output -json` prints.
fn sensitive_values(node: &Node, found: &mut Vec<Span>) {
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
    if (is_script || starts_like_user_data(node, false))
        && let Some(mut text) = node.content()
    {
        if key == "cloudinit-userdata" {
            text = without_jujus_keys(&text);
        }
        found.push(Site::of_text(host, &node.span, text).passed_on());
    }
    node.items()
        .iter()
        .for_each(|item| collect(item, key, host, found));
    node.entries()
        .iter()
        .for_each(|entry| collect(&entry.value, entry.name(), host, found));
}

fn without_jujus_keys(config: &Src) -> Src {
    let mut builder = TextBuilder::new(&config.whole(), Quoting::Verbatim);
    let mut from = 0;
    for (start, line) in text::lines(config.text().unwrap_or_default()) {
        if let Some((key, _)) = line
            .split_once(':')
            .filter(|(key, _)| JUJU_KEYS.contains(key))
        {
            builder.copy(&config.span(from..start));
            from = start + key.len();
            builder.hole(key, &config.span(start..from));
        }
    }
    builder.copy(&config.span(from..config.len()));
    builder.finish()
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
