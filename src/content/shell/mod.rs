//! Shell scripts, as dash and bash read them. Nothing is run or expanded.
//!
//! The reader is ours; `docs/architecture.md` says why.

mod parse;
mod tree;

pub use parse::is_reserved;
pub use tree::{Arm, Chain, Command, Kind, List, Operator, Part, Redirection, Word};

use crate::limits::{Budget, Limit};
use crate::source::{Span, Src};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// POSIX, as dash has it.
    Sh,
    Bash,
}

#[derive(Debug)]
pub struct Script {
    /// The commands before `stop`, which a shell would run before it stumbles.
    pub body: List,
    pub here_documents: Vec<Word>,
    pub stop: Option<Stop>,
}

/// Why the rest of a script was not read.
#[derive(Debug, Clone)]
pub struct Stop {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// The shell refuses it too, for this reason.
    Syntax(String),
    Over(Limit),
}

pub fn parse(source: &Src, dialect: Dialect, budget: &mut Budget) -> Script {
    parse::script(source, dialect, budget)
}

impl Script {
    /// Every command, wherever it is nested.
    pub fn commands(&self) -> Vec<&Command> {
        let mut commands = Vec::new();
        let visit = &mut |command| commands.push(command);
        tree::visit_all(&self.body, visit);
        for body in &self.here_documents {
            body.visit(visit);
        }
        commands
    }
}

#[cfg(test)]
mod tests;
