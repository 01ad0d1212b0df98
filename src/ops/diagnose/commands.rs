//! A boot's commands, in the order of the replay, by their names and by what they print.

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use super::blame::Place;
use crate::boot::model::{Command, Fact};
use crate::boot::{Boot, Step};
use crate::source::Span;
use crate::syntax::codec::text::contains;

/// A shorter phrase marks a line only if it is the whole of it.
const TELLING_PHRASE: usize = 8;
const LONGEST_PHRASE: usize = 120;
/// These run another command, and complain under their own names.
const WRAPPERS: [&str; 7] = [
    "sudo",
    "env",
    "timeout",
    "nohup",
    "exec",
    "nice",
    "cloud-init-per",
];
/// Commands that are further apart than this many bytes have nothing to do with each other.
const LONGEST_GAP: usize = 1000;
/// An `exit` within this many commands answers for the failure before it.
const NEAREST_EXIT: usize = 5;

pub struct Run<'a> {
    pub step: &'a Step,
    pub command: &'a Command,
    pub place: Place,
    /// The command that calls the function or script that it is in.
    pub caller: Option<usize>,
}

impl Run<'_> {
    pub fn name(&self) -> &str {
        self.command.name().unwrap_or_default()
    }

    /// Those that are known, after the program.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.command.words.iter().skip(1).filter_map(Fact::as_str)
    }

    pub fn has_unknown_words(&self) -> bool {
        self.command.words.iter().any(|word| word.known().is_none())
    }

    /// The status of an `exit` or a `return` that tells of a failure. The inner `None` is not known.
    pub fn gives_up(&self) -> Option<Option<i64>> {
        let code = self
            .command
            .words
            .get(1)
            .filter(|_| matches!(self.name(), "exit" | "return"))?;
        Some(code.as_str().and_then(|code| code.parse().ok())).filter(|code| *code != Some(0))
    }

    /// What it writes to the log, as far as that is known.
    fn phrase(&self, is_called: bool) -> Option<String> {
        let line = self.step.span.line();
        let rest = line
            .source
            .span(self.step.span.start()..line.end().max(self.step.span.end()))
            .text()
            .replace(">&2", "")
            .replace("||", "");
        if !(matches!(self.name(), "echo" | "printf") || is_called)
            || (rest.contains(['>', '|']) && !rest.contains("tee "))
        {
            return None;
        }
        let is_option = |word: &&str| matches!(*word, "-e" | "-n");
        let known = Vec::from_iter(self.arguments().skip_while(is_option)).join(" ");
        let text = if self.has_unknown_words() {
            self.command.words[1..]
                .iter()
                .map(|word| word.span().text())
                .collect::<Vec<_>>()
                .join(" ")
        } else {
            known
        };
        let is_whole = !self.has_unknown_words() && !text.contains(['%', '\\', '\n']);
        let mut pieces = text
            .split(['"', '\n'])
            .flat_map(|piece| piece.split("\\n"))
            .flat_map(literal_pieces);
        let phrase = if is_whole {
            text.trim()
        } else {
            pieces
                .by_ref()
                .map(str::trim)
                .max_by_key(|piece| piece.len())?
        };
        let is_telling = if is_called {
            phrase.contains(' ') && !phrase.contains(['/', '-'])
        } else {
            is_whole || phrase.len() >= TELLING_PHRASE
        };
        (is_telling && phrase.contains(char::is_alphabetic))
            .then(|| phrase[..phrase.floor_char_boundary(LONGEST_PHRASE)].to_owned())
    }
}

/// The runs between the variables and formats of a text.
fn literal_pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(['$', '%', '`', '\\'])
        .enumerate()
        .map(|(index, piece)| match piece.chars().next() {
            _ if index == 0 => piece,
            Some(open @ ('(' | '{')) => piece
                .split_once(if open == '(' { ')' } else { '}' })
                .map_or("", |(_, rest)| rest),
            _ => piece.trim_start_matches(|c: char| c.is_alphanumeric() || "_*@?".contains(c)),
        })
}

pub struct Commands<'a> {
    pub all: Vec<Run<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    phrases: Option<AhoCorasick>,
    by_phrase: Vec<Vec<usize>>,
    /// In order, those with a phrase.
    pub speakers: Vec<usize>,
}

