//! Text that a host's functions put together.

use crate::agent::header;
use crate::source::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::secret;

const LONGEST_MARKER: usize = 80;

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

/// More lines may be added to it.
pub fn open_ended(text: &Src) -> Src {
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    builder.copy(&text.whole());
    if !text.bytes().ends_with(b"\n") {
        builder.escape("\n", &text.whole().after());
    }
    builder.missing_lines(&text.whole().after(), 0);
    builder.finish()
}

/// Without the blanks before its first line, and without that line's indentation on the others.
pub fn dedented(text: &Src) -> Src {
    let first = text.first_line();
    let indent = &text.bytes()[first.line().start()..first.start()];
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Bare);
    let mut start = first.line().start();
    for line in text.bytes()[start..].split_inclusive(|&byte| byte == b'\n') {
        let kept = line.strip_prefix(indent).unwrap_or(line).len();
        start += line.len();
        builder.copy(&text.span(start - kept..start));
    }
    builder.finish()
}

/// `marker` gives the length of a marker that starts some bytes, with its meaning unless it stands for a value.
fn with_markers(
    text: &Src,
    marker: impl Fn(&[u8]) -> Option<(usize, Option<&'static str>)>,
) -> Src {
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    let (mut from, mut at) = (0, 0);
    while at < text.len() {
        let Some((length, meaning)) = marker(&text.bytes()[at..]) else {
            at += 1;
            continue;
        };
        builder.copy(&text.span(from..at));
        let written = text.span(at..at + length);
        match meaning {
            Some(meaning) => builder.escape(meaning, &written),
            None => builder.copy(&unknown(&written).whole()),
        }
        at += length;
        from = at;
    }
    builder.copy(&text.span(from..text.len()));
    builder.finish()
}

/// With a hole for each `{name}` or `{0}`.
pub fn with_format_fields(text: &Src) -> Src {
    with_markers(text, |rest| match rest {
        [b'{', b'{', ..] => Some((2, Some("{"))),
        [b'}', b'}', ..] => Some((2, Some("}"))),
        [b'{', ..] => Some((
            rest.iter()
                .take(LONGEST_MARKER)
                .position(|&byte| byte == b'}')?
                + 1,
            None,
        )),
        _ => None,
    })
}

/// With a hole for each `%s`, `%[1]d` or `%(name)s`.
pub fn with_printf_verbs(text: &Src) -> Src {
    with_markers(text, |rest| {
        let verb_at = match rest {
            [b'%', b'%', ..] => return Some((2, Some("%"))),
            [b'%', b'(' | b'[', ..] => {
                rest.iter()
                    .take(LONGEST_MARKER)
                    .position(|byte| b")]".contains(byte))?
                    + 1
            }
            [b'%', ..] => 1,
            _ => return None,
        };
        b"sdvtq"
            .contains(rest.get(verb_at)?)
            .then_some((verb_at + 1, None))
    })
}

pub fn with_holes_for(text: &Src, word: &str) -> Src {
    with_markers(text, |rest| {
        (!word.is_empty() && rest.starts_with(word.as_bytes())).then_some((word.len(), None))
    })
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
