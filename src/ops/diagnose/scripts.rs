//! The scripts that cloud-init ran: which failed, at which command, and which failures they went on after.

use std::ops::Range;

use super::blame::{Blame, Case, Place, Suspect, known_mistake};
use super::commands::Commands;
use super::output::{Complaint, Output};
use super::texts::{self, GuestText};
use crate::agent::header;
use crate::boot::Script;
use crate::diagnostic::wording::{count, quote};
use crate::diagnostic::{Severity, rules};
use crate::syntax::codec::text::contains;
use crate::syntax::log::{CloudInit, Exit, Line, Printed, Trouble, Weight, between};
use crate::syntax::shell;

/// No script gets more findings than this for the failures that it went on after.
const MOST_IGNORED: usize = 10;

/// What cloud-init, or systemd, says of a script's end.
pub struct Failure<'a> {
    pub line: &'a Line,
    pub exit: Option<&'a Exit>,
    /// It is this script, and no other of its module.
    pub is_named: bool,
}

/// Whether a trouble only says that a script failed.
pub fn is_about_a_script(trouble: &Trouble) -> bool {
    let text = &trouble.line.text;
    let is_malformed = trouble
        .details
        .iter()
        .any(|line| line.text.contains("shellify"));
    let module = trouble.module.as_deref().unwrap_or_default();
    ((module.starts_with("scripts_") || module == "bootcmd") && !is_malformed)
        || text.starts_with("Boothooks script ")
        || text.starts_with("Failed to run module scripts")
        || text.starts_with("Failed to run bootcmd")
}

fn module_of(script: &Script) -> String {
    match script.content_type {
        None if script.is_early() => "bootcmd".into(),
        None | Some(header::SCRIPT) => "scripts_user".into(),
        Some(name) => name
            .replace("text/x-shellscript", "scripts")
            .replace('-', "_"),
    }
}

fn failure_of<'a>(index: usize, run: &'a CloudInit, case: &Case) -> Option<Failure<'a>> {
    let is_it = |path: &str| texts::script_at(case.boot, path) == Some(index);
    let script = &case.boot.scripts[index];
    let exit = run.exits.iter().find(|exit| is_it(&exit.path));
    let hook = run
        .troubles
        .iter()
        .find(|trouble| between(&trouble.line.text, "Boothooks script ", " ").is_some_and(is_it));
    let module = run.troubles.iter().find(|trouble| {
        trouble.weight == Weight::Failure
            && is_about_a_script(trouble)
            && trouble.module == Some(module_of(script))
    });
    let line = exit
        .map(|exit| &exit.line)
        .or(hook.or(module).map(|trouble| &trouble.line))?;
    let listed = module
        .into_iter()
        .flat_map(|trouble| &trouble.details)
        .find_map(|line| between(&line.text, "failures (", ") in "));
    let siblings = case
        .boot
        .scripts
        .iter()
        .filter(|other| module_of(other) == module_of(script))
        .count();
    let is_listed = listed.map(|names| names.split(',').any(|name| name.trim() == script.name));
    let names_others = run
        .exits
        .iter()
        .filter_map(|exit| texts::script_at(case.boot, &exit.path))
        .any(|other| module_of(&case.boot.scripts[other]) == module_of(script));
    match (exit.is_some() || hook.is_some(), is_listed) {
        (true, _) | (_, Some(true)) => Some(Failure {
            line,
            exit,
            is_named: true,
        }),
        _ if names_others => None,
        // Another tool may have packed it under another name.
        (_, Some(false))
            if case
                .boot
                .scripts
                .iter()
                .any(|other| listed.is_some_and(|names| names.contains(&other.name))) =>
        {
            None
        }
        _ => Some(Failure {
            line,
            exit,
            is_named: siblings == 1 && is_listed.is_none(),
        }),
    }
}

