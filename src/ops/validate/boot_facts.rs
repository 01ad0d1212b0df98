//! What a payload makes the guest do, as plain data, so that a fix can be held to what it said it would change.

use std::iter::successors;
use std::ops::RangeInclusive;

use crate::boot::Boot;
use crate::ops::finding::Place;
use crate::payload::Layer;
use crate::source::Span;
use crate::syntax::doc::{Node, json};

/// A setting or a command.
pub struct BootFact {
    pub text: String,
    /// Where it is written, and where the keys above it are.
    pub places: Vec<Lines>,
}

#[derive(Clone)]
pub struct Lines {
    pub file: String,
    pub numbers: RangeInclusive<usize>,
}

impl Lines {
    fn of(span: &Span) -> Self {
        let Place {
            file,
            line,
            end_line,
            end_column,
            ..
        } = Place::of(span);
        let last = end_line - usize::from(end_column == 1 && end_line > line);
        Self {
            file,
            numbers: line..=last,
        }
    }
}

pub fn of(roots: &[&Layer]) -> Vec<BootFact> {
    let mut facts = Vec::new();
    let payloads = roots.iter().flat_map(|root| root.payloads());
    for boot in payloads.flat_map(|payload| Boot::of_payload(payload, None)) {
        add_settings(boot.config(), "", &mut Vec::new(), &mut facts);
        let lists = ["bootcmd", "runcmd"].map(|key| boot.config().entry(key));
        for (step, command) in boot.commands() {
            let words = Vec::from_iter(command.words.iter().map(|word| word.as_str()));
            let homes = || successors(Some(&step.span), |span| span.source.origin.parent());
            let list = lists
                .iter()
                .flatten()
                .filter(|list| homes().any(|home| home.id() == list.value.span.id()));
            facts.push(BootFact {
                text: format!("{words:?} {:?} {}", step.certainty, step.is_tested),
                places: list
                    .map(|list| &list.key.span)
                    .chain([&step.span])
                    .map(Lines::of)
                    .collect(),
            });
        }
    }
    facts
}

fn add_settings(node: &Node, path: &str, keys: &mut Vec<Lines>, facts: &mut Vec<BootFact>) {
    for entry in node.entries() {
        keys.push(Lines::of(&entry.key.span));
        add_settings(
            &entry.value,
            &format!("{path}.{}", spelt(&entry.key)),
            keys,
            facts,
        );
        keys.pop();
    }
    for item in node.items() {
        add_settings(item, path, keys, facts);
    }
    if !node.is_map() && !node.is_list() && !node.is_null() {
        facts.push(BootFact {
            text: format!("{path} = {}", spelt(node)),
            places: [&keys[..], &[Lines::of(&node.span)]].concat(),
        });
    }
}

/// The stand-in for an unknown value changes with its place.
fn spelt(scalar: &Node) -> String {
    if scalar.is_unknown() || scalar.span.touches_hole() {
        return scalar.span.with_placeholders();
    }
    json::compact(scalar)
}
