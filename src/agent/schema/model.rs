//! The JSON Schema keywords that our files use. Any other is an error on loading, which a test would meet.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::wording;
use crate::syntax::doc::{Node, Value};

/// The step of a path that stands for a list's item.
pub const ITEM: &str = "[]";

/// A cloud-init release, such as 24.4.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Release(pub u32, pub u32);

impl Release {
    pub const NEWEST: Self = Self(26, 2);
    /// The schemas know nothing of what came before.
    pub const OLDEST: Self = Self(22, 2);

    pub fn known(self) -> Self {
        self.max(Self::OLDEST)
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl FromStr for Release {
    type Err = String;

    /// Takes what `cloud-init --version` prints too, such as `24.4.1-0ubuntu0`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = text.split(['.', '-', '~']).map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(year)), Some(Ok(number))) => Ok(Self(year, number)),
            _ => Err(format!(
                "{} is not a cloud-init release; write it like `24.4`",
                wording::quote(text)
            )),
        }
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

impl Type {
    pub fn admits(self, node: &Node) -> bool {
        matches!(
            (self, &node.value),
            (Self::String, Value::Str(_) | Value::Bytes(_))
                | (
                    Self::Integer | Self::Number,
                    Value::Int(_) | Value::BigInt(_)
                )
                | (Self::Number, Value::Float(_))
                | (Self::Boolean, Value::Bool(_))
                | (Self::Array, Value::List(_))
                | (Self::Object, Value::Map(_))
                | (Self::Null, Value::Null)
        )
    }

    pub fn describe(self) -> &'static str {
        [
            "a string",
            "an integer",
            "a number",
            "a boolean",
            "a list",
            "a mapping",
            "null",
        ][self as usize]
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Types {
    Bare(Type),
    Several(Vec<Type>),
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Others {
    Allowed(bool),
    Checked(Box<Schema>),
}

/// It is parsed when it is first used, which keeps start-up short.
pub struct SchemaFile {
    pub text: &'static str,
    parsed: OnceLock<Schema>,
}

impl SchemaFile {
    pub const fn new(text: &'static str) -> Self {
        let parsed = OnceLock::new();
        Self { text, parsed }
    }

    pub fn get(&self) -> &Schema {
        let parse = || serde_json::from_str(self.text).expect("the tests load every schema file");
        self.parsed.get_or_init(parse)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Schema {
    pub description: String,
    #[serde(rename = "$comment")]
    comment: serde::de::IgnoredAny,
    #[serde(rename = "type")]
    types: Option<Types>,
    #[serde(rename = "enum")]
    pub values: Vec<Json>,
    /// Boxed, since a map's node has room for eleven values however few there are.
    pub properties: BTreeMap<String, Box<Schema>>,
    pub additional_properties: Option<Others>,
    pub property_names: Option<Box<Schema>>,
    pub required: Vec<String>,
    pub min_properties: usize,
    pub items: Option<Box<Schema>>,
    pub min_items: usize,
    pub max_items: Option<usize>,
    pub unique_items: bool,
    pub minimum: Option<i64>,
    pub maximum: Option<i64>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
    pub format: Option<String>,
    /// The forms of a value or, beside `type`, sets of keys of which one must be present.
    pub any_of: Vec<Schema>,
    /// Sets of keys of which exactly one must be present.
    pub one_of: Vec<Schema>,
    /// Its `anyOf` lists the keys that exclude each other.
    pub not: Option<Box<Schema>>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "$defs")]
    pub definitions: BTreeMap<String, Schema>,
    deprecated: bool,
    #[serde(rename = "x-deprecated-in")]
    deprecated_in: Option<Release>,
    #[serde(rename = "x-since")]
    pub since: Option<Release>,
    #[serde(rename = "x-removed-in")]
    removed_in: Option<Release>,
    #[serde(rename = "x-replacement")]
    pub replacement: Option<String>,
    #[serde(skip)]
    compiled: OnceLock<Option<regex::Regex>>,
}

impl Schema {
    pub fn types(&self) -> &[Type] {
        match &self.types {
            None => &[],
            Some(Types::Bare(one)) => std::slice::from_ref(one),
            Some(Types::Several(several)) => several,
        }
    }

    /// The alternatives that a value has, or none if this schema is itself one.
    pub fn forms(&self) -> &[Schema] {
        if self.types.is_none() {
            &self.any_of
        } else {
            &[]
        }
    }

    /// What a `$ref` names in `file`, or this schema itself.
    pub fn resolve<'a>(&'a self, file: &'a Schema) -> &'a Schema {
        let name = self
            .reference
            .as_deref()
            .and_then(|reference| reference.strip_prefix("#/$defs/"));
        name.map_or(self, |name| &file.definitions[name])
    }

    pub fn deprecated_by(&self, release: Release) -> Option<Release> {
        self.deprecated_in
            .filter(|&since| self.deprecated && since <= release)
    }

    pub fn removed_by(&self, release: Release) -> Option<Release> {
        self.removed_in.filter(|&since| since <= release.known())
    }

    pub fn allows_value(&self, node: &Node) -> bool {
        self.values.iter().any(|allowed| match &node.value {
            Value::Str(text) => allowed.as_str() == Some(text),
            Value::Bool(flag) => allowed.as_bool() == Some(*flag),
            Value::Int(number) => allowed.as_i64() == Some(*number),
            Value::Float(number) => allowed.as_f64() == Some(*number),
            _ => false,
        })
    }

    /// As Python's `re.search`, whose `$` also matches before a last newline.
    pub fn matches(&self, text: &str) -> bool {
        let regex = self
            .compiled
            .get_or_init(|| regex::Regex::new(self.pattern.as_deref()?).ok());
        regex
            .as_ref()
            .is_none_or(|regex| regex.is_match(text.strip_suffix('\n').unwrap_or(text)))
    }
}
