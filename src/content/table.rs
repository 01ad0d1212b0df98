//! The tables of names that readers keep beside them. A row is a kind of value, and then the names that take it.

/// Each name with its kind.
pub fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let lines = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    lines.flat_map(|(kind, names)| names.split(' ').map(move |name| (name, kind)))
}
