//! The fix that a schema message suggests.

use super::catalogue;
use super::model::{ITEM, Release, Schema, Type};
use crate::agent::mode;
use crate::diagnostic::wording::{self, Advice, either_quoted, quote};
use crate::diagnostic::{Fix, Proof};
use crate::source::Span;
use crate::syntax::doc::{Node, Style, Value};
use crate::syntax::secret;

const PASSWORD_KEYS: &str =
    "use `plain_text_passwd` for text or `hashed_passwd` for a hash, with `lock_passwd: false`";

/// Keys that people carry over from other tools, with the cloud-config key that does the job.
const SYNONYMS: [(&str, &str); 10] = [
    ("mode", "permissions"),
    ("chmod", "permissions"),
    ("user", "owner"),
    ("dest", "path"),
    ("files", "write_files"),
    ("commands", "runcmd"),
    ("home", "homedir"),
    ("username", "name"),
    ("ssh_keys", "ssh_authorized_keys"),
    ("authorized_keys", "ssh_authorized_keys"),
];

const OWNER: [&str; 3] = ["write_files", ITEM, "owner"];

const RENAMED: [&str; 5] = [
    "apt_update",
    "apt_upgrade",
    "apt_reboot_if_required",
    "ubuntu_advantage",
    "computer_tite",
];

/// The types and values that `forms` take, in words.
pub fn accepted(forms: &[&Schema]) -> Vec<String> {
    let values = forms
        .iter()
        .flat_map(|form| &form.values)
        .map(|value| quote(value.to_string().trim_matches('"')));
    let mut words: Vec<String> = values.collect();
    for known in forms.iter().flat_map(|form| form.types()) {
        words.extend(
            (!words.iter().any(|word| word == known.describe())).then(|| known.describe().into()),
        );
    }
    words
}

pub fn replacement(schema: &Schema) -> String {
    schema
        .replacement
        .as_ref()
        .map_or("remove it".into(), |replacement| {
            format!("use {replacement} instead")
        })
}

/// The one of `siblings` that an unknown key is a misspelling of, or another tool's name for.
pub fn meant_key<'a>(key: &str, siblings: &[&'a str]) -> Option<&'a str> {
    // `passwd` is near, but takes only a hash.
    if key == "password" {
        return None;
    }
    let synonym = SYNONYMS
        .iter()
        .find(|(other, ours)| *other == key && siblings.contains(ours));
    if let Some((_, ours)) = synonym {
        return Some(ours);
    }
    wording::nearest(
        key,
        siblings.iter().copied().filter(|sibling| *sibling != key),
    )
}

/// The fix of a key that has a new name and takes the same value. `parent` is the schema of its `mapping`.
pub fn renaming(
    schema: &Schema,
    key: &Span,
    release: Release,
    parent: &Schema,
    mapping: &Node,
) -> Option<Fix> {
    let new = schema.replacement.as_deref()?.trim_matches('`');
    let old = key.text();
    let is_renamed =
        old.replace('-', "_") == new.replace('-', "_") || RENAMED.contains(&old.as_ref());
    if !is_renamed || mapping.get(new).is_some() {
        return None;
    }
    // Unless a release is named, the image may have any.
    let oldest = if release == Release::NEWEST {
        Release::OLDEST
    } else {
        release.known()
    };
    let works = parent
        .properties
        .get(new)
        .is_some_and(|successor| successor.since.is_none_or(|since| since <= oldest));
    Some(Fix::replace(key, new).safe_if(works, Proof::SameBoot))
}

/// The fix of a number or a date that is meant as text. `is_harmless` is about the setting that it is in.
pub fn quoting(path: &[&str], node: &Node, is_harmless: impl Fn() -> bool) -> Option<Fix> {
    let written = node.span.text();
    if matches!(path, ["runcmd" | "bootcmd", ITEM]) && node.is_map() {
        return whole_line_in_quotes(node);
    }
    let is_bare = node.style == Style::Plain
        && matches!(
            node.value,
            Value::Int(_) | Value::Float(_) | Value::Timestamp(_)
        );
    if !is_bare || path == OWNER {
        return None;
    }
    let fix = Fix::replace(&node.span, format!("'{written}'"));
    if path.last() != Some(&"permissions") {
        return Some(fix.safe_if(is_harmless(), Proof::WakesNoHarm));
    }
    // Without its zero, a mode may be meant as a decimal number.
    let is_octal =
        written.starts_with('0') && written.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
    Some(fix.safe_if(is_octal, Proof::SameBoot))
}

/// The fix of a command with `: ` in it. The rest of its list then runs too, so it is never safe.
fn whole_line_in_quotes(node: &Node) -> Option<Fix> {
    let line = node.span.line();
    let is_whole_line = node.style == Style::Plain
        && node.span.end() == line.start() + line.bytes().trim_ascii_end().len();
    let quoted = format!("'{}'", node.span.text().replace('\'', "''"));
    is_whole_line.then(|| Fix::replace(&node.span, quoted))
}

