//! The values that `--var`, `--var-file` and the `vars` of the settings give.

use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variables(pub BTreeMap<String, Given>);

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
        Self(self.0.clone().into_iter().chain(others.0.clone()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For the hosts whose parameters are all text.
    pub fn text(&self, name: &str) -> Option<String> {
        match self.0.get(name)? {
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
    /// Whether `test` holds for it, or for a member at any depth.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.any(test)),
            Self::Map(members) => members.values().any(|member| member.any(test)),
            scalar => test(scalar),
        }
    }
}
