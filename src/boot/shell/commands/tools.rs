//! Other tools, each of which is known only by how far it can reach.

use super::effects::{Effects, changes_named, named_paths};
use crate::boot::model::{Action, Change, Content, Depth, Existing, File, GuestPath, Touch};
use crate::boot::shell::arguments::Call;
use crate::boot::shell::status::Status;
use crate::syntax::codec::text::has_word;

/// What changes only the files that it is given.
const FILE_COMMANDS: &str = "chmod chown chgrp rm rmdir sed gzip touch dos2unix";
const READERS: &str = "echo cat grep ls basename dirname stat wc";

pub fn xargs(call: &Call, effects: &mut Effects) -> Option<()> {
    let change = match call
        .operands
        .first()
        .map_or("echo", |program| &program.text)
    {
        "chmod" => Change::Mode(call.unknown()),
        "chown" | "chgrp" => Change::Owner { follows_link: true },
        program => return has_word(READERS, program).then_some(()),
    };
    effects.is_in_doubt = true;
    effects.add(File {
        within: Some(GuestPath::root()),
        depth: Depth::AllBelow,
        ..File::new(call.unknown(), change)
    });
    Some(())
}

pub fn chattr(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    for path in call
        .operands
        .iter()
        .filter(|word| !word.text.starts_with(['+', '=']))
    {
        effects.add(Action::Touch(Touch::Locked(
            call.path(path).known()?.clone(),
        )));
    }
    (!call.has("-R")).then_some(())
}

/// `awk` and `sort`, unless they are told to write or to run something.
pub fn filter(call: &Call, effects: &mut Effects) -> Option<()> {
    let writes = |text: &str| {
        text.contains("system")
            || text.contains("inplace")
            || text.contains("> \"")
            || text.contains(">\"")
            || text.contains("| \"")
    };
    effects.may_fail = true;
    (!call.has("-o -f") && !call.arguments.iter().any(|word| writes(&word.text))).then_some(())
}

/// `dd`, `fallocate` and `truncate`.
pub fn sized_file(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    for word in &call.operands {
        let path = if call.name == "dd" {
            word.text.strip_prefix("of=")
        } else {
            Some(word.text.as_str())
        };
        if let Some(path) = path.filter(|path| !path.starts_with("/dev/")) {
            let is_emptied =
                call.name == "truncate" && call.value("-s --size").is_some_and(|size| size.is("0"));
            effects.add(call.writing(
                &word.with(path),
                if is_emptied {
                    Content::Nothing
                } else {
                    Content::Unknown
                },
                Existing::Replaced,
            ));
        }
    }
    Some(())
}

pub fn find(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    let mut programs = call
        .arguments
        .windows(2)
        .filter(|pair| matches!(pair[0].text.as_str(), "-exec" | "-execdir" | "-ok"))
        .map(|pair| &pair[1].text)
        .peekable();
    let deletes = call.arguments.iter().any(|word| word.is("-delete"));
    let changes = deletes || programs.clone().any(|program| !has_word(READERS, program));
    programs
        .all(|program| has_word(READERS, program) || has_word(FILE_COMMANDS, program))
        .then_some(())?;
    for folder in call
        .arguments
        .iter()
        .take_while(|word| changes && !word.text.starts_with(['-', '(', '!']))
    {
        let folder = call.path(folder).known()?.clone();
        let only = |name| {
            !deletes
                && call
                    .arguments
                    .iter()
                    .filter(|word| word.text.starts_with("-exec"))
                    .count()
                    == 1
                && call.arguments.iter().any(|word| word.is(name))
        };
        let change = match (only("chmod"), only("chown") || only("chgrp")) {
            (true, _) => Change::Mode(call.unknown()),
            (_, true) => Change::Owner { follows_link: true },
            _ => {
                effects.add(Action::Touch(Touch::Tree(folder)));
                continue;
            }
        };
        effects.add(File {
            within: Some(folder),
            depth: Depth::AllBelow,
            ..File::new(call.unknown(), change)
        });
    }
    Some(())
}

/// It talks to a server, or checks that server's settings.
pub fn client(_: &Call, effects: &mut Effects) -> Option<()> {
    effects.adds();
    effects.status = Status::Unknown;
    Some(())
}

/// A container reaches only the folders that it is given.
pub fn container(call: &Call, effects: &mut Effects) -> Option<()> {
    if call.has("--privileged --pid --mount --volumes-from")
        || matches!(call.verb()?, "compose" | "stack" | "play" | "kube")
    {
        return None;
    }
    if matches!(call.verb()?, "cp" | "save" | "export" | "build") {
        effects
            .actions
            .extend(named_paths(call).into_iter().map(Action::Touch));
        changes_named(call, effects);
    }
    for volume in call.values("-v --volume") {
        let (source, rest) = volume.text.split_once(':').unwrap_or(("", ""));
        if source.starts_with(['/', '.', '\0'])
            && !rest.ends_with(":ro")
            && !source.ends_with(".sock")
        {
            effects.fills(call, &volume.with(source));
        }
    }
    client(call, effects)
}
