//! Commands that copy, move or link files.

use super::effects::{Effects, changes_named};
use super::files::{depth, given_mode, is_plain};
use crate::boot::machine::FileKind;
use crate::boot::model::{
    Action, Change, Content, Copying, Depth, Existing, Fact, File, Need, Owner, Parents, Touch,
};
use crate::boot::shell::arguments::{Argument, Call};
use crate::boot::shell::status::Status;

/// Each source with where it goes, or `None` where the target may or may not be a folder.
pub(super) fn transfers<'a>(call: &'a Call) -> Option<Vec<(&'a Argument, Option<Argument>)>> {
    let folder = call.value("-t --target-directory");
    let (target, sources) = folder
        .map(|folder| (folder, &call.operands[..]))
        .or_else(|| call.operands.split_last().map(|(last, rest)| (*last, rest)))?;
    let destination = |source: &Argument| match source.base_name() {
        _ if call.has("-T --no-target-directory") || source.text.ends_with("/.") => {
            Some(target.clone())
        }
        name if folder.is_some() || sources.len() > 1 => {
            Some(target.with(format!("{}/{name}", target.text)))
        }
        name => call.destination(target, name),
    };
    Some(Vec::from_iter(
        sources.iter().map(|source| (*source, destination(source))),
    ))
    .filter(|all| !all.is_empty())
}

pub(super) fn touches_target(call: &Call, effects: &mut Effects) {
    let target = call
        .operands
        .last()
        .and_then(|target| call.path(target).known().cloned());
    effects
        .actions
        .extend(target.map(|path| Action::Touch(Touch::Tree(path))));
}

pub fn copy(call: &Call, effects: &mut Effects) -> Option<()> {
    if !is_plain(
        call,
        effects,
        "-r -R -a -p -f -t -T --recursive --archive --force --target-directory --no-target-directory",
    ) {
        return Some(());
    }
    let manner = match call.name {
        "mv" => Copying::Moving,
        _ if call.has("-a -p --archive") => Copying::KeepingAttributes,
        _ => Copying::Plain,
    };
    let depth = if manner == Copying::Moving {
        Depth::AllBelow
    } else {
        depth(call, "-r -R -a --recursive --archive")
    };
    for (source, destination) in transfers(call)? {
        let from = call.path(source);
        let is_moved_away =
            manner == Copying::Moving && (from.known().is_none() || destination.is_none());
        // A folder may be renamed to a path with a `/` at its end.
        let is_folder = from.known().is_some_and(|from| {
            depth == Depth::AllBelow && !call.around.machine.entry(from).is(FileKind::File)
        });
        let target = call
            .operands
            .last()
            .filter(|target| is_folder && call.operands.len() == 2 && target.text.ends_with('/'));
        let renamed = target.filter(|target| {
            call.path(target)
                .known()
                .is_some_and(|path| !call.around.machine.file(path).is(FileKind::Directory))
        });
        match (destination, renamed) {
            (Some(destination), None) => effects.add(File {
                depth,
                ..call.file(&destination, Change::Copy { from, manner })
            }),
            (_, Some(target))
                if call
                    .path(target)
                    .known()
                    .is_some_and(|path| call.around.machine.file(path).is_free()) =>
            {
                effects.add(File {
                    depth,
                    ..call.file(target, Change::Copy { from, manner })
                });
            }
            _ => {
                effects.needs.push(Need::File(from));
                touches_target(call, effects);
                effects
                    .actions
                    .extend((manner == Copying::Moving && !is_moved_away).then(|| {
                        File {
                            depth,
                            ..call.file(source, Change::Remove { is_forced: false })
                        }
                        .into()
                    }));
            }
        }
        if is_moved_away {
            effects.add(File {
                depth,
                ..call.file(source, Change::Remove { is_forced: false })
            });
        }
    }
    Some(())
}

pub fn install(call: &Call, effects: &mut Effects) -> Option<()> {
    if !is_plain(
        call,
        effects,
        "-d -D -m -o -g -t -T -c -p --directory --mode --owner --group --target-directory",
    ) {
        return Some(());
    }
    // The outer `None` is a name that is not known.
    let name = |options| {
        call.value(options).map_or(Some(None), |name| {
            name.as_str().map(|name| Some(name.to_owned()))
        })
    };
    let place = call.value("-o --owner").or(call.value("-g --group"));
    let owner = place.map(|given| {
        Fact::new(
            name("-o --owner")
                .zip(name("-g --group"))
                .map(|(user, group)| Owner { user, group }),
            &given.span,
        )
    });
    let mode = given_mode(call, 0, call.has("-d --directory")).or(Some(call.known(0o755)));
    if call.has("-d --directory") {
        for path in &call.operands {
            let change = Change::Directory {
                existing: call.known(Existing::Kept),
            };
            effects.add(File {
                owner: owner.clone(),
                mode: mode.clone(),
                parents: Parents::MadeOpen,
                ..call.file(path, change)
            });
        }
        return Some(());
    }
    let parents = if call.has("-D") {
        Parents::MadeOpen
    } else {
        Parents::Needed
    };
    for (source, destination) in transfers(call)? {
        let content = match source.text.as_str() {
            "/dev/null" => Some(Content::Nothing),
            "/dev/stdin" => Some(
                call.around
                    .input
                    .map_or(Content::Unknown, |text| Content::Printed(text.clone())),
            ),
            _ => None,
        };
        let copy = || Change::Copy {
            from: call.path(source),
            manner: Copying::Installing,
        };
        let change = content.map_or_else(copy, |content| Change::Write {
            content,
            existing: call.known(Existing::Removed),
        });
        match destination {
            Some(path) => effects.add(File {
                owner: owner.clone(),
                mode: mode.clone(),
                parents,
                ..call.file(&path, change)
            }),
            None => touches_target(call, effects),
        }
    }
    Some(())
}

pub fn ln(call: &Call, effects: &mut Effects) -> Option<()> {
    let [target, name] = call.operands[..] else {
        changes_named(call, effects);
        return Some(());
    };
    if !is_plain(
        call,
        effects,
        "-s -f -n -T --symbolic --force --no-dereference",
    ) {
        return Some(());
    }
    let is_link = call
        .path(name)
        .known()
        .is_some_and(|path| !call.around.machine.entry(path).is(FileKind::Directory));
    let is_the_name = call.has("-T")
        || (call.has("-n --no-dereference") && is_link)
        || matches!(name.text.as_str(), "/etc/localtime");
    let Some(path) = (if is_the_name {
        Some(name.clone())
    } else {
        call.destination(name, target.base_name())
    }) else {
        effects.status = Status::Unknown;
        touches_target(call, effects);
        return Some(());
    };
    let existing = call.known(if call.has("-f --force") {
        Existing::Removed
    } else {
        Existing::Refused
    });
    let change = match call.has("-s --symbolic") {
        true => Change::Link {
            target: target.fact().map(|target| Some(target.clone())),
            existing,
        },
        false => Change::HardLink {
            target: call.path(target),
        },
    };
    effects.add(call.file(&path, change));
    Some(())
}
