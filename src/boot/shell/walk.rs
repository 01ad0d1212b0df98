//! Goes through a script's structure in the order in which it runs.

use std::rc::Rc;

use super::Shell;
use super::arguments::Argument;
use super::patterns;
use super::process::{Flow, FrameKind, Function};
use super::status::Status;
use crate::boot::model::{Doubt, Reason, Unknown};
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;
use crate::syntax::shell::{Arm, Chain, Command, Kind, List, Word, WordPart};

/// A loop over more words is gone through once, for any of them.
const MOST_TURNS: usize = 64;

fn condition(span: &Span) -> Doubt {
    Doubt::at(Reason::Condition, span)
}

fn commands(list: &List) -> impl Iterator<Item = &Command> {
    list.iter().flat_map(|chain| &chain.pipelines).flatten()
}

/// A question about something that images lack is answered as for them, if what runs then goes on to make it.
fn settled<'a>(
    status: Status,
    succeeds: bool,
    mut guarded: impl Iterator<Item = &'a Command>,
) -> Status {
    match status {
        Status::OfMissing(outcome, operand) => {
            let name = operand.text().trim_matches(['"', '\'']).to_owned();
            let is_made = outcome == succeeds
                && guarded.any(|command| {
                    contains(command.span.bytes(), &name) && !only_complains(command)
                });
            Status::of(is_made.then_some(outcome))
        }
        status => status,
    }
}

fn only_complains(command: &Command) -> bool {
    let text = command.span.bytes();
    contains(text, "exit")
        || (text.starts_with(b"echo")
            && command
                .redirections
                .iter()
                .all(|own| contains(own.span.bytes(), "&")))
}

