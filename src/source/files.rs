//! How operations reach files, so that they do no input or output of their own.

use std::io;
use std::path::{Path, PathBuf};

/// What a path leads to, with links followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    Folder,
    /// A pipe, a socket or a device.
    Special,
}

/// What stands at a path, with links not followed.
pub enum FolderEntry {
    File {
        is_executable: bool,
        /// Only its owner may read it.
        is_private: bool,
        bytes: u64,
    },
    Folder,
    Link(PathBuf),
    Special,
}

pub trait Files: Sync {
    /// The first `most` bytes of a file, or of standard input for `-`.
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>>;

    /// `None` if nothing is there.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    fn entry(&self, path: &Path) -> io::Result<FolderEntry>;

    /// A folder's entries, in the byte order of their names.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// The regular files below a folder that git would not ignore, in a stable order.
    fn search(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// The absolute path, without links.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// Whether git would leave a file at this path out of a checkout. It need not exist.
    fn is_ignored(&self, path: &Path) -> bool;

    fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Regular)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }
}

/// Whether a path stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}
