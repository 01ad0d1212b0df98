//! Where a script has ended that named no cause.

use std::ops::Range;

use super::blame::Suspect;
use super::commands::Run;
use super::output::{Mark, Output, words};
use crate::boot::model::{Certainty, Reason};
use crate::boot::shell::is_known_program;
use crate::source::Span;
use crate::syntax::codec::text::{contains, has_word};

/// Those that fail without a word, with the statuses that they then have.
const QUIET: [(&str, &[i64]); 7] = [
    (
        "[ test grep egrep fgrep false which command type cmp diff pgrep pidof pkill killall nc read let expr jq findmnt dpkg-query",
        &[1],
    ),
    ("getent blkid", &[2]),
    ("ping", &[1, 2]),
    ("mountpoint", &[1, 32]),
    ("curl", &[3, 6, 7, 22, 23, 28, 35, 52, 56, 60]),
    ("wget", &[1, 3, 4, 5, 6, 8]),
    ("systemctl", &[1, 3, 4]),
];
const TIMED_OUT: i64 = 124;
const BROKEN_PIPE: i64 = 141;
/// A test that stands this many lines above an `exit` is taken for its reason.
const NEAREST_TEST: usize = 4;

pub struct Ending {
    pub command: usize,
    pub suspect: Suspect,
    /// The `exit` that it led to, where that stands elsewhere.
    pub exit: Option<Span>,
}

/// How well a command fits an end with this status. Zero is not at all.
fn fit(run: &Run, code: Option<i64>) -> usize {
    let text = run.step.span.line().text().into_owned();
    if let Some(own) = run.gives_up() {
        return match own.zip(code) {
            Some((own, code)) if own != code => 0,
            Some((_, 2..)) => 5,
            _ => 3,
        };
    }
    let is_hushed = text.contains("2>") || text.contains("&>");
    let has_option = |letter| {
        run.arguments()
            .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
    };
    let is_quiet = match run.name() {
        "curl" => {
            is_hushed || ((has_option('s') || run.command.has_word("--silent")) && !has_option('S'))
        }
        "systemctl" => run
            .arguments()
            .any(|word| word.starts_with("is-") || word == "status"),
        _ => true,
    };
    let codes = QUIET
        .iter()
        .find(|(names, _)| has_word(names, run.name()))
        .map(|(_, codes)| *codes)
        .filter(|_| is_quiet);
    match (codes, code) {
        (_, Some(TIMED_OUT)) => 5 * usize::from(text.contains("timeout ")),
        (_, Some(BROKEN_PIPE)) => 5 * usize::from(text.contains('|')),
        (Some(codes), Some(code)) if codes.contains(&code) => 3 + usize::from(code > 2),
        (Some(_), None) => 3,
        _ if run.step.unmet.is_some() => 2,
        _ if is_hushed || !is_known_program(run.name()) => 2,
        // Its message may have gone to a file.
        _ => usize::from(!has_word(
            "echo printf set export exec trap : true sleep exit return",
            run.name(),
        )),
    }
}

