//! The files of a request, each with the settings that it is checked under.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use crate::agent::header;
use crate::discover::evidence::Name;
use crate::ops::finding::Messages;
use crate::ops::input::{self, Defaults, Globs, ResolvedSettings};
use crate::ops::manifest::{self, Manifest};
use crate::source::{Files, Src};

/// Globs that narrow the search of a folder.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

#[derive(Clone)]
pub struct Job {
    pub path: PathBuf,
    pub met: FoundBy,
    /// `None` for a file that was named.
    pub search: Option<Arc<Search>>,
    pub settings: Arc<ResolvedSettings>,
}

pub struct Search {
    /// The folder that the file was found in.
    pub root: PathBuf,
    /// All the folders of the request, without links. A host in one may use the files of another.
    pub folders: Arc<HashSet<PathBuf>>,
}

impl Job {
    /// The folder of a Terraform file. Its files share what is parsed, which cannot leave its thread.
    pub fn module_folder(&self) -> Option<&Path> {
        if !crate::discover::is_module_file(&self.path.to_string_lossy()) {
            return None;
        }
        self.path.parent()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FoundBy {
    ByName,
    /// So it is skipped if it is not user-data.
    InFolder,
    /// A `parts.yaml`, which stands for the files that it lists.
    AsManifest,
    /// One of those files.
    InManifest,
}

pub fn jobs(
    paths: &[PathBuf],
    filter: &Filter,
    defaults: &mut Defaults,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Vec<Job>> {
    let include = Globs::new(&filter.include).map_err(|cause| anyhow!("`--include`: {cause}"))?;
    let exclude = Globs::new(&filter.exclude).map_err(|cause| anyhow!("`--exclude`: {cause}"))?;
    let folders = paths.iter().filter(|path| files.is_folder(path));
    let folders: Arc<HashSet<_>> = Arc::new(
        folders
            .filter_map(|path| files.resolve(path).ok())
            .collect(),
    );
    let mut jobs = Vec::new();
    for root in paths {
        if !files.is_folder(root) {
            jobs.push(Job {
                path: root.clone(),
                met: FoundBy::ByName,
                search: None,
                settings: defaults.for_file(root, messages)?,
            });
            continue;
        }
        let search = Arc::new(Search {
            root: root.clone(),
            folders: folders.clone(),
        });
        for path in files
            .search(root)
            .with_context(|| format!("reading {}", root.display()))?
        {
            // A glob may start at the working folder, or at the one that is searched.
            let matches = |globs: &Globs| {
                globs.matches(&path)
                    || path
                        .strip_prefix(root)
                        .is_ok_and(|below| globs.matches(below))
            };
            let stored = defaults.search_for(&path)?;
            let is_included = if include.is_empty() {
                stored.is_included
            } else {
                matches(&include)
            };
            if is_included && !stored.is_excluded && !matches(&exclude) {
                jobs.push(Job {
                    settings: defaults.for_file(&path, messages)?,
                    path,
                    met: FoundBy::InFolder,
                    search: Some(search.clone()),
                });
            }
        }
    }
    if paths.len() > 1 {
        remove_overlaps(&mut jobs, files);
    }
    Ok(jobs)
}

/// A file that two paths lead to is checked once, and as a named one if either names it.
fn remove_overlaps(jobs: &mut Vec<Job>, files: &dyn Files) {
    let place = |job: &Job| files.resolve(&job.path).ok();
    let named = jobs.iter().filter(|job| job.met == FoundBy::ByName);
    let named: HashSet<PathBuf> = named.filter_map(place).collect();
    let mut seen = HashSet::new();
    jobs.retain(|job| {
        let Some(place) = place(job) else {
            return true;
        };
        (job.met == FoundBy::ByName || !named.contains(&place)) && seen.insert(place)
    });
}

/// The jobs for a file in an editor: itself, and each host that names it from its folder or the two above.
pub fn around(
    path: &Path,
    defaults: &mut Defaults,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Vec<Job>> {
    const FOLDERS: usize = 3;
    const LARGEST_HOST: usize = 1 << 20;
    let stored = defaults.search_for(path)?;
    if !stored.is_included || stored.is_excluded {
        return Ok(Vec::new());
    }
    let repository = path
        .ancestors()
        .skip(1)
        .find(|folder| files.kind(&folder.join(".git")).is_some());
    let Some(root) = repository.or(path.parent()) else {
        return Ok(Vec::new());
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let may_use_it = |other: &PathBuf| {
        other != path
            && other.extension().is_some_and(|ending| {
                ["tf", "tofu", "yaml", "yml"]
                    .iter()
                    .any(|known| ending == *known)
            })
            && files.is_file(other)
            && files
                .read(other, LARGEST_HOST)
                .is_ok_and(|bytes| crate::syntax::codec::text::contains(&bytes, &name))
    };
    let folders = path
        .ancestors()
        .skip(1)
        .take(FOLDERS)
        .filter(|folder| folder.starts_with(root));
    let hosts = folders
        .flat_map(|folder| files.list(folder).unwrap_or_default())
        .filter(may_use_it);
    let search = Arc::new(Search {
        root: root.into(),
        folders: Arc::new(files.resolve(root).into_iter().collect()),
    });
    let job = |path: PathBuf| {
        Ok(Job {
            settings: defaults.for_file(&path, messages)?,
            path,
            met: FoundBy::InFolder,
            search: Some(search.clone()),
        })
    };
    hosts.chain([path.to_owned()]).map(job).collect()
}

/// A manifest gives its files their types, so they are checked through it and not again by themselves.
pub fn prefer_manifests(jobs: &mut [Job], files: &dyn Files) {
    let mut listed = HashSet::<PathBuf>::new();
    for job in jobs
        .iter_mut()
        .filter(|job| job.path.ends_with(manifest::FILE_NAME))
    {
        if let Some(parts) = listed_in(&job.path, files) {
            job.met = FoundBy::AsManifest;
            listed.extend(parts);
        }
    }
    for job in jobs {
        if job.met == FoundBy::InFolder && job.path.ancestors().any(|path| listed.contains(path)) {
            job.met = FoundBy::InManifest;
        }
    }
}

/// Its parts, files and trees. `None` for another program's file of that name.
fn listed_in(path: &Path, files: &dyn Files) -> Option<Vec<PathBuf>> {
    let text = input::read_text(path, files).ok()?;
    let Ok(manifest) = Manifest::parse(&text) else {
        return is_meant_for_us(path, &text, files).then(Vec::new);
    };
    let parts = manifest.parts.iter().map(|entry| entry.file.as_str());
    let trees = manifest
        .files
        .iter()
        .map(|placement| placement.from.as_str());
    let extracted = (!manifest.extracted.is_empty()).then_some(manifest::FILES);
    let names = parts.chain(trees).chain(extracted);
    let paths = Vec::from_iter(names.map(|name| path.with_file_name(name)));
    (!paths.is_empty()).then_some(paths)
}

/// Whether a `parts.yaml` that cannot be read is ours: it has one of our keys, and names user-data that is there.
fn is_meant_for_us(path: &Path, text: &Src, files: &dyn Files) -> bool {
    const HEADER_BYTES: usize = 256;
    let is_user_data = |name: &str| {
        let named = path.with_file_name(name);
        files.is_file(&named)
            && (Name::of(&named).is_butanes()
                || name.ends_with(".ign")
                || files
                    .read(&named, HEADER_BYTES)
                    .is_ok_and(|start| header::type_of(&start).is_some()))
    };
    let text = text.text().unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || "{}[],\"'".contains(c));
    let words: HashSet<&str> = words.collect();
    let places_files = words.contains("from:") && words.contains("to:") && words.contains("files:");
    let has_our_key = words.contains("version:") || words.contains("parts:");
    (places_files && words.contains("version:"))
        || (has_our_key && words.into_iter().any(is_user_data))
}
