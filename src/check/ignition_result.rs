//! The Ignition config that the engine ends up with, once fragments and children are merged.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::codec::gzip;
use crate::diagnostic::{Report, Setting, Severity, Standing, rules};
use crate::doc::Node;
use crate::format::ignition::resource::{self, Resource};
use crate::format::ignition::validate::{Validator, validate};
use crate::format::ignition::{Config, Spec, url};
use crate::format::{systemd, unix_path};
use crate::limits::Budget;
use crate::payload::{self, Layer};
use crate::wording::quote;

/// Files that Fedora CoreOS or Flatcar ship.
const SHIPPED: [&str; 20] = [
    "/etc/resolv.conf",
    "/etc/hosts",
    "/etc/motd",
    "/etc/issue",
    "/etc/passwd",
    "/etc/group",
    "/etc/shadow",
    "/etc/sudoers",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/profile",
    "/etc/bashrc",
    "/etc/chrony.conf",
    "/etc/ssh/sshd_config",
    "/etc/ssh/ssh_config",
    "/etc/selinux/config",
    "/etc/containers/policy.json",
    "/etc/containers/registries.conf",
    "/etc/flatcar/update.conf",
    "/etc/NetworkManager/NetworkManager.conf",
];

pub fn check(layers: &[&Layer], report: &mut Report) {
    let Some(resolved) = payload::resolve_all(layers) else {
        return;
    };
    let config = &resolved.config;
    let contributors: Vec<&Config> = layers
        .iter()
        .flat_map(|layer| layer.all())
        .filter_map(|layer| layer.configs().first())
        .collect();
    if contributors.len() > 1 {
        inherited(config, &contributors, report);
        invalid_result(config, report);
    }
    // A child that we cannot see may still complete what is missing.
    if resolved.is_complete {
        unfinished(config, report);
        config
            .root
            .items_at("systemd.units")
            .iter()
            .for_each(|unit| mount_name(unit, report));
    }
}

/// Errors that no config has by itself.
fn invalid_result(config: &Config, report: &mut Report) {
    let mut merged = Report::new(Setting {
        standing: Standing::Merged,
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

fn unfinished(config: &Config, report: &mut Report) {
    let root = &config.root;
    for node in root
        .items_at("storage.files")
        .iter()
        .chain(root.items_at("storage.links"))
        .filter(|node| !node.is_open())
    {
        let replaces =
            node.at("contents.source").or(node.get("target")).is_some() && node.is_off("overwrite");
        if let Some(path) = node
            .str_at("path")
            .filter(|path| replaces && SHIPPED.contains(path))
        {
            let message = format!(
                "the image already has {}, and without `overwrite` the boot stops",
                quote(path)
            );
            report.add(
                &rules::EXISTING_FILE,
                node.span_of("path"),
                message,
                "set `overwrite` to true, or use `append`",
            );
        }
    }
    for link in root
        .items_at("storage.links")
        .iter()
        .filter(|link| config.spec <= Spec(2) && link.filled("target").is_none() && !link.is_open())
    {
        report.add(
            &rules::LINK_TARGET,
            link.span_of("path"),
            "this link has no `target`, which the engine refuses at boot",
            "set `target`",
        );
    }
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

/// systemd loads a mount unit only under the name that its `Where=` gives.
fn mount_name(unit: &Node, report: &mut Report) {
    let Some((stem, suffix @ ("mount" | "automount"))) =
        unit.str_at("name").and_then(|name| name.rsplit_once('.'))
    else {
        return;
    };
    let place = unit
        .str_at("contents")
        .and_then(|text| systemd::last_value(text, "Where"));
    // Specifiers, escapes, placeholders and drop-ins may change the path.
    let is_final = |path: &&str| {
        path.starts_with('/')
            && !path.contains(['%', '\\', '$', '{'])
            && unit.filled("dropins").is_none()
    };
    if let Some(wanted) = place
        .filter(is_final)
        .map(|path| systemd::escape_path(&unix_path::clean(path)))
        .filter(|wanted| wanted != stem)
    {
        let message = "this name does not match the unit's `Where=`, so systemd refuses it and mounts nothing";
        report.add(
            &rules::MOUNT_NAME,
            unit.span_of("name"),
            message,
            format!("name it `{wanted}.{suffix}`"),
        );
    }
}
