//! `#cloud-config-archive`: parts as a YAML list.

use super::layer::{Carrier, Layer, Part};
use super::parse::Parser;
use crate::diagnostic::{Report, rules};
use crate::doc::Node;
use crate::doc::yaml::Dialect;
use crate::source::Src;

impl Parser<'_> {
    pub(super) fn archive(&mut self, layer: &mut Layer) {
        self.read_yaml(layer, Dialect::PyYaml);
        let Some(root) = layer.document().cloned() else {
            return;
        };
        if !root.is_list() && !root.is_unknown() {
            layer.problems.add(
                &rules::ARCHIVE,
                &root.span,
                "an archive must be a list, so cloud-init ignores this one",
                "start each entry with `- `",
            );
        }
        if let Err(limit) = self.budget.spend_parts(root.items().len()) {
            return self.over(layer, limit);
        }
        for entry in root
            .items()
            .iter()
            .filter(|entry| !entry.any(&Node::is_unknown))
        {
            if let Some((content, part)) = archive_entry(entry, &mut layer.problems) {
                layer.children.push(Layer {
                    name: part.filename.clone(),
                    ..self.layer(&content, Some(part), None)
                });
            }
        }
    }
}

fn archive_entry(entry: &Node, problems: &mut Report) -> Option<(Src, Part)> {
    let mut fatal = |node: &Node, what: &str, help: &str| {
        problems.add(
            &rules::ARCHIVE,
            &node.span,
            format!("{what}, which stops cloud-init before any part applies"),
            help,
        );
    };
    let content = if entry.is_map() {
        entry.get("content")
    } else {
        Some(entry)
    };
    let declared = entry.filled("type");
    if let Some(node) =
        declared.filter(|node| !node.as_str().is_some_and(|name| name.contains('/')))
    {
        fatal(
            node,
            "`type` is not a MIME type",
            "write it like `text/x-shellscript`",
        );
        return None;
    }
    let mut headers = Vec::new();
    for extra in entry
        .entries()
        .iter()
        .filter(|extra| !matches!(extra.name(), "content" | "type" | "filename"))
    {
        match extra.name() {
            "launch-index" => headers.push((
                "Launch-Index".into(),
                extra.value.label(),
                extra.key.span.clone(),
            )),
            name if extra.value.as_str().is_some() => {
                headers.push((name.into(), extra.value.label(), extra.key.span.clone()))
            }
            _ => fatal(
                &extra.value,
                "this key becomes a header, and its value is not a string",
                "quote the value, or remove the key",
            ),
        }
    }
    let Some(content) = content.and_then(Node::known_content) else {
        match content.filter(|_| entry.is_map()) {
            Some(node) => fatal(node, "`content` is not a string", "put it in a `|` block"),
            None => {
                problems.add(
                    &rules::ARCHIVE,
                    &entry.span,
                    "this entry has no `content`, so it does nothing",
                    "add `content: |` and the text",
                );
            }
        }
        return None;
    };
    let (filename, span) = (
        entry.filled("filename").map(Node::label),
        entry.span_of("type").clone(),
    );
    Some((
        content,
        Part {
            carrier: Carrier::Archive,
            declared: declared.map(|node| node.label().to_lowercase()),
            filename,
            headers,
            span,
        },
    ))
}