pub fn explain(run: &CloudInit, case: &Case, commands: &Commands) -> Vec<Blame> {
    let boot = case.boot;
    let first_late = commands
        .all
        .partition_point(|run| run.step.stage != crate::boot::Stage::Final);
    let due = |printed: &Printed| match printed.is_late {
        Some(true) => first_late..commands.all.len(),
        Some(false) => 0..first_late,
        None => 0..commands.all.len(),
    };
    // What a failed script is followed by is not its own, and neither is what a module's package manager says.
    let is_modules = |line: &Line| {
        line.text.starts_with("E: ")
            && run.troubles.iter().any(|trouble| {
                super::modules::is_about_packages(trouble)
                    && (trouble.line.log != line.log || trouble.line.number > line.number)
            })
    };
    let lines = Vec::from_iter(
        run.output
            .iter()
            .flatten()
            .filter(|printed| !is_modules(&printed.line) && !is_cloud_inits(&printed.line.text))
            .map(|printed| (&printed.line, due(printed))),
    );
    let output = Output::read(boot, commands, &lines);
    let failures =
        Vec::from_iter((0..boot.scripts.len()).map(|index| failure_of(index, run, case)));
    let mut blames = Vec::new();
    let mut unsolved = Vec::new();
    for (index, (script, failure)) in boot.scripts.iter().zip(&failures).enumerate() {
        let own = Part {
            output: &output,
            case,
            commands: commands.among(&script.steps),
            script: Some(index),
        };
        let (found, is_solved) = own.complaints(failure.as_ref());
        blames.extend(
            found
                .into_iter()
                .map(|blame| blame.turn(script.steps.start)),
        );
        unsolved.extend(
            failure
                .as_ref()
                .filter(|_| !is_solved)
                .map(|failure| (own, script, failure)),
        );
    }
    let is_explained = |module: &str| {
        let mut all = boot.scripts.iter().zip(&failures).enumerate();
        all.any(|(index, (script, failure))| {
            module_of(script) == module
                && failure.as_ref().is_some_and(|failure| {
                    failure.is_named || !unsolved.iter().any(|(own, ..)| own.script == Some(index))
                })
        })
    };
    // Where the logs do not say which script it was, the one that stopped talking is the likeliest.
    let unnamed = unsolved
        .iter()
        .filter(|(_, script, failure)| !failure.is_named && !is_explained(&module_of(script)));
    let likeliest = unnamed.min_by_key(|(own, script, _)| {
        (
            own.cannot_start(script).is_none(),
            output.unheard(&own.commands).end == own.commands.end,
            output.ending(&own.commands, None).is_none(),
        )
    });
    for (own, script, failure) in unsolved
        .iter()
        .filter(|(.., failure)| failure.is_named)
        .chain(likeliest)
    {
        blames.push(
            own.without_complaint(script, failure, run.output.is_some())
                .turn(script.steps.start),
        );
    }
    let is_ours = |trouble: &Trouble| {
        boot.scripts.iter().zip(&failures).any(|(script, failure)| {
            failure.is_some()
                && (trouble.module == Some(module_of(script))
                    || (trouble.module.is_none() && script.is_early()))
        })
    };
    for trouble in run.troubles.iter().filter(|trouble| {
        is_about_a_script(trouble)
            && (trouble.weight == Weight::Failure || trouble.line.text.starts_with("Boothooks"))
    }) {
        if !is_ours(trouble) {
            blames.push(foreign(trouble, run, &output));
        }
    }
    blames.extend(breaks(run, &output));
    blames
}

/// What cloud-init itself prints after the scripts, or among them.
fn is_cloud_inits(text: &str) -> bool {
    [
        "Generating public/private",
        "Your identification has",
        "Your public key has",
        "The key fingerprint",
        "The key's randomart",
        "SHA256:",
        "+--",
        "|",
        "-----",
        "ssh-",
        "ecdsa-",
        "###",
    ]
    .iter()
    .any(|start| text.starts_with(start))
}

/// A script that is no part of the payload, although a file that it writes may be.
fn foreign(trouble: &Trouble, run: &CloudInit, output: &Output) -> Blame {
    let written = |exit: &Exit| texts::writer(output.boot, &exit.path);
    let is_unclaimed = |found: &&Complaint| {
        found.is_error
            && found.script.is_none()
            && found.command.is_none_or(|index| {
                Some(output.commands.all[index].step.module) == trouble.module.as_deref()
            })
    };
    match (
        output.complaints.iter().rfind(is_unclaimed),
        run.exits
            .iter()
            .find_map(|exit| Some((exit, written(exit)?))),
    ) {
        (Some(found), _) => Blame::new(&rules::COMMAND_FAILED, "a command failed", &found.line)
            .at(found.suspect.clone()),
        (None, Some((exit, step))) => {
            Blame::new(&rules::COMMAND_FAILED, "a script failed", &exit.line)
                .at(Suspect::new(step.name_span(), true))
        }
        (None, None) => Blame::new(
            &rules::COMMAND_FAILED,
            "a script failed",
            trouble.details.last().unwrap_or(&trouble.line),
        ),
    }
}

