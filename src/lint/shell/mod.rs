//! Shell, wherever it stands. There is no advice on style here: `--shellcheck` brings that in.

mod at_boot;
mod dialects;
mod shellcheck;
mod syntax;
mod variables;

use super::context::Options;
use super::written::Written;
use crate::boot::Boot;
use crate::boot::model::shell::{Program, Role};
use crate::diagnostic::{Report, Severity};
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::shell::{self, Dialect, Script, Statement};

/// Each `sh -c` reads its text again, so few are followed inside one another.
const DEEPEST: usize = 3;

/// A script as it is read for the checks.
struct Reading<'a> {
    text: &'a Src,
    script: &'a Script,
    statements: Vec<Statement<'a>>,
    role: Role,
}

pub struct Checker<'a> {
    /// How sure it is that `/bin/sh` is dash, as the severity of what only dash refuses.
    dash: Option<Severity>,
    /// The payload tells its package manager not to ask.
    assumes_yes: bool,
    options: &'a Options,
    budget: Budget,
}

pub fn check(boot: &Boot, written: &[Written], options: &Options, report: &mut Report) {
    if boot.programs.is_empty() && written.is_empty() {
        return;
    }
    let texts = boot
        .programs
        .iter()
        .map(|program| &program.text)
        .chain(written.iter().map(|file| &file.text));
    let mut checker = Checker {
        dash: dialects::dash(boot),
        assumes_yes: at_boot::assumes_yes(boot, texts),
        options,
        budget: Budget::default(),
    };
    let inside = written.iter().flat_map(Written::programs);
    for program in boot.programs.iter().cloned().chain(inside) {
        checker.program(&program, 0, report);
    }
}

/// Commands that each get a `sh -c` of their own on Ubuntu.
pub fn under_dash(texts: impl Iterator<Item = Src>, options: &Options, report: &mut Report) {
    let mut checker = Checker {
        dash: Some(Severity::Error),
        assumes_yes: true,
        options,
        budget: Budget::default(),
    };
    for text in texts {
        checker.program(
            &Program {
                text,
                interpreter: "sh".into(),
                role: Role::Elsewhere,
            },
            0,
            report,
        );
    }
}

impl Checker<'_> {
    fn program(&mut self, program: &Program, depth: usize, report: &mut Report) {
        let Some(dialect) = Dialect::of(&program.interpreter, Dialect::Sh) else {
            return;
        };
        let dash = match dialect {
            Dialect::Sh if program.interpreter == "sh" => self.dash,
            Dialect::Sh => Some(Severity::Error),
            _ => None,
        };
        let text = &program.text;
        let mut script = shell::parse(text, Dialect::Bash, &mut self.budget);
        if let Some(severity) = dash {
            let strict = shell::parse(text, Dialect::Sh, &mut self.budget);
            match (&script.stop, &strict.stop) {
                (None, Some(stop)) => syntax::only_in_bash(stop, &strict, text, severity, report),
                (_, None) => dialects::bashisms(&strict, program.role, severity, report),
                _ => {}
            }
            // What only one of the two refuses is no error of syntax.
            if script.stop.is_some() && (strict.stop.is_none() || severity == Severity::Error) {
                script = strict;
            }
        }
        let reading = &Reading {
            text,
            script: &script,
            statements: script.statements(),
            role: program.role,
        };
        syntax::check(reading, report);
        if program.role != Role::Elsewhere {
            at_boot::check(reading, self.assumes_yes, report);
            variables::check(reading, report);
        }
        if self.options.runs_shellcheck && depth == 0 {
            shellcheck::run(program, report);
        }
        if depth >= DEEPEST {
            return;
        }
        for inner in reading.statements.iter().filter_map(inner_program) {
            self.program(&inner, depth + 1, report);
        }
    }
}

/// `sh -c SCRIPT`.
fn inner_program(statement: &Statement) -> Option<Program> {
    let [.., shell, option, script] = statement.words else {
        return None;
    };
    let interpreter = shell.literal()?.rsplit('/').next()?.to_owned();
    (option.span.bytes() == b"-c" && statement.arguments().len() == 3).then(|| Program {
        text: script.text(),
        interpreter,
        role: Role::Elsewhere,
    })
}
