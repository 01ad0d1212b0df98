//! Applies fixes to the bytes of one file, in the form that it was saved in.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::finding::Fix;
use crate::source::Source;

/// A fix's edits, each with the bytes that it replaces in the plain text.
fn located<'a>(fix: &'a Fix, text: &str) -> Option<Vec<(Range<usize>, &'a str)>> {
    let locate = |edit: &'a crate::finding::Edit| {
        let range = edit.range.clone();
        // The file may have changed since it was checked.
        (text.get(range.clone())? == edit.old).then_some((range, edit.text.as_str()))
    };
    fix.edits.iter().map(locate).collect()
}

/// The new bytes, or `None` if nothing changes. A fix that touches an earlier one waits for the next round.
pub fn apply(saved: &[u8], fixes: &[&Fix]) -> Option<Vec<u8>> {
    let saved = Source::input("", saved);
    let plain = saved.plain()?;
    let text = plain.text()?;
    let mut taken: BTreeMap<usize, (usize, &str)> = BTreeMap::new();
    for edits in fixes.iter().filter_map(|fix| located(fix, text)) {
        let is_free = |range: &Range<usize>| {
            taken
                .range(..=range.end)
                .next_back()
                .is_none_or(|(_, (end, _))| *end < range.start)
        };
        if edits.iter().all(|(range, _)| is_free(range)) {
            taken.extend(
                edits
                    .into_iter()
                    .map(|(range, new)| (range.start, (range.end, new))),
            );
        }
    }
    let mut mended = String::with_capacity(text.len());
    let mut from = 0;
    for (start, (end, new)) in taken {
        mended += &text[from..start];
        mended += new;
        from = end;
    }
    mended += &text[from..];
    (mended != text).then(|| match saved.saved_as() {
        Some(form) => form.save(&mended),
        None => mended.into_bytes(),
    })
}
