//! The piece of a line that a finding shows: bounded, printable, and without secrets.

use std::collections::HashMap;
use std::ops::Range;

use crate::diagnostic::wording::printable;
use crate::source::limits::INPUT_BYTES;
use crate::source::{SourceId, Span, Src};
use crate::syntax::codec::base64;
use crate::syntax::secret::{MASK, Mask};

/// Bytes shown before the span, and at most of the span and what follows it.
const BEFORE: usize = 60;
const AFTER: usize = 100;
/// A run of base64 this long may hide a secret that no check could decode.
const LONG_RUN: usize = 44;
/// No message quotes more secrets than this.
const MOST_QUOTED: usize = 8;

#[derive(Debug, Clone)]
pub struct Excerpt {
    pub text: String,
    pub highlight: Range<usize>,
}

pub struct Excerpts {
    pub mask: Mask,
    /// For each source, the ranges that only their place shows to be secret.
    found: HashMap<SourceId, Vec<Range<usize>>>,
    complete: HashMap<SourceId, Vec<Range<usize>>>,
}

impl Excerpts {
    /// A secret inside encoded data also hides its container.
    pub fn new(spans: &[Span], mask: Mask) -> Self {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for span in spans.iter().flat_map(Span::trail) {
            found
                .entry(span.source.id())
                .or_default()
                .push(span.range());
        }
        Self {
            mask,
            found,
            complete: HashMap::new(),
        }
    }

    /// They are in order, and do not overlap.
    pub fn hidden_ranges(&mut self, source: &Src) -> &[Range<usize>] {
        self.complete.entry(source.id()).or_insert_with(|| {
            // An input past the limit is refused at its first line, and quickly.
            let length = if source.len() > INPUT_BYTES {
                64 * AFTER
            } else {
                source.len()
            };
            let bytes = &source.bytes()[..length];
            let mut ranges = self.found.remove(&source.id()).unwrap_or_default();
            let mut start = 0;
            for run in bytes.split(|&byte| !base64::is_digit(byte)) {
                let is_random = run.len() >= LONG_RUN
                    && [u8::is_ascii_digit, u8::is_ascii_uppercase]
                        .iter()
                        .all(|class| run.iter().any(class));
                ranges.extend(is_random.then(|| start + 8..start + run.len()));
                start += run.len() + 1;
            }
            self.mask.ranges(bytes, ranges)
        })
    }

    /// The hidden text within `span`, which must be as written.
    pub fn hidden_in(&mut self, span: &Span) -> Vec<String> {
        let masks = self.hidden_ranges(&span.source);
        let touching = masks[masks.partition_point(|mask| mask.end <= span.start())..]
            .iter()
            .take_while(|mask| mask.start < span.end());
        touching
            .take(MOST_QUOTED)
            .map(|mask| {
                let start = mask.start.max(span.start().saturating_sub(AFTER));
                span.source
                    .span(start..mask.end.min(start + 4 * AFTER))
                    .text()
                    .into_owned()
            })
            .collect()
    }

    /// All of `span`, which must be as written.
    pub fn text(&mut self, span: &Span) -> String {
        let masks = self.hidden_ranges(&span.source);
        masked(span.source.bytes(), span.range(), masks, |text| text.into())
    }

    /// The first line of `span`, which must be as written.
    pub fn excerpt(&mut self, span: &Span) -> Excerpt {
        let (bytes, line) = (span.source.bytes(), span.source.line(span.position().0));
        let boundary = |at: usize| {
            (at..line.end)
                .take(4)
                .find(|&at| bytes[at] & 0xC0 != 0x80)
                .unwrap_or(at.saturating_add(4).min(line.end))
        };
        let start = span.start().min(line.end);
        let (from, to) = (
            boundary(line.start.max(start.saturating_sub(BEFORE))).min(start),
            boundary(line.end.min(start + AFTER)),
        );
        let end = boundary(span.end().clamp(start, to));
        let masks = self.hidden_ranges(&span.source);
        let piece = |range| masked(bytes, range, masks, printable);
        let before = if from > line.start { "…" } else { "" }.to_owned() + &piece(from..start);
        let within = piece(start..end);
        let after = piece(end..to.max(end)) + if to < line.end { "…" } else { "" };
        Excerpt {
            highlight: before.len()..before.len() + within.len(),
            text: before + &within + &after,
        }
    }
}

/// `spell` gives the text that is not hidden its form.
fn masked(
    bytes: &[u8],
    range: Range<usize>,
    masks: &[Range<usize>],
    spell: fn(&str) -> String,
) -> String {
    let (mut text, mut at) = (String::new(), range.start);
    let plain = |range: Range<usize>| spell(&String::from_utf8_lossy(&bytes[range]));
    for mask in masks[masks.partition_point(|mask| mask.end <= range.start)..]
        .iter()
        .take_while(|mask| mask.start < range.end)
    {
        text += &plain(at..mask.start.max(at));
        text += if range.is_empty() { "" } else { MASK };
        at = mask.end.min(range.end);
    }
    text + &plain(at..range.end)
}
