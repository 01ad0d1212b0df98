//! One cloud-config by itself: its shape, its schema, and its certificates.

use std::collections::HashSet;

use super::context::Context;
use super::{accounts, commands, files, vendor_keys};
use crate::agent::cloud_config::mergers;
use crate::agent::schema;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Diagnostic, Fix, Report, Severity, rules};
use crate::payload::{Delivered, Kind, Layer, Strategy};
use crate::syntax::doc::{Node, Style, yaml};
use crate::syntax::template;

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    for config in mappings(layer, report) {
        let mut found = Report::default();
        let standard = vendor_keys::set_aside(config, context.options, report);
        schema::check_cloud_config(&standard, context.options.release, &mut found);
        if merges_into_others(layer, config, context) {
            found.retain(|found| !may_be_mended_by_merging(found));
        }
        report.append(found);
        if let Some(schema) = &context.options.schema {
            schema.check(config, report);
        }
        beyond_the_schema(config, report);
    }
    files::still_compressed(layer, report);
}

pub fn beyond_the_schema(config: &Node, report: &mut Report) {
    files::write_files(config, report);
    files::joined_lines(config, report);
    commands::spelling(config, report);
    accounts::chpasswd_lines(config, report);
    accounts::sudo_without_rule(config, report);
    authorities(config, report);
}

/// Such a part may leave a required key to the earlier ones, or delete a key with null.
fn merges_into_others(layer: &Layer, config: &Node, context: &Context) -> bool {
    let has_header = layer.part().is_some_and(|part| part.merge_type().is_some());
    let has_setting = mergers::KEYS.iter().any(|key| config.get(key).is_some());
    let has_others = context.has_fragments() || layer.part().is_some();
    has_header
        || (has_setting && has_others)
        || !matches!(context.options.strategy, Strategy::CloudInit)
}

fn authorities(root: &Node, report: &mut Report) {
    let is_not_pem =
        |text: &str| !text.contains("-----BEGIN ") && !template::is_placeholder_for_data(text);
    let trusted = ["ca_certs.trusted", "ca-certs.trusted"]
        .into_iter()
        .flat_map(|path| root.items_at(path));
    for authority in trusted.filter(|authority| authority.as_str().is_some_and(is_not_pem)) {
        let message = "this is not a PEM certificate, so the guest does not trust it";
        let help =
            "paste the certificate itself, from `-----BEGIN CERTIFICATE-----` on, in a `|` block";
        report
            .add(&rules::CERTIFICATE, &authority.span, message, help)
            .severity(Severity::Warning);
    }
}

fn may_be_mended_by_merging(found: &Diagnostic) -> bool {
    found.rule == &rules::MISSING_KEY
        || (found.rule == &rules::WRONG_TYPE && matches!(found.span.bytes(), b"" | b"~" | b"null"))
}

/// What `check` left for the merged config to show.
pub fn after_merging(config: &Node, context: &Context, report: &mut Report) {
    let mut found = Report::default();
    schema::check_cloud_config(config, context.options.release, &mut found);
    report.copy_from(&found, may_be_mended_by_merging);
}

/// What a patch adds is cloud-config like any other.
pub fn after_patching(parts: &[Delivered], config: &Node, context: &Context, report: &mut Report) {
    let patches = parts.iter().filter(|part| part.layer.kind() == Kind::Jsonp);
    let sources: HashSet<_> = patches
        .filter_map(|part| Some(part.document()?.span.source.id()))
        .collect();
    if sources.is_empty() {
        return;
    }
    let mut found = Report::default();
    schema::check_cloud_config(config, context.options.release, &mut found);
    // Vendor-data may bring what is missing.
    report.copy_from(&found, |found| {
        sources.contains(&found.span.source.id()) && found.rule != &rules::MISSING_KEY
    });
}

/// The layer's documents that are mappings. Reports the others, and repeated keys.
pub fn mappings<'a>(layer: &'a Layer, report: &mut Report) -> Vec<&'a Node> {
    for document in layer.documents() {
        for (earlier, later) in &document.repeated_keys {
            let message = format!(
                "{} is set again, which silently discards its first value",
                quote(&earlier.label())
            );
            report
                .add(
                    &rules::DUPLICATE_KEY,
                    later,
                    message,
                    "combine the two into one key",
                )
                .related(&earlier.span, "first set here");
        }
        let root = &document.root;
        if root.is_null() && layer.template().is_none() && layer.source.holes().is_empty() {
            report
                .add(
                    &rules::TOLERATED,
                    &layer.source.first_line(),
                    "there is nothing but comments here, so cloud-init skips it with a warning",
                    "add a key, write `{}`, or leave it out",
                )
                .severity(Severity::Warning);
        } else if !root.is_map() && !root.is_unknown() && !root.is_null() {
            let slip = yaml::slip_on_line(&root.span.source, root.span.position().0);
            let fix = match &slip {
                Some(slip) => slip.fix(&root.span.source),
                None if root.style == Style::Plain => Fix::swap(&root.span, ":", ": "),
                None => None,
            };
            let help = match slip {
                Some(slip) => format!("{}; {}", slip.message, slip.help),
                None if root.is_list() => "remove the `- ` before the top-level keys".into(),
                None => "write `key: value`, with a space after the colon".into(),
            };
            report
                .add(
                    &rules::NOT_A_MAPPING,
                    &root.span,
                    format!(
                        "the document is {}, not a mapping, so cloud-init skips it",
                        root.describe()
                    ),
                    help,
                )
                .fix_if(!root.is_list(), fix);
        }
    }
    layer
        .documents()
        .iter()
        .map(|document| &document.root)
        .filter(|root| root.is_map())
        .collect()
}
