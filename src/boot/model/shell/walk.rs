//! Goes through a script in the order in which it runs.

use std::collections::HashMap;

use super::Shell;
use super::arguments::{self, Argument, Call, is_listed};
use super::table::{self, Known, Meaning};
use super::{needs, output};
use crate::boot::model::action::{Action, Certainty, Command, Need, RequestedBy, Task, Unknown};
use crate::boot::model::fact::Fact;
use crate::boot::model::file::{Change, Content, Existing, File, GuestPath};
use crate::source::limits::{Limit, SHELL_NESTING};
use crate::source::{Span, Src};
use crate::syntax::shell::{
    self, Arm, Cause, Chain, Dialect, Kind, List, Operator, Redirection, Script, Word, WordPart,
};

/// Each `sh -c` reads its text again, so few are followed inside one another.
const DEEPEST_INNER_SHELL: usize = 4;

pub fn lower(text: &Src, dialect: Dialect, shell: &mut Shell, tasks: &mut Vec<Task>) {
    let state = State {
        directory: GuestPath::new("/"),
        conditions: 0,
        exit: Exit::NotYet,
        may_have_returned: false,
        is_background: false,
        is_tested: false,
    };
    lower_from(state, 0, text, dialect, shell, tasks);
}

fn lower_from(
    state: State,
    shells: usize,
    text: &Src,
    dialect: Dialect,
    shell: &mut Shell,
    tasks: &mut Vec<Task>,
) {
    let script = shell::parse(text, dialect, &mut shell.budget);
    let mut walk = Walk {
        script: &script,
        text,
        shell,
        tasks,
        state,
        functions: HashMap::new(),
        shells,
        depth: 0,
        missing_lines_seen: 0,
    };
    walk.list(&script.body);
    walk.missing_lines_before(text.len());
    if let Some(stop) = &script.stop {
        let unknown = match &stop.cause {
            Cause::Syntax(..) if !text.holes().is_empty() => Unknown::Program,
            Cause::Syntax(_, reason) => Unknown::Syntax(reason.clone()),
            Cause::Over(limit) => Unknown::Over(*limit),
        };
        walk.add(Action::Unknown(unknown), &stop.span, RequestedBy::Config);
    }
}

/// What one shell process carries from command to command.
#[derive(Clone)]
struct State {
    directory: Option<GuestPath>,
    /// How many conditions are around the next command.
    conditions: usize,
    exit: Exit,
    may_have_returned: bool,
    is_background: bool,
    is_tested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    NotYet,
    Perhaps,
    WithMessages,
}

impl State {
    fn certainty(&self) -> Certainty {
        if self.conditions == 0 && self.exit != Exit::Perhaps && !self.may_have_returned {
            Certainty::Always
        } else {
            Certainty::Sometimes
        }
    }
}

enum Function<'a> {
    NotCalled(&'a shell::Command),
    /// Its body has been gone through once, and is not again.
    Called {
        has_effects: bool,
    },
}

struct Walk<'a> {
    script: &'a Script,
    text: &'a Src,
    shell: &'a mut Shell,
    tasks: &'a mut Vec<Task>,
    state: State,
    functions: HashMap<&'a [u8], Function<'a>>,
    /// How many `sh -c` are around this script, and how many function calls are under way.
    shells: usize,
    depth: usize,
    missing_lines_seen: usize,
}

impl<'a> Walk<'a> {
    fn add(&mut self, action: Action, span: &Span, requested_by: RequestedBy) {
        self.tasks.push(Task {
            requested_by,
            certainty: self.state.certainty(),
            ..Task::new(action, span)
        });
    }

    /// Lines that a template fills in may hold any command.
    fn missing_lines_before(&mut self, offset: usize) {
        let missing = self.text.holes().lines_in(0..offset);
        for lines in missing.get(self.missing_lines_seen..).unwrap_or_default() {
            self.add(
                Action::Unknown(Unknown::Command),
                &self.text.span(lines.at..lines.at),
                RequestedBy::Config,
            );
            self.state.directory = None;
        }
        self.missing_lines_seen = self.missing_lines_seen.max(missing.len());
    }

