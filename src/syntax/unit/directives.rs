//! Which sections a unit has, and which directives each takes.

use std::sync::LazyLock;

use crate::diagnostic::wording;
use crate::syntax::table;

const TABLE: &str = include_str!("directives.txt");
const UNITS: [&str; 9] = [
    "Service",
    "Socket",
    "Mount",
    "Automount",
    "Swap",
    "Timer",
    "Path",
    "Slice",
    "Scope",
];
const QUADLETS: [&str; 8] = [
    "Container",
    "Pod",
    "Kube",
    "Network",
    "Volume",
    "Build",
    "Image",
    "Artifact",
];

fn own_section(kind: &str, all: &[&'static str]) -> Option<&'static str> {
    let is_it = |section: &&str| {
        section
            .bytes()
            .map(|byte| byte.to_ascii_lowercase())
            .eq(kind.bytes())
    };
    all.iter().copied().find(is_it)
}

pub fn is_unit(kind: &str) -> bool {
    kind == "target" || own_section(kind, &UNITS).is_some()
}

pub fn is_quadlet(kind: &str) -> bool {
    own_section(kind, &QUADLETS).is_some()
}

pub fn sections_of(kind: &str) -> Vec<&'static str> {
    let own = match own_section(kind, &QUADLETS) {
        Some(section) => vec![section, "Service", "Quadlet"],
        None => Vec::from_iter(own_section(kind, &UNITS)),
    };
    [vec!["Unit"], own, vec!["Install"]].concat()
}

/// The rows of the table that hold for a section.
fn groups(section: &str) -> impl Iterator<Item = &'static str> {
    static BY_HEADING: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        TABLE
            .split("\n[")
            .skip(1)
            .filter_map(|group| group.split_once("]\n"))
            .collect()
    });
    BY_HEADING
        .iter()
        .filter(move |(sections, _)| sections.split(' ').any(|listed| listed == section))
        .map(|(_, rows)| *rows)
}

/// The kind of value that a directive takes.
pub fn kind_of(section: &str, name: &str) -> Option<&'static str> {
    groups(section).find_map(|rows| table::kind_of(rows, name))
}

pub fn nearest(section: &str, name: &str) -> Option<&'static str> {
    wording::nearest(
        name,
        groups(section).flat_map(table::rows).map(|(name, _)| name),
    )
}
