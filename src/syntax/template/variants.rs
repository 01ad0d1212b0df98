//! Which variants of the templates in a payload hold a given piece of text.

use std::collections::HashMap;

use super::Template;
use crate::source::{SourceId, Span};

/// Variant `n` of a payload has variant `n` of each template, or the first of one that has fewer.
#[derive(Default)]
pub struct Variants<'a> {
    by_text: HashMap<SourceId, &'a Template>,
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
            variants
                .by_text
                .extend(template.variants.iter().map(|text| (text.id(), template)));
        }
        variants
    }

    pub fn count(&self) -> usize {
        self.count.max(1)
    }

    /// Whether `span` stands in a block that a template may leave out.
    pub fn is_conditional(&self, span: &Span) -> bool {
        let Some((template, written)) = self.locate(span) else {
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
        let Some((template, written)) = self.locate(span) else {
            return true;
        };
        template
            .variant(variant)
            .is_some_and(|text| text.is_built_from(written.start()))
    }

    /// The template that `span` comes from, and its place in that template as written.
    fn locate(&self, span: &Span) -> Option<(&'a Template, Span)> {
        if self.by_text.is_empty() {
            return None;
        }
        let mut span = span.clone();
        loop {
            if let Some(template) = self.by_text.get(&span.source.id()) {
                return Some((template, span.in_parent()));
            }
            span = if span.source.is_built() {
                span.in_parent()
            } else {
                span.source.origin.parent()?.clone()
            };
        }
    }
}
