//! Strings in any YAML or JSON that start as only user-data does.

use super::attributes::USER_DATA_NAMES;
use super::context::Context;
use super::program;
use super::signs::{
    has_header_and_more, has_user_data_key, names_user_data, starts_like_user_data,
};
use super::site::{Host, Site, SitePart};
use super::terraform_json::add_texts;
use crate::payload;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::codec::{base64, text};
use crate::syntax::doc::Node;
use crate::syntax::shell;

/// Juju takes these out, and runs them around its own commands.
const JUJU_KEYS: [&str; 2] = ["preruncmd", "postruncmd"];

/// Those of Cluster API that hold user-data, in the path of a JSON patch.
const PATCHED_FIELDS: [&str; 3] = [
    "KubeadmCommands",
    "RKE2Commands",
    "/kubeadmConfigSpec/files",
];

pub fn sites(documents: &[Node], context: &mut Context) -> Vec<Site> {
    let mut found = Vec::new();
    for root in documents {
        sensitive_values(root, &mut context.sensitive);
        // Nobody writes user-data into JSON of no known kind by hand.
        if root.span.is_in_json() || root.span.bytes().starts_with(b"[") {
            root.span.source.whole().mark_read_only();
        }
        found.extend(lima(root));
        found.extend(strings(root, Host::Other, context));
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
        let text = script.content()?;
        let line = text.first_line().text().into_owned();
        let is_shell = shell::interpreter(&line).is_none_or(|name| name.ends_with("sh"));
        // Lima's own script calls it, with variables set.
        let part = if is_shell {
            SitePart::commands(&text)
        } else {
            text.into()
        };
        Some(Site::new(Host::Other, &script.span, vec![part]).drafted())
    };
    scripts.filter_map(site).collect()
}

pub fn strings(root: &Node, host: Host, context: &mut Context) -> Vec<Site> {
    let (mut found, mut waiting) = (Vec::new(), vec![("", root)]);
    while let Some((key, node)) = waiting.pop() {
        found.extend(in_value(key, node, host, context));
        waiting.extend(node.items().iter().rev().map(|item| (key, item)));
        waiting.extend(
            node.entries()
                .iter()
                .rev()
                .map(|entry| (entry.name(), &entry.value)),
        );
    }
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

fn in_value(key: &str, node: &Node, host: Host, context: &mut Context) -> Vec<Site> {
    // A chart's values, which it puts into Cluster API's objects.
    if key.ends_with("KubeadmCommands") && node.items().iter().any(|item| item.as_str().is_some()) {
        return vec![
            Site::new(
                host,
                &node.span,
                vec![SitePart::of_commands(node.items(), &node.span)],
            )
            .drafted(),
        ];
    }
    if node.as_str().is_none() && !node.is_unknown() {
        return Vec::new();
    }
    let Some(content) = node.content() else {
        return Vec::new();
    };
    let text = content.bytes().trim_ascii();
    let site = |text| vec![Site::of_text(host, &node.span, text).passed_on()];
    // A playbook looks its text up, or takes it from a variable.
    if USER_DATA_NAMES.contains(&key) && (text.starts_with(b"{{") || text.starts_with(b"{%")) {
        return match looked_up(text, context) {
            Some(file) if text::contains(text, "template") => {
                vec![Site::of_text(host, &node.span, file).drafted()]
            }
            Some(file) => site(file),
            None => site(super::text::unknown(&node.span)),
        };
    }
    if key == "cloudinit-userdata" {
        return site(without_jujus_keys(&content));
    }
    let is_named = names_user_data(key) && !key.starts_with(['#', '$']);
    let is_script = (text.starts_with(b"#!/") && text.contains(&b'\n'))
        || (is_named && base64::decode_start(text).starts_with(b"#!/bin/"));
    if has_header_and_more(text)
        || (is_named && (is_script || starts_like_user_data(node, true)))
        || (USER_DATA_NAMES.contains(&key) && node.is_unknown())
    {
        return site(content);
    }
    // Multipass, for one, adds the header itself.
    if is_named
        && text.contains(&b'\n')
        && content.text().is_some_and(payload::has_telling_key)
        && !has_user_data_key(text)
    {
        let config = super::text::under_header("#cloud-config\n", &content);
        return vec![Site::of_text(host, &node.span, config).drafted()];
    }
    if is_named && let Some(file) = program::named_file(&content.whole().text(), context) {
        return site(file);
    }
    if text::contains(text, "<<") && text::contains(text, "\n#cloud-config") {
        return Vec::from_iter(
            program::in_shell(&content, context)
                .into_iter()
                .map(|site| Site { host, ..site }),
        );
    }
    if key == "path"
        && PATCHED_FIELDS
            .iter()
            .any(|field| text::contains(text, field))
    {
        return vec![Site::unread(
            host,
            &node.span,
            "it is a patch, which is whole only once it is applied",
        )];
    }
    if text.contains(&b'\n') && has_user_data_key(text) {
        context.nested.push(content.clone());
    }
    Vec::new()
}

/// The file of Ansible's `lookup('template', 'NAME')`, from a playbook or from a role's tasks.
fn looked_up(expression: &[u8], context: &mut Context) -> Option<Src> {
    let words = Vec::from_iter(str::from_utf8(expression).ok()?.split(['\'', '"']));
    let [call, plugin, _, name, end] = words[..] else {
        return None;
    };
    let folder = match plugin.trim_start_matches("ansible.builtin.") {
        "template" => "templates",
        "file" => "files",
        _ => return None,
    };
    if !call.ends_with("lookup(") || !end.trim_start().starts_with(')') {
        return None;
    }
    [format!("{folder}/"), format!("../{folder}/"), String::new()]
        .iter()
        .find_map(|start| context.read(&format!("{start}{name}")))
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
