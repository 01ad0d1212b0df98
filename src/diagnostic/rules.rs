//! The catalogue. Ids are promises: scripts and `--allow` lists name them. Each has a section in `explanations/`.

use super::Rule;
use super::Severity::{Error, Note, Warning};
use crate::wording;

macro_rules! rules {
    ($($name:ident = $id:literal $severity:ident $(, formerly $old:literal)?;)*) => {
        $(pub static $name: Rule = Rule { id: $id, severity: $severity, formerly: optional!($($old)?) };)*
        pub static ALL: &[&Rule] = &[$(&$name),*];
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:literal) => {
        Some($value)
    };
}

rules! {
    HEADER = "syntax/header" Error;
    TEXT_ENCODING = "syntax/text-encoding" Error;
    YAML = "syntax/yaml" Error;
    JSON = "syntax/json" Error;
    DAMAGED_LAYER = "syntax/damaged-layer" Error;
    MIME = "syntax/mime" Error;
    NOT_A_MAPPING = "syntax/not-a-mapping" Error;
    EMPTY = "syntax/empty" Error;
    NOT_CHECKED = "syntax/not-checked" Note;
    REPAIRED = "syntax/repaired" Note;
    NO_PAYLOAD = "syntax/no-payload" Note;

    UNKNOWN_KEY = "schema/unknown-key" Error;
    WRONG_TYPE = "schema/wrong-type" Error;
    INVALID_VALUE = "schema/invalid-value" Error;
    MISSING_KEY = "schema/missing-key" Error;
    CONFLICT = "schema/conflict" Error;
    DUPLICATE_ENTRY = "schema/duplicate-entry" Error;
    TOO_NEW = "schema/too-new" Error;
    VERSION = "schema/version" Error;
    NULL_MAPPING = "schema/null-mapping" Warning, formerly "schema/suspect";
    KEY_CASE = "schema/key-case" Warning, formerly "schema/suspect";
    MAPPING_ALIAS = "schema/mapping-alias" Warning, formerly "schema/suspect";
    MERGE_KEY = "schema/merge-key" Warning, formerly "schema/suspect";
    DECIMAL_MODE = "schema/decimal-mode" Warning, formerly "schema/suspect";
    SPECIAL_BITS = "schema/special-bits" Warning, formerly "schema/suspect";
    HARD_LINK_OWNER = "schema/hard-link-owner" Warning, formerly "schema/suspect";
    NO_INSTALL = "schema/no-install-section" Warning, formerly "schema/suspect";
    PLAIN_PROXY = "schema/plain-proxy" Warning, formerly "schema/suspect";
    CHILD_VERSION = "schema/child-version" Warning, formerly "schema/suspect";
    OVERWRITTEN_PARTITIONS = "schema/overwritten-partitions" Warning, formerly "schema/suspect";
    WIPED_FILESYSTEM = "schema/wiped-filesystem" Warning, formerly "schema/suspect";
    RESERVED_LABEL = "schema/reserved-label" Warning, formerly "schema/suspect";
    REUSE_BY_LABEL = "schema/reuse-by-label" Warning, formerly "schema/suspect";
    MIRROR_LAYOUT = "schema/mirror-layout" Warning, formerly "schema/suspect";
    ROOT_CANNOT_GROW = "schema/root-cannot-grow" Warning, formerly "schema/suspect";
    ROOT_TOO_SMALL = "schema/root-too-small" Warning, formerly "schema/suspect";
    DEPRECATED = "schema/deprecated" Warning;
    TOLERATED = "schema/tolerated" Warning;
    HEAT_KEY = "schema/heat-key" Note;
    CUSTOM_SCHEMA = "schema/custom" Error;
    LOCAL_FILE = "schema/local-file" Error;

    SHEBANG = "boot/shebang" Error;
    SCRIPT_ENCODING = "boot/script-encoding" Error;
    MIME_STRICT = "boot/mime-strict" Warning;
    MIME_LOST_TEXT = "boot/mime-lost-text" Warning;
    NON_ASCII = "boot/non-ascii" Error;
    TYPE_MISMATCH = "boot/type-mismatch" Error;
    UNHANDLED_TYPE = "boot/unhandled-type" Warning;
    UNDECLARED_ENCODING = "boot/undeclared-encoding" Error;
    ENCODING_LAYERS = "boot/encoding-layers" Error;
    IGNITION_IN_MIME = "boot/ignition-in-mime" Warning;
    ARCHIVE = "boot/archive" Error;
    JSONP = "boot/jsonp" Error;
    INCLUDE = "boot/include" Error;
    LAUNCH_INDEX = "boot/launch-index" Error;
    SCRIPT_NAME = "boot/script-name" Error;
    SCRIPT_ORDER = "boot/script-order" Warning;
    DUPLICATE_KEY = "boot/duplicate-key" Warning;
    JOINED_LINES = "boot/joined-lines" Warning;
    FILE_PATH = "boot/file-path" Warning;
    MODE = "boot/mode" Warning;
    CONTENT_ENCODING = "boot/content-encoding" Error;
    HASH = "boot/hash" Error;
    OWNER_MISSING = "boot/owner-missing" Warning;
    HOME_DIRECTORY = "boot/home-directory" Warning;
    USER_OPTIONS = "boot/user-options" Error;
    NO_LOGIN = "boot/no-login" Warning;
    DEFAULT_USER = "boot/default-user" Warning;
    PASSWORD = "boot/password" Error;
    SSH_KEY = "boot/ssh-key" Warning;
    OPERATOR_IN_LIST = "boot/operator-in-list" Warning, formerly "boot/command";
    SPACES_IN_PROGRAM = "boot/spaces-in-program" Warning, formerly "boot/command";
    CUT_BY_COMMENT = "boot/cut-by-comment" Warning, formerly "boot/command";
    DROPPED_NEGATION = "boot/dropped-negation" Warning, formerly "boot/command";
    COMMAND_TOO_EARLY = "boot/command-too-early" Warning, formerly "boot/command";
    NOT_EXECUTABLE = "boot/not-executable" Warning, formerly "boot/command";
    JINJA = "boot/jinja" Error;
    JINJA_NOT_RENDERED = "boot/jinja-not-rendered" Warning;
    EXISTING_FILE = "boot/existing-file" Warning;
    READ_ONLY_PATH = "boot/read-only-path" Warning;
    CERTIFICATE = "boot/certificate" Error;
    CHILD_CONFIG = "boot/child-config" Error;
    FETCH = "boot/fetch" Error;
    LINK_TARGET = "boot/link-target" Error;
    MOUNT_NAME = "boot/mount-name" Error;
    NETWORK = "boot/network" Error;
    UNDELIVERABLE = "boot/provider" Error;

    ACCOUNT_VALUE = "boot/account-value" Error;
    NAME_TAKEN = "boot/name-taken" Warning;
    ID_TAKEN = "boot/id-taken" Error;
    GROUP_MISSING = "boot/group-missing" Warning;
    ACCOUNT_MISSING = "boot/account-missing" Warning;
    IGNORED_SETTING = "boot/ignored-setting" Warning;
    SUDO_RULE = "boot/sudo-rule" Error;
    OWNER_NAME = "boot/owner-name" Error;
    PATH_CONFLICT = "boot/path-conflict" Error;
    HIDDEN_FILE = "boot/hidden-file" Warning;
    PARTITIONS = "boot/partitions" Error;
    RAID = "boot/raid" Error;
    DEVICE_MISSING = "boot/device-missing" Error;
    FILESYSTEM = "boot/filesystem" Error;
    FSTAB = "boot/fstab" Error;
    SWAP = "boot/swap" Error;
    MOUNT_POINT = "boot/mount-point" Error;
    NOT_MOUNTED = "boot/not-mounted" Warning;
    NOT_STARTED = "boot/not-started" Warning;
    DEADLOCK = "boot/deadlock" Error;
    APT_SOURCE = "boot/apt-source" Error;
    PACKAGE_NAME = "boot/package-name" Warning;
    TIME_ZONE = "boot/time-zone" Error;

    SHELL_SYNTAX = "shell/syntax" Error;
    HERE_DOCUMENT = "shell/here-document" Error;
    BASHISM = "shell/bashism" Warning;
    PROMPT = "shell/prompt" Warning;
    ENDS_EARLY = "shell/ends-early" Warning;
    NEW_SHELL = "shell/new-shell" Warning;
    EMPTY_VARIABLE = "shell/empty-variable" Warning;
    SHELLCHECK = "shell/shellcheck" Warning;

    UNIT_SYNTAX = "unit/syntax" Warning;
    UNIT_DIRECTIVE = "unit/directive" Warning;
    UNIT_VALUE = "unit/value" Warning;
    UNIT_COMMAND = "unit/command" Error;
    UNIT_SPECIFIER = "unit/specifier" Error;
    UNIT_REFUSED = "unit/refused" Error;
    UNIT_CYCLE = "unit/cycle" Warning;

    SUDOERS = "file/sudoers" Error;
    CRON = "file/cron" Error;
    SSHD = "file/sshd" Error;
    FSTAB_FILE = "file/fstab" Error;
    SYSCTL = "file/sysctl" Error;
    DATA_FILE = "file/syntax" Warning;
    KEY_FILE = "file/keys" Warning;

    REPLACED = "merge/replaced" Warning;
    MERGE_SETTING = "merge/setting" Error;
    DISCARDED = "merge/discarded" Warning;
    OVERRIDE = "merge/override" Note;
    SAME_SCRIPT_NAME = "merge/script-name" Warning;
    INHERITED = "merge/inherited" Error;
    EMPTY_CHILD = "merge/empty-child" Error;
    REPLACE_DROPS = "merge/replace-drops" Warning;
    INVALID_RESULT = "merge/invalid-result" Error;
    CANNOT_COMBINE = "merge/cannot-combine" Error;
    CANNOT_CONVERT = "merge/cannot-convert" Error;
    CHANGED_BY_PACKING = "merge/changed-by-packing" Error;

    TEMPLATE = "template/detected" Note;
    UNDECIDED = "template/undecided" Note;
    UNRENDERED = "template/unrendered" Error;

    PRIVATE_KEY = "secret/private-key" Warning;
    PLAIN_PASSWORD = "secret/password" Warning;
    CREDENTIAL = "secret/credential" Warning;
    HEAT_CREDENTIALS = "secret/heat-credentials" Note;

    OVER_LIMIT = "size/over-limit" Error;
    NEAR_LIMIT = "size/near-limit" Warning;
    INPUT_LIMIT = "size/input-limit" Error;

    BOOT_DISK = "storage/boot-disk" Warning;
    UNSTABLE_NAME = "storage/unstable-name" Warning;
    GLOB = "storage/glob" Error;
    SERIAL = "storage/serial" Warning;
    PROVISIONING_LINK = "storage/provisioning-link" Error;

    NOT_A_STRING = "lxd/not-a-string" Error;
    FOLDED = "lxd/folded" Error;
    MISSING_HEADER = "lxd/missing-header" Error;
    MISPLACED_KEY = "lxd/misplaced-key" Error;
    LXD_UNKNOWN_KEY = "lxd/unknown-key" Error;
    HIDDEN = "lxd/hidden" Warning;
    ENCODED = "lxd/encoded" Error;
    WRONG_CONTENT = "lxd/wrong-content" Error;
    VENDOR_DATA_REPLACED = "lxd/vendor-data-replaced" Warning;
    NETWORK_MODE = "lxd/network-mode" Warning;
    LEGACY_KEY = "lxd/legacy-key" Note;

    HOST_VARIABLE = "host/undefined-variable" Error;
    HOST_ENCODING = "host/encoding" Error;
    HOST_NOT_READ = "host/not-read" Warning;
    HOST_TEMPLATE = "host/template-syntax" Error;
    HOST_UNFILLED = "host/unfilled" Warning;
    HOST_FILE = "host/missing-file" Warning;

    AUTOINSTALL_KEY = "autoinstall/unknown-key" Warning;
    AUTOINSTALL_INVALID = "autoinstall/invalid" Error;
    AUTOINSTALL_IDENTITY = "autoinstall/identity" Error;
    AUTOINSTALL_STORAGE = "autoinstall/storage" Error;
    AUTOINSTALL_TARGET = "autoinstall/target" Warning;

    NODE_CONFIG_KEY = "nodeconfig/unknown-key" Warning;
    NODE_CONFIG_INVALID = "nodeconfig/invalid" Error;
    NODE_CONFIG_CLUSTER = "nodeconfig/cluster" Warning;
    NODE_CONFIG_BOOTSTRAP = "nodeconfig/bootstrap" Warning;

    BOTTLEROCKET_TOML = "bottlerocket/toml" Error;
    BOTTLEROCKET_KEY = "bottlerocket/unknown-key" Warning;
    BOTTLEROCKET_INVALID = "bottlerocket/invalid" Error;

    WINDOWS_MARKER = "windows/marker" Error;
    WINDOWS_TASK = "windows/task" Warning;
    WINDOWS_INVALID = "windows/invalid" Error;
    WINDOWS_GZIP = "windows/gzip" Warning;

    OPENSHIFT_REFUSED = "openshift/refused" Error;
    OPENSHIFT_KEY = "openshift/unknown-key" Warning;
    OPENSHIFT_DROPPED = "openshift/dropped" Warning;
}

