//! Secrets in user-data, which any process on the instance can read.

use std::collections::HashSet;

use crate::diagnostic::{Report, rules};
use crate::format::heat;
use crate::payload::{Kind, Layer, Purpose};
use crate::secret::{self, Kind as Secret};
use crate::source::{Span, Src};

const HELP: &str =
    "any process on the instance can read its user-data; fetch the secret from a store at boot";

/// Each secret of a layer and its files, and whether Heat put it there.
fn find(layer: &Layer) -> Vec<(Span, Secret, bool)> {
    let scan = |source: &Src, is_heats: bool| {
        secret::find(source.bytes())
            .into_iter()
            .map(|(range, kind)| (source.span(range), kind, is_heats))
            .collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    let mut placed = Vec::new();
    layer
        .documents()
        .iter()
        .filter(|_| layer.children().is_empty() || layer.kind().is_ignition())
        .for_each(|document| secret::by_place(&document.root, &mut placed));
    for (node, kind) in placed {
        let text = node.label();
        let is_generated = text
            .lines()
            .all(|line| line.ends_with("RANDOM") || line.ends_with(":R") || line.contains(":$"));
        let is_plain =
            !text.starts_with(['$', '!', '*', '<', '/']) && !is_generated && !text.is_empty();
        found.push((
            node.span.clone(),
            if is_plain { kind } else { Secret::Sensitive },
            false,
        ));
    }
    let placed: HashSet<_> = found
        .iter()
        .map(|(span, ..)| span.written().position().0)
        .collect();
    // A container's text is scanned as its parts, and a config's data URLs as its files.
    if layer.kind().is_ignition() || (layer.children().is_empty() && !layer.kind().is_encoding()) {
        let mut holders: Vec<_> = layer
            .files()
            .iter()
            .map(|file| file.holder.range())
            .collect();
        holders.extend(
            layer
                .children()
                .iter()
                .filter_map(|child| child.raw().origin.parent())
                .map(Span::range),
        );
        holders.sort_by_key(|holder| holder.start);
        let is_held = |span: &Span| {
            let before = holders.partition_point(|holder| holder.start <= span.start());
            layer.template().is_none() && before > 0 && holders[before - 1].contains(&span.start())
        };
        for (span, kind, is_heats) in scan(&layer.source, layer.kind() == Kind::HeatData) {
            let is_comment = || {
                layer.source.bytes()[layer.source.line(span.position().0)]
                    .trim_ascii_start()
                    .starts_with(b"#")
            };
            let is_reported_elsewhere = is_held(&span)
                || (kind != Secret::PrivateKey && placed.contains(&span.written().position().0))
                || is_comment();
            found.push((
                span,
                if is_reported_elsewhere {
                    Secret::Sensitive
                } else {
                    kind
                },
                is_heats,
            ));
        }
    }
    for file in layer
        .files()
        .iter()
        .filter(|file| layer.template().is_none() || !file.content.is_built())
    {
        found.extend(scan(&file.content, heat::is_metadata_path(&file.name)));
        found.extend(
            (file.purpose == Purpose::VolumeKey)
                .then(|| (file.holder.clone(), Secret::Credential, false)),
        );
    }
    found
}

pub fn check(layer: &Layer, report: &mut Report) {
    let mut has_heat_note = false;
    for (span, kind, is_heats) in find(layer) {
        match kind {
            Secret::Sensitive => {}
            _ if is_heats && std::mem::replace(&mut has_heat_note, true) => {}
            _ if is_heats => {
                _ = report.add(
                    &rules::HEAT_CREDENTIALS,
                    &span,
                    "these are the credentials of Heat's agent",
                    "treat the payload as a secret; `unpack --ignition --heat-metadata strip` removes them",
                )
            }
            Secret::PrivateKey => _ = report.add(&rules::PRIVATE_KEY, &span, "this is a private key", HELP),
            Secret::Password => {
                _ = report.add(
                    &rules::PLAIN_PASSWORD,
                    &span,
                    "this is a password in plain text",
                    format!("{HELP}, or use a hash"),
                )
            }
            Secret::Credential => {
                _ = report.add(&rules::CREDENTIAL, &span, "this is a token, key or other credential", HELP)
            }
        }
        report.secrets.push(span);
    }
}

/// Notes the secrets of `root` for masking, in a report that did not come from the checks.
pub fn hide_secrets(root: &Layer, report: &mut Report) {
    report
        .secrets
        .extend(root.all().into_iter().flat_map(find).map(|(span, ..)| span));
}
