//! Ignition specs 3.0 to 3.6. One field table drives reading, validation, merging and Butane's key names.
//!
//! That table is `fields`. `decode` reads a config by it, and `validate` and `merge` work on the result.

pub mod convert;
pub mod decode;
pub mod fields;
pub mod merge;
pub mod resource;
pub mod url;
pub mod validate;

use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::syntax::codec::data_url;
use crate::syntax::doc::{Node, Value, json};

const NEXT_SPEC: &str = "3.7.0-experimental";

/// The minor number of a 3.x spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spec(pub u8);

impl Spec {
    pub const NEWEST: Self = Self(6);
    /// The first that can compress a child config.
    pub const WRAPPER: Self = Self(1);

    pub fn parse(version: &str) -> Option<Self> {
        match semver(version)? {
            [3, minor, 0] => Some(Self(minor)).filter(|&spec| spec <= Self::NEWEST),
            _ => None,
        }
    }
}

/// Three numbers and nothing else; leading zeros pass, as in Go's reader.
pub fn semver(version: &str) -> Option<[u8; 3]> {
    if version.contains('+') {
        return None;
    }
    let number = |part: &str| part.parse().ok();
    version
        .split('.')
        .map(number)
        .collect::<Option<Vec<u8>>>()?
        .try_into()
        .ok()
}

impl std::fmt::Display for Spec {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "3.{}.0", self.0)
    }
}

/// A config as the engine holds it: known keys only, in their proper spelling, without nulls or repeats.
#[derive(Debug, Clone)]
pub struct Config {
    pub spec: Spec,
    pub root: Node,
}

impl Config {
    pub fn new(spec: Spec, mut root: Node) -> Self {
        let version = Node::string(root.span_of("ignition.version"), &spec.to_string());
        root.set("ignition.version", version);
        if let Some(entries) = root.entries_mut() {
            entries.sort_by_key(|entry| entry.name() != "ignition");
        }
        Self { spec, root }
    }

    /// Reads parsed JSON under its own version.
    pub fn read(document: &Node, report: &mut Report) -> Option<Self> {
        let named = |node: &'_ Node, key: &str| -> Vec<Node> {
            node.entries()
                .iter()
                .filter(|e| e.name().eq_ignore_ascii_case(key))
                .map(|e| e.value.clone())
                .collect()
        };
        let sections = named(document, "ignition");
        let version = sections
            .iter()
            .flat_map(|section| named(section, "version"))
            .rfind(|version| !version.is_null());
        let help = format!(
            "set `ignition.version` to a string from \"3.0.0\" to \"{}\"",
            Spec::NEWEST
        );
        let Some(version) = version else {
            report.add(
                &rules::VERSION,
                document.span_of("ignition"),
                "the config has no `ignition.version`",
                help,
            );
            return None;
        };
        if version.as_str() == Some(NEXT_SPEC) {
            let message = format!(
                "only some releases of Ignition from 2.26 on read spec {NEXT_SPEC}, and its fields were not checked"
            );
            report
                .add(&rules::VERSION, &version.span, message, help)
                .likely();
            return None;
        }
        let Some(spec) = (if version.is_unknown() {
            Some(Spec::NEWEST)
        } else {
            version.as_str().and_then(Spec::parse)
        }) else {
            report
                .add(
                    &rules::VERSION,
                    &version.span,
                    format!("Ignition does not read spec {}", quote(&version.label())),
                    help,
                )
                .fix(with_patch_level(&version));
            return None;
        };
        Some(Self::new(
            spec,
            decode::config(document, decode::Dialect::Json(spec), report),
        ))
    }

    /// The tree to write: nothing empty, and embedded bytes as data URLs.
    pub fn tree(&self) -> Node {
        fn tidy(node: &mut Node) {
            node.children_mut().into_iter().for_each(tidy);
            if let Value::Bytes(content) = &node.value {
                node.value = Value::Str(data_url::shortest(content.bytes()).into());
            }
            let says_nothing = |key: &str, value: &Node| {
                value.is_hollow() || (key == "number" && value.as_int() == Some(0))
            };
            node.entries_mut().into_iter().for_each(|entries| {
                entries.retain(|entry| !says_nothing(entry.name(), &entry.value))
            });
        }
        let mut root = self.root.clone();
        tidy(&mut root);
        root
    }

    pub fn to_json(&self) -> String {
        json::compact(&self.tree())
    }
}

/// The fix of a version such as `3.4`, which lacks its last number. The whole config then comes to life.
pub fn with_patch_level(version: &Node) -> Option<Fix> {
    let written = version.span.text();
    let number = written.trim_matches(['"', '\'']);
    let is_short = number.matches('.').count() == 1 && number.parse::<f64>().is_ok();
    let quote = if version.span.is_in_json() { "\"" } else { "" };
    is_short.then(|| Fix::replace(&version.span, format!("{quote}{number}.0{quote}")))
}
