//! The fields of Ubuntu's installer, Subiquity, as of 26.04.

use super::schema::{Reader, SchemaFile};
use crate::diagnostic::rules;

pub const KEY: &str = "autoinstall";
pub const COMMAND_KEYS: [&str; 3] = ["early-commands", "late-commands", "error-commands"];

pub static INSTALLER: Reader = Reader {
    schema: SchemaFile::new(include_str!("schema/definitions/autoinstall.json")),
    unknown: &rules::AUTOINSTALL_KEY,
    on_unknown: "the installer drops it",
    invalid: &rules::AUTOINSTALL_INVALID,
    on_invalid: "the installer stops",
    is_lenient: false,
};

pub const LAYOUTS: [&str; 5] = ["lvm", "direct", "zfs", "hybrid", "dd"];

/// The keys of each kind of storage action that hold the `id` of an earlier one.
pub const REFERENCES: [(&str, &[&str]); 10] = [
    ("partition", &["device"]),
    ("format", &["volume"]),
    ("mount", &["device"]),
    ("lvm_volgroup", &["devices"]),
    ("lvm_partition", &["volgroup"]),
    ("dm_crypt", &["volume"]),
    ("raid", &["devices", "spare_devices", "container"]),
    ("bcache", &["backing_device", "cache_device"]),
    ("zpool", &["vdevs"]),
    ("zfs", &["pool"]),
];

/// Accounts and groups of Ubuntu's own, which the first account cannot be named after.
pub const RESERVED_NAMES: &str = "adm admin audio backup bin bind cdrom ceph crontab daemon dhcp dialout dip disk \
    dnsmasq fax floppy ftp games gdm input irc kvm list lp lpadmin maas mail man messagebus mysql netdev netplan news \
    nobody nogroup operator plugdev proxy render root scanner shadow slurm src ssh sshd staff sudo sync sys syslog tape \
    tty users uucp video voice www-data";
