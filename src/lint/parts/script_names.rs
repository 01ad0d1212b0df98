//! Whether the scripts all survive under their names, and run in the order written.

use std::collections::HashMap;

use crate::agent::{header, script};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::lint::context::Context;
use crate::payload::{Delivered, Kind, Misplaced, Naming};
use crate::source::Span;

struct Saved<'a> {
    part: &'a Delivered<'a>,
    directory: usize,
    name: String,
    /// `pack` renames what would collide, unless `parts.yaml` gives the name.
    is_final: bool,
}

impl Saved<'_> {
    fn span(&self) -> Span {
        match self.part.part {
            Some(carrier) if !carrier.span.range().is_empty() => carrier.span.clone(),
            _ => self.part.layer.source.first_line(),
        }
    }

    fn is_users(&self) -> bool {
        self.part.handler() == header::SCRIPT
    }
}

pub fn script_names(parts: &[Delivered], context: &Context, report: &mut Report) {
    let scripts: Vec<Saved> = parts
        .iter()
        .filter_map(|part| saved(part, context))
        .collect();
    if scripts.is_empty() {
        return;
    }
    let has_runcmd = parts.iter().any(Delivered::has_runcmd);
    let mut seen: HashMap<(usize, &str), &Saved> = HashMap::new();
    for script in &scripts {
        match seen.insert((script.directory, &script.name), script) {
            Some(earlier) if script.part.handler() != header::BOOTHOOK => {
                same_name(earlier, script, context, report)
            }
            _ if !script.is_final => {}
            _ if !script::can_be_saved(&script.name) => {
                let message = "cloud-init cannot save a script under this name, so it is lost";
                report.add(
                    &rules::SCRIPT_NAME,
                    &script.span(),
                    message,
                    "use up to 255 ASCII letters, digits, `-`, `_` and `.`",
                );
            }
            _ if script.is_users() && script.name == script::RUNCMD && has_runcmd => {
                let message =
                    "the `runcmd` list is saved under the same name, and overwrites this script";
                report.add(
                    &rules::SAME_SCRIPT_NAME,
                    &script.span(),
                    message,
                    "rename the script",
                );
            }
            _ => {}
        }
    }
    // Heat's own last script is meant to run where its name puts it.
    if !parts.iter().any(|part| part.layer.kind() == Kind::HeatData) {
        order(&scripts, context, report);
    }
}

fn saved<'a>(part: &'a Delivered, context: &Context) -> Option<Saved<'a>> {
    let (directory, name) = part.place_on_disk()?;
    let is_final = !context.has_fragments() || part.has_fixed_name();
    let name = if is_final {
        name
    } else {
        script::name_on_disk(part.label(), part.handler())
    };
    Some(Saved {
        part,
        directory,
        name,
        is_final,
    })
}

fn same_name(earlier: &Saved, later: &Saved, context: &Context, report: &mut Report) {
    let (effect, severity) = if earlier.is_final && later.is_final {
        let severity = context.severity_of_loss(earlier.part, later.part);
        ("only this one runs", severity)
    } else {
        ("`pack` numbers them", Severity::Note)
    };
    let message = format!(
        "two scripts are saved as {}, so {effect}",
        quote(&later.name)
    );
    report
        .add(
            &rules::SAME_SCRIPT_NAME,
            &later.span(),
            message,
            "give each its own name",
        )
        .related(&earlier.span(), "the other")
        .severity(severity);
}

/// Within one payload, or one that `unpack` took apart.
fn order(scripts: &[Saved], context: &Context, report: &mut Report) {
    let users: Vec<&Saved> = scripts.iter().filter(|script| script.is_users()).collect();
    let is_swapped = |pair: &&[&Saved]| {
        let is_one_payload =
            !context.has_fragments() || pair[0].part.origin() == pair[1].part.origin();
        is_one_payload && pair[1].is_final && pair[0].name > pair[1].name
    };
    let Some([earlier, later]) = users.windows(2).find(is_swapped) else {
        return;
    };
    let message = format!(
        "scripts run in the order of their names, so {} runs before {}",
        quote(&later.name),
        quote(&earlier.name)
    );
    report.add(
        &rules::SCRIPT_ORDER,
        &later.span(),
        message,
        "number the names with equal widths, as `userdata pack` does",
    );
}

/// The scripts that `pack` cannot make run in the order in which the fragments are given.
pub fn order_given(naming: &Naming, parts: &[Delivered], context: &Context, report: &mut Report) {
    let place = |index: usize| {
        let commands = parts[index]
            .document()
            .and_then(|root| root.entry(script::RUNCMD));
        commands.map_or_else(
            || parts[index].layer.source.first_line(),
            |entry| entry.key.span.clone(),
        )
    };
    for misplaced in &naming.misplaced {
        match *misplaced {
            Misplaced::BetweenCommands { script, configs } => {
                let severity =
                    configs.map(|config| context.severity_of_loss(&parts[script], &parts[config]));
                report
                    .add(
                        &rules::SCRIPT_ORDER,
                        &place(script),
                        "cloud-init runs all of `runcmd` as one script, so this one cannot run between two configs' commands",
                        "give it before both configs or after both, or move the commands of one into a script",
                    )
                    .related(&place(configs[0]), "these are to run before it")
                    .related(&place(configs[1]), "and these after it")
                    .severity(severity[0].max(severity[1]));
            }
            Misplaced::Called { script } => {
                let severity = if context.options.is_packing {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                report
                    .add(
                        &rules::SCRIPT_ORDER,
                        &place(script),
                        "this script needs another name to run in its turn, and a command names it under `/var/lib/cloud`",
                        "give the scripts names that sort in the order wanted; one that starts with `z` runs after `runcmd`",
                    )
                    .severity(severity);
            }
            Misplaced::ByName { script, other } => {
                let [one, another] = [script, other].map(|index| &parts[index]);
                let folder = |part: &Delivered| part.listing().map(|listing| listing.folder);
                // The author of one manifest chose both the names and the order.
                let severity = if folder(one) == folder(another) {
                    Severity::Warning
                } else {
                    context.severity_of_loss(one, another)
                };
                report
                    .add(
                        &rules::SCRIPT_ORDER,
                        &place(script),
                        "scripts and `runcmd` run in the order of their names, and a name from `parts.yaml` takes this one out of the order given",
                        "in `parts.yaml`, give the scripts a `filename` that sorts in the order wanted; one that starts with `z` runs after `runcmd`",
                    )
                    .related(&place(other), "it changes places with this")
                    .severity(severity);
            }
        }
    }
}
