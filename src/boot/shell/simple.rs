//! One simple command: its assignments and redirections, and then what its program does.

use super::Shell;
use super::arguments::{self, Argument, Call, Invocation, Surroundings, UNKNOWN};
use super::commands::{self, Effects};
use super::process::{Flow, FrameKind};
use super::status::Status;
use super::table::{self, Meaning, Row};
use super::wrappers::Wrapped;
use crate::boot::model::{
    self, Action, Doubt, Fact, Found, GuestPath, Need, Reason, Touch, Unit, UnitChange, Unknown,
};
use crate::source::{Span, Src};
use crate::syntax::shell::{Command, Dialect, Word};

/// Where a shell looks for a program that the payload has made.
const PATH: [&str; 4] = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin"];

impl<'r> Shell<'r> {
    pub(super) fn simple(
        &mut self,
        command: &Command,
        assignments: &[Word],
        words: &[Word],
        input: Option<&Src>,
    ) -> Status {
        let earlier = std::mem::take(&mut self.last_status);
        let is_declaration = words.first().is_some_and(|name| {
            matches!(
                name.span.bytes(),
                b"export" | b"local" | b"declare" | b"readonly" | b"typeset"
            )
        });
        let arguments = match is_declaration {
            true => words.iter().map(|word| self.value(word)).collect(),
            false => self.arguments(words),
        };
        let mut saved = Vec::new();
        let is_fatal = words.is_empty() && self.process.ends_on_failure();
        let outer = std::mem::replace(&mut self.process.is_in_fatal_assignment, is_fatal);
        for word in assignments {
            let value = self.value(word);
            let name = value.text.split(['=', '+', '[']).next().unwrap_or_default();
            saved.extend(
                (!arguments.is_empty()).then(|| (name.to_owned(), self.variables.saved(name))),
            );
            self.assignment(&value, !arguments.is_empty());
        }
        self.process.is_in_fatal_assignment = outer;
        // Without a program, the status is that of the last substitution.
        let substituted = std::mem::replace(&mut self.last_status, earlier);
        let status = match &arguments[..] {
            [] if command.redirections.is_empty() => substituted,
            [] => self.redirected(command, |_| substituted),
            words => self.run_redirected(command, words, input),
        };
        for (name, variable) in saved.into_iter().rev() {
            self.variables.restore(&name, variable);
        }
        status
    }

    /// `name=value`, or a lone name.
    pub(super) fn assignment(&mut self, word: &Argument, exports: bool) {
        let name = word.text.split(['=', '+', '[']).next().unwrap_or_default();
        if name.contains(UNKNOWN) {
            return self.variables.forget_all();
        }
        match word.text[name.len()..].strip_prefix('=') {
            Some(value)
                if !word.span.bytes()[name.len().min(word.span.range().len())..]
                    .starts_with(b"=(") =>
            {
                self.assign(name, Some(value), &word.span)
            }
            _ if name.len() == word.text.len() => {}
            _ => self.assign(name, Some(UNKNOWN.encode_utf8(&mut [0; 1])), &word.span),
        }
        if exports {
            self.variables.export(name);
        }
    }

    /// What follows runs only if `status` is a success.
    pub(super) fn provided(
        &mut self,
        status: Status,
        span: &Span,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        match status {
            Status::Success => walk(self),
            Status::Failure => {
                self.never(walk);
                Status::Failure
            }
            Status::Doubtful(doubt) => {
                let doubt = Doubt {
                    reason: Reason::MayFail,
                    ..doubt
                };
                Status::Doubtful(doubt.clone()).and(self.perhaps(doubt, walk))
            }
            _ => self.provided(
                Status::Doubtful(Doubt::at(Reason::MayFail, span)),
                span,
                walk,
            ),
        }
    }

    /// Adds the command's own step, and then has `around` run it.
    pub(super) fn run(
        &mut self,
        invocation: Invocation,
        mut needs: Vec<Need>,
        around: impl FnOnce(&mut Self, &mut dyn FnMut(&mut Self) -> Status) -> Status,
    ) -> Status {
        let Invocation { words, span, .. } = invocation;
        let function = words[0]
            .as_str()
            .and_then(|name| self.process.functions.get(name.as_bytes()))
            .cloned();
        let wrapped = if function.is_some() {
            Wrapped::default()
        } else {
            Wrapped::of(words)
        };
        let inner = Invocation {
            words: &words[wrapped.start..],
            ..invocation
        };
        let name = &inner.words[0];
        let row = name
            .as_str()
            .and_then(table::find)
            .filter(|_| function.is_none() && !wrapped.is_obscure);
        let file = self.program_file(name, row).filter(|_| function.is_none());
        needs.extend(wrapped.user.iter().map(|user| Need::Account(user.fact())));
        match (&file, row) {
            (Some(path), _) => needs.push(Need::Executable(path.clone())),
            (None, Some(row)) => needs.extend(
                match (row.found, self.process.dialect) {
                    (Found::Everywhere, _) | (Found::InBash, Some(Dialect::Bash)) => None,
                    (Found::InBash, Some(Dialect::Sh)) => Some(Found::NotInDash),
                    (found, _) => Some(found),
                }
                .map(|found| Need::Program(name.with(name.base_name()).fact(), found)),
            ),
            (None, None) if function.is_none() => {
                needs.push(Need::Program(name.fact(), Found::Unknown))
            }
            (None, None) => {}
        }
        let command = model::Command {
            program: file.clone(),
            words: inner.words.iter().map(Argument::fact).collect(),
            is_background: self.process.is_background,
        };
        let found = Status::from(self.add(Action::Command(command), span, needs));
        let status = around(self, &mut |shell| {
            shell.provided(found.clone(), span, |shell| match &function {
                Some(function) => shell.call(function, inner),
                None => shell.behind(&wrapped, span, |shell| {
                    shell.program(inner, row, file.as_ref())
                }),
            })
        });
        if wrapped.replaces_shell && matches!(self.flow, Flow::Goes) {
            self.flow = Flow::Leaves(FrameKind::Process, span.clone());
        }
        status
    }

