//! The tree. Clones share their children, so aliases and merges are cheap.

use std::collections::HashMap;
use std::rc::Rc;

use crate::source::{Span, Src};

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Span,
    pub value: Value,
    pub style: Style,
    pub spelling: Spelling,
}

/// What it takes to read a node's text a second time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spelling {
    pub(super) syntax: Syntax,
    /// The indentation of the collection around a block scalar.
    pub(super) parent_indent: i16,
    /// The offset just past the `!` of its tag, or 0 if it has none.
    pub(super) tag_offset: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Syntax {
    YamlScalar,
    JsonString,
    #[default]
    Other,
}

#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// An integer beyond 64 bits, as written.
    BigInt(Rc<str>),
    Float(f64),
    Str(Rc<str>),
    /// `!!binary`, or the content that a Butane file embeds.
    Bytes(Src),
    /// A date or a time, as written.
    Timestamp(Rc<str>),
    List(Rc<Vec<Node>>),
    Map(Rc<Vec<Entry>>),
    /// A template's placeholder: a value of any type.
    Unknown,
}

/// How a node was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    /// In double quotes, with an escape for each character that could start a template's placeholder.
    Escaped,
    Literal,
    Folded,
    Flow,
    Alias,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

impl Entry {
    /// The key, if it is a string; else empty.
    pub fn name(&self) -> &str {
        self.key.as_str().unwrap_or_default()
    }
}

impl Node {
    pub fn new(span: &Span, value: Value) -> Self {
        Self {
            span: span.clone(),
            value,
            style: Style::Quoted,
            spelling: Spelling::default(),
        }
    }

    pub(super) fn styled(span: Span, value: Value, style: Style) -> Self {
        Self {
            span,
            value,
            style,
            spelling: Spelling::default(),
        }
    }

    pub fn string(span: &Span, text: &str) -> Self {
        Self::new(span, Value::Str(text.into()))
    }

    pub fn list(span: &Span, items: Vec<Node>) -> Self {
        Self::new(span, Value::List(Rc::new(items)))
    }

    pub fn map(span: &Span, entries: Vec<Entry>) -> Self {
        Self::new(span, Value::Map(Rc::new(entries)))
    }

