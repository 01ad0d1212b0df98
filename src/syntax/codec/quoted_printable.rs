//! Quoted-printable that keeps every byte, LF line ends included.

use super::{hex_byte, hex_digits};

/// RFC 5322's limit on a line. Wrapping at 76 would break up the repeats that gzip looks for.
const LONGEST_LINE: usize = 998;

pub fn encode(bytes: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::with_capacity(bytes.len() + bytes.len() / 16);
    let mut line_start = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        if byte != b'\n' && encoded.len() - line_start > LONGEST_LINE - 4 {
            encoded.extend(b"=\n");
            line_start = encoded.len();
        }
        // Strict readers strip blanks at the end of a line.
        let ends_line = matches!(bytes.get(at + 1), None | Some(b'\n'));
        match byte {
            b'\n' => {
                encoded.push(byte);
                line_start = encoded.len();
            }
            b' ' | b'\t' if !ends_line => encoded.push(byte),
            b'!'..=b'~' if byte != b'=' => encoded.push(byte),
            _ => {
                encoded.push(b'=');
                encoded.extend(hex_digits(byte));
            }
        }
    }
    encoded
}

/// As Python's `binascii.a2b_qp`, which never fails.
pub fn decode(mut rest: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'=', rest) {
        decoded.extend(&rest[..at]);
        rest = &rest[at + 1..];
        match (rest.first(), hex_byte(rest.get(..2))) {
            (None, _) => {}
            (Some(b'\r' | b'\n'), _) => {
                rest = memchr::memchr(b'\n', rest).map_or(&[], |end| &rest[end + 1..])
            }
            (_, Some(byte)) => {
                decoded.push(byte);
                rest = &rest[2..];
            }
            (Some(&next), None) => {
                decoded.push(b'=');
                rest = &rest[usize::from(next == b'=')..];
            }
        }
    }
    decoded.extend(rest);
    decoded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_damaged_is_escaped() {
        assert_eq!(
            encode("a = é \r\nb \n".as_bytes()),
            b"a =3D =C3=A9 =0D\nb=20\n"
        );
    }

    #[test]
    fn long_lines_wrap_and_read_back() {
        let text = "日本語 ".repeat(900);
        let encoded = encode(text.as_bytes());
        assert!(
            encoded
                .split(|&byte| byte == b'\n')
                .all(|line| line.len() <= LONGEST_LINE)
        );
        assert_eq!(decode(&encoded), text.as_bytes());
    }
}
