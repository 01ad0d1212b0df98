//! `userdata generate`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::{ArgGroup, Subcommand, ValueEnum};

use super::inputs::{self, Selection};
use super::{Outcome, io, refusal};
use crate::check;
use crate::diagnostic::rules::INPUT_LIMIT;
use crate::format::lxd::Data;
use crate::format::unix_path;
use crate::generate::instance_storage::{self, Disks, Request};
use crate::generate::lxd_profile::{self, Keys};
use crate::generate::pointer;
use crate::payload::{Kind, Layer};
use crate::source::Source;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
    /// Write to this file instead of stdout
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Subcommand)]
enum What {
    /// A small payload that fetches a large one: an Ignition `merge` with its hash, or an `#include`
    #[command(after_long_help = examples!("userdata generate pointer --url https://example.com/node.ign node.ign"))]
    Pointer {
        /// Where the payload will be hosted
        #[arg(long)]
        url: String,
        /// The payload, exactly as it will be served [default: stdin]
        payload: Option<PathBuf>,
    },
    /// An LXD or Incus profile
    #[command(after_long_help = examples!("lxc profile show web | userdata generate lxd-profile --from - --keys both"))]
    LxdProfile(ProfileArgs),
    /// A fragment that stripes, formats and mounts an instance's local disks
    #[command(after_long_help = examples!("userdata generate instance-storage --for cloud-config --provider gcp --mount /srv/data"))]
    InstanceStorage(StorageArgs),
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true).multiple(true).args(["from", "user_data", "vendor_data", "network_config"]))]
struct ProfileArgs {
    /// A profile to start from; everything but its cloud-init keys is kept
    #[arg(long, value_name = "PROFILE")]
    from: Option<PathBuf>,
    /// The payload for user-data
    #[arg(long, value_name = "FILE")]
    user_data: Option<PathBuf>,
    /// The payload for vendor-data
    #[arg(long, value_name = "FILE")]
    vendor_data: Option<PathBuf>,
    /// The network-config
    #[arg(long, value_name = "FILE")]
    network_config: Option<PathBuf>,
    /// `cloud-init.*` keys, the `user.*` keys that Ubuntu 20.04 and older read, or both
    #[arg(long, default_value = "new")]
    keys: KeyChoice,
    /// Write despite errors
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum KeyChoice {
    New,
    Legacy,
    Both,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("disks").required(true).args(["provider", "model", "device"]))]
struct StorageArgs {
    /// What reads the fragment
    #[arg(long = "for", value_name = "READER", value_parser = ["ignition", "cloud-config"])]
    reader: String,
    /// Where to mount the disks
    #[arg(long, value_name = "PATH")]
    mount: String,
    /// Find this cloud's local NVMe disks at every boot
    #[arg(long, value_name = "NAME", value_parser = ["aws", "gcp", "azure"])]
    provider: Option<String>,
    /// Find the disks of exactly this model at every boot
    #[arg(long, value_name = "STRING")]
    model: Option<String>,
    /// Use the disks behind these stable links
    #[arg(long, value_name = "PATH", num_args = 1..)]
    device: Vec<String>,
    /// The filesystem to make [default: xfs for Ignition, ext4 for cloud-config]
    #[arg(long, value_name = "TYPE", value_parser = ["xfs", "ext4", "btrfs"])]
    filesystem: Option<String>,
    /// Write despite findings about the devices
    #[arg(long)]
    force: bool,
}

const FIRST: Selection = Selection {
    select: None,
    files_dir: None,
};

pub fn run(args: &Args) -> Result<Outcome> {
    let text = match &args.what {
        What::Pointer { url, payload } => {
            if let Some(payload) = payload {
                io::refuse_to_replace(args.output.as_deref(), payload)?;
            }
            let root = FIRST.load(payload.as_deref())?;
            let pointer = pointer::pointer(url, FIRST.choose_sound(&root, None)?)
                .map_err(|cause| refusal(format!("{}: {cause}", root.raw.file())))?;
            io::note(pointer.note);
            pointer.text
        }
        What::LxdProfile(args) => profile(args)?,
        What::InstanceStorage(args) => storage(args)?,
    };
    io::write(args.output.as_deref(), text.as_bytes())?;
    Ok(Outcome::Fine)
}

