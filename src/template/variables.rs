//! The variables that cloud-init gives a jinja template.

use std::collections::HashSet;
use std::ops::Range;

use super::markers::{self, Role};
use crate::wording;

/// The keys under `v1`, which are also variables of their own.
const STANDARD: [&str; 18] = [
    "availability_zone",
    "cloud_id",
    "cloud_name",
    "distro",
    "distro_release",
    "distro_version",
    "instance_id",
    "kernel_release",
    "local_hostname",
    "machine",
    "platform",
    "public_ssh_keys",
    "python_version",
    "region",
    "subplatform",
    "system_platform",
    "variant",
    "_beta_keys",
];
const OTHERS: [&str; 14] = [
    "v1",
    "ds",
    "merged_cfg",
    "merged_system_cfg",
    "sys_info",
    "system_info",
    "features",
    "userdata",
    "vendordata",
    "base64_encoded_keys",
    "sensitive_keys",
    "loop",
    "true",
    "false",
];

/// Each plain `{{ name }}` or `{{ v1.name }}` that nothing defines, with the standard key that it resembles.
pub fn undefined(text: &str) -> Vec<(Range<usize>, Option<&'static str>)> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (values, tags): (Vec<_>, Vec<_>) = markers::scan_jinja(text)
        .into_iter()
        .partition(|marker| marker.role == Role::Value);
    // Any word of a tag may be a name that it sets or tests.
    let own: HashSet<&str> = tags
        .iter()
        .flat_map(|tag| text[tag.range.clone()].split(|c| !is_word(c)))
        .collect();
    let check = |range: Range<usize>| {
        let expression = text[range.clone()].trim_matches(['{', '}', '-', ' ']);
        let name = expression
            .strip_prefix("v1.")
            .unwrap_or(expression)
            .split('.')
            .next()?;
        let is_plain = expression.chars().all(|c| is_word(c) || c == '.')
            && name.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_defined = STANDARD.contains(&name) || OTHERS.contains(&name) || own.contains(name);
        if !is_plain || is_defined {
            return None;
        }
        // A short name is near to too much.
        let near = if name.len() > 5 {
            wording::nearest(name, STANDARD)
        } else {
            None
        };
        Some((range, near))
    };
    values
        .into_iter()
        .filter_map(|marker| check(marker.range))
        .collect()
}
