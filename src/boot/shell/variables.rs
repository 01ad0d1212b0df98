//! The shell's variables. One table serves all the shells under way, and a log of changes undoes those of a subshell.

use std::collections::HashMap;
use std::rc::Rc;

use super::arguments::UNKNOWN;
use crate::syntax::secret;

/// A longer value is not kept, so that one that doubles stays cheap.
const LONGEST_VALUE: usize = 16 << 10;

#[derive(Default)]
pub struct Variables {
    values: HashMap<Rc<str>, Variable>,
    changes: Vec<(Rc<str>, Option<Variable>)>,
    /// It counts the changes, so that each of the horizons is a point in time.
    clock: usize,
    horizons: Horizons,
}

#[derive(Clone, Copy, Default)]
pub struct Horizons {
    /// What was set before this is gone, or gone unless it is exported.
    environment: usize,
    process: usize,
    /// What was set before this may have been set again, and anything else may have been set.
    forgotten: Option<usize>,
    /// What is not set here may be set by a profile.
    is_open: bool,
    /// Under `set -a`.
    exports_all: bool,
}

#[derive(Clone)]
pub struct Variable {
    /// With `UNKNOWN` for each stretch that is not known. `None` once it is unset.
    value: Option<Rc<str>>,
    is_exported: bool,
    set_at: usize,
}

pub enum Lookup {
    Set(Rc<str>),
    Unset,
}

pub struct Mark(usize, Horizons);

impl Variables {
    fn visible(&self, name: &str) -> Option<&Variable> {
        let Horizons {
            environment,
            process,
            ..
        } = self.horizons;
        self.values
            .get(name)
            .filter(|own| own.set_at >= environment && (own.is_exported || own.set_at >= process))
    }

    pub fn get(&self, name: &str) -> Lookup {
        let own = self.visible(name);
        if (own.is_none() && self.horizons.is_open)
            || self
                .horizons
                .forgotten
                .is_some_and(|forgotten| own.is_none_or(|own| own.set_at < forgotten))
        {
            return Lookup::Set(UNKNOWN.to_string().into());
        }
        own.and_then(|own| own.value.clone())
            .map_or(Lookup::Unset, Lookup::Set)
    }

    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    /// A secret is not followed, so that no path or message can come to hold it.
    pub fn set(&mut self, name: &str, value: Option<&str>) {
        let is_kept = |value: &str| {
            value.is_empty()
                || (value.len() <= LONGEST_VALUE && !secret::may_name_a_secret(name.as_bytes()))
        };
        let value = value.map(|value| {
            if is_kept(value) {
                value.into()
            } else {
                UNKNOWN.to_string().into()
            }
        });
        let is_exported = value.is_some()
            && (self.horizons.exports_all || self.visible(name).is_some_and(|own| own.is_exported));
        let set_at = self.tick();
        self.restore(
            name,
            Some(Variable {
                value,
                is_exported,
                set_at,
            }),
        );
    }

    pub fn forget(&mut self, name: &str) {
        self.set(name, Some(UNKNOWN.encode_utf8(&mut [0; 1])));
    }

    pub fn forget_all(&mut self) {
        self.horizons.forgotten = Some(self.tick());
    }

    pub fn allow_any_other(&mut self) {
        self.horizons.is_open = true;
    }

    pub fn export_all(&mut self, is_on: bool) {
        self.horizons.exports_all = is_on;
    }

    pub fn export(&mut self, name: &str) {
        let own = self.visible(name).cloned().unwrap_or(Variable {
            value: None,
            is_exported: true,
            set_at: self.clock,
        });
        self.restore(
            name,
            Some(Variable {
                is_exported: true,
                ..own
            }),
        );
    }

    pub fn saved(&self, name: &str) -> Option<Variable> {
        self.values.get(name).cloned()
    }

    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        let name: Rc<str> = name.into();
        let old = match variable {
            Some(variable) => self.values.insert(name.clone(), variable),
            None => self.values.remove(&name),
        };
        self.changes.push((name, old));
    }

    /// A new program starts, which sees only what is exported.
    pub fn start_process(&mut self) {
        (self.horizons.process, self.horizons.exports_all) = (self.tick(), false);
    }

    pub fn clear_environment(&mut self) {
        let now = self.tick();
        self.horizons = Horizons {
            environment: now,
            process: now,
            ..Horizons::default()
        };
    }

    pub fn mark(&self) -> Mark {
        Mark(self.changes.len(), self.horizons)
    }

    /// Gives the names that were changed since.
    pub fn undo(&mut self, Mark(count, horizons): Mark) -> Vec<Rc<str>> {
        self.horizons = horizons;
        let mut names = Vec::new();
        for (name, old) in self.changes.drain(count..).rev() {
            match old {
                Some(old) => self.values.insert(name.clone(), old),
                None => self.values.remove(&name),
            };
            names.push(name);
        }
        names
    }

    /// The changes since may or may not have happened.
    pub fn doubt(&mut self, mark: Mark) {
        let has_forgotten = self.horizons.forgotten != mark.1.forgotten;
        let mut names = self.undo(mark);
        names.sort_unstable();
        names.dedup();
        for name in names {
            // It may have been exported too.
            self.forget(&name);
            self.export(&name);
        }
        if has_forgotten {
            self.forget_all();
        }
    }
}
