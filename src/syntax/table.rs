//! The tables of names that readers keep beside them. A row is a kind of value, and then the names that take it.

use crate::syntax::codec::text;

/// Each name with its kind.
pub fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let lines = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    lines.flat_map(|(kind, names)| names.split(' ').map(move |name| (name, kind)))
}

/// The kind of the first row that has this name, in a table without comments.
pub fn kind_of(table: &'static str, name: &str) -> Option<&'static str> {
    if !table.contains(name) {
        return None;
    }
    text::word_positions(table, name).find_map(|at| {
        let row = table[..at].rsplit('\n').next()?;
        Some(row.split_once(' ')?.0)
    })
}
