//! Terraform's values, whose text keeps its origin.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value as Json;

use crate::host::{spelling, text};
use crate::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};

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
    /// The MIME text of a `cloudinit_config`, whose parts are checked where they are written.
    Message,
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
            _ => text::unknown(&self.span),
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
            (Data::Unknown | Data::Missing(_), _) | (_, Data::Unknown | Data::Missing(_)) => None,
            (Data::Null, other) | (other, Data::Null) => Some(matches!(other, Data::Null)),
            (ours, theirs) => Some(
                self.known_text()? == other.known_text()?
                    && std::mem::discriminant(ours) == std::mem::discriminant(theirs),
            ),
        }
    }
}

/// Writes `jsonencode`'s text, and YAML that means what `yamlencode`'s does.
pub struct Encoder<'a> {
    builder: TextBuilder,
    budget: &'a mut Budget,
}

impl<'a> Encoder<'a> {
    pub fn new(call: &Span, budget: &'a mut Budget) -> Self {
        Self {
            builder: TextBuilder::new(call, Quoting::Bare),
            budget,
        }
    }

    pub fn finish(self) -> Src {
        self.builder.finish()
    }

    fn mark(&mut self, text: &str, at: &Span) {
        self.builder.escape(text, &at.part(0..0));
    }

    /// `None` past the budget.
    pub fn json(&mut self, value: &Value) -> Option<()> {
        self.budget.spend_values(1).ok()?;
        match &value.data {
            Data::Text(text) => {
                self.budget.spend_bytes(text.len()).ok()?;
                spelling::add_quoted(&mut self.builder, text, &value.span)
            }
            Data::Null => self.mark("null", &value.span),
            Data::Bool(_) | Data::Number(_) => self.builder.copy(&value.text().whole()),
            Data::List(_) | Data::Map(_) => {
                let is_map = value.members().is_some();
                self.mark(if is_map { "{" } else { "[" }, &value.span);
                for (index, (key, item)) in value.pairs()?.iter().enumerate() {
                    if index > 0 {
                        self.mark(",", &key.span);
                    }
                    if is_map {
                        self.json(key)?;
                        self.mark(":", &item.span);
                    }
                    self.json(item)?;
                }
                self.mark(if is_map { "}" } else { "]" }, &value.span);
            }
            _ => spelling::add_quoted(&mut self.builder, &value.text(), &value.span),
        }
        Some(())
    }

    pub fn yaml(&mut self, value: &Value, indent: usize) -> Option<()> {
        let Some(pairs) = value.pairs().filter(|pairs| !pairs.is_empty()) else {
            self.json(value)?;
            self.mark("\n", &value.span);
            return Some(());
        };
        for (index, (key, item)) in pairs.iter().enumerate() {
            if index > 0 {
                self.mark(&" ".repeat(indent), &key.span);
            }
            if value.members().is_none() {
                self.mark("- ", &item.span);
                self.yaml(item, indent + 2)?;
                continue;
            }
            self.json(key)?;
            let inner = if item.members().is_some() {
                indent + 2
            } else {
                indent
            };
            let is_nested = !item.is_hollow() && matches!(item.data, Data::List(_) | Data::Map(_));
            self.mark(
                &if is_nested {
                    format!(":\n{}", " ".repeat(inner))
                } else {
                    ": ".into()
                },
                &item.span,
            );
            self.yaml(item, inner)?;
        }
        Some(())
    }
}
