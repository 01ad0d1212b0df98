//! Secrets in user-data, which any process on the instance can read.

mod literal;

use std::collections::HashSet;
use std::ops::Range;

use crate::agent::heat;
use crate::diagnostic::{Report, rules};
use crate::payload::{Kind, Layer, Purpose};
use crate::source::Span;
use crate::syntax::doc::Node;
use crate::syntax::secret::{self, Kind as Secret};
use crate::syntax::template;
use literal::{Language, Literal};

const HELP: &str =
    "any process on the instance can read its user-data; fetch the secret from a store at boot";

pub fn check(layer: &Layer, report: &mut Report) {
    let mut authors = in_settings(layer);
    let lines: HashSet<usize> = authors.iter().map(|found| line_of(&found.span)).collect();
    let is_new = |found: &Literal| {
        found.kind == Secret::PrivateKey || !lines.contains(&line_of(&found.span))
    };
    let mut heats = Vec::new();
    if layer.kind() == Kind::HeatData {
        heats = in_text(layer);
    } else {
        authors.extend(in_text(layer).into_iter().filter(is_new));
    }
    for file in layer
        .files()
        .iter()
        .filter(|file| layer.template().is_none() || !file.content.is_built())
    {
        let whose = if heat::is_metadata_path(&file.name) {
            &mut heats
        } else {
            &mut authors
        };
        whose.extend(literal::find(
            &file.content,
            Language::of(&file.name, &file.content),
        ));
        if file.purpose == Purpose::VolumeKey {
            whose.push(Literal {
                span: file.holder.clone(),
                kind: Secret::Credential,
            });
        }
    }
    if let Some(first) = heats.first() {
        report.add(
            &rules::HEAT_CREDENTIALS,
            &first.span,
            "these are the credentials of Heat's agent",
            "treat the payload as a secret; `unpack --ignition --heat-metadata strip` removes them",
        );
    }
    for Literal { span, kind } in &authors {
        match kind {
            Secret::PrivateKey => {
                report.add(&rules::PRIVATE_KEY, span, "this is a private key", HELP)
            }
            Secret::Password => report.add(
                &rules::PLAIN_PASSWORD,
                span,
                "this is a password in plain text",
                format!("{HELP}, or use a hash"),
            ),
            Secret::Credential => report.add(
                &rules::CREDENTIAL,
                span,
                "this is a token, key or other credential",
                HELP,
            ),
            Secret::Sensitive => continue,
        };
    }
}

fn line_of(span: &Span) -> usize {
    span.written().position().0
}

/// A container's text is scanned as its parts.
fn has_own_text(layer: &Layer) -> bool {
    layer.kind().is_ignition() || (layer.children().is_empty() && !layer.kind().is_encoding())
}

/// The values that a config's own keys make secret.
fn in_settings(layer: &Layer) -> Vec<Literal> {
    if !has_own_text(layer) {
        return Vec::new();
    }
    let placed = layer
        .documents()
        .iter()
        .flat_map(|document| secret::by_place(&document.root));
    let literal = |(node, kind): (&Node, Secret)| {
        let text = node.label();
        // Such a word waits for a caller where it is a variable's default. Anywhere else it opens the machine.
        let is_default = node
            .span
            .written()
            .line()
            .bytes()
            .trim_ascii_start()
            .starts_with(b"default");
        let is_first_password = |value: &str| {
            !is_default && template::says_change_me(value) && value.contains(char::is_lowercase)
        };
        let is_real = |value: &str| {
            secret::is_plausible(value.as_bytes(), kind)
                && (!template::is_placeholder(value) || is_first_password(value))
        };
        // `chpasswd.list` has a `user:password` on each line.
        let has_real = text.lines().any(|line| {
            is_real(
                line.split_once(':')
                    .map_or(line, |(_, password)| password.trim_end()),
            )
        });
        Literal {
            span: node.span.clone(),
            kind: if has_real { kind } else { Secret::Sensitive },
        }
    };
    placed.map(literal).collect()
}

fn in_text(layer: &Layer) -> Vec<Literal> {
    if !has_own_text(layer) || secret::find(layer.source.bytes()).is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    // What is read in its own language is left out of the scan of the whole text.
    let mut read_apart: Vec<Range<usize>> = Vec::new();
    if layer.template().is_none() {
        read_apart.extend(layer.files().iter().map(|file| file.holder.range()));
        read_apart.extend(
            layer
                .children()
                .iter()
                .filter_map(|child| child.raw().origin.parent())
                .map(Span::range),
        );
    }
    let documents = layer.documents().iter();
    for command in documents
        .flat_map(|document| ["bootcmd", "runcmd"].map(|key| document.root.items_at(key)))
        .flatten()
    {
        let Some(text) = command.content() else {
            continue;
        };
        found.extend(literal::find(&text, Language::Shell));
        read_apart.push(command.span.written().range());
    }
    read_apart.sort_by_key(|range| range.start);
    let is_read_apart = |span: &Span| {
        let before = read_apart.partition_point(|range| range.start <= span.start());
        read_apart[..before]
            .last()
            .is_some_and(|range| range.contains(&span.start()))
    };
    let language = match layer.kind() {
        Kind::Script | Kind::Boothook | Kind::PartHandler | Kind::Foreign(_) | Kind::Unknown => {
            Language::of("", &layer.source)
        }
        _ => Language::Settings,
    };
    found.extend(
        literal::find(&layer.source, language)
            .into_iter()
            .filter(|found| !is_read_apart(&found.span)),
    );
    found
}
