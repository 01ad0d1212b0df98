//! The places in a text where a value is not known.

use std::ops::Range;

/// Both lists are sorted.
#[derive(Debug, Default)]
pub struct Holes {
    /// Stand-ins for a value or a word.
    pub(super) words: Vec<Range<usize>>,
    pub(super) lines: Vec<MissingLines>,
}

/// A place where any number of lines may be missing.
#[derive(Debug, Clone, Copy)]
pub struct MissingLines {
    pub at: usize,
    /// They are indented at least this far.
    pub indent: usize,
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
    pub fn lines_in(&self, range: Range<usize>) -> &[MissingLines] {
        let first = self.lines.partition_point(|lines| lines.at < range.start);
        let count = self.lines[first..].partition_point(|lines| lines.at <= range.end);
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
        for lines in other.lines_in(range.clone()) {
            self.add_lines(moved(lines.at), lines.indent);
        }
    }

    pub(super) fn add_lines(&mut self, at: usize, indent: usize) {
        match self.lines.last_mut() {
            Some(last) if last.at == at => last.indent = last.indent.min(indent),
            _ => self.lines.push(MissingLines { at, indent }),
        }
    }
}
