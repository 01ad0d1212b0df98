//! Encodings: bytes in, bytes out, bounded. No other module names the crates behind them.

pub mod base64;
pub mod data_url;
pub mod digest;
pub mod gzip;
pub mod iso;
pub mod mime;
pub mod quoted_printable;
pub mod text;

fn hex_byte(digits: Option<&[u8]>) -> Option<u8> {
    let &[high, low] = digits? else { return None };
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}
