//! The lines of a unit file.

use std::ops::Range;

use crate::syntax::fault::{Fault, range_in};

#[derive(Default)]
pub struct UnitFile<'a> {
    pub sections: Vec<(&'a str, Range<usize>)>,
    pub assignments: Vec<Assignment<'a>>,
    pub stray_lines: Vec<Stray>,
}

pub struct Assignment<'a> {
    pub section: &'a str,
    pub name: &'a str,
    name_start: usize,
    /// With blanks for each line break and comment inside it, so that its offsets are those of the file.
    pub value: String,
    pub value_start: usize,
}

pub enum Stray {
    BrokenHeader(Range<usize>),
    BeforeAnySection(Range<usize>),
    NoAssignment(Range<usize>),
}

impl Stray {
    pub fn fault(&self) -> Fault {
        match self {
            Self::BrokenHeader(range) => Fault::new(
                range.clone(),
                "this is no section header, so systemd refuses the unit",
                "write it like `[Service]`, alone on its line",
            ),
            Self::BeforeAnySection(range) => Fault::new(
                range.clone(),
                "this stands before any section, so systemd ignores it",
                "put a header such as `[Service]` above it",
            ),
            Self::NoAssignment(range) => Fault::new(
                range.clone(),
                "this line is no `Name=value`, so systemd ignores it",
                "end the line before it with `\\`, or start a comment with `#`",
            ),
        }
    }
}

impl Assignment<'_> {
    pub fn name_range(&self) -> Range<usize> {
        self.name_start..self.name_start + self.name.len()
    }

    /// The place in the file of a slice of the value.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(&self.value, part);
        self.value_start + within.start..self.value_start + within.end
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', ';'])
}

fn is_continued(line: &str) -> bool {
    line.trim_end_matches(['\n', '\r'])
        .bytes()
        .rev()
        .take_while(|&byte| byte == b'\\')
        .count()
        % 2
        == 1
}

impl<'a> UnitFile<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut file = Self::default();
        let mut lines = text.split_inclusive('\n');
        while let Some(first) = lines.next() {
            let line = first.trim();
            if line.is_empty() || is_comment(line) {
                continue;
            }
            let (range, joined) = (range_in(text, line), join(first, &mut lines));
            match (
                line.strip_prefix('['),
                file.sections.last(),
                first.split_once('='),
            ) {
                (Some(rest), ..) => match rest.strip_suffix(']') {
                    Some(name) => file.sections.push((name, range_in(text, name))),
                    None => {
                        file.stray_lines.push(Stray::BrokenHeader(range));
                        return file;
                    }
                },
                (_, None, _) if file.stray_lines.is_empty() => {
                    file.stray_lines.push(Stray::BeforeAnySection(range))
                }
                (_, None, _) => {}
                (_, Some((section, _)), Some((name, _))) => {
                    let value = joined[name.len() + 1..].trim();
                    let value_start = range_in(text, first).start + range_in(&joined, value).start;
                    let name = name.trim();
                    file.assignments.push(Assignment {
                        section,
                        name,
                        name_start: range_in(text, name).start,
                        value: value.into(),
                        value_start,
                    });
                }
                _ => file.stray_lines.push(Stray::NoAssignment(range)),
            }
        }
        file
    }

    pub fn all<'s>(
        &'s self,
        section: &'s str,
        name: &'s str,
    ) -> impl Iterator<Item = &'s Assignment<'a>> {
        self.assignments
            .iter()
            .filter(move |line| line.section == section && line.name == name)
    }
}

/// A line together with those that continue it.
fn join<'a>(first: &str, rest: &mut impl Iterator<Item = &'a str>) -> String {
    let mut joined = first.to_owned();
    let mut goes_on = is_continued(first);
    while goes_on {
        let backslash = joined.rfind('\\').unwrap_or_default();
        joined.replace_range(backslash.., &" ".repeat(joined.len() - backslash));
        goes_on = false;
        for line in rest.by_ref() {
            if !is_comment(line) {
                joined += line;
                goes_on = is_continued(line);
                break;
            }
            joined += &" ".repeat(line.len());
        }
    }
    joined
}

/// `None` where systemd's releases might read the result differently.
pub fn without_comments(text: &str) -> Option<String> {
    let (mut kept, mut goes_on) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        match (goes_on, is_comment(line)) {
            (true, true) => return None,
            (false, true) if is_continued(line) => return None,
            // The blanks may stand inside quotes.
            (true, false) => kept += line,
            (false, false) => kept += line.trim_start(),
            (false, true) => {}
        }
        goes_on = is_continued(line);
    }
    // An empty unit is a masked one.
    (!kept.is_empty()).then_some(kept)
}
