//! The commands that change the shell itself.

use std::rc::Rc;

use super::Shell;
use super::arguments::Invocation;
use super::arguments::{self, Argument, Call};
use super::commands;
use super::process::{Flow, FrameKind, Trap};
use super::status::Status;
use super::table::{self, Own};
use crate::boot::model::{Certainty, Doubt, Found, Need, Reason};
use crate::source::Span;
use crate::syntax::chmod;
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::Word;

fn change_directory(shell: &mut Shell, invocation: Invocation) -> Status {
    let call = shell.call_of("", invocation);
    let target = match call.operands.first() {
        None if call.name == "popd" => shell.process.earlier_directory.clone(),
        Some(back) if back.is("-") => shell.process.earlier_directory.clone(),
        Some(path) => call.path(path).known().cloned(),
        None => None,
    };
    let needs = Vec::from_iter(
        call.operands
            .first()
            .filter(|path| !path.is("-"))
            .map(|path| Need::Folder(call.path(path))),
    );
    // Only one folder is remembered, and a second `popd` goes further back.
    let (is_quiet, remembers) = (
        call.name == "cd",
        call.name != "popd" && (call.name == "pushd" || !shell.process.has_pushed),
    );
    shell.process.has_pushed |= invocation.words[0].is("pushd");
    let status = shell.replay_needs(needs);
    if !is_quiet {
        shell.print(None, invocation.span);
    }
    if !matches!(status, Status::Failure) {
        let old = std::mem::replace(&mut shell.process.directory, target);
        let is_sure = matches!(status, Status::Success) || shell.process.ends_on_failure();
        let is_absolute = invocation
            .words
            .get(1)
            .is_some_and(|path| path.text.starts_with('/'));
        let earlier = shell.process.left_behind.take();
        shell.process.left_behind = match (is_sure, earlier) {
            (true, _) if is_absolute => None,
            (true, None) => None,
            (false, None) => Some((old.clone(), invocation.span.clone())),
            // After a second one, it may be in several places.
            (_, Some((_, span))) => Some((None, span)),
        };
        shell.process.earlier_directory = old.filter(|_| remembers);
    }
    status
}

fn code(shell: &Shell, invocation: Invocation) -> Status {
    invocation
        .words
        .get(1)
        .map_or(shell.last_status.clone(), |code| {
            Status::of(code.as_str().map(|code| code == "0"))
        })
}

fn leave(shell: &mut Shell, invocation: Invocation) -> Status {
    let (kind, status) = match invocation.words[0].text.as_str() {
        "exit" => (FrameKind::Process, code(shell, invocation)),
        "return" => (FrameKind::Function, code(shell, invocation)),
        "break" => (FrameKind::Loop, Status::Success),
        _ => (FrameKind::Turn, Status::Success),
    };
    let mut own = shell
        .frames
        .iter()
        .rev()
        .take_while(|frame| frame.kind != FrameKind::Process);
    let is_inside = kind == FrameKind::Process || own.any(|frame| frame.kind == kind);
    match shell.flow {
        Flow::Goes if is_inside => shell.flow = Flow::Leaves(kind, invocation.span.clone()),
        // The shells differ on a `return` outside a function.
        _ if kind == FrameKind::Function => shell.may_leave(FrameKind::Process, invocation.span),
        _ => {}
    }
    if invocation.words.len() > 1 && matches!(kind, FrameKind::Loop | FrameKind::Turn) {
        shell
            .frames
            .iter_mut()
            .filter(|frame| frame.kind == FrameKind::Loop)
            .for_each(|frame| frame.doubt_at(invocation.span));
    }
    status
}

fn set(shell: &mut Shell, invocation: Invocation) -> Status {
    let words = Vec::from_iter(invocation.words[1..].iter().map(|word| word.text.as_str()));
    shell.set_options(&words);
    let is_option = |pair: (usize, &&str)| {
        pair.1.starts_with(['-', '+']) || (pair.0 > 0 && words[pair.0 - 1].ends_with('o'))
    };
    if words.contains(&"--") || !words.iter().enumerate().all(is_option) {
        shell.process.arguments = None;
    }
    // dash ends there before Debian 13.
    if words.contains(&"pipefail")
        && shell.process.dialect != Some(crate::syntax::shell::Dialect::Bash)
    {
        shell.may_leave(FrameKind::Process, invocation.span);
    }
    Status::Success
}

fn declare(shell: &mut Shell, invocation: Invocation) -> Status {
    let call = shell.call_of("", invocation);
    let (exports, is_plain) = (
        call.name == "export" || call.has("-x"),
        call.only("-x -r -g").is_some(),
    );
    let is_local = matches!(call.name, "local" | "declare" | "typeset") && !call.has("-g");
    for word in invocation.words[1..]
        .iter()
        .filter(|word| !word.text.starts_with('-'))
    {
        let name = word.text.split(['=', '+', '[']).next().unwrap_or_default();
        let saved = shell.variables.saved(name);
        let function = shell
            .frames
            .iter_mut()
            .rfind(|frame| matches!(frame.kind, FrameKind::Function | FrameKind::Process));
        if let Some(frame) = function.filter(|frame| is_local && frame.kind == FrameKind::Function)
        {
            frame.locals.push((name.into(), saved));
            shell.variables.forget(name);
        }
        shell.assignment(word, exports);
        if !is_plain {
            shell.variables.forget(name);
        }
    }
    Status::Success
}

fn unset(shell: &mut Shell, invocation: Invocation) -> Status {
    invocation.words[1..]
        .iter()
        .for_each(|name| shell.variables.set(&name.text, None));
    Status::Success
}

/// `read` and the like set the variables that they name.
fn read(shell: &mut Shell, invocation: Invocation) -> Status {
    for word in &invocation.words[1..] {
        let name = word
            .text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default();
        shell.variables.forget(name);
    }
    Status::Unknown
}

