//! The files that a command reads and writes through the shell.

use super::Shell;
use super::arguments::{self, Argument, Invocation};
use super::commands;
use super::process::Flow;
use super::status::Status;
use crate::boot::model::{self, Change, Content, Existing, Fact, File, Need};
use crate::source::{Span, Src};
use crate::syntax::shell::{Command, Operator};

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
    takes_stderr: bool,
}

impl<'r> Shell<'r> {
    fn redirections<'a>(&mut self, command: &'a Command) -> Redirections<'a> {
        let mut all = Redirections::default();
        for redirection in &command.redirections {
            let is_stdout = matches!(
                redirection.span.bytes(),
                [b'>' | b'&', ..] | [b'1', b'>', ..]
            );
            all.takes_stderr |= matches!(
                redirection.span.bytes(),
                b"2>&1" | [b'&', ..] | [b'>', b'&', b' ' | b'/', ..]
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
        // What the commands inside it say on stderr is not followed.
        let text = text.filter(|_| !redirections.takes_stderr || self.replay.steps.len() == first);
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

    pub(super) fn run_redirected(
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
}
