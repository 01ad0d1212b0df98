//! The changes of `--diff`, as a patch that `patch -p0` applies.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::ops::diff::lines::{self, Hunk};
use crate::ops::fix::Change;
use crate::syntax::secret::MASK;

pub fn patch(change: &Change) -> String {
    let name = super::shown(&change.name);
    match (
        str::from_utf8(&change.before),
        str::from_utf8(&change.after),
    ) {
        (Ok(before), Ok(after)) if !before.contains('\0') => {
            format!(
                "--- {name}\n+++ {name}\n{}",
                hunks(before, after, &change.secret_lines)
            )
        }
        _ => format!("Binary files {name} and {name} differ\n"),
    }
}

fn hunks(before: &str, after: &str, secret_lines: &BTreeSet<usize>) -> String {
    let (old, new) = (lines::split(before), lines::split(after));
    let has_secret = |hunk: &Hunk| {
        secret_lines
            .range(hunk.old.start + 1..hunk.old.end + 1)
            .next()
            .is_some()
    };
    let mut hunks = lines::hunks(&old, &new, lines::CONTEXT);
    // A patch applies without context too.
    if hunks.iter().any(has_secret) {
        hunks = lines::hunks(&old, &new, 0);
    }
    let mut patch = String::new();
    for hunk in hunks {
        patch += &format!("@@ -{} +{} @@\n", extent(&hunk.old), extent(&hunk.new));
        for (sign, text) in hunk
            .lines
            .iter()
            .filter_map(|line| line.in_texts(&old, &new))
        {
            patch.push(sign);
            if has_secret(&hunk) {
                patch += &format!("{MASK}\n");
                continue;
            }
            patch += text;
            if !text.ends_with('\n') {
                patch += "\n\\ No newline at end of file\n";
            }
        }
    }
    patch
}

/// An empty range is named by the line before it.
fn extent(lines: &Range<usize>) -> String {
    let first = lines.start + usize::from(!lines.is_empty());
    format!("{first},{}", lines.len())
}
