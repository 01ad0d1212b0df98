//! Bash's features under `/bin/sh`. dash reads these without complaint, and then does something else.

use crate::boot::Boot;
use crate::boot::shell::Role;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Proof, Report, Severity, rules};
use crate::source::Span;
use crate::syntax::shell::{Dialect, Kind, Script, Statement, Word, WordPart, harmless};

const BUILTINS: [&str; 9] = [
    "[[", "declare", "typeset", "let", "pushd", "popd", "shopt", "mapfile", "disown",
];

/// The severity of what only dash refuses. `None` where `/bin/sh` is never dash.
pub fn dash(boot: &Boot) -> Option<Severity> {
    let with_dash = boot
        .images
        .iter()
        .filter(|image| image.sh == Dialect::Sh)
        .count();
    let uses = |names: &[&str]| {
        boot.commands()
            .any(|(_, command)| command.name().is_some_and(|name| names.contains(&name)))
    };
    if with_dash == boot.images.len() {
        return Some(Severity::Error);
    }
    if with_dash == 0 || uses(&["yum", "dnf", "zypper", "apk", "amazon-linux-extras"]) {
        return None;
    }
    Some(if uses(&["apt", "apt-get", "dpkg", "add-apt-repository"]) {
        Severity::Warning
    } else {
        Severity::Note
    })
}

pub fn bashisms(script: &Script, role: Role, severity: Severity, report: &mut Report) {
    let statements = script.statements();
    // A script that asks which shell it is in takes care of both.
    if statements
        .iter()
        .flat_map(|statement| statement.words)
        .any(|word| word.span.text().contains("BASH"))
    {
        return;
    }
    let way_out = if role == Role::List {
        "hand the command to `bash -c`"
    } else {
        "run it with bash, as under `#!/bin/bash`"
    };
    let is_own = |name: &[u8]| {
        script.commands().iter().any(|command| match &command.kind {
            Kind::Function { name: own, .. } => own.bytes() == name,
            _ => false,
        })
    };
    let mut kinds_seen = Vec::new();
    for statement in &statements {
        let Some((span, what, remedy)) =
            bashism(statement).filter(|(span, ..)| !span.touches_hole())
        else {
            continue;
        };
        // One remedy serves all of a kind.
        if kinds_seen.contains(&what) {
            continue;
        }
        kinds_seen.push(what);
        if is_own(statement.name()) {
            continue;
        }
        let message = format!(
            "{} is bash's, and `/bin/sh` is dash on Debian and Ubuntu, which {what}",
            quote(&span.text())
        );
        let help = remedy.map_or(way_out.into(), |remedy| {
            format!("write `{remedy}`, or {way_out}")
        });
        // What does not always run may never matter.
        let is_sure = !statement.context.is_conditional && what == NOT_FOUND;
        let found = report
            .add(&rules::BASHISM, &span, message, help)
            .severity(severity)
            .likely_if(!is_sure);
        if let Some(remedy) = remedy {
            let alike = statements
                .iter()
                .filter_map(bashism)
                .filter(|(_, other, same)| *other == what && *same == Some(remedy));
            let fix = alike
                .map(|(span, ..)| Fix::replace(&span, remedy))
                .reduce(Fix::and);
            // What `source` reads is not known, and dash ends the script where `.` cannot read it.
            found.fix(fix.map(|fix| fix.safe_if(harmless::script(script), Proof::WakesNoHarm)));
        }
    }
}

const NOT_FOUND: &str = "has no such command";

/// Its place, what dash does with it, and what to write in its place.
fn bashism(statement: &Statement) -> Option<(Span, &'static str, Option<&'static str>)> {
    let word = |wanted: &str| {
        statement
            .words
            .iter()
            .find(|word| word.span.bytes() == wanted.as_bytes())
            .map(|word| word.span.clone())
    };
    let span = &statement.command.span;
    let by_name = match statement.name() {
        b"source" => word("source").map(|span| (span, NOT_FOUND, Some("."))),
        b"[" | b"test" => word("==").map(|span| (span, "fails the test", Some("="))),
        b"echo" => word("-e")
            .filter(|flag| flag.id() == statement.words[1].span.id())
            .map(|span| (span, "prints it", None)),
        b"set" => {
            word("pipefail").map(|span| (span, "ends the script there before Debian 13", None))
        }
        name if BUILTINS.iter().any(|builtin| builtin.as_bytes() == name) => {
            Some((statement.words[0].span.clone(), NOT_FOUND, None))
        }
        _ => None,
    };
    let is_behind_ampersand =
        span.bytes().starts_with(b">") && span.source.bytes()[..span.start()].ends_with(b"&");
    let both_streams = || {
        is_behind_ampersand.then(|| {
            (
                span.source.span(span.start() - 1..span.start() + 1),
                "runs the command in the background, with its output untouched",
                None,
            )
        })
    };
    by_name
        .or_else(both_streams)
        .or_else(|| statement.command.words().find_map(in_word))
}

fn in_word(word: &Word) -> Option<(Span, &'static str, Option<&'static str>)> {
    word.parts.iter().find_map(|part| match part {
        WordPart::Expansion { span, .. } if is_bashs_expansion(&span.text()) => {
            Some((span.clone(), "ends the script there", None))
        }
        WordPart::Bare(span) if has_brace_list(&span.text()) && !word.span.text().contains('=') => {
            Some((span.clone(), "leaves the braces as they are", None))
        }
        _ => None,
    })
}

fn is_bashs_expansion(text: &str) -> bool {
    let Some(inside) = text.strip_prefix("${") else {
        return false;
    };
    let operator = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let has_name = operator.len() < inside.len();
    has_name
        && matches!(
            operator.as_bytes(),
            [b'/' | b'^' | b',', ..]
                | [b':', b'0'..=b'9', ..]
                | [b'[', b'@' | b'*' | b'0'..=b'9', ..]
        )
}

fn has_brace_list(text: &str) -> bool {
    let inside = text
        .split_once('{')
        .and_then(|(_, rest)| rest.split_once('}'));
    inside.is_some_and(|(list, _)| {
        (list.contains(',') || list.contains("..")) && !list.contains([':', '{'])
    })
}
