//! systemd units and drop-ins.

use std::collections::HashMap;

use super::Check;
use crate::agent::systemd;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, rules};
use crate::syntax::doc::Node;

const UNIT_TYPES: [&str; 12] = [
    "service",
    "socket",
    "device",
    "mount",
    "automount",
    "swap",
    "target",
    "path",
    "timer",
    "snapshot",
    "slice",
    "scope",
];

pub fn check(check: &mut Check, root: &Node) {
    let units = root.items_at("systemd.units");
    let mut installs = HashMap::new();
    for unit in units {
        extension(
            check,
            unit,
            &UNIT_TYPES,
            "end the name with its type, such as `.service`",
        );
        installs.extend(unit.str_at("name").zip(contents(check, unit)));
        for dropin in unit.items_at("dropins") {
            extension(
                check,
                dropin,
                &["conf"],
                "end a drop-in's name with `.conf`",
            );
            // systemd reads `[Install]` in drop-ins too.
            if contents(check, dropin) == Some(true) {
                installs.extend(unit.str_at("name").map(|name| (name, true)));
            }
        }
    }
    for (unit, name) in units
        .iter()
        .filter(|unit| unit.is_true("enabled"))
        .filter_map(|unit| Some((unit, unit.str_at("name")?)))
    {
        let template = name
            .strip_suffix(".service")
            .and_then(|stem| stem.split_once('@'))
            .map(|(base, _)| format!("{base}@.service"));
        if let Some(bare) = [name]
            .into_iter()
            .chain(template.as_deref())
            .find(|name| installs.get(name) == Some(&false))
        {
            let message = format!(
                "{} has no `[Install]` section, so enabling it does nothing",
                quote(bare)
            );
            check
                .report
                .add(
                    &rules::NO_INSTALL,
                    unit.span_of("enabled"),
                    message,
                    "add `[Install]` with a line such as `WantedBy=multi-user.target`",
                )
                .fix(with_install(unit));
        }
    }
}

fn extension(check: &mut Check, node: &Node, allowed: &[&str], help: &str) {
    let name = check.required(node, "name", "a unit or drop-in");
    if name.is_some_and(|name| {
        !name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| allowed.contains(&extension))
    }) {
        check.invalid(node, "name", "does not have a valid extension", help);
    }
}

/// Whether the contents, if there are any and they are sound, say how to enable the unit.
fn contents(check: &mut Check, node: &Node) -> Option<bool> {
    let contents = node.filled("contents")?;
    let installs = systemd::has_install_option(contents.as_str()?);
    if let (Err((range, cause)), Some(source)) = (
        &installs,
        installs.is_err().then(|| contents.content()).flatten(),
    ) {
        let help =
            "write `[Section]` headers and `Name=value` lines; end a line with `\\` to continue it";
        check.report.add(
            &rules::INVALID_VALUE,
            &source.span(range.clone()),
            format!("`contents` is not a systemd unit: {cause}"),
            help,
        );
    }
    installs.ok()
}

/// The fix that has an ordinary service start at boot.
fn with_install(unit: &Node) -> Option<Fix> {
    if !unit.str_at("name")?.ends_with(".service") {
        return None;
    }
    let contents = unit.get("contents")?.content()?;
    let end = contents.bytes().trim_ascii_end().len();
    let last_line = contents.span(end..end).line();
    Some(Fix::lines_after(
        &last_line,
        "[Install]\nWantedBy=multi-user.target",
    ))
}
