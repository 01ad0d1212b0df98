//! What a host file is read with, and what reading it leaves.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::text;
use super::variables::Variables;
use crate::diagnostic::Report;
use crate::source::limits::{Budget, INPUT_BYTES};
use crate::source::{Files, Source, Span, Src};
use crate::syntax::doc::Node;

/// Where a host file stands.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub path: &'a Path,
    /// In a search, no file outside these folders is read. Their paths have no links.
    pub searched: Option<&'a HashSet<PathBuf>>,
    pub files: &'a dyn Files,
}

/// A path, and whether a search bounds what can be read of it.
pub type PathId = (PathBuf, bool);

/// A file's path without links, and its content with any byte order mark.
pub type Opened = (PathBuf, Src);

/// One text serves all the uses of a file, so that what one use relies on is not fixed for another.
pub type OpenFiles = RefCell<HashMap<PathId, Option<Opened>>>;

/// A payload that the host compresses or puts together, so that no site has its size.
pub struct AssembledPayload {
    pub span: Span,
    pub provider: Option<&'static str>,
    /// Its text, less what is not known.
    pub least: Vec<u8>,
    pub is_gzip: bool,
}

pub struct Context<'a> {
    /// `None` for a template that stands in no file, and so can name none.
    location: Option<Location<'a>>,
    /// The values of parameters, by name.
    pub variables: &'a Variables,
    open_files: &'a OpenFiles,
    pub budget: Budget,
    /// The files whose text the host brings in.
    pub opened: Vec<PathBuf>,
    pub assembled: Vec<AssembledPayload>,
    /// Strings that look like YAML with user-data in it.
    pub nested: Vec<Src>,
    /// The texts that the host, or their names, mark as secret.
    pub sensitive: Vec<Span>,
    /// The host's own mistakes.
    pub problems: Report,
}

/// Each `path` starts at the host's folder.
impl<'a> Context<'a> {
    pub fn new(
        location: Option<Location<'a>>,
        variables: &'a Variables,
        open_files: &'a OpenFiles,
    ) -> Self {
        Self {
            location,
            variables,
            open_files,
            budget: Budget::default(),
            opened: Vec::new(),
            assembled: Vec::new(),
            nested: Vec::new(),
            sensitive: variables.sensitive(),
            problems: Report::default(),
        }
    }

    pub fn identify(&self, path: &str) -> PathId {
        let Some(host) = self.location else {
            return PathId::default();
        };
        let path = without_detours(&host.path.with_file_name(path));
        (path, host.searched.is_some())
    }

    /// The names in a folder.
    pub fn list(&self, path: &str) -> Vec<String> {
        let list = |host: Location| {
            let folder = Path::new(".").join(host.path.with_file_name(path));
            host.files.list(&folder).ok()
        };
        let entries = self.location.and_then(list).unwrap_or_default();
        entries
            .iter()
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .collect()
    }

    /// Reads a file without making it part of the host's user-data.
    pub fn open(&self, path: &str) -> Option<Opened> {
        let host = self.location?;
        let mut files = self.open_files.borrow_mut();
        let entry = files.entry(self.identify(path));
        entry
            .or_insert_with_key(|(path, _)| host.open(path))
            .clone()
    }

    /// The text of a file that the host brings in.
    pub fn read(&mut self, path: &str) -> Option<Src> {
        let (resolved, content) = self.open(path)?;
        self.budget.spend_bytes(content.len()).ok()?;
        self.opened.push(resolved);
        if text::is_secret_file(path, &content) {
            self.sensitive.push(content.whole());
        }
        Some(content)
    }

    /// Takes the value of a parameter for a secret, whether it is given or is the default.
    pub fn hide_parameter(&mut self, name: &str, default: Option<&Node>) {
        let given = self
            .variables
            .text(name)
            .map(|text| Source::input("", text).whole());
        self.sensitive.extend(given);
        self.sensitive
            .extend(default.and_then(Node::content).map(|text| text.whole()));
    }
}

impl Location<'_> {
    fn open(&self, path: &Path) -> Option<Opened> {
        let files = self.files;
        let resolved = files.resolve(path).ok()?;
        let is_inside = self
            .searched
            .is_none_or(|folders| resolved.ancestors().any(|folder| folders.contains(folder)));
        if !is_inside || !files.is_file(path) {
            return None;
        }
        let bytes = files.read(path, INPUT_BYTES + 1).ok()?;
        (bytes.len() <= INPUT_BYTES)
            .then(|| (resolved, Source::input(path.to_string_lossy(), bytes)))
    }
}

/// So that a file has one name in a report, whoever reads it.
fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if direct.file_name().is_some() => drop(direct.pop()),
            other => direct.push(other),
        }
    }
    direct
}
