//! The values of a config that are secret because of where they stand.

use super::file_names::is_secret_file;
use super::mask::hidden_ranges;
use super::names::{Kind, is_keyword, kind_of_name, may_name_a_secret};
use crate::syntax::doc::{Node, Style, Value};

fn is_scalar(node: &Node) -> bool {
    matches!(
        node.value,
        Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::BigInt(_) | Value::Timestamp(_)
    )
}

fn each<'a>(node: &'a Node, visit: &mut impl FnMut(&'a Node)) {
    visit(node);
    for inner in node.children() {
        each(inner, visit);
    }
}

pub fn by_place(root: &Node) -> Vec<(&Node, Kind)> {
    let mut found = Vec::new();
    each(root, &mut |node| {
        for entry in node
            .entries()
            .iter()
            .filter(|entry| is_scalar(&entry.value))
        {
            found.extend(kind_of_name(entry.name().as_bytes()).map(|kind| (&entry.value, kind)));
        }
    });
    if let Some(list) = root.at("chpasswd.list") {
        found.extend(
            list.items()
                .iter()
                .chain([list])
                .filter(|node| is_scalar(node))
                .map(|node| (node, Kind::Password)),
        );
    }
    found
}

/// Those, and whatever else its place may make a secret.
pub fn hidden_by_place(root: &Node) -> Vec<&Node> {
    let mut hidden: Vec<&Node> = by_place(root).into_iter().map(|(node, _)| node).collect();
    if let Some(list) = root.at("chpasswd.list") {
        each(list, &mut |node| hidden.push(node));
    }
    hidden.extend(root.get("chpasswd"));
    each(root, &mut |node| {
        if node.str_at("path").is_some_and(is_secret_file) {
            let parts = node.items_at("append").iter().chain(node.get("contents"));
            let contents = parts.flat_map(|part| ["inline", "source"].map(|key| part.get(key)));
            let is_script =
                |content: &&Node| content.as_str().is_some_and(|text| text.starts_with("#!"));
            hidden.extend(
                contents
                    .chain([node.get("content")])
                    .flatten()
                    .filter(|content| !is_script(content)),
            );
        }
        for entry in node
            .entries()
            .iter()
            .filter(|entry| may_name_a_secret(entry.name().as_bytes()))
        {
            // In braces, YAML takes it for a key.
            if entry.value.style == Style::Flow {
                let alone = entry
                    .value
                    .entries()
                    .iter()
                    .filter(|inner| inner.value.is_null());
                hidden.extend(alone.map(|inner| &inner.key));
            }
            hidden.extend(
                entry
                    .value
                    .items()
                    .iter()
                    .chain([&entry.value])
                    .filter(|value| !is_keyword(value.label().as_bytes())),
            );
        }
        let headers = node
            .items_at("httpHeaders")
            .iter()
            .chain(node.items_at("http_headers"));
        hidden.extend(headers.filter_map(|header| header.get("value")));
        if node
            .str_at("name")
            .is_some_and(|name| may_name_a_secret(name.as_bytes()))
        {
            hidden.extend(node.get("value"));
        }
        hidden.extend(secret_arguments(node.items()));
    });
    hidden.retain(|node| is_scalar(node) || matches!(node.value, Value::Bytes(_)));
    hidden
}

/// The values of Butane's `local` that name a secret file.
pub fn local_files(root: &Node) -> Vec<&Node> {
    let mut names = Vec::new();
    each(root, &mut |node| names.extend(node.get("local")));
    names.retain(|name| name.as_str().is_some_and(is_secret_file));
    names
}

/// The words of a command that only the words before them show to be secrets.
fn secret_arguments(words: &[Node]) -> Vec<&Node> {
    if words.len() < 2 || !words.iter().all(is_scalar) {
        return Vec::new();
    }
    let texts: Vec<String> = words.iter().map(Node::label).collect();
    let ranges = hidden_ranges(texts.join(" ").as_bytes());
    let (mut found, mut start) = (Vec::new(), 0);
    for (word, text) in words.iter().zip(&texts) {
        let next = ranges.get(ranges.partition_point(|range| range.start < start));
        if next.is_some_and(|range| range.start < start + text.len())
            && hidden_ranges(text.as_bytes()).is_empty()
        {
            found.push(word);
        }
        start += text.len() + 1;
    }
    found
}
