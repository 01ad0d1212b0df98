//! Applies fixes to the bytes of one file, in the form that it was saved in.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use crate::ops::finding::Fix;
use crate::source::{Source, Src};

pub struct Edited {
    pub bytes: Vec<u8>,
    /// For each fix, whether it was applied. One that touches an earlier one has to wait.
    pub applied: Vec<bool>,
    /// The lines that changed, in order, as they were numbered before and as they are now.
    pub old_lines: Vec<RangeInclusive<usize>>,
    pub new_lines: Vec<RangeInclusive<usize>>,
}

/// `None` if the file is no longer the text that was checked.
pub fn apply(saved: &[u8], fixes: &[&Fix]) -> Option<Edited> {
    let saved = Source::input("", saved);
    let plain = saved.plain()?;
    let text = plain.text()?;
    let mut taken: BTreeMap<usize, (usize, &str)> = BTreeMap::new();
    let mut applied = Vec::new();
    for fix in fixes {
        let mut edits = fix.edits.iter();
        if edits.any(|edit| text.get(edit.range.clone()) != Some(&edit.old)) {
            return None;
        }
        // Two findings may have one cure.
        let is_free = |range: &Range<usize>, new: &str| {
            let nearest = taken.range(..=range.end).next_back();
            nearest.is_none_or(|(start, &(end, other))| {
                end < range.start || (*start..end, other) == (range.clone(), new)
            })
        };
        let fits = fix
            .edits
            .iter()
            .all(|edit| is_free(&edit.range, &edit.text));
        if fits {
            let edits = fix.edits.iter();
            taken.extend(edits.map(|edit| (edit.range.start, (edit.range.end, &edit.text[..]))));
        }
        applied.push(fits);
    }

    let (mut mended, mut from, mut written) = (String::new(), 0, Vec::new());
    for (&start, &(end, new)) in &taken {
        mended += &text[from..start];
        let is_line_removed = new.is_empty() && text[start..end].ends_with('\n');
        if !is_line_removed {
            written.push(mended.len()..mended.len() + new.len() + 1);
        }
        mended += new;
        from = end;
    }
    mended += &text[from..];
    let after = Source::input("", &mended[..]);
    Some(Edited {
        applied,
        old_lines: taken
            .iter()
            .map(|(start, (end, _))| lines(&plain, *start..*end))
            .collect(),
        new_lines: written
            .into_iter()
            .map(|range| lines(&after, range))
            .collect(),
        bytes: saved
            .saved_as()
            .map_or(mended.clone().into_bytes(), |form| form.save(&mended)),
    })
}

fn lines(source: &Src, range: Range<usize>) -> RangeInclusive<usize> {
    let last = range.end.saturating_sub(1).clamp(range.start, source.len());
    source.position(range.start).0..=source.position(last).0
}
