//! Shell scripts, as dash and bash read them. Nothing is run or expanded.
//!
//! The reader is ours; `docs/architecture.md` says why.

pub mod harmless;
pub mod minify;
mod own_file;
mod parse;
mod statements;
mod tree;

pub use parse::is_reserved;
pub use statements::Statement;
pub use tree::{Arm, Chain, Command, Kind, List, Operator, Word, WordPart};

use crate::syntax::codec::text;
use std::ops::Range;

use crate::source::limits::{Budget, Limit};
use crate::source::{Span, Src};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// POSIX, as dash has it.
    Sh,
    Bash,
}

impl Dialect {
    /// Of the shell of this name, where `/bin/sh` has the dialect `sh`.
    pub fn of(interpreter: &str, sh: Self) -> Option<Self> {
        match interpreter {
            "sh" => Some(sh),
            "dash" => Some(Self::Sh),
            // BusyBox's shell takes some of bash's forms.
            "bash" | "ash" => Some(Self::Bash),
            _ => None,
        }
    }
}

/// The `#!` line, and where it starts. cloud-init's own header lines, and any empty ones, come before it.
pub fn interpreter_line(script: &str) -> Option<(usize, &str)> {
    let mut header =
        text::lines(script).take_while(|(_, line)| line.trim().is_empty() || line.starts_with('#'));
    header.find(|(_, line)| line.starts_with("#!"))
}

/// The name of the program in a `#!` line.
pub fn interpreter(line: &str) -> Option<&str> {
    let mut names = line
        .strip_prefix("#!")?
        .split_whitespace()
        .map(|word| word.rsplit('/').next().unwrap_or(word));
    names.find(|name| *name != "env" && !name.starts_with('-'))
}

/// Blanks and comments between words, outside any substitution.
#[derive(Debug)]
pub struct Gap {
    pub range: Range<usize>,
    pub starts_line: bool,
}

#[derive(Debug)]
pub struct Script {
    /// The commands before `stop`, which a shell would run before it stumbles.
    pub body: List,
    pub here_documents: Vec<Word>,
    pub stop: Option<Stop>,
    /// The end word of each here-document that takes the rest of the script.
    pub unended: Vec<Span>,
    pub gaps: Vec<Gap>,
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
    Syntax(Mistake, String),
    Over(Limit),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    OpenQuote,
    /// The text ends before the `fi` or the like.
    Unclosed,
    /// Text follows a whole command, with no `;` or line break between.
    NoSeparator,
    Other,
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

impl Script {
    pub fn is_in_here_document(&self, offset: usize) -> bool {
        let mut bodies = self.here_documents.iter();
        bodies.any(|body| body.span.range().contains(&offset))
    }
}

/// `text` as one word that the shell does nothing with.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