    /// The file that a command starts, where it names one or the payload has put one on the `PATH`.
    fn program_file(&self, name: &Argument, row: Option<&Row>) -> Option<Fact<GuestPath>> {
        if row.is_some_and(|row| {
            matches!(row.found, Found::Everywhere | Found::InBash) || name.text.contains('/')
        }) {
            return None;
        }
        if name.text.contains('/') {
            return Some(arguments::resolve(name, self.process.directory.as_ref()));
        }
        let name_text = name.as_str()?;
        let mut paths = PATH
            .iter()
            .filter_map(|folder| GuestPath::new(&format!("{folder}/{name_text}")));
        let path = paths.find(|path| {
            self.replay.now().is_named(path) && !self.replay.now().entry(path).is_free()
        })?;
        Some(Fact::Known(path, name.span.clone()))
    }

    fn program(
        &mut self,
        invocation: Invocation,
        row: Option<&'static Row>,
        file: Option<&Fact<GuestPath>>,
    ) -> Status {
        if let Some(status) = file
            .and_then(Fact::known)
            .and_then(|path| self.execute(path, invocation))
        {
            return status;
        }
        let known = match row.map(|row| (row, row.meaning)) {
            Some((_, Meaning::Builtin(builtin))) => Some(self.builtin(builtin, invocation)),
            Some((row, Meaning::Shell)) => self.inner_shell(row, invocation),
            Some((row, Meaning::SwitchesUser)) => self.switch_user(row, invocation),
            Some((row, _)) => self.effects(row, invocation),
            None => None,
        };
        known.unwrap_or_else(|| self.unknown_program(invocation))
    }

    pub(super) fn call_of<'a>(&'a self, with_value: &str, invocation: Invocation<'a>) -> Call<'a> {
        let around = Surroundings {
            directory: self.process.directory.as_ref(),
            dialect: self.process.dialect,
            user: self.process.runner.user.as_deref(),
            input: invocation.input,
            machine: self.replay.now(),
        };
        Call::new(invocation.words, with_value, invocation.span, around)
    }

    /// `None` for a form of the command that is not known.
    pub(super) fn effects(&mut self, row: &Row, invocation: Invocation) -> Option<Status> {
        let span = invocation.span;
        let mut effects = Effects::new(std::mem::take(&mut self.budget), self.captured.is_some());
        let is_known = row.apply(&self.call_of(row.with_value, invocation), &mut effects);
        self.budget = effects.budget;
        let mut status = self.replay_needs(effects.needs);
        if is_known.is_none() {
            return matches!(status, Status::Failure).then_some(status);
        }
        let words = Vec::from_iter(
            invocation.words[1..]
                .iter()
                .map(|word| word.as_str().unwrap_or("$")),
        );
        let prompts = row.prompt.is_some_and(|asks| {
            asks(
                invocation.words[0].base_name(),
                &words,
                invocation.input.is_none(),
            )
            .is_some()
        });
        if effects.is_in_doubt || prompts || (effects.may_fail && self.process.is_tested) {
            status = status.and(Status::Doubtful(Doubt::at(Reason::MayFail, span)));
        }
        let output = effects.output.filter(|_| matches!(status, Status::Success));
        let status = self.provided(status, span, |shell| {
            effects
                .actions
                .into_iter()
                .fold(effects.status, |status, action| {
                    status.and(shell.effect(action, invocation))
                })
        });
        if !effects.is_silent {
            self.print(output, span);
        }
        Some(status)
    }

    /// Adds to the needs of the command under way.
    pub(super) fn replay_needs(&mut self, needs: Vec<Need>) -> Status {
        if needs.is_empty() || self.is_dead() {
            return Status::Success;
        }
        self.replay.add_needs(needs, &self.process.runner).into()
    }

    fn effect(&mut self, action: Action, invocation: Invocation) -> Status {
        let started = match &action {
            Action::Unit(Unit {
                name: Fact::Known(name, _),
                change: UnitChange::Start,
            }) => Some(name.clone()),
            _ => None,
        };
        let status = Status::from(self.add(action, invocation.span, Vec::new()));
        match started {
            Some(name) if invocation.words.iter().any(|word| word.is("--no-block")) => self
                .in_background(invocation.span, |shell| {
                    shell.start_unit(&name, invocation.span)
                }),
            Some(name) => self.provided(status, invocation.span, |shell| {
                shell.start_unit(&name, invocation.span)
            }),
            None => status,
        }
    }

    /// It may do anything, and most likely does something to what it is told of and in its own folder.
    pub(super) fn unknown_program(&mut self, invocation: Invocation) -> Status {
        let span = invocation.span;
        self.print(None, span);
        if self.process.is_service {
            self.add(Action::Touch(Touch::NewFiles), span, Vec::new());
            return Status::Unknown;
        }
        let named = commands::named_paths(&self.call_of("", invocation));
        self.add(Action::Unknown(Unknown::Command), span, Vec::new());
        for touch in named {
            self.add(Action::Touch(touch), span, Vec::new());
        }
        // It may be `cd`, or `source`.
        if invocation.words[0].as_str().is_none() && !invocation.words[0].text.contains('/') {
            self.lose_track(span);
        }
        Status::Unknown
    }
}
