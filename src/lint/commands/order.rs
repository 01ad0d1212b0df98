//! Commands that come before what they need, or that wait for the very stage that runs them.

use crate::boot::model::{Action, Command, Fact, Need, RequestedBy};
use crate::boot::{Answer, Boot, Guest, Step, images};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;

/// Packages that are often listed although the image has their program.
const OFTEN_SHIPPED: images::Names = images::Names(&[
    "curl wget git vim tar gzip unzip sudo bash sed grep python3 perl rsync openssl less nano \
    gnupg gpg parted mdadm iptables ufw jq tmux screen htop ethtool lsof cloud-init systemd mount tcpdump cryptsetup xfsprogs netplan hostname \
    dnf yum apt snap logrotate bc file patch make ssh ping dmidecode kmod nft",
]);

/// What is missing, and the later step that brings it.
struct Lack<'a> {
    what: String,
    span: &'a Span,
    maker: &'a Step,
}

fn lack<'a>(need: &'a Need, guest: Guest<'a>) -> Option<Lack<'a>> {
    let (what, span, maker) = match need {
        Need::File(Fact::Known(path, span)) => {
            let (writer, file) = guest.next_write_of(path)?;
            let is_missing = writer.is_declared()
                && !file.is_addition()
                && guest.has_made(path) == Answer::No
                && !images::may_ship(path.as_str());
            (quote(path.as_str()), span, is_missing.then_some(writer)?)
        }
        Need::Account(Fact::Known(name, span)) if guest.has_account(name) == Answer::No => (
            format!("the account {}", quote(name)),
            span,
            guest.next_maker_of(name)?,
        ),
        Need::Group(Fact::Known(name, span)) if guest.has_group(name) == Answer::No => (
            format!("the group {}", quote(name)),
            span,
            guest.next_maker_of(name)?,
        ),
        Need::Program(Fact::Known(name, span)) => {
            let installer = guest
                .next_installer_of(name)
                .filter(|step| step.is_declared())?;
            (
                format!("the program {}", quote(name)),
                span,
                (!OFTEN_SHIPPED.has(name) && guest.has_only_the_images_files())
                    .then_some(installer)?,
            )
        }
        _ => return None,
    };
    Some(Lack { what, span, maker })
}

pub fn before_their_needs(boot: &Boot, report: &mut Report) {
    for (step, command) in boot
        .commands()
        .filter(|(step, _)| step.is_reached() && !step.is_tested())
    {
        let guest = boot.before(step).on_usual_images();
        let Some(Lack { what, span, maker }) =
            command.needs.iter().find_map(|need| lack(need, guest))
        else {
            continue;
        };
        if maker.requested_by == RequestedBy::Command && maker.span.id() == step.span.id() {
            continue;
        }
        let help = if maker.requested_by == RequestedBy::Command {
            "move this after the command that makes it"
        } else {
            "move the command to `runcmd`"
        };
        let found = report.add(
            &rules::COMMAND_TOO_EARLY,
            span,
            format!("{what} is not there yet when this runs"),
            help,
        );
        if maker.is_asked_for() {
            found.related(&maker.span, "it comes later");
        }
    }
}

pub fn waiting_for_cloud_init(boot: &Boot, report: &mut Report) {
    for (step, command) in boot
        .commands()
        .filter(|(_, command)| !command.is_background)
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

pub fn starts_that_wait(boot: &Boot, report: &mut Report) {
    let mut is_blocking = false;
    for step in &boot.steps {
        if let Action::Command(command) = &step.action {
            is_blocking = !command.is_background
                && !command.has_word("--no-block")
                && !command.has_word("try-restart");
        }
        if !is_blocking {
            continue;
        }
        let Some(name) = step.started_unit() else {
            continue;
        };
        let written = boot.before(step).unit_file(name);
        let is_last = |text: &str| {
            crate::agent::systemd::values(text, "After")
                .flat_map(str::split_whitespace)
                .any(|unit| LAST_STAGE.contains(&unit))
        };
        let waits = match &written {
            Some((_, text)) => is_last(text),
            None => AFTER_CLOUD_INIT.contains(&name) && !boot.has_edited_unit(name),
        };
        if !waits {
            continue;
        }
        let message = format!(
            "{} is ordered after cloud-final.service, which waits for this command, so the boot hangs",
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
            Some((writer, _)) => found.related(&writer.span, "the unit"),
            None => found.likely(),
        };
    }
}
