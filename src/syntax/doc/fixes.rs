//! Fixes that need the tree to find their place.

use super::{Entry, Node};
use crate::diagnostic::Fix;

impl Node {
    /// The fix that sets a key of this mapping to a word or a number. See [`Fix::add_setting`].
    pub fn setting_fix(&self, key: &str, value: &str) -> Option<Fix> {
        if let Some(entry) = self.entry(key) {
            return is_written_scalar(entry)
                .then(|| Fix::swap(&entry.value.span, &entry.value.label(), value))?;
        }
        let beside = self
            .entries()
            .iter()
            .find(|entry| is_written_scalar(entry))?;
        Fix::add_setting(&beside.value.span, key, value)
    }
}

/// An entry that a translation or a merge has made has the place of something else.
fn is_written_scalar(Entry { key, value }: &Entry) -> bool {
    let is_scalar = !value.is_map() && !value.is_list() && !value.is_null() && !value.is_unknown();
    is_scalar
        && key.span.source.id() == value.span.source.id()
        && key.span.end() < value.span.start()
}
