//! `validate --fix`: applies fixes to copies in memory, and checks again, until nothing more changes.

mod edits;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::diagnostic::{Severity, rules};
use crate::finding::{Done, Finding, Fix};
use crate::input::{Overlay, Unsaved};
use crate::limits::INPUT_BYTES;
use crate::source::Files;
use crate::validate::{self, Request, Validation};

/// One fix may bring the next fault to light, but never this many times over.
const MOST_ROUNDS: usize = 8;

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
}

pub struct Mended {
    pub changes: Vec<Change>,
    /// What is left once the changes are made.
    pub left: Done<Validation>,
}

/// How often each rule is an error in each file.
type Errors = HashMap<(PathBuf, &'static str), usize>;

/// Nothing is written here.
pub fn mend(request: &Request, reach: Reach, files: &dyn Files) -> Result<Mended> {
    let check = |unsaved: &Unsaved| validate::validate(request, &Overlay { files, unsaved });
    let first = check(&Unsaved::new())?;
    let at_first = errors(&first.result, files);
    let mut changes = BTreeMap::new();
    let mut drafts = Unsaved::new();
    let mut latest = None;
    for _ in 0..MOST_ROUNDS {
        let findings = latest.as_ref().unwrap_or(&first);
        if !round(&findings.result, reach, files, &mut drafts, &mut changes) {
            break;
        }
        let next = check(&drafts)?;
        // A file keeps its last draft that adds no error. A later round may mend an error that this one uncovered.
        let spoilt = with_new_errors(&errors(&next.result, files), &at_first);
        for change in changes
            .values_mut()
            .filter(|change| !spoilt.contains(&change.path))
        {
            change.after.clone_from(&drafts[&change.path]);
        }
        latest = Some(next);
    }
    let changes: Vec<Change> = changes
        .into_values()
        .filter(|change| change.before != change.after)
        .collect();
    if changes.is_empty() {
        return Ok(Mended {
            changes,
            left: first,
        });
    }
    let kept: Unsaved = changes
        .iter()
        .map(|change| (change.path.clone(), change.after.clone()))
        .collect();
    let left = match latest {
        Some(latest) if kept == drafts => latest,
        _ => check(&kept)?,
    };
    // An edit to a template may have broken the file that uses it.
    if !with_new_errors(&errors(&left.result, files), &at_first).is_empty() {
        return Ok(Mended {
            changes: Vec::new(),
            left: first,
        });
    }
    Ok(Mended { changes, left })
}

/// Applies the fixes of one validation to the drafts, and tells whether any changed.
fn round(
    validation: &Validation,
    reach: Reach,
    files: &dyn Files,
    drafts: &mut Unsaved,
    changes: &mut BTreeMap<PathBuf, Change>,
) -> bool {
    let mut by_name: BTreeMap<&str, Vec<&Fix>> = BTreeMap::new();
    let fixes = validation
        .findings
        .iter()
        .filter_map(|finding| finding.fix.as_ref());
    for fix in fixes.filter(|fix| fix.safe || reach == Reach::WithGuesses) {
        by_name.entry(&fix.file).or_default().push(fix);
    }
    // Two hosts may reach one file by different names.
    let mut by_path: BTreeMap<PathBuf, (&str, Vec<&Fix>)> = BTreeMap::new();
    for (name, fixes) in by_name {
        if let Some(path) = files
            .resolve(Path::new(name))
            .ok()
            .filter(|path| files.is_file(path))
        {
            by_path
                .entry(path)
                .or_insert((name, Vec::new()))
                .1
                .extend(fixes);
        }
    }
    let mut has_changed = false;
    for (path, (name, fixes)) in by_path {
        let Some(before) = drafts
            .get(&path)
            .cloned()
            .or_else(|| files.read(&path, INPUT_BYTES + 1).ok())
        else {
            continue;
        };
        let Some(after) = edits::apply(&before, &fixes) else {
            continue;
        };
        drafts.insert(path.clone(), after);
        changes.entry(path.clone()).or_insert_with(|| Change {
            name: name.into(),
            path,
            after: before.clone(),
            before,
        });
        has_changed = true;
    }
    has_changed
}

fn errors(validation: &Validation, files: &dyn Files) -> Errors {
    let mut errors = Errors::new();
    // A key that comes to life may take the place of one that worked.
    let is_grave = |finding: &&Finding| {
        finding.severity == Severity::Error
            || [rules::DUPLICATE_KEY.id, rules::REPLACED.id].contains(&finding.rule)
    };
    for finding in validation.findings.iter().filter(is_grave) {
        let name = Path::new(&finding.place.file);
        let path = files.resolve(name).unwrap_or_else(|_| name.to_owned());
        *errors.entry((path, finding.rule)).or_default() += 1;
    }
    errors
}

fn with_new_errors(now: &Errors, at_first: &Errors) -> Vec<PathBuf> {
    let grown = now
        .iter()
        .filter(|(key, count)| at_first.get(key).is_none_or(|before| before < count));
    grown.map(|((path, _), _)| path.clone()).collect()
}
