//! Carries an edit under the `files/` that `unpack` wrote into the part that writes the file.
//!
//! The parts on disk stay as they are. `unpack` has recorded each file's hash, which tells which side was changed.

mod splice;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;

use super::from_disk::Wanted;
use super::listing::{FragmentList, PackedFolder};
use super::read::{ParseOptions, read};
use super::tree::{self, Leaf, Tree};
use crate::boot::{self, GuestFile};
use crate::diagnostic::{Report, rules};
use crate::ops::finding::Messages;
use crate::ops::manifest::{self, Manifest};
use crate::ops::placement::Placement;
use crate::source::limits::{Budget, INPUT_BYTES, Limit};
use crate::source::{Files, Source, Span, Src};
use crate::syntax::codec::text;
use splice::{Edit, Parts};

#[derive(Default)]
pub struct Edits {
    /// What stands in place of each part that was changed.
    pub texts: HashMap<PathBuf, Src>,
    pub added: Vec<Wanted>,
    /// An Ignition config had to be taken out of its gzip.
    pub was_compressed: bool,
}

/// What differs from the record under one folder's `files/`.
#[derive(Default)]
struct Changes {
    edited: Vec<(String, Src)>,
    added: Vec<Leaf>,
    removed: Vec<String>,
    executable: Vec<Leaf>,
}

impl Edits {
    pub fn of(
        listed: &FragmentList,
        options: &ParseOptions,
        problems: &mut Report,
        messages: &mut Messages,
    ) -> Result<Self> {
        let mut edits = Self::default();
        for PackedFolder { path, manifest } in &listed.folders {
            let top = path.join(manifest::FILES);
            let Some(manifest) = manifest
                .as_ref()
                .filter(|one| !one.extracted.is_empty() && options.files.is_folder(&top))
            else {
                continue;
            };
            let changes = Changes::below(&top, manifest, listed, options)?;
            if changes.is_empty() {
                continue;
            }
            let parts = Parts::read(path, listed, options)?;
            let folder = Folder {
                top: &top,
                manifest,
                files: options.files,
            };
            edits.carry(&folder, changes, parts, problems, messages)?;
        }
        Ok(edits)
    }

    fn carry(
        &mut self,
        folder: &Folder,
        changes: Changes,
        mut parts: Parts,
        problems: &mut Report,
        messages: &mut Messages,
    ) -> Result<()> {
        if !changes.edited.is_empty() {
            self.was_compressed |= parts.open_children();
        }
        let boots = parts.boots();
        let files = boot::writes(&boots);
        let mut budget = Budget::default();
        let written: HashMap<&str, Vec<u8>> = files
            .iter()
            .filter_map(|(path, file)| Some((path.as_str(), file.bytes(&mut budget)?)))
            .collect();
        let mut refuse = |local: &Span, path: &str, message: &str, help: &str| {
            let found = problems.add(&rules::LEFT_OUT, local, message, help);
            if let Some(file) = files.get(path) {
                found.related(file.name, "the part's entry");
            }
        };
        // A part may have come to write a file that has no record, as when both were renamed.
        let (unrecorded, added): (Vec<_>, _) = changes
            .added
            .into_iter()
            .partition(|leaf| files.contains_key(&leaf.below));
        for leaf in &unrecorded {
            let content = read(&leaf.local, folder.files)?;
            if written
                .get(leaf.below.as_str())
                .is_none_or(|now| now != content.bytes())
            {
                refuse(
                    &content.span(0..0),
                    &leaf.below,
                    "this file is new, and a part writes something else to its path",
                    "make both the same, or remove this one",
                );
            }
        }
        let mut wanted = Vec::new();
        for (name, content) in &changes.edited {
            let path = folder.guest_path(name, &written);
            let here = content.span(0..0);
            match written.get(path) {
                Some(now) if now == content.bytes() => {}
                Some(now) if folder.manifest.has_extracted(name, now) => wanted.push(Edit {
                    path,
                    file: &files[path],
                    content,
                }),
                Some(_) => refuse(
                    &here,
                    path,
                    "this file was changed both here and in its part",
                    "make both the same",
                ),
                None => refuse(
                    &here,
                    path,
                    "this file was changed, but no part writes it any more",
                    "remove it, or list it under `files` in `parts.yaml`",
                ),
            }
        }
        match parts.with(&wanted) {
            Ok(texts) => self.texts.extend(texts),
            Err((edit, cause)) => refuse(
                &edit.content.span(0..0),
                edit.path,
                &format!("this edit cannot be carried into its part, because {cause}"),
                "make the same change in the part",
            ),
        }
        for name in &changes.removed {
            let path = folder.guest_path(name, &written);
            if !written.contains_key(path) || unrecorded.iter().any(|leaf| leaf.below == path) {
                continue;
            }
            let here = Source::input(folder.top.join(&name[1..]).to_string_lossy(), "").whole();
            refuse(
                &here,
                path,
                "this file was removed, but a part still writes it",
                "remove its entry from the part too",
            );
        }
        self.add(added, messages);
        tell_of_modes(&changes.executable, &files, messages);
        Ok(())
    }

