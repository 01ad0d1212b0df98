//! Line diffs that compare the real text and show the masked one.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use crate::secret::Secrets;

const CONTEXT: usize = 3;
/// A diff that runs out of time is right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn edits<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + PATIENCE),
    )
}

pub fn unified(old: &str, new: &str, secrets: Secrets) -> Vec<String> {
    let shown = [old, new].map(|text| secrets.in_text(text));
    let [old, new, old_shown, new_shown] =
        [old, new, &shown[0], &shown[1]].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut lines = Vec::new();
    for group in similar::group_diff_ops(edits(&old, &new), CONTEXT) {
        lines.extend(group.first().map(|first| {
            format!(
                "@@ -{} +{} @@",
                first.old_range().start + 1,
                first.new_range().start + 1
            )
        }));
        for edit in group {
            let is_equal = edit.tag() == DiffTag::Equal;
            let removed = edit.old_range().filter_map(|index| {
                Some((if is_equal { ' ' } else { '-' }, old_shown.get(index)?))
            });
            let added = if is_equal { 0..0 } else { edit.new_range() };
            let added = added.filter_map(|index| Some(('+', new_shown.get(index)?)));
            for (sign, line) in removed.chain(added) {
                lines.push(format!("{sign}{}", line.strip_suffix('\n').unwrap_or(line)));
                lines.extend(
                    (!line.ends_with('\n') && !is_equal)
                        .then(|| "\\ no newline at the end".to_owned()),
                );
            }
        }
    }
    lines
}