/// Logs that start too late, or end too early.
fn breaks(run: &CloudInit, output: &Output) -> Vec<Blame> {
    let all = 0..output.commands.all.len();
    let mut blames = Vec::new();
    if let Some(line) = &run.interruption {
        let restarts = |&index: &usize| {
            matches!(output.commands.all[index].name(), "reboot" | "shutdown")
                || output.commands.all[index].command.has_word("reboot")
        };
        let suspect = all
            .clone()
            .find(restarts)
            .map(|index| Suspect::new(&output.commands.all[index].step.span, false));
        let blame = Blame::new(
            &rules::INCOMPLETE,
            "the machine restarted before cloud-init had finished",
            line,
        )
        .severity(Severity::Warning);
        blames.push(
            blame
                .at(suspect)
                .loss("a script that has been started is not run again")
                .help("restart the machine with `power_state`, which waits for the end"),
        );
    }
    let Some(last) = &run.last_line else {
        return blames;
    };
    if !run.has_end {
        let is_running = run
            .output
            .iter()
            .flatten()
            .next_back()
            .is_some_and(|printed| printed.is_late != Some(false) || !output.marks.is_empty());
        let mark = output.marks.last().filter(|_| is_running);
        let next = mark.and_then(|mark| {
            (mark.command + usize::from(!mark.is_trace)..all.end)
                .find(|&index| !matches!(output.commands.all[index].name(), "echo" | "set"))
        });
        let mut blame = Blame::new(
            &rules::INCOMPLETE,
            "the logs end before cloud-init does",
            last,
        )
        .help("the log is cut short, or the boot is still going or hangs; fetch the log again");
        blame.related.extend(next.map(|index| {
            (
                output.commands.all[index].step.span.clone(),
                "the scripts had come as far as this",
            )
        }));
        blames.push(blame);
    } else if !run.has_start {
        let what = "the logs lack the start of the boot, where files and accounts are made";
        blames.push(
            Blame::new(
                &rules::INCOMPLETE,
                what,
                &Line {
                    number: 1,
                    ..last.with("")
                },
            )
            .severity(Severity::Warning)
            .help("add the whole log, or the output of `cloud-init status --format json`"),
        );
    }
    blames
}

/// One script's share of the output.
pub struct Part<'a> {
    pub output: &'a Output<'a>,
    pub case: &'a Case<'a>,
    pub commands: Range<usize>,
    /// Its place among cloud-init's scripts, if it is one.
    pub script: Option<usize>,
}

