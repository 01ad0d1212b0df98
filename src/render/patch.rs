//! The changes of `--diff`, as a patch that `patch -p0` applies. It has to apply, so nothing in it is masked.

use similar::TextDiff;

use crate::fix::Change;

pub fn patch(change: &Change) -> String {
    let name = super::shown(&change.name);
    match (
        str::from_utf8(&change.before),
        str::from_utf8(&change.after),
    ) {
        (Ok(before), Ok(after)) if !before.contains('\0') => TextDiff::from_lines(before, after)
            .unified_diff()
            .header(&name, &name)
            .to_string(),
        _ => format!("Binary files {name} and {name} differ\n"),
    }
}
