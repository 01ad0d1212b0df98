//! `userdata pack`.

use std::path::PathBuf;

use anyhow::Result;

use super::fragments::{self, Fragments};
use super::inputs::Selection;
use super::options::{CheckFlags, Checking, Defaults, Destination};
use super::{Outcome, Refusal, io};
use crate::format::cloud_config::mergers::Mergers;
use crate::manifest::Compression;
use crate::pack::{self, Compress, Packed};
use crate::payload::{Kind, Strategy};
use crate::provider::Provider;
use crate::render::{self, Finding};
use crate::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// FILE, FILE:TYPE, `-` for stdin, or a folder (its parts.yaml, else its visible files in name order)
    #[arg(required = true, value_name = "FRAGMENT")]
    pub fragments: Vec<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// Always compress [default: only when needed to fit]
    #[arg(long, conflicts_with = "no_gzip")]
    gzip: bool,
    /// Never compress
    #[arg(long, conflicts_with = "raw_gzip")]
    no_gzip: bool,
    /// Use MIME even for one fragment
    #[arg(long)]
    mime: bool,
    /// Fold the cloud-configs into one now: lists append, maps merge, the last scalar wins
    #[arg(long, conflicts_with = "merge_type")]
    merge: bool,
    /// Leave merging to cloud-init, with this Merge-Type on each cloud-config
    #[arg(long, value_name = "STRING", value_parser = merge_type)]
    merge_type: Option<String>,
    /// Which payload to take from a fragment that holds several, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    select: Option<u32>,
    #[command(flatten)]
    pub check: CheckFlags,
}

/// Whether cloud-init can read it is for the checks to say; here it only has to be a header's value.
pub fn merge_type(text: &str) -> Result<String, String> {
    let is_header = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && !Mergers::parse(text).is_ok_and(|mergers| mergers.is_empty());
    if is_header {
        Ok(text.trim().into())
    } else {
        Err("write one line, such as `list(append)+dict(no_replace,recurse_list)+str()`".into())
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let first = fragments::split_type(&args.fragments[0]).0;
    let checking = Defaults::new(&args.check).for_argument(first)?;
    let mut fragments = Fragments::new(checking.files_dir.as_deref(), None)
        .written_to(args.destination.output.as_deref());
    fragments.add_arguments(&args.fragments)?;
    let (packed, findings) = build(args, &checking, &fragments)?;
    io::tell_findings(&findings);
    io::write(args.destination.output.as_deref(), &packed.output())?;
    if args.destination.output.is_some() {
        io::tell(&format!(
            "packed {}: {}\n",
            count(fragments.layers.len(), "fragment"),
            render::size::standing(&packed)
        ));
    }
    Ok(Outcome::Fine)
}

pub fn build(
    args: &Args,
    checking: &Checking,
    fragments: &Fragments,
) -> Result<(Packed, Vec<Finding>)> {
    let compress = match (
        args.no_gzip,
        args.gzip || args.destination.raw_gzip || fragments.compression.is_some(),
    ) {
        (true, _) => Compress::Never,
        (_, true) => Compress::Always,
        _ => Compress::ToFit,
    };
    let mut shipping = args.destination.shipping(compress);
    shipping.base64 |= fragments.base64;
    if fragments.compression == Some(Compression::GzipParts) && shipping.target.provider.is_none() {
        shipping.target.provider = Some(Provider::TEXT_ONLY);
    }
    let mut check = checking.options.clone();
    // The settings file never names the platform here: the same flags must give the same bytes in any folder.
    check.provider = args.destination.provider;
    check.strategy = if args.merge {
        Strategy::Fold
    } else {
        args.merge_type
            .clone()
            .map_or(Strategy::CloudInit, Strategy::Header)
    };
    let options = pack::Options {
        check,
        shipping,
        mime: args.mime || fragments.mime,
        strict: checking.strict,
        force: args.destination.force,
    };
    let selection = Selection {
        select: args.select,
        files_dir: None,
    };
    let chosen = fragments.layers.iter().map(|layer| {
        if layer.opened().kind == Kind::Wrapper {
            selection.choose(layer)
        } else {
            Ok(layer)
        }
    });
    let (packed, report) = pack::pack(&chosen.collect::<Result<Vec<_>>>()?, &options);
    let findings = render::findings(&report, args.check.show_secrets, true);
    match packed {
        Some(packed) => Ok((packed, findings)),
        None if options.force => Err(Refusal {
            findings,
            message: "nothing was written: no payload can be built from these fragments".into(),
        }
        .into()),
        None => Err(Refusal {
            findings,
            message:
                "nothing was written; mend the above, or pass it with `--allow RULE` or `--force`"
                    .into(),
        }
        .into()),
    }
}
