//! A task in its place in the boot.

use std::rc::Rc;

use crate::boot::model::{
    Action, Certainty, Command, Doubts, File, Found, Need, RequestedBy, Unit, UnitChange,
};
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
    /// The first boot after Ignition.
    Units,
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
            Self::Units => "units",
        }
    }

    pub fn is_ignitions(self) -> bool {
        !matches!(self, Self::Network | Self::Config | Self::Final)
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
    /// Why it may not take effect.
    pub doubts: Doubts,
    pub runner: Runner,
    /// The script goes on after its failure, so it may be meant to fail.
    pub is_tested: bool,
    pub in_script: InScript,
    pub needs: Vec<Need>,
    /// The place among its needs of one that is surely not met. Then it has no effect.
    pub unmet: Option<usize>,
}

/// How a step stands in the script that takes it.
#[derive(Debug, Clone, Copy, Default)]
pub struct InScript {
    /// How many scripts, functions and units are under way.
    pub depth: usize,
    /// Under `set -e`.
    pub ends_it_on_failure: bool,
    pub is_in_trap: bool,
}

/// The process that takes a step. `None` is not known.
#[derive(Debug, Clone)]
pub struct Runner {
    pub user: Option<Rc<str>>,
    /// Other than the account's primary one.
    pub has_other_group: bool,
    pub umask: Option<u32>,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            user: Some("root".into()),
            has_other_group: false,
            umask: Some(0o022),
        }
    }
}

impl Runner {
    pub fn is_root(&self) -> bool {
        self.user.as_deref() == Some("root")
    }
}

impl Step {
    pub fn is_certain(&self) -> bool {
        self.certainty == Certainty::Always
    }

    /// Whether it runs wherever its text is part of the payload.
    pub fn is_reached(&self) -> bool {
        matches!(self.certainty, Certainty::Always | Certainty::InThisVariant)
    }

    /// The images of one family, if it is sure to run a program that only they have.
    pub fn family(&self) -> Option<&'static str> {
        const LARGEST_FAMILY: usize = 3;
        let images = self.needs.iter().find_map(|need| match need {
            Need::Program(_, Found::On(images)) => Some(*images),
            _ => None,
        });
        images.filter(|images| {
            self.is_reached() && !self.is_tested && images.split(' ').count() <= LARGEST_FAMILY
        })
    }

    pub fn command(&self) -> Option<&Command> {
        match &self.action {
            Action::Command(command) => Some(command),
            _ => None,
        }
    }

    pub fn file(&self) -> Option<(&Self, &File)> {
        match &self.action {
            Action::File(file) => Some((self, file)),
            _ => None,
        }
    }

    /// Where its path is written, if it has one.
    pub fn name_span(&self) -> &Span {
        match &self.action {
            Action::File(file) => file.path.span(),
            _ => &self.span,
        }
    }

    pub fn unmet_need(&self) -> Option<&Need> {
        self.needs.get(self.unmet?)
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
