//! The values that `--var` and `--var-file` give.

use serde_json::{Map, Value as Json};

#[derive(Debug, Clone, Default)]
pub struct Variables(pub Map<String, Json>);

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
            Json::String(text) => Some(text.clone()),
            scalar @ (Json::Bool(_) | Json::Number(_)) => Some(scalar.to_string()),
            _ => None,
        }
    }
}
