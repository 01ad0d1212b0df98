//! `userdata generate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Subcommand, ValueEnum};

use super::io::{self, LocalFiles};
use super::options::VariableFlags;
use super::values::Reader;
use super::{Outcome, options};
use crate::agent::lxd::Data;
use crate::agent::seed::Layout;
use crate::ops::generate::instance_storage::{self, Disks};
use crate::ops::generate::lxd_profile::{self, Keys};
use crate::ops::generate::{pointer, seed};
use crate::ops::input::Watched;
use crate::payload::provider::PROVIDERS;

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
    Pointer(PointerArgs),
    /// A seed image for Proxmox, libvirt or QEMU: a NoCloud or config-drive ISO
    #[command(after_long_help = examples!("userdata generate seed --user-data web.yaml -o seed.iso"))]
    Seed(SeedArgs),
    /// An LXD or Incus profile
    #[command(after_long_help = examples!("lxc profile show web | userdata generate lxd-profile --from - --keys both"))]
    LxdProfile(ProfileArgs),
    /// A fragment that stripes, formats and mounts an instance's local disks
    #[command(after_long_help = examples!("userdata generate instance-storage --for cloud-config --provider gcp --mount /srv/data"))]
    InstanceStorage(StorageArgs),
}

#[derive(clap::Args)]
struct PointerArgs {
    /// Where a payload will be hosted; give one for each, in order
    #[arg(long, required = true)]
    url: Vec<String>,
    /// The payloads, exactly as they will be served, or their folders [default: stdin]
    payload: Vec<PathBuf>,
    /// Trust this PEM certificate for the fetch (Ignition only)
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Send this header with each request (Ignition only)
    #[arg(long, value_name = "NAME:VALUE")]
    header: Vec<String>,
    #[command(flatten)]
    variables: VariableFlags,
}

