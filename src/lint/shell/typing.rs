//! Slips of the keyboard, and of word processors, in commands.

use crate::boot::shell::is_known_program;
use crate::diagnostic::wording::quote;
use crate::source::Span;
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::{Statement, WordPart};

/// Where it is, what comes of it, and what to do.
pub type Slip = (Span, String, String);

const UNIT_VERBS: &str = "start stop restart reload enable disable status daemon-reload";

const APT_VERBS: &str = "install update upgrade remove autoremove dist-upgrade";

const COMMON_PROGRAMS: &str = "sudo echo mkdir chmod chown systemctl apt-get curl wget export useradd usermod docker touch service";

/// What a word processor makes of dashes and quotes.
pub(super) fn typography(statement: &Statement) -> Option<Slip> {
    if statement.command.span.bytes().is_ascii() {
        return None;
    }
    let only_tells = matches!(statement.name(), b"echo" | b"printf" | b"logger")
        && statement.command.redirections.is_empty()
        && !statement.context.feeds_pipe;
    let mut parts = statement
        .command
        .words()
        .filter(|_| !only_tells)
        .flat_map(|word| word.parts.iter().map(move |part| (word, part)));
    parts.find_map(|(word, part)| {
        let WordPart::Bare(span) = part else {
            return None;
        };
        let text = span.text();
        let is_dash = span.start() == word.span.start()
            && text.strip_prefix(['–', '—']).is_some_and(|rest| {
                rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-')
            });
        let what = match is_dash {
            true => "dash, so it starts no option",
            false if text.contains(['“', '”', '‘']) => {
                "quote, which the shell takes for a letter"
            }
            false => return None,
        };
        Some((
            span.clone(),
            format!("this has a typographic {what}"),
            "type it again with the plain ASCII sign".into(),
        ))
    })
}

pub(super) fn quoted_whole(statement: &Statement) -> Option<Slip> {
    let [word] = statement.words else {
        return None;
    };
    let text = word.span.text();
    let inside = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    let (program, _) = inside.split_once(' ')?;
    let starts_its_line = word
        .span
        .line()
        .text()
        .trim_start()
        .starts_with(text.lines().next()?);
    (is_known_program(program)
        && starts_its_line
        && word.span.start() == statement.command.span.start())
    .then(|| {
        (
            word.span.clone(),
            "in quotes, this whole line is looked for as the name of one program".into(),
            "remove the outer quotes".into(),
        )
    })
}

pub(super) fn misspelt(statement: &Statement) -> Option<Slip> {
    let arguments = statement.arguments();
    let words = &statement.words[statement.words.len() - arguments.len()..];
    let operands = Vec::from_iter(
        words
            .iter()
            .zip(&arguments)
            .filter(|(_, text)| text.as_ref().is_none_or(|text| !text.starts_with('-'))),
    );
    let text = |index: usize| operands.get(index)?.1.as_deref();
    let instead = |index: usize, what: &str, meant: &str| {
        Some((
            operands[index].0.span.clone(),
            format!("{} is {what}", quote(text(index)?)),
            format!("did you mean `{meant}`?"),
        ))
    };
    let verbs = match text(0)? {
        "systemctl" => UNIT_VERBS,
        "apt" | "apt-get" | "yum" | "dnf" => APT_VERBS,
        "service" if has_word(UNIT_VERBS, text(1)?) && !has_word(UNIT_VERBS, text(2)?) => {
            return instead(
                1,
                "where the service's name belongs",
                &format!("service {} {}", text(2)?, text(1)?),
            );
        }
        program if is_known_program(program) => return None,
        program => {
            return instead(
                0,
                "no program that images have",
                COMMON_PROGRAMS
                    .split(' ')
                    .find(|known| is_swap(program, known))?,
            );
        }
    };
    let verb = text(1).filter(|verb| {
        !has_word(verbs, verb)
            && operands.len()
                == arguments
                    .iter()
                    .filter(|text| {
                        !text.as_deref().is_some_and(|text| {
                            has_word("-y -q -qq -qy -yq --yes --quiet --now", text)
                        })
                    })
                    .count()
    })?;
    if let Some(meant) = verbs.split(' ').find(|known| {
        known.len() > 5 && strsim::osa_distance(verb, known) == 1 || is_swap(verb, known)
    }) {
        return instead(1, "none of this program's commands", meant);
    }
    if text(0)? == "apt-get" && has_word("search list show policy", verb) {
        return instead(1, "none of this program's commands", &format!("apt {verb}"));
    }
    let is_swapped = verbs == UNIT_VERBS
        && operands.len() == 3
        && has_word("start stop restart reload enable status", text(2)?);
    is_swapped.then(|| {
        instead(
            1,
            "where the verb belongs",
            &format!("systemctl {} {verb}", text(2)?),
        )
    })?
}

/// Two neighbouring letters have changed places.
pub(super) fn is_swap(written: &str, meant: &str) -> bool {
    written.len() == meant.len()
        && strsim::osa_distance(written, meant) == 1
        && strsim::levenshtein(written, meant) == 2
}
