//! Units that are enabled, to no effect.

use std::collections::HashSet;

use crate::agent::systemd;
use crate::boot::model::{Action, UnitChange};
use crate::boot::{Boot, Step};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;

fn changed(boot: &Boot, is_wanted: fn(&UnitChange) -> bool) -> impl Iterator<Item = (&Step, &str)> {
    boot.each(move |action| match action {
        Action::Unit(unit) if is_wanted(&unit.change) => unit.name.as_str(),
        _ => None,
    })
}

fn enabled(boot: &Boot) -> impl Iterator<Item = (&Step, &str)> {
    changed(boot, |change| matches!(change, UnitChange::Enable))
}

pub fn without_install(boot: &Boot, report: &mut Report) {
    if !boot.is_complete() {
        return;
    }
    for (step, name) in enabled(boot) {
        let template = name
            .split_once('@')
            .zip(name.rsplit_once('.'))
            .map(|((base, _), (_, kind))| format!("{base}@.{kind}"));
        let guest = if boot.agent == Agent::Ignition {
            boot.at_end()
        } else {
            boot.before(step)
        };
        let found = std::iter::once(name)
            .chain(template.as_deref())
            .find_map(|file| Some((file, guest.unit_file(file)?)));
        let Some((file, (writer, text))) =
            found.filter(|(file, _)| !boot.has_drop_in(file) && !boot.has_drop_in(name))
        else {
            continue;
        };
        let has = |option| systemd::values(&text, option).any(|value| !value.is_empty());
        if !systemd::installs(&text) {
            let what = if text.contains("[Install]") {
                "no `WantedBy=` or the like"
            } else {
                "no `[Install]` section"
            };
            let message = format!("{} has {what}, so enabling it does nothing", quote(file));
            report
                .add(
                    &rules::NO_INSTALL,
                    &step.span,
                    message,
                    "add `[Install]` with a line such as `WantedBy=multi-user.target`",
                )
                .related(&writer.span, "the unit");
        } else if name.contains("@.")
            && !has("DefaultInstance")
            && !text.contains("%i.")
            && !text.contains("@.")
        {
            let message = format!(
                "{} is a template, so enabling it without an instance does nothing",
                quote(name)
            );
            report.add(
                &rules::NOT_STARTED,
                &step.span,
                message,
                "enable it under a name such as `app@one.service`",
            );
        }
    }
}

pub fn masked_too(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition {
        return;
    }
    let masked: HashSet<&str> = changed(boot, |change| matches!(change, UnitChange::Mask))
        .map(|(_, name)| name)
        .collect();
    for (step, name) in enabled(boot).filter(|(_, name)| masked.contains(name)) {
        report.add(
            &rules::NOT_STARTED,
            &step.span,
            format!("{} is masked too, so it never starts", quote(name)),
            "remove `mask` or `enabled`",
        );
    }
}

/// cloud-init's last stage comes after `multi-user.target`, which has by then started all that it is going to.
pub fn never_started(boot: &Boot, report: &mut Report) {
    if boot
        .cloud_config()
        .is_none_or(|config| config.get("power_state").is_some())
    {
        return;
    }
    // Any of these may start it, or boot again.
    let may_start = |step: &&Step| {
        matches!(&step.action, Action::Unknown(_))
            || matches!(&step.action, Action::Unit(unit) if matches!(unit.change, UnitChange::Start))
    };
    if boot
        .steps
        .iter()
        .filter(|step| step.stage == crate::boot::Stage::Final)
        .any(|step| may_start(&step))
    {
        return;
    }
    for (step, name) in enabled(boot).filter(|(step, _)| step.stage == crate::boot::Stage::Final) {
        let Some((_, text)) = boot.before(step).unit_file(name) else {
            continue;
        };
        // A unit that only runs once may well be meant for later boots.
        if systemd::values(&text, "Restart").any(|value| value != "no") {
            let message = format!(
                "{} is enabled too late for this boot, and nothing starts it",
                quote(name)
            );
            report
                .add(
                    &rules::NOT_STARTED,
                    &step.span,
                    message,
                    "write `systemctl enable --now`",
                )
                .fix(Fix::swap(
                    &step.span,
                    "systemctl enable ",
                    "systemctl enable --now ",
                ));
        }
    }
}
