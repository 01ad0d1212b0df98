//! The one way to make text from other text, so that every piece keeps its origin.

use std::rc::Rc;

use super::holes::Holes;
use super::quoting::Quoting;
use super::{Origin, Piece, PieceKind, Source, Span, Src};

pub struct TextBuilder {
    within: Span,
    quoting: Quoting,
    bytes: Vec<u8>,
    pieces: Vec<Piece>,
    holes: Holes,
    /// How far the source of `within` has been used.
    read_to: usize,
}

impl TextBuilder {
    /// `within` is the value that the text is made from.
    pub fn new(within: &Span, quoting: Quoting) -> Self {
        Self {
            within: within.clone(),
            quoting,
            bytes: Vec::new(),
            pieces: Vec::new(),
            holes: Holes::default(),
            read_to: within.start(),
        }
    }

    /// Adds text as it is written, with any holes in it.
    pub fn copy(&mut self, from: &Span) {
        if from.range().is_empty() {
            return;
        }
        self.pass_to(from, from.start());
        self.holes
            .copy(from.source.holes(), from.range(), self.bytes.len());
        match self.pieces.last_mut() {
            Some(last) if last.kind == PieceKind::Copied && last.from.is_followed_by(from) => {
                last.from.end = from.end;
                self.bytes.extend(from.bytes());
            }
            _ => self.push(from.bytes(), from, PieceKind::Copied),
        }
    }

    /// Adds what `from` means, such as the line break of a `\n`.
    pub fn escape(&mut self, meaning: &str, from: &Span) {
        if meaning.as_bytes() == from.bytes() {
            return self.copy(from);
        }
        if !meaning.is_empty() {
            self.push(meaning.as_bytes(), from, PieceKind::Escape);
        }
        self.pass_to(from, from.end());
    }

    /// Adds a word in place of a value that is not known, so that readers can go on.
    pub fn hole(&mut self, stand_in: &str, marker: &Span) {
        let start = self.bytes.len();
        self.holes.words.push(start..start + stand_in.len());
        self.push(stand_in.as_bytes(), marker, PieceKind::Hole);
    }

    /// Notes that any number of lines may stand here.
    pub fn missing_lines(&mut self, marker: &Span, indent: usize) {
        self.holes.add_lines(self.bytes.len(), indent);
        self.push(b"", marker, PieceKind::Hole);
    }

    pub fn finish(mut self) -> Src {
        let within = self.within.clone();
        self.pass_to(&within, within.end());
        let origin = Origin::Built {
            within,
            pieces: self.pieces,
            quoting: self.quoting,
        };
        Source::with_holes(origin, self.bytes, self.holes)
    }

    fn push(&mut self, bytes: &[u8], from: &Span, kind: PieceKind) {
        let start = self.bytes.len() as u32;
        self.bytes.extend(bytes);
        self.pieces.push(Piece {
            start,
            from: from.clone(),
            kind,
        });
    }

    /// Lines that are missing from skipped text, such as a block's indentation, are missing here too.
    fn pass_to(&mut self, from: &Span, offset: usize) {
        if !Rc::ptr_eq(&from.source, &self.within.source) {
            return;
        }
        if self.read_to < offset
            && !from
                .source
                .holes()
                .lines_in(self.read_to..offset)
                .is_empty()
        {
            self.holes.add_lines(self.bytes.len(), 0);
        }
        self.read_to = from.end();
    }
}

impl Source {
    /// A hole that is alone on its line may be any number of lines.
    pub fn with_missing_lines(self: &Src) -> Src {
        if self.holes().is_empty() {
            return self.clone();
        }
        let mut builder = TextBuilder::new(&self.whole(), Quoting::Verbatim);
        let mut from = 0;
        for hole in self.holes().words_in(0..self.len()) {
            let line = self.line(self.position(hole.start).0);
            if self.bytes()[line.clone()].trim_ascii().len() != hole.len() {
                continue;
            }
            builder.copy(&self.span(from..line.start));
            builder.missing_lines(&self.span(hole.clone()), hole.start - line.start);
            from = line.end + 1;
        }
        builder.copy(&self.span(from..self.len()));
        builder.finish()
    }
}
