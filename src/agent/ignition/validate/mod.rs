//! The errors and warnings of Ignition's own validator.

mod disks;
mod luks;
mod nodes;
mod resources;
mod units;

use std::collections::HashMap;

use super::fields::{Field, Key, ROOT, Type};
use super::{Config, Spec, merge};
use crate::agent::unix_path;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::Node;

/// Whose verdict is given. Butane runs Ignition's checks, and looks closer at modes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Validator {
    Ignition,
    Butane,
}

pub fn validate(config: &Config, validator: Validator, report: &mut Report) {
    let check = &mut Check {
        spec: config.spec,
        validator,
        report,
    };
    check.repeats(ROOT, &config.root);
    for section in [
        resources::check,
        nodes::check,
        disks::check,
        luks::check,
        units::check,
    ] {
        section(check, &config.root);
    }
}

struct Check<'a> {
    spec: Spec,
    validator: Validator,
    report: &'a mut Report,
}

/// A string as Go sees it, empty when absent. `None` where a template leaves it open.
fn text<'a>(node: &'a Node, path: &str) -> Option<&'a str> {
    match node.at(path) {
        Some(value) => value.as_str(),
        None => (!is_open_at(node, path)).then_some(""),
    }
}

fn is_open_at(node: &Node, path: &str) -> bool {
    node.is_open()
        || path
            .split_once('.')
            .is_some_and(|(key, rest)| node.get(key).is_some_and(|inner| is_open_at(inner, rest)))
}

impl Check<'_> {
    fn invalid(
        &mut self,
        node: &Node,
        path: &str,
        problem: impl AsRef<str>,
        help: impl Into<String>,
    ) {
        self.report.add(
            &rules::INVALID_VALUE,
            node.span_of(path),
            format!("`{path}` {}", problem.as_ref()),
            help,
        );
    }

    fn conflict(
        &mut self,
        node: &Node,
        path: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.report
            .add(&rules::CONFLICT, node.span_of(path), message, help);
    }

    /// Reports an absent or empty string, and gives any other.
    fn required<'n>(&mut self, node: &'n Node, path: &str, owner: &str) -> Option<&'n str> {
        let value = text(node, path)?;
        if value.is_empty() {
            self.report.add(
                &rules::MISSING_KEY,
                node.span_of(path),
                format!("{owner} needs `{path}`"),
                format!("set `{path}`"),
            );
        }
        Some(value).filter(|value| !value.is_empty())
    }

    fn clean_path(&mut self, node: &Node, key: &str) {
        if let Some(path) = node.as_str().filter(|path| !unix_path::is_clean(path)) {
            let help = format!("write {}", quote(&unix_path::clean(&format!("/{path}"))));
            let message =
                format!("`{key}` must be absolute, without `//`, `.`, `..` or a last `/`");
            self.report
                .add(&rules::INVALID_VALUE, &node.span, message, help);
        }
    }

    fn required_path(&mut self, node: &Node, key: &str, owner: &str) {
        if let (Some(_), Some(path)) = (self.required(node, key, owner), node.get(key)) {
            self.clean_path(path, key);
        }
    }

    fn longest(&mut self, node: &Node, key: &str, most: usize) {
        if node.str_at(key).is_some_and(|value| value.len() > most) {
            self.invalid(
                node,
                key,
                format!("is longer than {most} bytes"),
                "shorten it",
            );
        }
    }

    fn repeats(&mut self, fields: &[Field], object: &Node) {
        let mut shared = None;
        for (field, value) in fields
            .iter()
            .filter_map(|field| Some((field, object.get(field.name)?)))
        {
            let (item_kind, key) = match field.kind {
                Type::Object(inner) => {
                    self.repeats(inner, value);
                    continue;
                }
                Type::List(item_kind, key) => (item_kind, key),
                _ => continue,
            };
            let mut own = None;
            let seen = if field.shares_keys {
                &mut shared
            } else {
                &mut own
            }
            .get_or_insert_with(HashMap::new);
            for item in value.items() {
                let span = if let Key::Field(name) = key {
                    item.span_of(name)
                } else {
                    &item.span
                };
                if let Some(first) =
                    merge::key_of(item, key).and_then(|name| seen.insert(name, span))
                {
                    let message = format!("this entry of `{}` repeats an earlier one", field.name);
                    self.report
                        .add(
                            &rules::DUPLICATE_ENTRY,
                            span,
                            message,
                            "remove one, or combine them",
                        )
                        .related(first, "first here");
                }
                if let Type::Object(inner) = item_kind {
                    self.repeats(inner, item);
                }
            }
        }
    }
}
