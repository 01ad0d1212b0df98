//! `userdata unpack`.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::Selection;
use super::{Outcome, io, refusal};
use crate::payload::{Kind, Layer};
use crate::unpack::{self, HeatMetadata};
use crate::wording::{count, printable};

const CREDENTIALS_STAY: &str = "Heat's credentials stay behind, so a node booted from this config never reports to Heat; `--heat-metadata add` includes them";

#[derive(clap::Args)]
pub struct Args {
    /// The payload [default: stdin]
    payload: Option<PathBuf>,
    /// Write a file per part, and parts.yaml, into this folder; with --part or --ignition, write to this file
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Also write the files that the payload would write, under DIR/files/
    #[arg(long, requires = "output", conflicts_with_all = ["part", "ignition"])]
    files: bool,
    /// Print one part's body, by its number from 1 or its name
    #[arg(long, value_name = "N|NAME", conflicts_with = "ignition")]
    part: Option<String>,
    /// Print the Ignition config, found by content; several are merged in order
    #[arg(long)]
    ignition: bool,
    /// Add Heat's cfn-init-data to the config, or remove it [default: leave it as found]
    #[arg(long, value_name = "HOW", requires = "ignition")]
    heat_metadata: Option<Metadata>,
    /// Go on with a damaged payload, or a folder that is not empty
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Metadata {
    Add,
    Strip,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let root = args.selection.load(args.payload.as_deref())?;
    if let Some(directory) = args
        .output
        .as_deref()
        .filter(|path| args.part.is_none() && !args.ignition && !io::is_stdin(path))
    {
        let folder = unpack::folder(
            args.selection.choose_sound(&root, Some(args.force))?,
            args.files,
        );
        io::write_folder(directory, &folder, args.force)?;
        io::tell(&format!(
            "wrote {} to {}\n",
            count(folder.len(), "file"),
            printable(&directory.to_string_lossy())
        ));
        return Ok(Outcome::Fine);
    }
    let (bytes, warning) = extract(args, &root)?;
    io::write(args.output.as_deref(), &bytes)?;
    warning
        .into_iter()
        .for_each(|warning| io::tell(&format!("warning: {warning}\n")));
    Ok(Outcome::Fine)
}

/// The bytes asked for, and any warning about them.
pub fn extract(args: &Args, root: &Layer) -> Result<(Vec<u8>, Option<&'static str>)> {
    let payload = args.selection.choose_sound(root, Some(args.force))?;
    let refuse = |cause: String| refusal(format!("{}: {cause}", root.raw.file()));
    if args.ignition {
        let metadata = args.heat_metadata.map(|how| {
            if matches!(how, Metadata::Add) {
                HeatMetadata::Add
            } else {
                HeatMetadata::Strip
            }
        });
        let extracted = unpack::ignition(payload, metadata).map_err(refuse)?;
        return Ok((
            extracted.json,
            extracted.leaves_credentials.then_some(CREDENTIALS_STAY),
        ));
    }
    let bytes = match args
        .part
        .as_deref()
        .or((payload.kind == Kind::Profile).then_some("1"))
    {
        Some(wanted) => unpack::part(payload, wanted).map_err(refuse)?,
        None if payload.opened().kind == Kind::Empty => return Err(refuse("it is empty".into())),
        None => payload.opened().raw.bytes(),
    };
    Ok((bytes.to_vec(), None))
}
