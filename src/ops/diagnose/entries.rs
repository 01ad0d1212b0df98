//! Which entry of a config a message speaks of.

use super::blame::{Case, Suspect};
use super::output::words;
use crate::payload::provider::Agent;
use crate::source::Span;
use crate::syntax::doc::Node;

/// A message does not repeat these, and their words would turn up by chance.
const BULK: [&str; 7] = [
    "content", "contents", "inline", "key", "encoding", "password", "type",
];
/// A longer value is held against a message by its paths and addresses alone.
const LONGEST_NAME: usize = 200;

/// A value, or a key that its author chose.
struct Scalar {
    text: String,
    span: Span,
    /// Those of one item of a list share it.
    entry: usize,
}

fn collect(node: &Node, entry: Option<usize>, depth: usize, all: &mut Vec<Scalar>) {
    let own = entry.unwrap_or(all.len());
    if node.is_list() {
        return node
            .items()
            .iter()
            .for_each(|item| collect(item, entry.or(Some(all.len())), depth + 1, all));
    }
    if !node.is_map() {
        let text = node
            .as_str()
            .map(str::to_owned)
            .or(node.as_int().map(|_| node.label()));
        return all.extend(text.filter(|text| !text.is_empty()).map(|text| Scalar {
            text,
            span: node.span.clone(),
            entry: own,
        }));
    }
    for member in node
        .entries()
        .iter()
        .filter(|member| !BULK.contains(&member.name()))
    {
        // Such as a device, a group with its members, or the name of a source.
        let is_chosen = member.name().contains(['/', '.', ' '])
            || (depth > 0 && member.value.as_str().is_none() && entry.is_none());
        let entry = entry.or(is_chosen.then_some(all.len()));
        if is_chosen || (member.value.is_list() && entry.is_some() && node.entries().len() == 1) {
            collect(&member.key, entry, depth + 1, all);
        }
        collect(&member.value, entry, depth + 1, all);
    }
}

/// Where `name` stands in a message, other than as a part of a longer name.
pub fn mention(message: &str, name: &str) -> Option<usize> {
    let goes_on = |c: char| c.is_alphanumeric() || "_-/".contains(c);
    let stands_alone = |&at: &usize| {
        let (before, after) = (&message[..at], &message[at + name.len()..]);
        !before.ends_with(|c| goes_on(c) || c == '.')
            && !after.starts_with(goes_on)
            && !after
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    message
        .match_indices(name)
        .map(|(at, _)| at)
        .find(stands_alone)
        .filter(|_| !name.is_empty())
}

impl Scalar {
    fn is_in(&self, message: &str) -> bool {
        let is_in = |name: &str| mention(message, name).is_some();
        let is_telling = |word: &&str| word.len() > 4 && word.contains('/');
        (self.text.len() <= LONGEST_NAME
            && (is_in(&self.text)
                || message.contains(&format!(".d/{}", self.text))
                || self.text.split_once([':', '=']).is_some_and(|(name, _)| {
                    name.len() > 2 && !name.starts_with("http") && is_in(name)
                })))
            || self.text.split_whitespace().filter(is_telling).any(|word| {
                is_in(word.trim_end_matches('/'))
                    || (word.contains("://") && message.contains(word))
            })
    }
}

/// `messages` narrow the choice in turn, so the most telling comes first.
pub fn spoken_of<'a>(
    sections: impl IntoIterator<Item = &'a Node>,
    messages: &[&str],
) -> Option<Suspect> {
    let mut all = Vec::new();
    sections
        .into_iter()
        .for_each(|section| collect(section, None, 0, &mut all));
    let mut left: Vec<&Scalar> = Vec::new();
    for message in messages {
        let named = Vec::from_iter(all.iter().filter(|scalar| scalar.is_in(message)));
        let entries =
            std::collections::HashSet::<usize>::from_iter(named.iter().map(|scalar| scalar.entry));
        if left.is_empty() {
            left = named;
        } else if left.iter().any(|scalar| entries.contains(&scalar.entry)) {
            left.retain(|scalar| entries.contains(&scalar.entry));
        }
    }
    let first = left
        .iter()
        .min_by_key(|scalar| (scalar.entry, std::cmp::Reverse(scalar.text.len())))?;
    Some(Suspect::new(
        &first.span,
        left.iter().all(|other| other.entry == first.entry),
    ))
}

impl Case<'_> {
    /// The one line of the payload that has `needle`, or else the first.
    pub fn line_with(&self, needle: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Suspect> {
        let texts = self
            .layers
            .iter()
            .filter(|layer| {
                layer.children().is_empty()
                    || layer.kind().agent() == Agent::Ignition && !layer.documents().is_empty()
            })
            .map(|layer| &layer.source);
        let mut found = texts
            .flat_map(|text| {
                memchr::memmem::find_iter(text.bytes(), needle)
                    .map(|at| text.span(at..at + needle.len()))
            })
            .take(1000)
            .filter(|span| is_wanted(&span.line().text()));
        let first = found.next()?;
        Some(Suspect::new(
            &first,
            found.all(|other| other.line().id() == first.line().id()),
        ))
    }

    /// A last resort: a line with an address or a path of the message.
    pub fn line_spoken_of(&self, message: &str) -> Option<Suspect> {
        let addresses = message
            .split([' ', '\'', '"'])
            .filter(|word| word.contains("://"))
            .map(|word| word.trim_end_matches([':', ',', '.', ')']));
        let paths = words(message).filter(|word| word.starts_with('/') && word.len() > 5);
        addresses
            .chain(paths)
            .find_map(|needle| self.line_with(needle, |line| mention(line, needle).is_some()))
            .map(|found| Suspect {
                is_certain: false,
                ..found
            })
    }
}
