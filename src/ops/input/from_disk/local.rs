//! Finds the files that a request wants on the guest, holds them to the limits, and only then reads them.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::agent::unix_path;
use crate::boot::images;
use crate::boot::model::GuestPath;
use crate::diagnostic::wording::{count, quote};
use crate::ops::finding::{Messages, refusal};
use crate::ops::input::read::name_of;
use crate::ops::input::tree::{self, Leaf, Tree};
use crate::ops::placement::{self, Placement};
use crate::source::limits::{INPUT_BYTES, Limit, TREE_ENTRIES};
use crate::source::{Files, Source, Span, Src};

/// A placement, and where it is asked for.
pub struct Wanted {
    pub placement: Placement,
    /// Its `from`, as seen from the working folder.
    pub local: PathBuf,
    pub span: Span,
}

pub struct LocalFile<'a> {
    pub wanted: &'a Wanted,
    pub path: GuestPath,
    pub content: Src,
    pub mode: u32,
}

impl LocalFile<'_> {
    pub const USUAL_MODE: u32 = 0o644;

    /// Its user and its group, where they are given and not root.
    pub fn owner(&self) -> [Option<&str>; 2] {
        let Placement { user, group, .. } = &self.wanted.placement;
        [user, group].map(|name| {
            name.as_deref()
                .filter(|name| !matches!(*name, "root" | "0"))
        })
    }
}

pub fn read<'a>(
    wanted: &[&'a Wanted],
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Vec<LocalFile<'a>>> {
    let (mut found, mut bytes) = (Vec::new(), 0);
    for &one in wanted {
        let leaves = leaves(one, files, messages)?;
        bytes += leaves.iter().map(|leaf| leaf.bytes).sum::<u64>();
        found.extend(leaves.into_iter().map(|leaf| (one, leaf)));
        if bytes > INPUT_BYTES as u64 {
            return Err(tree::over(Limit::Input, &one.local));
        }
        if found.len() > TREE_ENTRIES {
            return Err(tree::over(Limit::TreeEntries, &one.local));
        }
    }
    let mut sources = HashMap::new();
    let mut local = Vec::new();
    for (wanted, leaf) in &found {
        let path = guest_path(wanted, leaf)?;
        if let Some(first) = sources.insert(path.as_str().to_owned(), &leaf.local) {
            let (path, first, second) =
                (quote(path.as_str()), first.display(), leaf.local.display());
            return Err(refusal(format!(
                "{path} is given twice, from {first} and from {second}; keep one"
            )));
        }
        let name = leaf.local.to_string_lossy();
        // `-` would be stdin. A file of `/proc` says that it is empty.
        let content = files.read(
            &std::path::Path::new(".").join(&leaf.local),
            leaf.bytes as usize + 1,
        );
        let content = content.with_context(|| format!("reading {name}"))?;
        anyhow::ensure!(
            content.len() as u64 == leaf.bytes,
            "{name} changed while it was read; pack a copy of it"
        );
        let usual = if leaf.is_executable {
            0o755
        } else {
            LocalFile::USUAL_MODE
        };
        local.push(LocalFile {
            wanted,
            path,
            content: Source::input(name, content),
            mode: wanted.placement.mode().unwrap_or(usual),
        });
    }
    Ok(local)
}

fn leaves(wanted: &Wanted, files: &dyn Files, messages: &mut Messages) -> Result<Vec<Leaf>> {
    let tree = Tree::at(&wanted.local, &tree::is_litter, files)?;
    if tree.leaves.is_empty() {
        return Err(refusal(format!(
            "{} has no files to pack",
            wanted.local.display()
        )));
    }
    let backups = tree.left_out.iter().filter(|path| !path.ends_with(".git"));
    for (paths, what) in [
        (Vec::from_iter(backups), "a backup"),
        (Vec::from_iter(&tree.empty_folders), "an empty folder"),
    ] {
        let Some(first) = paths.first() else { continue };
        let more = match paths.len() - 1 {
            0 => String::new(),
            others => format!(", and neither are {}", count(others, "other")),
        };
        messages.notes.push(format!(
            "{} is {what}, so it is not packed{more}",
            first.display()
        ));
    }
    Ok(tree.leaves)
}

/// As with `cp`, one file goes into a path that is known to be a folder.
fn guest_path(wanted: &Wanted, leaf: &Leaf) -> Result<GuestPath> {
    let to = &wanted.placement.to;
    let clean = unix_path::clean(to);
    let is_a_home = clean
        .rsplit_once('/')
        .is_some_and(|(above, _)| above == "/home");
    let is_folder = to.ends_with('/')
        || to.ends_with(".d")
        || is_a_home
        || matches!(&clean[..], "/etc/default" | "/etc/ssl/certs")
        || images::is_always_a_directory(&clean);
    let path = match leaf.below.as_str() {
        "" if is_folder => format!("{to}/{}", name_of(&leaf.local)),
        below => format!("{to}{below}"),
    };
    let blame = |cause: String| refusal(format!("{}: {cause}", leaf.local.display()));
    placement::check_guest_path(&path).map_err(blame)?;
    GuestPath::new(&path)
        .ok_or_else(|| blame(format!("the guest path {} is too deep", quote(&path))))
}
