//! The catalogue. Ids are promises: scripts and `--allow` lists name them. Each has a section in `explanations/`.

use super::Rule;
use super::Severity::{Error, Note, Warning};
use crate::diagnostic::wording;

macro_rules! rules {
    ($($name:ident = $id:literal $severity:ident $(+ $fix:ident)?;)*) => {
        $(pub static $name: Rule = Rule { id: $id, severity: $severity, has_fix: is_given!($($fix)?) };)*
        pub static ALL: &[&Rule] = &[$(&$name),*];
    };
}

macro_rules! is_given {
    () => {
        false
    };
    (fix) => {
        true
    };
}

rules! {
    HEADER = "syntax/header" Error + fix;
    TEXT_ENCODING = "syntax/text-encoding" Error;
    YAML = "syntax/yaml" Error + fix;
    JSON = "syntax/json" Error + fix;
    DAMAGED_LAYER = "syntax/damaged-layer" Error;
    MIME = "syntax/mime" Error;
    NOT_A_MAPPING = "syntax/not-a-mapping" Error + fix;
    EMPTY = "syntax/empty" Error;
    NOT_CHECKED = "syntax/not-checked" Note;
    REPAIRED = "syntax/repaired" Note;
    NO_PAYLOAD = "syntax/no-payload" Note;

    UNKNOWN_KEY = "schema/unknown-key" Error + fix;
    WRONG_TYPE = "schema/wrong-type" Error + fix;
    INVALID_VALUE = "schema/invalid-value" Error + fix;
    MISSING_KEY = "schema/missing-key" Error;
    CONFLICT = "schema/conflict" Error;
    DUPLICATE_ENTRY = "schema/duplicate-entry" Error;
    TOO_NEW = "schema/too-new" Error;
    VERSION = "schema/version" Error + fix;
    NULL_MAPPING = "schema/null-mapping" Warning + fix;
    KEY_CASE = "schema/key-case" Warning + fix;
    MAPPING_ALIAS = "schema/mapping-alias" Warning;
    MERGE_KEY = "schema/merge-key" Warning;
    DECIMAL_MODE = "schema/decimal-mode" Warning + fix;
    SPECIAL_BITS = "schema/special-bits" Warning + fix;
    HARD_LINK_OWNER = "schema/hard-link-owner" Warning;
    NO_INSTALL = "schema/no-install-section" Warning + fix;
    PLAIN_PROXY = "schema/plain-proxy" Warning;
    CHILD_VERSION = "schema/child-version" Warning;
    OVERWRITTEN_PARTITIONS = "schema/overwritten-partitions" Warning;
    WIPED_FILESYSTEM = "schema/wiped-filesystem" Warning + fix;
    RESERVED_LABEL = "schema/reserved-label" Warning + fix;
    REUSE_BY_LABEL = "schema/reuse-by-label" Warning;
    MIRROR_LAYOUT = "schema/mirror-layout" Warning + fix;
    ROOT_CANNOT_GROW = "schema/root-cannot-grow" Warning + fix;
    ROOT_TOO_SMALL = "schema/root-too-small" Warning + fix;
    DEPRECATED = "schema/deprecated" Warning + fix;
    TOLERATED = "schema/tolerated" Warning + fix;
    HEAT_KEY = "schema/heat-key" Note;
    CUSTOM_SCHEMA = "schema/custom" Error;
    LOCAL_FILE = "schema/local-file" Error;

    SHEBANG = "boot/shebang" Error + fix;
    SCRIPT_ENCODING = "boot/script-encoding" Error + fix;
    MIME_STRICT = "boot/mime-strict" Warning + fix;
    MIME_LOST_TEXT = "boot/mime-lost-text" Warning + fix;
    NON_ASCII = "boot/non-ascii" Error;
    TYPE_MISMATCH = "boot/type-mismatch" Error + fix;
    UNHANDLED_TYPE = "boot/unhandled-type" Warning + fix;
    UNDECLARED_ENCODING = "boot/undeclared-encoding" Error + fix;
    ENCODING_LAYERS = "boot/encoding-layers" Error;
    IGNITION_IN_MIME = "boot/ignition-in-mime" Warning;
    ARCHIVE = "boot/archive" Error;
    JSONP = "boot/jsonp" Error;
    INCLUDE = "boot/include" Error;
    LAUNCH_INDEX = "boot/launch-index" Error;
    SCRIPT_NAME = "boot/script-name" Error;
    SCRIPT_ORDER = "boot/script-order" Warning;
    DUPLICATE_KEY = "boot/duplicate-key" Warning;
    JOINED_LINES = "boot/joined-lines" Warning + fix;
    FILE_PATH = "boot/file-path" Warning + fix;
    MODE = "boot/mode" Warning + fix;
    CONTENT_ENCODING = "boot/content-encoding" Error + fix;
    HASH = "boot/hash" Error + fix;
    OWNER_MISSING = "boot/owner-missing" Warning + fix;
    HOME_DIRECTORY = "boot/home-directory" Warning + fix;
    USER_OPTIONS = "boot/user-options" Error + fix;
    NO_LOGIN = "boot/no-login" Warning + fix;
    DEFAULT_USER = "boot/default-user" Warning + fix;
    PASSWORD = "boot/password" Error + fix;
    SSH_KEY = "boot/ssh-key" Warning;
    OPERATOR_IN_LIST = "boot/operator-in-list" Warning + fix;
    SPACES_IN_PROGRAM = "boot/spaces-in-program" Warning + fix;
    CUT_BY_COMMENT = "boot/cut-by-comment" Warning + fix;
    DROPPED_NEGATION = "boot/dropped-negation" Warning + fix;
    COMMAND_TOO_EARLY = "boot/command-too-early" Warning;
    NOT_EXECUTABLE = "boot/not-executable" Warning + fix;
    MISSING_FILE = "boot/missing-file" Warning;
    PERMISSION = "boot/permission" Warning;
    COMMAND_FAILS = "boot/command-fails" Warning;
    WRONG_IMAGE = "boot/wrong-image" Warning;
    METADATA_TOKEN = "boot/metadata-token" Warning;
    MODULE_OFF = "boot/module-off" Warning;
    JINJA = "boot/jinja" Error + fix;
    JINJA_NOT_RENDERED = "boot/jinja-not-rendered" Warning + fix;
    EXISTING_FILE = "boot/existing-file" Warning + fix;
    READ_ONLY_PATH = "boot/read-only-path" Warning;
    CERTIFICATE = "boot/certificate" Error;
    CHILD_CONFIG = "boot/child-config" Error;
    FETCH = "boot/fetch" Error;
    LINK_TARGET = "boot/link-target" Error;
    MOUNT_NAME = "boot/mount-name" Error + fix;
    NETWORK = "boot/network" Error + fix;
    UNDELIVERABLE = "boot/provider" Error;

    ACCOUNT_VALUE = "boot/account-value" Error + fix;
    NAME_TAKEN = "boot/name-taken" Warning + fix;
    ID_TAKEN = "boot/id-taken" Error;
    GROUP_MISSING = "boot/group-missing" Warning;
    ACCOUNT_MISSING = "boot/account-missing" Warning;
    IGNORED_SETTING = "boot/ignored-setting" Warning + fix;
    SUDO_RULE = "boot/sudo-rule" Error + fix;
    OWNER_NAME = "boot/owner-name" Error + fix;
    PATH_CONFLICT = "boot/path-conflict" Error + fix;
    HIDDEN_FILE = "boot/hidden-file" Warning + fix;
    PARTITIONS = "boot/partitions" Error + fix;
    RAID = "boot/raid" Error;
    DEVICE_MISSING = "boot/device-missing" Error + fix;
    FILESYSTEM = "boot/filesystem" Error + fix;
    FSTAB = "boot/fstab" Error + fix;
    SWAP = "boot/swap" Error + fix;
    MOUNT_POINT = "boot/mount-point" Error + fix;
    NOT_MOUNTED = "boot/not-mounted" Warning + fix;
    NOT_STARTED = "boot/not-started" Warning + fix;
    DEADLOCK = "boot/deadlock" Error + fix;
    APT_SOURCE = "boot/apt-source" Error + fix;
    PACKAGE_NAME = "boot/package-name" Warning + fix;
    TIME_ZONE = "boot/time-zone" Error + fix;

    SHELL_SYNTAX = "shell/syntax" Error;
    HERE_DOCUMENT = "shell/here-document" Error + fix;
    BASHISM = "shell/bashism" Warning + fix;
    PROMPT = "shell/prompt" Warning + fix;
    ENDS_EARLY = "shell/ends-early" Warning;
    NEW_SHELL = "shell/new-shell" Warning + fix;
    EMPTY_VARIABLE = "shell/empty-variable" Warning + fix;
    CONTINUATION = "shell/continuation" Warning;
    MISREAD = "shell/misread" Warning;
    UNEXPANDED = "shell/unexpanded" Warning;
    LOST_EFFECT = "shell/lost-effect" Warning;
    SHELLCHECK = "shell/shellcheck" Warning;

    UNIT_SYNTAX = "unit/syntax" Warning;
    UNIT_DIRECTIVE = "unit/directive" Warning + fix;
    UNIT_VALUE = "unit/value" Warning + fix;
    UNIT_COMMAND = "unit/command" Error + fix;
    UNIT_SPECIFIER = "unit/specifier" Error + fix;
    UNIT_REFUSED = "unit/refused" Error + fix;
    UNIT_CYCLE = "unit/cycle" Warning + fix;

    SUDOERS = "file/sudoers" Error + fix;
    CRON = "file/cron" Error + fix;
    SSHD = "file/sshd" Error + fix;
    FSTAB_FILE = "file/fstab" Error + fix;
    SYSCTL = "file/sysctl" Error + fix;
    DATA_FILE = "file/syntax" Warning + fix;
    KEY_FILE = "file/keys" Warning;

    REPLACED = "merge/replaced" Warning + fix;
    MERGE_SETTING = "merge/setting" Error + fix;
    DISCARDED = "merge/discarded" Warning + fix;
    OVERRIDE = "merge/override" Note;
    SAME_SCRIPT_NAME = "merge/script-name" Warning;
    INHERITED = "merge/inherited" Error;
    EMPTY_CHILD = "merge/empty-child" Error;
    REPLACE_DROPS = "merge/replace-drops" Warning;
    INVALID_RESULT = "merge/invalid-result" Error;
    CANNOT_COMBINE = "merge/cannot-combine" Error;
    CANNOT_CONVERT = "merge/cannot-convert" Error;
    CHANGED_BY_PACKING = "merge/changed-by-packing" Error;
    LEFT_OUT = "merge/left-out" Error;

    TEMPLATE = "template/detected" Note;
    UNDECIDED = "template/undecided" Note;
    UNRENDERED = "template/unrendered" Error;

    POLICY = "policy/violated" Error;
    TEST_FAILED = "test/failed" Error;
    TEST_UNDECIDED = "test/undecided" Error;
    COMMAND_FAILED = "log/command-failed" Error;
    IGNORED_FAILURE = "log/ignored-failure" Warning;
    STEP_FAILED = "log/step-failed" Error;
    UNIT_FAILED = "log/unit-failed" Error;
    CONFIG_REFUSED = "log/config-refused" Error;
    UNEXPLAINED = "log/unexplained" Error;
    INCOMPLETE = "log/incomplete" Error;

    PRIVATE_KEY = "secret/private-key" Warning;
    PLAIN_PASSWORD = "secret/password" Warning;
    CREDENTIAL = "secret/credential" Warning;
    HEAT_CREDENTIALS = "secret/heat-credentials" Note;

    OVER_LIMIT = "size/over-limit" Error;
    OVER_BUDGET = "size/over-budget" Error;
    NEAR_LIMIT = "size/near-limit" Warning;
    INPUT_LIMIT = "size/input-limit" Error;

    BOOT_DISK = "storage/boot-disk" Warning;
    UNSTABLE_NAME = "storage/unstable-name" Warning;
    GLOB = "storage/glob" Error;
    SERIAL = "storage/serial" Warning;
    PROVISIONING_LINK = "storage/provisioning-link" Error;

    NOT_A_STRING = "lxd/not-a-string" Error + fix;
    FOLDED = "lxd/folded" Error + fix;
    MISSING_HEADER = "lxd/missing-header" Error + fix;
    MISPLACED_KEY = "lxd/misplaced-key" Error;
    LXD_UNKNOWN_KEY = "lxd/unknown-key" Error + fix;
    HIDDEN = "lxd/hidden" Warning;
    ENCODED = "lxd/encoded" Error;
    WRONG_CONTENT = "lxd/wrong-content" Error + fix;
    VENDOR_DATA_REPLACED = "lxd/vendor-data-replaced" Warning;
    NETWORK_MODE = "lxd/network-mode" Warning;
    LEGACY_KEY = "lxd/legacy-key" Note;

    HOST_VARIABLE = "host/undefined-variable" Error + fix;
    HOST_ENCODING = "host/encoding" Error + fix;
    HOST_NOT_READ = "host/not-read" Warning + fix;
    HOST_TEMPLATE = "host/template-syntax" Error + fix;
    HOST_UNFILLED = "host/unfilled" Warning + fix;
    HOST_FILE = "host/missing-file" Warning;

    AUTOINSTALL_KEY = "autoinstall/unknown-key" Warning + fix;
    AUTOINSTALL_INVALID = "autoinstall/invalid" Error + fix;
    AUTOINSTALL_IDENTITY = "autoinstall/identity" Error;
    AUTOINSTALL_STORAGE = "autoinstall/storage" Error + fix;
    AUTOINSTALL_TARGET = "autoinstall/target" Warning + fix;

    NODE_CONFIG_KEY = "nodeconfig/unknown-key" Warning + fix;
    NODE_CONFIG_INVALID = "nodeconfig/invalid" Error + fix;
    NODE_CONFIG_CLUSTER = "nodeconfig/cluster" Warning;
    NODE_CONFIG_BOOTSTRAP = "nodeconfig/bootstrap" Warning;

    BOTTLEROCKET_TOML = "bottlerocket/toml" Error;
    BOTTLEROCKET_KEY = "bottlerocket/unknown-key" Warning + fix;
    BOTTLEROCKET_INVALID = "bottlerocket/invalid" Error + fix;

    WINDOWS_MARKER = "windows/marker" Error + fix;
    WINDOWS_TASK = "windows/task" Warning + fix;
    WINDOWS_INVALID = "windows/invalid" Error + fix;
    WINDOWS_GZIP = "windows/gzip" Warning + fix;

    OPENSHIFT_REFUSED = "openshift/refused" Error;
    OPENSHIFT_KEY = "openshift/unknown-key" Warning + fix;
    OPENSHIFT_DROPPED = "openshift/dropped" Warning;
}

/// Checks a name given to `--allow`.
pub fn known_name(name: &str) -> Result<String, String> {
    if ALL.iter().any(|rule| rule.is_named(name)) {
        return Ok(name.to_owned());
    }
    let ids = || ALL.iter().map(|rule| rule.id);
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
