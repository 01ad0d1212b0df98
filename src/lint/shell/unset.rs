//! Variables that the replay finds unset where they are used.

use std::collections::HashSet;

use crate::boot::Boot;
use crate::boot::shell::UnsetUse;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::discover::Basis;
use crate::lint::context::Options;
use crate::lint::written::Written;
use crate::source::Span;
use crate::syntax::codec::text::contains;

/// What a login reads, and a script at boot does not.
const PROFILES: [&str; 4] = ["/etc/environment", "/etc/profile", ".bashrc", "profile"];

/// That nothing sets a variable is no finding by itself, since another program may fill it in before the boot.
pub fn check(boot: &Boot, written: &[Written], options: &Options, report: &mut Report) {
    let mut seen = HashSet::new();
    for used in boot
        .names
        .unset_uses
        .iter()
        .filter(|used| !is_asked_about(boot, used) && !is_taken_from_outside(boot, &used.name))
    {
        let Some((message, help, cause)) = why_empty(boot, used, written, options)
            .filter(|_| seen.insert(&used.name) && !is_reported(used, report))
        else {
            continue;
        };
        let found = report.add(&rules::EMPTY_VARIABLE, &used.span, message, help);
        if let Some(cause) = cause {
            found.related(&cause, "it is set here");
        }
    }
}

/// A test of it, or a default for it, allows for its being empty.
fn is_asked_about(boot: &Boot, used: &UnsetUse) -> bool {
    let is_a_test = |own: &UnsetUse| {
        own.name == used.name
            && ["-z ", "-n ", "[ ", "test ", "case "]
                .iter()
                .any(|mark| contains(own.span.line().bytes(), mark))
    };
    let has_default = || {
        boot.programs
            .iter()
            .any(|program| contains(program.text.bytes(), &format!("${{{}:", used.name)))
    };
    !used.is_fatal && (boot.names.unset_uses.iter().any(is_a_test) || has_default())
}

/// As in `NAME=$NAME`.
fn is_taken_from_outside(boot: &Boot, name: &str) -> bool {
    let mut lines = boot
        .names
        .unset_uses
        .iter()
        .filter(|used| used.name == name)
        .map(|used| used.span.line());
    lines.any(|line| {
        line.text()
            .trim_start()
            .trim_start_matches("export ")
            .starts_with(&format!("{name}="))
    })
}

fn why_empty(
    boot: &Boot,
    used: &UnsetUse,
    written: &[Written],
    options: &Options,
) -> Option<(String, &'static str, Option<Span>)> {
    let (name, span) = (used.name.as_str(), &used.span);
    let shown = quote(&format!("${name}"));
    if name.parse::<u8>().is_ok() {
        let is_a_hash = span.source.bytes().get(span.end()) == Some(&b'$');
        let is_anothers =
            is_a_hash || contains(span.line().bytes(), "awk ") || used.is_in_here_document;
        let message = format!(
            "the script has no arguments, so the shell puts nothing in the place of {shown}"
        );
        return (is_anothers && !span.bytes().starts_with(b"${")).then_some((
            message,
            "write `\\$` for a `$` that is to stay, or use single quotes",
            None,
        ));
    }
    if let Some(assignment) = boot.names.assigned.get(name) {
        return Some(
            match assignment.source.id() == span.source.id() && assignment.start() > span.start() {
                true => (
                    format!("{shown} is used before it is set"),
                    "move the assignment up",
                    Some(assignment.clone()),
                ),
                false => (
                    format!("{shown} is set only in another shell, so it is empty here"),
                    "set it in this script, or pass it on with `export`",
                    Some(assignment.clone()),
                ),
            },
        );
    }
    // With braces it may be another program's to fill in.
    if span.bytes().starts_with(b"${") && options.basis == Basis::Guessed {
        return None;
    }
    let sets_it = |file: &&Written| {
        PROFILES.iter().any(|profile| file.path.contains(profile))
            && file
                .content()
                .split([' ', '\n'])
                .any(|word| word.starts_with(&format!("{name}=")))
    };
    if let Some(profile) = written.iter().find(sets_it) {
        return Some((
            format!(
                "{shown} is set only in {}, which a script at boot does not read",
                quote(&profile.path)
            ),
            "set it in this script too",
            Some(profile.name.clone()),
        ));
    }
    let is_unused = |own: &str| {
        !boot.programs.iter().any(|program| {
            ["$", "${"]
                .iter()
                .any(|sign| contains(program.text.bytes(), &format!("{sign}{own}")))
        })
    };
    let is_meant = |(own, assignment): &(&String, &Span)| {
        name.len() > 4
            && is_slip(name, own)
            && !assignment.line().text().contains("export ")
            && is_unused(own)
    };
    if let Some((own, assignment)) = boot
        .names
        .assigned
        .iter()
        .filter(is_meant)
        .min_by_key(|(own, _)| *own)
    {
        return Some((
            format!("nothing sets {shown}, and nothing uses {}", quote(own)),
            "use one name in both places",
            Some(assignment.clone()),
        ));
    }
    // We have seen all that is done to this text on its way to the guest.
    let is_set_somewhere = || {
        boot.programs
            .iter()
            .any(|program| contains(program.text.bytes(), &format!("{name}=")))
    };
    let may_be_the_images = !boot.is_image_named()
        && (boot.guests.is_own_build
            || ["DIR", "HOME", "ROOT"]
                .iter()
                .any(|ending| name.ends_with(ending)));
    let is_all_seen =
        options.basis != Basis::Guessed && options.is_sent_by_host && !may_be_the_images;
    // One script may serve several hosts, each of which fills in what its own branch needs.
    if is_all_seen
        && !used.is_fatal
        && (!used.is_conditional || used.is_in_here_document)
        && !is_set_somewhere()
    {
        let help = if used.is_in_here_document {
            "write `\\$` for each `$` that is to stay, or quote the end word as in `<<'EOF'`"
        } else {
            "set it, or have the template fill it in"
        };
        return Some((
            format!("nothing sets {shown}, so it is empty here"),
            help,
            None,
        ));
    }
    (used.is_fatal && (is_all_seen || !options.is_found)).then(|| {
        (
            format!("nothing sets {shown}, so under `set -u` the script ends here"),
            "set it first, or give it a default as in `${NAME:-}`",
            None,
        )
    })
}

fn is_slip(one: &str, other: &str) -> bool {
    let fold = |name: &str| name.to_lowercase().replace('_', "");
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    fold(one) == fold(other)
        || (strsim::osa_distance(one, other) == 1 && letters(one) != letters(other))
}

/// The rule for here-documents may have said it already.
fn is_reported(used: &UnsetUse, report: &Report) -> bool {
    let place = used.span.written();
    report.diagnostics().iter().any(|found| {
        found.cause == &rules::EMPTY_VARIABLE && found.span.written().id() == place.id()
    })
}