fn shift(shell: &mut Shell, invocation: Invocation) -> Status {
    let count = invocation
        .words
        .get(1)
        .map_or(Some(1), |count| count.text.parse::<usize>().ok());
    let shifted = |all: Rc<[Rc<str>]>| {
        Some(
            [all.get(..1)?, all.get(count?.checked_add(1)?..)?]
                .concat()
                .into(),
        )
    };
    shell.process.arguments = shell.process.arguments.take().and_then(shifted);
    Status::of(shell.process.arguments.as_ref().map(|_| true))
}

fn umask(shell: &mut Shell, invocation: Invocation) -> Status {
    match invocation.words.get(1) {
        Some(mask) => shell.process.runner.umask = chmod::octal(&mask.text),
        None => shell.print(None, invocation.span),
    }
    Status::Success
}

fn eval(shell: &mut Shell, invocation: Invocation) -> Status {
    let status = shell.unknown_program(invocation);
    shell.lose_track(invocation.span);
    status
}

fn trap(shell: &mut Shell, invocation: Invocation) -> Status {
    if let [_, handler, signals @ ..] = invocation.words {
        let is_at_exit = signals
            .iter()
            .any(|signal| signal.is("EXIT") || signal.is("0"));
        let is_sure = shell.certainty() == Certainty::Always;
        shell
            .process
            .traps
            .retain(|trap| trap.is_at_exit != is_at_exit);
        shell.process.traps.extend((!handler.is("-")).then(|| Trap {
            handler: handler.source(),
            is_at_exit,
            is_sure,
        }));
    }
    Status::Success
}

/// `command -v`, `which` and `type`.
fn look_up(shell: &mut Shell, invocation: Invocation) -> Status {
    let status = has_program(&shell.call_of("", invocation));
    shell.print(None, invocation.span);
    status
}

impl Shell<'_> {
    pub(super) fn builtin(&mut self, builtin: Own, invocation: Invocation) -> Status {
        let run: fn(&mut Shell, Invocation) -> Status = match builtin {
            Own::ChangeDirectory => change_directory,
            Own::Leave => leave,
            Own::Set => set,
            Own::Declare => declare,
            Own::Unset => unset,
            Own::Read => read,
            Own::Shift => shift,
            Own::Umask => umask,
            Own::Source => |shell: &mut Shell, invocation: Invocation| shell.source(invocation),
            Own::Eval => eval,
            Own::Trap => trap,
            Own::LookUp => look_up,
        };
        run(self, invocation)
    }

    pub(super) fn set_options(&mut self, words: &[&str]) {
        let mut is_on = true;
        for word in words.iter().take_while(|word| **word != "--") {
            let letters = word
                .strip_prefix(['-', '+'])
                .filter(|letters| !letters.starts_with('-'));
            is_on = letters.map_or(is_on, |_| word.starts_with('-'));
            let is = |letter, name| {
                letters.is_some_and(|letters| letters.contains(letter)) || *word == name
            };
            if is('e', "errexit") {
                self.process.exits_on_error = Some(is_on);
            }
            if is('u', "nounset") {
                self.process.refuses_unset = is_on;
            }
            if is('a', "allexport") {
                self.variables.export_all(is_on);
            }
            if *word == "pipefail" {
                self.process.has_pipefail = is_on;
            }
        }
    }

    /// What the traps do when the shell ends. `may_have_failed` is whether those for a failure can have run.
    pub(super) fn run_traps(&mut self, may_have_failed: bool) {
        for Trap {
            handler,
            is_at_exit,
            is_sure,
        } in std::mem::take(&mut self.process.traps)
        {
            let flow = std::mem::replace(&mut self.flow, Flow::Goes);
            self.process.is_in_trap = true;
            let run = |shell: &mut Self| shell.read(&handler, None);
            if is_at_exit && is_sure {
                run(self);
            } else if is_at_exit || may_have_failed || matches!(flow, Flow::Stopped(_)) {
                self.perhaps(Doubt::at(Reason::Condition, &handler.whole()), run);
            }
            self.flow = flow;
        }
    }

    /// `[[ … ]]`, or arithmetic.
    pub(super) fn double_brackets(&mut self, span: &Span, words: &[Word]) -> Status {
        let operands: Vec<Argument> = words.iter().map(|word| self.value(word)).collect();
        let text = arguments::text_of(span).replace("!=", "");
        let inside = text.strip_prefix("[[").unwrap_or("(").trim_start();
        let (is_negated, inside) = inside
            .strip_prefix("! ")
            .map_or((false, inside), |rest| (true, rest));
        if inside.contains(['&', '|', '!', '(', '<', '>', '*', '?'])
            || self.process.dialect.is_none()
            || operands
                .iter()
                .any(|word| word.text.contains(['*', '?', '[']))
        {
            return Status::Unknown;
        }
        let status = commands::test(
            &operands,
            &self.call_of(
                "",
                Invocation {
                    words: &[],
                    span,
                    input: None,
                },
            ),
        );
        if is_negated { status.negated() } else { status }
    }
}

/// It is known only of the programs that tell one family of images from another.
fn has_program(call: &Call) -> Status {
    let machine = call.around.machine;
    let name = call
        .operands
        .first()
        .and_then(|name| name.as_str())
        .filter(|_| call.operands.len() == 1 && machine.is_stock());
    match name
        .filter(|name| has_word("apt-get apt yum zypper apk systemctl", name))
        .and_then(table::find)
        .map(|row| row.found)
    {
        Some(Found::On(images)) => {
            Status::of(machine.on_all_images(|image| has_word(images, image.name)))
        }
        _ => Status::Unknown,
    }
}
