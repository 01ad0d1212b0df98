//! Whether the scripts all survive under their names, and run in the order written.

use std::collections::HashMap;

use crate::check::context::Context;
use crate::diagnostic::{Report, Severity, rules};
use crate::format::{header, script};
use crate::payload::{Carrier, Delivered, Kind};
use crate::source::Span;
use crate::wording::quote;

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
                same_name(earlier, script, report)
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
        order(&scripts, report);
    }
}

fn saved<'a>(part: &'a Delivered, context: &Context) -> Option<Saved<'a>> {
    let (directory, name) = part.place_on_disk()?;
    let is_in_manifest = part
        .part
        .is_some_and(|carrier| matches!(carrier.carrier, Carrier::Manifest { .. }));
    let is_final = !context.has_fragments() || is_in_manifest;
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

fn same_name(earlier: &Saved, later: &Saved, report: &mut Report) {
    let (effect, severity) = if later.is_final {
        ("only this one runs", Severity::Warning)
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

fn order(scripts: &[Saved], report: &mut Report) {
    let users: Vec<&Saved> = scripts.iter().filter(|script| script.is_users()).collect();
    let Some([earlier, later]) = users
        .windows(2)
        .find(|pair| pair[1].is_final && pair[0].name > pair[1].name)
    else {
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
