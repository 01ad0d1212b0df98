//! Terraform's values, whose text keeps its origin.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value as Json;

use crate::codec::base64;
use crate::host::text;
use crate::source::{Span, Src};

#[derive(Clone)]
pub struct Value {
    pub span: Span,
    pub data: Data,
}

pub type Members = BTreeMap<String, (Src, Value)>;

#[derive(Clone)]
pub enum Data {
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(Src),
    List(Rc<[Value]>),
    /// With each key as it is written.
    Map(Rc<Members>),
    Base64(Rc<Value>),
    Gzip(Rc<Value>),
    /// A collection whose keys are not known, and whose members all look like this one.
    Each(Rc<Value>),
    /// What a data source renders from parts that are checked where they are written. It is no shorter than these bytes.
    Message(Rc<[u8]>),
    /// The same, in an encoding that is not known.
    Elsewhere,
    /// A key that its collection does not have.
    Absent,
    /// A file that is not there.
    Missing(String),
}

impl Data {
    pub fn at(self, span: &Span) -> Value {
        Value {
            span: span.clone(),
            data: self,
        }
    }
}

impl Value {
    pub fn from_json(json: &Json, span: &Span) -> Self {
        match json {
            Json::Null => Data::Null,
            Json::Bool(flag) => Data::Bool(*flag),
            Json::Number(number) => number.as_i64().map_or_else(
                || Data::Text(text::filled(&number.to_string(), span)),
                Data::Number,
            ),
            Json::String(value) => Data::Text(text::filled(value, span)),
            Json::Array(items) => Data::List(
                items
                    .iter()
                    .map(|item| Self::from_json(item, span))
                    .collect(),
            ),
            Json::Object(members) => Data::Map(Rc::new(
                members
                    .iter()
                    .map(|(key, value)| {
                        (
                            key.clone(),
                            (text::filled(key, span), Self::from_json(value, span)),
                        )
                    })
                    .collect(),
            )),
        }
        .at(span)
    }

    pub fn to_json(&self) -> Option<Json> {
        Some(match &self.data {
            Data::Null => Json::Null,
            Data::Bool(flag) => (*flag).into(),
            Data::Number(number) => (*number).into(),
            Data::List(items) => items.iter().map(Self::to_json).collect::<Option<_>>()?,
            Data::Map(members) => Json::Object(
                members
                    .iter()
                    .map(|(key, (_, value))| Some((key.clone(), value.to_json()?)))
                    .collect::<Option<_>>()?,
            ),
            _ => self.known_text()?.into(),
        })
    }

    /// As a template would put it in.
    pub fn text(&self) -> Src {
        match &self.data {
            Data::Text(text) => text.clone(),
            Data::Bool(flag) => text::filled(&flag.to_string(), &self.span),
            Data::Number(number) => text::filled(&number.to_string(), &self.span),
            Data::Base64(inner) => match &inner.data {
                Data::Text(plain) if plain.holes().is_empty() => {
                    text::filled(&base64::encode(plain.bytes()), &self.span)
                }
                _ => text::unknown(&self.span),
            },
            _ => text::unknown(&self.span),
        }
    }

    pub fn map_of<const N: usize>(members: [(&str, Value); N], span: &Span) -> Self {
        let member =
            |(key, value): (&str, Value)| (key.to_owned(), (text::filled(key, span), value));
        Data::Map(Rc::new(members.map(member).into())).at(span)
    }

    pub fn number(&self) -> Option<i64> {
        self.known_text()?.parse().ok()
    }

    /// Of a list or a map. Anything else has no members.
    pub fn count(&self) -> usize {
        match &self.data {
            Data::List(items) => items.len(),
            Data::Map(members) => members.len(),
            _ => 0,
        }
    }

    /// Whether it could be a whole payload.
    pub fn is_document(&self) -> bool {
        match &self.data {
            Data::Text(text) => text.bytes().trim_ascii().contains(&b'\n'),
            Data::Base64(inner) | Data::Gzip(inner) => inner.is_document(),
            Data::Message(_) | Data::Elsewhere => true,
            _ => false,
        }
    }

    /// Stands for every key and member of a collection that is not known.
    pub fn any_pair(&self) -> (Value, Value) {
        let unknown = Data::Unknown.at(&self.span);
        match &self.data {
            Data::Each(any) => (unknown, Value::clone(any)),
            _ => (unknown.clone(), unknown),
        }
    }

    pub fn known_text(&self) -> Option<String> {
        let text = self.text();
        text.holes()
            .is_empty()
            .then(|| text.whole().text().into_owned())
    }

    pub fn truth(&self) -> Option<bool> {
        self.known_text()?.parse().ok()
    }

    pub fn items(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn members(&self) -> Option<&Members> {
        match &self.data {
            Data::Map(members) => Some(members),
            _ => None,
        }
    }

    pub fn member(&self, key: &str) -> Option<Value> {
        match &self.data {
            Data::List(items) => items.get(key.parse::<usize>().ok()?).cloned(),
            _ => Some(self.members()?.get(key)?.1.clone()),
        }
    }

    /// What `for` goes through.
    pub fn pairs(&self) -> Option<Vec<(Value, Value)>> {
        match &self.data {
            Data::List(items) => Some(
                (0..)
                    .zip(items.iter())
                    .map(|(index, item)| (Data::Number(index).at(&item.span), item.clone()))
                    .collect(),
            ),
            _ => Some(
                self.members()?
                    .values()
                    .map(|(key, value)| (Data::Text(key.clone()).at(&key.whole()), value.clone()))
                    .collect(),
            ),
        }
    }

    pub fn is_hollow(&self) -> bool {
        match &self.data {
            Data::Null => true,
            Data::Text(text) => text.len() == 0,
            Data::List(items) => items.is_empty(),
            Data::Map(members) => members.is_empty(),
            _ => false,
        }
    }

    /// `None` where that cannot be told.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (&self.data, &other.data) {
            (Data::Unknown | Data::Absent | Data::Missing(_), _)
            | (_, Data::Unknown | Data::Absent | Data::Missing(_)) => None,
            _ if (self.is_document() && other.is_hollow())
                || (self.is_hollow() && other.is_document()) =>
            {
                Some(false)
            }
            (Data::Null, other) | (other, Data::Null) => Some(matches!(other, Data::Null)),
            (ours, theirs) => Some(
                self.known_text()? == other.known_text()?
                    && matches!(ours, Data::Number(_) | Data::Bool(_))
                        == matches!(theirs, Data::Number(_) | Data::Bool(_)),
            ),
        }
    }
}
