//! The one table of fields, marked with the version that added each. Butane's additions are marked too.

#[derive(Debug, Clone, Copy)]
pub enum Type {
    /// A string that null clears.
    Text,
    /// A string that Go does not hold by pointer, so null leaves it alone.
    Name,
    Int,
    Bool,
    Object(&'static [Field]),
    List(&'static Type, Key),
}

/// What makes two items of a list the same item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// Nothing: repeats are allowed, and merging concatenates.
    None,
    Value,
    Field(&'static str),
    /// The number, or the label when the number is zero or absent.
    Partition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Since {
    /// The minor number of an Ignition spec.
    Spec(u8),
    /// Butane only, from this minor number of `fcos`; `flatcar` has the same.
    Butane(u8),
    /// Butane's `fcos` variant only.
    Fcos(u8),
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub kind: Type,
    pub since: Since,
    /// Its keys and those of its siblings so marked are one space.
    pub shares_keys: bool,
}

impl Field {
    const fn spec(self, minor: u8) -> Self {
        Self {
            since: Since::Spec(minor),
            ..self
        }
    }

    const fn butane(self, minor: u8) -> Self {
        Self {
            since: Since::Butane(minor),
            ..self
        }
    }

    const fn fcos(self, minor: u8) -> Self {
        Self {
            since: Since::Fcos(minor),
            ..self
        }
    }

    const fn shared(self) -> Self {
        Self {
            shares_keys: true,
            ..self
        }
    }
}

/// Calls `visit` with each field below `fields` and the dotted path of its parent.
pub fn visit_all(
    fields: &'static [Field],
    parent: &str,
    visit: &mut impl FnMut(&str, &'static Field),
) {
    for field in fields {
        visit(parent, field);
        if let Object(inner) | List(&Object(inner), _) = field.kind {
            visit_all(
                inner,
                format!("{parent}.{}", field.name).trim_start_matches('.'),
                visit,
            );
        }
    }
}

use crate::diagnostic::wording;
use Type::{Bool, Int, List, Name, Object, Text};

const fn field(name: &'static str, kind: Type) -> Field {
    Field {
        name,
        kind,
        since: Since::Spec(0),
        shares_keys: false,
    }
}

const SET: Type = List(&Name, Key::Value);
const SEQUENCE: Type = List(&Name, Key::None);
const BY_NAME: Key = Key::Field("name");
const BY_PATH: Key = Key::Field("path");
const BY_DEVICE: Key = Key::Field("device");
const BY_SOURCE: Key = Key::Field("source");

/// A file's contents had `compression` and `inline` a version before the other resources.
const fn resource(since: u8) -> [Field; 6] {
    const HEADER: Type = Object(&[field("name", Name), field("value", Text)]);
    const VERIFICATION: Type = Object(&[field("hash", Text)]);
    [
        field("source", Text),
        field("compression", Text).spec(since),
        field("verification", VERIFICATION),
        field("httpHeaders", List(&HEADER, BY_NAME)).spec(1),
        field("inline", Text).butane(since),
        field("local", Text).butane(1),
    ]
}

const CONTENTS: Type = Object(&resource(0));
const RESOURCE: Type = Object(&resource(1));
const OWNER: Type = Object(&[field("id", Int), field("name", Text)]);
const PATH: Field = field("path", Name);
const OVERWRITE: Field = field("overwrite", Bool);
const USER: Field = field("user", OWNER);
const GROUP: Field = field("group", OWNER);
const MODE: Field = field("mode", Int);

const IGNITION: Type = Object(&[
    field("version", Name),
    field(
        "config",
        Object(&[
            field("merge", List(&RESOURCE, BY_SOURCE)),
            field("replace", RESOURCE),
        ]),
    ),
    field(
        "timeouts",
        Object(&[field("httpResponseHeaders", Int), field("httpTotal", Int)]),
    ),
    field(
        "security",
        Object(&[field(
            "tls",
            Object(&[field("certificateAuthorities", List(&RESOURCE, BY_SOURCE))]),
        )]),
    ),
    field(
        "proxy",
        Object(&[
            field("httpProxy", Text),
            field("httpsProxy", Text),
            field("noProxy", SET),
        ]),
    )
    .spec(1),
]);

const FILE: Type = Object(&[
    PATH,
    OVERWRITE,
    USER,
    GROUP,
    MODE,
    field("contents", CONTENTS),
    field("append", List(&CONTENTS, Key::None)),
]);
const DIRECTORY: Type = Object(&[PATH, OVERWRITE, USER, GROUP, MODE]);
const LINK: Type = Object(&[
    PATH,
    OVERWRITE,
    USER,
    GROUP,
    field("target", Text),
    field("hard", Bool),
]);
const TREE: Type = Object(&[
    field("local", Name),
    field("path", Text),
    USER.butane(7),
    GROUP.butane(7),
    field("fileMode", Int).butane(7),
    field("dirMode", Int).butane(7),
]);

const PARTITION: Type = Object(&[
    field("number", Int),
    field("label", Text),
    field("sizeMiB", Int),
    field("startMiB", Int),
    field("typeGuid", Text),
    field("guid", Text),
    field("wipePartitionEntry", Bool),
    field("shouldExist", Bool),
    field("resize", Bool).spec(2),
]);
const DISK: Type = Object(&[
    field("device", Name),
    field("wipeTable", Bool),
    field("partitions", List(&PARTITION, Key::Partition)),
]);
const RAID: Type = Object(&[
    field("name", Name),
    field("level", Text),
    field("devices", SET),
    field("spares", Int),
    field("options", SEQUENCE),
]);
const FILESYSTEM: Type = Object(&[
    field("device", Name),
    field("format", Text),
    field("path", Text),
    field("label", Text),
    field("uuid", Text),
    field("wipeFilesystem", Bool),
    field("options", SEQUENCE),
    field("mountOptions", SEQUENCE).spec(1),
    field("withMountUnit", Bool).butane(1),
]);

const TANG: Field = field(
    "tang",
    List(
        &Object(&[
            field("url", Name),
            field("thumbprint", Text),
            field("advertisement", Text).spec(4),
        ]),
        Key::Field("url"),
    ),
);
const CEX: Field = field("cex", Object(&[field("enabled", Bool)])).spec(5);
const CLEVIS: Type = Object(&[
    field("tpm2", Bool),
    field("threshold", Int),
    TANG,
    field(
        "custom",
        Object(&[
            field("pin", Text),
            field("config", Text),
            field("needsNetwork", Bool),
        ]),
    ),
]);
const LUKS: Type = Object(&[
    field("name", Name),
    field("device", Text),
    field("keyFile", RESOURCE),
    field("label", Text),
    field("uuid", Text),
    field("options", SEQUENCE),
    field("wipeVolume", Bool),
    field("discard", Bool).spec(4),
    field("openOptions", SET).spec(4),
    CEX,
    field("clevis", CLEVIS),
]);

const STORAGE: Type = Object(&[
    field("directories", List(&DIRECTORY, BY_PATH)).shared(),
    field("files", List(&FILE, BY_PATH)).shared(),
    field("links", List(&LINK, BY_PATH)).shared(),
    field("disks", List(&DISK, BY_DEVICE)),
    field("raid", List(&RAID, BY_NAME)),
    field("filesystems", List(&FILESYSTEM, BY_DEVICE)),
    field("luks", List(&LUKS, BY_NAME)).spec(2),
    field("trees", List(&TREE, Key::None)).butane(1),
]);

const CONTENTS_LOCAL: Field = field("contentsLocal", Text).butane(5);
const DROPIN: Type = Object(&[field("name", Name), field("contents", Text), CONTENTS_LOCAL]);
const UNIT: Type = Object(&[
    field("name", Name),
    field("enabled", Bool),
    field("mask", Bool),
    field("contents", Text),
    CONTENTS_LOCAL,
    field("dropins", List(&DROPIN, BY_NAME)),
]);

const ACCOUNT: Type = Object(&[
    field("name", Name),
    field("passwordHash", Text),
    field("sshAuthorizedKeys", SET),
    field("sshAuthorizedKeysLocal", SEQUENCE).butane(5),
    field("uid", Int),
    field("gecos", Text),
    field("homeDir", Text),
    field("noCreateHome", Bool),
    field("primaryGroup", Text),
    field("groups", SET),
    field("noUserGroup", Bool),
    field("noLogInit", Bool),
    field("shell", Text),
    field("system", Bool),
    field("shouldExist", Bool).spec(2),
]);
const ACCOUNT_GROUP: Type = Object(&[
    field("name", Name),
    field("gid", Int),
    field("passwordHash", Text),
    field("system", Bool),
    field("shouldExist", Bool).spec(2),
]);

const BOOT_LUKS: Type = Object(&[
    TANG,
    field("tpm2", Bool),
    field("threshold", Int),
    field("discard", Bool).fcos(5),
    field("device", Text).fcos(6),
    CEX,
]);
const BOOT_DEVICE: Type = Object(&[
    field("layout", Text),
    field("luks", BOOT_LUKS),
    field("mirror", Object(&[field("devices", SEQUENCE)])),
]);
const GRUB_USER: Type = Object(&[field("name", Name), field("passwordHash", Text)]);

pub const ROOT: &[Field] = &[
    field("variant", Name).butane(0),
    field("version", Name).butane(0),
    field("ignition", IGNITION),
    field("storage", STORAGE),
    field("systemd", Object(&[field("units", List(&UNIT, BY_NAME))])),
    field(
        "passwd",
        Object(&[
            field("users", List(&ACCOUNT, BY_NAME)),
            field("groups", List(&ACCOUNT_GROUP, BY_NAME)),
        ]),
    ),
    field(
        "kernelArguments",
        Object(&[
            field("shouldExist", SET).shared(),
            field("shouldNotExist", SET).shared(),
        ]),
    )
    .spec(3),
    field("bootDevice", BOOT_DEVICE).fcos(3),
    field(
        "grub",
        Object(&[field("users", List(&GRUB_USER, Key::None))]),
    )
    .fcos(5),
];

/// A message with Ignition's key names, where they stand in backticks, changed to Butane's.
pub fn in_butane_words(message: &str) -> String {
    static NAMES: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        let mut names = Vec::new();
        visit_all(ROOT, "", &mut |_, field| names.push(field.name));
        names
    });
    let respell = |(index, piece): (usize, &str)| {
        if index % 2 == 1 && NAMES.contains(&piece) {
            wording::snake_case(piece)
        } else {
            piece.to_owned()
        }
    };
    message
        .split('`')
        .enumerate()
        .map(respell)
        .collect::<Vec<_>>()
        .join("`")
}
