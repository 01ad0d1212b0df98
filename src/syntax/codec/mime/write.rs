//! Writes `multipart/mixed` with a fixed, short boundary and no header that the readers can do without.

use mail_builder::headers::raw::Raw;
use mail_builder::mime::MimePart;

use crate::syntax::codec::{base64, digest, hex_digits, quoted_printable, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// The body as it is: 7bit for ASCII, else 8bit.
    None,
    QuotedPrintable,
    Base64,
}

/// The type and the extra headers must be single lines; the file name may be any text.
pub struct OutgoingPart<'a> {
    pub content_type: &'a str,
    pub filename: Option<&'a str>,
    pub headers: &'a [(String, String)],
    pub body: &'a [u8],
    pub encoding: Encoding,
}

pub fn write(parts: &[OutgoingPart]) -> Vec<u8> {
    let entities: Vec<Vec<u8>> = parts.iter().map(entity).collect();
    let boundary = boundary_outside(&entities);
    let children: Vec<MimePart> = entities
        .iter()
        .map(|entity| MimePart::raw(&entity[..]))
        .collect();
    let mut message = Vec::new();
    MimePart::raw(children)
        .header("MIME-Version", Raw::new("1.0"))
        .header(
            "Content-Type",
            Raw::new(format!("multipart/mixed; boundary=\"{boundary}\"")),
        )
        .write_part(&mut message);
    message
}

/// Whether a message starts as `write` starts one.
pub fn is_ours(message: &[u8]) -> bool {
    message.starts_with(b"MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"+_")
}

/// Headers are written here because the crate folds long ones, and cloud-init cannot read a folded `Merge-Type`.
fn entity(part: &OutgoingPart) -> Vec<u8> {
    let (label, body) = match part.encoding {
        Encoding::None => (
            (!part.body.is_ascii()).then_some("8bit"),
            part.body.to_vec(),
        ),
        Encoding::QuotedPrintable => (
            Some("quoted-printable"),
            quoted_printable::encode(part.body),
        ),
        Encoding::Base64 => (Some("base64"), base64::encode_wrapped(part.body)),
    };
    let mut head = format!("Content-Type: {}\r\n", part.content_type);
    if let Some(name) = part.filename {
        head += &format!(
            "Content-Disposition: attachment; {}\r\n",
            filename_parameter(name)
        );
    }
    let encoding = label.map(|label| ("Content-Transfer-Encoding", label));
    for (name, value) in part
        .headers
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .chain(encoding)
    {
        head += &format!("{name}: {value}\r\n");
    }
    [head.as_bytes(), b"\r\n", &body].concat()
}

fn filename_parameter(name: &str) -> String {
    if name
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\<".contains(&byte))
    {
        return format!("filename=\"{name}\"");
    }
    let mut parameter = String::from("filename*=utf-8''");
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
            parameter.push(char::from(byte));
        } else {
            parameter.push('%');
            parameter.extend(hex_digits(byte).map(char::from));
        }
    }
    parameter
}

/// A text cannot contain its own hash, so the search ends.
fn boundary_outside(entities: &[Vec<u8>]) -> String {
    let is_free = |boundary: &str| {
        !entities
            .iter()
            .any(|entity| text::contains(entity, boundary))
    };
    let mut boundary = String::from("+_");
    if !is_free(&boundary) {
        for digit in digest::sha256(&entities.concat()).chars() {
            boundary.push(digit);
            if is_free(&boundary) {
                break;
            }
        }
    }
    boundary
}
