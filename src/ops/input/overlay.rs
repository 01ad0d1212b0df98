//! Files, some of which read as text that is not saved.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::source::{FileKind, Files, FolderEntry};

/// Contents by their resolved paths.
pub type Unsaved = BTreeMap<PathBuf, Vec<u8>>;

pub struct Overlay<'a> {
    pub files: &'a dyn Files,
    pub unsaved: &'a Unsaved,
}

impl Overlay<'_> {
    fn unsaved(&self, path: &Path) -> Option<&Vec<u8>> {
        if self.unsaved.is_empty() {
            return None;
        }
        self.unsaved.get(&self.resolve(path).ok()?)
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        match self.unsaved(path) {
            Some(bytes) => Ok(bytes[..most.min(bytes.len())].to_vec()),
            None => self.files.read(path, most),
        }
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.files
            .kind(path)
            .or_else(|| self.unsaved(path).map(|_| FileKind::Regular))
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

    /// A file that was never saved stands for itself.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.resolve(path).or_else(|error| {
            if self.unsaved.contains_key(path) {
                Ok(path.to_owned())
            } else {
                Err(error)
            }
        })
    }
}
