//! Tries fixes on copies in memory, and keeps those that prove themselves.
//!
//! A fix is kept if its finding goes, if no new one is left once the fixes that it uncovers are applied too, and, unless
//! guesses were asked for, if the boot differs only at the lines that it edits. Fixes are first tried together, and
//! halved until each bad one stands alone. That gives what trying each by itself would, at the cost of far fewer checks.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::edits;
use super::scope::Scope;
use crate::diagnostic::Severity;
use crate::ops::finding::{Finding, Fix};
use crate::ops::input::{Overlay, Unsaved};
use crate::ops::validate::{self, BootFact, Job, Request, Validation};
use crate::source::Files;
use crate::source::limits::INPUT_BYTES;

/// One fix may bring the next fault to light, but never this many times over.
const MOST_ROUNDS: usize = 8;
/// Files are checked this often at least, and more often until this many bytes have been, so that cost stays linear.
const LEAST_CHECKS: usize = 64;
const MOST_CHECKED_BYTES: usize = 4 << 20;

type EditedLines = HashMap<String, Vec<RangeInclusive<usize>>>;

/// The jobs that see the same files.
pub struct Trial<'a, 's> {
    pub request: &'a Request,
    pub jobs: &'a [Job],
    pub scope: &'a Scope<'s>,
    pub files: &'a dyn Files,
    pub checks: usize,
    pub checked_bytes: usize,
}

/// Some files as they would be, and what checking them gives.
struct Draft {
    unsaved: Unsaved,
    validation: Validation,
}

impl Trial<'_, '_> {
    /// The new content of each file that changes.
    pub fn run(&mut self) -> Unsaved {
        let mut draft = self.check(Unsaved::new());
        for _ in 0..MOST_ROUNDS {
            let findings = draft.validation.findings.iter();
            let candidates: Vec<&Finding> = findings
                .filter(|found| self.scope.fix_of(found).is_some())
                .collect();
            let Some(better) = self.best_of(&draft, &candidates) else {
                break;
            };
            draft = better;
        }
        draft.unsaved
    }

    pub fn is_exhausted(&self) -> bool {
        self.checks > LEAST_CHECKS && self.checked_bytes > MOST_CHECKED_BYTES
    }

    fn best_of(&mut self, start: &Draft, candidates: &[&Finding]) -> Option<Draft> {
        let (mut kept, mut best, mut pending) = (Vec::new(), None, vec![candidates]);
        while let Some(batch) = pending.pop()
            && !batch.is_empty()
            && !self.is_exhausted()
        {
            let together = [&kept[..], batch].concat();
            match self.attempt(start, &together) {
                Some(draft) => (kept, best) = (together, Some(draft)),
                None if batch.len() == 1 => {}
                None => {
                    let (first, second) = batch.split_at(batch.len() / 2);
                    pending.extend([second, first]);
                }
            }
        }
        best
    }

    /// The draft with these findings' fixes and those that they uncover, if all of them prove themselves.
    fn attempt(&mut self, start: &Draft, findings: &[&Finding]) -> Option<Draft> {
        let (mut draft, mended) = self.apply(start, findings)?;
        let mut expected = Tally::of(&start.validation.findings);
        mended
            .into_iter()
            .for_each(|found| _ = expected.take(found));
        for _ in 0..MOST_ROUNDS {
            let new = expected.clone().others_among(&draft.validation.findings);
            if new.is_empty() {
                return Some(draft);
            }
            // A fault that has no fix of its own may still go with another's.
            draft = self.apply(&draft, &new)?.0;
        }
        None
    }

