//! Finds secrets in any text, so that a file with a syntax error is masked like any other.

use std::collections::HashSet;
use std::ops::Range;

use crate::codec::base64;
use crate::codec::text;
use crate::doc::{Node, Value};
use crate::source::SpanId;

pub const MASK: &str = "********";

/// A value is looked for no further than this, which keeps one very long line cheap.
const LONGEST_VALUE: usize = 4096;
const PASSWORD_NAMES: [&str; 5] = ["password", "passwd", "passphrase", "_pass", "_pwd"];
const CREDENTIAL_NAMES: [&str; 18] = [
    "secret",
    "token",
    "secretkey",
    "secret_key",
    "access_key",
    "access_key_id",
    "apikey",
    "api_key",
    "authkey",
    "privatekey",
    "presharedkey",
    "accountkey",
    "registration_key",
    "activation_key",
    "temp_url_sig",
    "amz_signature",
    "client_key_data",
    "authorization",
];
const HIDDEN_NAMES: [&str; 5] = [
    "passwordhash",
    "password_hash",
    "private_key",
    "validation_cert",
    "&sig",
];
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    PrivateKey,
    Password,
    Credential,
    /// Masked but not reported: a hash, or a value that is probably a reference to the secret.
    Sensitive,
}

/// Whether output may show secrets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    Masked,
    Shown,
}

impl Secrets {
    pub fn shown_if(is_asked_for: bool) -> Self {
        if is_asked_for {
            Self::Shown
        } else {
            Self::Masked
        }
    }

    pub fn in_text(self, text: &str) -> String {
        match self {
            Self::Masked => mask_text(text),
            Self::Shown => text.to_owned(),
        }
    }
}

pub type Found = (Range<usize>, Kind);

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
                value(text, at + 19, Kind::Credential, false)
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
            .map_or(0, |(range, _)| range.end)
            .max(at + 1);
        found.extend(secret);
    }
    found
}

