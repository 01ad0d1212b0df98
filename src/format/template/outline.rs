//! One branch of a template as a plain document: directives removed, placeholders replaced by harmless words.

use std::ops::Range;

use super::markers::{Marker, Role};
use crate::doc::{Entry, Node, Value};
use crate::source::{Origin, Source, Src};

pub struct Outline {
    pub source: Src,
    placeholders: Vec<Range<usize>>,
    /// Where a placeholder had a line to itself, and so may stand for any number of keys or items.
    holes: Vec<usize>,
}

/// For each marker, whether the text after it is kept: first branches, except on the way to `branch`.
fn kept_after(markers: &[Marker], branch: Option<usize>) -> Vec<bool> {
    let mut arms: Vec<(usize, usize)> = Vec::new();
    for (index, marker) in markers
        .iter()
        .enumerate()
        .take(branch.map_or(0, |branch| branch + 1))
    {
        match (marker.role, arms.last_mut()) {
            (Role::Open, _) => arms.push((index, index)),
            (Role::Else, Some((_, arm))) => *arm = index,
            (Role::Close, _) => drop(arms.pop()),
            _ => {}
        }
    }
    // Each open block's chosen arm, and whether the text around the block is kept.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let mut kept = true;
    let step = |(index, marker): (usize, &Marker)| {
        if marker.role == Role::Open {
            open.push((
                arms.binary_search_by_key(&index, |arm| arm.0)
                    .map_or(index, |found| arms[found].1),
                kept,
            ));
        }
        kept = match (marker.role, open.last()) {
            (Role::Open | Role::Else, Some(&(arm, outside))) => outside && arm == index,
            (Role::Close, Some(_)) => open.pop().is_some_and(|(_, outside)| outside),
            _ => kept,
        };
        kept
    };
    markers.iter().enumerate().map(step).collect()
}

/// The marker's whole line, if nothing else is on it.
fn own_line(text: &[u8], marker: &Range<usize>) -> Option<Range<usize>> {
    let start = marker.start
        - text[..marker.start]
            .iter()
            .rev()
            .take_while(|byte| b" \t".contains(byte))
            .count();
    let end = marker.end
        + text[marker.end..]
            .iter()
            .take_while(|byte| b" \t\r".contains(byte))
            .count();
    let is_alone =
        (start == 0 || text[start - 1] == b'\n') && matches!(text.get(end), None | Some(b'\n'));
    is_alone.then(|| start..text.len().min(end + 1))
}

impl Outline {
    /// `branch` is the index of the `else` marker to follow.
    pub fn new(source: &Src, markers: &[Marker], branch: Option<usize>, is_json: bool) -> Self {
        let text = source.bytes();
        let (mut out, mut offsets, mut placeholders, mut holes) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut from, mut kept, mut in_string, mut escaped) = (0, true, false, false);
        for (marker, kept_next) in markers.iter().zip(kept_after(markers, branch)) {
            let line = own_line(text, &marker.range).filter(|_| !is_json);
            let range = line.clone().unwrap_or(marker.range.clone());
            if kept {
                let piece = text.get(from..range.start).unwrap_or_default();
                offsets.push((out.len(), from));
                out.extend(piece);
                for &byte in piece.iter().filter(|_| is_json) {
                    in_string ^= byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                }
            }
            if kept && marker.role == Role::Value {
                let start = out.len();
                if line.is_some() {
                    holes.push(start);
                } else {
                    // Distinct words keep placeholder keys apart; the last byte maps to the marker's last.
                    out.extend(
                        if is_json && !in_string {
                            "10".into()
                        } else {
                            format!("p{}_", placeholders.len())
                        }
                        .bytes(),
                    );
                    offsets.extend([(start, range.start), (out.len() - 1, range.end - 1)]);
                    placeholders.push(start..out.len());
                }
            }
            (from, kept) = (range.end, kept_next);
        }
        offsets.push((out.len(), from));
        out.extend(&text[from..]);
        Self {
            source: Source::new(
                Origin::Mapped {
                    parent: source.whole(),
                    offsets,
                },
                out,
            ),
            placeholders,
            holes,
        }
    }

    fn has_placeholder(&self, range: Range<usize>) -> bool {
        let next = self
            .placeholders
            .partition_point(|placeholder| placeholder.end <= range.start);
        self.placeholders
            .get(next)
            .is_some_and(|placeholder| placeholder.start < range.end)
    }

    fn has_hole(&self, range: Range<usize>) -> bool {
        self.holes
            .get(self.holes.partition_point(|&hole| hole < range.start))
            .is_some_and(|&hole| hole <= range.end)
    }

    /// Whether a marker is on the line of `offset` or next to it.
    pub fn is_near_marker(&self, offset: usize) -> bool {
        let (line, last) = (
            self.source.position(offset).0,
            self.source.position(self.source.len()).0,
        );
        let range =
            self.source.line(line.max(2) - 1).start..self.source.line(last.min(line + 1)).end;
        self.has_placeholder(range.clone()) || self.has_hole(range)
    }

    pub fn mark_unknowns(&self, node: &mut Node) {
        let text = self.source.bytes();
        let (start, end) = (node.span.start(), node.span.end());
        let reach = if self.holes.is_empty() {
            end
        } else {
            text.len() - text[end..].trim_ascii_start().len()
        };
        let is_collection = node.is_map() || node.is_list();
        let may_grow = node.is_null() || text.get(start).is_some_and(|first| b"|>".contains(first));
        if !is_collection
            && (self.has_placeholder(start..end) || (may_grow && self.has_hole(start..reach)))
        {
            node.value = Value::Unknown;
        }
        node.children_mut()
            .into_iter()
            .for_each(|child| self.mark_unknowns(child));
        let indent = text[..start]
            .iter()
            .rev()
            .take(256)
            .take_while(|&&byte| byte == b' ')
            .count();
        let is_open = self.has_hole(start - indent..reach);
        if let Some(entries) = node.entries_mut() {
            entries
                .iter_mut()
                .for_each(|entry| self.mark_unknowns(&mut entry.key));
            let unknown = Node::new(&self.source.span(end..end), Value::Unknown);
            entries.extend(is_open.then(|| Entry {
                key: unknown.clone(),
                value: unknown,
            }));
        }
    }
}
