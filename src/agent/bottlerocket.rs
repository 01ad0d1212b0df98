//! Bottlerocket's settings, as of 1.54, over all its variants.

use super::schema::{Reader, SchemaFile, is_unfilled};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::codec::base64;
use crate::syntax::doc::Node;
use crate::syntax::template;

static API: Reader = Reader {
    schema: SchemaFile::new(include_str!("schema/definitions/bottlerocket.json")),
    unknown: &rules::BOTTLEROCKET_KEY,
    on_unknown: "the boot stops, unless a newer Bottlerocket has it or Karpenter drops it",
    invalid: &rules::BOTTLEROCKET_INVALID,
    on_invalid: "all the settings are refused and the boot stops",
    is_lenient: false,
};

/// Whether these lines, without blanks and comments, are its TOML.
pub fn is_meant<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let Some(first) = lines.next() else {
        return false;
    };
    first.starts_with("[settings")
        || (first.starts_with("settings.")
            && first.contains('=')
            && is_setting(&first["settings.".len()..]))
        || (first.strip_prefix('[').is_some_and(is_setting)
            && lines.any(|line| line.starts_with("[settings")))
}

fn is_setting(path: &str) -> bool {
    API.has_key(
        "settings",
        path.split(['.', ']', ' ', '=']).next().unwrap_or_default(),
    )
}

pub fn check(root: &Node, report: &mut Report) {
    for entry in root.entries() {
        if entry.name() == "settings" {
            API.check("settings", "settings", &entry.value, report);
            continue;
        }
        let message = format!(
            "{} is not under `settings`, so Bottlerocket drops it",
            quote(entry.name())
        );
        report.add(
            &rules::BOTTLEROCKET_KEY,
            &entry.key.span,
            message,
            "put `settings.` before its name",
        );
    }
    let containers = ["settings.host-containers", "settings.bootstrap-containers"]
        .into_iter()
        .filter_map(|path| root.at(path));
    let scripts = containers
        .flat_map(Node::entries)
        .filter_map(|container| container.value.get("user-data"));
    for value in scripts
        .chain(root.at("settings.kubernetes.cluster-certificate"))
        .filter(|value| !is_unfilled(value))
    {
        let is_wrong = |text: &str| {
            !template::is_placeholder_for_data(text)
                && base64::decode_pasted(text.as_bytes()).is_none()
        };
        if value.as_str().is_some_and(is_wrong) {
            API.refuse(
                value,
                "this is not base64",
                "write what `base64 -w0` makes of it",
                report,
            );
        }
    }
}
