//! Patterns for paths, written as in `.gitignore`.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::wording::quote;

pub struct Globs(Gitignore);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        if patterns.is_empty() {
            return Ok(Self(Gitignore::empty()));
        }
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder
                .add_line(None, anchored.as_ref().unwrap_or(pattern))
                .map_err(|error| format!("{} is not a glob: {error}", quote(pattern)))?;
        }
        builder.build().map(Self).map_err(|error| error.to_string())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a file, or a folder that it is in, matches.
    pub fn matches(&self, file: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let relative: PathBuf = file
            .components()
            .filter(|step| matches!(step, Component::Normal(_)))
            .collect();
        self.0
            .matched_path_or_any_parents(relative, false)
            .is_ignore()
    }
}
