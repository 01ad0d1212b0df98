//! The values that a name, a position or their own form marks as secrets.

use std::ops::Range;

use super::names::{Kind, is_keyword, kind_of_name};
use crate::syntax::codec::{base64, text};

/// A value is looked for no further than this, which keeps one very long line cheap.
const LONGEST_VALUE: usize = 4096;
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

pub struct Found {
    pub range: Range<usize>,
    pub kind: Kind,
    pub match_kind: MatchKind,
}

/// What makes it a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchKind {
    /// It looks like a key, a hash or a well-known token.
    Form,
    /// It stands where a password does, in a URL or before `chpasswd`.
    Position,
    /// It follows a telling name, in quotes.
    QuotedValue,
    /// The same without quotes, so in a program it is an expression.
    BareValue,
}

impl Found {
    fn by_form(range: Range<usize>, kind: Kind) -> Self {
        Self {
            range,
            kind,
            match_kind: MatchKind::Form,
        }
    }

    fn judged(text: &[u8], range: Range<usize>, kind: Kind, match_kind: MatchKind) -> Self {
        let kind = if is_plausible(&text[range.clone()], kind) {
            kind
        } else {
            Kind::Sensitive
        };
        Self {
            range,
            kind,
            match_kind,
        }
    }
}

/// How far a value without quotes reaches.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Word,
    Line,
}

pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let secret = match text[at] {
            b':' if text[at..].starts_with(b"://") => url_password(text, at + 3),
            b':' | b'=' => assignment(text, at, at + 1),
            b'%' if matches!(
                text.get(at + 1..at + 3),
                Some(b"3A" | b"3D" | b"3a" | b"3d")
            ) =>
            {
                assignment(text, at, at + 3)
            }
            b'-' if text[at..].starts_with(b"-----BEGIN ") => private_key(text, at),
            b'-' if text[at..].starts_with(b"--") => flag(text, at),
            b'|' => piped_password(text, at),
            // `aws configure set aws_secret_access_key VALUE`.
            b'_' if text[at..].starts_with(b"_secret_access_key ")
                && !matches!(text.get(at + 19), Some(b'=' | b':')) =>
            {
                value(text, at + 19, Kind::Credential, Reach::Word)
            }
            b'$' => crypt_hash(text, at),
            b'A' | b'g' | b'x' | b'd' | b't'
                if at == 0 || !text[at - 1].is_ascii_alphanumeric() =>
            {
                token(text, at)
            }
            _ => None,
        };
        at = secret
            .as_ref()
            .map_or(0, |found| found.range.end)
            .max(at + 1);
        found.extend(secret);
    }
    found
}