    fn list(&mut self, list: &'a List) {
        for chain in list {
            if self.state.exit == Exit::WithMessages {
                return;
            }
            if chain.is_background {
                self.in_subshell(|walk| {
                    walk.state.is_background = true;
                    walk.perhaps(|walk| walk.chain(chain))
                });
            } else {
                self.chain(chain);
            }
        }
    }

    fn chain(&mut self, chain: &'a Chain) {
        let Some((first, rest)) = chain.pipelines.split_first() else {
            return;
        };
        if rest.is_empty() {
            return self.pipeline(first);
        }
        self.tested(|walk| walk.pipeline(first));
        for pipeline in rest {
            self.perhaps(|walk| walk.pipeline(pipeline));
        }
    }

    fn pipeline(&mut self, commands: &'a [shell::Command]) {
        match commands {
            [only] => self.with_output(only, None),
            _ => {
                for (index, command) in commands.iter().enumerate() {
                    self.in_subshell(|walk| walk.with_output(command, commands[..index].last()));
                }
            }
        }
    }

    /// Gives the files that `cat`, `echo` or `tee` writes their text.
    fn with_output(&mut self, command: &'a shell::Command, feeder: Option<&shell::Command>) {
        let first = self.tasks.len();
        self.command(command);
        let Kind::Simple { words, .. } = &command.kind else {
            return;
        };
        let is_tee = words.iter().take(2).any(|word| word.span.bytes() == b"tee");
        for task in &mut self.tasks[first..] {
            let Action::File(file) = &mut task.action else {
                continue;
            };
            let Change::Write { content, .. } = &mut file.change else {
                continue;
            };
            let is_redirected = task.span.bytes().starts_with(b">")
                && command
                    .redirections
                    .iter()
                    .any(|own| own.span.id() == task.span.id());
            let text = match feeder {
                _ if is_redirected => output::printed_by(command, self.script),
                _ if !is_tee || task.span.id() != command.span.id() => None,
                Some(feeder) => output::printed_by(feeder, self.script),
                None => output::given_to(command, self.script),
            };
            if let Some(text) = text {
                *content = Content::Printed(text);
            }
        }
    }

    /// Goes through commands that may not run. If they may leave the script, the rest may not run either.
    fn perhaps(&mut self, walk: impl FnOnce(&mut Self)) {
        if self.state.exit == Exit::WithMessages {
            return;
        }
        let directory = self.state.directory.clone();
        self.state.conditions += 1;
        walk(self);
        self.state.conditions -= 1;
        if self.state.exit == Exit::WithMessages {
            self.state.exit = Exit::Perhaps;
        }
        if self.state.directory != directory {
            self.state.directory = None;
        }
    }

