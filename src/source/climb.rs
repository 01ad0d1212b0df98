//! From a span in built or decoded text, back to what the author wrote.

use std::rc::Rc;

use super::{Origin, Piece, PieceKind, Span};

impl Span {
    /// The same text one source further out. Inside any piece that is not a copy, it widens to that whole piece.
    pub fn in_parent(&self) -> Span {
        let Origin::Built { within, pieces, .. } = &self.source.origin else {
            return self.clone();
        };
        let Some(first) = self.first_piece(pieces) else {
            return within.source.span(within.start()..within.start());
        };
        let start = first.start_of(self.start());
        let end = match piece_at(pieces, self.end().saturating_sub(1)) {
            _ if self.range().is_empty() => first.end_of(self.end()),
            Some(last) if Rc::ptr_eq(&last.from.source, &first.from.source) => {
                last.end_of(self.end())
            }
            // The rest comes from another file.
            _ => first.from.end(),
        };
        let source = &first.from.source;
        // The line break that ends a block stands just behind the block's own span.
        let is_inside = Rc::ptr_eq(source, &within.source)
            && !within.range().is_empty()
            && (within.start()..=within.end()).contains(&start);
        let end = if is_inside {
            end.min(within.end())
        } else {
            end
        };
        source.span(start..end.max(start))
    }

    /// The same text in the nearest source that is an input or the result of a decoding.
    pub fn written(&self) -> Span {
        let mut span = self.clone();
        while let Origin::Built { .. } = span.source.origin {
            span = span.in_parent();
        }
        span
    }

    /// Where a template put in the value of several lines that it stands in, if it is past that value's first line and left
    /// of that place.
    pub fn unindented_insertion(&self) -> Option<Span> {
        let Origin::Built { within, pieces, .. } = &self.source.origin else {
            return None;
        };
        let is_own =
            |piece: &Piece| piece.from.written().source.id() == within.written().source.id();
        let earlier =
            &pieces[..pieces.partition_point(|piece| piece.start as usize <= self.start())];
        let Some(own) = earlier
            .iter()
            .rposition(is_own)
            .filter(|own| own + 1 < earlier.len())
        else {
            return self.in_parent().unindented_insertion();
        };
        let start = earlier[own + 1].start as usize;
        let ((first_line, column), (line, own_column)) =
            (self.source.position(start), self.position());
        let template = earlier[own].from.written();
        let marker = template
            .source
            .span(template.end()..template.line().end().max(template.end()));
        // A reader may blame the line before the one that it stumbles on.
        let next = self.source.span(self.line().end() + 1..self.source.len());
        let is_next_flush = next.in_parent().source.id() == self.in_parent().source.id()
            && next
                .bytes()
                .first()
                .is_some_and(|byte| !byte.is_ascii_whitespace())
            && self.in_parent().line().end() + 1 < self.in_parent().source.len();
        let is_too_far_left = (first_line < line && own_column < column)
            || (first_line == line && column > 1 && is_next_flush);
        (is_too_far_left && marker.bytes().starts_with(b"${")).then_some(marker)
    }

    /// Its text, with the placeholder that the author wrote in place of each stand-in.
    pub fn with_placeholders(&self) -> String {
        let mut text = String::new();
        let mut from = self.start();
        for hole in self.source.holes().words_in(self.range()) {
            text += &self.source.span(from..hole.start).text();
            text += &self.source.span(hole.clone()).written().text();
            from = hole.end;
        }
        text + &self.source.span(from..self.end()).text()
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

    /// What to put where in the input, for this span to read `text`. There is no such edit unless
    /// the span lies in one copied piece all the way out, and nothing else uses its text.
    pub fn edit_in_input(&self, text: &str) -> Option<(Span, String)> {
        if self.is_read_only() {
            return None;
        }
        let (within, pieces, quoting) = match &self.source.origin {
            Origin::Input(_) => return Some((self.clone(), text.to_owned())),
            Origin::Decoded { .. } => return None,
            Origin::Built {
                within,
                pieces,
                quoting,
            } => (within, pieces, quoting),
        };
        let piece = self
            .copied_piece(pieces)
            .filter(|piece| !piece.is_borrowed(within))?;
        piece.part(self).edit_in_input(&quoting.spell(text)?)
    }

    /// Whether a new line beside it in the input is a new line here too.
    pub fn keeps_lines(&self) -> bool {
        let Origin::Built {
            pieces, quoting, ..
        } = &self.source.origin
        else {
            return true;
        };
        quoting.keeps_lines()
            && self
                .copied_piece(pieces)
                .is_some_and(|piece| piece.part(self).keeps_lines())
    }

    /// The copy that it lies in. An empty span may also stand at the end of one.
    fn copied_piece<'a>(&self, pieces: &'a [Piece]) -> Option<&'a Piece> {
        let before = self
            .start()
            .checked_sub(1)
            .and_then(|at| piece_at(pieces, at));
        let holds_it = |piece: &&Piece| {
            piece.kind == PieceKind::Copied
                && self.end() <= piece.start as usize + piece.from.range().len()
        };
        self.first_piece(pieces)
            .into_iter()
            .chain(before)
            .find(holds_it)
    }

    /// An empty span where lines are missing belongs to the marker that stands for them.
    fn first_piece<'a>(&self, pieces: &'a [Piece]) -> Option<&'a Piece> {
        let at = self.start();
        if self.range().is_empty()
            && let Some(next) =
                pieces.get(pieces.partition_point(|piece| (piece.start as usize) < at))
            && next.start as usize == at
        {
            return Some(next);
        }
        piece_at(pieces, at)
    }
}

