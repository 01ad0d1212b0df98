//! Commands that fetch files, and that unpack them. Neither what they bring is known, nor whether it is there to be fetched.

use super::effects::{Effects, changes_named};
use crate::boot::model::{Action, Change, Content, Copying, Existing, File, Need, Parents, Touch};
use crate::boot::shell::arguments::{Argument, Call, UNKNOWN};

/// The name that a download gets from its address.
fn remote_name(url: &Argument, keeps_query: bool) -> String {
    let address = url.text.split('#').next().unwrap_or_default();
    let path = address.split('?').next().unwrap_or_default();
    let name = path
        .split_once("://")
        .map_or(path, |(_, rest)| rest)
        .split_once('/')
        .map_or("", |(_, path)| path.rsplit('/').next().unwrap_or_default());
    let is_plain =
        !name.is_empty() && !name.contains('%') && (path.len() == address.len() || !keeps_query);
    if is_plain {
        name.into()
    } else {
        UNKNOWN.into()
    }
}

fn inside(folder: Option<&Argument>, url: &Argument, name: String) -> Argument {
    url.with(format!(
        "{}/{name}",
        folder.map_or(".", |folder| &folder.text)
    ))
}

fn download(call: &Call, path: &Argument, parents: Parents, effects: &mut Effects) {
    if !path.is("-") && !path.text.starts_with("/dev/") {
        effects.add(File {
            parents,
            ..call.writing(path, Content::Unknown, Existing::Replaced)
        });
    }
}

pub fn curl(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_in_doubt = true;
    let parents = if call.has("--create-dirs") {
        Parents::Made
    } else {
        Parents::Needed
    };
    let folder = call.value("--output-dir");
    for path in call.values("-o --output -D -c") {
        let path = if folder.is_some() {
            inside(folder, path, path.text.clone())
        } else {
            path.clone()
        };
        download(call, &path, parents, effects);
    }
    if call.has("-O --remote-name --remote-name-all -K") {
        let is_named = call.operands.len() == 1 && !call.has("-J --remote-header-name -K");
        let url = call.operands.first().copied().or(call.value("--url"))?;
        download(
            call,
            &inside(
                folder,
                url,
                if is_named {
                    remote_name(url, true)
                } else {
                    UNKNOWN.into()
                },
            ),
            parents,
            effects,
        );
    }
    Some(())
}

pub fn wget(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_in_doubt = true;
    call.values("-o -a")
        .for_each(|log| download(call, log, Parents::Needed, effects));
    if let Some(path) = call.value("-O --output-document") {
        download(call, path, Parents::Needed, effects);
        return Some(());
    }
    let folder = call.value("-P --directory-prefix");
    if call.has("-r -m -i -x -p --recursive --mirror --content-disposition --trust-server-names") {
        effects.fills(call, folder.unwrap_or(&call.here()));
        return Some(());
    }
    for url in call.operands.iter().filter(|_| !call.has("--spider")) {
        let path = inside(folder, url, remote_name(url, true));
        // It adds a number to a name that is taken.
        let is_taken = call
            .path(&path)
            .known()
            .is_some_and(|path| call.around.machine.entry(path).exists.value == Some(true));
        download(
            call,
            &if is_taken {
                inside(folder, url, UNKNOWN.into())
            } else {
                path
            },
            if folder.is_some() {
                Parents::Made
            } else {
                Parents::Needed
            },
            effects,
        );
    }
    Some(())
}