impl Shell<'_> {
    pub(super) fn list(&mut self, list: &List) -> Status {
        let mut status = Status::Success;
        for chain in list {
            if matches!(self.flow, Flow::Leaves(..)) {
                break;
            }
            let Some(first) = chain.pipelines.iter().flatten().next() else {
                continue;
            };
            status = if chain.is_background {
                self.in_background(&first.span, |shell| shell.chain(chain))
            } else if self.replay.is_in_template_block(&first.span) {
                // Another variant of the template may set them otherwise.
                let mark = self.variables.mark();
                let status = self.chain(chain);
                self.variables.doubt(mark);
                status
            } else {
                self.chain(chain)
            };
            self.last_status = status.clone();
        }
        status
    }

    pub(super) fn in_background(
        &mut self,
        span: &Span,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        self.in_subshell(|shell| {
            shell.process.is_background = true;
            shell.perhaps(Doubt::at(Reason::Background, span), walk)
        });
        Status::Success
    }

    fn chain(&mut self, chain: &Chain) -> Status {
        let last_alternative = chain.joints.iter().rposition(|joint| joint.is_alternative);
        // `a || exit 1` expects no failure, any more than `set -e` does.
        let handled_up_to = last_alternative
            .filter(|&index| !self.gives_up(&chain.pipelines[index]))
            .unwrap_or(0);
        let mut status = Status::Success;
        for (index, (pipeline, joint)) in chain.pipelines.iter().zip(&chain.joints).enumerate() {
            let Some(first) = pipeline.first() else {
                continue;
            };
            let is_last = index + 1 == chain.pipelines.len();
            let walk = |shell: &mut Self| {
                let outer = (shell.process.is_tested, shell.process.ignores_errors);
                shell.process.is_tested |= joint.is_negated || index < handled_up_to;
                shell.process.ignores_errors |= joint.is_negated || !is_last;
                let status = shell.pipeline(pipeline);
                // A compound command has had its own commands checked.
                if pipeline.len() > 1
                    || matches!(
                        first.kind,
                        Kind::Simple { .. } | Kind::Subshell(_) | Kind::Test(_)
                    )
                {
                    shell.check(&status, &first.span);
                }
                (shell.process.is_tested, shell.process.ignores_errors) = outer;
                if joint.is_negated {
                    status.negated()
                } else {
                    status
                }
            };
            status = match (
                settled(status, !joint.is_alternative, pipeline.iter()),
                joint.is_alternative,
            ) {
                (Status::Success, false) | (Status::Failure, true) => walk(self),
                (status @ (Status::Success | Status::Failure), _) => {
                    self.never(walk);
                    status
                }
                (Status::Doubtful(doubt), false) => {
                    let cause = Doubt {
                        reason: Reason::MayFail,
                        ..doubt
                    };
                    Status::Doubtful(cause.clone()).and(self.perhaps(cause, walk))
                }
                (_, false) => Status::Unknown.and(self.perhaps(condition(&first.span), walk)),
                (_, true) => match self.perhaps(condition(&first.span), walk) {
                    Status::Success => Status::Success,
                    _ if handled_up_to < index => Status::Success,
                    _ => Status::Unknown,
                },
            };
        }
        status
    }

    /// Whether it ends in an `exit` that tells of a failure.
    fn gives_up(&self, pipeline: &[Command]) -> bool {
        let (mut last, mut calls) = (pipeline.last(), 0);
        while let Some(command) = last {
            last = match &command.kind {
                Kind::Group(body) => commands(body).last(),
                Kind::Simple { words, .. } => {
                    match (words.first().map(|word| word.span.bytes()), calls) {
                        (Some(b"exit"), _) => {
                            return words.get(1).is_none_or(|code| code.span.bytes() != b"0");
                        }
                        (Some(name), 0) => {
                            calls += 1;
                            self.process
                                .functions
                                .get(name)
                                .map(|function| &*function.body)
                        }
                        _ => None,
                    }
                }
                _ => None,
            };
        }
        false
    }

    fn pipeline(&mut self, commands: &[Command]) -> Status {
        let Some((last, feeders)) = commands.split_last() else {
            return Status::Success;
        };
        if feeders.is_empty() {
            return self.command(last, None);
        }
        let (mut input, mut all) = (None, Status::Success);
        for command in feeders {
            let (status, output) = self.capturing(&command.span, |shell| {
                shell.in_subshell(|shell| shell.command(command, input.as_ref()))
            });
            (input, all) = (Some(output), all.and(status));
        }
        let status = self.in_subshell(|shell| shell.command(last, input.as_ref()));
        if self.process.has_pipefail {
            all.and(status)
        } else {
            status
        }
    }

    pub(super) fn command(&mut self, command: &Command, input: Option<&Src>) -> Status {
        self.missing_lines_before(&command.span);
        self.spend(1);
        self.depth += 1;
        let status = match &command.kind {
            Kind::Simple { assignments, words } => self.simple(command, assignments, words, input),
            _ if command.redirections.is_empty() => self.compound(command),
            _ => self.redirected(command, |shell| shell.compound(command)),
        };
        self.depth -= 1;
        status
    }

    fn compound(&mut self, command: &Command) -> Status {
        let span = &command.span;
        match &command.kind {
            Kind::Group(body) => self.list(body),
            Kind::Subshell(body) => self.in_subshell(|shell| shell.list(body)),
            Kind::If(arms) => self.arms(arms, span),
            Kind::While(arm) => self.any_turn(command, |shell| {
                shell.tested(&arm.condition);
                shell.list(&arm.body)
            }),
            Kind::For {
                variable,
                words,
                body,
            } => self.for_loop(command, variable.as_ref(), words, body),
            Kind::Case {
                subject,
                patterns,
                arms,
            } => self.case(command, subject, patterns, arms),
            Kind::Function { name, body } => {
                let function = Function {
                    body: body.clone(),
                    reading: self.reading.clone(),
                };
                Rc::make_mut(&mut self.process.functions).insert(name.bytes().into(), function);
                Status::Success
            }
            Kind::Test(words) => self.double_brackets(span, words),
            Kind::Simple { .. } => Status::Unknown,
        }
    }

    /// Lines that a template fills in may hold any command.
    pub(super) fn missing_lines_before(&mut self, place: &Span) {
        let Some((_, text)) = self
            .reading
            .script
            .clone()
            .filter(|(_, text)| text.id() == place.source.id())
        else {
            return;
        };
        let missing = text.holes().lines_in(0..place.start());
        for lines in missing
            .get(self.reading.missing_lines_seen..)
            .unwrap_or_default()
        {
            self.add_unread(Unknown::Command, &text.span(lines.at..lines.at));
        }
        self.reading.missing_lines_seen = self.reading.missing_lines_seen.max(missing.len());
    }

    fn tested(&mut self, list: &List) -> Status {
        let outer = (self.process.is_tested, self.process.ignores_errors);
        (self.process.is_tested, self.process.ignores_errors) = (true, true);
        let status = self.list(list);
        (self.process.is_tested, self.process.ignores_errors) = outer;
        status
    }

    fn arms(&mut self, arms: &[Arm], span: &Span) -> Status {
        // The status of the arm that is sure to be taken, and whether an earlier one may have been.
        let (mut taken, mut is_open) = (None, false);
        let mut status = Status::Success;
        for arm in arms {
            let walk_both = |shell: &mut Self| {
                shell.tested(&arm.condition);
                shell.list(&arm.body)
            };
            if taken.is_some() {
                self.never(walk_both);
            } else if is_open {
                status = status.and(self.perhaps(condition(span), walk_both));
            } else {
                match settled(self.tested(&arm.condition), true, commands(&arm.body)) {
                    Status::Success => taken = Some(self.list(&arm.body)),
                    Status::Failure => self.never(|shell| shell.list(&arm.body)),
                    _ => {
                        (is_open, status) = (
                            true,
                            self.perhaps(condition(span), |shell| shell.list(&arm.body)),
                        )
                    }
                }
            }
        }
        taken.unwrap_or(if matches!(status, Status::Failure) {
            Status::Unknown
        } else {
            status
        })
    }

    fn case(
        &mut self,
        command: &Command,
        subject: &Word,
        patterns: &[Vec<Word>],
        arms: &[List],
    ) -> Status {
        let subject = self.value(subject);
        let falls_through = contains(command.span.bytes(), ";&");
        let (mut taken, mut is_open) = (None, falls_through);
        for (patterns, body) in patterns.iter().zip(arms) {
            let matches = |pattern: &Word| {
                let is_plain = pattern
                    .parts
                    .iter()
                    .all(|part| matches!(part, WordPart::Bare(_)))
                    && !pattern.span.touches_hole();
                let text = if is_plain {
                    pattern.span.text()
                } else {
                    pattern
                        .literal()
                        .filter(|text| !text.contains(['*', '?']))?
                };
                patterns::matches(&text, subject.as_str()?)
            };
            let any = patterns
                .iter()
                .map(matches)
                .try_fold(false, |any, one| Some(any | one?));
            match any {
                _ if taken.is_some() => self.never(|shell| shell.list(body)),
                Some(true) if !is_open => taken = Some(self.list(body)),
                Some(false) if !falls_through => self.never(|shell| shell.list(body)),
                _ => {
                    is_open = true;
                    self.perhaps(condition(&command.span), |shell| shell.list(body));
                }
            }
        }
        taken.unwrap_or(Status::of((!is_open).then_some(true)))
    }

    fn for_loop(
        &mut self,
        command: &Command,
        variable: Option<&Span>,
        words: &[Word],
        body: &List,
    ) -> Status {
        let values = self.arguments(words);
        let known: Option<Vec<&str>> = values.iter().map(Argument::as_str).collect();
        let is_for = command.span.bytes().starts_with(b"for") && !words.is_empty();
        let Some((name, values)) = variable.zip(known).filter(|(_, values)| {
            is_for && (1..=MOST_TURNS).contains(&values.len()) && !self.is_dead()
        }) else {
            return self.any_turn(command, |shell| shell.list(body));
        };
        let turns = |shell: &mut Self| {
            let mut status = Status::Success;
            for (turn, value) in values.iter().enumerate() {
                if !matches!(shell.flow, Flow::Goes)
                    || (turn > 0 && !shell.may_repeat(&command.span))
                {
                    break;
                }
                shell.assign(&name.text(), Some(value), name);
                shell.repeating += usize::from(turn > 0);
                status = shell
                    .in_frame(FrameKind::Turn, None, |shell| shell.list(body))
                    .0;
                shell.repeating -= usize::from(turn > 0);
            }
            status
        };
        let (status, doubt) = self.in_frame(FrameKind::Loop, None, turns);
        if doubt.is_none() {
            return status;
        }
        self.forget_what_changes_in(command);
        Status::Success
    }

    /// One turn of a loop stands for any number of them.
    fn any_turn(&mut self, command: &Command, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        self.forget_what_changes_in(command);
        let turn = |shell: &mut Self| shell.in_frame(FrameKind::Turn, None, walk).0;
        self.perhaps(condition(&command.span), |shell| {
            shell.in_frame(FrameKind::Loop, None, turn).0
        });
        Status::Success
    }

    fn forget_what_changes_in(&mut self, the_loop: &Command) {
        let mut inside = Vec::new();
        the_loop.visit(&mut |command| inside.push(command));
        self.spend(inside.len());
        for command in inside {
            match &command.kind {
                Kind::For {
                    variable: Some(name),
                    ..
                } => self.variables.forget(&name.text()),
                Kind::Simple { words, .. }
                    if words.first().is_some_and(|name| {
                        self.process.functions.contains_key(name.span.bytes())
                    }) =>
                {
                    self.variables.forget_all();
                }
                Kind::Simple { words, .. }
                    if words
                        .first()
                        .is_some_and(|name| matches!(name.span.bytes(), b"cd" | b"pushd")) =>
                {
                    self.process.directory = None;
                }
                Kind::Simple { words, .. }
                    if words
                        .first()
                        .is_some_and(|name| name.span.bytes() == b"shift") =>
                {
                    self.process.arguments = None
                }
                _ => self.forget_assigned(command),
            }
        }
    }
}
