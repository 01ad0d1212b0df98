//! Where an expression stands, which says what its names mean.

use std::rc::Rc;

use crate::discover::terraform::block::Block;
use crate::discover::terraform::memo::Memo;
use crate::discover::terraform::module::Module;
use crate::discover::terraform::value::Value;

/// A module as the root, or as one call makes it.
pub struct Instance<'a> {
    pub module: Rc<Module>,
    /// From the folder of the file that is being checked.
    pub folder: String,
    /// The block that calls this module, and its scope.
    pub caller: Option<(&'a Block, &'a Scope<'a>)>,
    pub memo: Rc<Memo>,
}

impl Instance<'_> {
    /// How many calls lead to it.
    pub fn depth(&self) -> usize {
        let outer = self.caller.and_then(|(_, outer)| outer.instance);
        outer.map_or(0, |outer| outer.depth() + 1)
    }
}

#[derive(Clone, Default)]
pub struct Scope<'a> {
    /// `None` in a template file, which sees only its own variables.
    pub instance: Option<&'a Instance<'a>>,
    /// The block that `each` belongs to, and the key of its instance if one was named.
    pub block: Option<&'a Block>,
    pub key: Option<String>,
    pub names: Vec<(String, Value)>,
}

impl<'a> Scope<'a> {
    pub fn of(instance: &'a Instance<'a>) -> Self {
        Self {
            instance: Some(instance),
            ..Self::default()
        }
    }

    pub fn inside(&self, block: &'a Block) -> Self {
        Self {
            block: Some(block),
            ..self.clone()
        }
    }

    /// With the one or two names of a `for`.
    pub fn with(&self, names: &[String], (key, value): (Value, Value)) -> Self {
        let mut inner = self.clone();
        inner
            .names
            .extend(names.iter().rev().cloned().zip([value, key]));
        inner
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.names.iter().rfind(|(known, _)| known == name);
        found.map(|(_, value)| value)
    }

    pub fn is_called(&self) -> bool {
        self.instance
            .is_some_and(|instance| instance.caller.is_some())
    }
}
