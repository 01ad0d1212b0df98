//! From a request's arguments to the list of its fragments, before any is read.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::argument::{Fragment, Given, content_type, split_type};
use super::confined::Confined;
use super::folder;
use super::read::{name_of, read_text, refuse_second_stdin, refuse_to_replace};
use super::templates::Named;
use crate::diagnostic::wording::quote;
use crate::ops::finding::{Messages, refusal};
use crate::ops::manifest::{self, Manifest};
use crate::payload::{Carrier, Header, Listing, PartHeaders};
use crate::source::{Files, Src};

#[derive(Default)]
pub struct FragmentList<'a> {
    pub(super) entries: Vec<(Content<'a>, Description)>,
    pub folders: Vec<PackedFolder>,
}

pub(super) enum Content<'a> {
    File(PathBuf),
    Given(&'a Given),
}

pub struct PackedFolder {
    pub path: PathBuf,
    pub manifest: Option<Manifest>,
}

/// What is said about a fragment, beyond its bytes.
pub(super) struct Description {
    pub filename: Option<String>,
    pub named: Named,
    declared: Option<String>,
    headers: Vec<(String, String)>,
    carrier: Carrier,
}

impl Description {
    /// Without a type, headers or a manifest, the fragment may be a whole payload, and is no part.
    pub fn part(&self, source: &Src) -> Option<PartHeaders> {
        if self.declared.is_none() && self.headers.is_empty() && self.carrier == Carrier::Argument {
            return None;
        }
        let span = source.first_line();
        let headers = self.headers.iter().cloned().map(|(name, value)| Header {
            name,
            value,
            span: span.clone(),
        });
        Some(PartHeaders {
            carrier: self.carrier,
            declared: self.declared.clone(),
            filename: self.filename.clone(),
            headers: headers.collect(),
            span,
        })
    }

    pub fn is_verbatim(&self) -> bool {
        matches!(self.carrier, Carrier::Manifest(listing) if listing.verbatim)
    }
}

impl<'a> FragmentList<'a> {
    /// `output` is the file that the payload will be written to, which must not be packed into the next one.
    pub fn of(
        fragments: &'a [Fragment],
        output: Option<&Path>,
        files: &dyn Files,
        messages: &mut Messages,
    ) -> Result<Self> {
        let arguments = fragments.iter().filter_map(Fragment::path);
        refuse_second_stdin(arguments.map(|argument| split_type(argument, files).0))?;
        let mut listed = Self::default();
        for fragment in fragments {
            let argument = match fragment {
                Fragment::Path(argument) => argument,
                Fragment::Given(given) => {
                    listed.add_given(given);
                    continue;
                }
            };
            let (path, declared) = split_type(argument, files);
            let declared = declared.map(content_type).transpose()?;
            if files.is_file(&path.join(manifest::FILE_NAME)) {
                listed.add_manifest(path, output, files)?;
            } else if files.is_folder(path) {
                for file in folder::fragments_in(path, output, files, messages)? {
                    listed.add_file(file, declared.clone(), files);
                }
                listed.folders.push(PackedFolder {
                    path: path.into(),
                    manifest: None,
                });
            } else {
                listed.add_file(path.into(), declared, files);
            }
        }
        Ok(listed)
    }

    fn add_given(&mut self, given: &'a Given) {
        let merge_type = given
            .merge_type
            .clone()
            .map(|value| ("Merge-Type".to_owned(), value));
        let description = Description {
            filename: given.filename.clone(),
            // Terraform has rendered it, whatever its name was.
            named: Named::Plain,
            declared: given.content_type.clone(),
            headers: merge_type.into_iter().collect(),
            carrier: Carrier::Argument,
        };
        self.entries.push((Content::Given(given), description));
    }

    fn add_file(&mut self, file: PathBuf, declared: Option<String>, files: &dyn Files) {
        // A pipe's name, as from `<(…)`, would differ from run to run.
        let has_own_name = files.is_file(&file) && !file.starts_with("/dev");
        let filename = has_own_name.then(|| name_of(&file));
        let description = Description {
            named: filename.as_deref().map_or(Named::Plain, Named::of),
            filename,
            declared,
            headers: Vec::new(),
            carrier: Carrier::Argument,
        };
        self.entries.push((Content::File(file), description));
    }

    fn add_manifest(
        &mut self,
        folder: &Path,
        output: Option<&Path>,
        files: &dyn Files,
    ) -> Result<()> {
        let path = folder.join(manifest::FILE_NAME);
        refuse_to_replace(output, &path, files)?;
        let manifest = Manifest::parse(read_text(&path, files)?.bytes())
            .map_err(|cause| refusal(format!("{}: {cause}", path.display())))?;
        if manifest.parts.is_empty() {
            return Err(refusal(format!("{} lists no parts", path.display())));
        }
        for entry in &manifest.parts {
            if let Err(cause) = Confined::new(folder, files).locate_file(&entry.file) {
                let name = quote(&entry.file);
                return Err(anyhow!("{}: cannot read {name}: {cause}", path.display()));
            }
            let file = folder.join(&entry.file);
            let listing = Listing {
                folder: self.folders.len(),
                is_unpacked: manifest.is_unpacked(entry),
                verbatim: entry.verbatim,
            };
            let description = Description {
                filename: entry.filename.clone(),
                // A part keeps its template's name in the payload, where it is rendered already.
                named: if listing.is_unpacked {
                    Named::Plain
                } else {
                    Named::of(&name_of(&file))
                },
                declared: entry.content_type.clone(),
                headers: entry.header_lines().map_err(refusal)?,
                carrier: Carrier::Manifest(listing),
            };
            self.entries.push((Content::File(file), description));
        }
        self.folders.push(PackedFolder {
            path: folder.into(),
            manifest: Some(manifest),
        });
        Ok(())
    }
}
