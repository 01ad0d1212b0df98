//! Changes that are not followed. Each casts doubt only on what it could have touched.

use std::collections::HashMap;

use super::known::Known;
use crate::boot::model::{Doubt, Weight};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    /// Something may come to be at a path.
    Arrival,
    /// The same from a package, which puts nothing into the payload's own folders.
    Unpacking,
    Removal,
    Contents,
    Mode,
    Owner,
    NewAccounts,
    Accounts,
    NewPackages,
    Packages,
    Units,
    Mounts,
}

pub const OF_FILES: [Aspect; 5] = [
    Aspect::Arrival,
    Aspect::Removal,
    Aspect::Contents,
    Aspect::Mode,
    Aspect::Owner,
];

/// The place of what may be anywhere.
pub const ANYWHERE: &str = "/";

/// By the folder that they cover, or by a word of the names that they concern.
#[derive(Default)]
pub struct Clouds(HashMap<String, Vec<Series>>);

/// Those of one aspect and weight, with their step numbers in order.
struct Series {
    aspect: Aspect,
    weight: Weight,
    doubts: Vec<(usize, Doubt)>,
}

impl Clouds {
    pub fn add(&mut self, place: &str, aspects: &[Aspect], step: usize, doubt: &Doubt) {
        let (all, weight) = (
            self.0.entry(place.into()).or_default(),
            doubt.reason.weight(),
        );
        for &aspect in aspects {
            match all
                .iter_mut()
                .find(|series| (series.aspect, series.weight) == (aspect, weight))
            {
                Some(series) => series.doubts.push((step, doubt.clone())),
                None => all.push(Series {
                    aspect,
                    weight,
                    doubts: vec![(step, doubt.clone())],
                }),
            }
        }
    }

    /// Those that lie over something, given each place that it belongs to.
    pub fn over<'a, 'p>(
        &'a self,
        places: impl IntoIterator<Item = &'p str>,
        now: usize,
    ) -> Overhead<'a> {
        if self.0.is_empty() {
            return Overhead(Vec::new());
        }
        let all = places
            .into_iter()
            .filter_map(|place| self.0.get(place))
            .flatten();
        let last = |series: &'a Series| {
            let count = series.doubts.partition_point(|(step, _)| *step < now);
            let (step, doubt) = series.doubts[..count].last()?;
            Some((series.aspect, *step, doubt))
        };
        Overhead(all.filter_map(last).collect())
    }
}

/// The latest of each series.
pub struct Overhead<'a>(Vec<(Aspect, usize, &'a Doubt)>);

impl Overhead<'_> {
    /// The heaviest of an aspect, from the step of this number on.
    pub fn since(&self, first: usize, aspects: &[Aspect]) -> Option<&Doubt> {
        let counting = self
            .0
            .iter()
            .filter(|(aspect, step, _)| *step >= first && aspects.contains(aspect));
        counting
            .max_by_key(|(_, step, doubt)| (doubt.reason.weight(), *step))
            .map(|(.., doubt)| *doubt)
    }

    /// `known`, with the doubts that came after it was set.
    pub fn on<T: Clone>(&self, known: &Known<T>, now: usize, aspects: &[Aspect]) -> Known<T> {
        known
            .seen_from(now)
            .doubted(self.since(known.step.map_or(0, |step| step + 1), aspects))
    }
}
