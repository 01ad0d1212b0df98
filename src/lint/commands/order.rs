//! Commands that wait for the very stage that runs them.

use crate::agent::systemd;
use crate::boot::model::{Action, Certainty, Command};
use crate::boot::{Boot, Stage};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::syntax::codec::text::has_word;

pub fn waiting_for_cloud_init(boot: &Boot, report: &mut Report) {
    for (step, command) in boot
        .commands()
        .filter(|(step, command)| !command.is_background && step.stage != Stage::Units)
    {
        if is_status_wait(command) {
            let message =
                "this waits for cloud-init, which is waiting for this command, so the boot hangs";
            report.add(
                &rules::DEADLOCK,
                &step.span,
                message,
                "remove it, or run it from a unit that is ordered after `cloud-final.service`",
            );
        }
    }
}

fn is_status_wait(command: &Command) -> bool {
    command.name() == Some("cloud-init")
        && command.has_word("status")
        && (command.has_word("--wait") || command.has_word("-w"))
}

/// Units that their packages order after cloud-init's last stage.
const AFTER_CLOUD_INIT: [&str; 1] = ["ecs.service"];
const LAST_STAGE: [&str; 2] = ["cloud-final.service", "cloud-init.target"];

/// On Debian and Ubuntu, so is the stage of boothooks and `bootcmd`.
fn is_before_sysinit(boot: &Boot) -> bool {
    boot.is_for_family(&["debian", "ubuntu"])
}

fn waits_for_sysinit(boot: &Boot, name: &str, text: Option<&str>) -> bool {
    const EARLY: &str = "systemd networking ifup netplan udev apparmor ufw nftables netfilter iptables resolvconf haveged rpcbind lvm2 \
        multipathd mdmonitor open iscsid auditd procps kmod keyboard console cloud dbus";
    let is_early = match text {
        Some(text) => systemd::values(text, "DefaultDependencies")
            .next()
            .is_some(),
        None => {
            boot.has_edited_unit(name)
                || name
                    .split(['-', '.', '@'])
                    .next()
                    .is_some_and(|word| has_word(EARLY, word))
        }
    };
    name.ends_with(".service") && !is_early && !boot.has_drop_in(name)
}

pub fn starts_that_wait(boot: &Boot, report: &mut Report) {
    let mut is_blocking = false;
    for step in &boot.steps {
        if let Action::Command(command) = &step.action {
            is_blocking = !command.is_background
                && !command.has_word("--no-block")
                && !command.has_word("try-restart");
        }
        if !is_blocking || step.stage == Stage::Units || step.certainty == Certainty::Never {
            continue;
        }
        let Some(name) = step.started_unit() else {
            continue;
        };
        let written = boot.before(step).unit_file(name);
        let is_last = |text: &str| {
            systemd::values(text, "After")
                .flat_map(str::split_whitespace)
                .any(|unit| LAST_STAGE.contains(&unit))
        };
        let waits = match &written {
            Some((_, text)) => is_last(text),
            None => AFTER_CLOUD_INIT.contains(&name) && !boot.has_edited_unit(name),
        };
        let is_too_early = step.stage == Stage::Network
            && is_before_sysinit(boot)
            && waits_for_sysinit(boot, name, written.as_ref().map(|(_, text)| text.as_str()));
        let barrier = match waits {
            true => "cloud-final.service",
            false if is_too_early => "sysinit.target",
            false => continue,
        };
        let message = format!(
            "{} is ordered after {barrier}, which waits for this command, so the boot hangs",
            quote(name)
        );
        let found = report
            .add(
                &rules::DEADLOCK,
                &step.span,
                message,
                "use `systemctl` with `--no-block`",
            )
            .fix(Fix::swap(&step.span, "systemctl ", "systemctl --no-block "));
        match written {
            Some((writer, _)) => found.related(&writer.span, "the unit").likely_if(!waits),
            None => found.likely(),
        };
    }
}
