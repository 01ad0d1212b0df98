//! Bytes that remember where they came from, so that any range can be traced to the line its author wrote.

mod files;

pub use files::{FileKind, Files, FolderEntry, is_stream};

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// Bytes between character-count checkpoints, which keep columns cheap on one very long line.
const CHECKPOINT: usize = 1024;

pub type Src = Rc<Source>;

#[derive(Debug)]
pub struct Source {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
    pub origin: Origin,
    index: OnceCell<LineIndex>,
}

#[derive(Debug, Clone)]
pub enum Origin {
    Input(String),
    /// Text that stands in its parent as written, such as a plain MIME body or a `|` block.
    Mapped {
        parent: Span,
        offsets: OffsetMap,
    },
    /// Bytes that have no position in their parent; `via` names the encoding.
    Decoded {
        parent: Span,
        via: &'static str,
    },
}

impl Origin {
    pub fn parent(&self) -> Option<&Span> {
        match self {
            Self::Input(_) => None,
            Self::Mapped { parent, .. } | Self::Decoded { parent, .. } => Some(parent),
        }
    }
}

/// Sorted pairs of an offset in a source and the same place in its parent span. Empty means the identity.
pub type OffsetMap = Vec<(usize, usize)>;

#[derive(Debug)]
struct LineIndex {
    line_starts: Vec<u32>,
    characters_before: Vec<usize>,
}

impl Source {
    pub fn new(origin: Origin, bytes: Vec<u8>) -> Src {
        Rc::new(Self {
            range: 0..bytes.len(),
            buffer: Rc::new(bytes),
            origin,
            index: OnceCell::new(),
        })
    }

    pub fn input(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Src {
        Self::new(Origin::Input(name.into()), bytes.into())
    }

    pub fn decoded(parent: &Span, via: &'static str, bytes: Vec<u8>) -> Src {
        Self::new(
            Origin::Decoded {
                parent: parent.clone(),
                via,
            },
            bytes,
        )
    }

    pub fn id(&self) -> SourceId {
        self
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }

    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()).ok()
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// The name of the input that these bytes were found in.
    pub fn file(&self) -> &str {
        match &self.origin {
            Origin::Input(name) => name,
            Origin::Mapped { parent, .. } | Origin::Decoded { parent, .. } => parent.source.file(),
        }
    }

    pub fn span(self: &Src, range: Range<usize>) -> Span {
        let end = range.end.min(self.len());
        Span {
            source: self.clone(),
            start: range.start.min(end) as u32,
            end: end as u32,
        }
    }

    pub fn whole(self: &Src) -> Span {
        self.span(0..self.len())
    }

    pub fn first_line(self: &Src) -> Span {
        let start = self.len() - self.bytes().trim_ascii_start().len();
        self.span(
            start
                ..memchr::memchr2(b'\n', b'\r', &self.bytes()[start..])
                    .map_or(self.len(), |n| start + n),
        )
    }

    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.bytes()).map(|at| at as u32 + 1);
            let counts = self.bytes().chunks(CHECKPOINT).scan(0, |sum, chunk| {
                *sum += characters(chunk);
                Some(*sum)
            });
            LineIndex {
                line_starts: std::iter::once(0).chain(breaks).collect(),
                characters_before: std::iter::once(0).chain(counts).collect(),
            }
        })
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let index = self.index();
        let before = |at: usize| {
            index.characters_before[at / CHECKPOINT]
                + characters(&self.bytes()[at - at % CHECKPOINT..at])
        };
        let line = index
            .line_starts
            .partition_point(|&start| start as usize <= offset);
        (
            line,
            before(offset) - before(index.line_starts[line - 1] as usize) + 1,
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
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// A range of a source. It is clamped on creation, so it always lies inside.
#[derive(Clone)]
pub struct Span {
    pub source: Src,
    start: u32,
    end: u32,
}

/// Identifies a source while it is alive.
pub type SourceId = *const Source;
pub type SpanId = (SourceId, usize, usize);

impl Span {
    pub fn start(&self) -> usize {
        self.start as usize
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }

    pub fn range(&self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn id(&self) -> SpanId {
        (Rc::as_ptr(&self.source), self.start(), self.end())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.source.bytes()[self.range()]
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    pub fn position(&self) -> (usize, usize) {
        self.source.position(self.start())
    }

    /// This range as a source of its own, without a copy.
    pub fn to_source(&self) -> Src {
        let base = self.source.range.start;
        Rc::new(Source {
            buffer: self.source.buffer.clone(),
            range: base + self.start()..base + self.end(),
            origin: Origin::Mapped {
                parent: self.clone(),
                offsets: Vec::new(),
            },
            index: OnceCell::new(),
        })
    }

    /// The same text one source further out, if it stands there as written.
    pub fn in_parent(&self) -> Span {
        let Origin::Mapped { parent, offsets } = &self.source.origin else {
            return self.clone();
        };
        let climb = |at: usize| {
            let (own, outer) = offsets[..offsets.partition_point(|pair| pair.0 <= at)]
                .last()
                .unwrap_or(&(0, 0));
            (parent.start() + outer + at - own).min(parent.end())
        };
        let end = if self.end > self.start {
            climb(self.end() - 1) + 1
        } else {
            climb(self.end())
        };
        parent.source.span(climb(self.start())..end)
    }

    /// The same text in the nearest source that is an input or the result of a decoding.
    pub fn written(&self) -> Span {
        if matches!(self.source.origin, Origin::Mapped { .. }) {
            self.in_parent().written()
        } else {
            self.clone()
        }
    }

    /// The way to this span: its place in the input, then its place after each decoding.
    pub fn trail(&self) -> Vec<Span> {
        let written = self.written();
        let mut trail = match &written.source.origin {
            Origin::Decoded { parent, .. } => parent.trail(),
            _ => Vec::new(),
        };
        trail.push(written);
        trail
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}[{:?}]", self.source.file(), self.range())
    }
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

    #[test]
    fn a_trail_climbs_plain_text_and_stops_at_each_decoding() {
        let file = Source::input("f", "head\nbody\n");
        let body = file.span(5..10).to_source();
        let inner = Source::decoded(&body.span(1..3), "gzip", b"a\nb".to_vec());
        let positions: Vec<_> = inner
            .span(2..3)
            .trail()
            .iter()
            .map(Span::position)
            .collect();
        assert_eq!(positions, [(2, 2), (2, 1)]);
    }
}
