//! What files hold. A text is kept as the steps that made it, and worked out only when it is asked for.

use crate::boot::model::Content;
use crate::source::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};

/// What each step of a text's making costs, in bytes of the budget, so that asking often for a long one comes to an end.
const COST_OF_A_PIECE: usize = 64;
const COST_OF_A_PATTERN: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Text(usize);

#[derive(Default)]
pub struct Texts(Vec<Piece>);

struct Piece {
    before: Before,
    content: Content,
    span: Span,
}

#[derive(Clone, Copy)]
pub enum Before {
    Nothing,
    Text(Text),
    /// Whole lines that are not known, as in a file of the image's.
    OtherLines,
}

impl Texts {
    pub fn add(&mut self, before: Before, content: &Content, span: &Span) -> Text {
        self.0.push(Piece {
            before,
            content: content.clone(),
            span: span.clone(),
        });
        Text(self.0.len() - 1)
    }

    /// With a hole for each stretch that is not known.
    pub fn read(&self, text: Text, budget: &mut Budget) -> Option<Src> {
        let mut pieces = vec![&self.0[text.0]];
        while let Before::Text(Text(earlier)) = pieces.last()?.before {
            budget.spend_bytes(COST_OF_A_PIECE).ok()?;
            pieces.push(&self.0[earlier]);
        }
        let first = pieces.last()?;
        let mut parts = Vec::new();
        if let Before::OtherLines = first.before {
            parts.push(unknown(&first.span, "\n"));
        }
        for piece in pieces.iter().rev() {
            let part = match &piece.content {
                Content::Nothing => continue,
                Content::Edited(script) => {
                    let (script, old) = (
                        script.as_ref()?,
                        joined(std::mem::take(&mut parts), &piece.span),
                    );
                    budget
                        .spend_bytes(script.len() * (COST_OF_A_PATTERN + old.len()))
                        .ok()?;
                    script.apply(&old, old.len() + COST_OF_A_PATTERN)?
                }
                content => content
                    .text(budget)
                    .unwrap_or_else(|| unknown(&piece.span, "")),
            };
            budget.spend_bytes(part.len()).ok()?;
            parts.push(part);
        }
        Some(joined(parts, &first.span))
    }
}

fn unknown(span: &Span, end: &str) -> Src {
    let mut builder = TextBuilder::new(span, Quoting::Bare);
    builder.hole("value_", span);
    builder.escape(end, span);
    builder.finish()
}

fn joined(mut parts: Vec<Src>, span: &Span) -> Src {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let mut builder = TextBuilder::new(span, Quoting::Bare);
    parts.iter().for_each(|part| builder.copy(&part.whole()));
    builder.finish()
}
