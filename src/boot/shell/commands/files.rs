//! Commands that make or change files.

use super::effects::{Effects, changes_named};
use crate::boot::machine::FileKind;
use crate::boot::model::{
    Change, Content, Copying, Depth, Existing, Fact, File, Owner, Parents, Weight,
};
use crate::boot::shell::arguments::{Argument, Call};
use crate::syntax::chmod::{self, Mode};
use crate::syntax::sed;

/// Whether it has only these options. With any other, it is only known to change what it names.
pub(super) fn is_plain(call: &Call, effects: &mut Effects, options: &str) -> bool {
    effects.is_silent = !call.has("-v --verbose");
    let is_plain =
        call.only(&format!("{options} -v --verbose -Z")).is_some() && !call.operands.is_empty();
    if !is_plain {
        changes_named(call, effects);
        effects.is_in_doubt = true;
    }
    is_plain
}

pub(super) fn depth(call: &Call, options: &str) -> Depth {
    if call.has(options) {
        Depth::AllBelow
    } else {
        Depth::Itself
    }
}

/// The mode that `-m` gives something new, which starts as `usual`.
pub(super) fn given_mode(call: &Call, usual: u32, is_folder: bool) -> Option<Fact<u32>> {
    let text = call.value("-m --mode")?.fact();
    Some(text.and_then(|text| {
        chmod::octal(text).or_else(|| Mode::of(usual).changed(text, is_folder, None)?.exact())
    }))
}

pub fn mkdir(call: &Call, effects: &mut Effects) -> Option<()> {
    if !is_plain(call, effects, "-p --parents -m --mode") {
        return Some(());
    }
    let (existing, parents) = if call.has("-p --parents") {
        (Existing::Kept, Parents::Made)
    } else {
        (Existing::Refused, Parents::Needed)
    };
    for operand in &call.operands {
        let file = call.file(
            operand,
            Change::Directory {
                existing: call.known(existing),
            },
        );
        // A folder that is there keeps its mode.
        let exists = file
            .path
            .known()
            .filter(|_| existing == Existing::Kept)
            .map(|path| call.around.machine.file(path).exists);
        let mode = given_mode(call, 0o777, true).and_then(|mode| match &exists {
            None => Some(mode),
            Some(exists) if exists.granting(Weight::Package) == Some(&false) => Some(mode),
            Some(exists) if exists.sure() == Some(&true) => None,
            Some(_) => Some(call.unknown()),
        });
        effects.add(File {
            mode,
            parents,
            ..file
        });
    }
    Some(())
}

pub fn touch(call: &Call, effects: &mut Effects) -> Option<()> {
    if is_plain(call, effects, "-a -m -d -r -t") {
        let is_folder = |path: &Argument| {
            call.path(path)
                .known()
                .is_some_and(|path| call.around.machine.file(path).is(FileKind::Directory))
        };
        let files = call.operands.iter().filter(|path| !is_folder(path));
        files.for_each(|path| effects.add(call.writing(path, Content::Nothing, Existing::Kept)));
    }
    Some(())
}

pub fn tee(call: &Call, effects: &mut Effects) -> Option<()> {
    let existing = if call.has("-a --append") {
        Existing::Kept
    } else {
        Existing::Replaced
    };
    let is_only_a_hole = |text: &&crate::source::Src| {
        text.holes()
            .words_in(0..1)
            .first()
            .is_some_and(|hole| hole.end == text.len())
    };
    let content = call
        .around
        .input
        .filter(|text| !is_only_a_hole(text))
        .map_or(Content::Unknown, |text| Content::Printed(text.clone()));
    for path in call
        .operands
        .iter()
        .filter(|path| !path.text.starts_with("/dev/") && !path.span.bytes().starts_with(b">("))
    {
        effects.add(call.writing(path, content.clone(), existing));
    }
    effects.output = call.around.input.cloned();
    Some(())
}

