//! Commands that run, and whose effect or status is lost.

use super::Reading;
use crate::boot::shell::Role;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::{Chain, Command, Kind, Operator, Statement, WordPart};

pub fn check(reading: &Reading, report: &mut Report) {
    let mut start = 0;
    for (index, statement) in reading.statements.iter().enumerate() {
        builtin_behind_sudo(statement, report);
        reads_what_it_empties(&reading.statements[start], statement, report);
        if !statement.context.feeds_pipe {
            start = index + 1;
        }
    }
    for chain in &reading.script.body {
        edits_nothing(chain, report);
    }
    let chains = &reading.script.body;
    let bodies = reading
        .script
        .commands()
        .into_iter()
        .filter_map(|command| match &command.kind {
            Kind::Group(body) => Some(body),
            _ => None,
        });
    for pair in bodies.chain([chains]).flat_map(|list| list.windows(2)) {
        status_of_nothing(&pair[0], &pair[1], report);
    }
    if matches!(reading.role, Role::List | Role::Script)
        && let Some(last) = chains.last()
    {
        ends_in_a_test(last, reading, report);
    }
}

fn name(command: &Command) -> &[u8] {
    match &command.kind {
        Kind::Simple { words, .. } => words.first().map_or(&[], |word| word.span.bytes()),
        Kind::Test(_) => b"[",
        _ => &[],
    }
}

fn builtin_behind_sudo(statement: &Statement, report: &mut Report) {
    let mut words = statement
        .words
        .iter()
        .skip(1)
        .filter(|_| statement.name() == b"sudo");
    while let Some(word) = words.next() {
        match &*word.span.text() {
            "-u" | "-iu" => drop(words.next()),
            option if option.starts_with('-') => {}
            builtin @ ("cd" | "export" | "source" | "." | "umask" | "ulimit") => {
                let message = format!(
                    "{} changes only the shell that runs it, so behind `sudo` it does nothing for the next commands",
                    quote(builtin)
                );
                report.add(
                    &rules::LOST_EFFECT,
                    &word.span,
                    message,
                    "remove `sudo`, or put all the commands into one `sudo sh -c '…'`",
                );
                return;
            }
            _ => return,
        }
    }
}

/// `sed` without `-i`, whose output goes nowhere.
fn edits_nothing(chain: &Chain, report: &mut Report) {
    let [pipeline] = &chain.pipelines[..] else {
        return;
    };
    let [
        Command {
            kind: Kind::Simple { words, .. },
            redirections,
            span,
        },
    ] = &pipeline[..]
    else {
        return;
    };
    let [program, script, file] = &words[usize::from(name(&pipeline[0]) == b"sudo")..] else {
        return;
    };
    let is_a_replacement = script
        .span
        .text()
        .trim_start_matches(['"', '\''])
        .starts_with("s")
        && !script.span.text().contains("w ");
    if program.span.bytes() == b"sed"
        && is_a_replacement
        && redirections.is_empty()
        && file.span.bytes().starts_with(b"/")
    {
        report.add(
            &rules::LOST_EFFECT,
            span,
            "without `-i`, this prints the changed text and leaves the file as it is",
            "write `sed -i`",
        );
    }
}

/// `statement` starts the pipeline that `last` is in.
fn reads_what_it_empties(statement: &Statement, last: &Statement, report: &mut Report) {
    let redirections = &statement.command.redirections;
    let Some(output) = last
        .command
        .redirections
        .iter()
        .find(|own| own.operator == Operator::Write && own.span.bytes().starts_with(b">"))
    else {
        return;
    };
    let arguments = statement.arguments();
    let is_a_filter = arguments
        .first()
        .and_then(Option::as_deref)
        .is_some_and(|name| {
            has_word(
                "cat sed awk grep sort uniq head tail cut jq tr envsubst",
                name,
            )
        });
    let inputs = redirections
        .iter()
        .filter(|own| own.operator == Operator::Read)
        .map(|own| &own.target);
    let target = &output.target.span;
    let is_same = |word: &crate::syntax::shell::Word| {
        word.span.bytes() == target.bytes() && !target.touches_hole()
    };
    if is_a_filter
        && !target.bytes().starts_with(b"/dev/")
        && statement.words.iter().skip(1).chain(inputs).any(is_same)
    {
        let message = format!(
            "the shell empties {} before the program reads it",
            quote(&target.text())
        );
        report.add(
            &rules::LOST_EFFECT,
            &output.span,
            message,
            "write to another file, and move that into place",
        );
    }
}

/// `$?` after a command that cannot fail.
fn status_of_nothing(previous: &Chain, chain: &Chain, report: &mut Report) {
    let Some([last]) = previous.pipelines.last().map(Vec::as_slice) else {
        return;
    };
    let is_alone = previous.pipelines.len() == 1;
    let cannot_fail = match name(last) {
        b"echo" => is_alone && last.redirections.is_empty(),
        b"true" => previous
            .joints
            .last()
            .is_some_and(|joint| joint.is_alternative),
        _ => false,
    };
    let mut first = chain.pipelines.iter().flatten().next();
    if let Some(Command {
        kind: Kind::If(arms),
        ..
    }) = first
    {
        first = arms
            .first()
            .and_then(|arm| arm.condition.first()?.pipelines.first()?.first());
    }
    let Some(first) = first.filter(|first| {
        cannot_fail
            && name(first) != b"exit"
            && name(first) != b"echo"
            && !last
                .span
                .source
                .holes()
                .any_in(last.span.end()..first.span.start())
    }) else {
        return;
    };
    let mut parts = first.words().flat_map(|word| &word.parts);
    if let Some(WordPart::Expansion { span, .. }) =
        parts.find(|part| matches!(part, WordPart::Expansion { span, .. } if span.bytes() == b"$?"))
    {
        let message = format!(
            "this is the status of {}, which is always 0",
            quote(&String::from_utf8_lossy(name(last)))
        );
        report
            .add(
                &rules::LOST_EFFECT,
                span,
                message,
                "save the status right after the command that matters",
            )
            .related(&last.span, "it comes from here");
    }
}

fn ends_in_a_test(last: &Chain, reading: &Reading, report: &mut Report) {
    let Some([first]) = last.pipelines.first().map(Vec::as_slice) else {
        return;
    };
    let is_open_ended = !reading
        .text
        .holes()
        .lines_in(first.span.start()..reading.text.len())
        .is_empty();
    let is_guard = matches!(name(first), b"[" | b"test")
        && last.pipelines.len() > 1
        && last.joints.iter().all(|joint| !joint.is_alternative);
    // What is not there yet is the usual case on a first boot.
    let asks_for_absence =
        last.joints[0].is_negated || first.words().any(|word| word.span.bytes() == b"!");
    if is_guard && !asks_for_absence && !last.is_background && !is_open_ended {
        let message = "this is the script's last command, so where its test is false cloud-init reports that the boot failed";
        report.add(
            &rules::LOST_EFFECT,
            &first.span,
            message,
            "write it as `if …; then …; fi`",
        );
    }
}
