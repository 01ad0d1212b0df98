//! The files directory, which `local` names are relative to.

use super::Translation;
use crate::agent::unix_path;
use crate::diagnostic::Severity;
use crate::diagnostic::rules;
use crate::diagnostic::wording::quote;
use crate::source::{Source, Src};
use crate::syntax::doc::Node;

pub enum TreeNode {
    Directory,
    File { is_executable: bool },
    Link { target: String },
}

pub struct TreeEntry {
    /// Relative to the tree's root, which is itself the first entry, with an empty path.
    pub path: String,
    pub node: TreeNode,
}

/// Paths are clean and relative. An implementation must not follow a link out of its directory.
pub trait LocalFiles {
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
    /// Depth first, each directory's entries in byte order, links not followed.
    fn tree(&self, path: &str) -> Result<Vec<TreeEntry>, String>;

    /// How sure it is that the author's own command finds nothing at `path` either.
    fn absence(&self, _path: &str) -> Absence {
        Absence::Certain
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Certain,
    /// That command may name another directory.
    Likely,
    /// No directory is known, or git leaves the file out of a checkout.
    Unknown,
}

impl Translation<'_> {
    /// Runs `access` on the clean form of `path`, and reports a failure at `name`.
    pub(super) fn access<T>(
        &mut self,
        name: &Node,
        path: &str,
        access: impl FnOnce(&dyn LocalFiles, &str) -> Result<T, String>,
    ) -> Option<T> {
        let clean = unix_path::clean(path.trim_start_matches('/'));
        let outcome = if clean == ".." || clean.starts_with("../") {
            Err("it is outside the files directory".into())
        } else {
            access(self.files, &clean)
        };
        let help = "name a path inside the files directory, which is the Butane file's own unless `--files-dir` is given";
        if let Err(cause) = &outcome
            && let absence @ (Absence::Certain | Absence::Likely) = self.files.absence(&clean)
        {
            let message = format!("cannot read {}: {cause}", quote(path));
            self.report
                .add(&rules::LOCAL_FILE, &name.span, message, help)
                // A build may make the file, or start the paths at another folder.
                .severity(if absence == Absence::Likely {
                    Severity::Note
                } else {
                    Severity::Error
                });
        }
        outcome.ok()
    }

    pub(super) fn read(&mut self, name: &Node, path: &str) -> Option<Src> {
        if self
            .report
            .diagnostics()
            .last()
            .is_some_and(|last| last.rule == &rules::INPUT_LIMIT)
        {
            return None;
        }
        let bytes = self.access(name, path, |files, path| files.read(path))?;
        self.budget
            .spend_bytes(bytes.len())
            .map_err(|limit| self.report.over(limit, &name.span))
            .ok()?;
        Some(Source::decoded(&name.span, "local file", bytes))
    }
}
