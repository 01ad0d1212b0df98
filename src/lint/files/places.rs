//! Files whose place is taken, is a link, or is covered later.

use std::collections::{HashMap, HashSet};

use crate::boot::model::{Action, Change, Existing, Fact, File, GuestPath, Weight};
use crate::boot::{Answer, Boot, Step, WRITE_FILES, images};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;

pub fn consequence(boot: &Boot) -> &'static str {
    match boot.agent {
        Agent::CloudInit => "this fails and later files are skipped",
        Agent::Ignition => "the boot stops",
    }
}

fn known_paths(boot: &Boot) -> impl Iterator<Item = (&Step, &File, &GuestPath)> {
    boot.files()
        .filter(|(step, _)| step.is_reached())
        .filter_map(|(step, file)| Some((step, file, file.path.known()?)))
}

/// A path cannot be both a file and a directory.
pub fn files_and_directories(boot: &Boot, report: &mut Report) {
    let (mut files, mut directories) =
        (HashMap::<&str, &File>::new(), HashMap::<&str, &File>::new());
    for (_, file, path) in known_paths(boot) {
        let is_regular = matches!(file.change, Change::Write { .. });
        let mut clash = |what: String, other: Option<&&File>| {
            let found = report.add(
                &rules::PATH_CONFLICT,
                file.path.span(),
                format!("{what}, so {}", consequence(boot)),
                "correct the path, so that it names a file in a directory",
            );
            if let Some(other) = other {
                found.related(other.path.span(), "made here");
            }
        };
        if let Some(parent) = path
            .parents()
            .find(|parent| files.contains_key(parent) || images::is_always_a_file(parent))
        {
            clash(
                format!("{} is a file and no directory", quote(parent)),
                files.get(parent),
            );
            continue;
        }
        let is_directory =
            directories.contains_key(path.as_str()) || images::is_always_a_directory(path.as_str());
        let removes_first = boot.agent == Agent::Ignition
            && file.existing() != Some(Existing::Refused)
            && !file.is_addition();
        if is_regular && is_directory && !removes_first {
            clash(
                format!("{} is a directory", quote(path.as_str())),
                directories.get(path.as_str()),
            );
            continue;
        }
        directories.extend(path.parents().map(|parent| (parent, file)));
        if is_regular {
            files.insert(path.as_str(), file);
        }
    }
}

/// Ignition follows the image's links in all but the last part of a path.
pub fn linked_directories(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition {
        return;
    }
    let mut places: HashMap<String, &File> = HashMap::new();
    for (_, file, path) in known_paths(boot) {
        let link = boot.link_in(path);
        if let Some((link, target)) = link
            && link == path.as_str()
        {
            if matches!(file.change, Change::Directory { .. })
                && file.existing() == Some(Existing::Refused)
            {
                let message = format!(
                    "{} is a link on this image, and no directory, so the boot stops",
                    quote(link)
                );
                report
                    .add(
                        &rules::PATH_CONFLICT,
                        file.path.span(),
                        message,
                        format!("write {}", quote(target)),
                    )
                    .fix(Fix::swap(file.path.span(), link, target));
            }
            continue;
        }
        let place = boot.resolved(path);
        if let Some(other) = places.insert(place.clone(), file)
            && other.path.known() != Some(path)
        {
            let message = format!(
                "this and another entry both lead to {}, so the boot stops",
                quote(&place)
            );
            report
                .add(
                    &rules::PATH_CONFLICT,
                    file.path.span(),
                    message,
                    "keep one of the two",
                )
                .related(other.path.span(), "the other");
        }
    }
}

pub fn under_later_mounts(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::CloudInit {
        return;
    }
    for step in boot
        .steps
        .iter()
        .filter(|step| step.is_reached() && [WRITE_FILES, "bootcmd"].contains(&step.module))
    {
        let Action::File(file) = &step.action else {
            continue;
        };
        let (Fact::Known(path, span), Change::Write { .. }) = (&file.path, &file.change) else {
            continue;
        };
        let Some((mount, point)) = path
            .parents()
            .find_map(|parent| Some((boot.before(step).next_mount_at(parent)?, parent)))
        else {
            continue;
        };
        let help = if step.is_declared() {
            "add `defer: true` to this file"
        } else {
            "move the command to `runcmd`"
        };
        let message = format!(
            "this is written before {} is mounted, so the mount hides it",
            quote(point)
        );
        let fix = help
            .contains("`defer: true`")
            .then(|| Fix::add_setting(span, "defer", "true"))
            .flatten();
        report
            .add(&rules::HIDDEN_FILE, span, message, help)
            .related(&mount.span, "mounted later")
            .fix(fix);
    }
}

