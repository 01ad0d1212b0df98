//! Text as editors and shells save it. Only a byte order mark tells its encoding; nothing is guessed.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::holes::Holes;
use super::{Source, Src};

pub const WIDE: &str =
    "has NUL bytes between its letters, like UTF-32, or UTF-16 without a byte order mark";

/// A form of text that starts with a byte order mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SavedAs {
    encoding: &'static Encoding,
    pub mark_len: usize,
}

impl SavedAs {
    pub fn is_utf8(self) -> bool {
        self.encoding == UTF_8
    }

    /// `text` in this form, with its mark.
    pub fn save(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        if self.is_utf8() {
            marked.into_bytes()
        } else if self.encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
    }
}

impl std::fmt::Display for SavedAs {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(if self.is_utf8() {
            "UTF-8 with a byte order mark (BOM)"
        } else {
            "UTF-16"
        })
    }
}

impl Source {
    pub fn saved_as(&self) -> Option<SavedAs> {
        Encoding::for_bom(self.bytes()).map(|(encoding, mark_len)| SavedAs { encoding, mark_len })
    }

    /// The same text as plain UTF-8, with the lines and columns that an editor shows. Bytes without a mark stay as
    /// they are. `None` if they are not what their mark says.
    pub fn plain(self: &Src) -> Option<Src> {
        let Some(form) = self.saved_as() else {
            return Some(self.clone());
        };
        let body = self.span(form.mark_len..self.len());
        if form.is_utf8() && self.is_built() {
            return Some(body.to_source());
        }
        let text = form
            .encoding
            .decode_without_bom_handling_and_without_replacement(body.bytes())?;
        let bytes = text.into_owned().into_bytes();
        Some(if self.is_built() {
            Self::decoded(&self.whole(), "UTF-16", bytes)
        } else {
            Self::with_holes(self.origin.clone(), bytes, Holes::default())
        })
    }

    /// Whether it starts with letters that have NUL bytes between them. That is only ever a reason to refuse it.
    pub fn is_wide(&self) -> bool {
        let start = &self.bytes()[..self.len().min(12)];
        let letters = start.iter().filter(|byte| matches!(byte, 9..=126)).count();
        letters >= 3
            && start.iter().all(|&byte| byte <= 126)
            && start.chunks_exact(2).all(|pair| pair.contains(&0))
    }

    /// Where these bytes stop being UTF-8 text, and what they are instead.
    pub fn encoding_fault(&self) -> Option<(usize, &'static str)> {
        if self.is_wide() {
            return Some((0, WIDE));
        }
        let error = str::from_utf8(self.bytes()).err()?;
        Some((error.valid_up_to(), "is in another encoding than UTF-8"))
    }
}
