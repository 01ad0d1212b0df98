//! The changes of `--diff`, as a patch that `patch -p0` applies. It has to apply, so nothing in it is masked.

use std::ops::Range;

use crate::diff::lines;
use crate::fix::Change;

pub fn patch(change: &Change) -> String {
    let name = super::shown(&change.name);
    match (
        str::from_utf8(&change.before),
        str::from_utf8(&change.after),
    ) {
        (Ok(before), Ok(after)) if !before.contains('\0') => {
            format!("--- {name}\n+++ {name}\n{}", hunks(before, after))
        }
        _ => format!("Binary files {name} and {name} differ\n"),
    }
}

fn hunks(before: &str, after: &str) -> String {
    let (old, new) = (lines::split(before), lines::split(after));
    let mut patch = String::new();
    for hunk in lines::hunks(&old, &new) {
        patch += &format!("@@ -{} +{} @@\n", extent(&hunk.old), extent(&hunk.new));
        for (sign, text) in hunk
            .lines
            .iter()
            .filter_map(|line| line.in_texts(&old, &new))
        {
            patch.push(sign);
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
