//! Writes a baseline, and tells what one records that is there no longer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Validation;
use super::verdict::BaselineUse;
use crate::diagnostic::wording::count;
use crate::ops::baseline::{Baseline, Key, Recorded};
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
        // A host that could not be parsed has said nothing of its user-data.
        for file in &validation.unparsed {
            names.remove(&baseline.name(file, &mut repositories));
        }
        Self {
            names,
            starts,
            files,
        }
    }

    /// The run has nothing to say of a finding if it did not look at its file, or at the one that it came through.
    fn misses(&self, key: &Key, recorded: &Recorded) -> bool {
        let is_there = |file: &str| {
            let mut starts = self.starts.iter();
            starts.any(|start| self.files.is_file(&start.join(file)))
        };
        let is_missed = |file: &String| !self.names.contains(file) && is_there(file);
        is_there(&key.file) && (is_missed(&key.file) || recorded.through.iter().any(is_missed))
    }
}

impl Validation {
    /// `baseline` is what the file holds now. This run must have used none.
    pub fn record(&self, mut baseline: Baseline, files: &dyn Files) -> Result<Recording> {
        let mut earlier = std::mem::take(&mut baseline.entries);
        if !earlier.is_empty() {
            let coverage = Coverage::of(self, &baseline, files);
            earlier.retain(|key, recorded| coverage.misses(key, recorded));
        }
        let mut repositories = Repositories::new(files);
        for finding in &self.findings {
            let key = baseline.key(finding, &mut repositories);
            let through = finding.through.as_ref();
            let through = through.map(|file| baseline.name(file, &mut repositories));
            let recorded = baseline.entries.entry(key).or_default();
            recorded.count += 1;
            recorded.through = recorded.through.take().or(through);
        }
        for (key, recorded) in earlier {
            baseline.keep(key, recorded);
        }
        Ok(Recording {
            json: baseline.to_json()?,
            kept: baseline.total() - self.findings.len(),
        })
    }

    /// An entry that outlives its finding would hide that mistake if it came back.
    pub fn notes_on_stale_entries(&self, files: &dyn Files) -> Vec<String> {
        let here = files.resolve(Path::new(".")).unwrap_or_default();
        let note = |BaselineUse { baseline, matched }: &BaselineUse| {
            let unused = baseline.entries.iter().filter_map(|(key, recorded)| {
                let left = recorded.count - matched.get(key).map_or(0, Vec::len);
                (left > 0).then_some((key, recorded, left))
            });
            let mut unused = unused.peekable();
            unused.peek()?;
            let coverage = Coverage::of(self, baseline, files);
            let stale = unused.filter(|(key, recorded, _)| !coverage.misses(key, recorded));
            let stale = stale.fold(0, |sum, (.., left)| left.saturating_add(sum));
            (stale > 0).then(|| {
                format!(
                    "{path} records {} that this run did not find; to drop what is mended, add `--write-baseline {path}` to the command that your CI runs",
                    count(stale, "finding"),
                    path = baseline.path.strip_prefix(&here).unwrap_or(&baseline.path).display()
                )
            })
        };
        self.baselines.iter().filter_map(note).collect()
    }
}