/// The rules whose findings may carry a fix. A test holds each wrong example to this list.
pub static WITH_FIXES: &[&Rule] = &[
    &HEADER,
    &UNKNOWN_KEY,
    &WRONG_TYPE,
    &INVALID_VALUE,
    &DEPRECATED,
    &KEY_CASE,
    &TOLERATED,
    &DECIMAL_MODE,
    &MODE,
    &NETWORK,
    &JINJA,
    &OWNER_MISSING,
    &HOME_DIRECTORY,
    &HIDDEN_FILE,
    &NO_LOGIN,
    &PASSWORD,
    &EXISTING_FILE,
    &MOUNT_NAME,
    &SWAP,
    &NOT_STARTED,
    &BASHISM,
    &PROMPT,
    &EMPTY_VARIABLE,
    &UNIT_DIRECTIVE,
    &UNIT_SPECIFIER,
    &MISSING_HEADER,
    &FOLDED,
    &HOST_VARIABLE,
    &HOST_TEMPLATE,
    &AUTOINSTALL_KEY,
    &AUTOINSTALL_INVALID,
    &AUTOINSTALL_TARGET,
    &NODE_CONFIG_KEY,
    &NODE_CONFIG_INVALID,
    &BOTTLEROCKET_KEY,
    &BOTTLEROCKET_INVALID,
    &WINDOWS_MARKER,
    &WINDOWS_TASK,
    &OPENSHIFT_KEY,
];

/// The ids that have been split into several, each of which still stands for all of them.
pub fn former_ids() -> Vec<&'static str> {
    let mut ids: Vec<_> = ALL.iter().filter_map(|rule| rule.formerly).collect();
    ids.dedup();
    ids
}

/// Checks a name given to `--allow`.
pub fn known_name(name: &str) -> Result<String, String> {
    if ALL.iter().any(|rule| rule.is_named(name)) {
        return Ok(name.to_owned());
    }
    let ids = || ALL.iter().map(|rule| rule.id).chain(former_ids());
    let same_name = || ids().find(|id| id.split('/').nth(1) == Some(name));
    let hint = match wording::nearest(name, ids()).or_else(same_name) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`userdata explain` lists them".into(),
    };
    Err(format!(
        "no rule or group is named {}; {hint}",
        wording::quote(name)
    ))
}
