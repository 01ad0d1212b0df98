//! Lines and columns.

use std::ops::Range;

use super::Source;

/// Bytes between character-count checkpoints, which keep columns cheap on one very long line.
const CHECKPOINT: usize = 1024;

#[derive(Debug)]
pub struct LineIndex {
    line_starts: Vec<u32>,
    characters_before: Vec<usize>,
}

impl LineIndex {
    fn of(bytes: &[u8]) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1));
        let mut characters_before = vec![0];
        let mut total = 0;
        for chunk in bytes.chunks(CHECKPOINT) {
            total += characters(chunk);
            characters_before.push(total);
        }
        Self {
            line_starts,
            characters_before,
        }
    }
}

impl Source {
    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| LineIndex::of(self.bytes()))
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let index = self.index();
        let characters_before = |at: usize| {
            let since_checkpoint = &self.bytes()[at - at % CHECKPOINT..at];
            index.characters_before[at / CHECKPOINT] + characters(since_checkpoint)
        };
        let line = index
            .line_starts
            .partition_point(|&start| start as usize <= offset);
        let line_start = index.line_starts[line - 1] as usize;
        (
            line,
            characters_before(offset) - characters_before(line_start) + 1,
        )
    }

    /// The range of a line (from 1) without its line break.
    pub fn line(&self, number: usize) -> Range<usize> {
        let starts = &self.index().line_starts;
        let start = starts[number - 1] as usize;
        let end = starts
            .get(number)
            .map_or(self.len(), |&next| next as usize - 1);
        start..end - usize::from(self.bytes()[start..end].ends_with(b"\r"))
    }

    /// The same for the line that has `offset`.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        self.line(
            self.index()
                .line_starts
                .partition_point(|&start| start as usize <= offset),
        )
    }
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_across_checkpoints() {
        let source = Source::input("f", format!("a\r\n{}x", "é".repeat(3000)));
        assert_eq!(source.position(source.len() - 1), (2, 3001));
        assert_eq!(source.line(1), 0..1);
    }
}
