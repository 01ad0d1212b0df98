//! `userdata compress`.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::{self, Selection};
use super::options::Destination;
use super::{Outcome, io};
use crate::diagnostic::Report;
use crate::pack::{self, Compress, Packed};
use crate::payload::Layer;
use crate::render::{self, Finding};
use crate::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// The payload [default: stdin]
    payload: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let root = args.selection.load(args.payload.as_deref())?;
    let (packed, findings, before) = build(args, &root)?;
    io::tell_findings(&findings);
    io::write(args.destination.output.as_deref(), &packed.output())?;
    io::tell(&format!(
        "{} → {}\n",
        count(before, "byte"),
        render::size::standing(&packed)
    ));
    Ok(Outcome::Fine)
}

/// The result, its findings, and the size before.
pub fn build(args: &Args, root: &Layer) -> Result<(Packed, Vec<Finding>, usize)> {
    let force = args.destination.force;
    let payload = args.selection.choose_sound(root, Some(force))?;
    let mut report = Report::default();
    match pack::recompress(
        payload,
        &args.destination.shipping(Compress::Always),
        &mut report,
    ) {
        Some(packed) if force || !report.has_errors() => Ok((
            packed,
            inputs::findings(root, report),
            payload.shipped().raw.len(),
        )),
        Some(_) => Err(inputs::refuse(
            root,
            report,
            "nothing was written; `--force` writes it anyway".into(),
        )),
        None => Err(inputs::refuse(
            root,
            report,
            "nothing was written: no payload can be built from this".into(),
        )),
    }
}
