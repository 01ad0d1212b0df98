//! Commands that work at a terminal, and go wrong under cloud-init.

use std::cell::LazyCell;

use super::Reading;
use crate::boot::Boot;
use crate::boot::shell::{self, Prompt, Role};
use crate::diagnostic::{Fix, Proof, Report, rules};
use crate::source::Src;
use crate::syntax::codec::text::contains;
use crate::syntax::shell::{Statement, harmless};

/// What may follow the end of a script, and is not missed.
const FAREWELLS: [&[u8]; 7] = [
    b"exit", b"echo", b"sleep", b"logger", b"true", b":", b"date",
];

pub fn assumes_yes<'a>(boot: &Boot, mut texts: impl Iterator<Item = &'a Src>) -> bool {
    let says_so = |text: &[u8]| {
        [
            "ssume-Yes",
            "ssume-yes",
            "assumeyes=",
            "assumeyes =",
            "alias ",
        ]
        .iter()
        .any(|mark| contains(text, mark))
    };
    let setting = boot
        .cloud_config()
        .and_then(|config| config.node.str_at("apt.conf"));
    setting.is_some_and(|text| says_so(text.as_bytes())) || texts.any(|text| says_so(text.bytes()))
}

pub fn check(reading: &Reading, assumes_yes: bool, report: &mut Report) {
    let last_that_matters = reading.statements.iter().rposition(|statement| {
        !FAREWELLS.contains(&statement.name()) && !statement.context.is_in_function
    });
    let has_own_input = reading
        .statements
        .iter()
        .any(|statement| statement.name() == b"exec" && statement.context.has_input);
    let is_harmless = LazyCell::new(|| harmless::script(reading.script));
    let may_stop_at_failure = [" -e", "errexit", "$?", " ERR"]
        .iter()
        .any(|mark| contains(reading.text.bytes(), mark))
        || reading
            .statements
            .iter()
            .any(|statement| statement.name() == b"set");
    let mut strictness = Strictness::of_shebang(reading.text);
    for (index, statement) in reading.statements.iter().enumerate() {
        let arguments = statement.arguments();
        let known: Vec<&str> = arguments
            .iter()
            .map(|word| word.as_deref().unwrap_or("$"))
            .collect();
        let Some((program, rest)) = known.split_first() else {
            continue;
        };
        let (program, context, span) = (
            program.rsplit('/').next().unwrap_or(program),
            statement.context,
            &statement.command.span,
        );
        strictness.follow(program, rest);
        let has_no_input = !context.has_input && !has_own_input;
        let is_followed = Some(index) < last_that_matters && !context.is_in_function;
        match shell::prompt(program, rest, has_no_input) {
            Some(Prompt::Confirmation(verb)) if !assumes_yes => {
                // Once it succeeds, what waited for that runs too.
                let wakes_no_harm = || (!context.is_tested && !may_stop_at_failure) || *is_harmless;
                asks_to_confirm(program, &verb, statement, wakes_no_harm, report);
            }
            // A function may be given something to read where it is called.
            Some(Prompt::Person(help))
                if !context.is_in_function || shell::prompt(program, rest, false).is_some() =>
            {
                report.add(
                    &rules::PROMPT,
                    span,
                    "this needs someone at a terminal, and at boot there is none",
                    help,
                );
            }
            _ => {}
        }
        if program == "yes"
            && context.feeds_pipe
            && !context.is_tested
            && strictness.is_fatal_in_pipe()
        {
            report.add(
                &rules::ENDS_EARLY,
                span,
                "`yes` dies of SIGPIPE, which under `pipefail` and `set -e` ends the script",
                "use the program's own option, such as `-y`, or `echo y |`",
            );
        }
        if is_followed && has_no_input && starts_a_shell(program, rest, statement) {
            let message = "this starts a shell that has nothing to read and ends, so the next commands do not run in it";
            let help = "remove it, since these commands run as root; for another user, write `sudo -u NAME COMMAND`";
            report
                .add(&rules::NEW_SHELL, span, message, help)
                .fix(as_root_already(known.as_slice(), statement));
        }
        // A script that a unit runs may be meant to stay.
        if is_followed
            && reading.role != Role::Called
            && !context.is_background
            && !context.is_conditional
            && let Some((what, help)) = ends_the_script(program, rest, reading.role)
        {
            report.add(
                &rules::ENDS_EARLY,
                span,
                format!("{what}, so the commands after it do not run"),
                help,
            );
        }
    }
}

#[derive(Default)]
struct Strictness {
    exits_on_error: bool,
    has_pipefail: bool,
}

impl Strictness {
    fn of_shebang(text: &Src) -> Self {
        let (mut strictness, line) = (Self::default(), text.first_line());
        if line.bytes().starts_with(b"#!") {
            strictness.follow("set", &line.text().split_whitespace().collect::<Vec<_>>());
        }
        strictness
    }