impl Output<'_> {
    /// The commands that a script may have stopped at: from its last sign of life to the next that is missing.
    pub fn unheard(&self, script: &Range<usize>) -> Range<usize> {
        let start = self
            .marks_in(script)
            .next_back()
            .map_or(script.start, |mark| mark.command);
        let is_due = |&&index: &&usize| {
            let step = self.commands.all[index].step;
            index > start
                && script.contains(&index)
                && step.certainty == Certainty::Always
                && self.commands.all[index].caller.is_none()
        };
        let has_marks = self.marks_in(script).next().is_some();
        start
            ..self
                .commands
                .speakers
                .iter()
                .filter(|_| has_marks)
                .find(is_due)
                .map_or(script.end, |&next| next)
    }

    /// `script` are its commands, and `code` its status where that is known.
    pub fn ending(&self, script: &Range<usize>, code: Option<i64>) -> Option<Ending> {
        let all = &self.commands.all;
        let last = self.marks_in(script).next_back();
        let may_end_it = |index: usize| {
            let (run, how) = (&all[index], all[index].step.in_script);
            !how.is_in_trap
                && (run.gives_up().is_some()
                    || how.ends_it_on_failure
                    || self.commands.is_last(index, script))
        };
        if let Some(ending) = last.and_then(|mark| self.ended_in_a_test(mark)) {
            return Some(ending);
        }
        if let Some(mark) = last.filter(|mark| {
            mark.is_trace && may_end_it(mark.command) && fit(&all[mark.command], code) > 0
        }) {
            // What comes after the last line that we know may be a trace that we do not.
            let is_last_trace = !self.lines[mark.at + 1..]
                .iter()
                .any(|line| line.text.starts_with('+'));
            return Some(self.ended_at(mark.command, is_last_trace));
        }
        // It has said why it gives up.
        if let Some(exit) = last
            .filter(|mark| {
                !all[mark.command].step.is_certain() || all[mark.command].caller.is_some()
            })
            .and_then(|mark| self.exit_behind(mark.command))
        {
            return Some(self.ended_at(exit, fit(&all[exit], code) > 0));
        }
        let window = self.unheard(script);
        let last_words = Vec::from_iter(
            self.lines[last.map_or(0, |mark| mark.at + 1)..]
                .iter()
                .rev()
                .take(8)
                .flat_map(|line| words(&line.text))
                .filter(|word| word.len() > 3),
        );
        let rank = |index: usize| {
            let run = &all[index];
            let is_foreseen = run.step.unmet.is_some()
                || (run.step.certainty != Certainty::Never
                    && all
                        .get(index + 1)
                        .is_some_and(|next| next.step.certainty == Certainty::Never)
                    && run.step.in_script.ends_it_on_failure);
            let is_spoken_of = run
                .arguments()
                .filter(|word| word.contains(['/', '.']))
                .any(|word| last_words.contains(&word));
            let is_doubted = run
                .step
                .doubts
                .heaviest()
                .is_none_or(|doubt| doubt.reason != Reason::Template);
            (
                fit(run, code) + usize::from(is_foreseen) + usize::from(is_spoken_of),
                is_doubted,
                run.step.certainty != Certainty::Never,
                std::cmp::Reverse(index),
            )
        };
        let has_inside = |index: usize| {
            all.get(index + 1)
                .is_some_and(|next| next.caller == Some(index))
        };
        let candidates = Vec::from_iter(window.filter(|&index| {
            may_end_it(index) && !has_inside(index) && fit(&all[index], code) > 0
        }));
        let best = candidates
            .iter()
            .copied()
            .max_by_key(|&index| rank(index))?;
        let is_own_status =
            |index: usize| all[index].gives_up() == Some(code) && code.is_some_and(|code| code > 2);
        let may_have_any = |index: usize| fit(&all[index], code) >= 2;
        let is_certain = is_own_status(best)
            && !candidates
                .iter()
                .any(|&other| other != best && may_have_any(other));
        Some(self.ended_at(best, is_certain))
    }

    /// `(( … ))` and `[[ … ]]` are traced, and are no commands of the replay.
    fn ended_in_a_test(&self, mark: &Mark) -> Option<Ending> {
        let trace = self.lines[mark.at + 1..]
            .iter()
            .rfind(|line| line.text.starts_with('+'))?;
        let shown = trace.text.trim_start_matches(['+', ' ']);
        let opening = ["((", "[["]
            .into_iter()
            .find(|opening| shown.starts_with(opening))?;
        let span = &self.commands.all[mark.command].step.span;
        let (text, last) = (&span.source, span.source.position(span.source.len()).0);
        let mut later =
            (span.end_position().0 + 1..=last).map(|number| text.span(text.line(number)));
        let line = later.find(|line| {
            line.bytes()
                .trim_ascii_start()
                .starts_with(opening.as_bytes())
        })?;
        let is_the_same = line.text().replace(' ', "") == shown.replace(' ', "");
        Some(Ending {
            command: mark.command,
            suspect: Suspect::new(&line, is_the_same),
            exit: None,
        })
    }

    /// The `exit` that follows a message at once.
    fn exit_behind(&self, message: usize) -> Option<usize> {
        let all = &self.commands.all;
        let is_talk = |&index: &usize| {
            index == message
                || matches!(all[index].name(), "echo" | "printf" | "logger" | "date")
                || all[index].gives_up().is_some()
        };
        (message..all.len())
            .take_while(is_talk)
            .find(|&index| all[index].gives_up().is_some())
    }

    /// For an `exit`, the line to mend is that of the test which leads to it.
    fn ended_at(&self, command: usize, is_certain: bool) -> Ending {
        let all = &self.commands.all;
        if all[command].gives_up().is_none() {
            return Ending {
                command,
                suspect: Suspect::new(&all[self.commands.author_of(command)].step.span, is_certain),
                exit: None,
            };
        }
        // Such as a call of `die`.
        let is_always_reached = |call: usize| {
            all[call].command.program.is_none()
                && !(call + 1..command)
                    .any(|inner| all[inner].step.is_tested != all[call].step.is_tested)
        };
        let own = all[command]
            .caller
            .filter(|&call| {
                all[call].step.span.source.id() == all[command].step.span.source.id()
                    && is_always_reached(call)
            })
            .unwrap_or(command);
        let span = &all[own].step.span;
        let line = span.position().0;
        let above = (line.saturating_sub(NEAREST_TEST).max(1)..=line)
            .rev()
            .map(|number| span.source.span(span.source.line(number)));
        let is_test = |line: &Span| {
            let text = line.bytes().trim_ascii();
            contains(text, "||")
                || contains(text, "&&")
                || text.starts_with(b"if ")
                || text.starts_with(b"elif ")
        };
        let test = above
            .into_iter()
            .find(is_test)
            .filter(|test| test.position().0 < line);
        let trimmed = |line: Span| {
            line.part(
                line.range().len() - line.bytes().trim_ascii_start().len()..line.range().len(),
            )
        };
        Ending {
            command,
            exit: test.is_some().then(|| span.clone()),
            suspect: Suspect::new(&test.map_or(span.clone(), trimmed), is_certain),
        }
    }
}
