//! One cloud-config by itself: its shape, its schema, and its certificates.

use super::{Context, commands, line_breaks, storage, write_files};
use crate::diagnostic::{Diagnostic, Report, Severity, rules};
use crate::doc::Node;
use crate::format::cloud_config::mergers;
use crate::format::schema;
use crate::payload::{Layer, Strategy};
use crate::wording::quote;

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    for root in mappings(layer, report) {
        let mut found = Report::default();
        schema::check_cloud_config(root, context.options.release, &mut found);
        // A part that merges into earlier ones may leave a required key to them, or delete a key with null.
        let has_header = layer.part().is_some_and(|part| part.merge_type().is_some());
        let has_setting = mergers::KEYS.iter().any(|key| root.get(key).is_some())
            && (context.are_fragments || layer.part().is_some());
        if has_header || has_setting || !matches!(context.options.strategy, Strategy::CloudInit) {
            found.retain(|found| !may_be_mended_by_merging(found));
        }
        report.append(found);
        context
            .options
            .schema
            .iter()
            .for_each(|schema| schema.check(root, report));
        write_files::check(root, report);
        write_files::paths(root, !layer.has_branches(), report);
        storage::cloud_config(root, report);
        commands::spelling(root, report);
        line_breaks::check(root, report);
        authorities(root, report);
    }
    write_files::contents(layer, report);
}

fn authorities(root: &Node, report: &mut Report) {
    // A short word is a placeholder that its author knows about.
    let is_not_pem =
        |text: &str| !text.contains("-----BEGIN ") && (text.len() > 60 || text.starts_with('/'));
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

/// The layer's documents that are mappings. Reports the others, and repeated keys.
pub fn mappings<'a>(layer: &'a Layer, report: &mut Report) -> Vec<&'a Node> {
    // Separate `if` blocks may each set the same key.
    let may_repeat = layer.has_branches();
    for document in layer.documents() {
        for (earlier, later) in document.repeated_keys.iter().filter(|_| !may_repeat) {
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
        if root.is_null() && layer.template().is_none() {
            report.add(
                &rules::EMPTY,
                &layer.source.first_line(),
                "there is nothing but comments here, so cloud-init skips it with a warning",
                "add a key, write `{}`, or leave it out",
            );
        } else if !root.is_map() && !root.is_unknown() && !root.is_null() {
            let help = if root.is_list() {
                "remove the `- ` before the top-level keys"
            } else {
                "write `key: value`, with a space after the colon"
            };
            report.add(
                &rules::NOT_A_MAPPING,
                &root.span,
                format!(
                    "the document is {}, not a mapping, so cloud-init skips it",
                    root.describe()
                ),
                help,
            );
        }
    }
    layer
        .documents()
        .iter()
        .map(|document| &document.root)
        .filter(|root| root.is_map())
        .collect()
}
