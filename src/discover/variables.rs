//! The values that `--var`, `--var-file` and the `vars` of the settings give.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Source, Span};
use crate::syntax::secret;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variables {
    pub values: BTreeMap<String, Given>,
    /// Those that came from a file whose name says that it holds secrets.
    secret_names: BTreeSet<String>,
}

impl From<BTreeMap<String, Given>> for Variables {
    fn from(values: BTreeMap<String, Given>) -> Self {
        Self {
            values,
            secret_names: BTreeSet::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    Null,
    Bool(bool),
    /// As it is written.
    Number(String),
    Text(String),
    /// The text of a `--var`, which a declared type may make an expression.
    Argument(String),
    /// A bare word of YAML such as `1.10`, `0644` or `yes`: as it is written, and what YAML makes of it.
    Either(String, Box<Given>),
    /// A number that a template may count with, but not write.
    Textless(Box<Given>),
    List(Vec<Given>),
    Map(BTreeMap<String, Given>),
}

impl Variables {
    pub fn overridden_by(&self, others: &Self) -> Self {
        Self {
            values: self
                .values
                .clone()
                .into_iter()
                .chain(others.values.clone())
                .collect(),
            secret_names: &self.secret_names | &others.secret_names,
        }
    }

    /// As read from the file of this name.
    pub fn read_from(mut self, file: &str) -> Self {
        if secret::is_secret_file(file) {
            self.secret_names.extend(self.values.keys().cloned());
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The values whose names say that they are secrets.
    pub fn sensitive(&self) -> Vec<Span> {
        let mut texts = Vec::new();
        for (name, value) in &self.values {
            if secret::may_name_a_secret(name.as_bytes()) || self.secret_names.contains(name) {
                value.add_texts(&mut texts);
            }
        }
        texts
            .into_iter()
            .map(|text| Source::input("", text).whole())
            .collect()
    }

    /// For the hosts whose parameters are all text.
    pub fn text(&self, name: &str) -> Option<String> {
        match self.values.get(name)? {
            Given::Bool(flag) => Some(flag.to_string()),
            Given::Number(text)
            | Given::Text(text)
            | Given::Argument(text)
            | Given::Either(text, _) => Some(text.clone()),
            Given::Null | Given::Textless(_) | Given::List(_) | Given::Map(_) => None,
        }
    }
}

impl Given {
    fn add_texts<'a>(&'a self, texts: &mut Vec<&'a str>) {
        match self {
            Self::Number(text)
            | Self::Text(text)
            | Self::Argument(text)
            | Self::Either(text, _)
                if !secret::is_keyword(text.as_bytes()) =>
            {
                texts.push(text)
            }
            Self::List(items) => items.iter().for_each(|item| item.add_texts(texts)),
            Self::Map(members) => members.values().for_each(|member| member.add_texts(texts)),
            _ => {}
        }
    }

    /// Whether `test` holds for it, or for a member at any depth.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.any(test)),
            Self::Map(members) => members.values().any(|member| member.any(test)),
            scalar => test(scalar),
        }
    }
}
