//! `userdata diagnose`.

use std::path::PathBuf;

use anyhow::Result;

use super::io::{self, LocalFiles};
use super::options::{self, SelectionFlags};
use super::validate::Format;
use super::{Outcome, heading, render};
use crate::boot::Image;
use crate::ops::diagnose::{self, Request};
use crate::ops::input::refuse_second_stdin;
use crate::syntax::secret::Secrets;

#[derive(clap::Args)]
pub struct Args {
    /// The payload that the machine booted from, its folder, or the file that hosts it [default: stdin]
    payload: Option<PathBuf>,

    /// A log, a status, a console or the archive of `cloud-init collect-logs`; `-` is stdin (repeatable)
    #[arg(long, value_name = "FILE", required = true, help_heading = heading::INPUT)]
    log: Vec<PathBuf>,

    /// The guest's image [default: any that the config could be meant for]
    #[arg(long, value_name = "NAME", value_parser = options::image_parser(), help_heading = heading::CHECKS)]
    image: Option<&'static Image>,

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
    let input = options::input(args.payload.as_ref())?;
    refuse_second_stdin(
        input
            .path()
            .into_iter()
            .chain(args.log.iter().map(PathBuf::as_path)),
    )?;
    let request = Request {
        logs: args.log.clone(),
        input,
        selection: args.selection.selection(None)?,
        image: args.image,
        secrets: Secrets::shown_if(args.show_secrets),
    };
    let diagnosis = io::print_messages(diagnose::diagnose(&request, &LocalFiles)?);
    match args.format {
        Format::Human => io::print(&render::diagnosis::human(&diagnosis)),
        Format::Json => io::print(&render::diagnosis::json(&diagnosis)),
        Format::Github => io::print(&render::diagnosis::github(&diagnosis)),
        Format::Gitlab => io::print_json(&render::gitlab::report(&diagnosis.findings)),
        Format::Sarif => io::print_json(&render::diagnosis::sarif(&diagnosis)),
    }?;
    Ok(Outcome::problem_if(!diagnosis.is_clean()))
}
