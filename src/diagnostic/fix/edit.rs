//! One edit, and its way out to the author's file.

use crate::source::Span;

#[derive(Debug, Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
    place: Place,
}

/// Where the text goes. Lines take their indentation and their ends from the author's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Instead,
    LinesBefore,
    LinesAfter,
    /// The span's line goes, with its end.
    WholeLine,
}

impl Edit {
    pub(super) fn new(place: Place, span: &Span, text: String) -> Self {
        Self {
            span: span.clone(),
            text,
            place,
        }
    }

    /// The plain replacement that this comes to in the input.
    pub(super) fn in_input(&self) -> Option<Self> {
        let (span, text) = match self.place {
            Place::Instead => self.span.edit_in_input(&self.text)?,
            Place::LinesBefore => {
                let (span, line_break) = self.line_in_input()?;
                (span, self.text.replace('\n', &line_break) + &line_break)
            }
            Place::LinesAfter => {
                let (span, line_break) =
                    self.line_in_input().filter(|(span, _)| ends_line(span))?;
                (
                    span.after(),
                    format!("\n{}", self.text).replace('\n', &line_break),
                )
            }
            Place::WholeLine => {
                let (span, _) = self.line_in_input().filter(|(span, _)| ends_line(span))?;
                let end = span.line().end() + line_end(&span).len();
                (span.source.span(span.line().start()..end), String::new())
            }
        };
        Some(Self::new(Place::Instead, &span, text))
    }

    /// The span in the input, and what starts a new line in its column there. Only indentation may stand before it.
    fn line_in_input(&self) -> Option<(Span, String)> {
        if !self.span.keeps_lines() {
            return None;
        }
        let (span, _) = self.span.edit_in_input("")?;
        let margin = span.source.span(span.line().start()..span.start());
        let is_indentation = margin.bytes().iter().all(|byte| b" \t-".contains(byte));
        let line_break = line_end(&span).to_owned() + &margin.text().replace('-', " ");
        is_indentation.then_some((span, line_break))
    }
}

fn ends_line(span: &Span) -> bool {
    span.end() == span.line().end()
}

fn line_end(span: &Span) -> &'static str {
    match span.source.bytes().get(span.line().end()) {
        Some(b'\r') => "\r\n",
        _ => "\n",
    }
}