pub fn for_unknown_key<'a>(
    path: &[&str],
    siblings: &[&'a str],
    is_cloud_config: bool,
) -> Advice<'a> {
    let key = path.last().copied().unwrap_or_default();
    if let Some(cause) = wording::about_invisible(key) {
        return Advice::Other(cause);
    }
    match (path, is_cloud_config) {
        (["network" | "ethernets"], true) => {
            return Advice::Other(
                "user-data cannot set up the network; supply it as network-config".into(),
            );
        }
        (["datasource" | "datasource_list"], true) => {
            return Advice::Other(
                "this belongs in the image, under `/etc/cloud/cloud.cfg.d/`".into(),
            );
        }
        (["users", ITEM, "password"] | ["user", "password"], true) => {
            return Advice::Other(PASSWORD_KEYS.into());
        }
        (["write_files", ITEM, "group"], true) => {
            return Advice::Other("put it in `owner`, as `user:group`".into());
        }
        ([_], false) if catalogue::is_top_level_key(key) => {
            return Advice::Other("this is a cloud-config key; move it to user-data".into());
        }
        _ => {}
    }
    let near = meant_key(key, siblings);
    let places = if is_cloud_config {
        catalogue::places_of(key)
    } else {
        &[]
    };
    let help = match near {
        // The key is spelt right, so its place is the likelier mistake.
        Some(_)
            if path.len() == 1
                && (1..=2).contains(&places.len())
                && !SYNONYMS.iter().any(|(other, _)| *other == key) =>
        {
            format!(
                "{} belongs under {}; indent it",
                quote(key),
                either_quoted(places)
            )
        }
        Some(near) => return Advice::DidYouMean(near),
        None if places.iter().any(String::is_empty) => {
            format!("{} is a top-level key; remove its indentation", quote(key))
        }
        None if (1..=4).contains(&places.len()) => {
            format!("{} belongs under {}", quote(key), either_quoted(places))
        }
        None if (1..=14).contains(&siblings.len()) => {
            format!("remove it, or use {}", either_quoted(siblings))
        }
        None if is_cloud_config => "remove it; `userdata schema` prints every key".into(),
        None => "remove it, or move it to where it belongs".into(),
    };
    Advice::Other(help)
}

pub fn for_wrong_type(path: &[&str], node: &Node, wants: impl Fn(Type) -> bool) -> String {
    let written = node.span.text();
    let key = path.last().copied().unwrap_or_default();
    let is_one_line_pair = node.entries().len() == 1 && node.style == Style::Plain && key == ITEM;
    match &node.value {
        Value::Int(number) if key == "permissions" => {
            match mode::intended(*number, mode::Subject::File) {
                None if written.starts_with('0')
                    || mode::is_usual(*number, mode::Subject::File) =>
                {
                    format!("write `'0{number:o}'` in quotes")
                }
                _ => format!(
                    "YAML reads {number} as decimal, which is mode 0{number:o}; write `'0{number}'` in quotes"
                ),
            }
        }
        Value::Int(_) if path == OWNER => {
            "an owner is looked up by name; write the name, or set the number with `chown` in `runcmd`".into()
        }
        Value::Null => {
            "give it a value, or remove it; a value that starts with `#` needs quotes".into()
        }
        Value::Map(_) if wants(Type::String) && is_one_line_pair => {
            let loss = if matches!(path, ["runcmd" | "bootcmd", ITEM]) {
                ", and then no command of the list runs"
            } else {
                ""
            };
            format!("quote this whole line: YAML reads `: ` as the start of a mapping{loss}")
        }
        Value::Map(_) | Value::List(_)
            if wants(Type::String) && key != ITEM && !wants(Type::Array) =>
        {
            "quote this, or put it in a `|` block, to keep it as text".into()
        }
        Value::Map(_) if wants(Type::Array) => "start each item with `- `".into(),
        Value::List(_) if wants(Type::Object) => "remove the `- ` before its keys".into(),
        Value::Map(_) | Value::List(_) => {
            "replace it with a single value, in quotes if it is text".into()
        }
        Value::Str(text) if wants(Type::Integer) && text.parse::<i64>().is_ok() => {
            "remove the quotes".into()
        }
        Value::Str(_) if wants(Type::Boolean) => "write `true` or `false`, without quotes".into(),
        _ if wants(Type::String) && secret::kind_of_name(key.as_bytes()).is_some() => {
            "quote this value".into()
        }
        _ if wants(Type::String) => format!("quote this: {}", quote(&format!("'{written}'"))),
        _ if wants(Type::Array) => {
            "make it a list: put the value on its own line after `- `".into()
        }
        _ if wants(Type::Object) => "write its settings as `key: value` lines below it".into(),
        _ if wants(Type::Boolean) => "write `true` or `false`".into(),
        _ => "write a plain number".into(),
    }
}

pub fn for_pattern(path: &[&str]) -> &'static str {
    match path {
        ["swap", _] => "write bytes, or a number and one of B, K, M, G and T, such as `2G`",
        ["power_state", _] => "write the minutes as an integer, or `now`",
        ["chpasswd", ..] => "write `user:password`",
        _ => "write words of letters, digits, `-` and `_`, joined by commas",
    }
}

/// The schema refuses a number, in quotes or not.
pub const FOR_PARTITION: &str = "write `partition: auto`, or name the partition in `device`";

pub fn is_partition_number(path: &[&str], node: &Node) -> bool {
    path == ["fs_setup", ITEM, "partition"] && node.label().parse::<u32>().is_ok()
}

/// The boolean that a string or a number is meant as.
pub fn as_switch(node: &Node) -> Option<bool> {
    if node.as_bool().is_some() {
        return None;
    }
    match node.label().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
