//! Terraform's values, whose text keeps its origin.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::number::Number;
use super::outcome::{Outcome, Stop};
use super::unicode;
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::codec::base64;
use crate::syntax::doc::{self, Node};

#[derive(Clone)]
pub struct Value {
    pub span: Span,
    pub data: Data,
}

pub type Members = BTreeMap<String, (Src, Value)>;

#[derive(Clone)]
pub enum Data {
    Unknown(Type),
    Null(Type),
    Bool(bool),
    Number(Number),
    Text(Src),
    /// Either this text, or the number or boolean that it spells. A template gets the text.
    Either(Src, Rc<Value>),
    List(Rc<[Value]>, Kind),
    /// With each key as it is written.
    Map(Rc<Members>, Kind),
    Base64(Rc<Value>),
    Gzip(Rc<Value>),
    /// A collection whose keys are not known, and whose members all look like this one.
    Each(Rc<Value>),
    /// A list of texts, less any of those that are not known.
    AtMost(Rc<[Value]>),
    /// What a data source renders from parts that are checked where they are written. It is no shorter than these bytes.
    Message(Rc<[u8]>),
    /// The same, in an encoding that is not known.
    Elsewhere,
    /// A file that is not there.
    Missing(String),
}

/// Which of Terraform's types holds the members.
#[derive(Clone)]
pub enum Kind {
    /// A tuple or an object, where each member has its own type.
    Structural,
    /// A list or a map. If the type of its members is not known, it may be structural too.
    Collection(Type),
    Set(Type),
    /// Any of these. The order is the same in all.
    Unknown,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// Terraform knows it, and we do not.
    Unknown,
    /// `any` in a declaration. Also the type of a bare `null`, and of an expression that failed.
    Any,
    String,
    Number,
    Bool,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<BTreeMap<String, Type>>),
    /// An attribute of a declared object. No value has this type.
    Optional(Rc<Optional>),
}

pub struct Optional {
    pub inner: Type,
    pub default: Value,
}

impl PartialEq for Optional {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl Data {
    pub const UNKNOWN: Self = Self::Unknown(Type::Unknown);
    pub const NULL: Self = Self::Null(Type::Any);

    pub fn tuple(items: impl Into<Rc<[Value]>>) -> Self {
        Self::List(items.into(), Kind::Structural)
    }

    pub fn list(items: impl Into<Rc<[Value]>>, element: Type) -> Self {
        Self::List(items.into(), Kind::Collection(element))
    }

    pub fn object(members: Members) -> Self {
        Self::Map(Rc::new(members), Kind::Structural)
    }

    /// Text that is written nowhere, and leads back to `span`.
    pub fn string(text: &str, span: &Span) -> Self {
        Self::Text(unicode::normalized(text::filled(text, span)))
    }

    pub fn at(self, span: &Span) -> Value {
        Value {
            span: span.clone(),
            data: self,
        }
    }
}

/// An entry of `Members`.
pub fn member(key: Src, value: Value) -> (String, (Src, Value)) {
    let key = unicode::normalized(key);
    (key.whole().text().into_owned(), (key, value))
}

impl Value {
    /// JSON as data, in which no text is a template.
    pub fn from_json(node: &Node) -> Self {
        let entry = |entry: &doc::Entry| {
            let key = entry.key.content()?;
            Some(member(key, Self::from_json(&entry.value)))
        };
        let data = match &node.value {
            doc::Value::Null => Some(Data::NULL),
            doc::Value::Bool(flag) => Some(Data::Bool(*flag)),
            doc::Value::Str(_) => node.content().map(unicode::normalized).map(Data::Text),
            doc::Value::List(items) => Some(Data::tuple(Vec::from_iter(
                items.iter().map(Self::from_json),
            ))),
            doc::Value::Map(entries) => {
                Option::from_iter(entries.iter().map(entry)).map(Data::object)
            }
            _ => Some(
                Number::parse(&node.span.text()).map_or(Data::Unknown(Type::Number), Data::Number),
            ),
        };
        data.unwrap_or(Data::UNKNOWN).at(&node.span)
    }

    pub fn map_of<const N: usize>(members: [(&str, Value); N], span: &Span) -> Self {
        let members = members.map(|(key, value)| member(text::filled(key, span), value));
        Data::object(members.into()).at(span)
    }

    /// As a template would put it in. It is a hole where there is no such text.
    pub fn text(&self) -> Src {
        match &self.data {
            Data::Text(text) | Data::Either(text, _) => text.clone(),
            Data::Bool(flag) => text::filled(&flag.to_string(), &self.span),
            Data::Number(number) => text::filled(&number.to_string(), &self.span),
            Data::Base64(inner) if !matches!(inner.data, Data::Gzip(_)) => {
                let plain = inner.text();
                if !plain.holes().is_empty() {
                    return text::unknown(&self.span);
                }
                text::filled(&base64::encode(plain.bytes()), &self.span)
            }
            _ => text::unknown(&self.span),
        }
    }

    pub fn known_text(&self) -> Option<String> {
        self.to_known_string().ok()
    }

    /// As an argument that takes a string. It may have holes.
    pub fn to_text(&self) -> Outcome<Src> {
        match &self.data {
            Data::Null(_) | Data::List(..) | Data::Map(..) => Err(Stop::Fails),
            Data::Unknown(known) if known.has_members() => Err(Stop::Fails),
            _ => Ok(self.text()),
        }
    }

