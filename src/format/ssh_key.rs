//! A line of `authorized_keys`: options, a type, the key in base64, and a comment.

use crate::codec::base64;

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    NoKey,
    /// Blanks or line breaks stand inside the base64.
    Wrapped,
    Truncated,
}

/// Shorter base64 that does not add up is usually an example.
const REAL_KEY_DIGITS: usize = 120;

pub fn fault(line: &str) -> Option<Fault> {
    let is_type = |word: &&str| {
        ["ssh-", "ecdsa-", "sk-", "rsa-"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    };
    let mut words = line
        .split_whitespace()
        .skip_while(|word| !is_type(word))
        .skip(1);
    let Some(key) = words.next() else {
        return Some(Fault::NoKey);
    };
    if !key.bytes().all(base64::is_digit) || is_whole(key) {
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
