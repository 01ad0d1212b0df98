//! Strings, heredocs and template files.

use super::{ErrorRisk, Evaluator, Scope};
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::unicode;
use crate::discover::terraform::value::{Data, Value};
use crate::discover::text;
use crate::source::Span;
use crate::syntax::template::terraform::{Element, Form};

impl Evaluator<'_, '_> {
    pub fn quoted(&mut self, span: &Span, scope: &Scope) -> Outcome<Data> {
        let end = span.range().len().checked_sub(1).ok_or(Stop::Unknown)?;
        self.template(&span.part(1..end), Form::Quoted, scope)
            .or(Err(Stop::Unknown))
    }

    pub fn heredoc(&mut self, span: &Span, scope: &Scope) -> Outcome<Data> {
        let written = span.bytes().trim_ascii_end();
        let breaks = memchr::memchr(b'\n', written).zip(memchr::memrchr(b'\n', written));
        let (first, last) = breaks.ok_or(Stop::Unknown)?;
        let form = if written.starts_with(b"<<-") {
            Form::Indented
        } else {
            Form::Lines
        };
        self.template(&span.part(first + 1..last + 1), form, scope)
            .or(Err(Stop::Unknown))
    }

    /// The error is a marker that cannot be read.
    pub fn template(&mut self, text: &Span, form: Form, scope: &Scope) -> Result<Data, Span> {
        let elements = self.modules.template(text, form)?;
        if let [Element::Value(inside, marker)] = &elements[..] {
            return Ok(self
                .inline(inside, scope)
                .ok_or_else(|| marker.clone())?
                .data);
        }
        let mut pieces = Vec::new();
        self.render(&elements, scope, &mut pieces)?;
        let whole = text::joined(text, pieces, &mut self.context.budget);
        Ok(Data::Text(unicode::normalized(whole)))
    }

    fn inline(&mut self, written: &Span, scope: &Scope) -> Option<Value> {
        let parsed = self.modules.expression(written)?;
        let (source, expression) = &*parsed;
        Some(self.native(source, expression, scope).data.at(written))
    }

    fn hole(&mut self, stop: Stop, marker: &Span) -> Span {
        self.raise_risk(stop);
        text::unknown(marker).whole()
    }

    fn render(
        &mut self,
        elements: &[Element],
        scope: &Scope,
        pieces: &mut Vec<Span>,
    ) -> Result<(), Span> {
        for element in elements {
            match element {
                Element::Literal(text) => {
                    self.context
                        .budget
                        .spend_values(1)
                        .map_err(|_| text.clone())?;
                    pieces.push(text.clone())
                }
                Element::Value(inside, marker) => {
                    let value = self.inline(inside, scope).ok_or_else(|| marker.clone())?;
                    if value.is_unknown() || value.has_holes() {
                        self.raise_risk(ErrorRisk::MayFail);
                    }
                    pieces.push(match value.data.at(marker).to_text() {
                        Ok(text) => text.whole(),
                        Err(stop) => self.hole(stop, marker),
                    });
                }
                Element::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let (value, risk) = self.attempt(|this| this.inline(condition, scope));
                    let value = value.ok_or_else(|| condition.clone())?;
                    let holds = match risk {
                        ErrorRisk::Fails => Err(Stop::Fails),
                        ErrorRisk::Undecided => Err(Stop::Undecided),
                        _ => match value.to_bool() {
                            Ok(holds) => Ok(self.perhaps_awake(condition, holds)),
                            Err(_) => self.holds(&value),
                        },
                    };
                    self.raise_risk(risk);
                    match holds {
                        Ok(holds) => {
                            self.render(if holds { then } else { otherwise }, scope, pieces)?
                        }
                        Err(stop) => pieces.push(self.hole(stop, condition)),
                    }
                }
                Element::For {
                    names,
                    collection,
                    body,
                } => {
                    let collection = self
                        .inline(collection, scope)
                        .ok_or_else(|| collection.clone())?;
                    self.render_loop(names, &collection, body, scope, pieces)?;
                }
            }
        }
        Ok(())
    }

    fn render_loop(
        &mut self,
        names: &[String],
        collection: &Value,
        body: &[Element],
        scope: &Scope,
        pieces: &mut Vec<Span>,
    ) -> Result<(), Span> {
        let pairs = match collection.pairs() {
            Ok(pairs) if pairs.is_empty() && self.wakes_loop() => {
                return self.render_unknown_loop(names, collection, body, scope, pieces);
            }
            Ok(pairs) => pairs,
            Err(Stop::Unknown) => {
                return self.render_unknown_loop(names, collection, body, scope, pieces);
            }
            Err(stop) => {
                pieces.push(self.hole(stop, &collection.span));
                return Ok(());
            }
        };
        for pair in pairs {
            self.context
                .budget
                .spend_values(1)
                .map_err(|_| collection.span.clone())?;
            self.render(body, &scope.with(names, pair), pieces)?;
        }
        Ok(())
    }

    /// A collection that is not known is gone through once.
    fn render_unknown_loop(
        &mut self,
        names: &[String],
        collection: &Value,
        body: &[Element],
        scope: &Scope,
        pieces: &mut Vec<Span>,
    ) -> Result<(), Span> {
        let start = pieces.len();
        let inner = scope.with(names, collection.any_pair());
        self.for_any_member(|this| this.render(body, &inner, pieces))?;
        // Without a hole, the text would pass for the real one.
        if !pieces[start..].iter().any(Span::touches_hole) {
            let once = text::joined(
                &collection.span,
                pieces.drain(start..),
                &mut self.context.budget,
            );
            pieces.push(text::repeated(&once, &collection.span).whole());
        }
        Ok(())
    }
}
