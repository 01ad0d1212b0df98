//! Commands that do not find what they need: a file, an account, a program or the right to do it.

use std::collections::HashSet;

use crate::boot::images::Names;
use crate::boot::machine::{FileKind, Verdict};
use crate::boot::model::{
    Action, Certainty, Change, Fact, Found, GuestPath, Need, RequestedBy, UnitChange, Weight,
};
use crate::boot::stock::{self, Shipped};
use crate::boot::{Answer, Boot, Guest, Stage, Step};
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Report, Rule, rules};
use crate::syntax::template;

/// Packages that are often listed although the image has their program.
const OFTEN_SHIPPED: Names = Names(&[
    "curl wget git vim tar gzip unzip sudo bash sed grep python3 perl rsync openssl less nano \
     gnupg gpg parted mdadm iptables ufw jq tmux screen htop ethtool lsof cloud-init systemd mount tcpdump cryptsetup xfsprogs netplan hostname \
     dnf yum apt snap logrotate bc file patch make ssh ping dmidecode kmod nft python aws zip",
]);

struct Lack<'a> {
    rule: &'static Rule,
    message: String,
    help: String,
    cause: Option<(&'a Step, &'static str)>,
}

pub fn commands_steps(boot: &Boot) -> impl Iterator<Item = &Step> {
    let is_a_commands =
        |step: &&Step| step.requested_by == RequestedBy::Command || step.command().is_some();
    boot.steps
        .iter()
        .filter(is_a_commands)
        .filter(|step| step.is_reached() && !step.is_tested && !step.needs.is_empty())
        .filter(|step| !is_part_of_a_placeholder(step))
}

/// A shell takes `<name>` for two redirections.
fn is_part_of_a_placeholder(step: &Step) -> bool {
    step.span.bytes().starts_with(b">")
        && template::holds_name_in_brackets(&step.span.line().text())
}

pub fn unmet(boot: &Boot, report: &mut Report) {
    // What follows a failure in one script is likely to fail because of it.
    let mut failed = HashSet::new();
    for step in commands_steps(boot) {
        let lack = |need| {
            Some((
                need,
                too_early(boot, step, need).or_else(|| failure(boot, step, need))?,
            ))
        };
        let Some((need, lack)) = step.needs.iter().find_map(lack) else {
            continue;
        };
        if !failed.insert(step.span.source.id()) && lack.rule != &rules::COMMAND_TOO_EARLY {
            continue;
        }
        let found = report.add(lack.rule, need.span(), lack.message, lack.help);
        if let Some((cause, label)) = lack.cause.filter(|(cause, _)| cause.is_asked_for()) {
            found.related(cause.name_span(), label);
        }
    }
}

/// What is missing, and a later step brings.
fn too_early<'a>(boot: &'a Boot, step: &Step, need: &Need) -> Option<Lack<'a>> {
    let guest = boot.before(step).on_usual_images();
    let (what, maker) = match need {
        Need::File(Fact::Known(path, _))
        | Need::Executable(Fact::Known(path, _))
        | Need::Folder(Fact::Known(path, _)) => {
            (quote(path.as_str()), later_writer(guest, step, need, path)?)
        }
        Need::Parent(Fact::Known(path, _)) => (
            format!("the folder {}", quote(path.parent().as_str())),
            later_writer(guest, step, need, &path.parent())
                .or_else(|| later_package(guest, &path.parent()))?,
        ),
        Need::Account(Fact::Known(name, _)) if guest.has_account(name) == Answer::No => (
            format!("the account {}", quote(name)),
            guest.next_maker_of(name)?,
        ),
        Need::Group(Fact::Known(name, _)) if guest.has_group(name) == Answer::No => (
            format!("the group {}", quote(name)),
            guest.next_maker_of(name)?,
        ),
        Need::Account(Fact::Known(name, _)) | Need::Group(Fact::Known(name, _)) => {
            // A package does not bring what the payload goes on to make with a plain `useradd`.
            let exists = if matches!(need, Need::Group(_)) {
                guest.machine.group(name).exists
            } else {
                guest.machine.account(name).exists
            };
            let maker = guest.next_maker_of(name).filter(|maker| {
                maker.is_certain()
                    && !maker.is_tested
                    && !maker.needs.is_empty()
                    && !maker.is_declared()
            })?;
            (
                quote(name),
                (exists.granting(Weight::Program) == Some(&false)).then_some(maker)?,
            )
        }
        Need::Program(Fact::Known(name, _), Found::FromPackage | Found::Unknown) => {
            let is_shipped = OFTEN_SHIPPED.has(name)
                && !(name == "unzip" && boot.is_for_family(&["debian", "ubuntu"]));
            let is_missing = !is_shipped
                && guest.machine.other_programs() <= Weight::Package
                && !guest.machine.has_namesake(name);
            (
                format!("the program {}", quote(name)),
                guest
                    .next_installer_of(name)
                    .filter(|installer| is_missing && installer.is_reached())?,
            )
        }
        Need::Unit(Fact::Known(name, _))
            if is_wanted(step) && guest.machine.other_programs() <= Weight::Package =>
        {
            let package = guest
                .next_installer_of(name.strip_suffix(".service")?)
                .filter(|_| guest.machine.other_programs() == Weight::None);
            let is_missing = !matches!(guest.machine.meets(need, &step.runner), Verdict::Met(_))
                && guest.machine.unit_file(name).is_none();
            (
                format!("the unit {}", quote(name)),
                guest
                    .next_writer_of_unit(name)
                    .or(package)
                    .filter(|maker| is_missing && maker.is_reached())?,
            )
        }
        _ => return None,
    };
    // Units run side by side.
    let is_ordered = step.stage != Stage::Units || maker.span.source.id() == step.span.source.id();
    if !is_ordered || maker.span.id() == step.span.id() {
        return None;
    }
    let help = if maker.requested_by == RequestedBy::Command {
        "move this after the command that makes it"
    } else {
        "move the command to `runcmd`"
    };
    let message = format!("{what} is not there yet when this runs");
    Some(Lack {
        rule: &rules::COMMAND_TOO_EARLY,
        message,
        help: help.into(),
        cause: Some((maker, "it comes later")),
    })
}