impl<'a> Commands<'a> {
    pub fn of(boot: &'a Boot) -> Self {
        let (mut all, mut callers) = (Vec::<Run>::new(), Vec::<usize>::new());
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (step, command) in boot.commands() {
            while callers
                .pop_if(|last| all[*last].step.in_script.depth >= step.in_script.depth)
                .is_some()
            {}
            let wrappers = WRAPPERS
                .into_iter()
                .filter(|name| step.span.bytes().starts_with(name.as_bytes()));
            command
                .name()
                .into_iter()
                .chain(wrappers)
                .for_each(|name| by_name.entry(name).or_default().push(all.len()));
            let caller = callers
                .last()
                .copied()
                .filter(|_| !step.in_script.is_in_trap);
            callers.push(all.len());
            all.push(Run {
                step,
                command,
                place: Place::of(&step.span),
                caller,
            });
        }
        let mut by_phrase: indexmap::IndexMap<String, Vec<usize>> = indexmap::IndexMap::new();
        let mut speakers = Vec::new();
        for (index, run) in all.iter().enumerate() {
            // A function such as `log` prints what it is given.
            let is_called = all
                .get(index + 1)
                .is_some_and(|next| next.caller == Some(index))
                && run.command.program.is_none();
            if let Some(phrase) = run.phrase(is_called) {
                by_phrase.entry(phrase).or_default().push(index);
                speakers.push(index);
            }
        }
        let phrases = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(by_phrase.keys())
            .ok();
        Self {
            all,
            by_name,
            phrases,
            by_phrase: by_phrase.into_values().collect(),
            speakers,
        }
    }

    /// The commands among these steps.
    pub fn among(&self, steps: &Range<usize>) -> Range<usize> {
        let first = |number| self.all.partition_point(|run| run.step.number < number);
        first(steps.start)..first(steps.end)
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Those that may have printed this line.
    pub fn printing(&self, line: &str) -> &[usize] {
        let line = line.trim();
        let found = self
            .phrases
            .iter()
            .flat_map(|phrases| phrases.find_iter(line))
            .filter(|found| {
                found.len() == line.len() || found.len() >= TELLING_PHRASE.max(line.len() / 4)
            });
        found
            .max_by_key(|found| found.len())
            .map_or(&[], |found| &self.by_phrase[found.pattern()])
    }

    pub fn on(&self, line: &Span) -> Vec<usize> {
        let place = Place::of(line);
        (0..self.all.len())
            .filter(|&index| self.all[index].place.overlaps(&place))
            .collect()
    }

    /// It, and then each of its callers.
    pub fn stack(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.all[index].caller)
    }

    /// The command that an author would look at. One that only passes on what it is given, as `"$@"` does, is not it.
    pub fn author_of(&self, index: usize) -> usize {
        let names_it =
            |&own: &usize| contains(self.all[own].step.span.bytes(), self.all[index].name());
        self.stack(index).find(names_it).unwrap_or(index)
    }

    /// Or on lines that continue each other.
    pub fn is_on_same_line(&self, one: usize, other: usize) -> bool {
        let (one, other) = (&self.all[one].step.span, &self.all[other].step.span);
        let between = one.end().min(other.end())..one.start().max(other.start());
        let goes_on = |line: &[u8]| {
            !line.ends_with(b"\n") || matches!(line.trim_ascii_end(), [.., b'|' | b'\\'])
        };
        one.source.id() == other.source.id()
            && between.len() <= LONGEST_GAP
            && one
                .source
                .bytes()
                .get(between)
                .unwrap_or_default()
                .split_inclusive(|&byte| byte == b'\n')
                .all(goes_on)
    }

    /// The `exit` that stands ready for a failure of this command.
    pub fn exit_after(&self, index: usize) -> Option<usize> {
        let mut guarded = (index + 1..self.all.len())
            .take(NEAREST_EXIT)
            .take_while(|&next| {
                !self.all[next].step.is_certain() || self.all[index].step.unmet.is_some()
            });
        guarded.find(|&next| self.all[next].gives_up().is_some() && self.all[next].name() == "exit")
    }

    /// Whether the status of a script, whose commands these are, is that of this one.
    pub fn is_last(&self, index: usize, script: &Range<usize>) -> bool {
        let last = script
            .clone()
            .rfind(|&own| !self.all[own].step.in_script.is_in_trap);
        last.is_some_and(|last| self.stack(last).any(|own| self.is_on_same_line(own, index)))
    }

    /// What is left out when the shell that runs this command ends, within one of cloud-init's scripts.
    pub fn rest_after(&self, index: usize, script: &Range<usize>, ends_all: bool) -> Vec<usize> {
        let is_script_call = |&own: &usize| {
            own != index
                && self.all[own].step.span.source.id() != self.all[index].step.span.source.id()
        };
        let ended = self
            .stack(index)
            .find(is_script_call)
            .filter(|_| !ends_all)
            .map_or(0, |call| self.all[call].step.in_script.depth);
        let inside = |&own: &usize| self.all[own].step.in_script.depth > ended;
        let depth = self.all[index].step.in_script.depth;
        let is_own = |&own: &usize| {
            let how = self.all[own].step.in_script;
            !how.is_in_trap && how.depth <= depth && !self.is_on_same_line(own, index)
        };
        (index + 1..script.end)
            .take_while(inside)
            .filter(is_own)
            .collect()
    }
}
