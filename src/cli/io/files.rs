//! The files of this machine.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::source::{FileKind, Files, FolderEntry, is_stream};

pub struct LocalFiles;

impl Files for LocalFiles {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let most = most as u64;
        let mut bytes = Vec::new();
        if is_stream(path) {
            io::stdin().lock().take(most).read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
        let file = File::open(path)?;
        let length = file.metadata().map_or(0, |facts| facts.len());
        bytes.reserve_exact(length.min(most) as usize + 1);
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let facts = fs::metadata(path).ok()?;
        Some(if facts.is_file() {
            FileKind::Regular
        } else if facts.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Special
        })
    }

    fn entry(&self, path: &Path) -> io::Result<FolderEntry> {
        let facts = fs::symlink_metadata(path)?;
        Ok(if facts.is_file() {
            FolderEntry::File {
                is_executable: mode(&facts) & 0o111 != 0,
                is_private: mode(&facts) & 0o077 == 0,
                bytes: facts.len(),
            }
        } else if facts.is_dir() {
            FolderEntry::Folder
        } else if facts.is_symlink() {
            FolderEntry::Link(fs::read_link(path)?)
        } else {
            FolderEntry::Special
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder)? {
            paths.push(entry?.path());
        }
        paths.sort();
        Ok(paths)
    }

    fn search(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        super::walk::files_below(folder)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        super::walk::is_ignored(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}

#[cfg(unix)]
fn mode(facts: &fs::Metadata) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&facts.permissions())
}

#[cfg(not(unix))]
fn mode(_: &fs::Metadata) -> u32 {
    0o644
}