/// For a folder such as `/etc/nginx/conf.d`.
fn later_package<'a>(guest: Guest<'a>, folder: &GuestPath) -> Option<&'a Step> {
    let name = folder.as_str().strip_prefix("/etc/")?.split('/').next()?;
    let is_missing = guest.machine.entry(folder).exists.granting(Weight::Image) == Some(&false);
    guest
        .next_installer_of(name)
        .filter(|installer| is_missing && installer.is_reached())
}

/// It is usual to stop a unit that may not be there.
fn is_wanted(step: &Step) -> bool {
    matches!(&step.action, Action::Unit(unit) if matches!(unit.change, UnitChange::Start | UnitChange::Enable))
}

fn later_writer<'a>(
    guest: Guest<'a>,
    step: &Step,
    need: &Need,
    path: &GuestPath,
) -> Option<&'a Step> {
    let (writer, file) = guest.next_write_of(path)?;
    // A file of the image's is often saved or removed before it is written anew.
    let uses_it = match &step.action {
        Action::File(own) => {
            !matches!(need, Need::File(_))
                || matches!(own.change, Change::Mode(_) | Change::Owner { .. })
        }
        _ => {
            !matches!(need, Need::File(_))
                || step
                    .command()
                    .is_some_and(|command| command.name() != Some("cat"))
        }
    };
    let is_new = !file.is_addition() && writer.is_reached() && (writer.is_declared() || uses_it);
    let is_in_a_free_place = stock::at(path.as_str(), guest.machine.images()) == Shipped::Nothing;
    let granted = if is_in_a_free_place {
        Weight::Package
    } else {
        Weight::Image
    };
    (is_new && guest.machine.entry(path).exists.granting(granted) == Some(&false)).then_some(writer)
}

/// Whether the script ends there, or leaves out the next command.
fn has_consequences(boot: &Boot, step: &Step) -> bool {
    let mut later = boot.steps[step.number + 1..]
        .iter()
        .take(64)
        .filter(|later| later.command().is_some());
    later
        .next()
        .is_some_and(|next| next.certainty == Certainty::Never)
}

