//! `userdata diff`.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::heading;
use super::io::{self, LocalFiles};
use super::options::{self, Format, SelectionFlags};
use crate::cli::render;
use crate::ops::diff::{self, PlanChange, PlanRequest, Request};
use crate::syntax::secret::Secrets;

#[derive(clap::Args)]
pub struct Args {
    /// The payload before, or its folder
    #[arg(required_unless_present = "plan", requires = "new")]
    old: Option<PathBuf>,
    /// The payload after, or its folder
    new: Option<PathBuf>,
    /// Compare each user-data change in the output of `terraform show -json`
    #[arg(long, value_name = "FILE", conflicts_with = "old", help_heading = heading::INPUT)]
    plan: Option<PathBuf>,
    /// How to print the report
    #[arg(long, default_value = "human", help_heading = heading::OUTPUT)]
    format: Format,
    /// Do not mask secrets
    #[arg(long, help_heading = heading::OUTPUT)]
    show_secrets: bool,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let selection = args.selection.selection(None)?;
    let secrets = Secrets::shown_if(args.show_secrets);
    if let Some(plan) = args.plan.clone() {
        return run_plan(
            &PlanRequest {
                plan,
                selection,
                secrets,
            },
            args.format,
        );
    }
    let request = Request {
        old: options::or_stdin(args.old.as_ref())?,
        new: options::or_stdin(args.new.as_ref())?,
        selection,
        secrets,
    };
    let difference = io::print_messages(diff::diff(&request, &LocalFiles)?);
    io::print(&match args.format {
        Format::Json => render::diff::json(&difference),
        Format::Human => render::diff::human(&difference),
    })?;
    Ok(Outcome::problem_if(!difference.changes.is_empty()))
}

fn run_plan(request: &PlanRequest, format: Format) -> Result<Outcome> {
    let changes = io::print_messages(diff::diff_plan(request, &LocalFiles)?);
    io::print(&match format {
        Format::Json => render::diff::plan_json(&changes),
        Format::Human => render::diff::plan_human(&changes),
    })?;
    Ok(Outcome::problem_if(changes.iter().any(PlanChange::matters)))
}
