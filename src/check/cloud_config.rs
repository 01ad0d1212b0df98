//! One cloud-config by itself: its shape, its schema, and its commands.

use super::{Context, storage, write_files};
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::doc::{Node, Style};
use crate::format::cloud_config::mergers;
use crate::format::schema::{self, Release};
use crate::payload::{Layer, Strategy};
use crate::wording::quote;

pub fn check(layer: &Layer, context: &Context, report: &mut Report) {
    for root in mappings(layer, report) {
        let mut found = Report::default();
        schema::check_cloud_config(root, context.options.release.unwrap_or(Release::NEWEST), &mut found);
        // A part that merges into earlier ones may leave a required key to them, or delete a key with null.
        let has_header = layer.part.as_ref().is_some_and(|part| part.merge_type().is_some());
        let has_setting =
            mergers::KEYS.iter().any(|key| root.get(key).is_some()) && (context.are_fragments || layer.part.is_some());
        if has_header || has_setting || !matches!(context.options.strategy, Strategy::CloudInit) {
            found.diagnostics.retain(|found| !may_be_mended_by_merging(found));
        }
        report.append(found);
        context.options.schema.iter().for_each(|schema| schema.check(root, report));
        write_files::check(root, report);
        storage::cloud_config(root, report);
        for key in ["runcmd", "bootcmd"] {
            root.items_at(key).iter().for_each(|item| command(item, report));
        }
    }
    write_files::contents(layer, report);
}

fn may_be_mended_by_merging(found: &Diagnostic) -> bool {
    found.rule == &rules::MISSING_KEY
        || (found.rule == &rules::WRONG_TYPE && matches!(found.span.bytes(), b"" | b"~" | b"null"))
}

/// What `check` left for the merged config to show.
pub fn after_merging(config: &Node, context: &Context, report: &mut Report) {
    let mut found = Report::default();
    schema::check_cloud_config(config, context.options.release.unwrap_or(Release::NEWEST), &mut found);
    report.diagnostics.extend(found.diagnostics.into_iter().filter(may_be_mended_by_merging));
}

/// The layer's documents that are mappings. Reports the others, and repeated keys.
pub fn mappings<'a>(layer: &'a Layer, report: &mut Report) -> Vec<&'a Node> {
    // Separate `if` blocks may each set the same key.
    let may_repeat = layer.template.as_ref().is_some_and(|template| template.has_branches);
    for document in &layer.documents {
        for (earlier, later) in document.repeated_keys.iter().filter(|_| !may_repeat) {
            let message = format!("{} is set again, which silently discards its first value", quote(&earlier.label()));
            report
                .add(&rules::DUPLICATE_KEY, later, message, "combine the two into one key")
                .related(&earlier.span, "first set here");
        }
        let root = &document.root;
        if root.is_null() && layer.template.is_none() {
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
                format!("the document is {}, not a mapping, so cloud-init skips it", root.describe()),
                help,
            );
        }
    }
    layer.documents.iter().map(|document| &document.root).filter(|root| root.is_map()).collect()
}

fn command(item: &Node, report: &mut Report) {
    const AS_STRING: &str = "write the command as one string, which a shell reads";
    let is_operator = |argument: &&Node| matches!(argument.as_str(), Some("|" | "||" | "&&" | ">" | ">>" | "2>&1"));
    let (before, after) =
        (&item.span.source.bytes()[..item.span.start()], &item.span.source.bytes()[item.span.end()..]);
    if let Some(operator) = item
        .items()
        .iter()
        .find(is_operator)
        .filter(|_| !item.items().iter().any(|word| matches!(word.as_str(), Some("ssh" | "eval" | "expr" | "tr"))))
    {
        report.add(
            &rules::COMMAND,
            &operator.span,
            "in a list, a shell operator is passed on as a plain argument",
            AS_STRING,
        );
    } else if let Some(program) = item
        .items()
        .first()
        .filter(|program| program.as_str().is_some_and(|name| name.contains(' ') && !name.starts_with('/')))
    {
        report.add(
            &rules::COMMAND,
            &program.span,
            "in a list, the first item is only the program's name, and this one has spaces",
            AS_STRING,
        );
    } else if item.style == Style::Plain && after.starts_with(b" #") && item.as_str().is_some_and(leaves_quote_open) {
        report.add(
            &rules::COMMAND,
            &item.span,
            "YAML reads ` #` as the start of a comment, which cuts this command off inside its quotes",
            "put the command in a `|` block",
        );
    } else if item.as_str().is_some() && before.ends_with(b"- ! ") {
        report.add(
            &rules::COMMAND,
            &item.span,
            "YAML reads the leading `!` as a tag and drops it",
            "put the command in quotes",
        );
    }
}

fn leaves_quote_open(command: &str) -> bool {
    let step = |open: Option<char>, character: char| match (open, character) {
        (None, '"' | '\'') => Some(character),
        _ => open.filter(|&quote| quote != character),
    };
    command.replace("\\\"", "").replace("\\'", "").chars().fold(None, step).is_some()
}
