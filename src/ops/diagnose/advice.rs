//! A blame as a finding: the log quoted and masked, and what to do.

use super::blame::{Blame, Place, known_mistake};
use crate::diagnostic::wording::printable;
use crate::diagnostic::{Diagnostic, Report, Severity, rules};
use crate::source::{Source, Span};
use crate::syntax::codec::base64;
use crate::syntax::log::Line;
use crate::syntax::secret::{MASK, Mask};

const LONGEST_QUOTE: usize = 300;
/// A run of base64 this long may be a key that the machine made or fetched.
const LONG_RUN: usize = 32;

const CAUSES: [&str; 5] = [
    ": No such process",
    ": No such file or directory",
    ": Permission denied",
    ": unbound variable",
    ": parameter not set",
];

/// By what the log says, in lower case. The first that fits is given.
#[rustfmt::skip]
const ADVICE: &[(&[&str], &str)] = &[
    (&["has no attribute", "is undefined", "could not render jinja"], "check the name against `cloud-init query --all` on such a machine, or give it a `default`"),
    (&["overwrite is false"], "set `overwrite: true` on it, or choose another path"),
    (&["unbound variable", "parameter not set", "parameter null"], "set the variable first, or give it a default as in `${NAME:-value}`; a boot has no login environment"),
    (&["bad substitution"], "fill the placeholder in before the launch; for bash's own forms, start the script with `#!/bin/bash`"),
    (&["syntax error", "syntaxerror", "indentationerror"], "mend the syntax on this line or just before it"),
    (&["exec format error"], "start it with a `#!` line, or fetch the program for this machine's processor"),
    (&["hash verification", "did not match", "checksum"], "check that the address gives the file that the hash was taken of"),
    (&["unable to locate package", "no match for argument", "no installation candidate", "' was not found", "the following packages"], "check the package's name and version for this release, and update the package lists first"),
    (&["could not get lock", "unable to acquire the dpkg"], "wait for the other package manager, as with `apt-get -o DPkg::Lock::Timeout=300`"),
    (&["abort.", "operation aborted"], "nobody answers a question at boot, so pass `-y`"),
    (&["could not resolve", "no such host", "failed to connect", "connection refused", "network is unreachable"], "check the address, and that the machine can reach it at that point of the boot"),
    (&["access denied", "404", "403", "resource not found", "forbidden", "release file", "result: not found"], "check the address, and that the machine is allowed to read it"),
    (&["not in gzip format", "gzip: invalid", "not a gzipped", "not look like a tar", "incorrect padding"], "the data is not in the form that is stated; check how it is encoded, or what the download returned"),
    (&["chpasswd", "usermod: user", "usermod: group", "useradd: group"], "make the account or group before this step, or check its name"),
    (&["unknown user", "invalid user", "invalid group", "name not found", "no such user", "user credentials", "group credentials"], "make the account or group first; in `write_files`, add `defer: true`"),
    (&["already exists", "not unique", "file exists", " exists - "], "it is taken already, by the image or an earlier step; choose another, or skip the step where it is there"),
    (&["unit "], "check the unit's name, and that it is written or installed before this step"),
    (&["job for "], "the unit's own lines say why; add the output of `journalctl -b` with `--log`"),
    (&["not found", "unable to locate executable"], "install it before this step, or check its name and its path"),
    (&["no such file", "nonexistent", "can't cd", "does not exist"], "make it before this step, or check its name"),
    (&["permission denied", "not permitted"], "check its mode and owner, and the account that runs this step"),
    (&["read-only file system"], "see how this place is mounted; on an image whose system cannot be changed, only `/etc` and `/var` can"),
    (&["no space left"], "give the machine a larger disk, or write to another one"),
    (&["timeout", "timed out"], "check that what it waits for is there on this machine"),
];

