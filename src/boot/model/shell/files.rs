//! Commands that make or change files.

use super::arguments::{Argument, Call};
use crate::boot::model::action::Action;
use crate::boot::model::fact::Fact;
use crate::boot::model::file::{Change, Depth, Existing, File, GuestPath, Owner};

/// One file for each of these operands.
fn each(
    call: &Call,
    operands: &[&Argument],
    file: impl Fn(Fact<GuestPath>) -> File,
) -> Option<Vec<Action>> {
    Some(
        operands
            .iter()
            .map(|operand| file(call.path(operand)).into())
            .collect(),
    )
}

fn depth(call: &Call, options: &str) -> Depth {
    if call.has(options) {
        Depth::AllBelow
    } else {
        Depth::Itself
    }
}

/// A symbolic mode such as `u+x` depends on the mode before it.
fn mode(text: &Argument) -> Fact<u32> {
    text.and_then(|text| match text.as_bytes() {
        [b'0'..=b'7', ..] => u32::from_str_radix(text, 8).ok(),
        _ => None,
    })
}

pub fn mkdir(call: &Call) -> Option<Vec<Action>> {
    each(call, &call.operands, |path| File {
        mode: call.value("-m --mode").map(mode),
        ..File::new(
            path,
            Change::Directory {
                existing: call.unknown(),
            },
        )
    })
}

pub fn touch(call: &Call) -> Option<Vec<Action>> {
    each(call, &call.operands, |path| {
        File::written(path, Existing::Kept)
    })
}

pub fn tee(call: &Call) -> Option<Vec<Action>> {
    let existing = if call.has("-a --append") {
        Existing::Kept
    } else {
        Existing::Replaced
    };
    each(call, &call.operands, |path| File::written(path, existing))
}

pub fn sed(call: &Call) -> Option<Vec<Action>> {
    let edited = match call.operands.get(1..) {
        _ if !call.has("-i --in-place") => &[],
        Some(files) if !call.has("-e --expression -f --file") => files,
        _ => &call.operands[..],
    };
    each(call, edited, |path| File::written(path, Existing::Replaced))
}

pub fn rm(call: &Call) -> Option<Vec<Action>> {
    each(call, &call.operands, |path| File {
        depth: Depth::AllBelow,
        ..File::new(path, Change::Remove)
    })
}

pub fn chmod(call: &Call) -> Option<Vec<Action>> {
    // A mode such as `-x` looks like an option.
    if call.has("-x -w -r -s -t --reference") {
        return None;
    }
    let (given, paths) = call.operands.split_first()?;
    each(call, paths, |path| File {
        mode: Some(mode(given)),
        depth: depth(call, "-R --recursive"),
        ..File::new(path, Change::Attributes)
    })
}

pub fn chown(call: &Call) -> Option<Vec<Action>> {
    if call.has("--reference") {
        return None;
    }
    let (given, paths) = call.operands.split_first()?;
    let owner = given.map(|text| Owner::parse(text));
    each(call, paths, |path| File {
        owner: Some(owner.clone()),
        depth: depth(call, "-R --recursive"),
        ..File::new(path, Change::Attributes)
    })
}

/// Something of any mode arrives at the target or, if that is a directory, below it.
fn arrival(call: &Call) -> Option<File> {
    let target = match call.value("-t --target-directory") {
        Some(directory) => directory,
        None => call.operands.get(1..)?.last()?,
    };
    Some(File {
        mode: Some(call.unknown()),
        depth: Depth::AllBelow,
        ..File::written(call.path(target), Existing::Replaced)
    })
}

pub fn cp(call: &Call) -> Option<Vec<Action>> {
    Some(vec![arrival(call)?.into()])
}

pub fn mv(call: &Call) -> Option<Vec<Action>> {
    let sources = if call.has("-t --target-directory") {
        &call.operands
    } else {
        call.operands.split_last()?.1
    };
    let mut actions = each(call, sources, |path| File {
        depth: Depth::AllBelow,
        ..File::new(path, Change::Remove)
    })?;
    actions.push(arrival(call)?.into());
    Some(actions)
}

pub fn install(call: &Call) -> Option<Vec<Action>> {
    let owner = call
        .value("-o --owner")
        .map(|user| user.map(|name| Owner::parse(name)));
    if !call.has("-d --directory") {
        return Some(vec![
            File {
                owner,
                ..arrival(call)?
            }
            .into(),
        ]);
    }
    each(call, &call.operands, |path| File {
        owner: owner.clone(),
        mode: call.value("-m --mode").map(mode),
        ..File::new(
            path,
            Change::Directory {
                existing: call.unknown(),
            },
        )
    })
}

pub fn ln(call: &Call) -> Option<Vec<Action>> {
    let [target, _] = call.operands[..] else {
        return None;
    };
    let existing = if call.has("-f --force") {
        Existing::Replaced
    } else {
        Existing::Refused
    };
    let change = Change::Link {
        target: target.map(|target| Some(target.clone())),
        existing: Fact::Known(existing, call.span.clone()),
    };
    Some(vec![
        File {
            change,
            ..arrival(call)?
        }
        .into(),
    ])
}

pub fn curl(call: &Call) -> Option<Vec<Action>> {
    let path = match call.value("-o --output") {
        _ if call.has("-O --remote-name -K --config --output-dir") || call.operands.len() > 1 => {
            call.unknown()
        }
        Some(path) => return Some(download(call, path)),
        None => return Some(Vec::new()),
    };
    Some(vec![File::written(path, Existing::Replaced).into()])
}

pub fn wget(call: &Call) -> Option<Vec<Action>> {
    Some(download(
        call,
        call.value("-O --output-document")
            .unwrap_or(&call.unknown()),
    ))
}

fn download(call: &Call, path: &Argument) -> Vec<Action> {
    if path.as_str() == Some("-") {
        return Vec::new();
    }
    vec![File::written(call.path(path), Existing::Replaced).into()]
}
