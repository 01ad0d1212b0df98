//! cloud-init's mergers. The type of the *old* value picks the merger; without one, the old value stays.
//!
//! - `dict`: new keys are added. A shared key is deleted by null under `allow_delete`, or taken whole under
//!   `replace`; otherwise mappings recurse, as do lists and strings under `recurse_*`, and the rest stays old.
//! - `list`: appends, prepends, keeps the old, or overwrites index by index and keeps the old length.
//! - `str`: takes the new value, or appends it.

use super::mergers::{Mergers, Options};
use super::shared_keys;
use crate::doc::{Entry, Node, Value};

/// A key that two parts set, of which only one value is left.
#[derive(Debug)]
pub struct Clash {
    pub earlier: Entry,
    pub later: Entry,
    pub later_won: bool,
}

/// Merges `new` into `old`. On an error cloud-init drops the whole part, and `old` is unchanged.
pub fn merge(old: &mut Node, new: &Node, mergers: &Mergers) -> Result<Vec<Clash>, &'static str> {
    let mut merger = Merger {
        mergers,
        clashes: Vec::new(),
    };
    merger.rehearse(old, new)?;
    merger.merge(old, new);
    Ok(merger.clashes)
}

struct Merger<'a> {
    mergers: &'a Mergers,
    clashes: Vec<Clash>,
}

/// What holds the two values that are merged.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Mapping,
    List,
}

fn recurses(options: Options, new: &Node, within: Within) -> bool {
    match new.value {
        Value::Map(_) => within == Within::Mapping || options.has("recurse_dict"),
        Value::List(_) => options.has("recurse_list") || options.has("recurse_array"),
        Value::Str(_) => options.has("recurse_str"),
        _ => false,
    }
}

fn extends(options: Options) -> bool {
    options.has("append") || options.has("prepend")
}

fn overwrites(options: Options) -> bool {
    !extends(options) && (options.has("replace") || !options.has("no_replace"))
}

/// What Python gets by iterating over a value.
fn spliced(node: &Node) -> Vec<Node> {
    match &node.value {
        Value::Str(text) => text
            .chars()
            .map(|character| Node::string(&node.span, &character.to_string()))
            .collect(),
        Value::Map(entries) => entries.iter().map(|entry| entry.key.clone()).collect(),
        _ => node.items().to_vec(),
    }
}

impl<'a> Merger<'a> {
    fn options_for(&self, old: &Node) -> Option<Options<'a>> {
        self.mergers.options(match old.value {
            Value::Map(_) => "dict",
            Value::List(_) => "list",
            Value::Str(_) => "str",
            _ => return None,
        })
    }

    /// Finds the errors first, so that the merge itself can work in place.
    fn rehearse(&self, old: &Node, new: &Node) -> Result<(), &'static str> {
        let Some(options) = self.options_for(old) else {
            return Ok(());
        };
        let pairs: Vec<(&Node, &Node)> = match &old.value {
            Value::Str(_) if options.has("append") && new.as_str().is_none() => {
                return Err("`str(append)` cannot add a list or mapping to a string");
            }
            Value::List(items) if overwrites(options) => items.iter().zip(new.items()).collect(),
            Value::Map(entries) if !options.has("replace") => {
                let shared = shared_keys(entries, new.entries())
                    .into_iter()
                    .zip(new.entries());
                shared
                    .filter_map(|(index, entry)| Some((&entries[index?].value, &entry.value)))
                    .collect()
            }
            _ => return Ok(()),
        };
        let within = if old.is_map() {
            Within::Mapping
        } else {
            Within::List
        };
        pairs
            .into_iter()
            .filter(|(_, new)| recurses(options, new, within))
            .try_for_each(|(old, new)| self.rehearse(old, new))
    }

    fn merge(&mut self, old: &mut Node, new: &Node) {
        let Some(options) = self.options_for(old) else {
            return;
        };
        match (&old.value, new.as_str()) {
            (Value::Map(_), _) => self.dict(old, new, options),
            (Value::Str(start), Some(end)) if options.has("append") => {
                old.value = Value::Str(format!("{start}{end}").into())
            }
            (Value::List(_), _) if new.is_list() || !overwrites(options) => {
                self.list(old, new, options)
            }
            _ => *old = new.clone(),
        }
    }

    fn list(&mut self, old: &mut Node, new: &Node, options: Options) {
        let Some(items) = old.items_mut() else { return };
        if options.has("append") {
            items.extend(spliced(new));
        } else if options.has("prepend") {
            items.splice(0..0, spliced(new));
        } else if overwrites(options) {
            for (old, new) in items.iter_mut().zip(new.items()) {
                if recurses(options, new, Within::List) {
                    self.merge(old, new)
                } else {
                    *old = new.clone()
                }
            }
        }
    }

    fn dict(&mut self, old: &mut Node, new: &Node, options: Options) {
        let Some(entries) = old.entries_mut() else {
            return;
        };
        let mut deleted = Vec::new();
        for (index, later) in shared_keys(entries, new.entries())
            .into_iter()
            .zip(new.entries())
        {
            let Some(index) = index else {
                entries.push(later.clone());
                continue;
            };
            let earlier = &mut entries[index];
            if later.value.is_null() && options.has("allow_delete") {
                deleted.push(index);
            } else if options.has("replace") {
                self.clashes.push(Clash {
                    earlier: std::mem::replace(earlier, later.clone()),
                    later: later.clone(),
                    later_won: true,
                });
            } else if let Some(inner) = self.options_for(&earlier.value)
                && recurses(options, &later.value, Within::Mapping)
            {
                if earlier.value.is_list() && !extends(inner) {
                    self.clashes.push(Clash {
                        earlier: earlier.clone(),
                        later: later.clone(),
                        later_won: overwrites(inner),
                    });
                }
                self.merge(&mut earlier.value, &later.value);
            } else {
                self.clashes.push(Clash {
                    earlier: earlier.clone(),
                    later: later.clone(),
                    later_won: false,
                });
            }
        }
        deleted.sort_unstable();
        deleted
            .into_iter()
            .rev()
            .for_each(|index| drop(entries.remove(index)));
    }
}
