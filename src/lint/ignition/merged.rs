//! The Ignition config that the engine ends up with, once fragments and children are merged.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::agent::ignition::resource::{self, Resource};
use crate::agent::ignition::validate::{Validator, validate};
use crate::agent::ignition::{Config, fields, url};
use crate::diagnostic::{ConfigRole, Report, Setting, Severity, Words, rules};
use crate::payload::{Kind, Layer, Resolved};
use crate::source::limits::Budget;
use crate::syntax::codec::gzip;
use crate::syntax::doc::Node;

/// For rules about a merged config, any piece of which may have been written in Butane.
pub fn in_authors_words(layers: &[&Layer]) -> Setting {
    let in_butane = layers.iter().filter(|layer| layer.kind() == Kind::Butane);
    let documents = in_butane.flat_map(|layer| layer.documents());
    let sources = documents.map(|document| document.root.span.source.id());
    Setting {
        words: Words::RespelledIn(Rc::new(sources.collect()), fields::in_butane_words),
        ..Setting::default()
    }
}

pub fn check_merged(layers: &[&Layer], resolved: &Resolved, report: &mut Report) {
    let config = &resolved.config;
    let all = layers.iter().flat_map(|layer| layer.all());
    let contributors: Vec<&Config> = all.filter_map(|layer| layer.configs().first()).collect();
    if contributors.len() > 1 {
        inherited(config, &contributors, report);
        invalid_result(config, report);
    }
    // A child that we cannot see may still complete what is missing.
    if resolved.is_complete {
        fetches(&config.root, report);
    }
}

/// Errors that no config has by itself.
fn invalid_result(config: &Config, report: &mut Report) {
    let mut merged = Report::new(Setting {
        role: ConfigRole::Merged,
        ..report.setting().clone()
    });
    validate(config, Validator::Ignition, &mut merged);
    let mut known = HashSet::new();
    for found in report.diagnostics() {
        if found.severity == Severity::Error {
            known.insert(found.span.id());
            known.extend(found.related.iter().map(|(span, _)| span.id()));
        }
    }
    report.copy_from(&merged, |found| {
        found.severity == Severity::Error && !known.contains(&found.span.id())
    });
}

/// A resource merges field by field, so a new source keeps the old one's compression, hash and headers.
fn inherited(config: &Config, contributors: &[&Config], report: &mut Report) {
    const KEYS: [&str; 3] = ["compression", "verification.hash", "httpHeaders"];
    let resources = contributors
        .iter()
        .flat_map(|config| resource::all(&config.root));
    let own_sources: HashMap<_, _> = resources
        .flat_map(|found| {
            KEYS.map(|key| Some((found.node.at(key)?.span.id(), found.node.get("source"))))
        })
        .flatten()
        .collect();
    let mut budget = Budget::default();
    for Resource { role, node, .. } in resource::all(&config.root) {
        let Some(source) = node.get("source").filter(|source| !source.is_unknown()) else {
            continue;
        };
        for (key, value) in KEYS
            .iter()
            .filter_map(|key| Some((*key, node.filled(key)?)))
            .filter(|(_, value)| !Rc::ptr_eq(&value.span.source, &source.span.source))
        {
            let was_for_other = own_sources
                .get(&value.span.id())
                .copied()
                .flatten()
                .is_some_and(|own| !own.same(source));
            let (severity, help) = match (key, resource::content(node, &mut budget)) {
                ("compression", Some(Err(gzip::Error::Damaged(_)))) => (
                    Severity::Error,
                    "set `compression` to \"\" beside the new source",
                ),
                ("compression", None) if was_for_other && !source.label().contains("gz") => {
                    (Severity::Warning, "set `compression` beside the new source")
                }
                ("verification.hash", Some(Ok(content)))
                    if resource::true_hash(node, role, content.bytes()).is_some() =>
                {
                    (Severity::Error, "give the new source its own hash")
                }
                ("verification.hash", None) if was_for_other => {
                    (Severity::Warning, "give the new source its own hash")
                }
                ("httpHeaders", _) if !source.as_str().is_some_and(url::is_http) => (
                    Severity::Error,
                    "remove each header, by naming it without a value",
                ),
                _ => continue,
            };
            let message =
                format!("this source inherits `{key}` from another config, and cannot satisfy it");
            report
                .add(&rules::INHERITED, &source.span, message, help)
                .related(&value.span, "inherited from here")
                .severity(severity);
        }
    }
}

fn fetches(root: &Node, report: &mut Report) {
    for Resource { node, .. } in resource::all(root) {
        let scheme = resource::remote_url(node).and_then(|source| url::scheme(source).ok());
        if resource::is_gzipped(node) && matches!(scheme.as_deref(), Some("s3" | "arn")) {
            report.add(
                &rules::FETCH,
                node.span_of("compression"),
                "Ignition cannot decompress from S3, so the boot stops",
                "store it uncompressed, or fetch it over HTTPS",
            );
        }
        for header in node
            .items_at("httpHeaders")
            .iter()
            .filter(|header| header.get("value").is_none() && !header.is_open())
        {
            report.add(
                &rules::FETCH,
                &header.span,
                "this header has no value and removes no other, so the fetch fails",
                "give it a `value`, or remove it",
            );
        }
    }
}
