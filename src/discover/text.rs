//! Text that a host's functions put together.

use crate::agent::header;
use crate::source::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::secret;

/// Shorter than nearly any value, so that a size with holes is a lower bound. The number keeps keys apart.
pub fn unknown(marker: &Span) -> Src {
    let mut builder = TextBuilder::new(marker, Quoting::Verbatim);
    builder.hole(&format!("p{}", marker.start() % 1000), marker);
    builder.finish()
}

/// Text that stands there any number of times.
pub fn repeated(once: &Src, marker: &Span) -> Src {
    if !once.bytes().ends_with(b"\n") {
        return unknown(marker);
    }
    let mut builder = TextBuilder::new(marker, Quoting::Verbatim);
    builder.copy(&once.whole());
    builder.missing_lines(marker, 0);
    builder.finish()
}

/// A value that was given from outside, in the place of its marker.
pub fn filled(value: &str, marker: &Span) -> Src {
    let mut builder = TextBuilder::new(marker, Quoting::Verbatim);
    builder.escape(value, marker);
    builder.finish()
}

/// `text` under a first line that its host adds.
pub fn under_header(header: &str, text: &Src) -> Src {
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    builder.escape(header, &text.span(0..0));
    builder.copy(&text.whole());
    builder.finish()
}

/// Past the budget, the whole is unknown.
pub fn joined(within: &Span, pieces: impl IntoIterator<Item = Span>, budget: &mut Budget) -> Src {
    let mut builder = TextBuilder::new(within, Quoting::Verbatim);
    for piece in pieces {
        if budget
            .spend_bytes(piece.range().len())
            .and_then(|()| budget.spend_values(1))
            .is_err()
        {
            return unknown(within);
        }
        builder.copy(&piece);
    }
    builder.finish()
}

pub fn with_separator(within: &Span, separator: &Src, items: &[Src], budget: &mut Budget) -> Src {
    let pieces = items
        .iter()
        .flat_map(|item| [separator.whole(), item.whole()]);
    joined(within, pieces.skip(1), budget)
}

/// User-data that sets up secrets may well be named for them, and is none itself.
pub fn is_secret_file(path: &str, content: &Src) -> bool {
    secret::is_secret_file(path) && header::type_of(content.bytes()).is_none()
}