    pub fn to_known_string(&self) -> Outcome<String> {
        let text = self.to_text()?;
        if !text.holes().is_empty() {
            return Err(Stop::Unknown);
        }
        Ok(text.whole().text().into_owned())
    }

    pub fn to_number(&self) -> Outcome<Number> {
        match &self.data {
            Data::Number(number) => Ok(number.clone()),
            Data::Bool(_) | Data::Unknown(Type::Bool) => Err(Stop::Fails),
            Data::Either(text, typed) => {
                let (number, spelt) = (typed.to_number()?, Number::parse(&text.whole().text()));
                // YAML reads `0644` as 420, and Terraform as 644.
                if spelt.is_ok_and(|spelt| spelt.compare(&number).is_ne()) {
                    return Err(Stop::Unknown);
                }
                Ok(number)
            }
            _ => Number::parse(&self.to_known_string()?),
        }
    }

    pub fn to_integer(&self) -> Outcome<i64> {
        self.to_number()?.to_i64().ok_or(Stop::Fails)
    }

    pub fn to_bool(&self) -> Outcome<bool> {
        match &self.data {
            Data::Bool(flag) => Ok(*flag),
            Data::Number(_) | Data::Unknown(Type::Number) => Err(Stop::Fails),
            Data::Either(_, typed) => typed.to_bool().or(Err(Stop::Undecided)),
            _ => match self.to_known_string()?.as_str() {
                "true" | "1" => Ok(true),
                "false" | "0" => Ok(false),
                _ => Err(Stop::Fails),
            },
        }
    }

    /// Of a tuple, a list or a set.
    pub fn to_items(&self) -> Outcome<(&[Value], &Kind)> {
        match &self.data {
            Data::List(items, kind) => Ok((items, kind)),
            Data::Unknown(Type::Map(_) | Type::Object(_)) => Err(Stop::Fails),
            _ => Err(self.lack_of_members()),
        }
    }

    /// Of an object or a map.
    pub fn to_members(&self) -> Outcome<(&Members, &Kind)> {
        match &self.data {
            Data::Map(members, kind) => Ok((members, kind)),
            Data::Unknown(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => Err(Stop::Fails),
            _ => Err(self.lack_of_members()),
        }
    }

    /// What comes of asking for members that it does not show.
    pub fn lack_of_members(&self) -> Stop {
        match &self.data {
            Data::Unknown(known) if !known.is_primitive() => Stop::Unknown,
            Data::Each(_) | Data::AtMost(_) => Stop::Unknown,
            _ => Stop::Fails,
        }
    }

    pub fn items(&self) -> Option<&[Value]> {
        Some(self.to_items().ok()?.0)
    }

    pub fn members(&self) -> Option<&Members> {
        Some(self.to_members().ok()?.0)
    }

    /// Of a list or a map. Anything else has no members.
    pub fn count(&self) -> usize {
        match &self.data {
            Data::List(items, _) => items.len(),
            Data::Map(members, _) => members.len(),
            _ => 0,
        }
    }

    /// What `for` goes through.
    pub fn pairs(&self) -> Outcome<Vec<(Value, Value)>> {
        let Data::List(items, kind) = &self.data else {
            let pair = |(key, value): &(Src, Value)| {
                (Data::Text(key.clone()).at(&key.whole()), value.clone())
            };
            return match &self.data {
                Data::Map(members, _) => Ok(members.values().map(pair).collect()),
                _ => Err(self.lack_of_members()),
            };
        };
        let pair = |(index, item): (usize, &Value)| {
            let key = match kind {
                Kind::Set(_) => item.data.clone(),
                Kind::Unknown => Data::UNKNOWN,
                _ => Data::Number(Number::count(index)),
            };
            (key.at(&item.span), item.clone())
        };
        Ok(items.iter().enumerate().map(pair).collect())
    }

    /// Stands for every key and member of a collection that is not known.
    pub fn any_pair(&self) -> (Value, Value) {
        let unknown = Data::UNKNOWN.at(&self.span);
        match &self.data {
            Data::Each(any) => (unknown, Value::clone(any)),
            _ => (unknown.clone(), unknown),
        }
    }

    /// The member at every index, as in the instances of a data source that do not use `count.index`.
    pub fn only_member(&self) -> Option<&Value> {
        let (first, rest) = self.items()?.split_first()?;
        let is_same = |other: &Value| match (&first.data, &other.data) {
            (Data::Text(ours), Data::Text(theirs)) => Rc::ptr_eq(ours, theirs),
            (Data::Base64(ours), Data::Base64(theirs)) => Rc::ptr_eq(ours, theirs),
            (Data::Message(ours), Data::Message(theirs)) => Rc::ptr_eq(ours, theirs),
            _ => false,
        };
        (first.is_document() && rest.iter().all(is_same)).then_some(first)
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

    /// Whether it is text of which some is not known.
    pub fn has_holes(&self) -> bool {
        match &self.data {
            Data::Text(text) => !text.holes().is_empty(),
            Data::Base64(inner) | Data::Gzip(inner) => inner.has_holes(),
            Data::Message(_) | Data::Elsewhere | Data::Missing(_) => true,
            _ => false,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn is_hollow(&self) -> bool {
        match &self.data {
            Data::Null(_) => true,
            Data::Text(text) => text.len() == 0,
            Data::List(..) | Data::Map(..) => self.count() == 0,
            _ => false,
        }
    }

    pub fn is_empty_string(&self) -> bool {
        match &self.data {
            Data::Text(text) => text.len() == 0,
            Data::Base64(inner) => inner.is_empty_string(),
            _ => false,
        }
    }
}