/// One line that is safe to show. Backticks would end the quotation.
fn quotation(text: &str, mask: &Mask) -> String {
    // After a word such as "credentials:", the system's own words would be taken for a secret.
    let cause = CAUSES
        .into_iter()
        .find(|cause| text.ends_with(cause))
        .unwrap_or_default();
    let mut text = mask
        .text(&text[..text.len() - cause.len()])
        .replace('`', "'")
        + cause;
    if !mask.is_off() {
        let is_random = |run: &str| {
            run.len() >= LONG_RUN
                && !run.starts_with('/')
                && [char::is_ascii_digit, char::is_ascii_uppercase]
                    .iter()
                    .all(|class| run.chars().any(|c| class(&c)))
        };
        let runs = text.split(|c: char| !c.is_ascii() || !base64::is_digit(c as u8));
        text = runs
            .filter(|run| is_random(run))
            .fold(text.clone(), |text, run| text.replace(run, MASK));
    }
    if text.len() > LONGEST_QUOTE {
        // The cause comes last.
        let (head, tail) = (
            text.floor_char_boundary(LONGEST_QUOTE / 3),
            text.ceil_char_boundary(text.len() - 2 * LONGEST_QUOTE / 3),
        );
        text.replace_range(head..tail, " … ");
    }
    printable(text.trim())
}

/// The log as far as a finding needs it: the one line, at its number.
fn place_in_log(line: &Line, quoted: &str) -> Span {
    let before = line.number - 1;
    Source::input(&*line.log, "\n".repeat(before) + quoted).span(before..before + quoted.len())
}

pub fn report(blame: &Blame, lint: &Report, mask: &Mask, report: &mut Report) {
    let quoted = quotation(&blame.said.text, mask);
    let Some(suspect) = &blame.suspect else {
        let rule = if blame.rule == &rules::INCOMPLETE {
            blame.rule
        } else {
            &rules::UNEXPLAINED
        };
        let message = match (quoted.is_empty(), &blame.loss) {
            (true, _) => blame.what.clone(),
            (false, None) => format!("{}: `{quoted}`", blame.what),
            (false, Some(loss)) => format!("{}: `{quoted}`; {loss}", blame.what),
        };
        let help = blame.help.as_deref().unwrap_or("no line of this payload explains it; check that the machine booted from this payload, and add its other logs");
        report
            .add(rule, &place_in_log(&blame.said, &quoted), message, help)
            .severity(blame.severity.unwrap_or(rule.severity));
        return;
    };
    let doubt = if suspect.is_certain {
        ""
    } else {
        ", probably here"
    };
    let loss = blame
        .loss
        .as_ref()
        .map(|loss| format!("; {loss}"))
        .unwrap_or_default();
    let message = format!(
        "{}{doubt}: `{quoted}` ({}:{}){loss}",
        blame.what,
        printable(&blame.said.log),
        blame.said.number
    );
    let place = Place::of(&suspect.span);
    // A program that is missing never got as far as its arguments.
    let is_beside_the_point = |found: &Diagnostic| {
        found.rule == &rules::MISSING_FILE && blame.said.text.ends_with("not found")
    };
    let mistake = known_mistake(lint, |found| {
        place.overlaps(&Place::of(&found.span)) && !is_beside_the_point(found)
    });
    let said = blame.said.text.to_lowercase();
    let by_words = ADVICE
        .iter()
        .find(|(words, _)| words.iter().any(|word| said.contains(word)))
        .map(|(_, advice)| *advice);
    let help = mistake
        .map(|found| format!("{}; {}", found.message, found.help))
        .or(blame.help.clone())
        .unwrap_or_else(|| {
            by_words
                .unwrap_or("mend what the log complains of, and launch a new instance")
                .into()
        });
    let severity = blame.severity.unwrap_or(blame.rule.severity);
    let draft = report
        .add(blame.rule, &suspect.span, message, help)
        .severity(if suspect.is_certain {
            severity
        } else {
            severity.min(Severity::Warning)
        });
    blame
        .related
        .iter()
        .fold(draft, |draft, (span, label)| draft.related(span, *label));
}
