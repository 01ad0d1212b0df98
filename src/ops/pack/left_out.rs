//! What stands in a packed folder and looks like a part of its payload, but would not reach the guest.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::Packed;
use crate::agent::header;
use crate::boot::guest_files;
use crate::diagnostic::{Report, Severity, rules};
use crate::ops::input::{self, PackedFolder};
use crate::ops::manifest::{self, Manifest};
use crate::payload::{self, Kind};
use crate::source::limits::{INPUT_BYTES, NESTING};
use crate::source::{Files, FolderEntry, Source, Span};
use crate::syntax::codec::{mime, text};

const HEAD_BYTES: usize = 256;
/// No more files than this are told of.
const MOST_TOLD: usize = 50;

pub struct Search<'a> {
    pub files: &'a dyn Files,
    /// The files that went into the payload, and the one that it goes to, without links.
    pub used: HashSet<PathBuf>,
    pub is_for_ignition: bool,
}

impl Search<'_> {
    pub fn report(&self, folders: &[PackedFolder], packed: Option<&Packed>, report: &mut Report) {
        for folder in folders {
            self.unused_fragments(folder, report);
            if let (Some(manifest), Some(packed)) = (&folder.manifest, packed) {
                self.edited_files(&folder.path, manifest, packed, report);
            }
        }
    }

    /// User-data beside a `parts.yaml` that does not list it, or in a subfolder.
    fn unused_fragments(&self, folder: &PackedFolder, report: &mut Report) {
        let mut paths = BTreeSet::from_iter(self.files.search(&folder.path).unwrap_or_default());
        paths.retain(|path| path.parent() != Some(plain(&folder.path)));
        if folder.manifest.is_some() {
            // What git ignores counts here too.
            paths.extend(self.files.list(&folder.path).unwrap_or_default());
            paths
                .retain(|path| !plain(path).starts_with(plain(&folder.path).join(manifest::FILES)));
        }
        let names: HashSet<String> = paths.iter().map(|path| input::name_of(path)).collect();
        let is_left_out = |path: &&PathBuf| {
            let name = input::name_of(path);
            !name.starts_with('.')
                && !input::is_backup(&name, &names)
                && !input::is_named_as_output(&name)
                && !self.is_used(path)
                && self.is_fragment(path, &name)
        };
        for path in paths.iter().filter(is_left_out).take(MOST_TOLD) {
            let is_beside = path.parent().map(plain) == Some(plain(&folder.path));
            let (message, help) = match folder.manifest {
                Some(_) => (
                    "`parts.yaml` does not list this file, so it is not packed",
                    "add it to `parts`, or move it out of the folder",
                ),
                None => (
                    "this file is in a subfolder, so it is not packed",
                    "name its folder too, or move it out",
                ),
            };
            let severity = if is_beside {
                Severity::Error
            } else {
                Severity::Warning
            };
            report
                .add(&rules::LEFT_OUT, &whole_file(path), message, help)
                .severity(severity);
        }
    }

    fn is_used(&self, path: &Path) -> bool {
        self.files
            .resolve(path)
            .is_ok_and(|path| self.used.contains(&path))
    }

    fn is_fragment(&self, path: &Path, name: &str) -> bool {
        let has_ending = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if !self.files.is_file(path) {
            return false;
        }
        let head = Source::input("", self.files.read(path, HEAD_BYTES).unwrap_or_default());
        let head = head.plain().unwrap_or(head);
        if self.is_for_ignition {
            return has_ending(&[".bu", ".butane", ".fcc"])
                || head.bytes().starts_with(b"variant:")
                || (has_ending(&[".ign"]) && !head.bytes().starts_with(b"{\"ignition\":{"));
        }
        // C's `#include <…>` is far commoner than cloud-init's.
        let has_header = header::type_of(head.bytes())
            .is_some_and(|kind| kind != header::INCLUDE || text::contains(head.bytes(), "://"));
        let is_message =
            mime::version_marker(head.bytes()).is_some() && !mime::is_ours(head.bytes());
        has_header
            || is_message
            || has_ending(&[".sh", ".ps1"])
            || (has_ending(&[".yaml", ".yml"]) && self.is_config(path))
    }

    /// A cloud-config that lacks its header.
    fn is_config(&self, path: &Path) -> bool {
        input::read(path, self.files).is_ok_and(|text| {
            payload::parse(&text, payload::Options::default()).kind() == Kind::CloudConfig
        })
    }

    /// The files under `files/` that the payload does not write so, where no record tells which side was changed.
    fn edited_files(
        &self,
        folder: &Path,
        manifest: &Manifest,
        packed: &Packed,
        report: &mut Report,
    ) {
        let root = folder.join(manifest::FILES);
        if !manifest.may_lack_its_record() || !self.files.is_folder(&root) {
            return;
        }
        let mut present = BTreeSet::new();
        self.add_files(&root, "", &mut present);
        let written = guest_files(&packed.form.read_back());
        // `unpack` changes a name that is not safe here, so without its record only the content tells.
        let elsewhere: HashSet<&[u8]> = written
            .iter()
            .filter(|(path, _)| !present.contains(*path))
            .map(|(_, bytes)| &bytes[..])
            .collect();
        let is_edited = |path: &&String| {
            let local = root.join(&path[1..]);
            let bytes = self.files.read(&local, INPUT_BYTES).unwrap_or_default();
            let is_as_written = |bytes: &[u8]| {
                written
                    .get(*path)
                    .map_or(elsewhere.contains(bytes), |own| own == bytes)
            };
            // A checkout on Windows may have changed the line ends.
            !is_as_written(&bytes)
                && !is_as_written(&text::crlf_to_lf(&bytes))
                && !self.is_used(&local)
        };
        for path in present.iter().filter(is_edited).take(MOST_TOLD) {
            let message = "this is not what the parts write, and `parts.yaml` has no record of which was changed";
            let help = format!(
                "make the change in the part itself, then remove {}",
                root.display()
            );
            report.add(
                &rules::LEFT_OUT,
                &whole_file(&root.join(&path[1..])),
                message,
                help,
            );
        }
    }

    /// `path` is the place's own on the guest.
    fn add_files(&self, place: &Path, path: &str, to: &mut BTreeSet<String>) {
        let entries = self.files.list(place).unwrap_or_default();
        let names: HashSet<String> = entries.iter().map(|entry| input::name_of(entry)).collect();
        for entry in entries {
            let name = input::name_of(&entry);
            let below = format!("{path}/{name}");
            let is_stray = name == ".DS_Store" || input::is_backup(&name, &names);
            match self.files.entry(&entry) {
                Ok(FolderEntry::Folder) if below.matches('/').count() < NESTING => {
                    self.add_files(&entry, &below, to)
                }
                _ if self.files.is_file(&entry) && !is_stray => _ = to.insert(below),
                _ => {}
            }
        }
    }
}

/// Without a leading `./`, as a search names it.
fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

fn whole_file(path: &Path) -> Span {
    Source::input(path.to_string_lossy(), "").whole()
}
