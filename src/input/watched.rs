//! Keeps `-o` from replacing a file that the output was made from.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};

use super::read::replaces;
use crate::source::{FileKind, Files, FolderEntry};

/// Files that notice each read of the output.
pub struct Watched<'a> {
    files: &'a dyn Files,
    output: Option<&'a Path>,
    reads: AtomicUsize,
}

impl<'a> Watched<'a> {
    pub fn new(files: &'a dyn Files, output: Option<&'a Path>) -> Self {
        Self {
            files,
            output,
            reads: AtomicUsize::new(0),
        }
    }

    /// The output holds all that `input` held, so it may take its place.
    pub fn excuse(&self, input: &Path) {
        if replaces(self.output, input, self.files) {
            self.reads.fetch_sub(1, Ordering::Relaxed);
        }
    }

    pub fn refuse_loss(&self) -> Result<()> {
        let output = self.output.unwrap_or(Path::new("")).display();
        ensure!(
            self.reads.load(Ordering::Relaxed) == 0,
            "{output} is both an input and the output; give `-o` another name"
        );
        Ok(())
    }
}

impl Files for Watched<'_> {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        if replaces(self.output, path, self.files) {
            self.reads.fetch_add(1, Ordering::Relaxed);
        }
        self.files.read(path, most)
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
