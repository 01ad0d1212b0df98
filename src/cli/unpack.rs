//! `userdata unpack`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Outcome;
use super::heading;
use super::io::{self, LocalFiles};
use super::options::{self, SelectionFlags};
use super::values::Metadata;
use crate::diagnostic::wording::{count, printable};
use crate::ops::input::Watched;
use crate::ops::unpack::{self, Contents, FolderRequest, Request, Unpacked, Wanted};
use crate::source::is_stream;

#[derive(clap::Args)]
pub struct Args {
    /// The payload, or a folder that stands for what `pack` makes of it [default: stdin]
    payload: Option<PathBuf>,
    /// Write a file per part, and parts.yaml, into this folder; with --part or --ignition, write to this file
    #[arg(short, long, value_name = "DIR", help_heading = heading::OUTPUT)]
    output: Option<PathBuf>,
    /// Also write the files that the payload would write, under DIR/files/
    #[arg(long, requires = "output", conflicts_with_all = ["part", "ignition"], help_heading = heading::EXTRACTING)]
    files: bool,
    /// Print one part's body, by its number from 1 or its name
    #[arg(long, value_name = "N|NAME", conflicts_with = "ignition", help_heading = heading::EXTRACTING)]
    part: Option<String>,
    /// Print the Ignition config, found by content; several are merged in order
    #[arg(long, help_heading = heading::EXTRACTING)]
    ignition: bool,
    /// Add Heat's cfn-init-data to the config, or remove it [default: leave it as found]
    #[arg(long, value_name = "HOW", requires = "ignition", help_heading = heading::EXTRACTING)]
    heat_metadata: Option<Metadata>,
    /// Print a jinja template as it renders against this copy of an instance's instance-data.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "ignition"], help_heading = heading::TEMPLATES)]
    instance_data: Option<PathBuf>,
    /// Go on with a damaged payload, or a folder that is not empty
    #[arg(long, help_heading = heading::OUTPUT)]
    force: bool,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let wanted = match &args.part {
        Some(part) => Wanted::Part(part.clone()),
        None if args.ignition => Wanted::Ignition(args.heat_metadata.map(Into::into)),
        None => match &args.output {
            Some(folder) if !is_stream(folder) => return into_folder(args, folder),
            _ => Wanted::Payload,
        },
    };
    let request = Request {
        input: options::input(args.payload.as_ref())?,
        selection: args.selection.selection(args.output.as_deref())?,
        wanted,
        instance: options::instance(args.instance_data.as_deref())?,
        force: args.force,
    };
    let files = Watched::new(&LocalFiles, args.output.as_deref());
    let Unpacked { bytes, warning } = io::print_messages(unpack::unpack(&request, &files)?);

    files.refuse_loss()?;
    io::write(args.output.as_deref(), &bytes)?;
    if let Some(warning) = warning {
        io::tell(&format!("warning: {warning}\n"));
    }
    Ok(Outcome::Fine)
}

fn into_folder(args: &Args, directory: &Path) -> Result<Outcome> {
    let request = FolderRequest {
        input: options::input(args.payload.as_ref())?,
        selection: args.selection.selection(args.output.as_deref())?,
        directory: directory.to_owned(),
        contents: if args.files {
            Contents::PartsAndFiles
        } else {
            Contents::Parts
        },
        force: args.force,
    };
    let folder = io::print_messages(unpack::into_folder(&request, &LocalFiles)?);
    if !args.force {
        io::refuse_unless_empty(directory)?;
    }
    io::write_folder(directory, &folder)?;
    io::tell(&format!(
        "wrote {} to {}\n",
        count(folder.len(), "file"),
        printable(&directory.to_string_lossy())
    ));
    Ok(Outcome::Fine)
}
