//! What one shell carries from command to command, and the branches, calls and subshells that are under way.

use std::collections::HashMap;
use std::rc::Rc;

use super::status::Status;
use super::variables::Variable;
use super::{Reading, Shell};
use crate::boot::machine::Verdict;
use crate::boot::model::{
    Action, Certainty, Doubt, Doubts, GuestPath, Need, Reason, RequestedBy, Scope, Task, Unknown,
};
use crate::boot::replay::Circumstances;
use crate::boot::step::{InScript, Runner};
use crate::source::limits::Limit;
use crate::source::{Span, Src};
use crate::syntax::shell::{Command, Dialect};

/// In each field, `None` is not known.
#[derive(Clone, Default)]
pub struct Process {
    pub directory: Option<GuestPath>,
    /// Where `popd` and `cd -` lead.
    pub earlier_directory: Option<GuestPath>,
    /// Where the shell still is if this `cd` has failed.
    pub left_behind: Option<(Option<GuestPath>, Span)>,
    pub has_pushed: bool,
    pub traps: Vec<Trap>,
    pub is_in_trap: bool,
    pub runner: Runner,
    pub dialect: Option<Dialect>,
    pub exits_on_error: Option<bool>,
    pub has_pipefail: bool,
    pub refuses_unset: bool,
    /// From `$0` on.
    pub arguments: Option<Rc<[Rc<str>]>>,
    pub functions: Rc<HashMap<Vec<u8>, Function>>,
    /// And not an agent or systemd.
    pub is_a_shell: bool,
    pub is_background: bool,
    /// It is a service that keeps running.
    pub is_service: bool,
    /// The script goes on after a failure here, and may expect one.
    pub is_tested: bool,
    /// `set -e` does not count here.
    pub ignores_errors: bool,
    /// As in `name=$(…)` under `set -e`, which takes on the status of what is substituted.
    pub is_in_fatal_assignment: bool,
}

#[derive(Clone)]
pub struct Trap {
    pub handler: Src,
    pub is_at_exit: bool,
    /// It is not set under a condition.
    pub is_sure: bool,
}

#[derive(Clone)]
pub struct Function {
    pub body: Rc<Command>,
    pub reading: Reading,
}

#[derive(Debug, Clone)]
pub enum Flow {
    Goes,
    /// The rest of the nearest frame of this kind is left out, because of this command.
    Leaves(FrameKind, Span),
    /// A failure has ended the shell. The rest is still listed, as steps that never run.
    Stopped(Span),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    Process,
    Function,
    Loop,
    Turn,
    Branch,
    /// A branch that is not taken.
    Dead,
}

pub struct Frame {
    pub kind: FrameKind,
    scope: Scope,
    /// Why the rest of it may not run.
    doubt: Option<Doubt>,
    pub locals: Vec<(String, Option<Variable>)>,
}

impl Frame {
    pub fn doubt_at(&mut self, span: &Span) {
        self.doubt = Some(Doubt::at(Reason::Condition, span));
    }
}

impl Process {
    pub fn ends_on_failure(&self) -> bool {
        self.exits_on_error == Some(true) && !self.ignores_errors
    }

    fn keep_what_is_in(&mut self, other: &Self) {
        fn agree<T: PartialEq>(own: &mut Option<T>, other: &Option<T>) {
            if own != other {
                *own = None;
            }
        }
        agree(&mut self.directory, &other.directory);
        agree(&mut self.earlier_directory, &other.earlier_directory);
        agree(&mut self.runner.umask, &other.runner.umask);
        agree(&mut self.exits_on_error, &other.exits_on_error);
        agree(&mut self.arguments, &other.arguments);
    }
}