impl Part<'_> {
    /// One for each line that failed, and whether one of them is why the script did.
    pub fn complaints(&self, failure: Option<&Failure>) -> (Vec<Blame>, bool) {
        let commands = self.output.commands;
        let is_own = |found: &&Complaint| match (found.script, found.command) {
            (Some(script), _) => self.script == Some(script),
            (None, Some(command)) => self.commands.contains(&command),
            // It is about a file that a command of the failed script has read.
            (None, None) => failure.is_some() && found.is_error,
        };
        let mut own = Vec::from_iter(self.output.complaints.iter().filter(is_own));
        own.dedup_by(|next, kept| {
            Place::of(&next.suspect.span.line()).overlaps(&Place::of(&kept.suspect.span))
                && kept.is_error
                && (kept.ends_program || !next.ends_program)
        });
        let has_gone_on = |found: &Complaint| {
            let handled = found.command.and_then(|index| commands.exit_after(index));
            self.output.marks_in(&self.commands).any(|mark| {
                mark.at > found.at
                    && handled.is_none_or(|exit| mark.command > exit)
                    && !self.is_its_own_talk(found, mark.command)
            })
        };
        let is_fatal = |found: &Complaint| {
            found.ends_program
                || found.command.is_none_or(|index| {
                    commands.all[index].step.in_script.ends_it_on_failure
                        || commands.exit_after(index).is_some()
                })
        };
        let is_cause = |found: &&&Complaint| {
            let is_last = found
                .command
                .is_some_and(|index| commands.is_last(index, &self.commands));
            failure.is_some()
                && !has_gone_on(found)
                && (is_fatal(found) || is_last)
                && (found.is_error || found.at + 1 == self.output.lines.len())
        };
        let cause = own.iter().rfind(is_cause).map(|found| found.at);
        let mut blames = Vec::new();
        for found in own {
            if Some(found.at) == cause {
                blames.push(self.failed(found, true));
            } else if !found.is_error
                || !found.suspect.is_certain
                || self.is_tolerated(found)
                || blames.len() >= MOST_IGNORED
            {
                continue;
            } else if is_fatal(found)
                && found
                    .command
                    .is_some_and(|index| self.is_in_called_script(index) || found.ends_program)
            {
                blames.push(self.failed(found, false));
            } else {
                let blame = Blame::new(&rules::IGNORED_FAILURE, "a command failed", &found.line)
                    .at(found.suspect.clone());
                blames.push(blame.loss(if failure.is_some() {
                    "the script went on without it"
                } else {
                    "the script went on without it, so its status hides the failure"
                }));
            }
        }
        (blames, cause.is_some())
    }

    /// A trace of a pipeline may come after the complaint of one of its commands.
    fn is_its_own_talk(&self, found: &Complaint, marked: usize) -> bool {
        found
            .command
            .is_some_and(|index| self.output.commands.is_on_same_line(index, marked))
    }

    fn is_in_called_script(&self, index: usize) -> bool {
        let all = &self.output.commands.all;
        self.output
            .commands
            .stack(index)
            .any(|own| all[own].step.span.source.id() != all[index].step.span.source.id())
    }

    /// Its author has reckoned with a failure.
    fn is_tolerated(&self, found: &Complaint) -> bool {
        let Some(step) = found
            .command
            .map(|index| self.output.commands.all[index].step)
        else {
            return false;
        };
        let (before, after) = step.span.source.bytes().split_at(step.span.end());
        let next_lines = after.split(|&byte| byte == b'\n').take(2);
        let is_switched_off = !step.in_script.ends_it_on_failure && contains(before, "set +e");
        step.is_tested
            || step.in_script.is_in_trap
            || (!found.ends_program
                && (is_switched_off || next_lines.into_iter().any(|line| contains(line, "$?"))))
    }

    fn failed(&self, found: &Complaint, ends_all: bool) -> Blame {
        let is_about_syntax =
            found.line.text.contains("yntax error") || found.line.text.contains("unexpected EOF");
        // A shell notices an open quote or `if` only at the end.
        let whole = Place::of(&found.suspect.span.source.whole());
        let mistake = known_mistake(self.case.lint, |known| {
            is_about_syntax
                && [&rules::SHELL_SYNTAX, &rules::HERE_DOCUMENT].contains(&known.cause)
                && whole.overlaps(&Place::of(&known.span))
        });
        let suspect = mistake.map_or(found.suspect.clone(), |known| {
            Suspect::new(&known.span, true)
        });
        let suspect = Suspect {
            is_certain: suspect.is_certain && found.is_error,
            ..suspect
        };
        let mut blame =
            Blame::new(&rules::COMMAND_FAILED, "a command failed", &found.line).at(suspect);
        match found.command.filter(|_| !is_about_syntax) {
            Some(index) => self.add_course(&mut blame, index, ends_all),
            None if found.ends_program => {
                blame.loss = Some("the rest of the script did not run".into())
            }
            None => {}
        }
        blame
    }

    /// How the script came to this command, and what it left out.
    fn add_course(&self, blame: &mut Blame, index: usize, ends_all: bool) {
        let commands = self.output.commands;
        let rest = commands.rest_after(index, &self.commands, ends_all);
        let place = blame
            .suspect
            .as_ref()
            .map(|suspect| Place::of(&suspect.span));
        let is_elsewhere = |&own: &usize| {
            place
                .as_ref()
                .is_none_or(|place| !place.overlaps(&commands.all[own].place))
        };
        let caller = commands.stack(index).filter(is_elsewhere).find(|&own| {
            own != index
                || commands.all[own].name().starts_with("python")
                || commands.all[own].command.program.is_some()
        });
        blame.related.extend(
            caller
                .filter(|&own| commands.all[own].gives_up().is_none())
                .map(|own| (commands.all[own].step.span.clone(), "called from here")),
        );
        blame.related.extend(rest.first().map(|&next| {
            (
                commands.all[next].step.span.clone(),
                "this is the first that did not run",
            )
        }));
        blame.loss = Some(match rest.len() {
            0 => "it was the script's last command".into(),
            left => format!(
                "the rest of the script did not run ({})",
                count(left, "command")
            ),
        });
    }

    /// The `#!` line, where `validate` or the output has something against it.
    fn cannot_start(&self, script: &Script) -> Option<(Suspect, Option<&Line>)> {
        script.content_type?;
        let first = GuestText::of_script(script).line(1)?;
        let program = first.text().strip_prefix("#!").and_then(|line| {
            line.split_whitespace()
                .next()
                .map(|program| format!("{program}: "))
        });
        let said = self.output.lines.iter().find(|line| {
            program.as_ref().is_some_and(|program| {
                line.text.starts_with(program) && !line.text.contains(": line ")
            })
        });
        let is_doubted = self
            .case
            .mistake_in(&first)
            .is_some_and(|found| [&rules::SHEBANG, &rules::SCRIPT_ENCODING].contains(&found.cause));
        (said.is_some() || is_doubted || program.is_none()).then(|| {
            (
                Suspect::new(
                    &first,
                    said.is_some() && self.output.marks_in(&self.commands).next().is_none(),
                ),
                said.copied(),
            )
        })
    }

    fn without_complaint(&self, script: &Script, failure: &Failure, has_output: bool) -> Blame {
        let name = quote(&script.name);
        let first = GuestText::of_script(script)
            .line(1)
            .unwrap_or_else(|| script.text.first_line());
        let not_started = |suspect, said| {
            Blame::new(
                &rules::COMMAND_FAILED,
                format!("{name} could not be started"),
                said,
            )
            .at(suspect)
            .loss("none of it ran")
        };
        if failure.exit.is_some_and(|exit| exit.code.is_none()) {
            return not_started(Suspect::new(&first, true), failure.line)
                .help("start it with a `#!` line that names a program which the image has");
        }
        if let Some((suspect, said)) = self
            .cannot_start(script)
            .filter(|(_, said)| said.is_some() || failure.exit.is_none())
        {
            return not_started(
                Suspect {
                    is_certain: suspect.is_certain && failure.is_named,
                    ..suspect
                },
                said.unwrap_or(failure.line),
            )
            .help("give the `#!` line one program that the image has, and at most one option");
        }
        let is_shell = script.content_type.is_none()
            || shell::interpreter(&first.text()).is_some_and(|name| name.ends_with("sh"));
        let what = format!("{name} failed");
        let help = match has_output {
            true => {
                "the output names no cause; with `set -x` in the script it shows the command that fails"
            }
            false => "add `--log cloud-init-output.log`, which has what the script printed",
        };
        self.ended(what.clone(), failure)
            .filter(|_| is_shell)
            .unwrap_or_else(|| {
                Blame::new(&rules::COMMAND_FAILED, what, failure.line)
                    .at(Suspect::new(&first, false))
            })
            .help(help)
    }

    /// Where no complaint says at which command it was.
    pub fn ended(&self, what: String, failure: &Failure) -> Option<Blame> {
        let ending = self
            .output
            .ending(&self.commands, failure.exit.and_then(|exit| exit.code))?;
        let mark = self.output.marks_in(&self.commands).next_back();
        let gives_up = self.output.commands.all[ending.command]
            .gives_up()
            .is_some();
        let last_words = mark
            .filter(|mark| {
                mark.is_trace
                    || (gives_up && ending.suspect.is_certain && mark.command + 3 >= ending.command)
            })
            .map(|mark| self.output.lines[mark.at]);
        let unclaimed = self.output.lines[mark.map_or(0, |mark| mark.at + 1)..]
            .iter()
            .rev()
            .take(3)
            .find(|line| crate::syntax::log::tells_of_an_error(&line.text))
            .copied();
        let suspect = Suspect {
            is_certain: ending.suspect.is_certain && failure.is_named,
            ..ending.suspect
        };
        let mut blame = Blame::new(
            &rules::COMMAND_FAILED,
            what,
            unclaimed.or(last_words).unwrap_or(failure.line),
        )
        .at(suspect);
        blame
            .related
            .extend(ending.exit.map(|exit| (exit, "the script gives up here")));
        self.add_course(&mut blame, ending.command, true);
        Some(blame)
    }
}
