//! Going into other text: a script that is started or sourced, a function, `sh -c` and `su`.

use std::rc::Rc;

use super::arguments::Invocation;
use super::arguments::{Argument, UNKNOWN};
use super::process::{Flow, FrameKind, Function, Process};
use super::status::Status;
use super::table::{self, Row};
use super::{Program, Reading, Role, Shell};
use crate::boot::model::{Doubt, Fact, GuestPath, Need, Reason, Unknown, Weight};
use crate::source::limits::{Limit, SHELL_NESTING};
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::shell::{self, Cause, Dialect};

/// With one more script nested as deep as it may be, this many commands still fit on the stack.
const DEEPEST_CALL: usize = SHELL_NESTING;

/// What `/etc/os-release` and `/etc/lsb-release` set.
const RELEASE_NAMES: &str = "NAME ID ID_LIKE VERSION VERSION_ID VERSION_CODENAME UBUNTU_CODENAME PRETTY_NAME VARIANT VARIANT_ID \
    PLATFORM_ID BUILD_ID CPE_NAME HOME_URL DISTRIB_ID DISTRIB_RELEASE DISTRIB_CODENAME DISTRIB_DESCRIPTION";

/// How a shell is started.
struct Start<'a> {
    text: &'a Src,
    interpreter: &'a str,
    /// As for `set`.
    options: Vec<&'a str>,
    /// From `$0` on.
    arguments: Vec<Rc<str>>,
    role: Option<Role>,
}

fn values(words: &[Argument]) -> Vec<Rc<str>> {
    words.iter().map(|word| word.text.as_str().into()).collect()
}

