//! A folder that reads never leave, not even through a link.

use std::io;
use std::path::{Path, PathBuf};

use crate::agent::butane::{Absence, LocalFiles, TreeEntry, TreeNode};
use crate::source::limits::{INPUT_BYTES, Limit, NESTING};
use crate::source::{Files, FolderEntry};

pub struct Confined<'a> {
    folder: &'a Path,
    files: &'a dyn Files,
    is_guessed: bool,
}

impl<'a> Confined<'a> {
    pub fn new(folder: &'a Path, files: &'a dyn Files) -> Self {
        Self {
            folder,
            files,
            is_guessed: false,
        }
    }

    pub fn guessed_if(self, is_guessed: bool) -> Self {
        Self { is_guessed, ..self }
    }

    pub fn locate_file(&self, path: &str) -> Result<PathBuf, String> {
        let found = self.locate(path)?;
        if !self.files.is_file(&found) {
            return Err("it is not a regular file".into());
        }
        Ok(found)
    }

    pub fn locate(&self, path: &str) -> Result<PathBuf, String> {
        let root = if self.folder.as_os_str().is_empty() {
            Path::new(".")
        } else {
            self.folder
        };
        let root = self
            .files
            .resolve(root)
            .map_err(|error| format!("{}: {error}", root.display()))?;
        let found = self
            .files
            .resolve(&root.join(path))
            .map_err(|error| error.to_string())?;
        if !found.starts_with(&root) {
            return Err(format!(
                "it leads outside {}",
                self.folder.join(".").display()
            ));
        }
        Ok(found)
    }

    fn add_tree(&self, place: &Path, path: String, entries: &mut Vec<TreeEntry>) -> io::Result<()> {
        let refuse = |cause: &str| {
            let name = place.file_name().unwrap_or_default();
            io::Error::other(format!("{} {cause}", name.display()))
        };
        let node = match self.files.entry(place)? {
            FolderEntry::Folder if path.matches('/').count() < NESTING => TreeNode::Directory,
            FolderEntry::File { is_executable, .. } => TreeNode::File { is_executable },
            FolderEntry::Link(target) => match target.to_str() {
                Some(target) => TreeNode::Link {
                    target: target.into(),
                },
                None => return Err(refuse("links to a name that is not UTF-8")),
            },
            _ => {
                return Err(refuse(
                    "is not a file, a link or a directory of ordinary depth",
                ));
            }
        };
        let children = match node {
            TreeNode::Directory => self.files.list(place)?,
            _ => Vec::new(),
        };
        entries.push(TreeEntry {
            path: path.clone(),
            node,
        });
        for child in children {
            let Some(name) = child.file_name().and_then(|name| name.to_str()) else {
                return Err(refuse("holds a name that is not UTF-8"));
            };
            let below = if path.is_empty() {
                name.into()
            } else {
                format!("{path}/{name}")
            };
            self.add_tree(&child, below, entries)?;
        }
        Ok(())
    }
}

impl LocalFiles for Confined<'_> {
    fn absence(&self, path: &str) -> Absence {
        if !self.is_guessed {
            Absence::Certain
        } else if !path.contains("..") && self.files.is_ignored(&self.folder.join(path)) {
            Absence::Unknown
        } else {
            Absence::Likely
        }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let found = self.locate_file(path)?;
        let bytes = self
            .files
            .read(&found, INPUT_BYTES + 1)
            .map_err(|error| error.to_string())?;
        if bytes.len() > INPUT_BYTES {
            return Err(Limit::Input.message().into());
        }
        Ok(bytes)
    }

    fn tree(&self, path: &str) -> Result<Vec<TreeEntry>, String> {
        let root = self.locate(path)?;
        if !self.files.is_folder(&root) {
            return Err("it is not a directory".into());
        }
        let mut entries = Vec::new();
        self.add_tree(&root, String::new(), &mut entries)
            .map_err(|error| error.to_string())?;
        Ok(entries)
    }
}