pub(super) fn run(text: &[u8], start: usize, keep: impl Fn(u8) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start
        ..start
            + rest
                .iter()
                .take(LONGEST_VALUE)
                .take_while(|&&byte| keep(byte))
                .count()
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn assignment(text: &[u8], name_end: usize, value_start: usize) -> Option<Found> {
    let padding = text[..name_end]
        .iter()
        .rev()
        .take(40)
        .take_while(|byte| b" \t\"'\\".contains(byte))
        .count();
    let name = &text[..name_end - padding];
    let kind = kind_of_name(name.strip_suffix(b"%22").unwrap_or(name))?;
    value(
        text,
        value_start,
        kind,
        if text[name_end] == b':' {
            Reach::Line
        } else {
            Reach::Word
        },
    )
}

fn flag(text: &[u8], at: usize) -> Option<Found> {
    let name = run(text, at + 2, |byte| {
        byte.is_ascii_lowercase() || byte == b'-'
    });
    let is_switch = ["disabled-", "no-", "-"]
        .iter()
        .any(|start| text[name.clone()].starts_with(start.as_bytes()));
    if is_switch || text.get(name.end) != Some(&b' ') {
        return None;
    }
    // Alone, `--secret` takes the name of one.
    let kind = match &text[name.clone()] {
        b"secret" => Kind::Sensitive,
        name => kind_of_name(name)?,
    };
    value(text, name.end, kind, Reach::Word).filter(|found| text[found.range.start] != b'-')
}

/// The text between the quote at `open` and its partner.
pub(super) fn quoted(text: &[u8], open: usize) -> Range<usize> {
    let escaped = std::cell::Cell::new(false);
    // Within another string, the closing quote is escaped like the opening one.
    let is_inner = text[..open].ends_with(b"\\");
    run(text, open + 1, |byte| {
        let was_escaped = escaped.replace(byte == b'\\' && !escaped.get());
        byte != b'\n' && (byte != text[open] || was_escaped) && !(is_inner && byte == b'\\')
    })
}

fn value(text: &[u8], start: usize, kind: Kind, reach: Reach) -> Option<Found> {
    let start = run(text, start, |byte| byte == b' ' || byte == b'\\').end;
    let (range, match_kind) = match *text.get(start)? {
        b'"' | b'\'' => (quoted(text, start), MatchKind::QuotedValue),
        b'{' | b'[' | b'|' | b'>' | b'#' | b'=' => return None,
        _ if reach == Reach::Line => (
            run(text, start, |byte| !b"\r\n\"'".contains(&byte)),
            MatchKind::BareValue,
        ),
        _ => (
            run(text, start, |byte| {
                byte > b' ' && !b"\"'\\&;".contains(&byte)
            }),
            MatchKind::BareValue,
        ),
    };
    let written = text[range.clone()].trim_ascii_end();
    let first_word = written
        .split(|&byte| b" ,}".contains(&byte))
        .next()
        .unwrap_or_default();
    if written.is_empty() || is_keyword(first_word) {
        return None;
    }
    let is_prose = written.contains(&b' ')
        && !written.starts_with(b"Bearer ")
        && !written.starts_with(b"Basic ");
    let is_worked_out = text[start] != b'\'' && written.iter().any(|byte| b"$(".contains(byte));
    let kind = if is_prose || is_worked_out {
        Kind::Sensitive
    } else {
        kind
    };
    Some(Found::judged(
        text,
        range.start..range.start + written.len(),
        kind,
        match_kind,
    ))
}

fn url_password(text: &[u8], start: usize) -> Option<Found> {
    let user = run(text, start, |byte| is_word(byte) || b".%".contains(&byte));
    let password = run(text, user.end + 1, |byte| {
        byte > b' ' && !b"@/\"'".contains(&byte)
    });
    let has_password = text.get(user.end) == Some(&b':')
        && text.get(password.end) == Some(&b'@')
        && !password.is_empty();
    // `user:password@host` shows the form of a URL.
    let is_pattern = text[user.clone()].starts_with(b"user")
        && text
            .get(password.clone())
            .is_some_and(|word| b"password".starts_with(word));
    has_password.then(|| {
        Found::judged(
            text,
            password,
            if is_pattern {
                Kind::Sensitive
            } else {
                Kind::Password
            },
            MatchKind::Position,
        )
    })
}

/// `echo user:password | chpasswd`.
fn piped_password(text: &[u8], pipe: usize) -> Option<Found> {
    let command = &text[run(text, pipe + 1, |byte| {
        byte.is_ascii_lowercase() || byte == b' '
    })];
    command
        .split(|&byte| byte == b' ')
        .find(|word| *word == b"chpasswd")?;
    let before = &text[..pipe];
    let end = pipe
        - before
            .iter()
            .rev()
            .take(8)
            .take_while(|byte| b" \"'\\".contains(byte))
            .count();
    let length = text[..end]
        .iter()
        .rev()
        .take(200)
        .take_while(|byte| !b":\n".contains(byte))
        .count();
    let kind = if text[end - length..end].contains(&b'$') {
        Kind::Sensitive
    } else {
        Kind::Password
    };
    (length > 0 && text[..end - length].ends_with(b":"))
        .then(|| Found::judged(text, end - length..end, kind, MatchKind::Position))
}

fn crypt_hash(text: &[u8], at: usize) -> Option<Found> {
    ["$1$", "$5$", "$6$", "$y$", "$2a$", "$2b$", "$2y$"]
        .iter()
        .find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let range = run(text, at, |byte| {
        byte.is_ascii_alphanumeric() || b"$./=".contains(&byte)
    });
    (range.len() >= 20).then(|| Found::by_form(range, Kind::Sensitive))
}

fn token(text: &[u8], at: usize) -> Option<Found> {
    let (prefix, least) = TOKENS
        .iter()
        .find(|(prefix, _)| text[at..].starts_with(prefix.as_bytes()))?;
    let rest = run(text, at + prefix.len(), is_word);
    let is_aws = *least == 16;
    let fits = if is_aws {
        rest.len() == 16 && !text[rest.clone()].iter().any(u8::is_ascii_lowercase)
    } else {
        rest.len() >= *least
    };
    let is_inside_base64 = prefix.starts_with('A') && at > 0 && b"+/".contains(&text[at - 1]);
    (fits && !is_inside_base64).then(|| Found::by_form(at..rest.end, Kind::Credential))
}

fn private_key(text: &[u8], at: usize) -> Option<Found> {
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
    has_key.then(|| Found::by_form(start..start + body.trim_ascii().len(), Kind::PrivateKey))
}

/// Whether a value could be the secret itself, and is not its name, its path, a hash or a pattern.
pub fn is_plausible(value: &[u8], kind: Kind) -> bool {
    let value = ["Bearer ", "Basic ", "token "]
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme.as_bytes()))
        .unwrap_or(value);
    let is_reference = value
        .first()
        .is_none_or(|first| b"$/`<{[*!~.%@\\".contains(first))
        || ["$(", "${", "://", ".*", "arn:"]
            .iter()
            .any(|mark| text::contains(value, mark));

    if is_reference || is_keyword(value) {
        return false;
    }
    if kind == Kind::Password {
        return value.len() >= 3;
    }
    let is_path = value.contains(&b'/') && !value.iter().any(u8::is_ascii_uppercase);
    // A token has a long or mixed run. A name is short words, joined.
    let is_random = |run: &[u8]| {
        run.len() >= 11
            || (run.len() >= 6
                && run.iter().any(u8::is_ascii_digit)
                && run.iter().any(u8::is_ascii_alphabetic))
    };
    !is_path
        && value.len() >= 8
        && value
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random)
}
