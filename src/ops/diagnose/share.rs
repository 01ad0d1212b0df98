//! One script's share of the output: the command at which it failed, and the failures that it went on after.

use std::ops::Range;

use super::blame::{Blame, Case, Place, Suspect, known_mistake};
use super::commands::Run;
use super::output::{Complaint, Output};
use super::texts::GuestText;
use crate::boot::Script;
use crate::diagnostic::rules;
use crate::diagnostic::wording::{count, quote};
use crate::syntax::codec::text::contains;
use crate::syntax::log::{Exit, Line, tells_of_an_error};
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

pub struct Share<'a> {
    pub output: &'a Output<'a>,
    pub case: &'a Case<'a>,
    pub commands: Range<usize>,
    /// Its place among cloud-init's scripts, if it is one.
    pub script: Option<usize>,
}

impl Share<'_> {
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
            let is_of_one_pipeline = kept
                .command
                .zip(next.command)
                .is_some_and(|(one, other)| commands.is_on_same_line(one, other));
            (is_of_one_pipeline
                || Place::of(&next.suspect.span.line()).overlaps(&Place::of(&kept.suspect.span)))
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
        // Python prints the same for an exception that is caught.
        if ["print_exc", ".exception(", "exc_info"]
            .iter()
            .any(|call| contains(found.suspect.span.source.bytes(), call))
        {
            return true;
        }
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
            || contains(step.span.bytes(), "--retry")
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
            Some(index) => {
                self.add_course(&mut blame, index, ends_all);
                // The replay has no commands for a program in another language.
                if found.ends_program
                    && self
                        .output
                        .commands
                        .rest_after(index, &self.commands, ends_all)
                        .is_empty()
                {
                    blame.loss = Some("the rest of the script did not run".into());
                }
            }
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
    pub fn cannot_start(&self, script: &Script) -> Option<(Suspect, Option<&Line>)> {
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

    pub fn without_complaint(&self, script: &Script, failure: &Failure, has_output: bool) -> Blame {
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
        let blame = self
            .ended(what.clone(), failure)
            .filter(|_| is_shell)
            .unwrap_or_else(|| {
                Blame::new(&rules::COMMAND_FAILED, what, failure.line)
                    .at(Suspect::new(&first, false))
            });
        let is_diverted = |run: &Run| {
            run.name() == "exec"
                && run.step.span.text().contains('>')
                && !run.step.span.text().contains('(')
        };
        match &blame.said {
            _ if !has_output => blame.help("add `--log cloud-init-output.log`, which has what the script printed"),
            said if said.text.starts_with('+') => blame.help("the command failed without a word; run it on the machine to see why"),
            said if said.number != failure.line.number => blame,
            _ if self.output.commands.all[self.commands.clone()].iter().any(is_diverted) => {
                blame.help("the script sends its output to a file of its own; add that file with `--log`")
            }
            _ => blame.help("the output names no cause; with `set -x` in the script it shows the command that fails"),
        }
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
        let unclaimed =
            self.output.lines[mark.map_or(0, |mark| mark.at + 1)..]
                .iter()
                .rev()
                .take(3)
                .find(|line| {
                    tells_of_an_error(&line.text)
                        && !self.output.complaints.iter().any(|found| {
                            found.line.number == line.number && self.is_tolerated(found)
                        })
                })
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