pub fn sed(call: &Call, effects: &mut Effects) -> Option<()> {
    let given = Vec::from_iter(call.values("-e --expression"));
    let (scripts, files) = match call.operands.split_first() {
        Some((script, files)) if given.is_empty() && !call.has("-f --file") => {
            (vec![*script], files)
        }
        _ => (given, &call.operands[..]),
    };
    let in_place = call.arguments.iter().find(|word| {
        word.text.starts_with("--in-place")
            || (word.text.starts_with('-')
                && !word.text.starts_with("--")
                && word
                    .text
                    .trim_start_matches(['-', 'E', 'r', 'n', 's', 'z'])
                    .starts_with('i'))
    });
    let Some(option) = in_place else {
        files.iter().for_each(|file| effects.needs_file(call, file));
        return Some(());
    };
    // What follows `-i` is the ending of a backup.
    if !option.text.ends_with('i') && !option.is("--in-place") {
        let ending = option
            .text
            .split_once(['=', 'i'])
            .map_or("", |(_, ending)| ending);
        let files = call
            .arguments
            .iter()
            .filter(|word| !word.text.starts_with('-'))
            .skip(scripts.len().max(1));
        for file in files {
            let backup = file.with(format!(
                "{}{}",
                file.text,
                ending.trim_start_matches("n-place=")
            ));
            effects.add(call.file(
                &backup,
                Change::Copy {
                    from: call.path(file),
                    manner: Copying::KeepingAttributes,
                },
            ));
        }
    }
    let text = scripts
        .iter()
        .map(|script| script.as_str())
        .collect::<Option<Vec<_>>>()
        .map(|scripts| scripts.join("\n"));
    let is_extended = option.text.split('i').next()?.contains(['E', 'r'])
        || call
            .arguments
            .iter()
            .any(|word| matches!(word.text.as_str(), "-E" | "-r" | "--regexp-extended"));
    let has_other_options = call.arguments.iter().any(|word| {
        word.text.starts_with('-')
            && word.text.split('i').next().is_some_and(|letters| {
                !letters.starts_with("--") && letters.contains(['n', 'z', 'f'])
            })
    });
    let script = text
        .filter(|_| !has_other_options && !scripts.is_empty())
        .and_then(|text| sed::Script::parse(&text, is_extended, &scripts[0].span))
        .map(Into::into);
    let files = Vec::from_iter(call.arguments.iter().filter(|word| {
        !word.text.starts_with('-')
            && scripts
                .iter()
                .all(|script| script.span.id() != word.span.id())
    }));
    for file in files {
        effects.add(call.writing(
            file,
            Content::Edited(Option::clone(&script)),
            Existing::Kept,
        ));
    }
    effects.is_silent = true;
    Some(())
}

pub fn rm(call: &Call, effects: &mut Effects) -> Option<()> {
    if is_plain(call, effects, "-r -R -f --recursive --force") {
        let (is_forced, depth) = (call.has("-f --force"), depth(call, "-r -R --recursive"));
        call.operands.iter().for_each(|path| {
            effects.add(File {
                depth,
                ..call.file(path, Change::Remove { is_forced })
            })
        });
    }
    Some(())
}

pub fn rmdir(call: &Call, effects: &mut Effects) -> Option<()> {
    if !is_plain(call, effects, "") {
        return Some(());
    }
    let machine = call.around.machine;
    for operand in &call.operands {
        let folder = call
            .path(operand)
            .known()
            .and_then(|path| machine.resolve(path, false));
        let is_empty = |folder: &String| {
            machine.has_others(folder).sure() == Some(&false)
                && machine
                    .named_below(folder)
                    .iter()
                    .all(|path| machine.node(path).exists.sure() == Some(&false))
        };
        effects.is_in_doubt |= !folder.as_ref().is_some_and(is_empty);
        effects.add(File {
            depth: Depth::AllBelow,
            ..call.file(operand, Change::Remove { is_forced: false })
        });
    }
    Some(())
}

pub fn chmod(call: &Call, effects: &mut Effects) -> Option<()> {
    // A mode such as `-x` looks like an option.
    let is_option = |word: &&Argument| {
        matches!(
            word.text.as_str(),
            "-R" | "-v" | "-f" | "-c" | "-Rf" | "-Rv" | "--recursive" | "--"
        )
    };
    let words = Vec::from_iter(call.arguments.iter().filter(|word| !is_option(word)));
    let Some((mode, paths)) = words
        .split_first()
        .filter(|_| words.iter().all(|word| !word.text.starts_with("--")))
    else {
        changes_named(call, effects);
        return Some(());
    };
    effects.is_silent = !call.has("-v -c");
    effects.is_in_doubt = mode
        .as_str()
        .is_some_and(|text| Mode::default().changed(text, false, None).is_none());
    let depth = depth(call, "-R --recursive");
    paths.iter().for_each(|path| {
        effects.add(File {
            depth,
            ..call.file(path, Change::Mode(mode.fact()))
        })
    });
    Some(())
}

pub fn chown(call: &Call, effects: &mut Effects) -> Option<()> {
    if !is_plain(call, effects, "-R -h -f --recursive --no-dereference") {
        return Some(());
    }
    let (given, paths) = call.operands.split_first()?;
    let machine = call.around.machine;
    let owner = given
        .fact()
        .and_then(|text| match text.split_once([':', '.']) {
            _ if call.name == "chgrp" => Some(Owner {
                user: None,
                group: Some(text.clone()),
            }),
            // A dot is the older way to part the two, unless it belongs to the account's name.
            _ if !text.contains(':') && machine.account(text).exists.value == Some(true) => {
                Some(Owner::parse(text))
            }
            Some((user, "")) => Some(Owner {
                user: Some(user.into()),
                group: Some(
                    machine
                        .account(user)
                        .primary_group
                        .granting(Weight::Failure)?
                        .to_string(),
                ),
            }),
            Some((user, group)) if !text.contains(':') => {
                Some(Owner::parse(&format!("{user}:{group}")))
            }
            _ => Some(Owner::parse(text)),
        });
    let follows_link = !call.has("-h --no-dereference -R --recursive");
    for path in paths {
        effects.add(File {
            owner: Some(owner.clone()),
            depth: depth(call, "-R --recursive"),
            ..call.file(path, Change::Owner { follows_link })
        });
    }
    Some(())
}
