//! Base64, at the strictness of each reader that we mirror.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const CONFIG: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
static PADDED: GeneralPurpose = GeneralPurpose::new(&STANDARD, CONFIG);
static ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    CONFIG.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn encode(bytes: &[u8]) -> String {
    PADDED.encode(bytes)
}

/// Lines of 76 characters, as MIME asks.
pub fn encode_wrapped(bytes: &[u8]) -> Vec<u8> {
    encode(bytes)
        .as_bytes()
        .chunks(76)
        .collect::<Vec<_>>()
        .join(&b'\n')
}

pub fn encoded_len(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

/// With a line break after each full line of `encode_wrapped`.
pub fn wrapped_len(bytes: usize) -> usize {
    encoded_len(bytes) * 77 / 76
}

pub fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

/// Padded, with nothing around or inside it.
pub fn decode_strict(text: &[u8]) -> Option<Vec<u8>> {
    PADDED.decode(text).ok()
}

/// As people paste it: wrapped, unpadded, in quotes, or followed by a newline.
pub fn decode_pasted(text: &[u8]) -> Option<Vec<u8>> {
    let digits = pasted_digits(text)?;
    ANY_PADDING.decode(digits).ok()
}

/// What the undamaged start of pasted base64 holds, for telling what a broken payload was.
pub fn decode_start(text: &[u8]) -> Vec<u8> {
    let is_filler = |byte: &u8| byte.is_ascii_whitespace() || b"\"'".contains(byte);
    let mut digits: Vec<u8> = text
        .iter()
        .filter(|byte| !is_filler(byte))
        .copied()
        .take_while(|&byte| is_digit(byte))
        .take(512)
        .collect();
    digits.truncate(digits.len() / 4 * 4);
    ANY_PADDING.decode(digits).unwrap_or_default()
}

fn pasted_digits(text: &[u8]) -> Option<Vec<u8>> {
    let text = match text.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        text => text,
    };
    let allowed = |byte: &u8| is_digit(*byte) || *byte == b'=' || byte.is_ascii_whitespace();
    (!text.is_empty() && text.iter().all(allowed)).then(|| {
        text.iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace())
            .collect()
    })
}

/// As Python's `b64decode`: other characters are skipped, the first complete padding ends the data, and
/// missing padding is an error.
pub fn decode_like_python(text: &[u8]) -> Option<Vec<u8>> {
    let mut digits = Vec::with_capacity(text.len());
    let mut padding = 0;
    for &byte in text {
        if is_digit(byte) {
            digits.push(byte);
            padding = 0;
        } else if byte == b'=' && digits.len() % 4 >= 2 {
            padding += 1;
            if digits.len() % 4 + padding >= 4 {
                return ANY_PADDING.decode(digits).ok();
            }
        }
    }
    digits
        .len()
        .is_multiple_of(4)
        .then(|| ANY_PADDING.decode(digits).ok())
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_accepts_its_own_forms() {
        for (text, strict, pasted, python) in [
            ("aGk=", true, true, true),
            ("aGk", false, true, false),
            ("aG\r\nk=\n", false, true, true),
            ("\"aGk=\"", false, true, true),
            ("a.Gk=junk", false, false, true),
        ] {
            let decoded = [decode_strict, decode_pasted, decode_like_python]
                .map(|decode| decode(text.as_bytes()));
            assert_eq!(
                decoded,
                [strict, pasted, python].map(|ok| ok.then(|| b"hi".to_vec())),
                "{text:?}"
            );
        }
    }
}
