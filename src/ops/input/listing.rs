//! From a request's arguments to the list of its fragments, before any is read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};

use super::argument::{Fragment, Given, content_type, split_type};
use super::confined::Confined;
use super::folder;
use super::from_disk::Wanted;
use super::read::{name_of, read_text, refuse_second_stdin, refuse_to_replace};
use super::templates::Named;
use crate::diagnostic::wording::quote;
use crate::discover::Variables;
use crate::ops::finding::{Messages, refusal};
use crate::ops::manifest::{self, Manifest};
use crate::payload::{Carrier, Header, Layer, Listing, PartHeaders, Strategy};
use crate::source::{Files, Source, Src};

#[derive(Default)]
pub struct FragmentList<'a> {
    pub(super) entries: Vec<(Content<'a>, Description)>,
    pub folders: Vec<PackedFolder>,
    pub(super) placements: Vec<Wanted>,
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
    /// What `parts.yaml` gives this template.
    pub variables: Option<Variables>,
    /// The names that `parts.yaml` gives to any of its templates. In a part that has no `vars`, they are plain text.
    pub others_names: Rc<HashSet<String>>,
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

    /// The values for this fragment, of which those that are `given` win.
    pub fn variables_for(&self, fragment: &Layer, given: &Variables) -> Variables {
        let mut variables = self
            .variables
            .clone()
            .unwrap_or_default()
            .overridden_by(given);
        if self.named == Named::Plain && fragment.template().is_none() {
            variables
                .values
                .retain(|name, _| !self.others_names.contains(name));
        }
        variables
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
                Fragment::FromDisk(placement) => {
                    listed.placements.push(Wanted {
                        local: placement.from.clone().into(),
                        span: Source::input("--file", placement.to_string()).whole(),
                        placement: placement.clone(),
                    });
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

    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.folders.iter().flat_map(|folder| &folder.manifest)
    }

    /// The request's own way of merging wins over that of a `parts.yaml`.
    pub fn merging(&self, asked: &Strategy) -> Strategy {
        match asked {
            Strategy::CloudInit if self.manifests().any(|manifest| manifest.merge) => {
                Strategy::Fold
            }
            _ => asked.clone(),
        }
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
            variables: None,
            others_names: Rc::default(),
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
            variables: None,
            others_names: Rc::default(),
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
        let manifest = Manifest::parse(&read_text(&path, files)?)
            .map_err(|cause| refusal(format!("{}: {cause}", path.display())))?;
        if manifest.parts.is_empty() && manifest.files.is_empty() {
            return Err(refusal(format!("{} lists no parts", path.display())));
        }
        for (placement, span) in manifest.files.iter().zip(&manifest.places) {
            if let Err(cause) = Confined::new(folder, files).locate(&placement.from) {
                let (line, name) = (span.position().0, quote(&placement.from));
                return Err(anyhow!(
                    "{}:{line}: cannot read {name}: {cause}",
                    path.display()
                ));
            }
            // A fix would be made for a cloud-config.
            span.mark_read_only();
            self.placements.push(Wanted {
                placement: placement.clone(),
                local: folder.join(&placement.from),
                span: span.clone(),
            });
        }
        let variables = manifest.parts.iter().flat_map(|entry| &entry.vars);
        let names: Rc<HashSet<_>> = Rc::new(
            variables
                .flat_map(|own| own.values.keys().cloned())
                .collect(),
        );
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
                variables: entry.vars.clone(),
                others_names: names.clone(),
                named: if entry.vars.is_some() {
                    Named::Terraform
                } else if listing.is_unpacked {
                    // A part keeps its template's name in the payload, where it is rendered already.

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