fn piece_at(pieces: &[Piece], offset: usize) -> Option<&Piece> {
    pieces[..pieces.partition_point(|piece| piece.start as usize <= offset)].last()
}

impl Piece {
    /// Whether it is a value from elsewhere, such as a variable's, which may have other uses. A whole document is the
    /// same document wherever it is used.
    fn is_borrowed(&self, within: &Span) -> bool {
        let lies_in = |inner: &Span, outer: &Span| {
            Rc::ptr_eq(&inner.source, &outer.source)
                && (outer.start()..=outer.end()).contains(&inner.start())
        };
        if Rc::ptr_eq(&self.from.source, &within.source) {
            return false;
        }
        let text = self.from.source.bytes().trim_ascii();
        let is_file = matches!(self.from.source.origin, Origin::Input(_));
        let has_header = [&b"#"[..], b"MIME-Version", b"Content-Type", b"variant:"]
            .iter()
            .any(|start| text.starts_with(start));
        if text.contains(&b'\n') && (is_file || has_header) {
            return false;
        }
        let mut homes = std::iter::successors(Some(&self.from), |span| span.source.origin.parent());
        !homes.any(|home| lies_in(home, within))
    }

    /// What a span inside this copy was copied from.
    fn part(&self, span: &Span) -> Span {
        self.from
            .source
            .span(self.start_of(span.start())..self.end_of(span.end()))
    }

    fn start_of(&self, offset: usize) -> usize {
        match self.kind {
            PieceKind::Copied => self.from.start() + offset - self.start as usize,
            _ => self.from.start(),
        }
    }

    fn end_of(&self, offset: usize) -> usize {
        match self.kind {
            PieceKind::Copied => self.start_of(offset),
            _ => self.from.end(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::source::{Quoting, Source, Span, TextBuilder};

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

    #[test]
    fn each_piece_leads_to_its_own_file_and_only_a_copy_can_be_edited() {
        let main = Source::input("main", r#""ab\n${x}""#);
        let other = Source::input("other", "cd");
        let mut builder = TextBuilder::new(&main.whole(), Quoting::DoubleQuoted);
        builder.copy(&main.span(1..3));
        builder.escape("\n", &main.span(3..5));
        builder.hole("value", &main.span(5..9));
        builder.copy(&other.whole());
        let text = builder.finish();
        assert_eq!(text.text(), Some("ab\nvaluecd"));

        for (range, file, written) in [
            (1..2, "main", "b"),
            (1..3, "main", r"b\n"),
            (4..5, "main", "${x}"),
            (8..10, "other", "cd"),
        ] {
            let span = text.span(range).written();
            assert_eq!((span.source.file(), span.text().as_ref()), (file, written));
        }
        let edit = |range| {
            text.span(range)
                .edit_in_input("\"")
                .map(|(span, text)| (span.range(), text))
        };
        assert_eq!(edit(0..2), Some((1..3, r#"\""#.into())));
        assert_eq!([edit(1..3), edit(4..5)], [None, None]);
        assert!(text.span(2..6).to_source().span(1..2).touches_hole());
        assert!(!text.span(0..3).touches_hole());
    }
}
