//! Ignition: its validator's rules on each config, then what passes them and still stops the boot.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Context, accounts, storage, write_files};
use crate::codec::{gzip, text};
use crate::diagnostic::{Report, Rule, Severity, rules};
use crate::doc::Node;
use crate::format::ignition::resource::{self, Resource, Role};
use crate::format::ignition::validate::validate;
use crate::format::ignition::{Config, Spec, url};
use crate::format::{heat, mode, unix_path};
use crate::limits::Budget;
use crate::payload::{self, Kind, Layer};
use crate::source::Origin;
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
const READ_ONLY: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    let is_flatcar = layer.document().is_some_and(|root| root.str_at("variant") == Some("flatcar"));
    for config in &layer.configs {
        validate(config, report);
        storage::ignition(&config.root, report);
        references(&config.root, context, report);
        let reported: HashSet<_> = report.diagnostics.iter().map(|found| found.span.id()).collect();
        for list in ["storage.files", "storage.directories", "storage.links"] {
            for node in config.root.items_at(list) {
                read_only(node, is_flatcar, report);
                let meant = node
                    .int_at("mode")
                    .and_then(|number| Some((number, mode::intended(number, list == "storage.directories")?)));
                if let Some((number, octal)) = meant.filter(|_| !reported.contains(&node.span_of("mode").id())) {
                    let message = format!("mode {number} is decimal, which is octal 0{number:o}");
                    report.add(&rules::MODE, node.span_of("mode"), message, format!("write `{octal}` for 0{number}"));
                }
            }
        }
        for user in config.root.items_at("passwd.users") {
            user.items_at("sshAuthorizedKeys").iter().for_each(|key| accounts::public_key(key, report));
            user.get("passwordHash")
                .into_iter()
                .for_each(|value| accounts::hash(value, "passwordHash", "hash it with `mkpasswd`", report));
        }
    }
    // Butane's look at a mode and Ignition's say the same thing.
    let mut seen = HashSet::new();
    report.diagnostics.retain(|found| {
        !(found.rule == &rules::SUSPECT && found.message.starts_with("mode ")) || seen.insert(found.span.id())
    });
    layer.children.iter().for_each(|child| child_config(child, report));
    write_files::contents(layer, report);
}

fn read_only(node: &Node, is_flatcar: bool, report: &mut Report) {
    let Some(path) = node.str_at("path").filter(|path| READ_ONLY.iter().any(|root| unix_path::is_within(path, root)))
    else {
        return;
    };
    if !unix_path::is_within(path, "/usr/share/oem") && (is_flatcar || !unix_path::is_within(path, "/usr/local")) {
        let help = if is_flatcar { "use `/opt/bin` or `/etc`" } else { "use `/usr/local`, `/opt` or `/etc`" };
        report.add(
            &rules::READ_ONLY_PATH,
            node.span_of("path"),
            format!("{} is on a read-only filesystem, so the boot stops", quote(path)),
            help,
        );
    }
}

fn references(root: &Node, context: &Context, report: &mut Report) {
    let mut budget = Budget::default();
    for Resource { role, node, .. } in resource::all(root) {
        if role.is_config() && resource::remote_url(node).is_some() {
            report.add(
                &rules::NOT_CHECKED,
                node.span_of("source"),
                "this remote config was not followed",
                "check it by itself, and pin it with a hash",
            );
        }
        if role != Role::Authority && node.at("verification.hash").is_none() {
            continue;
        }
        let Some(Ok(content)) = resource::content(node, &mut budget) else { continue };
        if let Some(actual) = resource::true_hash(node, role, content.bytes()) {
            let help = format!("the hash is of the decompressed content, in lower case: `{actual}`");
            report.add(
                &rules::HASH,
                node.span_of("verification.hash"),
                "the hash does not match the content, so the boot stops",
                help,
            );
        }
        if role == Role::Authority && !text::contains(content.bytes(), "-----BEGIN CERTIFICATE-----") {
            report.add(
                &rules::CERTIFICATE,
                node.span_of("source"),
                "this authority is not a PEM certificate, so the boot stops",
                "convert it with `openssl x509 -outform PEM`",
            );
        }
    }
    let Some(replace) = root.at("ignition.config.replace.source") else { return };
    let has_more = root.filled("ignition.config.merge").is_some()
        || root.entries().iter().any(|entry| entry.name() != "ignition" && !entry.value.is_hollow());
    if has_more || context.options.provider.is_some_and(|provider| provider.is_heat()) {
        let is_heats = !has_more || root.items_at("storage.files").iter().any(heat::is_metadata_file);
        let lost = if is_heats { "the credentials that Heat adds" } else { "everything else in this config" };
        report.add(
            &rules::REPLACE_DROPS,
            &replace.span,
            format!("`replace` discards {lost}"),
            "list the child under `merge` instead",
        );
    }
}

fn child_config(child: &Layer, report: &mut Report) {
    let holder = child.raw.origin.parent().cloned().unwrap_or_else(|| child.raw.whole());
    let (what, help) = match (child.kind, child.saved_as) {
        _ if child.problems.has(&rules::INPUT_LIMIT) => return,
        (Kind::Empty, _) if child.raw.len() == 0 => {
            report.add(
                &rules::EMPTY_CHILD,
                &holder,
                "an empty child makes Ignition discard the whole config and boot without it",
                "remove the entry",
            );
            return;
        }
        (Kind::Ignition, None) => return,
        (Kind::Ignition, Some(form)) => (form, "save it as UTF-8 without a BOM"),
        (Kind::Butane | Kind::OTHER_BUTANE, _) => {
            ("Butane", "translate it first, or give both files to `userdata pack`")
        }
        (Kind::Gzip, _) => ("gzip without `compression`", "set `compression` to `gzip`, in spec 3.1.0 or later"),
        (Kind::Unknown | Kind::Empty, _) => ("something else", "embed an Ignition config"),
        (kind, _) => (kind.name(), "embed an Ignition config of spec 3"),
    };
    report.add(&rules::CHILD_CONFIG, &holder, format!("Ignition needs a JSON config here, and this is {what}"), help);
}