impl Shell<'_> {
    pub(super) fn is_dead(&self) -> bool {
        !matches!(self.flow, Flow::Goes)
            || self
                .frames
                .iter()
                .any(|frame| frame.kind == FrameKind::Dead)
    }

    pub(super) fn certainty(&self) -> Certainty {
        let is_open =
            |doubt: &Doubt| matches!(doubt.reason, Reason::Condition | Reason::Background);
        let mut doubts = self
            .frames
            .iter()
            .filter_map(|frame| frame.doubt.as_ref())
            .chain(self.doubts.heaviest());
        match doubts.any(is_open) {
            _ if self.is_dead() => Certainty::Never,
            true => Certainty::Sometimes,
            false => Certainty::Always,
        }
    }

    fn current_doubts(&self) -> Doubts {
        let doubting = || {
            self.frames
                .iter()
                .filter_map(|frame| Some((frame, frame.doubt.as_ref()?)))
        };
        let heaviest = doubting().max_by_key(|(_, doubt)| doubt.reason.weight());
        let scoped = doubting()
            .next_back()
            .zip(heaviest)
            .map(|((innermost, _), (_, doubt))| Doubts::after(&innermost.scope, doubt.clone()));
        scoped.unwrap_or_default().and(self.doubts.heaviest())
    }

    /// After a `cd` that may have failed, a file in the working folder may be one in the folder before it.
    fn doubt_of_folder(&mut self, action: &Action) -> Option<Doubt> {
        let ((old, cd), Action::File(file)) = (self.process.left_behind.as_ref()?, action) else {
            return None;
        };
        let here = self.process.directory.as_ref()?.as_str();
        let path = file
            .path
            .known()
            .or(file.within.as_ref())
            .filter(|path| path.is_within(here) && !self.is_dead())?;
        if file.path.span().bytes().starts_with(b"/") {
            return None;
        }
        let doubt = Doubt::at(Reason::MayFail, cd);
        let other = old.as_ref().and_then(|old| {
            GuestPath::new(&format!(
                "{}/{}",
                old.as_str(),
                &path.as_str()[here.len()..]
            ))
        });
        let step = self.replay.steps.len();
        self.replay.machine.cloud_files(
            other.as_ref().map_or("/", GuestPath::as_str),
            step,
            &doubt,
        );
        Some(doubt)
    }

    pub(super) fn add(&mut self, action: Action, span: &Span, needs: Vec<Need>) -> Verdict {
        let requested_by = match action {
            Action::Command(_) => RequestedBy::Config,
            _ => RequestedBy::Command,
        };
        self.add_as(requested_by, action, span, needs)
    }

    pub(super) fn add_as(
        &mut self,
        requested_by: RequestedBy,
        action: Action,
        span: &Span,
        needs: Vec<Need>,
    ) -> Verdict {
        let doubts = self
            .current_doubts()
            .and(self.doubt_of_folder(&action).as_ref());
        let task = Task {
            requested_by,
            certainty: self.certainty(),
            ..Task::new(action, span)
        };
        let how = Circumstances {
            doubts,
            runner: self.process.runner.clone(),
            is_tested: self.process.is_tested,
            in_script: InScript {
                depth: self.calls.len() + self.units_under_way,
                ends_it_on_failure: self.process.ends_on_failure()
                    || self.process.is_in_fatal_assignment,
                is_in_trap: self.process.is_in_trap,
            },
        };
        self.replay.add(task, needs, how)
    }

    /// Text of the script that is not followed. It may also move the shell, set its variables or end it.
    pub(super) fn add_unread(&mut self, what: Unknown, span: &Span) {
        self.add_as(RequestedBy::Config, Action::Unknown(what), span, Vec::new());
        self.lose_track(span);
    }

    pub(super) fn lose_track(&mut self, span: &Span) {
        self.process.directory = None;
        self.variables.forget_all();
        if self.process.exits_on_error == Some(true) {
            self.may_leave(FrameKind::Process, span);
        }
    }

    /// Whether text may be gone through once more.
    pub(super) fn may_repeat(&mut self, span: &Span) -> bool {
        if self.repeats_left == 0 {
            self.add_unread(Unknown::Over(Limit::ShellRepeats), span);
        }
        self.repeats_left > 0
    }

    pub(super) fn spend(&mut self, words: usize) {
        if self.repeating > 0 {
            self.repeats_left = self.repeats_left.saturating_sub(words);
        }
    }

    /// Gives the doubt on the frame's end too.
    pub(super) fn in_frame<T>(
        &mut self,
        kind: FrameKind,
        doubt: Option<Doubt>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Doubt>) {
        self.frames.push(Frame {
            kind,
            scope: Scope::open(),
            doubt,
            locals: Vec::new(),
        });
        let result = walk(self);
        let Some(frame) = self.frames.pop() else {
            return (result, None);
        };
        frame.scope.close(self.replay.steps.len());
        for (name, variable) in frame.locals.into_iter().rev() {
            self.variables.restore(&name, variable);
        }
        if matches!(&self.flow, Flow::Leaves(left, _) if *left == kind) {
            self.flow = Flow::Goes;
        }
        (result, frame.doubt)
    }

    /// From here on, the nearest frame of this kind may have been left.
    pub(super) fn may_leave(&mut self, kind: FrameKind, span: &Span) {
        if self.is_dead() {
            return;
        }
        let doubt = Doubt::at(
            if kind == FrameKind::Process {
                Reason::MayEnd
            } else {
                Reason::Condition
            },
            span,
        );
        let frame = self
            .frames
            .iter_mut()
            .rfind(|frame| frame.kind == kind || frame.kind == FrameKind::Process);
        if let Some(frame) = frame.filter(|frame| frame.doubt.is_none()) {
            frame.doubt = Some(doubt);
        }
    }

    /// Goes through commands that may not run. What they change in the shell itself is not known afterwards.
    pub(super) fn perhaps(
        &mut self,
        doubt: Doubt,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if !matches!(self.flow, Flow::Goes) {
            return walk(self);
        }
        let is_meant_to_run = doubt.reason == Reason::MayFail;
        let (before, mark) = (self.process.clone(), self.variables.mark());
        let captured = self.captured.as_ref().map(Vec::len);
        let span = doubt.span.clone();
        let (status, _) = self.in_frame(FrameKind::Branch, Some(doubt), walk);
        if let Some((span, count)) = span
            .zip(captured)
            .filter(|(_, count)| self.captured.as_ref().is_some_and(|all| all.len() > *count))
        {
            self.captured.iter_mut().for_each(|all| all.truncate(count));
            self.print(None, &span);
        }
        let left = match std::mem::replace(&mut self.flow, Flow::Goes) {
            Flow::Goes => None,
            Flow::Leaves(kind, span) => Some((kind, span)),
            Flow::Stopped(span) => Some((FrameKind::Process, span)),
        };
        match &left {
            None if is_meant_to_run => {}
            // Whatever comes next comes only if the branch was not taken.
            Some((FrameKind::Process, _)) => {
                self.variables.undo(mark);
                self.process = before;
            }
            _ => {
                self.variables.doubt(mark);
                self.process.keep_what_is_in(&before);
            }
        }
        if let Some((kind, span)) = left {
            self.may_leave(kind, &span);
        }
        status
    }

    /// Lists commands that do not run.
    pub(super) fn never(&mut self, walk: impl FnOnce(&mut Self) -> Status) {
        let (process, mark, flow) = (
            self.process.clone(),
            self.variables.mark(),
            self.flow.clone(),
        );
        let captured = self.captured.take();
        self.in_frame(FrameKind::Dead, None, walk);
        self.variables.undo(mark);
        (self.process, self.flow, self.captured) = (process, flow, captured);
    }

    /// In a shell of its own, whose status is that of its last command.
    pub(super) fn in_subshell(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let (process, mark, flow) = (
            self.process.clone(),
            self.variables.mark(),
            self.flow.clone(),
        );
        let (status, doubt) = self.in_frame(FrameKind::Process, None, |shell| {
            shell.process.traps.clear();
            let status = walk(shell);
            shell.run_traps(
                shell
                    .frames
                    .last()
                    .is_some_and(|frame| frame.doubt.is_some()),
            );
            if matches!((&shell.flow, &flow), (Flow::Stopped(_), Flow::Goes)) {
                Status::Failure
            } else {
                status
            }
        });
        self.variables.undo(mark);
        (self.process, self.flow) = (process, flow);
        match (doubt, status) {
            (Some(_), Status::Failure) => Status::Unknown,
            (Some(doubt), status) => Status::Doubtful(doubt).and(status),
            (None, status) => status,
        }
    }

    /// What `set -e` makes of a command's status.
    pub(super) fn check(&mut self, status: &Status, span: &Span) {
        if self.process.ignores_errors
            || self.process.exits_on_error == Some(false)
            || !matches!(self.flow, Flow::Goes)
        {
            return;
        }
        match status {
            Status::Success => {}
            Status::Failure if self.process.exits_on_error.is_some() => {
                self.flow = Flow::Stopped(span.clone())
            }
            Status::Doubtful(Doubt {
                span: Some(cause), ..
            }) => self.may_leave(FrameKind::Process, cause),
            _ => self.may_leave(FrameKind::Process, span),
        }
    }
}