    /// A generated value; every node of it points at `span`.
    pub fn from_json(span: &Span, json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::new(span, Value::Null),
            Json::Bool(flag) => Self::new(span, Value::Bool(*flag)),
            Json::Number(number) => Self::new(
                span,
                number
                    .as_i64()
                    .map_or(Value::Float(number.as_f64().unwrap_or(0.0)), Value::Int),
            ),
            Json::String(text) => Self::string(span, text),
            Json::Array(items) => Self::list(
                span,
                items
                    .iter()
                    .map(|item| Self::from_json(span, item))
                    .collect(),
            ),
            Json::Object(members) => {
                let entry = |(key, value): (&String, _)| Entry {
                    key: Self::string(span, key),
                    value: Self::from_json(span, value),
                };
                Self::map(span, members.iter().map(entry).collect())
            }
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// Its YAML tag as written, such as `!Sub`, `!!binary` or `!`.
    pub fn tag(&self) -> Option<&str> {
        let start = (self.spelling.tag_offset as usize).checked_sub(1)?;
        let rest = self.span.source.bytes().get(start..)?;
        str::from_utf8(rest.split(u8::is_ascii_whitespace).next()?).ok()
    }

    pub fn untagged(&self) -> Self {
        let mut node = self.clone();
        node.spelling.tag_offset = 0;
        node
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self.value {
            Some(number)
        } else {
            None
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            Some(flag)
        } else {
            None
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.value, Value::Unknown)
    }

    /// Whether a template may add keys to this mapping.
    pub fn is_open(&self) -> bool {
        self.is_unknown() || self.entries().iter().any(|entry| entry.key.is_unknown())
    }

    /// Whether `test` holds for this node or any key or value below it.
    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self)
            || self.items().iter().any(|item| item.any(test))
            || self
                .entries()
                .iter()
                .any(|entry| entry.key.any(test) || entry.value.any(test))
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// Empty unless this is a mapping.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value {
            entries
        } else {
            &[]
        }
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Node>> {
        if let Value::List(items) = &mut self.value {
            Some(Rc::make_mut(items))
        } else {
            None
        }
    }

    pub fn entries_mut(&mut self) -> Option<&mut Vec<Entry>> {
        if let Value::Map(entries) = &mut self.value {
            Some(Rc::make_mut(entries))
        } else {
            None
        }
    }

    /// The items of a list or the values of a mapping.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let values = self.entries().iter().map(|entry| &entry.value);
        self.items().iter().chain(values)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match &mut self.value {
            Value::List(items) => Rc::make_mut(items).iter_mut().collect(),
            Value::Map(entries) => Rc::make_mut(entries)
                .iter_mut()
                .map(|entry| &mut entry.value)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The last entry with this key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()
            .iter()
            .rfind(|entry| entry.key.as_str() == Some(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self
            .entries()
            .iter()
            .rposition(|entry| entry.key.as_str() == Some(key))?;
        Some(&mut self.entries_mut()?[index].value)
    }

    /// Follows dotted keys, such as `storage.files`.
    pub fn at(&self, path: &str) -> Option<&Node> {
        // Paths are short and looked up very often, and `split` first sets up a search.
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.get(&path[..dot])?.at(&path[dot + 1..]),
            None => self.get(path),
        }
    }

    pub fn at_mut(&mut self, path: &str) -> Option<&mut Node> {
        path.split('.').try_fold(self, Node::get_mut)
    }

    pub fn str_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.as_str()
    }

    pub fn int_at(&self, path: &str) -> Option<i64> {
        self.at(path)?.as_int()
    }

    pub fn is_true(&self, path: &str) -> bool {
        self.at(path).and_then(Node::as_bool) == Some(true)
    }

    pub fn items_at(&self, path: &str) -> &[Node] {
        self.at(path).map_or(&[], Node::items)
    }

    /// The node at `path` unless it is absent, null, `""`, or an empty list or mapping.
    pub fn filled(&self, path: &str) -> Option<&Node> {
        self.at(path)
            .filter(|node| node.as_str() != Some("") && !node.is_hollow())
    }

    /// Null, or a list or mapping with nothing in it.
    pub fn is_hollow(&self) -> bool {
        self.is_null()
            || (self.is_list() || self.is_map())
                && self.items().is_empty()
                && self.entries().is_empty()
    }

    /// The span of the value at `path`, or of this node when it is absent.
    pub fn span_of(&self, path: &str) -> &Span {
        &self.at(path).unwrap_or(self).span
    }

    /// Sets the value at dotted keys, making the mappings on the way.
    pub fn set(&mut self, path: &str, value: Node) {
        let (key, rest) = path
            .split_once('.')
            .map_or((path, None), |(key, rest)| (key, Some(rest)));
        if self.get(key).is_none()
            && let Some(entries) = self.entries_mut()
        {
            entries.push(Entry {
                key: Node::string(&value.span, key),
                value: Node::map(&value.span, Vec::new()),
            });
        }
        match (self.get_mut(key), rest) {
            (Some(child), Some(rest)) => child.set(rest, value),
            (Some(child), None) => *child = value,
            (None, _) => {}
        }
    }

    /// Appends to the list at dotted keys, making it if need be.
    pub fn push(&mut self, path: &str, item: Node) {
        match self.at_mut(path).and_then(Node::items_mut) {
            Some(items) => items.push(item),
            None => self.set(path, Node::list(&item.span.clone(), vec![item])),
        }
    }

    pub fn remove(&mut self, path: &str) -> Option<Node> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.at_mut(parent)?, key),
            None => (self, path),
        };
        let index = parent
            .entries()
            .iter()
            .rposition(|entry| entry.key.as_str() == Some(key))?;
        Some(parent.entries_mut()?.remove(index).value)
    }

    /// The type in the words of a message.
    pub fn describe(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::BigInt(_) => "an integer",
            Value::Float(_) => "a decimal number",
            Value::Str(_) | Value::Bytes(_) => "a string",
            Value::Timestamp(_) => "a date",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
            Value::Unknown => "a placeholder",
        }
    }

    /// A scalar as text, for paths and messages.
    pub fn label(&self) -> String {
        match &self.value {
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Str(text) | Value::BigInt(text) | Value::Timestamp(text) => text.to_string(),
            Value::Bytes(source) => source.whole().text().into_owned(),
            Value::List(_) | Value::Map(_) | Value::Unknown => "*".into(),
        }
    }

    /// The number of its keys and values, itself included.
    pub fn size(&self) -> usize {
        let entries = self.entries().iter().map(|entry| 1 + entry.value.size());
        1 + self
            .items()
            .iter()
            .map(Self::size)
            .chain(entries)
            .sum::<usize>()
    }

    /// Equal for scalars that are the same key of a mapping.
    pub fn identity(&self) -> (&'static str, String) {
        (
            self.describe(),
            if self.is_unknown() {
                format!("{:?}", self.span)
            } else {
                self.label()
            },
        )
    }

    /// Whether both hold the same data, whatever the spelling and the order of keys.
    pub fn same(&self, other: &Node) -> bool {
        match (&self.value, &other.value) {
            (Value::List(ours), Value::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs.iter()).all(|(a, b)| a.same(b))
            }
            (Value::Map(ours), Value::Map(theirs)) if ours.len() == theirs.len() => {
                let theirs: HashMap<_, _> = theirs
                    .iter()
                    .map(|entry| (entry.key.identity(), &entry.value))
                    .collect();
                ours.iter().all(|entry| {
                    theirs
                        .get(&entry.key.identity())
                        .is_some_and(|value| value.same(&entry.value))
                })
            }
            (Value::Str(ours), Value::Str(theirs)) => ours == theirs,
            (Value::Bytes(ours), Value::Bytes(theirs)) => ours.bytes() == theirs.bytes(),
            (Value::Map(_) | Value::Bytes(_), _) | (_, Value::Bytes(_)) => false,
            _ => self.identity() == other.identity(),
        }
    }
}
