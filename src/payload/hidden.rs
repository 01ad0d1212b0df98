//! The values of a payload that output must hide whole.

use std::collections::HashSet;

use super::kind::Kind;
use super::layer::{Layer, Purpose};
use crate::secret;
use crate::source::SpanId;

impl Layer {
    /// The values that are secret as a whole: by their key, or as a volume's key file.
    pub fn secret_values(&self) -> HashSet<SpanId> {
        let mut hidden = HashSet::new();
        for layer in self.all() {
            let mut placed = Vec::new();
            for document in layer.documents() {
                secret::by_place(&document.root, &mut placed);
            }
            hidden.extend(placed.iter().map(|(node, _)| node.span.id()));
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
                if is_encoded && !secret::find(file.content.bytes()).is_empty() {
                    hidden.push(file.holder.id());
                }
            }
        }
        hidden
    }
}
