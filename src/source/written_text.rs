//! Which of the author's text went into a built one.

use std::collections::HashMap;
use std::ops::Range;

use super::{Origin, PieceKind, SourceId, Span};

/// Ranges of inputs and decodings, in order and without overlaps.
pub struct WrittenText(HashMap<SourceId, Vec<Range<usize>>>);

impl WrittenText {
    pub fn of(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut by_source: HashMap<_, Vec<_>> = HashMap::new();
        for piece in spans.into_iter().flat_map(written_pieces) {
            by_source
                .entry(piece.source.id())
                .or_default()
                .push(piece.range());
        }
        for ranges in by_source.values_mut() {
            ranges.sort_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let touches = next.start <= kept.end;
                if touches {
                    kept.end = kept.end.max(next.end);
                }
                touches
            });
        }
        Self(by_source)
    }

    /// Whether all that `span` was built from is here.
    pub fn includes(&self, span: &Span) -> bool {
        written_pieces(span.clone()).iter().all(|piece| {
            let ranges = self
                .0
                .get(&piece.source.id())
                .map_or(&[][..], Vec::as_slice);
            let earlier = &ranges[..ranges.partition_point(|range| range.start <= piece.start())];
            earlier.last().is_some_and(|range| piece.end() <= range.end)
        })
    }
}

/// The pieces of the inputs that a span was built from. Decoded text counts as its encoding.
fn written_pieces(span: Span) -> Vec<Span> {
    let (mut written, mut waiting) = (Vec::new(), vec![span]);
    while let Some(span) = waiting.pop() {
        let pieces = match &span.source.origin {
            Origin::Input(_) => {
                written.push(span);
                continue;
            }
            Origin::Decoded { parent, .. } => {
                waiting.push(parent.clone());
                continue;
            }
            Origin::Built { .. } if span.range().is_empty() => {
                waiting.push(span.in_parent());
                continue;
            }
            Origin::Built { pieces, .. } => pieces,
        };
        let first = pieces
            .partition_point(|piece| piece.start as usize <= span.start())
            .saturating_sub(1);
        for piece in pieces[first..]
            .iter()
            .take_while(|piece| (piece.start as usize) < span.end())
        {
            let start = piece.start as usize;
            let within = span.start().saturating_sub(start)
                ..(span.end() - start).min(piece.from.range().len());
            waiting.push(match piece.kind {
                PieceKind::Copied => piece.from.part(within),
                _ => piece.from.clone(),
            });
        }
    }
    written
}
