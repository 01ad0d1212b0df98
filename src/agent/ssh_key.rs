//! A line of `authorized_keys`: options, a type, the key in base64, and a comment.

use crate::syntax::codec::base64;

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    NoKey,
    /// Blanks or line breaks stand inside the base64.
    Wrapped,
    Truncated,
    /// The word before it is not the type that it holds.
    WrongType,
    /// Another key stands in its comment.
    Several,
}

/// Shorter base64 that does not add up is usually an example.
const REAL_KEY_DIGITS: usize = 120;

pub fn fault(line: &str) -> Option<Fault> {
    let is_type = |word: &&str| {
        ["ssh-", "ecdsa-", "sk-", "rsa-"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    };
    let mut words = line.split_whitespace().skip_while(|word| !is_type(word));
    let (Some(kind), Some(key)) = (words.next(), words.next()) else {
        return Some(Fault::NoKey);
    };
    if is_type(&key) && line.split_whitespace().any(is_whole) {
        return Some(Fault::WrongType);
    }
    if is_whole(key) {
        let comment = line
            .split_once(key)
            .and_then(|(_, rest)| rest.lines().next())
            .unwrap_or_default();
        let has_another = comment
            .split_whitespace()
            .any(|word| word.starts_with("AAAA") && is_whole(word));
        return match type_inside(key) {
            Some(inner) if inner != kind.as_bytes() && !kind.starts_with("rsa-sha2") => {
                Some(Fault::WrongType)
            }
            _ => has_another.then_some(Fault::Several),
        };
    }
    if !key.bytes().all(base64::is_digit) {
        return None;
    }
    let mut joined = key.to_owned();
    // A 16,384-bit key wraps into fewer pieces.
    for word in words.take(64) {
        joined.push_str(word);
        if is_whole(&joined) {
            return Some(Fault::Wrapped);
        }
    }
    (key.len() >= REAL_KEY_DIGITS && key.starts_with("AAAAB3NzaC1yc2E")).then_some(Fault::Truncated)
}

/// A key is fields that each start with their length: its type, and at least one more.
fn is_whole(key: &str) -> bool {
    let Some(bytes) = base64::decode_pasted(key.as_bytes()) else {
        return false;
    };
    let (mut rest, mut fields) = (&bytes[..], 0);
    while let Some((length, after)) = rest.split_first_chunk() {
        let Some(next) = after.get(u32::from_be_bytes(*length) as usize..) else {
            return false;
        };
        (rest, fields) = (next, fields + 1);
    }
    rest.is_empty() && fields >= 2
}

fn type_inside(key: &str) -> Option<Vec<u8>> {
    let bytes = base64::decode_pasted(key.as_bytes())?;
    let (length, rest) = bytes.split_first_chunk()?;
    Some(rest.get(..u32::from_be_bytes(*length) as usize)?.to_vec())
}
