//! The places in a text where a value is not known.

use std::ops::Range;

/// Both lists are sorted.
#[derive(Debug, Default)]
pub struct Holes {
    /// Stand-ins for a value or a word.
    pub(super) words: Vec<Range<usize>>,
    /// Where any number of lines may be missing.
    pub(super) lines: Vec<usize>,
}

impl Holes {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.lines.is_empty()
    }

    /// The stand-ins that overlap `range`.
    pub fn words_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let first = self.words.partition_point(|word| word.end <= range.start);
        let count = self.words[first..].partition_point(|word| word.start < range.end);
        &self.words[first..first + count]
    }

    /// The places of missing lines in `range`, or at its end.
    pub fn lines_in(&self, range: Range<usize>) -> &[usize] {
        let first = self.lines.partition_point(|&at| at < range.start);
        let count = self.lines[first..].partition_point(|&at| at <= range.end);
        &self.lines[first..first + count]
    }

    pub fn any_in(&self, range: Range<usize>) -> bool {
        !self.words_in(range.clone()).is_empty() || !self.lines_in(range).is_empty()
    }

    /// Takes over the holes in `range` of another text, which has been copied to `offset`.
    pub(super) fn copy(&mut self, other: &Holes, range: Range<usize>, offset: usize) {
        let moved = |at: usize| at.clamp(range.start, range.end) - range.start + offset;
        let words = other.words_in(range.clone()).iter();
        self.words
            .extend(words.map(|word| moved(word.start)..moved(word.end)));
        for &at in other.lines_in(range.clone()) {
            self.add_line(moved(at));
        }
    }

    pub(super) fn add_line(&mut self, at: usize) {
        if self.lines.last() != Some(&at) {
            self.lines.push(at);
        }
    }
}