    fn tested(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.state.is_tested, true);
        walk(self);
        self.state.is_tested = before;
    }

    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.state.clone();
        walk(self);
        self.state = before;
    }

    fn command(&mut self, command: &'a shell::Command) {
        if command.span.source.id() == self.text.id() {
            self.missing_lines_before(command.span.start());
        }
        command.words().for_each(|word| self.substitutions(word));
        for redirection in &command.redirections {
            if let Operator::HereDocument(number) = redirection.operator {
                self.substitutions(&self.script.here_documents[number]);
            }
        }
        let is_simple = matches!(command.kind, Kind::Simple { .. });
        match &command.kind {
            Kind::Simple { words, .. } => self.simple(command, words),
            Kind::Group(body) => self.list(body),
            Kind::Subshell(body) => self.in_subshell(|walk| walk.list(body)),
            Kind::If(arms) => self.arms(arms),
            Kind::While(arm) => self.arms(std::slice::from_ref(arm)),
            Kind::For { body, .. } => self.perhaps(|walk| walk.list(body)),
            Kind::Case { arms, .. } => arms
                .iter()
                .for_each(|body| self.perhaps(|walk| walk.list(body))),
            Kind::Function { name, body } => {
                _ = self
                    .functions
                    .insert(name.bytes(), Function::NotCalled(body))
            }
            Kind::Test(_) => {}
        }
        if !is_simple {
            self.redirections(&command.redirections, RequestedBy::Config);
        }
    }

    /// Only the first condition is sure to run.
    fn arms(&mut self, arms: &'a [Arm]) {
        for (index, arm) in arms.iter().enumerate() {
            if index == 0 {
                self.tested(|walk| walk.list(&arm.condition));
            } else {
                self.perhaps(|walk| walk.list(&arm.condition));
            }
            self.perhaps(|walk| walk.list(&arm.body));
        }
    }

    fn substitutions(&mut self, word: &'a Word) {
        for part in &word.parts {
            match part {
                WordPart::Expansion { commands, .. } if commands.is_empty() => {}
                // `${name:-$(command)}` runs its command only if it must.
                WordPart::Expansion { span, commands } if span.bytes().starts_with(b"${") => {
                    self.in_subshell(|walk| walk.perhaps(|walk| walk.list(commands)))
                }
                WordPart::Expansion { commands, .. } => {
                    self.in_subshell(|walk| walk.list(commands))
                }
                WordPart::Unread(span) => {
                    self.add(Action::Unknown(Unknown::Command), span, RequestedBy::Config)
                }
                WordPart::Bare(_) | WordPart::Quoted(_) => {}
            }
        }
    }

    fn redirections(&mut self, redirections: &[Redirection], requested_by: RequestedBy) {
        for redirection in redirections {
            let target = argument(&redirection.target);
            let is_descriptor = || {
                target.as_str().is_none_or(|word| {
                    word.trim_end_matches('-')
                        .bytes()
                        .all(|byte| byte.is_ascii_digit())
                })
            };
            let existing = match redirection.operator {
                Operator::Write => Existing::Replaced,
                Operator::Append => Existing::Kept,
                Operator::Duplicate if !is_descriptor() => Existing::Replaced,
                _ => continue,
            };
            let path = arguments::resolve(&target, self.state.directory.as_ref());
            if !path.known().is_some_and(|path| path.is_within("/dev")) {
                self.add(
                    File::written(path, existing).into(),
                    &redirection.span,
                    requested_by,
                );
            }
        }
    }

    fn simple(&mut self, command: &'a shell::Command, words: &'a [Word]) {
        if words.is_empty() {
            return self.redirections(&command.redirections, RequestedBy::Config);
        }
        let arguments: Vec<Argument> = words.iter().map(argument).collect();
        let (start, known) = behind_wrappers(&arguments);
        let described = self.describe(&arguments, start, known, &command.span);
        self.add(
            Action::Command(described),
            &command.span,
            RequestedBy::Config,
        );
        self.redirections(&command.redirections, RequestedBy::Command);

        let is_followed = match known {
            _ if self.functions.contains_key(words[0].span.bytes()) => self.call(&words[0]),
            Some(known) => self.known(known, &arguments[start..], &words[start..], &command.span),
            None => false,
        };
        if !is_followed {
            self.add(
                Action::Unknown(Unknown::Command),
                &command.span,
                RequestedBy::Command,
            );
        }
        // These run other text in this very shell.
        if known.is_none() && matches!(arguments[0].as_str(), None | Some("." | "source" | "eval"))
        {
            self.state.directory = None;
        }
    }

    /// The program is at `start`, behind any wrappers.
    fn describe(
        &self,
        arguments: &[Argument],
        start: usize,
        known: Option<&Known>,
        span: &Span,
    ) -> Command {
        let (program, directory) = (&arguments[start], self.state.directory.as_ref());
        let call = Call::new(
            &arguments[start + 1..],
            known.map_or("-c", |known| known.with_value),
            directory,
            span,
        );
        let is_function = program
            .as_str()
            .is_some_and(|name| self.functions.contains_key(name.as_bytes()));
        let mut needs = if is_function {
            Vec::new()
        } else {
            needs::of(program, &call)
        };
        if arguments[0].as_str() == Some("sudo") {
            let user = arguments[..start]
                .windows(2)
                .find(|pair| pair[0].as_str() == Some("-u"));
            needs.extend(user.map(|pair| Need::Account(pair[1].clone())));
        }
        Command {
            program: program
                .as_str()
                .is_some_and(|name| name.contains('/'))
                .then(|| call.path(program)),
            words: arguments[start..].to_vec(),
            needs,
            is_background: self.state.is_background,
            is_tested: self.state.is_tested,
        }
    }

    /// Tells whether the function's effects are followed.
    fn call(&mut self, name: &'a Word) -> bool {
        let name = name.span.bytes();
        let body = match self
            .functions
            .insert(name, Function::Called { has_effects: true })
        {
            Some(Function::NotCalled(body)) => body,
            Some(Function::Called { has_effects }) => {
                self.functions
                    .insert(name, Function::Called { has_effects });
                return !has_effects;
            }
            None => return false,
        };
        if self.depth >= DEEPEST_CALL {
            self.add(
                Action::Unknown(Unknown::Over(Limit::ShellNesting)),
                &body.span,
                RequestedBy::Config,
            );
            return true;
        }
        let (first_task, before) = (self.tasks.len(), self.state.clone());
        self.depth += 1;
        self.command(body);
        self.depth -= 1;
        self.state.may_have_returned = before.may_have_returned;
        let changes_guest = self.tasks[first_task..]
            .iter()
            .any(|task| !matches!(task.action, Action::Command(_)));
        let has_effects = changes_guest
            || self.state.directory != before.directory
            || self.state.exit != before.exit;
        self.functions
            .insert(name, Function::Called { has_effects });
        true
    }

    /// Tells whether this form of the command is known.
    fn known(
        &mut self,
        known: &Known,
        arguments: &[Argument],
        words: &[Word],
        span: &Span,
    ) -> bool {
        let directory = self.state.directory.clone();
        let call = || {
            Call::new(
                arguments.get(1..).unwrap_or_default(),
                known.with_value,
                directory.as_ref(),
                span,
            )
        };
        match known.meaning {
            Meaning::Harmless | Meaning::Wraps => {}
            Meaning::Does(effects) => {
                let Some(actions) = effects(&call()) else {
                    return false;
                };
                for action in actions {
                    self.add(action, span, RequestedBy::Command);
                }
            }
            Meaning::Shell => return self.inner_shell(&call(), arguments, words),
            Meaning::ChangesDirectory => {
                let call = call();
                let target = call
                    .operands
                    .first()
                    .filter(|path| path.as_str() != Some("-"));
                self.state.directory = target.and_then(|path| call.path(path).known().cloned());
            }
            Meaning::Exits => self.state.exit = Exit::WithMessages,
            Meaning::Returns => self.state.may_have_returned = true,
        }
        true
    }

    /// `sh -c SCRIPT`.
    fn inner_shell(&mut self, call: &Call, arguments: &[Argument], words: &[Word]) -> bool {
        let name = arguments[0]
            .as_str()
            .and_then(|path| path.rsplit('/').next());
        let dialect = name.and_then(|name| self.shell.dialect_of(name));
        let script = call.operands.first().and_then(|script| {
            words
                .iter()
                .find(|word| word.span.id() == script.span().id())
        });
        let (Some(dialect), Some(script)) = (dialect, script) else {
            return false;
        };
        if !call.has("-c") || self.shells >= DEEPEST_INNER_SHELL {
            return false;
        }
        lower_from(
            self.state.clone(),
            self.shells + 1,
            &script.text(),
            dialect,
            self.shell,
            self.tasks,
        );
        true
    }
}

/// With each body nested as deep as it may be, this many calls still fit on the stack.
const DEEPEST_CALL: usize = SHELL_NESTING / 8;

fn argument(word: &Word) -> Argument {
    Fact::new(word.literal().map(String::from), &word.span).unless_marked()
}

/// Where the command starts that `sudo`, `env` and the like run, and what we know of it.
fn behind_wrappers(arguments: &[Argument]) -> (usize, Option<&'static Known>) {
    let mut start = 0;
    loop {
        let known = arguments[start].as_str().and_then(table::find);
        let Some(
            wrapper @ Known {
                meaning: Meaning::Wraps,
                ..
            },
        ) = known
        else {
            return (start, known);
        };
        let mut next = start + 1;
        while let Some(word) = arguments.get(next).and_then(Fact::as_str) {
            match word {
                // `command -v` only asks, and `env -C` moves.
                "-v" | "-V" => return (start, known),
                "-C" | "-D" | "-i" | "-s" | "-S" => return (start, None),
                _ if is_listed(wrapper.with_value, word) => next += 2,
                _ if word.starts_with('-') || word.contains('=') => next += 1,
                _ => break,
            }
        }
        if next >= arguments.len() {
            return (start, known);
        }
        start = next;
    }
}
