//! What scripts have printed: the lines that show how far they came, and the complaints among the rest.

use std::collections::HashSet;
use std::ops::Range;

use super::blame::Suspect;
use super::commands::{Commands, Run};
use crate::boot::Boot;
use crate::syntax::log::{Line, tells_of_an_error};

/// The last ones are looked at.
pub const MOST_COMPLAINTS: usize = 300;
/// Of the commands of one name, a trace is held against this many.
const MOST_COMPARED: usize = 32;

/// A line that shows a command to have been reached.
pub struct Mark {
    /// Its place in the output.
    pub at: usize,
    pub command: usize,
    /// `set -x` printed it.
    pub is_trace: bool,
}

pub struct Complaint {
    pub at: usize,
    pub line: Line,
    pub suspect: Suspect,
    /// `None` for a line that the replay has no command on.
    pub command: Option<usize>,
    /// The place among the boot's scripts of the one that it names.
    pub script: Option<usize>,
    pub ends_program: bool,
    pub is_error: bool,
}

pub struct Output<'a> {
    pub boot: &'a Boot,
    pub commands: &'a Commands<'a>,
    pub lines: Vec<&'a Line>,
    /// The logs say that a script ended with an error.
    pub has_failed: bool,
    pub marks: Vec<Mark>,
    pub complaints: Vec<Complaint>,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "'\"‘’“”`,;:()[]{}=".contains(c));
    pieces
        .map(|piece| piece.trim_end_matches(['.', '/']))
        .filter(|piece| !piece.is_empty())
}

impl<'a> Output<'a> {
    /// Each line comes with the commands that were due while it was printed.
    pub fn read(
        boot: &'a Boot,
        commands: &'a Commands<'a>,
        lines: &[(&'a Line, Range<usize>)],
        has_failed: bool,
    ) -> Self {
        let mut output = Self {
            boot,
            commands,
            lines: lines.iter().map(|(line, _)| *line).collect(),
            has_failed,
            marks: Vec::new(),
            complaints: Vec::new(),
        };
        let mut others = Vec::new();
        for (at, (line, due)) in lines.iter().enumerate() {
            match output.mark(at, &line.text, due) {
                Some(mark) => output.marks.push(mark),
                None if line.text.starts_with('+') => {}
                None => others.push(at),
            }
        }
        let mut seen = HashSet::new();
        let is_telling = |&at: &usize| {
            let text = &lines[at].0.text;
            (tells_of_an_error(text)
                || at + 3 >= lines.len()
                || text.contains(": ") && output.has_speaker(text)
                || text.starts_with("  File \""))
                && seen.insert(text)
        };
        let mut telling = Vec::from_iter(
            others
                .into_iter()
                .rev()
                .filter(is_telling)
                .take(MOST_COMPLAINTS),
        );
        telling.reverse();
        for at in telling {
            let Some(complaint) = output.complaint(at, &lines[at].1) else {
                continue;
            };
            // A traceback ends with its innermost frame.
            if complaint.ends_program
                && output
                    .complaints
                    .last()
                    .is_some_and(|last| last.line.number == complaint.line.number)
            {
                output.complaints.pop();
            }
            output.complaints.push(complaint);
        }
        output
    }

    fn mark(&self, at: usize, text: &str, due: &Range<usize>) -> Option<Mark> {
        let trace = text
            .strip_prefix('+')
            .and_then(|rest| rest.trim_start_matches('+').strip_prefix(' '));
        let candidates = match trace {
            Some(trace) => self.commands.named(
                trace
                    .split(' ')
                    .find(|word| !word.contains('='))?
                    .trim_matches('\'')
                    .rsplit('/')
                    .next()?,
            ),
            None => self.commands.printing(text),
        };
        let last = self.marks.last();
        // A traced `echo` shows twice.
        let from = last
            .map_or(0, |last| {
                last.command + usize::from(!last.is_trace || trace.is_some())
            })
            .max(due.start);
        let (first, next, end) = (
            candidates.partition_point(|&own| own < due.start),
            candidates.partition_point(|&own| own < from),
            candidates.partition_point(|&own| own < due.end),
        );
        // A loop or a pipeline goes back.
        let order = candidates
            .get(next..end)
            .unwrap_or_default()
            .iter()
            .take(MOST_COMPARED)
            .chain(
                candidates
                    .get(first..next.min(end))
                    .unwrap_or_default()
                    .iter()
                    .rev()
                    .take(MOST_COMPARED),
            );
        let is_traced = |run: &Run, trace: &str| {
            run.arguments()
                .all(|word| word.contains(['\'', '*', '\n']) || trace.contains(word))
        };
        let command = *order
            .into_iter()
            .find(|&&own| trace.is_none_or(|trace| is_traced(&self.commands.all[own], trace)))?;
        Some(Mark {
            at,
            command,
            is_trace: trace.is_some(),
        })
    }

    /// The commands between the marks around a line.
    pub fn around(&self, at: usize, due: &Range<usize>) -> Range<usize> {
        let next = self.marks.partition_point(|mark| mark.at < at);
        let complained = self.complaints.last().and_then(|last| last.command);
        let start = self.marks[..next]
            .last()
            .map(|mark| mark.command)
            .max(complained)
            .unwrap_or(0)
            .max(due.start);
        start
            ..self
                .marks
                .get(next)
                .map(|mark| mark.command + 1)
                .filter(|&end| end > start)
                .unwrap_or(due.end)
                .min(due.end)
    }

    pub fn marks_in(&self, commands: &Range<usize>) -> impl DoubleEndedIterator<Item = &Mark> {
        self.marks.iter().filter(move |mark| {
            commands.contains(&mark.command)
                && !self.commands.all[mark.command].step.in_script.is_in_trap
        })
    }
}
