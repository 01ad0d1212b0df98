//! From the findings of all the files to those of the report: repeats go, and so does what a baseline records.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{SiteSummary, Validation};
use crate::diagnostic::wording::count;

use crate::ops::baseline::{Baseline, Key};
use crate::ops::finding::{Finding, Place, Related, add_fingerprints};
use crate::ops::input::ResolvedSettings;
use crate::source::{Files, Repositories};

/// A new finding names no more than this many recorded ones that are just like it.
const MOST_TWINS: usize = 10;

/// A finding, with the settings that it was found under.
pub struct Found {
    pub finding: Finding,
    pub settings: Arc<ResolvedSettings>,
}

impl Found {
    fn fails(&self) -> bool {
        self.finding.severity >= self.settings.fails_from
    }
}

/// What the findings have used up of one baseline.
pub struct BaselineUse {
    pub baseline: Arc<Baseline>,
    /// For each entry, the places of the findings that it stood for.
    pub matched: IndexMap<Key, Vec<usize>>,
}

impl Validation {
    pub fn settle(&mut self, mut found: Vec<Found>, files: &dyn Files) {
        if self.has_hosts() {
            remove_repeats(&mut found);
            self.remove_repeated_sites();
        }
        let findings = found.iter().map(|one| &one.finding);
        let unparsed = findings.filter(|finding| finding.hides_its_file);
        self.unparsed = unparsed.map(|finding| finding.place.file.clone()).collect();
        add_fingerprints(found.iter_mut().map(|one| &mut one.finding), files);
        let mut repositories = Repositories::new(files);
        let mut is_recorded = vec![false; found.len()];
        for index in 0..found.len() {
            let Some(baseline) = found[index].settings.baseline.clone() else {
                continue;
            };
            let key = baseline.key(&found[index].finding, &mut repositories);
            let Some(recorded) = baseline.entries.get(&key) else {
                continue;
            };
            let twins = self.use_of(&baseline).matched.entry(key).or_default();
            if twins.len() < recorded.count {
                twins.push(index);
                is_recorded[index] = true;
            } else {
                name_twins(index, twins, &mut found);
            }
        }
        self.baselined = is_recorded.iter().filter(|&&is_it| is_it).count();
        let mut is_recorded = is_recorded.into_iter();
        found.retain(|_| is_recorded.next() == Some(false));
        self.fails = found.iter().any(Found::fails);
        self.findings = found.into_iter().map(|one| one.finding).collect();
    }

    pub fn use_of(&mut self, baseline: &Arc<Baseline>) -> &mut BaselineUse {
        let is_it = |known: &BaselineUse| Arc::ptr_eq(&known.baseline, baseline);
        let index = self.baselines.iter().position(is_it).unwrap_or_else(|| {
            self.baselines.push(BaselineUse {
                baseline: baseline.clone(),
                matched: IndexMap::new(),
            });
            self.baselines.len() - 1
        });
        &mut self.baselines[index]
    }

    fn has_hosts(&self) -> bool {
        let file = crate::discover::Host::File.name();
        self.sites.iter().any(|site| site.host != file)
    }

    /// A module's value may be known only through its caller.
    fn remove_repeated_sites(&mut self) {
        let called = self.sites.iter().filter(|site| site.is_brought_in);
        let called: HashSet<_> = called.flat_map(SiteSummary::keys).collect();
        self.sites
            .retain(|site| site.checked || site.is_brought_in || !called.contains(&site.key()));

        let checked = self.sites.iter().filter(|site| site.checked);
        let checked: HashSet<_> = checked.map(|site| site.key()).collect();
        let mut seen = HashSet::new();
        self.sites.retain(|site| {
            (site.checked || !checked.contains(&site.key())) && seen.insert(site.key())
        });
    }
}

/// Several hosts may use one file. The gravest finding stands for the others.
fn remove_repeats(found: &mut Vec<Found>) {
    let weight = |index: usize| (found[index].fails(), found[index].finding.severity);
    let mut gravest = HashMap::new();
    for (index, Found { finding, .. }) in found.iter().enumerate() {
        let Place {
            file, line, column, ..
        } = &finding.place;
        let key = (finding.rule, file, line, column, &finding.message);
        let known = gravest.entry(key).or_insert(index);
        if weight(*known) < weight(index) {
            *known = index;
        }
    }
    let (kept, mut indexes) = (HashSet::<usize>::from_iter(gravest.into_values()), 0..);
    found.retain(|_| indexes.next().is_some_and(|index| kept.contains(&index)));
}

/// A baseline has no line numbers, so it cannot tell which of several equal lines was added.
fn name_twins(new: usize, twins: &[usize], found: &mut [Found]) {
    let related = twins.iter().take(MOST_TWINS).map(|&twin| Related {
        message: "the same, which the baseline records".into(),
        place: found[twin].finding.place.clone(),
    });
    let related = Vec::from_iter(related);
    let lines = Vec::from_iter(related.iter().map(|twin| twin.place.line.to_string()));
    let finding = &mut found[new].finding;
    finding.remark = (!lines.is_empty()).then(|| {
        format!(
            "the baseline records {} just like it in this file, so the new one may instead be at line {}",
            count(twins.len(), "finding"),
            lines.join(", ")
        )
    });
    finding.related.extend(related);
}
