//! Follows shell scripts, with the scripts and units that they start. Each command is a step, and so is each of its effects.
//!
//! `walk` goes through a script's structure, `process` keeps what one shell carries along, and `expansion` makes arguments of
//! words. `simple` runs one command by its row in `table`, and `scripts`, `units` and `services` go into other text.

mod arguments;
mod builtins;
mod commands;
mod expansion;
mod patterns;
mod process;
mod prompts;
mod redirections;
mod scripts;
mod services;
mod simple;
mod status;
mod table;
mod units;
mod variables;
mod walk;
mod wrappers;

pub use prompts::Prompt;
pub use table::{is_known_program, prompt, reads_as_commands};

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::model::Doubts;
use super::replay::Replay;
use crate::source::limits::{Budget, SHELL_REPEATS};
use crate::source::{Span, SpanId, Src};
use crate::syntax::shell::{Dialect, Script};
use process::{Flow, Frame, Process};
use variables::Variables;

/// The shells of one boot.
pub struct Shell<'a> {
    pub replay: Replay<'a>,
    pub programs: Vec<Program>,
    pub names: Names,
    /// On all that the module under way does.
    pub doubts: Doubts,
    /// What `/bin/sh` is, if the images agree.
    sh: Option<Dialect>,
    budget: Budget,
    repeats_left: usize,
    /// How many of the loops and calls under way go through their text for a second time.
    repeating: usize,
    /// The functions and scripts that have been gone through, and those under way.
    seen: HashMap<SpanId, Span>,
    calls: Vec<SpanId>,
    started_units: HashSet<String>,
    units_under_way: usize,
    /// How many commands are around the next one, in all the scripts under way.
    depth: usize,
    reading: Reading,
    process: Process,
    variables: Variables,
    frames: Vec<Frame>,
    flow: Flow,
    /// What the commands print, while something takes it in.
    captured: Option<Vec<Src>>,
    last_status: status::Status,
}

/// The script that is being gone through.
#[derive(Clone, Default)]
struct Reading {
    script: Option<(Rc<Script>, Src)>,
    missing_lines_seen: usize,
}

/// Text that a shell is given.
#[derive(Clone)]
pub struct Program {
    pub text: Src,
    pub interpreter: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `runcmd` or `bootcmd`.
    List,
    /// A script part or a boothook.
    Script,
    /// A file that one of those, or a unit, runs or sources.
    Called,
    /// It is not known how it is started.
    Elsewhere,
}

/// What the scripts do with their variables.
#[derive(Default)]
pub struct Names {
    /// Where one is sure to be used that nothing has set in that shell.
    pub unset_uses: Vec<UnsetUse>,
    /// Where each is first given a value that it does not take from itself.
    pub assigned: HashMap<String, Span>,
}

pub struct UnsetUse {
    pub name: String,
    pub span: Span,
    /// Under `set -u`.
    pub is_fatal: bool,
    pub is_in_here_document: bool,
    pub is_conditional: bool,
}

impl<'a> Shell<'a> {
    pub fn new(replay: Replay<'a>) -> Self {
        Self {
            sh: replay.now().on_all_images(|image| image.sh),
            replay,
            programs: Vec::new(),
            names: Names::default(),
            doubts: Doubts::default(),
            budget: Budget::default(),
            repeats_left: SHELL_REPEATS,
            repeating: 0,
            seen: HashMap::new(),
            calls: Vec::new(),
            started_units: HashSet::new(),
            units_under_way: 0,
            depth: 0,
            reading: Reading::default(),
            process: Process::default(),
            variables: Variables::default(),
            frames: Vec::new(),
            flow: Flow::Goes,
            captured: None,
            last_status: status::Status::Success,
        }
    }
}
