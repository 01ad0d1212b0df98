//! `userdata diff`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::inputs::{self, Selection};
use super::options::Format;
use super::{Outcome, io, refusal};
use crate::diff::plan::{self, Argument, Side};
use crate::diff::{self, Difference};
use crate::render::{self, json_report};
use crate::source::Source;

#[derive(clap::Args)]
pub struct Args {
    /// The payload before
    #[arg(required_unless_present = "plan", requires = "new")]
    old: Option<PathBuf>,
    /// The payload after
    new: Option<PathBuf>,
    /// Compare each user-data change in the output of `terraform show -json`
    #[arg(long, value_name = "FILE", conflicts_with = "old")]
    plan: Option<PathBuf>,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Do not mask secrets
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if let Some(path) = &args.plan {
        return run_plan(args, path);
    }
    io::refuse_second_stdin(args.old.as_deref().into_iter().chain(args.new.as_deref()))?;
    let (old, new) = (
        args.selection.load(args.old.as_deref())?,
        args.selection.load(args.new.as_deref())?,
    );
    let difference = diff::diff(
        args.selection.choose_sound(&old, None)?,
        args.selection.choose_sound(&new, None)?,
        args.show_secrets,
    );
    io::print(&match args.format {
        Format::Json => json_report(json!({
            "same": difference.changes.is_empty(), "old_bytes": difference.old_bytes, "new_bytes": difference.new_bytes, "changes": difference.changes,
        })),
        Format::Human => render::diff::human(&difference),
    })?;
    Ok(Outcome::problem_if(!difference.changes.is_empty()))
}

fn run_plan(args: &Args, path: &Path) -> Result<Outcome> {
    let source = io::read_text(path)?;
    let document = inputs::json_document(&source).map_err(|cause| {
        refusal(format!(
            "{cause} (`--plan` takes the output of `terraform show -json`)"
        ))
    })?;
    let arguments = plan::arguments(&document)
        .map_err(|cause| refusal(format!("{}: {cause}", source.file())))?;
    let compared = arguments
        .iter()
        .map(|argument| compare(args, argument))
        .collect::<Result<Vec<_>>>()?;
    let rows = arguments.iter().zip(&compared);
    io::print(&match args.format {
        Format::Json => json_report(
            json!({"resources": rows.map(|(argument, (remark, difference))| json!({
            "address": argument.address, "argument": argument.name, "action": argument.action, "replaced": argument.action == "replace",
            "forces_replacement": argument.forces_replacement, "note": remark, "diff": difference,
        })).collect::<Vec<_>>()}),
        ),
        Format::Human if arguments.is_empty() => "the plan changes no user-data\n".into(),
        Format::Human => rows
            .map(|(argument, (remark, difference))| {
                render::diff::argument(argument, *remark, difference.as_ref())
            })
            .collect(),
    })?;
    // Other bytes for the same content still count where they cost an instance.
    let matters = |(argument, (_, difference)): (&Argument, &(_, Option<Difference>))| {
        argument.forces_replacement
            || difference
                .as_ref()
                .is_none_or(|difference| !difference.changes.is_empty())
    };
    Ok(Outcome::problem_if(
        arguments.iter().zip(&compared).any(matters),
    ))
}

fn compare(args: &Args, argument: &Argument) -> Result<(Option<&'static str>, Option<Difference>)> {
    let remark = match (&argument.old, &argument.new) {
        (_, Side::Unknown) => return Ok((Some("the new value is unknown until apply"), None)),
        (_, Side::Hash) | (Side::Hash, Side::Absent) => {
            return Ok((
                Some("the value is stored only as a hash, so its content cannot be compared"),
                None,
            ));
        }
        (Side::Hash, _) => {
            Some("the old value is stored only as a hash, so all of the new one is shown")
        }
        _ => None,
    };
    let [old, new] = [&argument.old, &argument.new].map(|side| match side {
        Side::Known(source) => inputs::parse(source, None, None, None, None),
        _ => inputs::parse(&Source::input("", ""), None, None, None, None),
    });
    // A broken value is compared as text, so that the rest of the plan is still shown.
    let (before, after) = (
        args.selection.choose_sound(&old, Some(true))?,
        args.selection.choose_sound(&new, Some(true))?,
    );
    Ok((remark, Some(diff::diff(before, after, args.show_secrets))))
}
