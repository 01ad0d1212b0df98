//! The values of a payload that output must hide whole.

use std::collections::{BTreeMap, HashSet};

use super::kind::Kind;
use super::layer::{Embedded, Layer, Purpose};
use crate::source::{Source, Span, SpanId};
use crate::syntax::secret::{self, Mask, Secrets};

/// No snippet shows more of a line than this.
const SHOWN_BYTES: usize = 200;

pub fn mask_of(roots: &[&Layer], secrets: Secrets) -> Mask {
    if secrets == Secrets::Shown {
        return Mask::new(secrets, HashSet::new(), &[]);
    }
    let values = roots.iter().flat_map(|root| root.secret_values());
    let sensitive = roots.iter().flat_map(|root| root.sensitive_texts());
    Mask::new(secrets, values.collect(), &Vec::from_iter(sensitive))
}

/// The other values on the lines where a payload starts and ends. Tools print a whole document on one.
fn neighbours(payload: &Layer) -> Vec<Span> {
    let Some(value) = payload.raw().origin.parent().map(Span::written) else {
        return Vec::new();
    };
    if !matches!(
        value.bytes(),
        [b'"', .., b'"'] | [b'\'', .., b'\''] | [b'{', .., b'}'] | [b'[', .., b']']
    ) {
        return Vec::new();
    }
    let (source, bytes) = (&value.source, value.source.bytes());
    let before = source
        .line_at(value.start())
        .start
        .max(value.start().saturating_sub(SHOWN_BYTES))..value.start();
    let after = value.end()
        ..source
            .line_at(value.end())
            .end
            .min(value.end() + SHOWN_BYTES)
            .max(value.end());
    let own_key =
        memchr::memrchr(b',', &bytes[before.clone()]).map(|at| before.start..before.start + at);
    let has_next = bytes[after.clone()].iter().any(u8::is_ascii_alphanumeric)
        && bytes[after.clone()].contains(&b',');
    let ranges = own_key.into_iter().chain(has_next.then_some(after));
    ranges.map(|range| source.span(range)).collect()
}

impl Layer {
    /// Those that its host marks, and all that is decoded from them.
    fn sensitive_texts(&self) -> Vec<Span> {
        let mut texts = self.label.sensitive.clone();
        if texts.is_empty() {
            return texts;
        }
        let places = texts.iter().map(Span::written);
        let ends: BTreeMap<_, _> = places
            .map(|place| ((place.source.id(), place.start()), place.end()))
            .collect();
        let is_marked = |place: &Span| {
            let source = place.source.id();
            let mut earlier = ends.range((source, 0)..=(source, place.start()));
            earlier
                .next_back()
                .is_some_and(|(_, &end)| place.end() <= end)
        };
        for layer in self.all() {
            let own = layer.children().is_empty().then_some(&layer.source);
            let contents = layer.files().iter().map(|file| &file.content).chain(own);
            texts.extend(
                contents
                    .map(Source::whole)
                    .filter(|text| matches!(&text.trail()[..], [place, _, ..] if is_marked(place))),
            );
        }
        texts
    }

    /// The places that a snippet must hide, beyond those that its own text gives away.
    pub fn secret_spans(&self) -> Vec<Span> {
        // A value that was given from outside has only its placeholder in the file.
        let is_written = |span: &&Span| {
            span.written().range().len() >= span.range().len()
                && !span.written().bytes().starts_with(b"${")
        };
        let mut spans = Vec::from_iter(self.label.sensitive.iter().filter(is_written).cloned());
        if self.kind() == Kind::Wrapper {
            spans.extend(self.children().iter().flat_map(neighbours));
        }
        for layer in self.all() {
            let placed = layer
                .documents()
                .iter()
                .flat_map(|document| secret::hidden_by_place(&document.root));
            spans.extend(placed.map(|node| node.span.clone()));
            // Generated text holds nothing but its files, each of which would be hidden whole for its base64.
            let own =
                (layer.children().is_empty() && !layer.label.is_generated).then_some(&layer.source);
            for text in layer.files().iter().map(|file| &file.content).chain(own) {
                spans.extend(
                    secret::hidden_ranges(text.bytes())
                        .into_iter()
                        .map(|range| text.span(range)),
                );
            }
            let secret = layer.secret_files();
            spans.extend(secret.flat_map(|file| [file.holder.clone(), file.content.whole()]));
        }
        spans
    }

    /// The values that are secret as a whole: by their key, or as the content of a secret file.
    fn secret_values(&self) -> HashSet<SpanId> {
        let mut hidden = HashSet::new();
        for layer in self.all() {
            let placed = layer
                .documents()
                .iter()
                .flat_map(|document| secret::hidden_by_place(&document.root));
            hidden.extend(placed.map(|node| node.span.id()));
            let keys = layer.secret_files();
            hidden.extend(keys.map(|file| file.holder.id()));
        }
        hidden
    }

    /// By their names on the guest, or by those of the local files that they are read from.
    fn secret_files(&self) -> impl Iterator<Item = &Embedded> {
        let names = self
            .documents()
            .iter()
            .flat_map(|document| secret::local_files(&document.root));
        let locals: HashSet<SpanId> = names.map(|name| name.span.id()).collect();
        self.files()
            .iter()
            .filter(move |file| file.is_secret() || locals.contains(&file.holder.id()))
    }

    /// The values that hold a secret in a form that masking text would miss. Butane's files become data URLs.
    pub fn encoded_secrets(&self, mask: &Mask) -> Vec<SpanId> {
        let mut hidden = Vec::new();
        for layer in self.all() {
            for file in layer.files() {
                let is_encoded = layer.kind() == Kind::Butane || !file.content.is_built();
                if is_encoded && !mask.ranges(file.content.bytes(), Vec::new()).is_empty() {
                    hidden.push(file.holder.id());
                }
            }
        }
        hidden
    }
}

impl Embedded {
    fn is_secret(&self) -> bool {
        self.purpose == Purpose::VolumeKey
            || (secret::is_secret_file(&self.name) && !self.content.bytes().starts_with(b"#!"))
    }
}
