//! A task in its place in the boot.

use crate::boot::model::{Action, Certainty, RequestedBy, Task, Unit, UnitChange};
use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// cloud-init's stages.
    Network,
    Config,
    Final,
    /// Ignition's stages.
    Fetch,
    KernelArguments,
    Disks,
    Mount,
    Files,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Config => "config",
            Self::Final => "final",
            Self::Fetch => "fetch",
            Self::KernelArguments => "kargs",
            Self::Disks => "disks",
            Self::Mount => "mount",
            Self::Files => "files",
        }
    }
}

#[derive(Debug)]
pub struct Step {
    /// Its place in the boot, from 0.
    pub number: usize,
    pub stage: Stage,
    /// The module, or piece of a stage, that carries it out.
    pub module: &'static str,
    pub action: Action,
    pub span: Span,
    pub requested_by: RequestedBy,
    pub certainty: Certainty,
}

impl Step {
    pub fn is_certain(&self) -> bool {
        self.certainty == Certainty::Always
    }

    /// Whether it runs wherever its text is part of the payload.
    pub fn is_reached(&self) -> bool {
        self.certainty != Certainty::Sometimes
    }

    pub fn is_tested(&self) -> bool {
        matches!(&self.action, Action::Command(command) if command.is_tested)
    }

    pub fn started_unit(&self) -> Option<&str> {
        match &self.action {
            Action::Unit(Unit {
                name,
                change: UnitChange::Start,
            }) => name.as_str(),
            _ => None,
        }
    }

    pub fn is_asked_for(&self) -> bool {
        self.requested_by != RequestedBy::Image
    }

    /// Whether a config states it in so many words, as opposed to a command doing it.
    pub fn is_declared(&self) -> bool {
        self.requested_by == RequestedBy::Config
    }
}

/// Adds a module's tasks to the steps so far.
pub fn append(steps: &mut Vec<Step>, stage: Stage, module: &'static str, tasks: &mut Vec<Task>) {
    for Task {
        action,
        span,
        requested_by,
        certainty,
    } in tasks.drain(..)
    {
        steps.push(Step {
            number: steps.len(),
            stage,
            module,
            action,
            span,
            requested_by,
            certainty,
        });
    }
}
