//! Text as editors and shells save it.

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// Names the form of text that is UTF-16 or starts with a byte order mark, and gives it as plain UTF-8 if it is sound.
pub fn to_plain_utf8(bytes: &[u8]) -> Option<(&'static str, Option<Vec<u8>>)> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks::<2>();
        let text: Result<String, _> =
            char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect();
        Some((
            "UTF-16",
            text.ok().filter(|_| odd.is_empty()).map(String::into_bytes),
        ))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => {
            Some(("UTF-8 with a byte order mark (BOM)", Some(rest.to_vec())))
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some(("UTF-32", None)),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [9..=126, 0, 9..=126, 0, 9..=126, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 9..=126, 0, 9..=126, 0, 9..=126, ..] => utf16(bytes, u16::from_be_bytes),
        _ => None,
    }
}

pub fn crlf_to_lf(bytes: &[u8]) -> Vec<u8> {
    let kept = |&(at, byte): &(usize, &u8)| *byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
    bytes
        .iter()
        .enumerate()
        .filter(kept)
        .map(|(_, &byte)| byte)
        .collect()
}

pub fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok() && memchr::memchr(0, bytes).is_none()
}

pub fn contains(bytes: &[u8], needle: &str) -> bool {
    memchr::memmem::find(bytes, needle.as_bytes()).is_some()
}

pub fn starts_with_ignoring_case(bytes: &[u8], prefix: &str) -> bool {
    bytes
        .get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Each line with its offset, without its LF or CRLF.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        let line = line.strip_suffix('\n').unwrap_or(line);
        Some((start, line.strip_suffix('\r').unwrap_or(line)))
    })
}
