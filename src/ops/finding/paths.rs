//! Which document a span stands in, and the keys that lead to it there.

use std::collections::HashMap;

use crate::payload::Layer;
use crate::source::{SourceId, Span};
use crate::syntax::doc::{Node, path_to};

pub struct Documents<'a>(HashMap<SourceId, &'a Node>);

impl<'a> Documents<'a> {
    pub fn of(roots: &[&'a Layer]) -> Self {
        let mut by_source = HashMap::new();
        for layer in roots.iter().flat_map(|root| root.all()) {
            for document in layer.documents() {
                by_source
                    .entry(document.root.span.source.id())
                    .or_insert(&document.root);
            }
        }
        Self(by_source)
    }

    /// Such as `write_files.0.path`, in the nearest document around `span`; empty if there is none.
    pub fn path(&self, span: &Span) -> String {
        let outwards = std::iter::successors(Some(span), |span| span.source.origin.parent());
        for span in outwards {
            if let Some(root) = self.0.get(&span.source.id()) {
                return path_to(root, span);
            }
        }
        String::new()
    }
}
