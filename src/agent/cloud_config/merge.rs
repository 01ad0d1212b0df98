//! cloud-init's mergers. The type of the *old* value picks the merger; without one, the old value stays.
//!
//! - `dict`: new keys are added. A shared key is deleted by null under `allow_delete`, or taken whole under
//!   `replace`; otherwise mappings recurse, as do lists and strings under `recurse_*`, and the rest stays old.
//! - `list`: appends, prepends, keeps the old, or overwrites index by index and keeps the old length.
//! - `str`: takes the new value, or appends it.

use super::merge_target::MergeTarget;
use super::mergers::{Mergers, Options};
use crate::syntax::doc::{Entry, Node, Value};

/// A key that two parts set, of which only one value is left.
#[derive(Debug)]
pub struct Clash {
    pub earlier: Entry,
    pub later: Entry,
    pub later_won: bool,
}

/// Merges `new` into `old`. On an error cloud-init drops the whole part, and `old` is unchanged.
pub fn merge(
    old: &mut MergeTarget,
    new: &Node,
    mergers: &Mergers,
) -> Result<Vec<Clash>, &'static str> {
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

fn options_for<'a>(mergers: &'a Mergers, old: &Node) -> Option<Options<'a>> {
    mergers.options(match old.value {
        Value::Map(_) => "dict",
        Value::List(_) => "list",
        Value::Str(_) => "str",
        _ => return None,
    })
}

impl Merger<'_> {
    /// Finds the errors first, so that the merge itself can work in place.
    fn rehearse(&self, old: &mut MergeTarget, new: &Node) -> Result<(), &'static str> {
        let Some(options) = options_for(self.mergers, old.first()) else {
            return Ok(());
        };
        if old.first().as_str().is_some() && options.has("append") && new.as_str().is_none() {
            return Err("`str(append)` cannot add a list or mapping to a string");
        }
        if overwrites(options)
            && let Some(items) = old.items()
        {
            for (old, new) in items.iter_mut().zip(new.items()) {
                if recurses(options, new, Within::List) {
                    self.rehearse(old, new)?;
                }
            }
        }
        if !options.has("replace")
            && let Some(members) = old.members()
        {
            for later in new.entries() {
                if recurses(options, &later.value, Within::Mapping)
                    && let Some(earlier) = members.get_mut(&later.key.identity())
                {
                    self.rehearse(&mut earlier.value, &later.value)?;
                }
            }
        }
        Ok(())
    }

    fn merge(&mut self, old: &mut MergeTarget, new: &Node) {
        let Some(options) = options_for(self.mergers, old.first()) else {
            return;
        };
        if old.first().is_map() {
            self.dict(old, new, options);
        } else if old.first().is_list() && (new.is_list() || !overwrites(options)) {
            self.list(old, new, options);
        } else if options.has("append")
            && let (Some(text), Some(end)) = (old.text(), new.as_str())
        {
            text.push_str(end);
        } else {
            *old = new.into();
        }
    }

    fn list(&mut self, old: &mut MergeTarget, new: &Node, options: Options) {
        let Some(items) = old.items() else { return };
        if options.has("append") {
            items.extend(spliced(new).iter().map(MergeTarget::from));
        } else if options.has("prepend") {
            for item in spliced(new).iter().rev() {
                items.push_front(item.into());
            }
        } else if overwrites(options) {
            for (old, new) in items.iter_mut().zip(new.items()) {
                if recurses(options, new, Within::List) {
                    self.merge(old, new)
                } else {
                    *old = new.into()
                }
            }
        }
    }

    fn dict(&mut self, old: &mut MergeTarget, new: &Node, options: Options) {
        let Some(members) = old.members() else { return };
        for later in new.entries() {
            let key = later.key.identity();
            let Some(earlier) = members.get_mut(&key) else {
                members.insert(key, later.into());
                continue;
            };
            let mut clash = |earlier, later_won| {
                self.clashes.push(Clash {
                    earlier,
                    later: later.clone(),
                    later_won,
                })
            };
            let inner = options_for(self.mergers, earlier.value.first());
            if later.value.is_null() && options.has("allow_delete") {
                // cloud-init sorts the keys afterwards, so their order is free.
                members.swap_remove(&key);
            } else if options.has("replace") {
                clash(std::mem::replace(earlier, later.into()).to_entry(), true);
            } else if let Some(inner) = inner
                && recurses(options, &later.value, Within::Mapping)
            {
                if earlier.value.first().is_list() && !extends(inner) {
                    clash(earlier.as_first_set(), overwrites(inner));
                }
                self.merge(&mut earlier.value, &later.value);
            } else {
                clash(earlier.as_first_set(), false);
            }
        }
    }
}
