//! The files below a folder, in an order that does not depend on the disk. No link leads out of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::ops::finding::refusal;
use crate::source::limits::{Limit, TREE_ENTRIES};
use crate::source::{Files, FolderEntry};

/// The model of the boot follows no path that is much deeper.
const DEEPEST: usize = 48;

pub struct Leaf {
    pub local: PathBuf,
    /// From the top of the tree, with a `/` before each name. It is empty where the tree is one file.
    pub below: String,
    pub is_executable: bool,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Tree {
    pub leaves: Vec<Leaf>,
    pub left_out: Vec<PathBuf>,
    pub empty_folders: Vec<PathBuf>,
}

/// What editors, `patch`, git and the Finder leave behind. Other names may be the tree's own, as `libz.so.1` is.
pub fn is_litter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    matches!(name, ".git" | ".DS_Store")
        || ends_in(&["~", ".bak", ".orig", ".rej"])
        || (name.starts_with('.') && ends_in(&[".swp", ".swo", ".swn"]))
        || (name.starts_with('#') && name.ends_with('#'))
        || name.starts_with(".#")
}

impl Tree {
    /// `top` may be a single file. `is_left_out` gets each path as `Leaf::below` has it.
    pub fn at(top: &Path, is_left_out: &dyn Fn(&str) -> bool, files: &dyn Files) -> Result<Self> {
        let real = files
            .resolve(top)
            .with_context(|| format!("reading {}", top.display()))?;
        let mut walk = Walk {
            files,
            is_left_out,
            open: Vec::new(),
            entries: 0,
            tree: Self::default(),
        };
        walk.add(top, real, String::new())?;
        Ok(walk.tree)
    }
}

struct Walk<'a> {
    files: &'a dyn Files,
    is_left_out: &'a dyn Fn(&str) -> bool,
    /// The real paths of the folders under way, from the top down.
    open: Vec<PathBuf>,
    entries: usize,
    tree: Tree,
}

impl Walk<'_> {
    /// `real` is `local` without any link before its last name.
    fn add(&mut self, local: &Path, real: PathBuf, below: String) -> Result<()> {
        let refuse = |cause: &str| Err(refusal(format!("{} {cause}", local.display())));
        let entry = self.files.entry(&real);
        match entry.with_context(|| format!("reading {}", local.display()))? {
            FolderEntry::File {
                is_executable,
                bytes,
                ..
            } => {
                let local = local.to_owned();
                self.tree.leaves.push(Leaf {
                    local,
                    below,
                    is_executable,
                    bytes,
                });
                Ok(())
            }
            FolderEntry::Special => {
                refuse("is a pipe, a socket or a device; only files can be packed")
            }
            FolderEntry::Link(_) => match self.files.resolve(&real) {
                Err(_) => refuse("is a link that loops or leads to nothing; remove it"),
                Ok(target)
                    if self
                        .open
                        .first()
                        .is_some_and(|top| !target.starts_with(top)) =>
                {
                    refuse(
                        "is a link that leaves the tree; copy its target in, or give that by itself",
                    )
                }
                Ok(target) => self.add(local, target, below),
            },
            FolderEntry::Folder if self.open.contains(&real) => {
                refuse("is a link that loops back to a folder above it; remove it")
            }
            FolderEntry::Folder if self.open.len() == DEEPEST => {
                refuse(&format!("is deeper than the limit of {DEEPEST} folders"))
            }
            FolderEntry::Folder => self.add_folder(local, real, &below),
        }
    }

    fn add_folder(&mut self, local: &Path, real: PathBuf, below: &str) -> Result<()> {
        let children = self.files.list(local);
        let children = children.with_context(|| format!("reading {}", local.display()))?;
        self.entries += children.len();
        if self.entries > TREE_ENTRIES {
            return Err(over(Limit::TreeEntries, local));
        }
        if children.is_empty() {
            self.tree.empty_folders.push(local.to_owned());
        }
        self.open.push(real.clone());
        for child in children {
            let Some(name) = child.file_name().and_then(|name| name.to_str()) else {
                let shown = child.display();
                return Err(refusal(format!(
                    "the name of {shown} is not UTF-8; rename it"
                )));
            };
            let below = format!("{below}/{name}");
            if (self.is_left_out)(&below) {
                self.tree.left_out.push(child);
                continue;
            }
            self.add(&child, real.join(name), below)?;
        }
        self.open.pop();
        Ok(())
    }
}

pub fn over(limit: Limit, place: &Path) -> anyhow::Error {
    refusal(format!(
        "{}: {}; {}",
        place.display(),
        limit.message(),
        limit.help()
    ))
}
