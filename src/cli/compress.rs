//! `userdata compress`.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::io::{self, LocalFiles};
use super::options::{self, DestinationFlags, SelectionFlags};
use crate::cli::render;
use crate::diagnostic::wording::count;
use crate::ops::pack::{self, CompressRequest, Compressed};

#[derive(clap::Args)]
pub struct Args {
    /// The payload, or a folder that stands for what `pack` makes of it [default: stdin]
    payload: Option<PathBuf>,
    #[command(flatten)]
    destination: DestinationFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let request = CompressRequest {
        input: options::input(args.payload.as_ref())?,
        selection: args
            .selection
            .selection(args.destination.output.as_deref())?,
        destination: args.destination.destination(),
        output: args.destination.output.clone(),
    };
    let Compressed {
        packed,
        bytes_before,
    } = io::print_messages(pack::compress(&request, &LocalFiles)?);
    io::write(args.destination.output.as_deref(), &packed.output())?;
    io::tell(&format!(
        "{} → {}\n",
        count(bytes_before, "byte"),
        render::size::standing(&packed)
    ));
    Ok(Outcome::Fine)
}
