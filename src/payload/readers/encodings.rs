//! gzip and base64.

use crate::agent::header;
use crate::diagnostic::rules;
use crate::payload::kind::Kind;
use crate::payload::layer::Body;
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::source::{Source, Src};
use crate::syntax::codec::{base64, gzip};

pub fn gzip(opening: &mut Opening, expected: Option<Kind>) -> Opened {
    let span = opening.source.whole();
    let bytes = match gzip::decompress(span.bytes(), gzip::Reader::Python, opening.budget) {
        Ok(bytes) => Some(bytes),
        Err(gzip::Error::Over(limit)) => {
            opening.over(limit);
            None
        }
        Err(gzip::Error::Damaged(cause)) => {
            opening.problems.add(
                &rules::DAMAGED_LAYER,
                &opening.source.span(0..0),
                format!("the gzip layer cannot be read: {cause}"),
                "compress it again, and copy it as binary: editors and shell variables damage gzip",
            );
            let start = gzip::salvage(span.bytes(), opening.budget);
            (!start.is_empty()).then_some(start)
        }
    };
    let inner = bytes.map(|bytes| {
        Nested::new(
            Source::decoded(&span, "gzip", bytes),
            Form::Content(expected),
        )
    });
    Opened {
        body: Body::Gzip(None),
        nested: inner.into_iter().collect(),
    }
}

pub enum Decoded {
    Whole(Src),
    NotBase64,
    OverLimit,
}

pub fn decode_base64(opening: &mut Opening) -> Decoded {
    let Some(bytes) = base64::decode_pasted(opening.source.bytes()) else {
        return Decoded::NotBase64;
    };
    if let Err(limit) = opening.budget.spend_bytes(bytes.len()) {
        opening.over(limit);
        return Decoded::OverLimit;
    }
    Decoded::Whole(Source::decoded(&opening.source.whole(), "base64", bytes))
}

/// A value that an API says is base64, whatever it holds.
pub fn declared_base64(opening: &mut Opening) -> Opened {
    let mut opened = Opened::from(Body::Base64(None));
    match decode_base64(opening) {
        Decoded::Whole(inner) => opened.nested.push(Nested::new(inner, Form::Content(None))),
        Decoded::NotBase64 => report_damaged_base64(opening),
        Decoded::OverLimit => {}
    }
    opened
}

/// Whether text that is not sound base64 starts like the base64 of user-data.
pub fn starts_like_base64(source: &Src) -> bool {
    let start = base64::decode_start(source.bytes());
    let prefixes = ["{\"ignition\"", "Content-Type:", "MIME-Version:"];
    gzip::has_magic(&start)
        || (start.len() > 8 && header::type_of(&start).is_some())
        || prefixes
            .iter()
            .any(|prefix| start.starts_with(prefix.as_bytes()))
}

pub fn report_damaged_base64(opening: &mut Opening) {
    let bytes = opening.source.bytes();
    let is_stray = |byte: &u8| !base64::is_digit(*byte) && !b"=\"' \t\r\n".contains(byte);
    let (at, cause) = match bytes.iter().position(is_stray) {
        Some(at) => (at, "this character is not in its alphabet"),
        None => (
            bytes.trim_ascii_end().len().saturating_sub(1),
            "it is truncated or has padding inside",
        ),
    };
    opening.problems.add(
        &rules::DAMAGED_LAYER,
        &opening.source.span(at..at + 1),
        format!("the base64 layer cannot be read: {cause}"),
        "copy the whole value again, and nothing else",
    );
}