/// Shows the findings of an input, and refuses on errors.
fn vet(layer: &Layer, force: bool) -> Result<()> {
    let report = check::together(&[layer], &check::Options::default());
    if report.has_errors() && !force {
        return Err(inputs::refuse(
            layer,
            report,
            "nothing was written; `--force` writes it anyway".into(),
        ));
    }
    io::tell_findings(&inputs::findings(layer, report));
    Ok(())
}

fn profile(args: &ProfileArgs) -> Result<String> {
    let load = |path: &PathBuf, kind| {
        Ok::<_, anyhow::Error>(inputs::parse(
            &io::read(path)?,
            Some(path),
            None,
            kind,
            None,
        ))
    };
    let from = args
        .from
        .as_ref()
        .map(|path| load(path, Some(Kind::Lxd)))
        .transpose()?;
    if let Some(layer) = from
        .as_ref()
        .filter(|layer| layer.document().is_none() || layer.damage().has(&INPUT_LIMIT))
    {
        return Err(inputs::refuse(
            layer,
            layer.damage(),
            format!("{} cannot be read", layer.raw.file()),
        ));
    }
    let mut roots = Vec::new();
    for (data, path) in
        Data::ALL
            .into_iter()
            .zip([&args.user_data, &args.vendor_data, &args.network_config])
    {
        roots.extend(
            path.as_ref()
                .map(|path| load(path, (data == Data::Network).then_some(Kind::NetworkConfig)))
                .transpose()?
                .map(|root| (data, root)),
        );
    }
    let values = roots
        .iter()
        .map(|(data, root)| Ok((*data, FIRST.choose(root)?)))
        .collect::<Result<Vec<_>>>()?;
    values
        .iter()
        .try_for_each(|(_, payload)| vet(payload, args.force))?;
    let profile = lxd_profile::profile(
        from.as_ref(),
        &values,
        [Keys::New, Keys::Legacy, Keys::Both][args.keys as usize],
    )
    .map_err(refusal)?;
    for key in profile.dropped {
        io::tell(&format!(
            "warning: `{key}` held another value, which the new key hid; it is dropped\n"
        ));
    }
    io::tell(
        "warning: changing these keys makes LXD provision the profile's instances again at their next start\n",
    );
    Ok(profile.yaml)
}

fn storage(args: &StorageArgs) -> Result<String> {
    if args
        .device
        .iter()
        .any(|device| !device.starts_with("/dev/"))
    {
        bail!("`--device` takes links such as `/dev/disk/by-id/google-local-nvme-ssd-0`");
    }
    let listed = serde_json::json!({"ignition": {"version": "3.0.0"}, "storage": {"raid": [{"name": "local", "level": "raid0", "devices": args.device}]}});
    let devices = inputs::parse(
        &Source::input("--device", format!("{listed:#}")),
        None,
        None,
        None,
        None,
    );
    let report = check::payload(&devices, &check::Options::default());
    if !args.device.is_empty() && !args.force && report.fails(true) {
        return Err(inputs::refuse(
            &devices,
            report,
            "nothing was written, since these disks would be wiped; `--force` writes it anyway"
                .into(),
        ));
    }
    let cloud = args.provider.as_deref().and_then(Disks::of_provider);
    let disks = cloud
        .or(args.model.clone().map(Disks::Model))
        .unwrap_or_else(|| Disks::Devices(args.device.clone()));
    let request = Request {
        for_ignition: args.reader == "ignition",
        mount: args.mount.clone(),
        disks,
        filesystem: args.filesystem.clone(),
    };
    let fragment = instance_storage::fragment(&request).map_err(|cause| anyhow!(cause))?;
    if request.for_ignition && !unix_path::is_within(&args.mount, "/var") {
        io::note("Fedora CoreOS can only mount under `/var`, where `/mnt` and `/srv` also lead");
    }
    Ok(fragment)
}
