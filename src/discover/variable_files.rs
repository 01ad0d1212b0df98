//! Reads variables from HCL, JSON and YAML. Outside a `.tfvars` file, no number loses its spelling.

use std::collections::{BTreeMap, HashSet};

use super::terraform;
use super::variables::{Given, Variables};
use crate::source::limits::Budget;
use crate::source::{Source, Src};
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, Style, Value, json};

/// A `.tfvars` file, or a mapping in JSON or YAML.
pub fn read_variables(source: &Src) -> Result<Variables, String> {
    if let Some(read) = terraform::read_values(source) {
        return read;
    }
    let as_json = || Some(from_json(&json::parse(source).ok()?));
    let as_yaml = || {
        let root = yaml::parse(source, Dialect::Go, &mut Budget::default())
            .ok()?
            .root;
        Some(YamlReader::of(&root).given(&root))
    };
    let is_yaml = source.file().ends_with(".yaml") || source.file().ends_with(".yml");
    let given = if is_yaml {
        as_yaml().or_else(as_json)
    } else {
        as_json().or_else(as_yaml)
    };
    match given {
        Some(Given::Map(members)) => Ok(Variables::from(members)),
        _ => Err("it is not `name = value` lines, or a mapping in JSON or YAML".into()),
    }
}

/// `None` unless it is an object.
pub fn variables_in_json(source: &Src) -> Option<Variables> {
    match from_json(&json::parse(source).ok()?) {
        Given::Map(members) => Some(members.into()),
        _ => None,
    }
}

fn from_json(node: &Node) -> Given {
    match &node.value {
        Value::Null => Given::Null,
        Value::Bool(flag) => Given::Bool(*flag),
        Value::Str(text) => Given::Text(text.to_string()),
        Value::List(items) => Given::List(items.iter().map(from_json).collect()),
        Value::Map(entries) => Given::Map(
            entries
                .iter()
                .map(|entry| (entry.name().into(), from_json(&entry.value)))
                .collect(),
        ),
        _ => Given::Number(node.span.text().into()),
    }
}

/// Reads values from a document of the Go dialect, whose scalars are still text.
pub struct YamlReader {
    /// The texts that are written without quotes or a tag. An alias shares the text of its anchor, but not the style.
    bare: HashSet<*const u8>,
}

impl YamlReader {
    pub fn of(root: &Node) -> Self {
        let (mut bare, mut waiting) = (HashSet::new(), vec![root]);
        while let Some(node) = waiting.pop() {
            if node.style == Style::Plain && node.tag().is_none() {
                bare.extend(node.as_str().map(str::as_ptr));
            }
            waiting.extend(node.items());
            waiting.extend(node.entries().iter().map(|entry| &entry.value));
        }
        Self { bare }
    }

    /// There are none unless `node` is a mapping.
    pub fn variables(&self, node: Option<&Node>) -> Variables {
        Variables::from(node.map(|node| self.members(node)).unwrap_or_default())
    }

    fn given(&self, node: &Node) -> Given {
        match &node.value {
            Value::Str(text) if self.bare.contains(&text.as_ptr()) => bare_word(text),
            Value::Str(text) => Given::Text(text.to_string()),
            Value::List(items) => Given::List(items.iter().map(|item| self.given(item)).collect()),
            Value::Map(_) => Given::Map(self.members(node)),
            Value::Bool(flag) => Given::Bool(*flag),
            // Its tag asks for YAML's own reading.
            Value::Int(number) => Given::Number(number.to_string()),
            Value::BigInt(digits) => bare_word(digits),
            Value::Bytes(bytes) => bytes
                .text()
                .map_or(Given::Null, |text| Given::Text(text.into())),
            _ => Given::Null,
        }
    }

    fn members(&self, mapping: &Node) -> BTreeMap<String, Given> {
        let mut members = BTreeMap::new();
        let (merges, own): (Vec<_>, Vec<_>) = mapping
            .entries()
            .iter()
            .partition(|entry| entry.name() == "<<" && entry.key.style == Style::Plain);
        for merge in merges {
            // Of several mappings, the first wins.
            for other in merge.value.items().iter().rev().chain([&merge.value]) {
                members.extend(self.members(other));
            }
        }
        for entry in own {
            let key = entry
                .key
                .as_str()
                .map_or_else(|| entry.key.span.text().into(), String::from);
            members.insert(key, self.given(&entry.value));
        }
        members
    }
}

/// A number or a boolean only if it would be written out the same again.
fn bare_word(text: &str) -> Given {
    if terraform::keeps_spelling(text) {
        return Given::Number(text.into());
    }
    let document = yaml::parse(
        &Source::input("", text),
        Dialect::PyYaml,
        &mut Budget::default(),
    );
    let meaning = match document.map(|document| document.root.value) {
        Ok(Value::Bool(flag)) if flag.to_string() == text => return Given::Bool(flag),
        Ok(Value::Bool(flag)) => Given::Bool(flag),
        Ok(Value::Int(number)) => Given::Number(number.to_string()),
        Ok(Value::Float(number)) if number.is_finite() => Given::Number(number.to_string()),
        Ok(Value::BigInt(_) | Value::Float(_)) => Given::Number(text.into()),
        _ => return Given::Text(text.into()),
    };
    Given::Either(text.into(), Box::new(meaning))
}
