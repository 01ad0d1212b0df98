//! Which of the scripts that cloud-init ran have failed.

use super::blame::{Blame, Case, Suspect};
use super::commands::Commands;
use super::output::{Complaint, Output};
use super::share::{Failure, Share};
use super::texts::{self, Pointer};
use super::troubles::{is_about_a_script, is_about_packages};
use crate::agent::header;
use crate::boot::Script;
use crate::diagnostic::{Severity, rules};
use crate::syntax::log::{CloudInit, Exit, Line, Printed, Trouble, Weight, between};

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
                is_about_packages(trouble)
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
    let failures =
        Vec::from_iter((0..boot.scripts.len()).map(|index| failure_of(index, run, case)));
    let output = Output::read(boot, commands, &lines, failures.iter().any(Option::is_some));
    let mut blames = Vec::new();
    let mut unsolved = Vec::new();
    for (index, (script, failure)) in boot.scripts.iter().zip(&failures).enumerate() {
        let own = Share {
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
    let speakers = output
        .lines
        .iter()
        .filter_map(|line| line.text.split_once(": "));
    let last_speaker = speakers
        .rev()
        .find_map(|(path, _)| texts::script_at(boot, path));
    let likeliest = unnamed.min_by_key(|(own, script, _)| {
        (
            own.script != last_speaker,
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
    if blames.is_empty() {
        blames.extend(of_another_payload(&output));
    }
    blames.extend(breaks(run, &output));
    blames
}

/// A shell complains in a script of the user-data, and this payload has no script of that name.
fn of_another_payload(output: &Output) -> Option<Blame> {
    let is_foreign = |line: &&&Line| {
        Pointer::in_message(&line.text).is_some_and(|pointer| {
            pointer.complaint.is_some()
                && pointer
                    .path
                    .rsplit_once('/')
                    .is_some_and(|(folder, _)| folder == "/var/lib/cloud/instance/scripts")
                && texts::script_at(output.boot, pointer.path).is_none()
        })
    };
    let line = output.lines.iter().find(is_foreign)?;
    let what = "a command failed in a script that this payload does not have";
    Some(Blame::new(&rules::IGNORED_FAILURE, what, line).severity(Severity::Warning))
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
                .at(Suspect::new(step.name_span(), false))
        }
        (None, None) => Blame::new(
            &rules::COMMAND_FAILED,
            "a script failed",
            trouble.details.last().unwrap_or(&trouble.line),
        ),
    }
}

fn has_own_final_message(output: &Output) -> bool {
    let message = output
        .boot
        .config()
        .str_at("final_message")
        .unwrap_or_default();
    let pieces = message
        .split(['\n', '{', '}'])
        .flat_map(|line| line.split('$').enumerate());
    let literal = pieces.map(|(place, piece)| {
        if place == 0 {
            piece
        } else {
            piece.trim_start_matches(char::is_alphanumeric)
        }
        .trim()
    });
    let longest = literal
        .max_by_key(|piece| piece.len())
        .filter(|piece| !piece.is_empty());
    longest.is_some_and(|piece| output.lines.iter().any(|line| line.text.contains(piece)))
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
    if !run.has_end && !has_own_final_message(output) {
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