#[derive(clap::Args)]
struct SeedArgs {
    /// The payload, or its folder
    #[arg(long, value_name = "FILE")]
    user_data: PathBuf,
    /// YAML for NoCloud, JSON for a config drive [default: an instance id made from the content]
    #[arg(long, value_name = "FILE")]
    meta_data: Option<PathBuf>,
    /// The network-config (NoCloud only)
    #[arg(long, value_name = "FILE")]
    network_config: Option<PathBuf>,
    /// The payload for vendor-data, or its folder
    #[arg(long, value_name = "FILE")]
    vendor_data: Option<PathBuf>,
    /// The layout of the image
    #[arg(long, default_value = "nocloud", value_parser = ["nocloud", "config-drive"])]
    format: String,
    /// Write despite errors
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    variables: VariableFlags,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true).multiple(true).args(["from", "user_data", "vendor_data", "network_config"]))]
struct ProfileArgs {
    /// A profile to start from; everything but its cloud-init keys is kept
    #[arg(long, value_name = "PROFILE")]
    from: Option<PathBuf>,
    /// The payload for user-data, or its folder
    #[arg(long, value_name = "FILE")]
    user_data: Option<PathBuf>,
    /// The payload for vendor-data, or its folder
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
    #[command(flatten)]
    variables: VariableFlags,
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
    #[arg(long = "for", value_name = "READER")]
    reader: Reader,
    /// Where to mount the disks; several paths share them
    #[arg(long, value_name = "PATH", required = true)]
    mount: Vec<String>,
    /// Options of the mount, such as `noatime,prjquota`
    #[arg(long, value_name = "LIST")]
    mount_options: Option<String>,
    /// Do not discard the disks' blocks when formatting, which is quicker
    #[arg(long)]
    no_discard: bool,
    /// Find this cloud's local NVMe disks at every boot
    #[arg(long, value_name = "NAME", value_parser = providers_with_local_disks())]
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

pub fn run(args: &Args) -> Result<Outcome> {
    let output = args.output.as_deref();
    let files = Watched::new(&LocalFiles, output);
    let bytes = match &args.what {
        What::Pointer(given) => {
            let pointer =
                io::print_messages(pointer::generate(&given.to_request(output)?, &files)?);
            files.refuse_loss()?;
            pointer.into_bytes()
        }
        What::Seed(given) => {
            let image = io::print_messages(seed::generate(&given.to_request(output)?, &files)?);
            files.refuse_loss()?;
            image
        }
        What::LxdProfile(given) => profile(given, output, &files)?.into_bytes(),
        What::InstanceStorage(given) => {
            io::print_messages(instance_storage::generate(&given.to_request())?).into_bytes()
        }
    };
    io::write(output, &bytes)?;
    Ok(Outcome::Fine)
}

fn profile(args: &ProfileArgs, output: Option<&Path>, files: &Watched) -> Result<String> {
    let profile = io::print_messages(lxd_profile::generate(&args.to_request(output)?, files)?);
    let holds_all = profile.dropped.is_empty() && !profile.loses_comments;
    files.refuse_loss_but_of(if holds_all {
        args.from.as_deref()
    } else {
        None
    })?;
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

impl PointerArgs {
    fn to_request(&self, output: Option<&Path>) -> Result<pointer::Request> {
        // clap would repeat a value that it refuses.
        let headers = self.header.iter().map(|header| {
            header
                .parse()
                .map_err(|cause| anyhow!("`--header`: {cause}"))
        });
        let headers = headers.collect::<Result<_>>()?;
        let payloads = match &self.payload[..] {
            [] => vec![options::or_stdin(None)?],
            given => given.to_vec(),
        };
        ensure!(
            payloads.len() == self.url.len(),
            "give one payload for each `--url`, in the same order"
        );
        Ok(pointer::Request {
            targets: self.url.iter().cloned().zip(payloads).collect(),
            authority: self.ca.clone(),
            headers,
            variables: self.variables.variables(output)?,
        })
    }
}

impl SeedArgs {
    fn to_request(&self, output: Option<&Path>) -> Result<seed::Request> {
        Ok(seed::Request {
            variables: self.variables.variables(output)?,
            layout: if self.format == "nocloud" {
                Layout::NoCloud
            } else {
                Layout::ConfigDrive
            },
            user_data: self.user_data.clone(),
            meta_data: self.meta_data.clone(),
            network_config: self.network_config.clone(),
            vendor_data: self.vendor_data.clone(),
            force: self.force,
        })
    }
}

impl ProfileArgs {
    fn to_request(&self, output: Option<&Path>) -> Result<lxd_profile::Request> {
        let paths = [
            (Data::User, &self.user_data),
            (Data::Vendor, &self.vendor_data),
            (Data::Network, &self.network_config),
        ];
        let given = paths
            .into_iter()
            .filter_map(|(data, path)| Some((data, path.clone()?)));
        let keys = match self.keys {
            KeyChoice::New => Keys::New,
            KeyChoice::Legacy => Keys::Legacy,
            KeyChoice::Both => Keys::Both,
        };
        Ok(lxd_profile::Request {
            variables: self.variables.variables(output)?,
            from: self.from.clone(),
            values: given.collect(),
            keys,
            force: self.force,
        })
    }
}

impl StorageArgs {
    fn to_request(&self) -> instance_storage::Request {
        let cloud = self.provider.as_deref().and_then(Disks::of_provider);
        let model = self.model.clone().map(Disks::Model);
        instance_storage::Request {
            agent: self.reader.into(),
            mounts: self.mount.clone(),
            mount_options: self.mount_options.clone(),
            discards: !self.no_discard,
            disks: cloud
                .or(model)
                .unwrap_or_else(|| Disks::Devices(self.device.clone())),
            filesystem: self.filesystem.clone(),
            force: self.force,
        }
    }
}

fn providers_with_local_disks() -> PossibleValuesParser {
    let known = PROVIDERS
        .iter()
        .filter(|provider| provider.local_disks.is_some());
    PossibleValuesParser::new(known.map(|provider| provider.name))
}
