//! A config that parts are merged into. A change costs what it touches, however large the config has become.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::syntax::doc::{Entry, Node, Value};

pub type Members = IndexMap<(&'static str, String), Member>;

#[derive(Clone)]
pub struct Member {
    pub key: Node,
    pub value: MergeTarget,
}

#[derive(Clone)]
pub struct MergeTarget {
    first: Node,
    /// Its content, once something has looked inside.
    opened: Option<Box<Opened>>,
}

#[derive(Clone)]
enum Opened {
    Map(Members),
    List(VecDeque<MergeTarget>),
    Text(String),
    Scalar,
}

impl From<&Node> for MergeTarget {
    fn from(node: &Node) -> Self {
        Self {
            first: node.clone(),
            opened: None,
        }
    }
}

impl From<&Entry> for Member {
    fn from(entry: &Entry) -> Self {
        Self {
            key: entry.key.clone(),
            value: (&entry.value).into(),
        }
    }
}

impl Member {
    pub fn to_entry(&self) -> Entry {
        Entry {
            key: self.key.clone(),
            value: self.value.to_node(),
        }
    }

    pub fn as_first_set(&self) -> Entry {
        Entry {
            key: self.key.clone(),
            value: self.value.first.clone(),
        }
    }
}

impl MergeTarget {
    /// The value as it was first set, which gives its type and place.
    pub fn first(&self) -> &Node {
        &self.first
    }

    fn open(&mut self) -> &mut Opened {
        self.opened.get_or_insert_with(|| {
            Box::new(match &self.first.value {
                Value::Map(entries) => Opened::Map(
                    entries
                        .iter()
                        .map(|entry| (entry.key.identity(), entry.into()))
                        .collect(),
                ),
                Value::List(items) => Opened::List(items.iter().map(Self::from).collect()),
                Value::Str(text) => Opened::Text(text.to_string()),
                _ => Opened::Scalar,
            })
        })
    }

    pub fn members(&mut self) -> Option<&mut Members> {
        match self.open() {
            Opened::Map(members) => Some(members),
            _ => None,
        }
    }

    pub fn items(&mut self) -> Option<&mut VecDeque<Self>> {
        match self.open() {
            Opened::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn text(&mut self) -> Option<&mut String> {
        match self.open() {
            Opened::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn same(&self, other: &Node) -> bool {
        match self.opened.as_deref() {
            Some(Opened::Map(members)) if members.len() != other.entries().len() => false,
            Some(Opened::List(items)) if items.len() != other.items().len() => false,
            _ => self.to_node().same(other),
        }
    }

    pub fn to_node(&self) -> Node {
        let value = match self.opened.as_deref() {
            Some(Opened::Map(members)) => Value::Map(
                members
                    .values()
                    .map(Member::to_entry)
                    .collect::<Vec<_>>()
                    .into(),
            ),
            Some(Opened::List(items)) => {
                Value::List(items.iter().map(Self::to_node).collect::<Vec<_>>().into())
            }
            Some(Opened::Text(text)) => Value::Str(text.as_str().into()),
            Some(Opened::Scalar) | None => return self.first.clone(),
        };
        Node {
            value,
            ..self.first.clone()
        }
    }
}