    fn follow(&mut self, program: &str, words: &[&str]) {
        if program != "set" {
            return;
        }
        let mut is_on = true;
        for word in words {
            let is_flags = word.starts_with(['-', '+']);
            if is_flags {
                is_on = word.starts_with('-');
            }
            if (is_flags && word.contains('e')) || *word == "errexit" {
                self.exits_on_error = is_on;
            }
            if *word == "pipefail" {
                self.has_pipefail = is_on;
            }
        }
    }

    fn is_fatal_in_pipe(&self) -> bool {
        self.exits_on_error && self.has_pipefail
    }
}

fn has_letter(words: &[&str], letter: char) -> bool {
    words
        .iter()
        .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
}

fn asks_to_confirm(
    program: &str,
    verb: &str,
    statement: &Statement,
    wakes_no_harm: impl Fn() -> bool,
    report: &mut Report,
) {
    let is_apt = program.starts_with("apt");
    let Some(written) = statement
        .words
        .iter()
        .find(|word| word.span.bytes() == verb.as_bytes())
    else {
        return;
    };
    let when = if is_apt {
        " when it has more to change than it was told"
    } else {
        ""
    };
    let message =
        format!("`{program}` asks to confirm{when}, and at boot nobody answers, so it gives up");
    // A removal that was never confirmed may delete more than its author knows.
    let only_adds = !verb.contains("remove") && verb != "purge" && !verb.contains("-upgrade");
    let is_safe = only_adds
        && statement
            .command
            .span
            .text()
            .split_whitespace()
            .all(harmless::package)
        && wakes_no_harm();
    report
        .add(&rules::PROMPT, &statement.command.span, message, "add `-y`")
        .fix(
            Fix::replace(&written.span, format!("{verb} -y")).safe_if(is_safe, Proof::WakesNoHarm),
        );
}

fn starts_a_shell(program: &str, words: &[&str], statement: &Statement) -> bool {
    let is_login = |word: &&str| matches!(*word, "-" | "-l" | "--login");
    let names = words.iter().filter(|word| !is_login(word));
    match (program, words) {
        ("su", _) => names.clone().count() <= 1 && names.clone().all(|word| !word.starts_with('-')),
        ("newgrp", _) => true,
        ("-i" | "-s", [] | ["-u", _]) | ("-iu", [_]) | ("-u", [_, "-i" | "-s"]) => {
            statement.name() == b"sudo"
        }
        _ => false,
    }
}

/// The fix of a line that does nothing but become root.
fn as_root_already(words: &[&str], statement: &Statement) -> Option<Fix> {
    let (command, context) = (&statement.command.span, statement.context);
    // After `||`, the next command would take its place.
    if context.is_conditional || context.is_tested {
        return None;
    }
    let is_for_root = words
        .iter()
        .all(|word| matches!(*word, "su" | "-" | "-i" | "-s" | "-l" | "root"));
    let is_alone = command.line().text().trim() == command.text();
    (is_for_root && is_alone).then(|| Fix::remove_line(command).safe(Proof::SameBoot))
}

/// Why, and what to do instead.
fn ends_the_script(
    program: &str,
    words: &[&str],
    role: Role,
) -> Option<(&'static str, &'static str)> {
    let is_detached = has_letter(words, 'd')
        || has_letter(words, 'D')
        || words.iter().any(|word| {
            matches!(
                *word,
                "--detach"
                    | "--daemon"
                    | "--wait"
                    | "--no-start"
                    | "--abort-on-container-exit"
                    | "$"
            )
        });
    let never_ends = match (program, words) {
        ("reboot" | "poweroff" | "halt", _)
        | ("systemctl", ["reboot" | "poweroff"])
        | ("init", ["0" | "6"])
        | ("shutdown", ["now"] | [_, "now"]) => {
            return Some((
                "this shuts the machine down, and cloud-init does not run a script again",
                "make it the last command, or use `power_state`",
            ));
        }
        ("exit", _) if role == Role::List => {
            return Some((
                "the whole list is one script, and `exit` ends it",
                "remove it, or put this item in `( … )`",
            ));
        }
        (
            "python" | "python3",
            ["-m", "http.server" | "SimpleHTTPServer", ..] | ["manage.py", "runserver", ..],
        ) => true,
        ("npm" | "yarn", ["start"])
        | ("flask", ["run", ..])
        | ("jupyter", ["notebook" | "lab"])
        | ("sleep", ["infinity"])
        | ("consul" | "nomad", ["agent", ..])
        | ("vault", ["server", ..])
        | ("ollama", ["serve"]) => true,
        ("tail" | "journalctl", _) => {
            words.contains(&"-f") && !words.iter().any(|word| word.starts_with("--pid"))
        }
        ("docker", ["compose", "up", ..])
        | ("docker-compose", ["up", ..])
        | ("gunicorn" | "uvicorn", [_, ..]) => !is_detached && words != ["--version"],
        _ => false,
    };
    never_ends.then_some((
        "this runs in the foreground and never ends",
        "start it from a unit, or in the background",
    ))
}
