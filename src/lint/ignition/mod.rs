//! One Ignition config by itself: its validator's rules, then what passes them and still stops the boot.

mod merged;

pub use merged::{check_merged, in_authors_words};

use std::collections::HashSet;

use super::context::Context;
use super::files;
use crate::agent::certificates;
use crate::syntax::template;

use crate::agent::heat;
use crate::agent::ignition::resource::{self, Resource, Role};
use crate::agent::ignition::validate::{Validator, validate};
use crate::agent::mode::{self, Subject};
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::{Kind, Layer};
use crate::source::limits::Budget;
use crate::syntax::doc::Node;

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    let is_butane = layer.kind() == Kind::Butane;
    let validator = if is_butane {
        Validator::Butane
    } else {
        Validator::Ignition
    };
    for config in layer.configs() {
        validate(config, validator, report);
        references(&config.root, context, report);
        decimal_modes(&config.root, report);
    }
    // The Machine Config Operator has its own word on such modes.
    if context.options.guests.is_managed_node && !is_butane {
        report.retain(|found| found.cause != &rules::SPECIAL_BITS && found.cause != &rules::MODE);
    }
    if is_butane {
        for document in layer.documents() {
            files::joined_lines(&document.root, report);
        }
    }
    for child in layer.children() {
        child_config(child, report);
    }
    files::still_compressed(layer, report);
}

/// Those that the validator has not objected to.
fn decimal_modes(root: &Node, report: &mut Report) {
    let reported: HashSet<_> = report
        .diagnostics()
        .iter()
        .map(|found| found.span.id())
        .collect();
    for (list, subject) in [
        ("storage.files", Subject::File),
        ("storage.directories", Subject::Directory),
    ] {
        for mode in root
            .items_at(list)
            .iter()
            .filter_map(|node| node.get("mode"))
        {
            let Some(number) = mode.as_int() else {
                continue;
            };
            if let Some(octal) = mode::intended(number, subject)
                && !reported.contains(&mode.span.id())
            {
                let message = format!("mode {number} is decimal, which is octal 0{number:o}");
                report
                    .add(
                        &rules::MODE,
                        &mode.span,
                        message,
                        format!("write `{octal}` for 0{number}"),
                    )
                    .fix(Fix::replace(&mode.span, octal.to_string()));
            }
        }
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
            report
                .add(
                    &rules::HASH,
                    node.span_of("verification.hash"),
                    "the hash does not match the content, so the boot stops",
                    help,
                )
                .fix(node.str_at("verification.hash").and_then(|given| {
                    Fix::swap(node.span_of("verification.hash"), given, &actual)
                }));
        }
        if role == Role::Authority
            && let Some(flaw) = certificates::fault(content.bytes())
            && !content.text().is_some_and(template::is_placeholder)
        {
            report.add(
                &rules::CERTIFICATE,
                node.span_of("source"),
                format!("this authority {}, so the boot stops", flaw.cause()),
                flaw.remedy(),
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
    if has_more || context.is_through_heat() {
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
    let is_hexadecimal = digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    let fix = Fix::swap(
        node.span_of("verification.hash"),
        digest,
        &digest.to_lowercase(),
    );
    report
        .add(
            &rules::HASH,
            node.span_of("verification.hash"),
            message,
            help,
        )
        .fix_if(is_hexadecimal, fix);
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
        (Kind::Butane | Kind::OTHER_BUTANE, _) => {
            let message = "this is Butane, which Ignition reads only from release 2.27 on; with any older one the boot stops";
            let help = "translate it first, or give both files to `userdata pack`";
            report
                .add(&rules::CHILD_CONFIG, &holder, message, help)
                .likely();
            return;
        }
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