fn run(text: &[u8], start: usize, keep: impl Fn(u8) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start
        ..start
            + rest
                .iter()
                .take(LONGEST_VALUE)
                .take_while(|&&byte| keep(byte))
                .count()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// What a key or variable whose name ends `text` holds.
pub fn kind_of_name(text: &[u8]) -> Option<Kind> {
    let ends_with = |name: &&str| {
        let same = |(ours, theirs): (&u8, u8)| {
            ours.to_ascii_lowercase() == theirs || (*ours == b'-' && theirs == b'_')
        };
        text.len() >= name.len() && text.iter().rev().zip(name.bytes().rev()).all(same)
    };
    if ["nopasswd", "chpasswd", "lock_passwd", "/passwd"]
        .iter()
        .any(ends_with)
    {
        return None;
    }
    let lists = [
        (&PASSWORD_NAMES[..], Kind::Password),
        (&CREDENTIAL_NAMES, Kind::Credential),
        (&HIDDEN_NAMES, Kind::Sensitive),
    ];
    lists
        .into_iter()
        .find(|(names, _)| names.iter().any(ends_with))
        .map(|(_, kind)| kind)
}

fn assignment(text: &[u8], name_end: usize, value_start: usize) -> Option<Found> {
    let padding = text[..name_end]
        .iter()
        .rev()
        .take(4)
        .take_while(|byte| b" \"'\\".contains(byte))
        .count();
    let name = &text[..name_end - padding];
    let kind = kind_of_name(name.strip_suffix(b"%22").unwrap_or(name))?;
    value(text, value_start, kind, text[name_end] == b':')
}

fn flag(text: &[u8], at: usize) -> Option<Found> {
    let name = run(text, at + 2, |byte| {
        byte.is_ascii_lowercase() || byte == b'-'
    });
    let kind = kind_of_name(&text[name.clone()])
        .filter(|_| text.get(name.end) == Some(&b' ') && text[at + 2] != b'-')?;
    let is_switch =
        text[name.clone()].starts_with(b"disabled-") || text[name.clone()].starts_with(b"no-");
    value(text, name.end, kind, false).filter(|(range, _)| !is_switch && text[range.start] != b'-')
}

/// The value at `start`: in quotes, or else one word, or after a colon the rest of the line.
fn value(text: &[u8], start: usize, kind: Kind, whole_line: bool) -> Option<Found> {
    let mut start = run(text, start, |byte| byte == b' ' || byte == b'\\').end;
    let range = match *text.get(start)? {
        quote @ (b'"' | b'\'') => {
            start += 1;
            let escaped = std::cell::Cell::new(false);
            run(text, start, |byte| {
                let was_escaped = escaped.replace(byte == b'\\' && !escaped.get());
                byte != b'\n' && (byte != quote || was_escaped)
            })
        }
        b'{' | b'[' | b'|' | b'>' | b'#' | b'=' => return None,
        _ if whole_line => run(text, start, |byte| !b"\r\n".contains(&byte)),
        _ => run(text, start, |byte| {
            byte > b' ' && !b"\"'\\&;".contains(&byte)
        }),
    };
    let written = text[range.clone()].trim_ascii_end();
    let first_word = written
        .split(|&byte| b" ,}".contains(&byte))
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    if written.is_empty()
        || matches!(
            &first_word[..],
            b"true" | b"false" | b"yes" | b"no" | b"null" | b"random" | b"r"
        )
    {
        return None;
    }
    let is_reference = b"$/`<{*!~.%".contains(&written[0])
        || written.starts_with(b"__")
        || written.iter().any(|b| b"$(".contains(b));
    let is_prose = written.contains(&b' ')
        && !written.starts_with(b"Bearer ")
        && !written.starts_with(b"Basic ");
    let is_doubtful =
        is_reference || is_prose || written.len() < if kind == Kind::Password { 3 } else { 8 };
    Some((
        start..start + written.len(),
        if is_doubtful { Kind::Sensitive } else { kind },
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
    has_password.then(|| {
        (
            password.clone(),
            if b"$<{[".contains(&text[password.start]) {
                Kind::Sensitive
            } else {
                Kind::Password
            },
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
    (length > 0 && text[..end - length].ends_with(b":")).then_some((end - length..end, kind))
}

fn crypt_hash(text: &[u8], at: usize) -> Option<Found> {
    ["$1$", "$5$", "$6$", "$y$", "$2a$", "$2b$", "$2y$"]
        .iter()
        .find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let range = run(text, at, |byte| {
        byte.is_ascii_alphanumeric() || b"$./=".contains(&byte)
    });
    (range.len() >= 20).then_some((range, Kind::Sensitive))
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
    (fits && !is_inside_base64).then_some((at..rest.end, Kind::Credential))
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
    has_key.then(|| (start..start + body.trim_ascii().len(), Kind::PrivateKey))
}

/// `text` with its secrets masked. Line breaks stay, so the lines still pair up with the original's.
pub fn mask_text(text: &str) -> String {
    let (mut masked, mut shown) = (Vec::new(), 0);
    for (range, _) in find(text.as_bytes()) {
        masked.extend(text.as_bytes().get(shown..range.start).unwrap_or_default());
        let lines = text.as_bytes()[range.start.max(shown)..range.end].split(|&byte| byte == b'\n');
        masked.extend(lines.map(|_| MASK).collect::<Vec<_>>().join("\n").bytes());
        shown = range.end;
    }
    masked.extend(&text.as_bytes()[shown..]);
    String::from_utf8_lossy(&masked).into_owned()
}

/// The values of a config that are secret because of where they stand.
pub fn by_place<'a>(node: &'a Node, found: &mut Vec<(&'a Node, Kind)>) {
    let is_scalar = |node: &Node| {
        matches!(
            node.value,
            Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::BigInt(_)
        )
    };
    for entry in node.entries() {
        let kind = kind_of_name(entry.name().as_bytes());
        found.extend(
            kind.filter(|_| is_scalar(&entry.value))
                .map(|kind| (&entry.value, kind)),
        );
        by_place(&entry.value, found);
    }
    if let Some(list) = node.at("chpasswd.list") {
        found.extend(
            list.items()
                .iter()
                .chain([list])
                .filter(|node| is_scalar(node))
                .map(|node| (node, Kind::Password)),
        );
    }
    let header_values = node
        .items_at("httpHeaders")
        .iter()
        .chain(node.items_at("http_headers"))
        .filter_map(|h| h.get("value"));
    found.extend(header_values.map(|value| (value, Kind::Sensitive)));
    node.items().iter().for_each(|item| by_place(item, found));
}

/// A copy of `node` with the values at `hidden` replaced whole, and secrets inside other strings masked.
pub fn mask(node: &Node, hidden: &HashSet<SpanId>) -> Node {
    let mut masked = node.clone();
    match &node.value {
        Value::List(_) | Value::Map(_) => {
            masked
                .children_mut()
                .into_iter()
                .for_each(|child| *child = mask(child, hidden));
            // A command that YAML took for a key is still a command.
            masked
                .entries_mut()
                .into_iter()
                .flatten()
                .for_each(|entry| entry.key = mask(&entry.key, &HashSet::new()));
        }
        Value::Str(text) if text.is_empty() => {}
        _ if hidden.contains(&node.span.id()) => masked.value = Value::Str(MASK.into()),
        Value::Str(text) => masked.value = Value::Str(mask_text(text).into()),
        _ => {}
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_neighbours_are_not() {
        for (text, expected) in [
            (
                "password: two words\nnext: 1",
                "password: ********\nnext: 1",
            ),
            (
                "{\"secret_access_key\": \"a\\\"b\", \"x\": 1}",
                "{\"secret_access_key\": \"********\", \"x\": 1}",
            ),
            (
                "export DB_PASSWORD=hunter2; run",
                "export DB_PASSWORD=********; run",
            ),
            (
                "echo 'root:hunter2' | sudo chpasswd",
                "echo 'root:********' | sudo chpasswd",
            ),
            (
                "curl https://me:hunter2@example.com",
                "curl https://me:********@example.com",
            ),
            (
                "join --token abcdef.0123456789 now",
                "join --token ******** now",
            ),
            (
                "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\nIB\n-----END",
                "-----BEGIN EC PRIVATE KEY-----\n********\n********\n-----END",
            ),
        ] {
            assert_eq!(mask_text(text), expected);
        }
        for text in [
            "sudo: ALL=(ALL) NOPASSWD:ALL",
            "lock_passwd: false",
            "PasswordAuthentication no",
            "http://a:80/b@c",
        ] {
            assert_eq!(mask_text(text), text);
        }
    }
}
