//! One fact about the machine, and its history.

use std::collections::BTreeMap;

use crate::boot::model::{Doubt, Doubts, Weight};
use crate::boot::step::Step;

#[derive(Debug, Clone)]
pub struct Known<T> {
    pub value: Option<T>,
    /// The number of the step that set it. `None` is the image.
    pub step: Option<usize>,
    pub doubts: Doubts,
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self {
            value: None,
            step: None,
            doubts: Doubts::default(),
        }
    }
}

impl<T> Known<T> {
    pub fn weight(&self) -> Weight {
        self.doubts.weight()
    }

    pub fn doubted(self, doubt: Option<&Doubt>) -> Self {
        Self {
            doubts: self.doubts.and(doubt),
            ..self
        }
    }

    /// Another side of the same fact.
    pub fn map<U>(&self, read: impl FnOnce(&T) -> Option<U>) -> Known<U> {
        Known {
            value: self.value.as_ref().and_then(read),
            step: self.step,
            doubts: self.doubts.clone(),
        }
    }
}

impl<T: Clone> Known<T> {
    pub fn of_image(value: Option<T>) -> Self {
        Self {
            value,
            ..Self::default()
        }
    }

    pub fn on_usual_images(value: T) -> Self {
        Self::of_image(Some(value)).doubted(Some(&Doubt::of_image()))
    }

    pub fn set_by(step: &Step, value: Option<T>) -> Self {
        Self {
            value,
            step: Some(step.number),
            doubts: step.doubts.clone(),
        }
    }

    /// Its value, unless a heavier doubt than this is on it.
    pub fn granting(&self, weight: Weight) -> Option<&T> {
        self.value.as_ref().filter(|_| self.weight() <= weight)
    }

    pub fn sure(&self) -> Option<&T> {
        self.granting(Weight::None)
    }

    pub(super) fn seen_from(&self, now: usize) -> Self {
        Self {
            doubts: self.doubts.seen_from(now),
            ..self.clone()
        }
    }

    /// What `step` makes of it. That is no surer than it was.
    pub(super) fn then<U: Clone>(
        &self,
        step: &Step,
        change: impl FnOnce(&T) -> Option<U>,
    ) -> Known<U> {
        Known::set_by(step, self.value.as_ref().and_then(change)).doubted(self.doubts.heaviest())
    }

    /// A step that may not run casts no doubt on a value that it would leave as it is.
    pub(super) fn set(&mut self, step: &Step, value: Option<T>)
    where
        T: PartialEq,
    {
        if self.value != value || self.doubts.final_weight() >= step.doubts.final_weight() {
            *self = Self::set_by(step, value);
        }
    }
}

/// By name, each version with the number of the step that made it.
pub struct Histories<T>(BTreeMap<String, Vec<(usize, T)>>);

impl<T> Default for Histories<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

fn before<T>(versions: &[(usize, T)], now: usize) -> Option<&T> {
    let count = versions.partition_point(|(step, _)| *step < now);
    versions[..count].last().map(|(_, version)| version)
}

impl<T> Histories<T> {
    pub fn before(&self, name: &str, now: usize) -> Option<&T> {
        before(self.0.get(name)?, now)
    }

    pub fn put(&mut self, name: &str, step: &Step, version: T) {
        match self.0.get_mut(name) {
            Some(versions) => {
                // Nobody can ask for a moment within a step.
                versions.pop_if(|(last, _)| *last == step.number);
                versions.push((step.number, version));
            }
            None => drop(self.0.insert(name.into(), vec![(step.number, version)])),
        }
    }

    /// In order, the names that start so.
    pub fn starting_with<'a>(
        &'a self,
        start: &'a str,
        now: usize,
    ) -> impl Iterator<Item = (&'a str, &'a T)> {
        let from = (std::ops::Bound::Included(start), std::ops::Bound::Unbounded);
        let named = self
            .0
            .range::<str, _>(from)
            .take_while(move |(name, _)| name.starts_with(start));
        named.filter_map(move |(name, versions)| Some((name.as_str(), before(versions, now)?)))
    }
}