/// The upstream validators do not look inside a child, so what they would have said there is a matter of boot.
pub fn blame_child(parent: &Layer, child: &Layer, report: &mut Report) {
    let is_butane = parent.kind == Kind::Butane;
    let is_inline = !matches!(child.raw.origin, Origin::Decoded { via, .. } if via != "string");
    if is_butane
        && is_inline
        && parent.configs.first().map(|config| config.spec) == child.configs.first().map(|config| config.spec)
    {
        return;
    }
    let is_upstreams = |rule: &Rule| rule.is_named("schema") || rule == &rules::JSON;
    for found in report.diagnostics.iter_mut().filter(|found| is_upstreams(found.rule)) {
        if found.severity == Severity::Error || (is_butane && found.severity == Severity::Warning) {
            found.rule = &rules::CHILD_CONFIG;
        }
    }
}

/// The rules about the config that the engine ends up with.
pub fn result(layers: &[&Layer], report: &mut Report) {
    let Some(resolved) = payload::resolve_all(layers) else { return };
    let config = &resolved.config;
    let contributors: Vec<&Config> =
        layers.iter().flat_map(|layer| layer.all()).filter_map(|layer| layer.configs.first()).collect();
    if contributors.len() > 1 {
        inherited(config, &contributors, report);
        invalid_result(config, report);
    }
    // A child that we cannot see may still complete what is missing.
    if resolved.is_complete {
        unfinished(config, report);
    }
}

fn invalid_result(config: &Config, report: &mut Report) {
    let mut merged = Report::default();
    validate(config, &mut merged);
    let errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let known: HashSet<_> = errors
        .flat_map(|found| found.related.iter().map(|(span, _)| span).chain([&found.span]))
        .map(|span| span.id())
        .collect();
    for mut found in merged
        .diagnostics
        .into_iter()
        .filter(|found| found.severity == Severity::Error && !known.contains(&found.span.id()))
    {
        (found.rule, found.message) = (&rules::INVALID_RESULT, format!("after merging, {}", found.message));
        report.diagnostics.push(found);
    }
}

/// A resource merges field by field, so a new source keeps the old one's compression, hash and headers.
fn inherited(config: &Config, contributors: &[&Config], report: &mut Report) {
    const KEYS: [&str; 3] = ["compression", "verification.hash", "httpHeaders"];
    let resources = contributors.iter().flat_map(|config| resource::all(&config.root));
    let own_sources: HashMap<_, _> = resources
        .flat_map(|found| KEYS.map(|key| Some((found.node.at(key)?.span.id(), found.node.get("source")))))
        .flatten()
        .collect();
    let mut budget = Budget::default();
    for Resource { role, node, .. } in resource::all(&config.root) {
        let Some(source) = node.get("source").filter(|source| !source.is_unknown()) else { continue };
        for (key, value) in KEYS
            .iter()
            .filter_map(|key| Some((*key, node.filled(key)?)))
            .filter(|(_, value)| !Rc::ptr_eq(&value.span.source, &source.span.source))
        {
            let was_for_other =
                own_sources.get(&value.span.id()).copied().flatten().is_some_and(|own| !own.same(source));
            let (severity, help) = match (key, resource::content(node, &mut budget)) {
                ("compression", Some(Err(gzip::Error::Damaged(_)))) => {
                    (Severity::Error, "set `compression` to \"\" beside the new source")
                }
                ("compression", None) if was_for_other && !source.label().contains("gz") => {
                    (Severity::Warning, "set `compression` beside the new source")
                }
                ("verification.hash", Some(Ok(content)))
                    if resource::true_hash(node, role, content.bytes()).is_some() =>
                {
                    (Severity::Error, "give the new source its own hash")
                }
                ("verification.hash", None) if was_for_other => (Severity::Warning, "give the new source its own hash"),
                ("httpHeaders", _) if !source.as_str().is_some_and(url::is_http) => {
                    (Severity::Error, "remove each header, by naming it without a value")
                }
                _ => continue,
            };
            let message = format!("this source inherits `{key}` from another config, and cannot satisfy it");
            report
                .add(&rules::INHERITED, &source.span, message, help)
                .related(&value.span, "inherited from here")
                .severity(severity);
        }
    }
}

fn unfinished(config: &Config, report: &mut Report) {
    let root = &config.root;
    for node in
        root.items_at("storage.files").iter().chain(root.items_at("storage.links")).filter(|node| !node.is_open())
    {
        let replaces = node.at("contents.source").or(node.get("target")).is_some()
            && node.get("overwrite").is_none_or(|flag| flag.as_bool() == Some(false));
        if let Some(path) = node.str_at("path").filter(|path| replaces && SHIPPED.contains(path)) {
            let message = format!("the image already has {}, and without `overwrite` the boot stops", quote(path));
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
        for header in
            node.items_at("httpHeaders").iter().filter(|header| header.get("value").is_none() && !header.is_open())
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
