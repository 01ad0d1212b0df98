//! One Ignition config by itself: its validator's rules, then what passes them and still stops the boot.

use std::collections::HashSet;

use super::{Context, accounts, line_breaks, storage, write_files};
use crate::codec::text;
use crate::diagnostic::{Report, rules};
use crate::doc::Node;
use crate::format::ignition::resource::{self, Resource, Role};
use crate::format::ignition::validate::{Validator, validate};
use crate::format::{heat, mode, unix_path};
use crate::limits::Budget;
use crate::payload::{Kind, Layer};

use crate::wording::quote;

const READ_ONLY: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    let is_flatcar = layer
        .document()
        .is_some_and(|root| root.str_at("variant") == Some("flatcar"));
    let validator = if layer.kind() == Kind::Butane {
        Validator::Butane
    } else {
        Validator::Ignition
    };
    for config in layer.configs() {
        validate(config, validator, report);
        storage::ignition(&config.root, report);
        references(&config.root, context, report);
        let reported: HashSet<_> = report
            .diagnostics()
            .iter()
            .map(|found| found.span.id())
            .collect();
        for list in ["storage.files", "storage.directories", "storage.links"] {
            for node in config.root.items_at(list) {
                read_only(node, is_flatcar, report);
                let meant = node.int_at("mode").and_then(|number| {
                    Some((
                        number,
                        mode::intended(
                            number,
                            if list == "storage.directories" {
                                mode::Subject::Directory
                            } else {
                                mode::Subject::File
                            },
                        )?,
                    ))
                });
                if let Some((number, octal)) =
                    meant.filter(|_| !reported.contains(&node.span_of("mode").id()))
                {
                    let message = format!("mode {number} is decimal, which is octal 0{number:o}");
                    report.add(
                        &rules::MODE,
                        node.span_of("mode"),
                        message,
                        format!("write `{octal}` for 0{number}"),
                    );
                }
            }
        }
        for user in config.root.items_at("passwd.users") {
            user.items_at("sshAuthorizedKeys")
                .iter()
                .for_each(|key| accounts::public_key(key, report));
            user.get("passwordHash").into_iter().for_each(|value| {
                accounts::hash(value, "passwordHash", "hash it with `mkpasswd`", report)
            });
        }
    }
    if layer.kind() == Kind::Butane {
        layer
            .documents()
            .iter()
            .for_each(|document| line_breaks::check(&document.root, report));
    }

    layer
        .children()
        .iter()
        .for_each(|child| child_config(child, report));
    write_files::contents(layer, report);
}

fn read_only(node: &Node, is_flatcar: bool, report: &mut Report) {
    let Some(path) = node.str_at("path").filter(|path| {
        READ_ONLY
            .iter()
            .any(|root| unix_path::is_within(path, root))
    }) else {
        return;
    };
    if !unix_path::is_within(path, "/usr/share/oem")
        && (is_flatcar || !unix_path::is_within(path, "/usr/local"))
    {
        let help = if is_flatcar {
            "use `/opt/bin` or `/etc`"
        } else {
            "use `/usr/local`, `/opt` or `/etc`"
        };
        report.add(
            &rules::READ_ONLY_PATH,
            node.span_of("path"),
            format!(
                "{} is on a read-only filesystem, so the boot stops",
                quote(path)
            ),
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
        remote_hash(node, role, report);
        if role != Role::Authority && node.at("verification.hash").is_none() {
            continue;
        }
        let Some(Ok(content)) = resource::content(node, &mut budget) else {
            continue;
        };
        if let Some(actual) = resource::true_hash(node, role, content.bytes()) {
            let help =
                format!("the hash is of the decompressed content, in lower case: `{actual}`");
            report.add(
                &rules::HASH,
                node.span_of("verification.hash"),
                "the hash does not match the content, so the boot stops",
                help,
            );
        }
        if role == Role::Authority
            && !text::contains(content.bytes(), "-----BEGIN CERTIFICATE-----")
        {
            report.add(
                &rules::CERTIFICATE,
                node.span_of("source"),
                "this authority is not a PEM certificate, so the boot stops",
                "convert it with `openssl x509 -outform PEM`",
            );
        }
    }
    let Some(replace) = root.at("ignition.config.replace.source") else {
        return;
    };
    let has_more = root.filled("ignition.config.merge").is_some()
        || root
            .entries()
            .iter()
            .any(|entry| entry.name() != "ignition" && !entry.value.is_hollow());
    if has_more
        || context
            .options
            .provider
            .is_some_and(|provider| provider.is_through_heat)
    {
        let is_heats = !has_more || heat::has_metadata(root);
        let lost = if is_heats {
            "the credentials that Heat adds"
        } else {
            "everything else in this config"
        };
        report.add(
            &rules::REPLACE_DROPS,
            &replace.span,
            format!("`replace` discards {lost}"),
            "list the child under `merge` instead",
        );
    }
}

/// The validator counts a digest's characters and does not look at them.
fn remote_hash(node: &Node, role: Role, report: &mut Report) {
    let Some((_, digest)) = node
        .str_at("verification.hash")
        .and_then(|hash| hash.split_once('-'))
    else {
        return;
    };
    let (what, help) = match digest {
        _ if resource::remote_url(node).is_none() || ![64, 128].contains(&digest.len()) => return,
        _ if !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) => (
            "is not hexadecimal",
            "paste what `sha512sum` or `sha256sum` prints",
        ),
        _ if role.is_config() && digest.bytes().any(|byte| byte.is_ascii_uppercase()) => {
            ("of a config is in upper case", "write it in lower case")
        }
        _ => return,
    };
    let message = format!("this hash {what}, so it never matches and the boot stops");
    report.add(
        &rules::HASH,
        node.span_of("verification.hash"),
        message,
        help,
    );
}

fn child_config(child: &Layer, report: &mut Report) {
    let holder = child
        .raw()
        .origin
        .parent()
        .cloned()
        .unwrap_or_else(|| child.raw().whole());
    let saved_as = child
        .label
        .saved_as
        .map(|form| form.to_string())
        .unwrap_or_default();
    let (what, help) = match (child.kind(), child.label.saved_as) {
        _ if child.problems.has(&rules::INPUT_LIMIT) => return,
        (Kind::Empty, _) if child.raw().len() == 0 => {
            report.add(
                &rules::EMPTY_CHILD,
                &holder,
                "an empty child makes Ignition discard the whole config and boot without it",
                "remove the entry",
            );
            return;
        }
        (Kind::Ignition, None) => return,
        (Kind::Ignition, Some(_)) => (saved_as.as_str(), "save it as UTF-8 without a BOM"),
        (Kind::Butane | Kind::OTHER_BUTANE, _) => (
            "Butane",
            "translate it first, or give both files to `userdata pack`",
        ),
        (Kind::Gzip, _) => (
            "gzip without `compression`",
            "set `compression` to `gzip`, in spec 3.1.0 or later",
        ),
        (Kind::Unknown | Kind::Empty, _) => ("something else", "embed an Ignition config"),
        (kind, _) => (kind.name(), "embed an Ignition config of spec 3"),
    };
    report.add(
        &rules::CHILD_CONFIG,
        &holder,
        format!("Ignition needs a JSON config here, and this is {what}"),
        help,
    );
}
