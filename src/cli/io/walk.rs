//! The files below a folder that git would not ignore. The `ignore` crate's own walk opens whatever is named
//! `.gitignore`, and waits for ever if that is a pipe.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git_index;

/// Later ones win.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

pub fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let absolute = folder.canonicalize()?;
    let mut walk = Walk::default();
    let mut inner = absolute.as_path();
    while let Some(outer) = inner.parent()
        && !inner.join(".git").exists()
    {
        walk.rules.insert(0, rules_of(outer));
        inner = outer;
    }
    walk.repository = inner.to_owned();
    walk.enter(&absolute, folder.strip_prefix(".").unwrap_or(folder), false)?;
    walk.files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(walk.files)
}

pub fn is_ignored(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else {
        return false;
    };
    for folder in path.ancestors().skip(1) {
        let rules = rules_of(folder);
        let verdict = rules.matched_path_or_any_parents(&path, false);
        if !verdict.is_none() || folder.join(".git").exists() {
            return verdict.is_ignore();
        }
    }
    false
}

#[derive(Default)]
struct Walk {
    /// One for each folder on the way here, outermost first.
    rules: Vec<Gitignore>,
    repository: PathBuf,
    /// It is read when the first path is ignored.
    tracked: OnceCell<BTreeSet<PathBuf>>,
    files: Vec<PathBuf>,
}

impl Walk {
    /// Whether git tracks this file, or one below this folder.
    fn is_tracked(&self, path: &Path) -> bool {
        let tracked = self
            .tracked
            .get_or_init(|| git_index::tracked(&self.repository));
        let next = tracked.range(path.to_owned()..).next();
        next.is_some_and(|next| next.starts_with(path))
    }

    /// `shown` is the folder as the user would name it. In one that git ignores, only tracked files count.
    fn enter(&mut self, folder: &Path, shown: &Path, is_ignored: bool) -> io::Result<()> {
        let named = |error: io::Error| io::Error::other(format!("{}: {error}", shown.display()));
        self.rules.push(rules_of(folder));
        for entry in fs::read_dir(folder)
            .map_err(named)?
            .collect::<io::Result<Vec<_>>>()?
        {
            let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
            let mut verdicts = self
                .rules
                .iter()
                .rev()
                .map(|rules| rules.matched(&path, kind.is_dir()));
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            let is_ignored = match verdicts.find(|verdict| !verdict.is_none()) {
                None if is_hidden => continue,
                // That file speaks to tools like ours, and not to git.
                Some(Match::Ignore(rule))
                    if is_hidden || rule.from().is_some_and(|file| file.ends_with(".ignore")) =>
                {
                    continue;
                }
                Some(Match::Ignore(_)) => true,
                _ => is_ignored,
            };
            if is_ignored && !self.is_tracked(&path) {
                continue;
            }
            if kind.is_dir() {
                self.enter(&path, &shown.join(name), is_ignored)?;
            } else if kind.is_file() || path.is_file() {
                self.files.push(shown.join(name));
            }
        }
        self.rules.pop();
        Ok(())
    }
}

fn rules_of(folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for file in IGNORE_FILES
        .map(|name| folder.join(name))
        .iter()
        .filter(|file| file.is_file())
    {
        // Like git, pass over a line that is no pattern.
        builder.add(file);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
