//! The units that systemd says have failed, with what their programs printed.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::lines::tells_of_an_error;
use super::{Line, MOST_TROUBLES, between};

/// Of the lines that any program printed before a unit failed.
const MOST_PRINTED: usize = 100;
const MOST_SAID: usize = 8;
const KINDS: [&str; 8] = [
    ".service",
    ".mount",
    ".timer",
    ".socket",
    ".path",
    ".swap",
    ".automount",
    ".target",
];

pub struct FailedUnit {
    pub name: String,
    /// What systemd says of it, in order.
    pub said: Vec<Line>,
    /// A journal does not say whose these are.
    pub output: Vec<Line>,
    has_failed: bool,
}

/// A console shows these without a prefix.
pub fn is_its_own(text: &str) -> bool {
    [
        "[FAILED] ",
        "[DEPEND] ",
        "[ TIME ] ",
        "[  OK  ] ",
        "[ SKIP ] ",
    ]
    .iter()
    .any(|mark| text.starts_with(mark))
}

fn unit_at_start(text: &str) -> Option<&str> {
    let name = text
        .split([' ', ':'])
        .next()?
        .trim_end_matches('.')
        .rsplit('/')
        .next()?;
    KINDS
        .iter()
        .any(|kind| name.ends_with(kind))
        .then_some(name)
}

/// The unit that a line tells against, and whether it is then sure not to run.
fn verdict(text: &str) -> Option<(&str, bool)> {
    const FAILURES: [&str; 7] = [
        "Invalid section header",
        "Failed with result",
        "Refusing",
        "fatal error",
        "bad unit file",
        "deleted to break ordering cycle",
        "Unit entered failed state",
    ];
    if let Some((_, rest)) = [
        "Failed to start ",
        "Failed to mount ",
        "Failed to listen on ",
        "Failed to activate swap ",
        "Dependency failed for ",
    ]
    .iter()
    .find_map(|start| text.split_once(start))
        && let Some(name) = unit_at_start(rest)
    {
        return Some((name, true));
    }
    let name = between(text, ": Job ", "/start deleted").or_else(|| unit_at_start(text))?;
    let has_failed = FAILURES.iter().any(|words| text.contains(words));
    (has_failed || tells_of_an_error(text) || text.contains("exited, code="))
        .then_some((name, has_failed))
}

#[derive(Default)]
pub struct Reader {
    units: IndexMap<String, FailedUnit>,
    printed: VecDeque<Line>,
}

impl Reader {
    pub fn printed(&mut self, line: Line) {
        if self.printed.len() == MOST_PRINTED {
            self.printed.pop_front();
        }
        self.printed.push_back(line);
    }

    pub fn read(&mut self, line: Line) {
        // It has been started again, and has done its work.
        if let Some(name) = ["Finished ", "Mounted "]
            .iter()
            .find_map(|start| unit_at_start(line.text.split_once(start)?.1))
        {
            self.units.shift_remove(name);
            return;
        }
        let Some((name, has_failed)) = verdict(&line.text)
            .filter(|(name, _)| self.units.len() < MOST_TROUBLES || self.units.contains_key(*name))
        else {
            return;
        };
        let unit = self.units.entry(name.into()).or_insert_with(|| FailedUnit {
            name: name.into(),
            said: Vec::new(),
            output: Vec::new(),
            has_failed: false,
        });
        if has_failed && !unit.has_failed {
            (unit.has_failed, unit.output) = (true, self.printed.iter().cloned().collect());
        }
        if unit.said.len() < MOST_SAID {
            unit.said.push(line);
        }
    }

    pub fn finish(self) -> impl Iterator<Item = FailedUnit> {
        self.units.into_values().filter(|unit| unit.has_failed)
    }
}
