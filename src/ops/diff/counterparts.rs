//! A variable's name tells that its value is a secret. The other payload has its own value in the same place.

use std::collections::HashSet;

use crate::payload::Layer;
use crate::source::{Span, Src};
use crate::syntax::codec::text;

/// Each is held against every line of the other payload.
const MOST_PLACES: usize = 256;

/// Each text with the path of its file, or none for a part.
fn texts(root: &Layer) -> Vec<(Option<&str>, &Src)> {
    let mut texts = Vec::new();
    for layer in root.all() {
        texts.extend(
            layer
                .files()
                .iter()
                .map(|file| (Some(file.name.as_str()), &file.content)),
        );
        texts.extend((layer.children().is_empty()).then_some((None, &layer.source)));
    }
    texts
}

fn lines(source: &Src) -> impl Iterator<Item = (usize, &str)> {
    text::lines(source.text().unwrap_or_default())
}

/// What `other` has where `own` has a sensitive value: in a line that starts and ends the same.
pub fn of_secrets(own: &Layer, other: &Layer) -> Vec<Span> {
    let secrets = Vec::from_iter(own.label.sensitive.iter().map(Span::text));
    let secrets = Vec::from_iter(
        secrets
            .iter()
            .filter_map(|secret| secret.lines().find(|line| !line.is_empty())),
    );
    if secrets.is_empty() {
        return Vec::new();
    }
    let (mut places, mut known) = (Vec::new(), HashSet::new());
    for (file, source) in texts(own) {
        for (_, line) in lines(source).filter(|(_, line)| known.insert(line.trim())) {
            let around = secrets
                .iter()
                .filter_map(|secret| line.trim().split_once(secret));
            places.extend(around.map(|(before, after)| (file, before, after)));
        }
    }
    places.truncate(MOST_PLACES);
    let mut found = Vec::new();
    for (name, source) in texts(other) {
        for (start, line) in lines(source).filter(|(_, line)| !known.contains(line.trim())) {
            let start = start + line.len() - line.trim_start().len();
            // A value that is alone on its line could be any new line of its file.
            let here = places
                .iter()
                .filter(|(file, before, _)| !before.is_empty() || *file == name);
            found.extend(here.filter_map(|(_, before, after)| {
                let rest = line.trim().strip_prefix(before)?;
                let length = rest.strip_suffix(after).unwrap_or(rest).len();
                Some(source.span(start + before.len()..start + before.len() + length))
            }));
        }
    }
    found
}
