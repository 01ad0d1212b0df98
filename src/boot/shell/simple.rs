//! One simple command: its assignments and redirections, and then what its program does.

use super::Shell;
use super::arguments::{self, Argument, Call, Invocation, Surroundings, UNKNOWN};
use super::commands::{self, Effects};
use super::process::{Flow, FrameKind};
use super::status::Status;
use super::table::{self, Meaning, Row};
use super::wrappers::Wrapped;
use crate::boot::model::{
    self, Action, Change, Content, Doubt, Existing, Fact, File, Found, GuestPath, Need, Reason,
    Touch, Unit, UnitChange, Unknown,
};
use crate::source::{Span, Src};
use crate::syntax::shell::{Command, Dialect, Operator, Word};

/// Where a shell looks for a program that the payload has made.
const PATH: [&str; 4] = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin"];

/// A file that a redirection writes.
struct Output<'a> {
    target: Argument,
    span: &'a Span,
    existing: Existing,
    takes_stdout: bool,
}

#[derive(Default)]
struct Redirections<'a> {
    input: Option<Src>,
    outputs: Vec<Output<'a>>,
    needs: Vec<Need>,
    diverts_stdout: bool,
}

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

    fn redirections<'a>(&mut self, command: &'a Command) -> Redirections<'a> {
        let mut all = Redirections::default();
        for redirection in &command.redirections {
            let is_stdout = matches!(
                redirection.span.bytes(),
                [b'>' | b'&', ..] | [b'1', b'>', ..]
            );
            if let Operator::HereDocument(number) = redirection.operator {
                let script = self
                    .reading
                    .script
                    .as_ref()
                    .map(|(script, _)| script.clone());
                all.input =
                    script.map(|script| self.value(&script.here_documents[number]).source());
                continue;
            }
            let mut target = self.value(&redirection.target);
            let is_descriptor = target.as_str().is_none_or(|word| {
                word.trim_end_matches('-')
                    .bytes()
                    .all(|byte| byte.is_ascii_digit())
            });
            let is_device = target.text.starts_with("/dev/")
                || redirection.target.span.bytes().ends_with(b")")
                    && target.as_str().is_none()
                    && !redirection.target.span.bytes().starts_with(b"$");
            let existing = match redirection.operator {
                Operator::HereString => {
                    target.pieces.push((target.span.after(), Some("\n".into())));
                    all.input = Some(target.source());
                    continue;
                }
                Operator::Read => {
                    let path = arguments::resolve(&target, self.process.directory.as_ref());
                    all.input = Some(commands::contents(
                        &path,
                        self.replay.now(),
                        &mut self.budget,
                    ));
                    all.needs.extend((!is_device).then_some(Need::File(path)));
                    continue;
                }
                Operator::Duplicate if is_descriptor => None,
                _ if is_device => None,
                Operator::Append => Some(Existing::Kept),
                _ => Some(Existing::Replaced),
            };
            if is_stdout {
                all.diverts_stdout = true;
                all.outputs
                    .iter_mut()
                    .for_each(|earlier| earlier.takes_stdout = false);
            }
            all.outputs.extend(existing.map(|existing| Output {
                target,
                span: &redirection.span,
                existing,
                takes_stdout: is_stdout,
            }));
        }
        all
    }

    /// The file that a redirection writes. `text` is what goes to stdout.
    fn written(&self, output: &Output, text: Option<&Src>) -> File {
        let directory = self.process.directory.as_ref();
        let content = match text.filter(|_| output.takes_stdout) {
            Some(text) if text.len() == 0 => Content::Nothing,
            Some(text)
                if text
                    .holes()
                    .words_in(0..1)
                    .first()
                    .is_none_or(|hole| hole.end < text.len()) =>
            {
                Content::Printed(text.clone())
            }
            _ => Content::Unknown,
        };
        let path = arguments::resolve(&output.target, directory);
        let change = Change::Write {
            content,
            existing: Fact::Known(output.existing, output.target.span.clone()),
        };
        File {
            within: Some(arguments::folder_of(&output.target, directory)),
            ..File::new(path, change)
        }
    }

    fn write_all(&mut self, outputs: &[Output], text: Option<&Src>) -> Status {
        let mut status = Status::Success;
        for output in outputs {
            let file = self.written(output, text);
            status = status.and(self.add(file.into(), output.span, Vec::new()).into());
        }
        status
    }

    /// For commands whose output is wanted. The files get it once they are done.
    pub(super) fn redirected(
        &mut self,
        command: &Command,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let redirections = self.redirections(command);
        self.with_outputs(&redirections, &command.span, walk)
    }

    fn with_outputs(
        &mut self,
        redirections: &Redirections,
        span: &Span,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if !redirections.diverts_stdout {
            let opened = self.write_all(&redirections.outputs, None);
            return self.provided(opened, span, walk);
        }
        let needs = redirections.outputs.iter().flat_map(|output| {
            crate::boot::machine::needs_of(&self.written(output, None).into(), false)
        });
        let opens = needs.fold(Status::Success, |all, need| {
            all.and(self.replay.now().meets(&need, &self.process.runner).into())
        });
        if matches!(opens, Status::Failure) {
            let opened = self.write_all(&redirections.outputs, None);
            return self.provided(opened, span, |shell| shell.capturing(span, walk).0);
        }
        // They are opened first, so they are there even if the commands end the script.
        let first = self.replay.steps.len();
        let (mut text, was_stopped) = (None, matches!(self.flow, Flow::Stopped(_)));
        let status = self.provided(opens, span, |shell| {
            let (status, printed) = shell.capturing(span, walk);
            text = Some(printed).filter(|_| was_stopped || matches!(shell.flow, Flow::Goes));
            status
        });
        let flow = std::mem::replace(&mut self.flow, Flow::Goes);
        let is_dead = matches!(flow, Flow::Stopped(_))
            && self
                .replay
                .steps
                .get(first)
                .is_none_or(|step| step.certainty == model::Certainty::Never);
        if is_dead {
            self.flow = flow.clone();
        }
        let written = self.write_all(&redirections.outputs, text.as_ref());
        self.flow = flow;
        status.and(written)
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

    fn run_redirected(
        &mut self,
        command: &Command,
        words: &[Argument],
        input: Option<&Src>,
    ) -> Status {
        let span = &command.span;
        if command.redirections.is_empty() {
            return self.run(
                Invocation { words, span, input },
                Vec::new(),
                |shell, run| run(shell),
            );
        }
        let mut redirections = self.redirections(command);
        // The shell empties such a file before the program reads it.
        let is_emptied = |output: &Output| {
            output.existing == Existing::Replaced
                && words[1..]
                    .iter()
                    .any(|word| word.text == output.target.text)
        };
        let reads_own_output = redirections.outputs.iter().any(is_emptied)
            && !matches!(words[0].text.as_str(), "echo" | "printf");
        let needs = std::mem::take(&mut redirections.needs);
        let invocation = Invocation {
            words,
            span,
            input: redirections.input.as_ref().or(input),
        };
        self.run(invocation, needs, |shell, run| {
            if reads_own_output || matches!(words, [only] if only.is("exec")) {
                let opened = shell.write_all(&redirections.outputs, None);
                return shell.provided(opened, span, |shell| shell.capturing(span, run).0);
            }
            shell.with_outputs(&redirections, span, run)
        })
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
