//! systemd units.

pub mod enabling;

use std::collections::HashSet;

use crate::boot::images::PROVISIONING_LINK;
use crate::boot::{Boot, Step};
use crate::diagnostic::{Report, rules};
use crate::doc::Node;
use crate::format::{systemd, unix_path};
use crate::model::{Action, Content, Unit, UnitChange, Unknown};
use crate::template;

/// Each unit whose own file is written, with its name and the scalar that holds its text.
fn unit_files(boot: &Boot) -> impl Iterator<Item = (&Step, (&str, &Node))> {
    boot.each(|action| match action {
        Action::Unit(Unit {
            name,
            change:
                UnitChange::Write {
                    dropin: None,
                    content: Content::Text(text),
                },
        }) => Some((name.as_str()?, text)),
        _ => None,
    })
}

/// systemd loads a mount unit only under the name that its `Where=` gives.
pub fn mount_names(boot: &Boot, report: &mut Report) {
    let mut mounts = unit_files(boot)
        .filter(|(_, (name, _))| name.ends_with(".mount") || name.ends_with(".automount"))
        .peekable();
    // More config may bring a drop-in, and a drop-in may change the path.
    if mounts.peek().is_none() || boot.unknowns().any(|(_, what)| *what == Unknown::Config) {
        return;
    }
    let amended = boot.each(|action| match action {
        Action::Unit(Unit {
            name,
            change: UnitChange::Write {
                dropin: Some(_), ..
            },
        }) => name.as_str(),
        _ => None,
    });
    let amended: HashSet<&str> = amended.map(|(_, name)| name).collect();

    for (step, (name, text)) in mounts {
        let Some(path) = text
            .as_str()
            .and_then(|text| systemd::values(text, "Where").last())
        else {
            continue;
        };
        // Specifiers and escapes change it too.
        let is_final =
            path.starts_with('/') && !path.contains(['%', '\\']) && !template::holds_marker(path);
        let (stem, suffix) = name.rsplit_once('.').unwrap_or_default();
        let wanted = systemd::escape_path(&unix_path::clean(path));
        if is_final && wanted != stem && !amended.contains(name) {
            let message = "this name does not match the unit's `Where=`, so systemd refuses it and mounts nothing";
            report.add(
                &rules::MOUNT_NAME,
                &step.span,
                message,
                format!("name it `{wanted}.{suffix}`"),
            );
        }
    }
}

pub fn provisioning_links(boot: &Boot, report: &mut Report) {
    for (_, (_, text)) in unit_files(boot) {
        let device = text
            .as_str()
            .and_then(|text| systemd::values(text, "What").last());
        if device.is_some_and(|device| device.starts_with(PROVISIONING_LINK)) {
            let message =
                "the `coreos-boot-disk` link exists only during provisioning, so this unit fails";
            report.add(
                &rules::PROVISIONING_LINK,
                &text.span,
                message,
                "mount by `/dev/disk/by-partlabel/…` or `by-label`",
            );
        }
    }
}