fn failure<'a>(boot: &'a Boot, step: &Step, need: &Need) -> Option<Lack<'a>> {
    let guest = boot.before(step);
    let is_about_rights = matches!(
        need,
        Need::Writable(_)
            | Need::Entry(_)
            | Need::Creation(_)
            | Need::Ownership(_)
            | Need::Readable(_)
    );
    let granted = match need {
        _ if is_about_rights => Weight::Program,
        Need::Parent(_) if boot.is_image_named() => Weight::Image,
        _ => Weight::None,
    };
    let is_unmet = step
        .unmet_need()
        .is_some_and(|unmet| std::ptr::eq(unmet, need))
        || (granted > Weight::None
            && step.unmet.is_none()
            && matches!(
                guest.machine.granting(granted).meets(need, &step.runner),
                Verdict::Unmet
            ));
    if !is_unmet {
        return None;
    }
    let lack = |rule, message, help: &str| {
        Some(Lack {
            rule,
            message,
            help: help.into(),
            cause: None,
        })
    };
    let user = quote(step.runner.user.as_deref().unwrap_or_default());
    let is_clearing = matches!(&step.action, Action::File(file) if matches!(file.change, Change::Remove { .. }))
        || !is_wanted(step) && matches!(need, Need::Unit(_));
    match need {
        Need::Vacant(_) | Need::NoAccount(_) | Need::NoGroup(_)
            if !has_consequences(boot, step) =>
        {
            None
        }
        _ if is_clearing && !has_consequences(boot, step) => None,
        Need::Parent(Fact::Known(path, _)) => {
            missing(guest, &path.parent(), "make it first, with `mkdir -p`")
        }
        Need::Folder(Fact::Known(path, _)) => {
            missing(guest, path, "make it first, with `mkdir -p`")
        }
        Need::File(Fact::Known(path, _)) | Need::Executable(Fact::Known(path, _))
            if guest.machine.file(path).is_free() =>
        {
            missing(guest, path, "correct the path, or make the file first")
        }
        Need::NoFolder(Fact::Known(path, _)) => lack(
            &rules::COMMAND_FAILS,
            format!("{} is a folder, so this fails", quote(path.as_str())),
            "name a file in it, or add `-r` where the whole folder is meant",
        ),
        Need::Vacant(Fact::Known(path, _)) => lack(
            &rules::COMMAND_FAILS,
            format!(
                "{} is there already, so this fails and what follows does not run",
                quote(path.as_str())
            ),
            "use `mkdir -p` or `ln -sf`, or remove the command",
        ),
        Need::Empty(Fact::Known(path, _)) => lack(
            &rules::COMMAND_FAILS,
            format!(
                "the payload has put files into {} already, and git clones only into an empty folder",
                quote(path.as_str())
            ),
            "write those files after the clone, or clone into another folder",
        ),
        Need::NoAccount(Fact::Known(name, _)) | Need::NoGroup(Fact::Known(name, _)) => lack(
            &rules::COMMAND_FAILS,
            format!(
                "the name {} is taken already, so this fails and what follows does not run",
                quote(name)
            ),
            "make it only once; `useradd -g NAME` takes a group that is there",
        ),
        Need::Account(Fact::Known(name, _)) => lack(
            &rules::ACCOUNT_MISSING,
            format!("there is no account {} when this runs", quote(name)),
            "make it first, or correct the name",
        ),
        Need::Group(Fact::Known(name, _)) => lack(
            &rules::GROUP_MISSING,
            format!("there is no group {} when this runs", quote(name)),
            "make it first, or correct the name",
        ),
        Need::LoginShell(Fact::Known(shell, _)) => lack(
            &rules::COMMAND_FAILS,
            format!(
                "this account's shell is {}, which runs no command",
                quote(shell)
            ),
            "add `-s /bin/sh`, or use `runuser -u NAME -- COMMAND`",
        ),
        Need::Writable(Fact::Known(path, _)) if step.span.bytes().starts_with(b">") => lack(
            &rules::PERMISSION,
            format!(
                "the shell of {user} opens this redirection, and may not write {}",
                quote(path.as_str())
            ),
            "pipe the text into `sudo tee`, or write the file as root",
        ),
        Need::Writable(Fact::Known(path, _))
        | Need::Entry(Fact::Known(path, _))
        | Need::Creation(Fact::Known(path, _))
        | Need::Ownership(Fact::Known(path, _))
        | Need::Readable(Fact::Known(path, _)) => lack(
            &rules::PERMISSION,
            format!(
                "{user} has no permission for this on {}",
                quote(path.as_str())
            ),
            "give it to that account with `chown` first, or run this as root",
        ),
        Need::Root(_) if !matches!(step.action, Action::File(_)) => lack(
            &rules::PERMISSION,
            "only root may do this, and it runs as another account".into(),
            "run it as root",
        ),
        _ => None,
    }
}

fn missing<'a>(guest: Guest<'a>, path: &GuestPath, help: &str) -> Option<Lack<'a>> {
    let node = guest.machine.file(path);
    let cause = guest.setter(&node.exists);
    let (message, label) = match cause.and_then(Step::file) {
        _ if node.is(FileKind::File) => (
            format!("{} is a file and no folder", quote(path.as_str())),
            "it is written here",
        ),
        Some((_, file)) if matches!(file.change, Change::Remove { .. }) => (
            format!("{} is gone when this runs", quote(path.as_str())),
            "it is removed here",
        ),
        _ if node.name.is_some() => (
            format!("{} is gone when this runs", quote(path.as_str())),
            "it is moved here",
        ),
        _ => (
            format!("nothing has made {} when this runs", quote(path.as_str())),
            "its folder is new here",
        ),
    };
    let siblings = guest
        .machine
        .first_named_below(&guest.machine.resolve(&path.parent(), true)?, 200);
    let near = wording::nearest(
        path.name(),
        siblings.iter().filter_map(|path| path.rsplit('/').next()),
    )
    .filter(|near| *near != path.name());
    let help = near.map_or(help.into(), |near| format!("did you mean {}?", quote(near)));
    Some(Lack {
        rule: &rules::MISSING_FILE,
        message,
        help,
        cause: cause.map(|cause| (cause, label)),
    })
}
