//! Applies fixes to the bytes of one file, in the form that it was saved in.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::codec::text::SavedAs;
use crate::finding::Fix;

/// A fix's edits, each with the bytes that it replaces in the plain text.
fn located<'a>(fix: &'a Fix, text: &str, shift: usize) -> Option<Vec<(Range<usize>, &'a str)>> {
    let locate = |edit: &'a crate::finding::Edit| {
        let shift = if edit.is_in_saved_bytes { shift } else { 0 };
        let range = edit.range.start.checked_sub(shift)?..edit.range.end - shift;
        // The file may have changed since it was checked.
        (text.get(range.clone())? == edit.old).then_some((range, edit.text.as_str()))
    };
    fix.edits.iter().map(locate).collect()
}

/// The new bytes, or `None` if nothing changes. A fix that touches an earlier one waits for the next round.
pub fn apply(saved: &[u8], fixes: &[&Fix]) -> Option<Vec<u8>> {
    let form = SavedAs::of(saved);
    let plain = match form {
        Some(form) => form.to_plain_utf8(saved)?,
        None => saved.to_vec(),
    };
    let text = str::from_utf8(&plain).ok()?;
    let mut taken: BTreeMap<usize, (usize, &str)> = BTreeMap::new();
    for edits in fixes
        .iter()
        .filter_map(|fix| located(fix, text, saved.len().saturating_sub(plain.len())))
    {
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
    (mended != text).then(|| match form {
        Some(form) => form.save_like(saved, &mended),
        None => mended.into_bytes(),
    })
}
