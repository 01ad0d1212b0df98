//! Bytes that remember where they came from, so that any range can be traced to the line its author wrote.
//!
//! `limits` has the sizes past which input is refused. It imports no other module.

mod builder;
mod climb;
mod encoding;
mod files;
mod holes;
pub mod limits;
mod lines;
mod quoting;
mod read_only;
mod repositories;
mod written_text;

pub use builder::TextBuilder;
pub use encoding::{SavedAs, WIDE};
pub use files::{FileKind, Files, FolderEntry, is_stream};
pub use holes::MissingLines;
pub use quoting::Quoting;
pub use repositories::{Folder, Repositories};
pub use written_text::WrittenText;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use holes::Holes;
use lines::LineIndex;

pub type Src = Rc<Source>;

#[derive(Debug)]
pub struct Source {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
    pub origin: Origin,
    holes: Holes,
    /// The ends of ranges by their starts. They do not overlap.
    read_only: RefCell<BTreeMap<usize, usize>>,
    index: OnceCell<LineIndex>,
}

#[derive(Debug, Clone)]
pub enum Origin {
    Input(String),
    /// Text made of pieces of other text, such as a MIME body, a `|` block or a template's branch.
    Built {
        /// The value that it was made from.
        within: Span,
        pieces: Vec<Piece>,
        quoting: Quoting,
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
            Self::Built { within: parent, .. } | Self::Decoded { parent, .. } => Some(parent),
        }
    }
}

/// A run of built text, which lasts until the next one starts.
#[derive(Debug, Clone)]
pub struct Piece {
    start: u32,
    from: Span,
    kind: PieceKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum PieceKind {
    Copied,
    /// What `from` means, in other bytes.
    Escape,
    /// A stand-in for a value that is not known.
    Hole,
}

/// Identifies a source while it is alive.
pub type SourceId = *const Source;
pub type SpanId = (SourceId, usize, usize);

impl Source {
    fn with_holes(origin: Origin, bytes: Vec<u8>, holes: Holes) -> Src {
        Rc::new(Self {
            range: 0..bytes.len(),
            buffer: Rc::new(bytes),
            origin,
            holes,
            read_only: RefCell::default(),
            index: OnceCell::new(),
        })
    }

    pub fn input(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Src {
        Self::with_holes(Origin::Input(name.into()), bytes.into(), Holes::default())
    }

    /// A value that was encoded from a whole file decodes to that file, so that findings point into it.
    pub fn decoded(parent: &Span, via: &'static str, bytes: Vec<u8>) -> Src {
        if parent.source.is_built()
            && let file = parent.written().source
            && file.is_input()
            && file.bytes() == bytes
        {
            return file;
        }
        Self::with_holes(
            Origin::Decoded {
                parent: parent.clone(),
                via,
            },
            bytes,
            Holes::default(),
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

    pub fn holes(&self) -> &Holes {
        &self.holes
    }

    pub fn is_input(&self) -> bool {
        matches!(self.origin, Origin::Input(_))
    }

    /// Whether its text stands in its parent to be read, as opposed to being encoded there.
    pub fn is_built(&self) -> bool {
        matches!(self.origin, Origin::Built { .. })
    }

    /// Whether it was built in order from one text, and has the piece of that text at `offset`.
    pub fn is_built_from(&self, offset: usize) -> bool {
        let Origin::Built { pieces, .. } = &self.origin else {
            return false;
        };
        let before = pieces.partition_point(|piece| piece.from.start() <= offset);
        let is_in_order = pieces[..before]
            .last()
            .is_some_and(|piece| offset < piece.from.end());
        // A loop goes back in its text.
        is_in_order
            || pieces
                .iter()
                .any(|piece| piece.from.range().contains(&offset))
    }

    /// The name of the input that these bytes were found in.
    pub fn file(&self) -> &str {
        match &self.origin {
            Origin::Input(name) => name,
            Origin::Built { within: parent, .. } | Origin::Decoded { parent, .. } => {
                parent.source.file()
            }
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

    /// The first line that is not blank, without its indentation.
    pub fn first_line(self: &Src) -> Span {
        let start = self.len() - self.bytes().trim_ascii_start().len();
        let length = memchr::memchr2(b'\n', b'\r', &self.bytes()[start..]);
        self.span(start..length.map_or(self.len(), |length| start + length))
    }
}

/// A range of a source. It is clamped on creation, so it always lies inside.
#[derive(Clone)]
pub struct Span {
    pub source: Src,
    start: u32,
    end: u32,
}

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
        (self.source.id(), self.start(), self.end())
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

    /// The line and column of the first character after it.
    pub fn end_position(&self) -> (usize, usize) {
        self.source.position(self.end())
    }

    /// A part of it, by offsets from its start.
    pub fn part(&self, range: Range<usize>) -> Span {
        self.source
            .span(self.start() + range.start..self.start() + range.end)
    }

    /// The line on which it starts, without the line's end.
    pub fn line(&self) -> Span {
        self.source.span(self.source.line_at(self.start()))
    }

    /// The empty span at its end.
    pub fn after(&self) -> Span {
        self.source.span(self.end()..self.end())
    }

    /// Whether its document is JSON, and not YAML.
    pub fn is_in_json(&self) -> bool {
        let text = self.source.bytes().trim_ascii_start();
        text.strip_prefix(b"{")
            .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
    }

    /// Whether any of its text is a stand-in for an unknown value.
    pub fn touches_hole(&self) -> bool {
        !self.source.holes.words_in(self.range()).is_empty()
    }

    fn is_followed_by(&self, next: &Span) -> bool {
        Rc::ptr_eq(&self.source, &next.source) && self.end == next.start
    }

    /// This range as a source of its own, without a copy.
    pub fn to_source(&self) -> Src {
        let base = self.source.range.start;
        let piece = Piece {
            start: 0,
            from: self.clone(),
            kind: PieceKind::Copied,
        };
        let mut holes = Holes::default();
        holes.copy(&self.source.holes, self.range(), 0);
        Rc::new(Source {
            buffer: self.source.buffer.clone(),
            range: base + self.start()..base + self.end(),
            origin: Origin::Built {
                within: self.clone(),
                pieces: vec![piece],
                quoting: Quoting::Verbatim,
            },
            holes,
            read_only: RefCell::default(),
            index: OnceCell::new(),
        })
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}[{:?}]", self.source.file(), self.range())
    }
}
