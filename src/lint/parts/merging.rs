//! What is lost when cloud-init merges the parts.

use std::collections::{HashMap, HashSet};

use crate::agent::cloud_config::merge::Clash;
use crate::agent::cloud_config::mergers::APPENDING;
use crate::agent::header;
use crate::diagnostic::wording;
use crate::diagnostic::wording::{count, quote};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::lint::context::Context;
use crate::payload::{Delivered, Merged, Strategy};
use crate::syntax::doc::{Node, Style, json};

const ONLY_FOR_ITS_PART: &str = "a merge setting counts only for the part that has it; put it in this later part too, or use `userdata pack --merge`";

/// How many of `loser`'s items or keys `winner` does not have too, in words.
pub fn losses(loser: &Node, winner: &Node) -> Option<String> {
    let kept: HashSet<String> = winner.items().iter().map(json::compact).collect();
    let values: HashMap<_, _> = winner
        .entries()
        .iter()
        .map(|entry| (entry.key.identity(), &entry.value))
        .collect();
    let items = loser
        .items()
        .iter()
        .filter(|item| !kept.contains(&json::compact(item)))
        .count();
    let entries = loser
        .entries()
        .iter()
        .filter(|entry| !values.contains_key(&entry.key.identity()))
        .count();
    let deeper = || {
        loser
            .entries()
            .iter()
            .find_map(|entry| losses(&entry.value, values.get(&entry.key.identity())?))
    };
    (items > 0)
        .then(|| count(items, "item"))
        .or_else(|| (entries > 0).then(|| count(entries, "key")))
        .or_else(deeper)
}

pub fn merging(parts: &[Delivered], merged: &Merged, context: &Context, report: &mut Report) {
    let with_settings: HashSet<usize> = merged.settings.iter().map(|(index, _)| *index).collect();
    let by_source: HashMap<_, _> = parts
        .iter()
        .filter_map(|part| Some((part.document()?.span.source.id(), part)))
        .collect();
    for (
        index,
        Clash {
            earlier,
            later,
            later_won,
        },
    ) in &merged.clashes
    {
        let key = quote(&later.key.label());
        let is_template = parts[*index].layer.template().is_some();
        let is_folding = matches!(context.options.strategy, Strategy::Fold);
        let is_patch = parts[*index].handler() == header::JSONP;
        let is_folded = is_folding && !is_template && !is_patch && !with_settings.contains(index);
        // Heat's stock part sets only defaults.
        let is_stock = || {
            parts[0].filename() == Some("cloud-config")
                && std::rc::Rc::ptr_eq(&earlier.key.span.source, &parts[0].layer.source)
        };
        if earlier.value.same(&later.value) || later.key.is_unknown() || is_stock() {
            continue;
        }
        let of_loss = by_source
            .get(&earlier.key.span.source.id())
            .map_or(Severity::Warning, |part| {
                context.severity_of_loss(part, &parts[*index])
            });
        // Folding replaces only a list that is really one value, such as a command.
        let is_one_value = earlier.value.is_list() && later.value.is_list();
        match (later_won, losses(&earlier.value, &later.value)) {
            (true, lost) if is_folded && (lost.is_none() || is_one_value) => {
                let found = report.add(
                    &rules::OVERRIDE,
                    &later.key.span,
                    format!("{key} overrides an earlier value"),
                    "remove one if that is not meant",
                );
                found.related(&earlier.key.span, "the earlier value");
            }
            (true, Some(lost)) => {
                let misplaced = merged.settings.first().filter(|(first, _)| {
                    first < index && !is_patch && !with_settings.contains(index)
                });
                let help = match misplaced {
                    _ if is_patch => "add each item at the list's path with `/-` after it, and each key at its own path; or use `replace` if this is meant".into(),
                    _ if is_folded => {
                        "give it the same type in both parts, or remove it from this one".into()
                    }
                    Some(_) => ONLY_FOR_ITS_PART.into(),
                    None if is_folding => {
                        format!("this part cannot be folded; add `merge_how: {APPENDING}` to it")
                    }
                    None => format!(
                        "use `userdata pack --merge`, or add `merge_how: {APPENDING}` to this part"
                    ),
                };
                let found = report.add(
                    &rules::REPLACED,
                    &later.key.span,
                    format!("this {key} silently replaces an earlier one, which loses {lost}"),
                    help,
                );
                let found = found
                    .related(&earlier.key.span, "replaced")
                    .severity(of_loss)
                    .fix_if(!with_settings.contains(index), appending(&parts[*index]));
                if let Some((_, span)) = misplaced {
                    found.related(span, "this setting does not carry over");
                }
            }
            (true, None) => {}
            (false, _) => {
                let lost = losses(&later.value, &earlier.value);
                // That the first of two single values wins is what the setting asks for.
                let severity = if lost.is_some() {
                    of_loss
                } else {
                    Severity::Warning
                };
                let lost = lost.map_or(String::new(), |lost| format!(", which loses {lost}"));
                let message = format!(
                    "under this part's merge setting the earlier {key} wins, so this one is discarded{lost}"
                );
                let help = if later.value.is_list() {
                    format!("use `{APPENDING}`")
                } else if is_folding {
                    "set it in one part only".into()
                } else {
                    "set it in one part only, or use `userdata pack --merge`".into()
                };
                report
                    .add(&rules::DISCARDED, &later.key.span, message, help)
                    .related(&earlier.key.span, "this one stays")
                    .severity(severity)
                    .fix_if(later.value.is_list(), appending(&parts[*index]));
            }
        }
    }
    parts.iter().for_each(|part| ignored_headers(part, report));
}

/// The fix that has a part add to the lists of the parts before it.
fn appending(part: &Delivered) -> Option<Fix> {
    let config = part
        .document()
        .filter(|config| config.style != Style::Flow)?;
    match config.get("merge_how") {
        Some(setting) => setting
            .as_str()
            .and_then(|text| Fix::swap(&setting.span, text, APPENDING)),
        None => Some(Fix::lines_before(
            &config.entries().first()?.key.span,
            format!("merge_how: {APPENDING}"),
        )),
    }
}

fn ignored_headers(part: &Delivered, report: &mut Report) {
    if part.handler() != header::CLOUD_CONFIG {
        return;
    }
    let near_misses = ["Merge-Type", "X-Merge-Type", "Merge-How"];
    for header in part.part.iter().flat_map(|carrier| &carrier.headers) {
        let (message, help) = match header.name.as_str() {
            "Merge-Type" | "X-Merge-Type" if part.in_gzip_part => (
                "a gzip part loses this header".into(),
                "put `merge_how` in the part",
            ),
            "Merge-Type" | "X-Merge-Type" => continue,
            name if wording::nearest(name, near_misses).is_none() => continue,
            name => (
                format!("cloud-init ignores the header {}", quote(name)),
                "write exactly `Merge-Type`",
            ),
        };
        let fix = Fix::swap(&header.span, &header.name, "Merge-Type");
        report
            .add(&rules::MERGE_SETTING, &header.span, message, help)
            .fix_if(!part.in_gzip_part, fix)
            .severity(Severity::Warning);
    }
}
