//! `userdata convert`.

use std::path::PathBuf;

use anyhow::Result;

use super::io::{self, LocalFiles};
use super::options::{self, SelectionFlags};
use super::values::{Language, Target};
use super::{Outcome, heading};
use crate::ops::convert::{self, Request};
use crate::ops::input::Watched;

#[derive(clap::Args)]
pub struct Args {
    /// The payload, or a folder that stands for what `pack` makes of it [default: stdin]
    payload: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORMAT", help_heading = heading::OUTPUT)]
    to: Language,
    /// The image that it is for
    #[arg(long, value_name = "NAME", default_value = "fcos", help_heading = heading::OUTPUT)]
    image: Target,
    /// Keep what has no equal as a comment, and convert the rest
    #[arg(long, help_heading = heading::OUTPUT)]
    force: bool,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE", help_heading = heading::OUTPUT)]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let Language::Butane = args.to;
    let output = args.output.as_deref();
    let request = Request {
        input: options::input(args.payload.as_ref())?,
        selection: args.selection.selection(output)?,
        variant: args.image.into(),
        force: args.force,
    };
    let files = Watched::new(&LocalFiles, output);
    let butane = io::print_messages(convert::convert(&request, &files)?);
    files.refuse_loss()?;
    io::write(output, butane.as_bytes())?;
    Ok(Outcome::Fine)
}
