//! The order of a set's members, and which of them are the same.

use std::collections::HashSet;

use super::value::{Data, Kind, Value};
use crate::source::limits::Budget;

/// The digits of a number that count for the order of objects and lists.
const HASHED_DIGITS: usize = 10;

/// Without repeats: text by its bytes, numbers by size, other values by their hash, and null last.
/// `None` where a member, or its place, is not known.
pub fn ordered(items: Vec<Value>, budget: &mut Budget) -> Option<Vec<Value>> {
    if items.len() < 2 {
        return Some(items);
    }
    let mut hashed = hashed_once(items, budget)?;
    if hashed
        .iter()
        .any(|(hash, item)| item.count() > 0 && !hash.is_terraforms)
    {
        return None;
    }
    hashed.sort_by(|(our_hash, ours), (their_hash, theirs)| {
        let by_value = || match (&ours.data, &theirs.data) {
            (Data::Number(ours), Data::Number(theirs)) => ours.compare(theirs),
            (Data::List(..) | Data::Map(..), _) => our_hash.text.cmp(&their_hash.text),
            _ => ours.text().bytes().cmp(theirs.text().bytes()),
        };
        ours.is_null().cmp(&theirs.is_null()).then_with(by_value)
    });
    Some(hashed.into_iter().map(|(_, item)| item).collect())
}

/// The first of each.
pub fn distinct(items: Vec<Value>, budget: &mut Budget) -> Option<Vec<Value>> {
    let hashed = hashed_once(items, budget)?;
    Some(hashed.into_iter().map(|(_, item)| item).collect())
}

/// Whether a set of these has them all and in this order, be they converted to text or not.
pub fn would_keep_order(items: &[Value]) -> bool {
    items.windows(2).all(|pair| {
        let (first, second) = (&pair[0], &pair[1]);
        let as_numbers = match (first.to_number(), second.to_number()) {
            (Ok(first), Ok(second)) => first.compare(&second).is_lt(),
            _ => true,
        };
        let texts = first.known_text().zip(second.known_text());
        as_numbers && texts.is_some_and(|(first, second)| first < second)
    })
}

fn hashed_once(items: Vec<Value>, budget: &mut Budget) -> Option<Vec<(Hash, Value)>> {
    let (mut seen, mut kept) = (HashSet::new(), Vec::new());
    for item in items {
        let mut hash = Hash {
            text: String::new(),
            is_terraforms: true,
        };
        hash.add(&item, budget)?;
        if seen.insert(hash.text.clone()) {
            kept.push((hash, item));
        }
    }
    Some(kept)
}

/// Text that tells values of one type apart.
struct Hash {
    text: String,
    /// It is the very text that Terraform sorts by.
    is_terraforms: bool,
}

impl Hash {
    fn add(&mut self, value: &Value, budget: &mut Budget) -> Option<()> {
        budget.spend_values(1).ok()?;
        match &value.data {
            Data::Null(_) => self.text.push('~'),
            Data::Bool(flag) => self.text.push(if *flag { 'T' } else { 'F' }),
            Data::Number(number) => {
                self.is_terraforms &= number.digits().len() <= HASHED_DIGITS;
                self.text += &number.general_form(HASHED_DIGITS as i64);
            }
            Data::Either(..) | Data::List(_, Kind::Unknown) => return None,
            Data::List(items, kind) => {
                let is_tuple = matches!(kind, Kind::Structural);
                self.text.push(if is_tuple { '<' } else { '[' });
                for item in items.iter() {
                    self.add(item, budget)?;
                    self.text.push(';');
                }
                self.text.push(if is_tuple { '>' } else { ']' });
            }
            Data::Map(members, kind) => {
                let is_object = matches!(kind, Kind::Structural);
                self.text.push(if is_object { '<' } else { '{' });
                for (key, (_, member)) in members.iter() {
                    if !is_object {
                        self.add_quoted(key, budget)?;
                        self.text.push(':');
                    }
                    self.add(member, budget)?;
                    self.text.push(';');
                }
                self.text.push(if is_object { '>' } else { '}' });
            }
            _ => self.add_quoted(&value.known_text()?, budget)?,
        }
        Some(())
    }

    fn add_quoted(&mut self, text: &str, budget: &mut Budget) -> Option<()> {
        budget.spend_bytes(text.len()).ok()?;
        // Go and Rust quote these alike.
        self.is_terraforms &= text.chars().all(|c| {
            matches!(c, ' '..='~' | '\n' | '\r' | '\t') || c.is_alphabetic() && c < '\u{300}'
        });
        self.text += &format!("{text:?}");
        Some(())
    }
}
