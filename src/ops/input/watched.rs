//! Keeps `-o` from replacing a file that the output was made from.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};

use super::read::replaces;
use crate::source::{FileKind, Files, FolderEntry, is_stream};

/// Files that remember what is read.
pub struct Watched<'a> {
    files: &'a dyn Files,
    output: Option<&'a Path>,
    reads: Mutex<HashSet<PathBuf>>,
}

impl<'a> Watched<'a> {
    pub fn new(files: &'a dyn Files, output: Option<&'a Path>) -> Self {
        Self {
            files,
            output,
            reads: Mutex::default(),
        }
    }

    fn reads(&self) -> MutexGuard<'_, HashSet<PathBuf>> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The files that were read, and the output, without links.
    pub fn used(&self) -> HashSet<PathBuf> {
        let reads = self.reads();
        let paths = reads.iter().map(PathBuf::as_path).chain(self.output);
        paths.filter_map(|path| self.resolve(path).ok()).collect()
    }

    pub fn refuse_loss(&self) -> Result<()> {
        self.refuse_loss_but_of(None)
    }

    /// The output holds all that `kept` held, so it may take that file's place.
    pub fn refuse_loss_but_of(&self, kept: Option<&Path>) -> Result<()> {
        let reads = self.reads();
        let kept = kept.and_then(|kept| {
            if is_stream(kept) {
                self.output
            } else {
                Some(kept)
            }
        });
        let mut others = reads.iter().filter(|path| Some(path.as_path()) != kept);
        ensure!(
            !others.any(|path| replaces(self.output, path, self.files)),
            "{} is both an input and the output, which does not hold all of it; give `-o` another name",
            self.output.unwrap_or(Path::new("")).display()
        );
        Ok(())
    }
}

impl Files for Watched<'_> {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        self.reads().insert(path.into());
        let bytes = self.files.read(path, most)?;
        // `< FILE` and `cat FILE |` bring no name, so the content tells.
        if let Some(output) = self
            .output
            .filter(|output| is_stream(path) && !is_stream(output) && self.is_file(output))
            && self.files.read(output, most).is_ok_and(|old| old == bytes)
        {
            self.reads().insert(output.into());
        }
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.files.kind(path)
    }

    fn entry(&self, path: &Path) -> io::Result<FolderEntry> {
        self.files.entry(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.list(folder)
    }

    fn search(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.search(folder)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.files.is_ignored(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.resolve(path)
    }
}
