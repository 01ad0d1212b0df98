//! The tree of layers, and the merged config with the origin of each piece.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::{BOLD, DIM, MOST_ROWS, RED, paint, shown};
use crate::diagnostic::wording::{count, printable};
use crate::payload::{self, Layer};
use crate::source::{Source, Span};
use crate::syntax::codec::digest;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::secret::Mask;

/// The most that the merged view prints for people.
const MOST_LINES: usize = 5000;

pub fn tree(root: &Layer, payload: &Layer, mask: &Mask) -> String {
    let parts = payload::delivered(&[payload]);
    let order = payload::run_order(&parts);
    let numbers: HashMap<*const Layer, usize> = payload
        .parts()
        .into_iter()
        .map(std::ptr::from_ref)
        .zip(1..)
        .collect();
    let mut rows = vec![format!(
        "{}: {}",
        paint(BOLD, &shown(root.raw().file())),
        describe(root, None)
    )];
    branches(root, "", &numbers, mask, &mut rows);
    if !order.is_empty() {
        let names: Vec<_> = order
            .iter()
            .take(MOST_ROWS)
            .map(|&index| shown(parts[index].label()))
            .collect();
        rows.push(format!(
            "\nscripts run in this order: {}{}",
            names.join(", "),
            if order.len() > MOST_ROWS { ", …" } else { "" }
        ));
    }
    rows.join("\n") + "\n"
}

fn describe(layer: &Layer, number: Option<&usize>) -> String {
    let number = match number {
        Some(number) if layer.part().is_some() || layer.name().is_some() => format!("{number}. "),
        _ => String::new(),
    };
    let name = layer
        .name()
        .map(|name| paint(BOLD, &shown(name)) + "  ")
        .unwrap_or_default();
    let mut facts = vec![layer.kind().name().to_owned()];
    facts.extend(
        layer
            .configs()
            .first()
            .map(|config| format!("spec {}", config.spec)),
    );
    facts.extend(
        layer
            .template()
            .map(|template| format!("{} template", template.engine.name())),
    );
    facts.extend(
        layer
            .declared()
            .map(shown)
            .into_iter()
            .chain(layer.label.saved_as.map(|form| form.to_string())),
    );
    facts.extend(
        layer
            .part()
            .and_then(|part| part.merge_type())
            .map(|header| shown(&header.value)),
    );
    facts.push(count(layer.raw().len(), "byte"));
    facts.extend(layer.is_unchecked().then(|| "content not checked".into()));
    facts.extend(
        layer
            .problems
            .has_errors()
            .then(|| paint(RED, "has errors")),
    );
    format!("{number}{name}{}", facts.join(", "))
}

fn branches(
    layer: &Layer,
    margin: &str,
    numbers: &HashMap<*const Layer, usize>,
    mask: &Mask,
    rows: &mut Vec<String>,
) {
    let files = layer.files().iter().map(|file| {
        (
            format!(
                "{}  {}",
                shown(&mask.text(&file.name)),
                paint(DIM, &count(file.content.len(), "byte"))
            ),
            None,
        )
    });
    let remotes = layer.remotes().iter().map(|remote| {
        (
            format!(
                "{}  {}",
                shown(&mask.text(&remote.url)),
                paint(DIM, "not followed")
            ),
            None,
        )
    });
    let children = layer.children().iter().map(|child| {
        (
            describe(child, numbers.get(&std::ptr::from_ref(child))),
            Some(child),
        )
    });
    let total = layer.files().len() + layer.remotes().len() + layer.children().len();
    for (index, (row, child)) in files.chain(remotes).chain(children).enumerate() {
        if index >= MOST_ROWS || rows.len() >= 5 * MOST_ROWS {
            rows.push(format!(
                "{margin}└─ … and {} more; `--format json` lists all",
                total - index
            ));
            return;
        }
        let is_last = index + 1 == total;
        rows.push(format!(
            "{margin}{} {row}",
            if is_last { "└─" } else { "├─" }
        ));
        child.into_iter().for_each(|child| {
            branches(
                child,
                &format!("{margin}{}", if is_last { "   " } else { "│  " }),
                numbers,
                mask,
                rows,
            )
        });
    }
}

pub fn to_json(root: &Layer, payload: Option<&Layer>, mask: &Mask) -> Json {
    fn layer_json(layer: &Layer, mask: &Mask) -> Json {
        let files = layer
            .files()
            .iter()
            .map(|file| json!({"name": mask.text(&file.name), "bytes": file.content.len()}));
        json!({
            "kind": layer.kind().name(), "name": layer.name(), "bytes": layer.raw().len(), "files": files.collect::<Json>(),
            "not_followed": layer.remotes().iter().map(|remote| mask.text(&remote.url)).collect::<Json>(),
            "children": layer.children().iter().map(|child| layer_json(child, mask)).collect::<Json>(),
        })
    }
    let part = |(index, layer): (usize, &Layer)| {
        let is_profile = payload.is_some_and(|held| held.kind() == payload::Kind::Profile);
        let name = match layer.filename() {
            None if is_profile => layer.name(),
            name => name,
        };
        json!({
            "index": index, "filename": name, "content_type": layer.declared(), "kind": layer.kind().name(),
            "bytes": layer.raw().len(), "sha256": digest::sha256(layer.raw().bytes()),
        })
    };
    let delivered = payload::delivered(payload.as_slice());
    json!({
        "file": root.raw().file(),
        "parts": (1..).zip(payload.map(Layer::parts).unwrap_or_default()).map(part).collect::<Json>(),
        "script_order": payload::run_order(&delivered).into_iter().map(|index| delivered[index].name.clone()).collect::<Json>(),
        "layers": layer_json(root, mask),
    })
}

/// The config as YAML, with each top-level key and list item naming the part that it came from.
pub fn merged(config: &Node, payload: &Layer) -> String {
    let mut names: HashMap<*const Source, String> = HashMap::new();
    for part in payload::delivered(&[payload]) {
        let own = if part.part.is_none() && part.layer.name().is_none() {
            payload.raw().file()
        } else {
            part.label()
        };
        for layer in part.layer.all() {
            let name = match layer.name() {
                Some(name) if !std::ptr::eq(layer, part.layer) => name,
                _ => own,
            };
            names.insert(layer.source.whole().id().0, shown(name));
        }
    }
    let origin = |node: &Node| {
        let mut spans =
            std::iter::successors(Some(&node.span), |span: &&Span| span.source.origin.parent());
        spans.find_map(|span| names.get(&span.id().0)).cloned()
    };
    let text = yaml::write_annotated(
        config,
        &Layout {
            flow: yaml::Flow::Never,
            ..Layout::READABLE
        },
        &origin,
    );
    let mut lines: Vec<String> = text
        .lines()
        .take(MOST_LINES)
        .map(|line| {
            if line.len() > 2000 {
                shown(line)
            } else {
                printable(line)
            }
        })
        .collect();
    lines.extend(
        text.lines()
            .nth(MOST_LINES)
            .map(|_| "# … `--format json` prints the rest".into()),
    );
    lines.join("\n") + "\n"
}