pub fn in_temporary_places(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition {
        return;
    }
    for (step, file, path) in known_paths(boot) {
        let Some(place) = images::REPLACED_AT_BOOT
            .into_iter()
            .find(|place| path.is_within(place) && path.as_str() != *place)
        else {
            continue;
        };
        if boot.before(step).is_read_only(path) != Answer::Yes {
            let message = format!(
                "the booted system mounts its own `{place}`, which hides what Ignition writes there"
            );
            report.add(
                &rules::HIDDEN_FILE,
                file.path.span(),
                message,
                "put it under `/etc` or `/var`, or have `tmpfiles.d` make it",
            );
        }
    }
}

/// The account and the rest of a path in a usual home.
fn in_home(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("/var")
        .unwrap_or(path)
        .strip_prefix("/home/")?
        .split_once('/')
}

/// Programs keep their state in a home's hidden directories, and fail where they cannot write.
pub fn parents_left_to_root(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::Ignition
        || !boot.is_complete()
        || boot.unit_texts().any(|text| text.contains("chown"))
    {
        return;
    }
    let mut handled: HashSet<_> = known_paths(boot)
        .filter_map(|(_, _, path)| in_home(path.as_str()))
        .collect();
    for (_, file, path) in known_paths(boot) {
        let Some((name, rest)) = in_home(path.as_str()) else {
            continue;
        };
        let is_theirs = file
            .owner
            .as_ref()
            .and_then(Fact::known)
            .is_some_and(|owner| owner.user.as_deref() == Some(name));
        let Some((top, _)) = rest
            .split_once('/')
            .filter(|(top, _)| top.starts_with('.') && !matches!(*top, ".ssh" | ".bashrc.d"))
        else {
            continue;
        };
        if is_theirs && handled.insert((name, top)) {
            let message = format!(
                "Ignition makes the parent {} as root's, so {} cannot write to that directory",
                quote(top),
                quote(name)
            );
            let help = "list each parent below the home under `directories`, with the same `user` and `group`";
            report.add(&rules::HOME_DIRECTORY, file.path.span(), message, help);
        }
    }
}

pub fn hard_links_to_nothing(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.complete_ignition_config() else {
        return;
    };
    for target in config
        .items_at("storage.links")
        .iter()
        .filter(|link| link.is_true("hard"))
        .filter_map(|link| link.get("target"))
    {
        let Some(path) = target
            .as_str()
            .filter(|path| path.starts_with('/'))
            .and_then(GuestPath::new)
        else {
            continue;
        };
        // The images ship nothing in these.
        let is_payloads = ["/opt", "/srv", "/var/opt", "/var/srv"]
            .iter()
            .any(|place| path.is_within(place));
        if is_payloads && boot.as_provisioned().on_usual_images().has_file(&path) == Answer::No {
            report
                .add(
                    &rules::LINK_TARGET,
                    &target.span,
                    "nothing makes the target of this hard link, so the boot stops",
                    "write that file too, or remove `hard`",
                )
                .likely();
        }
    }
}

/// A filesystem's top folder has an owner of its own.
pub fn owners_under_mounts(boot: &Boot, report: &mut Report) {
    for (step, mount) in boot.mounts().filter(|(step, mount)| {
        !step.is_declared()
            && mount
                .filesystem
                .as_deref()
                .is_none_or(|kind| kind.starts_with("ext") || kind == "xfs")
    }) {
        let Some(point) = mount.point.as_ref().and_then(Fact::known) else {
            continue;
        };
        let guest = boot.before(step);
        let user = guest.machine.file(point).user;
        let setter = guest.setter(&user).filter(|setter| {
            setter.file().is_some_and(|(_, file)| {
                matches!(file.change, Change::Owner { .. }) && file.path.known() == Some(point)
            })
        });
        let is_formatted = boot.steps
            [setter.map_or(step.number, |setter| setter.number)..step.number]
            .iter()
            .any(|earlier| matches!(earlier.action, Action::Disk(_)));
        let is_handed_over = std::iter::once(point.as_str())
            .chain(point.parents())
            .any(|path| guest.will_hand_over(path));
        if let Some(setter) = setter.filter(|_| {
            is_formatted
                && !is_handed_over
                && user
                    .granting(Weight::Failure)
                    .is_some_and(|name| &**name != "root")
        }) {
            let message = format!(
                "a new filesystem is then mounted at {}, and that is root's",
                quote(point.as_str())
            );
            report
                .add(
                    &rules::HIDDEN_FILE,
                    &setter.span,
                    message,
                    "move this after the mount",
                )
                .related(&step.span, "mounted here");
        }
    }
}
