//! Writes a baseline, and tells what one records that is there no longer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Validation;
use super::verdict::BaselineUse;
use crate::diagnostic::wording::count;
use crate::ops::baseline::{Baseline, Key};
use crate::source::{Files, Repositories};

pub struct Recording {
    pub json: String,
    /// How many earlier findings stay, because they are in files that this run did not look at.
    pub kept: usize,
}

/// The files that one run has looked at, as a baseline names them.
struct Coverage<'a> {
    names: HashSet<String>,
    /// The folders that such names start from.
    starts: HashSet<PathBuf>,
    files: &'a dyn Files,
}

impl<'a> Coverage<'a> {
    fn of(validation: &Validation, baseline: &Baseline, files: &'a dyn Files) -> Self {
        let met = validation.jobs.iter().map(|job| job.path.to_string_lossy());
        let sites = validation.sites.iter().map(|site| (&site.file).into());
        let faulty = validation
            .findings
            .iter()
            .map(|one| (&one.place.file).into());
        let mut repositories = Repositories::new(files);
        let (mut names, mut starts) = (HashSet::new(), HashSet::new());
        for file in met.chain(sites).chain(faulty) {
            names.insert(baseline.name(&file, &mut repositories));
            let folder = repositories.folder_of(Path::new(&*file));
            starts.extend(folder.map(|folder| baseline.start_for(folder)));
        }
        Self {
            names,
            starts,
            files,
        }
    }

    /// The run has nothing to say of a file that is still there, and that it did not look at.
    fn misses(&self, key: &Key) -> bool {
        let is_there = |start: &PathBuf| self.files.is_file(&start.join(&key.file));
        !self.names.contains(&key.file) && self.starts.iter().any(is_there)
    }
}

impl Validation {
    /// `baseline` is what the file holds now. This run must have used none.
    pub fn record(&self, mut baseline: Baseline, files: &dyn Files) -> Result<Recording> {
        if !baseline.counts.is_empty() {
            let coverage = Coverage::of(self, &baseline, files);
            baseline.counts.retain(|key, _| coverage.misses(key));
        }
        let kept = baseline
            .counts
            .values()
            .fold(0, |sum, &n| n.saturating_add(sum));
        let mut repositories = Repositories::new(files);
        for finding in &self.findings {
            let key = baseline.key(finding, &mut repositories);
            *baseline.counts.entry(key).or_default() += 1;
        }
        Ok(Recording {
            json: baseline.to_json()?,
            kept,
        })
    }

    /// An entry that outlives its finding would hide that mistake if it came back.
    pub fn notes_on_stale_entries(&self, files: &dyn Files) -> Vec<String> {
        let note = |BaselineUse { baseline, matched }: &BaselineUse| {
            let unused = baseline.counts.iter().filter_map(|(key, &recorded)| {
                let left = recorded - matched.get(key).map_or(0, Vec::len);
                (left > 0).then_some((key, left))
            });
            let mut unused = unused.peekable();
            unused.peek()?;
            let coverage = Coverage::of(self, baseline, files);
            let stale = unused.filter(|(key, _)| !coverage.misses(key));
            let stale = stale.fold(0, |sum, (_, left)| left.saturating_add(sum));
            (stale > 0).then(|| {
                format!(
                    "{} records {} that this run did not find; give that file to `--write-baseline` to drop what is mended",
                    baseline.path.display(),
                    count(stale, "finding")
                )
            })
        };
        self.baselines.iter().filter_map(note).collect()
    }
}
