//! `#cloud-config-archive`: parts as a YAML list.

use crate::diagnostic::Severity;
use crate::diagnostic::{Report, rules};
use crate::payload::layer::Body;
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::payload::part::{Carrier, Header, PartHeaders};
use crate::source::Src;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::Dialect;

/// In any letter case, these never become headers.
const IGNORED_KEYS: [&str; 6] = [
    "content",
    "type",
    "filename",
    "content-type",
    "content-disposition",
    "number-attachments",
];

pub fn archive(opening: &mut Opening) -> Opened {
    let reading = opening.read_yaml(Dialect::PyYaml);
    let nested = match reading.documents.first() {
        Some(document) => entries(&document.root, opening),
        None => Vec::new(),
    };
    Opened {
        body: Body::Archive {
            reading,
            entries: Vec::new(),
        },
        nested,
    }
}

fn entries(root: &Node, opening: &mut Opening) -> Vec<Nested> {
    if !root.is_list() && !root.is_unknown() {
        let message = "an archive must be a list, so cloud-init ignores this one";
        opening.problems.add(
            &rules::ARCHIVE,
            &root.span,
            message,
            "start each entry with `- `",
        );
    }
    if !opening.admits_parts(root.items().len()) {
        return Vec::new();
    }
    let known = root
        .items()
        .iter()
        .filter(|item| !item.any(&Node::is_unknown));
    known
        .filter_map(|item| entry(item, opening.problems))
        .collect()
}

fn entry(entry: &Node, problems: &mut Report) -> Option<Nested> {
    let declared = entry.filled("type");
    if let Some(node) = declared
        && !node.as_str().is_some_and(|name| name.contains('/'))
    {
        fatal(
            node,
            "`type` is not a MIME type",
            "write it like `text/x-shellscript`",
            problems,
        );
        return None;
    }
    let part = PartHeaders {
        carrier: Carrier::Archive,
        declared: declared.map(|node| node.label().to_lowercase()),
        filename: entry.filled("filename").map(Node::label),
        headers: headers(entry, problems),
        span: entry.span_of("type").clone(),
    };
    Some(Nested::new(content(entry, problems)?, Form::Content(None)).in_part(part))
}

fn headers(entry: &Node, problems: &mut Report) -> Vec<Header> {
    let mut headers = Vec::new();
    for extra in entry.entries() {
        let name = match extra.name() {
            "content" | "type" | "filename" => continue,
            "launch-index" => "Launch-Index",
            name if name.eq_ignore_ascii_case("launch-index") => {
                let message = "cloud-init ignores this spelling in an archive, so every instance gets the entry";
                problems
                    .add(
                        &rules::LAUNCH_INDEX,
                        &extra.key.span,
                        message,
                        "write `launch-index`",
                    )
                    .severity(Severity::Warning);
                continue;
            }
            name if IGNORED_KEYS.contains(&name.to_lowercase().as_str()) => continue,
            name if extra.value.as_str().is_some() => name,
            _ => {
                let what = "this key becomes a header, and its value is not a string";
                fatal(
                    &extra.value,
                    what,
                    "quote the value, or remove the key",
                    problems,
                );
                continue;
            }
        };
        headers.push(Header {
            name: name.into(),
            value: extra.value.label(),
            span: extra.key.span.clone(),
        });
    }
    headers
}

fn content(entry: &Node, problems: &mut Report) -> Option<Src> {
    let given = entry.get("content");
    let content = given.unwrap_or(entry).known_content();
    match (&content, given) {
        (Some(_), _) => {}
        (None, Some(node)) => fatal(
            node,
            "`content` is not a string",
            "put it in a `|` block",
            problems,
        ),
        (None, None) => {
            let message = "this entry has no `content`, so it does nothing";
            problems.add(
                &rules::ARCHIVE,
                &entry.span,
                message,
                "add `content: |` and the text",
            );
        }
    }
    content
}

fn fatal(node: &Node, what: &str, help: &str, problems: &mut Report) {
    let message = format!("{what}, which stops cloud-init before any part applies");
    problems.add(&rules::ARCHIVE, &node.span, message, help);
}
