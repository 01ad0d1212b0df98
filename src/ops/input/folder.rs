//! Which files of a folder are fragments. Backups and the output of an earlier run hold old text, which must not boot.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::earlier_output::{self, Verdict};
use super::read::{name_of, replaces};
use crate::ops::finding::{Messages, refusal};
use crate::source::{FileKind, Files};

/// What editors, `patch` and package managers add to a name.
const BACKUP_ENDINGS: [&str; 14] = [
    "bak",
    "orig",
    "rej",
    "save",
    "swp",
    "swo",
    "swn",
    "rpmsave",
    "rpmnew",
    "rpmorig",
    "dpkg-old",
    "dpkg-new",
    "dpkg-dist",
    "dpkg-bak",
];
/// These may be a file's own, so they count only beside the file that they would be a copy of.
const COPY_ENDINGS: [&str; 8] = ["old", "backup", "bk", "bkp", "tmp", "copy", "prev", ""];
/// What file managers and `git mergetool` put before the extension.
const COPY_MARKS: [&str; 13] = [
    " copy", " - Copy", " (", ".bak", "_bak", "-bak", ".old", "_old", "-old", "_BACKUP_", "_BASE_",
    "_LOCAL_", "_REMOTE_",
];

/// A folder's fragments, in the byte order of their names. `output` is the file that will be written.
pub fn fragments_in(
    folder: &Path,
    output: Option<&Path>,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Vec<PathBuf>> {
    let mut visible = files
        .list(folder)
        .with_context(|| format!("reading {}", folder.display()))?;
    visible.retain(|path| {
        let is_other = matches!(files.kind(path), Some(FileKind::Folder | FileKind::Special));
        !name_of(path).starts_with('.') && !is_other
    });
    let names: HashSet<String> = visible.iter().map(|path| name_of(path)).collect();
    let mut leave_out = |path: &Path, what: &str| {
        let note = format!("{} is {what}, so it is not packed", path.display());
        messages.notes.push(note);
    };
    let (backups, current): (Vec<PathBuf>, Vec<PathBuf>) = visible
        .into_iter()
        .partition(|path| is_backup(&name_of(path), &names));
    backups.iter().for_each(|path| leave_out(path, "a backup"));

    let is_output = |path: &Path| replaces(output, path, files);
    let verdicts = earlier_output::judge(&current, &is_output, files);
    let mut chosen = Vec::new();
    for (path, verdict) in current.into_iter().zip(verdicts) {
        let shown = path.display();
        match (verdict, is_output(&path)) {
            (Verdict::Source, true) => bail!(
                "{shown} is both an input and the output; give `-o` another name, or remove the file if an earlier run wrote it"
            ),
            (_, true) => leave_out(&path, "the output"),
            (Verdict::Output, false) => leave_out(&path, "the output of an earlier run"),
            (Verdict::PerhapsOutput, false) => {
                return Err(refusal(format!(
                    "{shown} may be the output of an earlier run, whose old text would boot too; move it out of the folder, or name the fragments one by one if it is one of them"
                )));
            }
            (Verdict::Source | Verdict::OtherPayload, false) => chosen.push(path),
        }
    }
    if chosen.is_empty() {
        let shown = folder.display();
        return Err(refusal(format!("{shown} has no files to pack")));
    }
    Ok(chosen)
}

/// `siblings` are the names in its folder.
pub fn is_backup(name: &str, siblings: &HashSet<String>) -> bool {
    let is_original = |name: &str| name.contains('.') && siblings.contains(name);
    // `a.sh_old`, or the `a.sh-e` that `sed -i -e` leaves on a Mac.
    let has_mark = name
        .rsplit_once(['-', '_'])
        .is_some_and(|(original, mark)| is_original(original) && !mark.contains('.'));
    if name.ends_with(['~', '#'])
        || has_mark
        || name.strip_prefix("Copy of ").is_some_and(is_original)
    {
        return true;
    }
    let Some((stem, ending)) = name.rsplit_once('.') else {
        return false;
    };
    // `a.sh.bak2`, `a.sh.1` and `a.sh.bak-20240101` count as their words do.
    let word = ending.trim_end_matches(|c: char| c.is_ascii_digit() || "-_".contains(c));
    let word = word.to_lowercase();
    let is_copy_of = |mark: &&str| {
        stem.rsplit_once(mark).is_some_and(|(original, number)| {
            !number.contains(char::is_alphabetic)
                && siblings.contains(&format!("{original}.{ending}"))
        })
    };
    BACKUP_ENDINGS.contains(&word.as_str())
        || (COPY_ENDINGS.contains(&word.as_str()) && siblings.contains(stem) && stem.contains('.'))
        || (word.is_empty() && is_backup(stem, siblings))
        || COPY_MARKS.iter().any(is_copy_of)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_is_told_from_a_file_that_is_named_for_one() {
        let siblings = HashSet::from(["a.sh".to_owned(), "step".to_owned()]);
        for name in [
            "a.sh~",
            "#a.sh#",
            "gone.sh.orig",
            "a.sh.BAK",
            "a.sh.bak2",
            "a.sh.save.1",
            "a.sh.old",
            "a.sh.20240101",
            "a.sh-e",
            "a.sh_bak",
            "a_old.sh",
            "Copy of a.sh",
            "a copy.sh",
            "a copy 2.sh",
            "a (1).sh",
            "a_LOCAL_4711.sh",
        ] {
            assert!(is_backup(name, &siblings), "{name}");
        }
        for name in [
            "20-backup.sh",
            "db.backup",
            "step.1",
            "step-2",
            "a.sh.tftpl",
            "b copy.sh",
            "save",
        ] {
            assert!(!is_backup(name, &siblings), "{name}");
        }
    }
}