    /// One round of edits, and the findings whose fixes were among them.
    fn apply<'f>(
        &mut self,
        before: &Draft,
        findings: &[&'f Finding],
    ) -> Option<(Draft, Vec<&'f Finding>)> {
        let mut by_path: BTreeMap<PathBuf, Vec<(&Finding, &Fix)>> = BTreeMap::new();
        for &found in findings {
            if let Some((fix, path)) = self.scope.fix_of(found) {
                by_path.entry(path).or_default().push((found, fix));
            }
        }
        let mut unsaved = before.unsaved.clone();
        let (mut mended, mut old_lines, mut new_lines) =
            (Vec::new(), EditedLines::new(), EditedLines::new());
        for (path, fixes) in by_path {
            let saved = self.content(&path, &before.unsaved)?;
            let edited = edits::apply(&saved, &Vec::from_iter(fixes.iter().map(|(_, fix)| *fix)))?;
            for (&(found, fix), _) in fixes
                .iter()
                .zip(edited.applied)
                .filter(|(_, applied)| *applied)
            {
                mended.push(found);
                old_lines
                    .entry(fix.file.clone())
                    .or_insert_with(|| edited.old_lines.clone());
                new_lines
                    .entry(fix.file.clone())
                    .or_insert_with(|| edited.new_lines.clone());
            }
            unsaved.insert(path, edited.bytes);
        }
        if unsaved == before.unsaved {
            return None;
        }
        let after = self.check(unsaved);
        let (old, new) = (&before.validation, &after.validation);
        let keeps_the_rest =
            || elsewhere(&old.boot_facts, &old_lines).eq(elsewhere(&new.boot_facts, &new_lines));
        let is_sound = new.unreadable.len() <= old.unreadable.len()
            && new.sites_checked() >= old.sites_checked()
            && (self.scope.takes_guesses || keeps_the_rest());
        is_sound.then_some((after, mended))
    }

    fn content(&self, path: &Path, unsaved: &Unsaved) -> Option<Vec<u8>> {
        Overlay {
            files: self.files,
            unsaved,
        }
        .read(path, INPUT_BYTES + 1)
        .ok()
    }

    fn check(&mut self, unsaved: Unsaved) -> Draft {
        self.checks += 1;
        self.checked_bytes += unsaved.values().map(Vec::len).sum::<usize>();
        let files = Overlay {
            files: self.files,
            unsaved: &unsaved,
        };
        Draft {
            validation: validate::again(self.request, self.jobs, &files),
            unsaved,
        }
    }
}

/// The facts that are not written on, or under a key on, an edited line.
fn elsewhere<'a>(facts: &'a [BootFact], edited: &'a EditedLines) -> impl Iterator<Item = &'a str> {
    let is_edited = |fact: &BootFact| {
        fact.places.iter().any(|place| {
            let ranges = edited.get(&place.file).map_or(&[][..], Vec::as_slice);
            let next =
                ranges.get(ranges.partition_point(|range| range.end() < place.numbers.start()));
            next.is_some_and(|range| range.start() <= place.numbers.end())
        })
    };
    facts
        .iter()
        .filter(move |fact| !is_edited(fact))
        .map(|fact| fact.text.as_str())
}

/// Findings by what they say, since their lines move.
#[derive(Clone, Default)]
struct Tally<'a>(HashMap<(&'a str, &'static str, Severity), HashMap<&'a str, usize>>);

impl<'a> Tally<'a> {
    fn of(findings: &'a [Finding]) -> Self {
        let mut tally = Self::default();
        for found in findings {
            let messages = tally
                .0
                .entry((&found.place.file, found.rule, found.severity))
                .or_default();
            *messages.entry(&found.message).or_default() += 1;
        }
        tally
    }

    /// Takes out one that says the same, and tells whether there was one.
    fn take(&mut self, found: &'a Finding) -> bool {
        let messages = self
            .0
            .entry((&found.place.file, found.rule, found.severity))
            .or_default();
        let Some(left) = messages.get_mut(found.message.as_str()) else {
            return false;
        };
        *left -= 1;
        if *left == 0 {
            messages.remove(found.message.as_str());
        }
        true
    }

    /// The errors and warnings that it does not have.
    fn others_among(mut self, findings: &'a [Finding]) -> Vec<&'a Finding> {
        let mut new: Vec<&Finding> = findings.iter().filter(|found| !self.take(found)).collect();
        // A size in a message moves with any edit.
        new.retain(|found| {
            let alike = self
                .0
                .entry((&found.place.file, found.rule, found.severity))
                .or_default();
            let reworded = alike
                .keys()
                .next()
                .copied()
                .and_then(|message| alike.remove(message));
            found.severity > Severity::Note && reworded.is_none()
        });
        new
    }
}
