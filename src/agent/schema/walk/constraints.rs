//! What a schema asks of a value of the right type: its keys, its length, its pattern and its range.

use std::collections::HashSet;

use super::Walk;
use crate::agent::schema::advice;
use crate::agent::schema::model::{ITEM, Others, Schema};
use crate::diagnostic::rules;
use crate::diagnostic::wording::{self, either_quoted, quote};
use crate::syntax::doc::{Entry, Node, yaml};

const COMMA_IN_BRACKETS: &str =
    "inside brackets a comma starts a new item; quote the options, as in `'defaults,nofail'`";

impl<'a> Walk<'a> {
    pub(super) fn mapping(&mut self, schema: &'a Schema, node: &'a Node) {
        node.entries()
            .iter()
            .for_each(|entry| self.entry(schema, node, entry));
        if node.entries().len() < schema.min_properties {
            self.invalid(
                node,
                "not be empty".into(),
                "add a key, or remove it".into(),
            );
        }
        let is_present = |set: &&Schema| set.required.iter().all(|key| node.get(key).is_some());
        let sets = |sets: &[Schema]| {
            either_quoted(
                sets.iter()
                    .filter(|set| set.required != ["type"])
                    .map(|set| set.required.join("` and `")),
            )
        };
        let excluded = schema
            .not
            .iter()
            .flat_map(|not| &not.any_of)
            .filter(is_present)
            .map(|set| set.required.iter().collect());
        let chosen: Vec<&String> = schema
            .one_of
            .iter()
            .filter(is_present)
            .flat_map(|set| &set.required)
            .collect();
        for keys in excluded
            .chain((chosen.len() > 1).then(|| chosen.clone()))
            .collect::<Vec<Vec<&String>>>()
        {
            let message = format!(
                "{} takes {}, not both",
                self.subject(),
                either_quoted(&keys[..2])
            );
            let span = node
                .entry(keys[0])
                .map_or(&node.span, |entry| &entry.key.span);
            self.report
                .add(&rules::CONFLICT, span, message, "remove one of them");
        }
        // A misspelt key has its own message.
        let is_misspelt = |key: &str| {
            let strangers = node
                .entries()
                .iter()
                .map(Entry::name)
                .filter(|name| !schema.properties.contains_key(*name));
            matches!(schema.additional_properties, Some(Others::Allowed(false)))
                && wording::nearest(key, strangers).is_some()
        };
        let absent = schema
            .required
            .iter()
            .filter(|key| node.get(key).is_none() && !is_misspelt(key))
            .map(|key| quote(key));
        let unmet = [&schema.one_of, &schema.any_of]
            .into_iter()
            .filter(|any| !any.is_empty() && !any.iter().any(|set| is_present(&set)));
        // A template may add the keys that are missing.
        let missing: Vec<String> = if node.is_open() {
            Vec::new()
        } else {
            absent.chain(unmet.map(|any| sets(any))).collect()
        };
        for keys in missing {
            let help = match self.path.last() {
                Some(&ITEM) => {
                    format!("add {keys}, or remove the `-` if this continues the item above")
                }
                _ => format!("add {keys}"),
            };
            self.refuse(
                &rules::MISSING_KEY,
                &node.span,
                node,
                format!("{} needs {keys}", self.subject()),
                help,
            );
        }
    }

    pub(super) fn list(&mut self, schema: &'a Schema, node: &'a Node) {
        let length = node.items().len();
        let is_open = node.items().iter().any(Node::is_unknown);
        if length == 0 && schema.min_items > 0 {
            self.invalid(
                node,
                "not be empty".into(),
                "add an item, or remove the key".into(),
            );
        } else if !is_open
            && (length < schema.min_items || schema.max_items.is_some_and(|most| length > most))
        {
            let most = schema.max_items.unwrap_or(usize::MAX);
            let wanted = if most == schema.min_items {
                most.to_string()
            } else {
                format!("{} to {most}", schema.min_items)
            };
            let help = if self.path == ["mounts", ITEM] && length > most {
                COMMA_IN_BRACKETS.into()
            } else {
                format!("give it {wanted} items")
            };
            self.invalid(node, format!("have {wanted} items, found {length}"), help);
        }
        let mut seen = HashSet::new();
        self.path.push(ITEM);
        for item in node.items() {
            if self.path == ["write_files", ITEM] {
                self.enter_setting("write_files", item);
            }
            if schema.unique_items && !seen.insert(item.identity()) {
                self.refuse(
                    &rules::DUPLICATE_ENTRY,
                    &item.span,
                    item,
                    format!("{} is repeated", self.subject()),
                    "remove it".into(),
                );
            }
            schema
                .items
                .iter()
                .for_each(|items| self.value(items, item));
        }
        self.path.pop();
    }

    pub(super) fn string(&mut self, schema: &Schema, node: &Node, text: &str) {
        if let Some(pattern) = schema.pattern.as_deref()
            && !schema.matches(text)
        {
            self.invalid(
                node,
                format!("match `{pattern}`"),
                advice::for_pattern(&self.path).into(),
            );
        }
        if let Some(most) = schema
            .max_length
            .filter(|&most| text.chars().count() > most)
        {
            self.invalid(
                node,
                format!("have at most {most} characters"),
                "shorten it".into(),
            );
        }
        let numbers = || {
            text.split('-')
                .map(|part| part.parse().ok())
                .collect::<Option<Vec<u32>>>()
        };
        let is_date = || {
            text.split('-').map(str::len).eq([4, 2, 2])
                && numbers().is_some_and(|n| yaml::is_date(n[0], n[1], n[2]))
        };
        if schema.format.as_deref() == Some("date") && !is_date() {
            self.invalid(
                node,
                "be a date that exists".into(),
                "write it as `'YYYY-MM-DD'`".into(),
            );
        }
    }

    pub(super) fn number(&mut self, schema: &Schema, node: &Node, number: f64) {
        if let Some(least) = schema.minimum.filter(|&least| number < least as f64) {
            self.invalid(
                node,
                format!("be at least {least}"),
                "use a larger number".into(),
            );
        }
        if let Some(most) = schema.maximum.filter(|&most| number > most as f64) {
            self.invalid(
                node,
                format!("be at most {most}"),
                "use a smaller number".into(),
            );
        }
    }
}
