//! The secrets that their own form gives away.

use std::ops::Range;

use super::reach::{is_word, run};
use crate::syntax::codec::{base64, text};

/// Prefixes of well-known tokens, with the least length of what follows.
const TOKENS: [(&str, usize); 9] = [
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 35),
    ("ghp_", 30),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("xoxb-", 20),
    ("dop_v1_", 40),
    ("tskey-", 20),
];

pub fn crypt_hash(text: &[u8], at: usize) -> Option<Range<usize>> {
    ["$1$", "$5$", "$6$", "$y$", "$2a$", "$2b$", "$2y$"]
        .iter()
        .find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let range = run(text, at, |byte| {
        byte.is_ascii_alphanumeric() || b"$./=".contains(&byte)
    });
    (range.len() >= 20).then_some(range)
}

pub fn token(text: &[u8], at: usize) -> Option<Range<usize>> {
    let (prefix, least) = TOKENS.iter().find(|(prefix, _)| {
        prefix.as_bytes().first() == text.get(at) && text[at..].starts_with(prefix.as_bytes())
    })?;
    let rest = run(text, at + prefix.len(), is_word);
    let is_aws = *least == 16;
    let fits = if is_aws {
        rest.len() == 16 && !text[rest.clone()].iter().any(u8::is_ascii_lowercase)
    } else {
        rest.len() >= *least
    };
    let is_inside_base64 = prefix.starts_with('A') && at > 0 && b"+/".contains(&text[at - 1]);
    (fits && !is_inside_base64).then_some(at..rest.end)
}

pub fn private_key(text: &[u8], at: usize) -> Option<Range<usize>> {
    let label = run(text, at + 5, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
    });
    text::contains(&text[label.clone()], "PRIVATE KEY").then_some(())?;
    let rest = text.get(label.end + 5..)?;
    let body = &rest[..memchr::memmem::find(rest, b"-----").unwrap_or(rest.len())];
    let start = label.end + 5 + body.len() - body.trim_ascii_start().len();
    let has_key = body
        .split(|&byte| !base64::is_digit(byte))
        .take(40)
        .any(|digits| digits.len() >= 8);
    has_key.then(|| start..start + body.trim_ascii().len())
}
