//! Gzip: a bounded reader that notices truncation and trailing bytes, and repeatable writers.

use std::cell::RefCell;
use std::io::{ErrorKind, Read, Write};
use std::num::NonZeroU64;

use flate2::bufread::{GzDecoder, MultiGzDecoder};
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use crate::source::limits::{Budget, Limit};

/// No name, no timestamp, unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const TRAILER_BYTES: usize = 8;
/// Zopfli's rounds by input size. Past the last size it is too slow. Never chosen by the clock: bytes must repeat.
const ZOPFLI_ROUNDS: [(usize, u64); 3] = [(24 << 10, 30), (128 << 10, 12), (1 << 20, 4)];

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Over(Limit),
    Damaged(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// Skips NUL bytes after a member.
    Python,
    Go,
}

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&HEADER[..2])
}

/// Joins all members, as both consumers do.
pub fn decompress(mut rest: &[u8], reader: Reader, budget: &mut Budget) -> Result<Vec<u8>, Error> {
    if !has_magic(rest) {
        return Err(Error::Damaged("it does not start with a gzip header"));
    }
    let (mut content, mut least_cost) = (Vec::new(), 0);
    while has_magic(rest) {
        let before = content.len();
        let read = GzDecoder::new(&mut rest)
            .take(budget.bytes_left() as u64 + 1)
            .read_to_end(&mut content);
        budget
            .spend_bytes((content.len() - before).max(least_cost))
            .map_err(Error::Over)?;
        // Each further member costs a decoder, so a million empty ones are not free.
        least_cost = 4096;
        read.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error::Damaged("the stream is truncated"),
            _ => Error::Damaged("the stream is corrupt"),
        })?;
        while reader == Reader::Python && rest.first() == Some(&0) {
            rest = &rest[1..];
        }
    }
    match rest {
        [] => Ok(content),
        b"\n" | b"\r\n" => Err(Error::Damaged("a newline follows the end of the stream")),
        _ => Err(Error::Damaged("other bytes follow the end of the stream")),
    }
}

/// What can be read of a damaged stream.
pub fn salvage(bytes: &[u8], budget: &mut Budget) -> Vec<u8> {
    let mut content = Vec::new();
    // The error is the damage that the caller already knows of.
    drop(
        MultiGzDecoder::new(bytes)
            .take(budget.bytes_left() as u64)
            .read_to_end(&mut content),
    );
    budget
        .spend_bytes(content.len())
        .map_or(Vec::new(), |()| content)
}

/// The smallest stream that we can make in reasonable time.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    let quick = deflate(bytes);
    let smaller =
        deflate_with_zopfli(bytes).filter(|stream| (1..quick.len()).contains(&stream.len()));
    frame(bytes, &smaller.unwrap_or(quick))
}

/// A stream a few percent larger than `compress` makes, in a fiftieth of the time: for choosing between candidates.
pub fn compress_quickly(bytes: &[u8]) -> Vec<u8> {
    frame(bytes, &deflate(bytes))
}

pub fn estimate(bytes: &[u8]) -> usize {
    HEADER.len() + deflate(bytes).len() + TRAILER_BYTES
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    thread_local! {
        /// A new one costs more than a small file does.
        static ENCODER: RefCell<DeflateEncoder<Vec<u8>>> = RefCell::new(DeflateEncoder::new(Vec::new(), Compression::best()));
    }
    ENCODER
        .with_borrow_mut(|encoder| {
            encoder
                .write_all(bytes)
                .and_then(|()| encoder.reset(Vec::new()))
        })
        .expect("writing to a Vec cannot fail")
}

fn deflate_with_zopfli(bytes: &[u8]) -> Option<Vec<u8>> {
    let &(_, rounds) = ZOPFLI_ROUNDS
        .iter()
        .find(|(most, _)| bytes.len() <= *most)?;
    let options = zopfli::Options {
        iteration_count: NonZeroU64::new(rounds)?,
        maximum_block_splits: 64,
        ..Default::default()
    };
    let mut encoder = zopfli::DeflateEncoder::new(options, zopfli::BlockType::Dynamic, Vec::new());
    zopfli::Write::write_all(&mut encoder, bytes)
        .and_then(|()| encoder.finish())
        .ok()
}

fn frame(bytes: &[u8], stream: &[u8]) -> Vec<u8> {
    let mut crc = Crc::new();
    crc.update(bytes);
    [
        &HEADER,
        stream,
        &crc.sum().to_le_bytes(),
        &(bytes.len() as u32).to_le_bytes(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_does_not_depend_on_the_ones_before_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [90_000, 300, 0, 40_000, 70, 5000] {
            let text = Vec::from_iter((0..length).map(|_| random.u8(b'a'..b'f')));
            let mut fresh = DeflateEncoder::new(Vec::new(), Compression::best());
            fresh.write_all(&text).unwrap();
            assert_eq!(deflate(&text), fresh.finish().unwrap(), "{length}");
        }
    }

    #[test]
    fn members_join_and_damage_is_named() {
        let one = compress(b"one");
        let read = |bytes: &[u8], reader| decompress(bytes, reader, &mut Budget::default());
        assert_eq!(
            read(&[&one[..], &one, b"\0\0"].concat(), Reader::Python),
            Ok(b"oneone".to_vec())
        );
        assert_eq!(read(&compress(b""), Reader::Go), Ok(Vec::new()));
        for (bytes, cause) in [
            (
                [&one[..], b"\0"].concat(),
                "other bytes follow the end of the stream",
            ),
            (
                [&one[..], b"\n"].concat(),
                "a newline follows the end of the stream",
            ),
            (one[..one.len() - 3].to_vec(), "the stream is truncated"),
        ] {
            assert_eq!(read(&bytes, Reader::Go), Err(Error::Damaged(cause)));
        }
    }
}
