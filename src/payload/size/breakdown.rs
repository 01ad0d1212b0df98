//! Where the bytes go.

use crate::payload::{self, Carrier, Delivered, Layer};
use crate::syntax::codec::gzip;

#[derive(Debug, Clone)]
pub struct Cost {
    pub name: String,
    pub kind: &'static str,
    /// Decoded. A config's figure leaves out the files that are listed by themselves.
    pub bytes: usize,
    /// Its share of the compressed payload.
    pub compressed: usize,
}

/// Each piece is compressed alone, then all are scaled to add up to `total`, since pieces help each other.
pub fn breakdown(payloads: &[&Layer], total: usize) -> Vec<Cost> {
    let framing = gzip::estimate(b"");
    let cost = |name: &str, kind, bytes: &[u8]| Cost {
        name: name.into(),
        kind,
        bytes: bytes.len(),
        compressed: gzip::estimate(bytes).saturating_sub(framing),
    };
    let mut costs = Vec::new();
    for part in payload::delivered(payloads) {
        for layer in part
            .layer
            .all()
            .into_iter()
            .filter(|layer| !layer.kind().is_encoding())
        {
            let name = if std::ptr::eq(layer, part.layer) {
                file_of(&part).unwrap_or(part.label())
            } else {
                layer.name().unwrap_or(part.label())
            };
            costs.push(cost(name, layer.kind().name(), &own_text(layer)));
            costs.extend(
                layer
                    .files()
                    .iter()
                    .map(|file| cost(&file.name, "file", file.content.bytes())),
            );
        }
    }
    let sum: usize = costs.iter().map(|cost| cost.compressed).sum();
    costs.iter_mut().for_each(|cost| {
        cost.compressed = (cost.compressed as u64 * total as u64 / sum.max(1) as u64) as usize
    });
    costs.sort_by_key(|cost| std::cmp::Reverse(cost.compressed));
    costs
}

/// A part of a `parts.yaml` has only a number in the payload, which tells its author nothing.
fn file_of<'a>(part: &Delivered<'a>) -> Option<&'a str> {
    let is_listed = matches!(part.part?.carrier, Carrier::Manifest(_));
    is_listed.then(|| part.layer.raw().file())
}

/// A layer's text without the values that hold its files and children.
fn own_text(layer: &Layer) -> Vec<u8> {
    let children = layer
        .children()
        .iter()
        .filter_map(|child| child.raw().origin.parent());
    let holders = layer
        .files()
        .iter()
        .map(|file| &file.holder)
        .chain(children);
    let mut holes: Vec<_> = holders
        .filter(|span| std::rc::Rc::ptr_eq(&span.source, &layer.source))
        .map(|span| span.range())
        .collect();
    holes.sort_by_key(|hole| hole.start);
    let (bytes, mut text, mut from) = (layer.source.bytes(), Vec::new(), 0);
    for hole in holes {
        text.extend(bytes.get(from..hole.start).unwrap_or_default());
        from = from.max(hole.end);
    }
    text.extend(&bytes[from..]);
    text
}
