//! Shell, wherever it stands. There is no advice on style here: `--shellcheck` brings that in.

mod at_boot;
mod continuations;
mod dialects;
mod lost_effects;
mod misread;
mod shellcheck;
mod syntax;
mod typing;
mod unexpanded;
mod unset;
mod variables;

use std::cell::LazyCell;
use std::collections::HashSet;

use super::context::Options;
use super::written::Written;
use crate::boot::Boot;
use crate::boot::model::Fact;
use crate::boot::shell::{Program, Role};
use crate::diagnostic::{Report, Severity};
use crate::discover::Basis;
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
    for program in &boot.programs {
        checker.program(program, 0, report);
    }
    unset::check(boot, written, options, report);
    unexpanded::in_files(boot, written, report);
    unexpanded::in_environments(written, report);
    let started = LazyCell::new(|| started_paths(boot, written));
    let followed: HashSet<_> = boot
        .programs
        .iter()
        .map(|program| program.text.first_line().written().id())
        .collect();
    for file in written
        .iter()
        .filter(|file| !followed.contains(&file.text.first_line().written().id()))
    {
        let earlier = report.diagnostics().len();
        for program in file.programs() {
            checker.program(&program, 0, report);
        }
        // A script that is only written costs the boot nothing.
        let is_started = || {
            file.unit().is_some()
                || file.path.starts_with("/var/lib/cloud/scripts/")
                || started.contains(file.path.as_str())
        };
        if report.diagnostics().len() > earlier && !is_started() {
            report.doubt_from(earlier);
        }
    }
}

/// The words of the commands, and of the units.
fn started_paths<'a>(boot: &'a Boot, written: &'a [Written]) -> HashSet<&'a str> {
    let commands = boot
        .commands()
        .map(|(_, command)| command)
        .filter(|command| !matches!(command.name(), Some("chmod" | "chown" | "cat" | "tee")));
    let units = written.iter().filter(|file| file.unit().is_some());
    let in_units = units.flat_map(|unit| unit.content().split([' ', '=', '\n']));
    commands
        .flat_map(|command| command.words.iter().filter_map(Fact::as_str))
        .chain(in_units)
        .collect()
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
        if script.stop.is_none() {
            continuations::check(reading, report);
            continuations::here_documents(reading, report);
            misread::check(reading, report);
            if self.options.is_sent_by_host && self.options.basis != Basis::Guessed {
                misread::escapes_left_over(reading, report);
            }
            lost_effects::check(reading, report);
            unexpanded::in_sed(reading, report);
        }
        if program.role != Role::Elsewhere {
            at_boot::check(reading, self.assumes_yes, report);
        }
        if matches!(program.role, Role::List | Role::Script) {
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
