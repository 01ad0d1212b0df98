//! Names for files that are the same from any working folder, and in any checkout.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::Files;

/// Looks each folder up once.
pub struct Repositories<'a> {
    files: &'a dyn Files,
    by_folder: HashMap<PathBuf, Option<Folder>>,
}

#[derive(Clone)]
pub struct Folder {
    /// Absolute, and without links.
    pub path: PathBuf,
    /// The top of the git repository that holds it.
    pub top: Option<PathBuf>,
}

impl<'a> Repositories<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            by_folder: HashMap::new(),
        }
    }

    /// `None` if that folder is not there.
    pub fn folder_of(&mut self, file: &Path) -> Option<&Folder> {
        let (files, folder) = (self.files, file.parent()?);
        let look_up = || {
            let path = files.resolve(&Path::new(".").join(folder)).ok()?;
            let is_top = |above: &&Path| files.kind(&above.join(".git")).is_some();
            let top = path.ancestors().find(is_top).map(Path::to_owned);
            Some(Folder { path, top })
        };
        let known = self.by_folder.entry(folder.to_owned());
        known.or_insert_with(look_up).as_ref()
    }

    /// From the top of its repository or, outside any, from the working folder.
    pub fn name_from_top(&mut self, file: &str) -> String {
        let working = self.folder_of(Path::new("any")).cloned();
        self.name(file, |folder| folder.top.clone().or(Some(working?.path)))
    }

    /// From the folder that `start` picks for the file's own. What is no file keeps its name.
    pub fn name(&mut self, file: &str, start: impl FnOnce(&Folder) -> Option<PathBuf>) -> String {
        let path = Path::new(file);
        let named = self.folder_of(path).and_then(|folder| {
            Some(relative(
                &folder.path.join(path.file_name()?),
                &start(folder)?,
            ))
        });
        named.unwrap_or_else(|| file.to_owned())
    }
}

/// With `/` on every system.
fn relative(path: &Path, start: &Path) -> String {
    let pairs = path.components().zip(start.components());
    let shared = pairs.take_while(|(one, other)| one == other).count();
    let up = start
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    let steps = up.chain(path.components().skip(shared));
    Vec::from_iter(steps.map(|step| step.as_os_str().to_string_lossy())).join("/")
}
