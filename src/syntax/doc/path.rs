//! The dotted keys that lead to a place in a document.

use super::Node;
use crate::source::Span;

/// Up to this many entries are searched one by one, since merge keys and repeats disturb their order.
const FEW: usize = 64;

/// Such as `write_files.0.path`; empty for the document itself.
pub fn path_to(root: &Node, span: &Span) -> String {
    let holds = |node: &Node| node.span.start() <= span.start() && span.end() <= node.span.end();
    let mut steps = Vec::new();
    let mut node = root;
    while node.span.range() != span.range() {
        let (items, entries) = (node.items(), node.entries());
        let before = items.partition_point(|item| item.span.start() <= span.start());
        let nearby = match entries.len() {
            0..=FEW => entries,
            _ => {
                &entries[..entries.partition_point(|entry| entry.key.span.start() <= span.start())]
            }
        };
        if before > 0 && holds(&items[before - 1]) {
            steps.push((before - 1).to_string());
            node = &items[before - 1];
        } else if let Some(entry) = nearby
            .iter()
            .rev()
            .take(FEW)
            .find(|e| holds(&e.key) || holds(&e.value))
        {
            steps.push(entry.key.label());
            node = &entry.value;
        } else {
            break;
        }
    }
    steps.join(".")
}
