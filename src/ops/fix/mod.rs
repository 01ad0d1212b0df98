//! `validate --fix`: finds the fixes that prove themselves, and gives the files as they would then be.

mod edits;
mod scope;
mod trial;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::ops::finding::{Detail, WithMessages};
use crate::ops::input::{Overlay, Unsaved};
use crate::ops::validate::{self, Job, Records, Request, Validation};
use crate::source::Files;
use crate::source::limits::INPUT_BYTES;
use crate::syntax::secret::Secrets;
use scope::Scope;
use trial::Trial;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Safe,
    WithGuesses,
}

pub struct Change {
    /// As the findings name it.
    pub name: String,
    /// Without links.
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// The lines of `before` that hold a secret, from 1.
    pub secret_lines: BTreeSet<usize>,
}

pub struct FixResult {
    pub changes: Vec<Change>,
    /// What is left once the changes are made.
    pub left: WithMessages<Validation>,
}

/// Nothing is written here.
pub fn mend(request: &Request, reach: Reach, files: &dyn Files) -> Result<FixResult> {
    // These findings are never shown, and a fix must have its text whole.
    let mut unmasked = request.clone();
    unmasked.check.secrets = Secrets::Shown;
    unmasked.detail = Detail::PositionsOnly;
    unmasked.records = Records::SecretLines;
    let first = validate::validate(&unmasked, files)?.result;
    unmasked.records = Records::Boot;

    let scope = Scope::new(request, &first.jobs, reach == Reach::WithGuesses, files);
    let (mut names, mut notes) = (BTreeMap::new(), BTreeSet::new());
    let fixes = first.findings.iter().filter_map(|found| found.fix.as_ref());
    for name in fixes.filter(|fix| scope.reaches(fix)).map(|fix| &fix.file) {
        match scope.writable(name) {
            Some(path) => _ = names.entry(path).or_insert(name),
            None => {
                _ = notes.insert(format!(
                    "{name} is no part of the search, so it is left as it is; name it to fix it"
                ))
            }
        }
    }
    let (mut unsaved, mut is_complete) = (Unsaved::new(), true);
    for jobs in groups(&first, &names, files) {
        let mut trial = Trial {
            request: &unmasked,
            jobs: &jobs,
            scope: &scope,
            files,
            checks: 0,
            checked_bytes: 0,
        };
        unsaved.extend(trial.run());
        is_complete &= !trial.is_exhausted();
    }

    let mut left = validate::validate(
        request,
        &Overlay {
            files,
            unsaved: &unsaved,
        },
    )?;
    if is_complete {
        let fixes = left
            .result
            .findings
            .iter_mut()
            .filter_map(|found| found.fix.as_mut());
        // It was tried, and did not prove itself.
        fixes
            .filter(|fix| scope.writable(&fix.file).is_some())
            .for_each(|fix| fix.safe = false);
    } else {
        notes.insert(
            "too many fixes failed their check for all to be tried; mend what is left by hand"
                .into(),
        );
    }
    left.messages.notes.extend(notes);
    let mut secret_lines: HashMap<PathBuf, BTreeSet<usize>> = HashMap::new();
    if request.check.secrets == Secrets::Masked {
        for (name, line) in &first.secret_lines {
            let path = scope.writable(name).unwrap_or_default();
            secret_lines.entry(path).or_default().insert(*line);
        }
    }
    let change = |(path, after): (PathBuf, Vec<u8>)| -> Result<Change> {
        Ok(Change {
            name: names
                .get(&path)
                .map_or(path.display().to_string(), |name| name.to_string()),
            before: files.read(&path, INPUT_BYTES + 1)?,
            secret_lines: secret_lines.remove(&path).unwrap_or_default(),
            path,
            after,
        })
    };
    let changes = unsaved.into_iter().map(change).collect::<Result<_>>()?;
    Ok(FixResult { changes, left })
}

/// The jobs that see a file with a fix, in groups that share no file and so can be tried apart.
fn groups(
    validation: &Validation,
    to_fix: &BTreeMap<PathBuf, &String>,
    files: &dyn Files,
) -> Vec<Vec<Job>> {
    if validation.jobs.is_empty() && !to_fix.is_empty() {
        // Fragments are checked as one.
        return vec![Vec::new()];
    }
    let resolve = |path: &Path| files.resolve(&Path::new(".").join(path)).ok();
    let seen_by = |(job, paths): &(usize, Vec<PathBuf>)| -> Vec<PathBuf> {
        let folder = validation.jobs[*job].module_folder();
        paths
            .iter()
            .map(PathBuf::as_path)
            .chain(folder)
            .filter_map(resolve)
            .collect()
    };
    let seen: Vec<Vec<PathBuf>> = validation.files_by_job.iter().map(seen_by).collect();
    let mut readers: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (reader, paths) in seen.iter().enumerate() {
        paths
            .iter()
            .for_each(|path| readers.entry(path).or_default().push(reader));
    }
    let mut groups = Vec::new();
    for start in to_fix.keys() {
        let (mut group, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(path) = pending.pop() {
            for reader in readers.remove(path.as_path()).unwrap_or_default() {
                if group.insert(validation.files_by_job[reader].0) {
                    pending.extend(&seen[reader]);
                }
            }
        }
        if !group.is_empty() {
            groups.push(
                group
                    .into_iter()
                    .map(|job| validation.jobs[job].clone())
                    .collect(),
            );
        }
    }
    groups
}
