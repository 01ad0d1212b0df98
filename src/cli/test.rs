//! `userdata test`.

use std::path::PathBuf;

use anyhow::Result;

use super::io::{self, LocalFiles};
use super::options::{self, SelectionFlags};
use super::{Outcome, heading, render};
use crate::boot::Image;
use crate::diagnostic::rules;
use crate::ops::input::refuse_second_stdin;
use crate::ops::test::{self, Request};
use crate::syntax::secret::Secrets;

#[derive(clap::Args)]
pub struct Args {
    /// The payload, or a folder that stands for what `pack` makes of it [default: stdin]
    payload: Option<PathBuf>,

    /// The goss file, in YAML or JSON
    #[arg(long, value_name = "FILE", help_heading = heading::INPUT)]
    spec: PathBuf,

    /// The guest's image [default: any that the config could be meant for]
    #[arg(long, value_name = "NAME", value_parser = options::image_parser(), help_heading = heading::CHECKS)]
    image: Option<&'static Image>,

    /// With `test/undecided`, what cannot be decided offline does not fail
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules::known_name, help_heading = heading::CHECKS)]
    allow: Vec<String>,

    /// Take each download and unknown program to succeed, and to change only what it is told of
    #[arg(long, help_heading = heading::CHECKS)]
    assume_success: bool,

    /// How to print the report
    #[arg(long, default_value = "human", help_heading = heading::OUTPUT)]
    format: Format,

    /// Do not mask secrets
    #[arg(long, help_heading = heading::OUTPUT)]
    show_secrets: bool,

    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let input = options::input(args.payload.as_ref())?;
    refuse_second_stdin(input.path().into_iter().chain([args.spec.as_path()]))?;
    let request = Request {
        spec: args.spec.clone(),
        input,
        selection: args.selection.selection(None)?,
        image: args.image,
        allow: args.allow.clone(),
        assumes_success: args.assume_success,
        secrets: Secrets::shown_if(args.show_secrets),
    };
    let tested = io::print_messages(test::test(&request, &LocalFiles)?);
    io::print(&match args.format {
        Format::Human => render::test::human(&tested),
        Format::Json => render::test::json(&tested),
        Format::Junit => render::test::junit(&tested),
    })?;
    Ok(Outcome::problem_if(!tested.passes()))
}
