//! The values of a payload that output must hide whole.

use std::collections::HashSet;

use super::kind::Kind;
use super::layer::{Layer, Purpose};
use crate::secret;
use crate::source::{Span, SpanId};

impl Layer {
    /// The places that a snippet must hide, beyond those that its own text gives away.
    pub fn secret_spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for layer in self.all() {
            let placed = layer
                .documents()
                .iter()
                .flat_map(|document| secret::hidden_by_place(&document.root));
            spans.extend(placed.map(|node| node.span.clone()));
            let own = layer.children().is_empty().then_some(&layer.source);
            for text in layer.files().iter().map(|file| &file.content).chain(own) {
                spans.extend(
                    secret::hidden_ranges(text.bytes())
                        .into_iter()
                        .map(|range| text.span(range)),
                );
            }
            spans.extend(
                layer
                    .files()
                    .iter()
                    .filter(|file| file.purpose == Purpose::VolumeKey)
                    .map(|file| file.holder.clone()),
            );
        }
        spans
    }

    /// The values that are secret as a whole: by their key, or as a volume's key file.
    pub fn secret_values(&self) -> HashSet<SpanId> {
        let mut hidden = HashSet::new();
        for layer in self.all() {
            let placed = layer
                .documents()
                .iter()
                .flat_map(|document| secret::hidden_by_place(&document.root));
            hidden.extend(placed.map(|node| node.span.id()));
            let keys = layer
                .files()
                .iter()
                .filter(|file| file.purpose == Purpose::VolumeKey);
            hidden.extend(keys.map(|file| file.holder.id()));
        }
        hidden
    }

    /// The values that hold a secret in a form that masking text would miss. Butane's files become data URLs.
    pub fn encoded_secrets(&self) -> Vec<SpanId> {
        let mut hidden = Vec::new();
        for layer in self.all() {
            for file in layer.files() {
                let is_encoded = layer.kind() == Kind::Butane || !file.content.is_built();
                if is_encoded && !secret::hidden_ranges(file.content.bytes()).is_empty() {
                    hidden.push(file.holder.id());
                }
            }
        }
        hidden
    }
}
