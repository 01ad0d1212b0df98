//! The programs other than cloud-init whose formats have a schema here, and what each does with a mistake.

use super::model::{Schema, SchemaFile};
use crate::diagnostic::{Report, Rule};
use crate::syntax::doc::Node;
use crate::syntax::template;

pub struct Reader {
    /// Each of its `$defs` describes one document or section.
    pub schema: SchemaFile,
    pub unknown: &'static Rule,
    /// What comes of a key that the schema lacks. Under `"additionalProperties": false`, such a key is invalid.
    pub on_unknown: &'static str,
    pub invalid: &'static Rule,
    /// What comes of a wrong or missing value.
    pub on_invalid: &'static str,
    /// Null is the same as no value, and a scalar's type is not known from its text, as in Go.
    pub is_lenient: bool,
}

impl Reader {
    pub(super) fn definition(&self, name: &str) -> &Schema {
        &self.schema.get().definitions[name]
    }

    pub fn has_key(&self, definition: &str, key: &str) -> bool {
        self.definition(definition).properties.contains_key(key)
    }

    pub fn refuse(&self, node: &Node, fault: &str, help: impl Into<String>, report: &mut Report) {
        let message = format!("{fault}, so {}", self.on_invalid);
        report.add(self.invalid, &node.span, message, help);
    }

    /// Whether no type is wrong for this value.
    pub(super) fn takes_as_any_type(&self, node: &Node) -> bool {
        let is_bare_word = |word: &str| {
            node.as_str().is_some() && node.span.bytes().eq_ignore_ascii_case(word.as_bytes())
        };
        is_unfilled(node)
            || (self.is_lenient
                && (node.is_null() || is_bare_word("true") || is_bare_word("false")))
    }
}

/// Whether something is yet to be filled in here.
pub fn is_unfilled(node: &Node) -> bool {
    node.is_unknown() || node.as_str().is_some_and(template::is_placeholder)
}
