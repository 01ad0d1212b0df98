//! Which fixes a run may apply, and to which files.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::ops::finding::{Finding, Fix};
use crate::ops::input::Defaults;
use crate::ops::validate::{Job, Request};
use crate::source::Files;

pub struct Scope<'a> {
    pub takes_guesses: bool,
    files: &'a dyn Files,
    /// Those that were named or found, without links.
    searched: HashSet<PathBuf>,
    /// A named host or folder of fragments brings in files from here.
    folders: Vec<PathBuf>,
    settings: RefCell<Defaults<'a>>,
    by_name: RefCell<HashMap<String, Option<PathBuf>>>,
}

impl<'a> Scope<'a> {
    pub fn new(
        request: &'a Request,
        jobs: &[Job],
        takes_guesses: bool,
        files: &'a dyn Files,
    ) -> Self {
        let resolve = |path: &Path| files.resolve(&Path::new(".").join(path)).ok();
        let mut scope = Self {
            takes_guesses,
            files,
            searched: HashSet::new(),
            folders: Vec::new(),
            settings: Defaults::new(&request.check, files).into(),
            by_name: RefCell::default(),
        };
        let mut named = request.subject.named(files);
        for job in jobs {
            let Some(root) = job.search.as_ref().map(|search| &search.root) else {
                named.push(job.path.clone());
                continue;
            };
            // A link is not followed: what it leads to is found by itself, or is no part of the search.
            let below = job
                .path
                .strip_prefix(root.strip_prefix(".").unwrap_or(root));
            let direct = resolve(root)
                .zip(below.ok())
                .map(|(root, below)| root.join(below));
            scope.searched.extend(direct);
        }
        for path in named {
            let folder = if files.is_folder(&path) {
                Some(path.as_path())
            } else {
                path.parent()
            };
            scope.folders.extend(folder.and_then(resolve));
            scope.searched.extend(resolve(&path));
        }
        scope.folders.sort();
        scope.folders.dedup();
        scope
    }

    pub fn reaches(&self, fix: &Fix) -> bool {
        fix.safe || self.takes_guesses
    }

    /// A finding's fix with the file that it would write, if this run may apply it.
    pub fn fix_of<'f>(&self, found: &'f Finding) -> Option<(&'f Fix, PathBuf)> {
        let fix = found.fix.as_ref().filter(|fix| self.reaches(fix))?;
        Some((fix, self.writable(&fix.file)?))
    }

    /// The file of this name without links, if it may be written.
    pub fn writable(&self, name: &str) -> Option<PathBuf> {
        let look_up = || {
            let path = self.files.resolve(Path::new(name)).ok()?;
            let is_allowed = self.searched.contains(&path) || self.is_beside_a_named_file(&path);
            (is_allowed && self.files.is_file(&path)).then_some(path)
        };
        self.by_name
            .borrow_mut()
            .entry(name.into())
            .or_insert_with(look_up)
            .clone()
    }

    /// In the folder or below it, where a search would find it too.
    fn is_beside_a_named_file(&self, path: &Path) -> bool {
        let is_hidden = |step: &&Path| {
            step.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let visible = path.ancestors().take_while(|step| !is_hidden(step));
        let mut folders = visible.filter_map(Path::parent);
        folders.any(|folder| {
            self.folders
                .binary_search_by(|known| known.as_path().cmp(folder))
                .is_ok()
        }) && !self.files.is_ignored(path)
            && self
                .settings
                .borrow_mut()
                .search_for(path)
                .is_ok_and(|found| !found.is_excluded)
    }
}
