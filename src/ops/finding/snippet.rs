//! What a report for people shows of the text around a span.

use super::excerpt::{Excerpt, Excerpts};
use super::place::{Place, hops};
use crate::source::Span;
use crate::syntax::codec::gzip;

/// A source is taken for binary by this many of its first bytes.
const HEAD_BYTES: usize = 512;

#[derive(Debug, Clone)]
pub struct Snippet {
    pub place: Place,
    /// The decodings between the file and the line, outermost first.
    pub decodings: Vec<&'static str>,
    /// `None` where the whole file is meant, or its content is not text.
    pub line: Option<Line>,
    /// What a related place has to do with the finding.
    pub label: Option<String>,
}

/// A line of the file, or of the decoded text.
#[derive(Debug, Clone)]
pub struct Line {
    pub number: usize,
    pub column: usize,
    pub excerpt: Excerpt,
}

impl Snippet {
    pub fn of(span: &Span, label: Option<&str>, excerpts: &mut Excerpts) -> Self {
        Self {
            place: Place::of(span),
            decodings: hops(span).iter().map(|hop| hop.via).collect(),
            line: line_of(span, excerpts),
            label: label.map(str::to_owned),
        }
    }
}

fn line_of(span: &Span, excerpts: &mut Excerpts) -> Option<Line> {
    let written = span.written();
    let head = &written.source.bytes()[..written.source.len().min(HEAD_BYTES)];
    let is_binary =
        head.contains(&0) || gzip::has_magic(head) || written.source.saved_as().is_some();
    if is_binary || span.range() == (0..0) {
        return None;
    }
    let (number, column) = written.position();
    Some(Line {
        number,
        column,
        excerpt: excerpts.excerpt(&written),
    })
}