pub fn tar(call: &Call, effects: &mut Effects) -> Option<()> {
    // The first word may be options without their `-`.
    let old_style = call
        .arguments
        .first()
        .filter(|word| word.text.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .map_or("", |word| &word.text);
    let has = |letter, options| old_style.contains(letter) || call.has(options);
    let archive = call.value("-f --file").or_else(|| {
        call.operands
            .get(1)
            .copied()
            .filter(|_| old_style.contains('f') && !old_style.contains('C'))
    });
    effects.may_fail = true;
    if has('c', "-c --create") {
        // It fails on a file that changes or is missing.
        effects.is_in_doubt = call.operands.iter().any(|word| word.as_str().is_none());
        archive
            .into_iter()
            .for_each(|path| download(call, path, Parents::Needed, effects));
        return Some(());
    }
    archive
        .into_iter()
        .for_each(|path| effects.needs_file(call, path));
    if has('P', "-P --absolute-names --to-command") || old_style.contains('C') {
        return None;
    }
    if has('x', "-x --extract --get") && !has('O', "-O --to-stdout") {
        let folder = call.value("-C --directory");
        effects
            .needs
            .extend(folder.map(|folder| Need::Folder(call.path(folder))));
        effects.fills(call, folder.unwrap_or(&call.here()));
    }
    Some(())
}

pub fn unzip(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    // It adds the ending itself.
    let archive = call.operands.first()?;
    if archive.text.ends_with(".zip") {
        effects.needs_file(call, archive);
    }
    if let Some(folder) = call.value("-d") {
        effects.add(call.file(
            folder,
            Change::Directory {
                existing: call.known(Existing::Kept),
            },
        ));
    }
    if !call.has("-l -p -t") {
        effects.fills(call, call.value("-d").unwrap_or(&call.here()));
    }
    Some(())
}

pub fn compress(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    call.operands
        .iter()
        .filter(|file| file.text.contains('.'))
        .for_each(|file| effects.needs_file(call, file));
    if call.name == "zcat" || call.has("-c --stdout -t -l") {
        return Some(());
    }
    for file in &call.operands {
        let unpacks = call.name.contains("un") || call.has("-d --decompress");
        let name = match file.text.rsplit_once('.') {
            Some((stem, "gz" | "xz" | "bz2")) if unpacks => stem.to_owned(),
            _ if call.name == "gzip" && !unpacks && !call.has("-r") => format!("{}.gz", file.text),
            _ => {
                effects.add(Action::Touch(Touch::Tree(call.folder_of(file))));
                return Some(());
            }
        };
        let manner = if call.has("-k --keep") {
            Copying::KeepingAttributes
        } else {
            Copying::Moving
        };
        effects.add(call.file(
            &file.with(&name),
            Change::Copy {
                from: call.path(file),
                manner,
            },
        ));
        effects.add(call.writing(&file.with(name), Content::Unknown, Existing::Replaced));
    }
    Some(())
}

pub fn git(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_in_doubt = true;
    let here = call.value("-C").cloned().unwrap_or_else(|| call.here());
    match (call.verb()?, &call.operands[1..]) {
        ("clone", [url, rest @ ..]) if rest.len() <= 1 && !call.has("-C --bare --mirror") => {
            let name = url.base_name().rsplit(':').next()?.trim_end_matches(".git");
            let folder = rest
                .first()
                .map_or_else(|| url.with(format!("./{name}")), |&folder| folder.clone());
            effects.needs.push(Need::Empty(call.path(&folder)));
            effects.add(File {
                parents: Parents::Made,
                ..call.file(
                    &folder,
                    Change::Directory {
                        existing: call.known(Existing::Kept),
                    },
                )
            });
            effects.fills(call, &folder);
        }
        ("config", _) => effects.adds(),
        ("clone", _) => changes_named(call, effects),
        _ => effects.add(Action::Touch(Touch::Tree(
            call.path(&here).known()?.clone(),
        ))),
    }
    Some(())
}

/// `aws` and `gsutil`. Most of their commands only call a service.
pub fn cloud_storage(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_in_doubt = true;
    let words = if call.name == "aws" {
        call.operands.get(1..)?
    } else {
        &call.operands[..]
    };
    let is_storage = call.name != "aws" || call.verb()? == "s3";
    match (words.first().and_then(|verb| verb.as_str()), words) {
        (Some("cp" | "sync" | "mv" | "rsync"), [.., target])
            if is_storage && target.text.contains("://") => {}
        (Some("cp"), [_, source, target])
            if is_storage && !call.has("--recursive -r -R") && !source.text.contains('*') =>
        {
            match call.destination(target, source.base_name()) {
                Some(path) => download(call, &path, Parents::Made, effects),
                None => effects.fills(call, target),
            }
        }
        (Some("cp" | "sync" | "mv" | "rsync"), [.., target]) if is_storage => {
            effects.add(File {
                parents: Parents::Made,
                ..call.file(
                    target,
                    Change::Directory {
                        existing: call.known(Existing::Kept),
                    },
                )
            });
            effects.fills(call, target);
        }
        (Some("get-object" | "set" | "update-kubeconfig") | None, _) => {
            changes_named(call, effects)
        }
        _ => {}
    }
    Some(())
}
