//! `userdata generate`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Subcommand, ValueEnum};

use super::io::{self, LocalFiles};
use super::{Outcome, options};
use crate::format::lxd::Data;
use crate::generate::instance_storage::{self, Disks};
use crate::generate::lxd_profile::{self, Keys};
use crate::generate::pointer;
use crate::input::Watched;
use crate::provider::{Agent, PROVIDERS};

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
    let text = match &args.what {
        What::Pointer { url, payload } => {
            let request = pointer::Request {
                url: url.clone(),
                payload: options::or_stdin(payload.as_ref())?,
                output: args.output.clone(),
            };
            io::heard(pointer::generate(&request, &LocalFiles)?)
        }
        What::LxdProfile(given) => profile(given, args.output.as_deref())?,
        What::InstanceStorage(args) => io::heard(instance_storage::generate(&args.to_request())?),
    };
    io::write(args.output.as_deref(), text.as_bytes())?;
    Ok(Outcome::Fine)
}

fn profile(args: &ProfileArgs, output: Option<&Path>) -> Result<String> {
    let files = Watched::new(&LocalFiles, output);
    let profile = io::heard(lxd_profile::generate(&args.to_request(), &files)?);
    if let Some(from) = &args.from {
        files.excuse(from);
    }
    files.refuse_loss()?;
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

impl ProfileArgs {
    fn to_request(&self) -> lxd_profile::Request {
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
        lxd_profile::Request {
            from: self.from.clone(),
            values: given.collect(),
            keys,
            force: self.force,
        }
    }
}

impl StorageArgs {
    fn to_request(&self) -> instance_storage::Request {
        let cloud = self.provider.as_deref().and_then(Disks::of_provider);
        let model = self.model.clone().map(Disks::Model);
        instance_storage::Request {
            agent: if self.reader == "ignition" {
                Agent::Ignition
            } else {
                Agent::CloudInit
            },
            mount: self.mount.clone(),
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
