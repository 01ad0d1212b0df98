//! Line diffs that compare the real text and show the masked one.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::syntax::secret::Mask;

pub const CONTEXT: usize = 3;
/// A diff that runs out of time is right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// The items in `old` give way to those in `new`. Either may be empty.
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn edits<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<Edit> {
    // The search costs the square of the edits, so it is spared the items that can match nothing.
    let ((old_places, old_shared), (new_places, new_shared)) = (shared(old, new), shared(new, old));
    let deadline = Some(Instant::now() + PATIENCE);
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old_shared, &new_shared, deadline);
    let matches = steps
        .iter()
        .filter(|step| step.tag() == DiffTag::Equal)
        .flat_map(|step| step.old_range().zip(step.new_range()))
        .map(|(in_old, in_new)| (old_places[in_old], new_places[in_new]));
    let (mut edits, mut old_start, mut new_start) = (Vec::new(), 0, 0);
    for (old_end, new_end) in matches.chain([(old.len(), new.len())]) {
        if (old_start, new_start) != (old_end, new_end) {
            edits.push(Edit {
                old: old_start..old_end,
                new: new_start..new_end,
            });
        }
        (old_start, new_start) = (old_end + 1, new_end + 1);
    }
    edits
}

/// The items that `other` has too, and their places.
fn shared<'a, T: Eq + Hash>(items: &'a [T], other: &[T]) -> (Vec<usize>, Vec<&'a T>) {
    let other: HashSet<&T> = other.iter().collect();
    items
        .iter()
        .enumerate()
        .filter(|(_, item)| other.contains(item))
        .unzip()
}

/// Edits that are near each other, with the lines around them.
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub lines: Vec<Line>,
}

/// A line by its index, which is in the new text only for one that is added.
#[derive(Clone, Copy)]
pub enum Line {
    Kept(usize),
    Removed(usize),
    Added(usize),
}

impl Line {
    /// Its sign and its text.
    pub fn in_texts<'a>(self, old: &[&'a str], new: &[&'a str]) -> Option<(char, &'a str)> {
        Some(match self {
            Self::Kept(index) => (' ', old.get(index)?),
            Self::Removed(index) => ('-', old.get(index)?),
            Self::Added(index) => ('+', new.get(index)?),
        })
    }
}

/// Each line keeps its line end.
pub fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub fn hunks(old: &[&str], new: &[&str], context: usize) -> Vec<Hunk> {
    edits(old, new)
        .chunk_by(|edit, next| next.old.start - edit.old.end <= 2 * context)
        .map(|group| hunk(group, old.len(), context))
        .collect()
}

fn hunk(group: &[Edit], old_length: usize, context: usize) -> Hunk {
    let (first, last) = (&group[0], &group[group.len() - 1]);
    let before = context.min(first.old.start);
    let after = context.min(old_length - last.old.end);
    let old = first.old.start - before..last.old.end + after;
    let new = first.new.start - before..last.new.end + after;
    let mut lines = Vec::new();
    let mut next_kept = old.start;
    for edit in group {
        lines.extend((next_kept..edit.old.start).map(Line::Kept));
        lines.extend(edit.old.clone().map(Line::Removed));
        lines.extend(edit.new.clone().map(Line::Added));
        next_kept = edit.old.end;
    }
    lines.extend((next_kept..old.end).map(Line::Kept));
    Hunk { old, new, lines }
}

pub fn unified(old: &str, new: &str, mask: &Mask) -> Vec<String> {
    let shown = [old, new].map(|text| mask.text(text));
    let (old_shown, new_shown) = (split(&shown[0]), split(&shown[1]));
    let mut lines = Vec::new();
    for hunk in hunks(&split(old), &split(new), CONTEXT) {
        lines.push(format!(
            "@@ -{} +{} @@",
            hunk.old.start + 1,
            hunk.new.start + 1
        ));
        for (sign, text) in hunk
            .lines
            .iter()
            .filter_map(|line| line.in_texts(&old_shown, &new_shown))
        {
            lines.push(format!("{sign}{}", text.strip_suffix('\n').unwrap_or(text)));
            if !text.ends_with('\n') && sign != ' ' {
                lines.push("\\ no newline at the end".into());
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hunks_turn_the_old_text_into_the_new() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let old: Vec<&str> = (0..random.usize(..40))
                .map(|_| ["a", "b", "c"][random.usize(..3)])
                .collect();
            let mut new = old.clone();
            for _ in 0..random.usize(..4) {
                let at = random.usize(..=new.len());
                let end = (at + random.usize(..3)).min(new.len());
                new.splice(at..end, ["a", "d"][..random.usize(..3)].to_vec());
            }
            let (mut patched, mut copied) = (Vec::new(), 0);
            for hunk in hunks(&old, &new, random.usize(..4)) {
                patched.extend(&old[copied..hunk.old.start]);
                assert_eq!(patched.len(), hunk.new.start);
                let lines = hunk
                    .lines
                    .iter()
                    .filter_map(|line| line.in_texts(&old, &new));
                patched.extend(lines.filter(|(sign, _)| *sign != '-').map(|(_, text)| text));
                assert_eq!(patched.len(), hunk.new.end);
                copied = hunk.old.end;
            }
            patched.extend(&old[copied..]);
            assert_eq!(patched, new, "{old:?}");
        }
    }
}
