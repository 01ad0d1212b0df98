//! Files, directories and links on the guest.

use super::fact::Fact;
use crate::agent::cloud_config::files;
use crate::agent::ignition::resource;
use crate::agent::unix_path;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::doc::Node;

/// No path is followed deeper than this, so that looking at its parents stays cheap.
const DEEPEST_PATH: usize = 64;

/// An absolute path without `.`, `..` or doubled slashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GuestPath(String);

impl GuestPath {
    /// A relative path starts at `/`, where both agents work.
    pub fn new(path: &str) -> Option<Self> {
        if path.is_empty() || path.matches('/').count() > DEEPEST_PATH {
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
    /// Only its owner or mode.
    Attributes,
    Remove,
}

/// What becomes of a file that is there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replaced,
    /// The content, if any, is added to it.
    Kept,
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
            Self::Nothing | Self::Unknown => None,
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
        }
    }

    /// A command writes something to `path`.
    pub fn written(path: Fact<GuestPath>, existing: Existing) -> Self {
        let existing = Fact::Known(existing, path.span().clone());
        Self::new(
            path,
            Change::Write {
                content: Content::Unknown,
                existing,
            },
        )
    }

    /// What becomes of something else that is at the path already.
    pub fn existing(&self) -> Option<Existing> {
        match &self.change {
            Change::Write { existing, .. }
            | Change::Directory { existing }
            | Change::Link { existing, .. } => existing.known().copied(),
            Change::Attributes | Change::Remove => None,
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
        !matches!(self.change, Change::Attributes | Change::Remove)
    }
}
