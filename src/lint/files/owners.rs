//! Files that come before their owner.

use super::places::consequence;
use std::cell::LazyCell;

use crate::boot::model::{Action, Fact, File, RequestedBy};
use crate::boot::{Answer, Boot, Guest, Step, WRITE_FILES};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Proof, Report, rules};
use crate::payload::provider::Agent;
use crate::source::Span;

const DEFER: &str = "add `defer: true` to this file";

pub fn missing_owners(boot: &Boot, report: &mut Report) {
    for (step, file) in boot.files() {
        let Some((name, span)) = missing_owner(boot, step, file) else {
            continue;
        };
        let guest = boot.before(step);
        let Some(absence) = boot.absence(guest, name) else {
            continue;
        };
        let maker = guest.next_maker_of(name);
        let help = match maker {
            Some(maker) => remedy(step, maker).into(),
            None if boot.agent == Agent::Ignition => {
                "add it under `passwd`, or give its number as `id`".into()
            }
            None if guest.is_default_users_name(name) => {
                format!("add `- default` to `users`, and {DEFER}")
            }
            None => format!("make it under `users` or `groups`, and {DEFER}"),
        };
        let message = format!(
            "{} does not exist yet when this file is written, so {}",
            quote(name),
            consequence(boot)
        );
        let can_wait = maker.is_some_and(|maker| can_be_deferred(step, maker));
        let found = report
            .add(&rules::OWNER_MISSING, span, message, help)
            .fix_if(can_wait, Fix::add_setting(span, "defer", "true"));
        if let Some(maker) = absence.maker {
            found.related(&maker.span, "made later");
        }
    }
}

fn is_number(name: &str) -> bool {
    name.parse::<u32>().is_ok()
}

/// cloud-init looks an owner up by name, and knows only `:` between user and group.
pub fn owners_that_are_no_names(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::CloudInit {
        return;
    }
    // The files after this one are then written too.
    let are_files_harmless = LazyCell::new(|| boot.has_harmless("write_files"));
    for (step, file) in boot.files() {
        let Some(Fact::Known(owner, span)) = &file.owner else {
            continue;
        };
        let guest = boot.before(step).on_usual_images();
        let (name, help) = match (
            owner
                .user
                .iter()
                .chain(&owner.group)
                .find(|name| is_number(name)),
            &owner.user,
        ) {
            (Some(number), _) => (
                number,
                "write the name, or set the numbers with `chown` in `runcmd`",
            ),
            (_, Some(name))
                if name.starts_with("root.") && guest.has_account(name) == Answer::No =>
            {
                (name, "write `:` between user and group")
            }
            _ => continue,
        };
        let message = format!(
            "an owner is looked up by name, and {} is none, so {}",
            quote(name),
            consequence(boot)
        );
        let fix = match name.as_str() {
            "0" => Fix::swap(span, "0:0", "root:root"),
            _ => Fix::swap(span, "root.", "root:"),
        };
        let fix = fix.map(|fix| fix.safe_if(*are_files_harmless, Proof::WakesNoHarm));
        report.add(&rules::OWNER_NAME, span, message, help).fix(fix);
    }
}

/// The user or group of a file that the usual images do not have at that point.
fn missing_owner<'a>(boot: &Boot, step: &Step, file: &'a File) -> Option<(&'a str, &'a Span)> {
    let Some(Fact::Known(owner, span)) = &file.owner else {
        return None;
    };
    if !step.is_reached() || (owner.user.is_none() && owner.group.is_none()) {
        return None;
    }
    let guest = boot.before(step).on_usual_images();
    let user = owner.user.as_deref().filter(|name| {
        !is_number(name) && !name.starts_with("root.") && guest.has_account(name) == Answer::No
    });
    let group = owner
        .group
        .as_deref()
        .filter(|name| !is_number(name) && guest.has_group(name) == Answer::No);
    Some((user.or(group)?, span))
}

/// Deferred files come after accounts and packages, and still before the scripts.
fn can_be_deferred(file: &Step, maker: &Step) -> bool {
    file.module == WRITE_FILES && maker.requested_by != RequestedBy::Command
}

fn remedy(file: &Step, maker: &Step) -> &'static str {
    match &maker.action {
        _ if can_be_deferred(file, maker) => DEFER,
        Action::Package(_) if file.module == WRITE_FILES => {
            "list the package under `packages`, and add `defer: true` to this file"
        }
        _ => "remove the owner here, and `chown` the file after the command that makes it",
    }
}

/// `useradd` leaves a home that is there already as it is.
pub fn homes_left_to_root(boot: &Boot, report: &mut Report) {
    for (step, file) in boot.files() {
        let Fact::Known(path, span) = &file.path else {
            continue;
        };
        if step.module != WRITE_FILES || !step.is_reached() {
            continue;
        }
        let guest = boot.before(step).on_usual_images();
        let Some(name) = path.parents().find_map(|home| late_owner_of(home, guest)) else {
            continue;
        };
        // A missing owner has its own message, with the same advice.
        if missing_owner(boot, step, file).is_none() {
            let message = format!(
                "this is written before {} is made, so that home directory ends up owned by root",
                quote(name)
            );
            report
                .add(&rules::HOME_DIRECTORY, span, message, DEFER)
                .fix(Fix::add_setting(span, "defer", "true"));
        }
    }
}

/// The account that the config will make with this home, unless a command hands the home over afterwards.
fn late_owner_of<'a>(home: &'a str, guest: Guest<'a>) -> Option<&'a str> {
    let (maker, name) = guest.next_account_at(home)?;
    let is_late =
        maker.requested_by != RequestedBy::Command && guest.has_account(name) == Answer::No;
    (is_late && !guest.will_hand_over(home)).then_some(name)
}
