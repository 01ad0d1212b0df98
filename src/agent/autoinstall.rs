//! The fields of Ubuntu's installer, Subiquity, as of 26.04.

use super::shape::Shape::{Any, Choice, Closed, Either, Flag, Integer, List, Null, Open, Text};
use super::shape::{Field, MAPPING, Reader, Shape, TEXTS};
use crate::diagnostic::rules;

pub const KEY: &str = "autoinstall";
pub const COMMAND_KEYS: [&str; 3] = ["early-commands", "late-commands", "error-commands"];

pub const INSTALLER: Reader = Reader {
    unknown: &rules::AUTOINSTALL_KEY,
    on_unknown: "the installer drops it",
    invalid: &rules::AUTOINSTALL_INVALID,
    on_invalid: "the installer stops",
    is_lenient: false,
};

const OPTIONAL_TEXT: Shape = Either(&[Text, Null]);

const IDENTITY: Shape = Closed(&[
    Field("username! hostname! password! realname", Text),
    Field(
        "groups",
        Either(&[TEXTS, Open(&[Field("override append", TEXTS)])]),
    ),
]);

/// What is not listed here goes on to curtin, which has more keys.
const APT: Shape = Open(&[
    Field("preserve_sources_list geoip", Flag),
    Field("primary", List(&Any)),
    Field("sources mirror-selection", MAPPING),
    Field("fallback", Choice("abort continue-anyway offline-install")),
    Field(
        "disable_components",
        List(&Choice("universe multiverse restricted contrib non-free")),
    ),
    Field(
        "preferences",
        List(&Open(&[
            Field("package! pin!", Text),
            Field("pin-priority!", Integer),
        ])),
    ),
    Field(
        "security conf proxy http_proxy https_proxy ftp_proxy disable_suites sources_list debconf_selections \
         add_apt_repo_match",
        Any,
    ),
]);

pub const ROOT: Shape = Open(&[
    Field("version!", Integer),
    Field("interactive-sections packages", TEXTS),
    Field(
        "early-commands late-commands error-commands",
        List(&Either(&[Text, TEXTS])),
    ),
    Field("debconf-selections locale timezone", Text),
    Field("proxy", OPTIONAL_TEXT),
    Field("reporting user-data network storage", MAPPING),
    Field("identity", IDENTITY),
    Field("apt", APT),
    Field(
        "refresh-installer",
        Closed(&[Field("update", Flag), Field("channel", Text)]),
    ),
    Field("kernel", Open(&[Field("package flavor", Text)])),
    Field(
        "kernel-crash-dumps",
        Closed(&[Field("enabled!", Either(&[Flag, Null]))]),
    ),
    Field(
        "keyboard",
        Closed(&[
            Field("layout! variant", Text),
            Field("toggle", OPTIONAL_TEXT),
        ]),
    ),
    Field(
        "zdevs",
        List(&Open(&[Field("id", Text), Field("enabled", Flag)])),
    ),
    Field(
        "source",
        Open(&[Field("id", Text), Field("search_drivers", Flag)]),
    ),
    Field("ubuntu-pro ubuntu-advantage", Open(&[Field("token", Text)])),
    Field(
        "ssh",
        Open(&[
            Field("install-server allow-pw", Flag),
            Field("authorized-keys", TEXTS),
        ]),
    ),
    Field(
        "snaps",
        List(&Closed(&[
            Field("name! channel", Text),
            Field("classic", Flag),
        ])),
    ),
    Field(
        "active-directory",
        Closed(&[Field("admin-name domain-name", Text)]),
    ),
    Field("codecs drivers", Open(&[Field("install", Flag)])),
    Field(
        "oem",
        Open(&[Field("install!", Either(&[Flag, Choice("auto")]))]),
    ),
    Field("updates", Choice("security all")),
    Field("shutdown", Choice("reboot poweroff")),
]);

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