impl Shell<'_> {
    /// Commands that cloud-init has `/bin/sh` run.
    pub fn commands(&mut self, text: &Src) {
        let start = Start {
            text,
            interpreter: "sh",
            options: Vec::new(),
            arguments: vec![UNKNOWN.to_string().into()],
            role: Some(Role::List),
        };
        self.as_the_agent(|shell| shell.start(start).unwrap_or_default());
    }

    /// A part that cloud-init executes, so that its `#!` line says what reads it.
    pub fn executable(&mut self, text: &Src) {
        let text = &with_unix_line_ends(text);
        let line = shell::interpreter_line(text.text().unwrap_or_default());
        self.as_the_agent(|shell| {
            let start = line.and_then(|(_, line)| {
                by_first_line(text, line, vec![UNKNOWN.to_string().into()], Role::Script)
            });
            start
                .and_then(|start| shell.start(start))
                .unwrap_or_else(|| {
                    let span = line.map_or_else(
                        || text.first_line(),
                        |(start, line)| text.span(start..start + line.len()),
                    );
                    shell.add_unread(Unknown::Program, &span);
                    Status::Unknown
                })
        });
    }

    /// A file that the payload has put where cloud-init looks for scripts.
    pub fn file(&mut self, path: &str, span: &Span) {
        let words = &[Argument::new(path, span)];
        self.as_the_agent(|shell| {
            shell.run(
                Invocation {
                    words,
                    span,
                    input: None,
                },
                Vec::new(),
                |shell, run| run(shell),
            )
        });
    }

    /// With the bare environment that a system unit has.
    pub(super) fn as_the_agent(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let captured = self.captured.take();
        let status = self.in_subshell(|shell| {
            let is_background = shell.process.is_background;
            shell.process = Process {
                directory: Some(GuestPath::root()),
                exits_on_error: Some(false),
                is_background,
                ..Process::default()
            };
            shell.variables.clear_environment();
            walk(shell)
        });
        self.captured = captured;
        status
    }

    /// `None` if its interpreter is no shell that we know.
    fn start(&mut self, start: Start) -> Option<Status> {
        // Where the images differ, the dialect that reads more is taken.
        let dialect = Dialect::of(start.interpreter, self.sh.unwrap_or(Dialect::Bash))?;
        Some(self.in_subshell(|shell| {
            shell.variables.start_process();
            shell.process = Process {
                dialect: if start.interpreter == "sh" {
                    shell.sh
                } else {
                    Some(dialect)
                },
                exits_on_error: Some(false),
                has_pipefail: false,
                refuses_unset: false,
                ignores_errors: false,
                is_in_fatal_assignment: false,
                arguments: Some(start.arguments.into()),
                functions: Rc::default(),
                traps: Vec::new(),
                is_a_shell: true,
                ..shell.process.clone()
            };
            shell.set_options(&start.options);
            shell.read(start.text, start.role.map(|role| (start.interpreter, role)))
        }))
    }

    /// Goes through text in the shell under way. `program` says how the rules are to read it, if they are.
    pub(super) fn read(&mut self, text: &Src, program: Option<(&str, Role)>) -> Status {
        let place = text.whole().written();
        let is_new = !self.seen.contains_key(&place.id());
        if let Some((interpreter, role)) =
            program.filter(|(_, role)| is_new || *role != Role::Called)
        {
            self.programs.push(Program {
                text: text.clone(),
                interpreter: interpreter.into(),
                role,
            });
        }
        self.once_more(&place, |shell| {
            shell.spend(text.len() / 16);
            let script = Rc::new(shell::parse(
                text,
                shell.process.dialect.unwrap_or(Dialect::Bash),
                &mut shell.budget,
            ));
            let outer = std::mem::replace(
                &mut shell.reading,
                Reading {
                    script: Some((script.clone(), text.clone())),
                    missing_lines_seen: 0,
                },
            );
            let mut status = shell.list(&script.body);
            if !matches!(shell.flow, Flow::Leaves(..)) {
                shell.missing_lines_before(&text.whole().after());
            }
            if let Some(stop) = script
                .stop
                .as_ref()
                .filter(|_| !matches!(shell.flow, Flow::Leaves(..)))
            {
                let unknown = match &stop.cause {
                    Cause::Syntax(..) if !text.holes().is_empty() => Unknown::Program,
                    Cause::Syntax(_, reason) => Unknown::Syntax(reason.clone()),
                    Cause::Over(limit) => Unknown::Over(*limit),
                };
                shell.add_unread(unknown, &stop.span);
                status = Status::Unknown;
            }
            shell.reading = outer;
            status
        })
    }

    /// Goes through the function or script at `place`, unless it is under way already or has been too often.
    fn once_more(&mut self, place: &Span, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let is_repeat = self.seen.insert(place.id(), place.clone()).is_some();
        if is_repeat && self.is_dead() {
            return Status::Unknown;
        }
        if self.calls.contains(&place.id()) || self.depth >= DEEPEST_CALL {
            let what = if self.depth >= DEEPEST_CALL {
                Unknown::Over(Limit::ShellNesting)
            } else {
                Unknown::Command
            };
            self.add_unread(what, &place.part(0..0));
            return Status::Unknown;
        }
        if is_repeat && !self.may_repeat(&place.part(0..0)) {
            return Status::Unknown;
        }
        self.calls.push(place.id());
        self.repeating += usize::from(is_repeat);
        let status = walk(self);
        self.repeating -= usize::from(is_repeat);
        self.calls.pop();
        status
    }

    pub(super) fn call(&mut self, function: &Function, invocation: Invocation) -> Status {
        let script = self
            .process
            .arguments
            .as_ref()
            .and_then(|all| all.first().cloned());
        let given = script
            .into_iter()
            .chain(values(&invocation.words[1..]))
            .collect();
        // An unknown word without quotes may be any number of arguments.
        let is_counted = self.process.arguments.is_some()
            && invocation.words[1..]
                .iter()
                .rev()
                .skip(1)
                .all(|word| word.as_str().is_some() || word.span.bytes().starts_with(b"\""));
        let outer = std::mem::replace(&mut self.process.arguments, is_counted.then_some(given));
        let reading = std::mem::replace(&mut self.reading, function.reading.clone());
        let status = self.once_more(&function.body.span, |shell| {
            shell.returning(|shell| shell.command(&function.body, invocation.input))
        });
        (self.process.arguments, self.reading) = (outer, reading);
        status
    }

    /// For text that `return` may leave.
    fn returning(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let mark = self.variables.mark();
        match self.in_frame(FrameKind::Function, None, walk) {
            (status, None) => status,
            (_, Some(_)) => {
                self.variables.doubt(mark);
                Status::Unknown
            }
        }
    }

    /// The text of a file that the payload has written, and the doubt on it.
    fn script_at(&mut self, path: &GuestPath) -> Option<(Src, Status)> {
        let machine = self.replay.now();
        let node = machine.file(path);
        let text = machine.text_of(&node, Weight::Failure, &mut self.budget)?;
        let doubt = node
            .text
            .doubts
            .heaviest()
            .filter(|_| node.text.weight() == Weight::Failure);
        let is_readable = text.text().is_some()
            && !text.span(0..1).touches_hole()
            && !text.text()?.split_inclusive('\n').next()?.ends_with("\r\n");
        is_readable.then(|| {
            (
                text.with_missing_lines(),
                doubt.cloned().map_or(Status::Success, Status::Doubtful),
            )
        })
    }

    /// `None` unless it is a shell script that the payload has written.
    pub(super) fn execute(&mut self, path: &GuestPath, invocation: Invocation) -> Option<Status> {
        let (text, status) = self.script_at(path)?;
        let first = text.text()?.lines().next().unwrap_or_default();
        let start = match first.starts_with("#!") {
            true => by_first_line(&text, first, values(invocation.words), Role::Called)?,
            // A shell reads such a file itself. Nothing else does.
            false => {
                let interpreter = if self.process.is_a_shell.then(|| self.is_in_bash())? {
                    "bash"
                } else {
                    "sh"
                };
                Start {
                    text: &text,
                    interpreter,
                    options: Vec::new(),
                    arguments: values(invocation.words),
                    role: Some(Role::Called),
                }
            }
        };
        if Dialect::of(start.interpreter, Dialect::Sh).is_none() {
            // It is as if its interpreter were given the file.
            let words = &[
                &[
                    invocation.words[0].with(start.interpreter),
                    invocation.words[0].with(path.as_str()),
                ],
                &invocation.words[1..],
            ]
            .concat();
            return self.effects(
                table::find(start.interpreter).filter(|row| row.takes_value("-m"))?,
                Invocation {
                    words,
                    ..invocation
                },
            );
        }
        Some(self.provided(status, invocation.span, |shell| {
            shell.start(start).unwrap_or_default()
        }))
    }

    /// And not in a `/bin/sh` that happens to be bash.
    fn is_in_bash(&self) -> bool {
        self.process.dialect == Some(Dialect::Bash) && self.sh != Some(Dialect::Bash)
    }

    pub(super) fn source(&mut self, invocation: Invocation) -> Status {
        let Some(file) = invocation.words.get(1) else {
            return Status::Failure;
        };
        if matches!(
            file.text.as_str(),
            "/etc/os-release" | "/etc/lsb-release" | "/usr/lib/os-release"
        ) {
            RELEASE_NAMES
                .split_whitespace()
                .for_each(|name| self.variables.forget(name));
            return Status::Success;
        }
        let path = self.call_of("", invocation).path(file);
        let found = self.replay_needs(vec![Need::File(path.clone())]);
        // dash looks for a plain name only on the `PATH`.
        let is_found = file.text.contains('/') || self.process.dialect == Some(Dialect::Bash);
        let Some((text, status)) = path
            .known()
            .filter(|_| is_found && invocation.words.len() == 2)
            .and_then(|path| self.script_at(path))
        else {
            if !matches!(found, Status::Failure) {
                self.unknown_program(invocation);
                self.lose_track(invocation.span);
            }
            // dash ends where it cannot read the file.
            if self.process.dialect != Some(Dialect::Bash) && !matches!(found, Status::Success) {
                self.may_leave(FrameKind::Process, invocation.span);
            }
            return found.and(Status::Unknown);
        };
        let interpreter = if self.is_in_bash() { "bash" } else { "sh" };
        self.provided(found.and(status), invocation.span, |shell| {
            shell.returning(|shell| shell.read(&text, Some((interpreter, Role::Called))))
        })
    }

    /// `sh -c TEXT`, `sh FILE`, or a shell that is given its script to read.
    pub(super) fn inner_shell(&mut self, row: &Row, invocation: Invocation) -> Option<Status> {
        let words = invocation.words;
        let mut count = 1;
        while let Some(option) = words
            .get(count)
            .filter(|word| word.text.starts_with(['-', '+']) && word.text.len() > 1)
        {
            count += 1 + usize::from(row.takes_value(&option.text) || option.text.ends_with('o'));
        }
        let options = words
            .get(1..count)?
            .iter()
            .map(Argument::as_str)
            .collect::<Option<Vec<_>>>()?;
        let has = |letter| {
            options.iter().any(|option| {
                !option.starts_with("--") && option.starts_with('-') && option.contains(letter)
            })
        };
        let mut status = Status::Success;
        let (text, arguments, role) = match &words[count..] {
            _ if has('n') => return Some(Status::Unknown),
            [text, rest @ ..] if has('c') => (
                text.source(),
                values(if rest.is_empty() { &words[..1] } else { rest }),
                None,
            ),
            [file, ..] if !has('s') && !file.is("-") => {
                let path = self.call_of("", invocation).path(file);
                status = self.replay_needs(vec![Need::File(path.clone())]);
                if matches!(status, Status::Failure) {
                    return Some(status);
                }
                let (text, known) = self.script_at(path.known()?)?;
                status = status.and(known);
                (text, values(&words[count..]), Some(Role::Called))
            }
            rest => (
                invocation.input?.with_missing_lines(),
                [values(&words[..1]), values(rest)].concat(),
                None,
            ),
        };
        let is_login = has('l') || options.contains(&"--login");
        let start = Start {
            text: &text,
            interpreter: words[0].base_name(),
            options,
            arguments,
            role,
        };
        Some(self.provided(status, invocation.span, |shell| {
            shell.start_given(start, is_login, invocation)
        }))
    }

    fn start_given(&mut self, start: Start, is_login: bool, invocation: Invocation) -> Status {
        if start.text.len() == 0
            || start.text.holes().any_in(0..0)
            || start.text.first_line().part(0..1).touches_hole()
        {
            return self.unknown_program(invocation);
        }
        self.in_subshell(|shell| {
            if is_login {
                shell.variables.allow_any_other();
            }
            shell.start(start).unwrap_or(Status::Unknown)
        })
    }

    /// `su` and `runuser`, which hand a command to the account's own shell.
    pub(super) fn switch_user(&mut self, row: &Row, invocation: Invocation) -> Option<Status> {
        let call = self.call_of(row.with_value, invocation);
        call.only("-l --login -c --command -s --shell -m -p")?;
        let is_login = call.has("-l --login") || call.operands.iter().any(|word| word.is("-"));
        let root = Argument::new("root", invocation.span);
        let user = match Vec::from_iter(call.operands.iter().filter(|word| !word.is("-")))[..] {
            [] => root,
            [user] => (*user).clone(),
            _ => return None,
        };
        let text = call
            .value("-c --command")
            .map(Argument::source)
            .or_else(|| Some(invocation.input?.with_missing_lines()));
        let own = user.as_str().and_then(|name| {
            self.replay
                .now()
                .account(name)
                .shell
                .granting(Weight::Failure)
                .cloned()
        });
        let path = call
            .value("-s --shell")
            .map_or(own.map(|path| path.to_string()), |path| {
                path.as_str().map(str::to_owned)
            });
        let mut status = self.replay_needs(vec![
            Need::Account(user.fact()),
            Need::Root(invocation.span.clone()),
        ]);
        let Some(text) = text else {
            return Some(status);
        };
        let interpreter = match path.as_deref().and_then(|path| path.rsplit('/').next()) {
            Some("nologin" | "false") => {
                return Some(
                    self.replay_needs(vec![Need::LoginShell(Fact::new(path, &user.span))]),
                );
            }
            Some(name) => name,
            None => "bash",
        };
        if path.is_none() && !user.is("root") {
            status = status.and(Status::Doubtful(Doubt::at(Reason::MayFail, &user.span)));
        }
        let start = Start {
            text: &text,
            interpreter,
            options: Vec::new(),
            arguments: vec![interpreter.into()],
            role: None,
        };
        Some(self.provided(status, invocation.span, |shell| {
            shell.in_subshell(|shell| {
                if is_login {
                    shell.variables.clear_environment();
                }
                shell.become_user(user.as_str(), is_login);
                shell.start_given(start, false, invocation)
            })
        }))
    }
}

fn by_first_line<'a>(
    text: &'a Src,
    line: &'a str,
    arguments: Vec<Rc<str>>,
    role: Role,
) -> Option<Start<'a>> {
    let options = line
        .split_whitespace()
        .skip(1)
        .filter(|word| word.starts_with('-'))
        .collect();
    Some(Start {
        text,
        interpreter: shell::interpreter(line)?,
        options,
        arguments,
        role: Some(role),
    })
}

/// cloud-init turns CRLF into LF where a script's first line ends in it.
fn with_unix_line_ends(text: &Src) -> Src {
    let bytes = text.bytes();
    if !memchr::memchr(b'\n', bytes).is_some_and(|end| bytes[..end].ends_with(b"\r")) {
        return text.clone();
    }
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    let mut from = 0;
    for at in memchr::memmem::find_iter(bytes, b"\r\n") {
        builder.copy(&text.span(from..at));
        from = at + 1;
    }
    builder.copy(&text.span(from..text.len()));
    builder.finish()
}
