//! Files, directories and links on the guest.

use std::rc::Rc;

use super::fact::Fact;
use crate::agent::cloud_config::files;
use crate::agent::ignition::resource;
use crate::agent::unix_path;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::doc::Node;
use crate::syntax::sed;

/// No path is followed deeper than this, so that looking at its parents stays cheap.
const DEEPEST_PATH: usize = 64;
/// The kernel's limit.
const LONGEST_PATH: usize = 4096;

/// An absolute path without `.`, `..` or doubled slashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GuestPath(String);

impl GuestPath {
    /// A relative path starts at `/`, where both agents work.
    pub fn new(path: &str) -> Option<Self> {
        if path.is_empty() || path.len() > LONGEST_PATH || path.matches('/').count() > DEEPEST_PATH
        {
            return None;
        }
        Some(Self(if unix_path::is_clean(path) {
            path.to_owned()
        } else {
            unix_path::clean(&format!("/{path}"))
        }))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The directories that it lies in, outermost first, without `/`.
    pub fn parents(&self) -> impl Iterator<Item = &str> {
        self.0
            .match_indices('/')
            .skip(1)
            .map(|(end, _)| &self.0[..end])
    }

    pub fn root() -> Self {
        Self("/".into())
    }

    pub fn parent(&self) -> Self {
        Self(self.parents().last().unwrap_or("/").into())
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// `path` itself, if that is absolute.
    pub fn join(&self, path: &str) -> Option<Self> {
        if path.starts_with('/') || path.is_empty() {
            return Self::new(path);
        }
        Self::new(&format!("{}/{path}", self.0.trim_end_matches('/')))
    }

    pub fn is_within(&self, directory: &str) -> bool {
        unix_path::is_within(&self.0, directory)
    }
}

#[derive(Debug, Clone)]
pub struct File {
    pub path: Fact<GuestPath>,
    pub change: Change,
    /// `None` leaves the owner as it is, or to whoever makes the file. So it is for the mode.
    pub owner: Option<Fact<Owner>>,
    pub mode: Option<Fact<u32>>,
    pub depth: Depth,
    pub parents: Parents,
    /// Where the path is not known, a folder that it lies in.
    pub within: Option<GuestPath>,
}

/// What becomes of missing folders above a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parents {
    /// The step fails.
    Needed,
    Made,
    /// With mode 0755, whatever the umask.
    MadeOpen,
    /// They get the file's owner.
    MadeForOwner,
}

#[derive(Debug, Clone)]
pub enum Change {
    Write {
        content: Content,
        existing: Fact<Existing>,
    },
    Directory {
        existing: Fact<Existing>,
    },
    Link {
        target: Fact<Option<String>>,
        existing: Fact<Existing>,
    },
    HardLink {
        target: Fact<GuestPath>,
    },
    /// A file or a tree arrives from elsewhere on the guest.
    Copy {
        from: Fact<GuestPath>,
        manner: Copying,
    },
    /// Only its owner.
    Owner {
        follows_link: bool,
    },
    /// Only its mode, as `chmod` is told it.
    Mode(Fact<String>),
    Remove {
        is_forced: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Copying {
    /// A file that is there keeps its mode and owner, and a new one gets those of any new file.
    Plain,
    KeepingAttributes,
    /// A new file takes the place of the old, with the mode and owner that the step gives.
    Installing,
    Moving,
}

/// What becomes of a file that is there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replaced,
    /// The content, if any, is added to it.
    Kept,
    /// It is removed first, so nothing of it stays.
    Removed,
    /// The step fails.
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Itself,
    AllBelow,
}

/// Names, or numbers as written.
#[derive(Debug, Clone, Default)]
pub struct Owner {
    pub user: Option<String>,
    pub group: Option<String>,
}

impl Owner {
    /// From `user`, `user:group` or `:group`.
    pub fn parse(text: &str) -> Self {
        let (user, group) = text.split_once(':').unwrap_or((text, ""));
        let name = |name: &str| {
            Some(name.trim().to_owned())
                .filter(|name| !matches!(name.to_lowercase().as_str(), "" | "-1" | "none"))
        };
        Self {
            user: name(user),
            group: name(group),
        }
    }
}

/// Where a file's content comes from. It is decoded only when it is asked for.
#[derive(Debug, Clone)]
pub enum Content {
    Nothing,
    /// A scalar that holds it as plain text.
    Text(Node),
    /// What a command prints.
    Printed(Src),
    /// An entry of `write_files`.
    CloudConfig(Node),
    /// One of Ignition's resources.
    Resource(Node),
    /// What the file held before, after `sed`. `None` for a script that is not followed.
    Edited(Option<Rc<sed::Script>>),
    /// It is fetched, or a command makes it.
    Unknown,
}

impl Content {
    /// `None` unless all of it is known.
    pub fn bytes(&self, budget: &mut Budget) -> Option<Vec<u8>> {
        match self {
            Self::Nothing => Some(Vec::new()),
            _ => self
                .text(budget)
                .filter(|text| text.holes().is_empty())
                .map(|text| text.bytes().to_vec()),
        }
    }

    /// With a hole for each value that is not known.
    pub fn text(&self, budget: &mut Budget) -> Option<Src> {
        match self {
            Self::Text(node) => node.content(),
            Self::Printed(text) => Some(text.clone()),
            Self::CloudConfig(entry) if entry.get("encoding").is_none() => {
                entry.get("content")?.content()
            }
            Self::CloudConfig(entry) => files::content(entry, budget).ok()?,
            Self::Resource(resource) => resource::content(resource, budget)?.ok(),
            Self::Nothing | Self::Edited(_) | Self::Unknown => None,
        }
    }
}

impl File {
    pub fn new(path: Fact<GuestPath>, change: Change) -> Self {
        Self {
            path,
            change,
            owner: None,
            mode: None,
            depth: Depth::Itself,
            parents: Parents::Needed,
            within: None,
        }
    }

    /// What becomes of something else that is at the path already.
    pub fn existing(&self) -> Option<Existing> {
        match &self.change {
            Change::Write { existing, .. }
            | Change::Directory { existing }
            | Change::Link { existing, .. } => existing.known().copied(),
            _ => None,
        }
    }

    pub fn is_addition(&self) -> bool {
        matches!(
            self.change,
            Change::Write {
                existing: Fact::Known(Existing::Kept, _) | Fact::Unknown(_),
                ..
            }
        )
    }

    /// Whether something is at the path afterwards that need not have been before.
    pub fn is_made(&self) -> bool {
        !matches!(
            self.change,
            Change::Owner { .. } | Change::Mode(_) | Change::Remove { .. }
        )
    }
}
