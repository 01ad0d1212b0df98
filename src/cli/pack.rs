//! `userdata pack`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::heading;
use super::io::{self, LocalFiles};
use super::options::VariableFlags;
use super::options::{CheckFlags, DestinationFlags};
use super::values::Reader;
use super::{Outcome, values};
use crate::agent::ignition::Spec;
use crate::cli::render;
use crate::diagnostic::wording::count;
use crate::ops::input::{self, Fragment};
use crate::ops::pack::{self, Compress, Pack, Request};
use crate::ops::placement::Placement;
use crate::payload::Strategy;

#[derive(clap::Args)]
pub struct Args {
    /// FILE, FILE:TYPE, `-` for stdin, or a folder (its parts.yaml, else its visible files in name order)
    #[arg(required_unless_present = "files", value_name = "FRAGMENT")]
    fragments: Vec<PathBuf>,
    /// Put a file or a whole tree on the guest, byte for byte (repeatable)
    #[arg(long = "file", value_name = "LOCAL:/GUEST[:MODE[:USER[:GROUP]]]", help_heading = heading::INPUT)]
    files: Vec<Placement>,
    /// What reads those files, where no fragment says [default: cloud-config]
    #[arg(long = "for", value_name = "READER", help_heading = heading::INPUT)]
    reader: Option<Reader>,
    #[command(flatten)]
    destination: DestinationFlags,
    /// Always compress [default: only when needed to fit]
    #[arg(long, conflicts_with = "no_gzip", help_heading = heading::SIZE)]
    gzip: bool,
    /// Never compress
    #[arg(long, conflicts_with = "raw_gzip", help_heading = heading::SIZE)]
    no_gzip: bool,
    /// Use MIME even for one fragment
    #[arg(long, help_heading = heading::COMBINING)]
    mime: bool,
    /// Fold the cloud-configs into one now: lists append, maps merge, the last scalar wins
    #[arg(long, conflicts_with = "merge_type", help_heading = heading::COMBINING)]
    merge: bool,
    /// Leave merging to cloud-init, with this Merge-Type on each cloud-config
    #[arg(long, value_name = "STRING", value_parser = input::merge_type, help_heading = heading::COMBINING)]
    merge_type: Option<String>,
    /// Write Ignition in this spec, such as 3.2, and convert spec 2
    #[arg(long, value_name = "X.Y", value_parser = values::ignition_spec, help_heading = heading::IGNITION)]
    ignition_version: Option<Spec>,
    /// Write a MachineConfig [default: for Butane's `openshift` variant]
    #[arg(long, conflicts_with = "raw", help_heading = heading::IGNITION)]
    machine_config: bool,
    /// Write only the Ignition config of Butane's `openshift` variant
    #[arg(long, help_heading = heading::IGNITION)]
    raw: bool,
    /// Which payload to take from a fragment that holds several, from 1
    #[arg(long, value_name = "N", value_parser = values::ordinal, help_heading = heading::INPUT)]
    select: Option<NonZeroUsize>,
    #[command(flatten)]
    check: CheckFlags,
    #[command(flatten)]
    variables: VariableFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let Pack { packed, sources } =
        io::print_messages(pack::pack(&args.to_request()?, &LocalFiles)?);
    let output = args.destination.output.as_deref();
    io::write(output, &packed.output())?;
    if output.is_some() {
        let counts = [
            (sources.fragments.layers.len(), "fragment"),
            (sources.files_from_disk(), "file"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts = Vec::from_iter(counts.map(|&(number, noun)| count(number, noun)));
        io::tell(&format!(
            "packed {}: {}\n",
            counts.join(" and "),
            render::size::standing(&packed)
        ));
    }
    Ok(Outcome::Fine)
}

impl Args {
    fn to_request(&self) -> Result<Request> {
        let compress = if self.no_gzip {
            Compress::Never
        } else if self.gzip {
            Compress::Always
        } else {
            Compress::ToFit
        };
        let header = self.merge_type.clone().map(Strategy::Header);
        let merging = header.unwrap_or(Strategy::fold_if(self.merge));
        let first = self
            .fragments
            .first()
            .map(|first| input::split_type(first, &LocalFiles).0);
        let fragments = self.fragments.iter().cloned().map(Fragment::Path);
        Ok(Request {
            variables: self
                .variables
                .variables(self.destination.output.as_deref())?,
            fragments: fragments
                .chain(self.files.iter().cloned().map(Fragment::FromDisk))
                .collect(),
            agent: self.reader.map(Into::into),
            destination: self.destination.destination(),
            compress,
            mime: self.mime,
            merging,
            ignition_version: self.ignition_version,
            manifest: values::manifest(self.machine_config, self.raw),
            select: self.select,
            check: self.check.settings(),
            settings_near: first.map(Path::to_owned),
            output: self.destination.output.clone(),
        })
    }
}
