//! Text as editors and shells save it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// A form of text other than plain UTF-8.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SavedAs {
    Utf8WithBom,
    Utf16(&'static Encoding),
    Utf32,
}

impl SavedAs {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => Some(Self::Utf8WithBom),
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some(Self::Utf32),
            // Without a mark, UTF-16 is known by three ASCII characters at its start.
            [0xff, 0xfe, ..] | [9..=126, 0, 9..=126, 0, 9..=126, 0, ..] => {
                Some(Self::Utf16(UTF_16LE))
            }
            [0xfe, 0xff, ..] | [0, 9..=126, 0, 9..=126, 0, 9..=126, ..] => {
                Some(Self::Utf16(UTF_16BE))
            }
            _ => None,
        }
    }

    /// `text` in this form, with a byte order mark if `original` has one.
    pub fn save_like(self, original: &[u8], text: &str) -> Vec<u8> {
        let mark = Encoding::for_bom(original).map_or(&[][..], |(_, length)| &original[..length]);
        let body: Vec<u8> = match self {
            Self::Utf16(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Self::Utf16(_) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf8WithBom | Self::Utf32 => text.into(),
        };
        [mark, &body].concat()
    }

    /// `None` for text that is damaged, or in a form that we do not convert.
    pub fn to_plain_utf8(self, bytes: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Utf8WithBom => bytes.strip_prefix(BOM).map(<[u8]>::to_vec),
            Self::Utf16(encoding) => {
                let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
                (!is_damaged).then(|| text.into_owned().into_bytes())
            }
            Self::Utf32 => None,
        }
    }
}

impl std::fmt::Display for SavedAs {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Utf8WithBom => "UTF-8 with a byte order mark (BOM)",
            Self::Utf16(_) => "UTF-16",
            Self::Utf32 => "UTF-32",
        })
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

/// Where `word` stands between blanks or line breaks. This is quicker than splitting a long list.
pub fn word_positions<'a>(list: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = !word.is_empty() && !word.contains(|c: char| c.is_ascii_whitespace());
    let bytes = list.as_bytes();
    let is_alone = move |&start: &usize| {
        bytes[..start].last().is_none_or(u8::is_ascii_whitespace)
            && bytes
                .get(start + word.len())
                .is_none_or(u8::is_ascii_whitespace)
    };
    memchr::memmem::find_iter(bytes, word)
        .take_while(move |_| is_word)
        .filter(is_alone)
}

pub fn has_word(list: &str, word: &str) -> bool {
    word_positions(list, word).next().is_some()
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
