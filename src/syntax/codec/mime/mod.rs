//! MIME messages, read as Python's `email` package reads them and written so that strict readers agree.

mod read;
mod write;

pub use read::{Entity, Level, Multipart, split};
pub use write::{Encoding, OutgoingPart, is_ours, write};

/// cloud-init's `convert_string` takes any text with this in its first 4096 bytes for MIME.
pub fn version_marker(bytes: &[u8]) -> Option<usize> {
    const MARKER: &[u8] = b"mime-version";
    let head = &bytes[..bytes.len().min(4096)];
    memchr::memchr_iter(b':', head)
        .filter_map(|colon| colon.checked_sub(MARKER.len()))
        .find(|&start| head[start..start + MARKER.len()].eq_ignore_ascii_case(MARKER))
}

/// Whether a header only says how a part is typed, named or encoded.
pub fn is_framing_header(name: &str) -> bool {
    let names = [
        "content-type",
        "content-disposition",
        "content-transfer-encoding",
        "mime-version",
        "content-length",
    ];
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Whether `text` can be a header's name, or half of a content type.
pub fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_graphic() && !"()<>@,;:\\\"/[]?=".contains(c))
}

pub fn is_content_type(text: &str) -> bool {
    text.split_once('/')
        .is_some_and(|(main, sub)| is_token(main) && is_token(sub))
}
