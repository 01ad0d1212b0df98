//! Hashes as lower-case hex.

use sha2::{Digest, Sha256, Sha512};

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn sha512(bytes: &[u8]) -> String {
    hex(&Sha512::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|&byte| super::hex_digits(byte))
        .map(|digit| char::from(digit.to_ascii_lowercase()))
        .collect()
}
