//! Strings in any YAML or JSON that start as only user-data does.

use super::attributes::USER_DATA_NAMES;
use super::context::Context;
use super::site::{Host, Site, SitePart};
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
        found.extend(lima(root));
        found.extend(strings(root, Host::Other));
    }
    found
}

/// Lima puts each of these on its seed, and has cloud-init run it.
fn lima(root: &Node) -> Vec<Site> {
    let is_limas = root.get("images").or(root.get("base")).is_some();
    let steps = if is_limas {
        root.items_at("provision")
    } else {
        &[]
    };
    let scripts = steps.iter().filter_map(|step| step.filled("script"));
    let site = |script: &Node| {
        Some(
            Site::new(
                Host::Other,
                &script.span,
                vec![SitePart::script(script.content()?)],
            )
            .drafted(),
        )
    };
    scripts.filter_map(site).collect()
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
    let is_named = names_user_data(key) && !key.starts_with(['#', '$']);
    let content = node.is_unknown().then(|| node.content()).flatten();
    let text = node
        .as_str()
        .or(content.as_ref().and_then(|text| text.text()))
        .unwrap_or_default()
        .trim();
    let is_script = text.starts_with("#!/") && text.contains('\n');
    // A playbook looks its text up, or takes it from a variable.
    let is_filled_in =
        USER_DATA_NAMES.contains(&key) && (text.starts_with("{{") || node.is_unknown());
    if ((is_named && is_script)
        || is_filled_in
        || has_header_and_more(text.as_bytes())
        || (is_named && starts_like_user_data(node, true)))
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
        && (text::contains(text, "text/cloud-") || text::contains(text, "text/x-shellscript"));
    (is_header || is_mime) && !text[end..].trim_ascii().is_empty()
}
