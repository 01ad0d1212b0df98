//! What a caller gives: files in memory, and options by their names.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::diagnostic::rules;
use crate::diagnostic::wording::quote;
use crate::source::{FileKind, Files, FolderEntry};

/// A file, held in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// A relative path, such as `web.yaml` or `infra/main.tf`. Findings use it, and other inputs may refer to it.
    pub name: String,
    /// The content, in any encoding that the command reads.
    pub bytes: Vec<u8>,
}

impl Input {
    /// A file of this name and content.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
        }
    }
}

pub fn path_of(input: &Input) -> PathBuf {
    PathBuf::from(&input.name)
}

/// Reads an option that is given by its name.
pub fn named<T>(
    field: &str,
    name: &Option<String>,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    name.as_deref()
        .map(read)
        .transpose()
        .map_err(|cause| anyhow!("`{field}`: {cause}"))
}

pub fn allowed_rules(names: &[String]) -> Result<Vec<String>> {
    let known =
        |name: &String| rules::known_name(name).map_err(|cause| anyhow!("`allow`: {cause}"));
    names.iter().map(known).collect()
}

/// A folder that holds a request's inputs and nothing else, so that no input can lead to a real file.
pub struct InMemory<'a>(BTreeMap<PathBuf, &'a [u8]>);

impl<'a> InMemory<'a> {
    pub fn of(inputs: impl IntoIterator<Item = &'a Input>) -> Result<Self> {
        let mut files = BTreeMap::new();
        for Input { name, bytes } in inputs {
            let path = absolute(Path::new(name));
            ensure!(
                path.file_name().is_some(),
                "{} is no file name; use one such as `user-data`",
                quote(name)
            );
            let is_new = files.insert(path, &bytes[..]).is_none();
            ensure!(is_new, "two inputs are named {}; rename one", quote(name));
        }
        Ok(Self(files))
    }

    fn below(&self, folder: PathBuf) -> impl Iterator<Item = &PathBuf> {
        self.0
            .range((Bound::Excluded(folder.clone()), Bound::Unbounded))
            .map(|(path, _)| path)
            .take_while(move |path| path.starts_with(&folder))
    }
}

fn absolute(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::Normal(name) => absolute.push(name),
            Component::ParentDir => _ = absolute.pop(),
            _ => {}
        }
    }
    absolute
}

fn not_given() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the request has no such file")
}

impl Files for InMemory<'_> {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let bytes = self.0.get(&absolute(path)).ok_or_else(not_given)?;
        Ok(bytes[..most.min(bytes.len())].to_vec())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let path = absolute(path);
        if self.0.contains_key(&path) {
            return Some(FileKind::Regular);
        }
        self.below(path).next().map(|_| FileKind::Folder)
    }

    fn entry(&self, path: &Path) -> io::Result<FolderEntry> {
        Ok(match self.kind(path).ok_or_else(not_given)? {
            FileKind::Folder => FolderEntry::Folder,
            _ => FolderEntry::File {
                is_executable: false,
                is_private: false,
                bytes: self.0[&absolute(path)].len() as u64,
            },
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let depth = absolute(folder).components().count();
        let names: BTreeSet<_> = self
            .below(absolute(folder))
            .filter_map(|path| path.components().nth(depth))
            .collect();
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    fn search(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let root = absolute(folder);
        let inner = self
            .below(root.clone())
            .filter_map(|path| path.strip_prefix(&root).ok());
        Ok(inner.map(|path| folder.join(path)).collect())
    }

    fn is_ignored(&self, _: &Path) -> bool {
        false
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).ok_or_else(not_given)?;
        Ok(absolute(path))
    }
}