    fn add(&mut self, leaves: Vec<Leaf>, messages: &mut Messages) {
        for Leaf { local, below, .. } in leaves {
            let from = local.to_string_lossy().into_owned();
            messages
                .notes
                .push(format!("{from} is new, and goes to {below} as root's"));
            self.added.push(Wanted {
                span: Source::input(&from, "").whole(),
                placement: Placement {
                    from,
                    to: below,
                    mode: None,
                    user: None,
                    group: None,
                },
                local,
            });
        }
    }
}

struct Folder<'a> {
    top: &'a Path,
    manifest: &'a Manifest,
    files: &'a dyn Files,
}

impl Folder<'_> {
    /// `unpack` changes a name that is not safe here. Then only the content tells which file it is.
    fn guest_path<'p>(&self, name: &'p str, written: &HashMap<&'p str, Vec<u8>>) -> &'p str {
        if written.contains_key(name) {
            return name;
        }
        let is_same = |(path, bytes): &(&&str, &Vec<u8>)| {
            !self.manifest.extracted.contains_key(**path)
                && self.manifest.has_extracted(name, bytes)
        };
        match Vec::from_iter(written.iter().filter(is_same).take(2))[..] {
            [(only, _)] => only,
            _ => name,
        }
    }
}

impl Changes {
    fn below(
        top: &Path,
        manifest: &Manifest,
        listed: &FragmentList,
        options: &ParseOptions,
    ) -> Result<Self> {
        let is_litter = |name: &str| {
            let mut inside = manifest
                .extracted
                .range(name.to_owned()..)
                .take_while(|(other, _)| other.starts_with(name));
            tree::is_litter(name)
                && !inside.any(|(other, _)| crate::agent::unix_path::is_within(other, name))
        };
        let leaves = Tree::at(top, &is_litter, options.files)?.leaves;
        let present: HashSet<&str> = leaves.iter().map(|leaf| leaf.below.as_str()).collect();
        let removed = manifest
            .extracted
            .keys()
            .filter(|name| !present.contains(name.as_str()));
        let mut changes = Self {
            removed: removed.cloned().collect(),
            ..Self::default()
        };
        for leaf in leaves {
            if listed
                .placements
                .iter()
                .any(|wanted| leaf.local.starts_with(&wanted.local))
            {
                continue;
            }
            if !manifest.extracted.contains_key(&leaf.below) {
                changes.added.push(leaf);
                continue;
            }
            let content = read(&leaf.local, options.files)?;

            let is_as_written = manifest.has_extracted(&leaf.below, content.bytes())
                || (manifest.has_crlf
                    && manifest.has_extracted(&leaf.below, &text::crlf_to_lf(content.bytes())));
            if !is_as_written && content.len() > INPUT_BYTES {
                return Err(tree::over(Limit::Input, &leaf.local));
            }
            changes
                .edited
                .extend((!is_as_written).then(|| (leaf.below.clone(), content)));
            changes
                .executable
                .extend(leaf.is_executable.then_some(leaf));
        }
        Ok(changes)
    }

    fn is_empty(&self) -> bool {
        self.edited.is_empty()
            && self.added.is_empty()
            && self.removed.is_empty()
            && self.executable.is_empty()
    }
}

/// `unpack` makes no file executable, so somebody may have meant it.
fn tell_of_modes(
    executable: &[Leaf],
    files: &IndexMap<String, GuestFile>,
    messages: &mut Messages,
) {
    let is_plain = |leaf: &&Leaf| {
        files
            .get(&leaf.below)
            .and_then(|file| file.mode)
            .is_some_and(|mode| mode & 0o111 == 0)
    };
    if let Some(leaf) = executable.iter().find(is_plain) {
        let shown = leaf.local.display();
        messages.notes.push(format!(
            "{shown} is executable, but modes stay the payload's; change one in its part"
        ));
    }
}
