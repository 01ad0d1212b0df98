//! Which variants of the templates in a payload hold a given piece of text.

use std::collections::HashMap;

use super::Template;
use crate::diagnostic::{Agreement, Report};
use crate::source::{SourceId, Span};

/// Variant `n` of a payload has variant `n` of each template, or the first of one that has fewer.
#[derive(Default)]
pub struct Variants<'a> {
    by_text: HashMap<SourceId, (&'a Template, usize)>,
    count: usize,
}

impl<'a> Variants<'a> {
    pub fn of(templates: impl IntoIterator<Item = &'a Template>) -> Self {
        let mut variants = Self::default();
        for template in templates
            .into_iter()
            .filter(|template| template.has_branches())
        {
            variants.count = variants.count.max(template.variants.len());
            for (number, variant) in template.variants.iter().enumerate() {
                variants
                    .by_text
                    .insert(variant.text.id(), (template, number));
            }
        }
        variants
    }

    pub fn count(&self) -> usize {
        self.count.max(1)
    }

    /// Whether `span` stands in a block that a template may leave out.
    pub fn is_conditional(&self, span: &Span) -> bool {
        let Some((template, _, written)) = self.locate(span) else {
            return false;
        };
        let before = template
            .blocks
            .partition_point(|block| block.start() <= written.start());
        template.blocks[..before]
            .last()
            .is_some_and(|block| written.start() < block.end())
    }

    /// Whether the text at `span` is part of the given variant too.
    pub fn is_in(&self, variant: usize, span: &Span) -> bool {
        let Some((template, _, written)) = self.locate(span) else {
            return true;
        };
        template
            .variant(variant)
            .is_some_and(|text| text.is_built_from(written.start()))
    }

    /// Of what rules have found in the documents of all variants, keeps what the variants agree on.
    pub fn vote(&self, report: &mut Report) {
        if self.count() == 1 || report.is_empty() {
            return;
        }
        let mut by_variant = vec![Vec::new(); self.count()];
        for found in report.diagnostics() {
            if let Some((_, number, _)) = self.locate(&found.span) {
                by_variant[number].push(found);
            }
        }
        let agreement = Agreement::of_claims(by_variant);
        report.retain(|found| {
            self.locate(&found.span)
                .is_none_or(|(template, number, _)| {
                    template.variants[number].is_certain
                        || agreement.holds(found, |other| self.is_in(other, &found.span))
                })
        });
    }

    /// The template and the variant that `span` comes from, and its place in that template as written.
    fn locate(&self, span: &Span) -> Option<(&'a Template, usize, Span)> {
        if self.by_text.is_empty() {
            return None;
        }
        let mut span = span.clone();
        loop {
            if let Some(&(template, number)) = self.by_text.get(&span.source.id()) {
                return Some((template, number, span.in_parent()));
            }
            span = if span.source.is_built() {
                span.in_parent()
            } else {
                span.source.origin.parent()?.clone()
            };
        }
    }
}
