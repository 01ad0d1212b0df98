//! The text that a command prints or is given, where the script spells it out.

use crate::source::Src;
use crate::syntax::shell::{Command, Kind, Operator, Script};

/// Its here-document.
pub fn given_to(command: &Command, script: &Script) -> Option<Src> {
    command
        .redirections
        .iter()
        .find_map(|redirection| match redirection.operator {
            Operator::HereDocument(number) => Some(script.here_documents[number].text()),
            _ => None,
        })
}

/// What `cat <<END` or `echo WORD` prints. The shells differ on a backslash in `echo`.
pub fn printed_by(command: &Command, script: &Script) -> Option<Src> {
    let Kind::Simple { words, .. } = &command.kind else {
        return None;
    };
    let words = &words[usize::from(words.first()?.span.bytes() == b"sudo")..];
    match (words.first()?.span.bytes(), &words[1..]) {
        (b"cat", []) => given_to(command, script),
        (b"echo", [only]) => Some(only.text())
            .filter(|text| !text.bytes().contains(&b'\\') && !text.bytes().starts_with(b"-")),
        _ => None,
    }
}
