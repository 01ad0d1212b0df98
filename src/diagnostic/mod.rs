//! Findings about the user's data. A failure to do our own job is an `anyhow` error instead.
//!
//! `rules` is the catalogue, a `Report` collects findings with their fixes, and `wording` has the pieces that messages
//! share. It may import only from `source`.

mod agreement;
pub mod explanation;
mod fix;
mod report;
pub mod rules;
mod setting;
pub mod wording;

pub use agreement::Agreement;
pub use fix::{Fix, Proof};
pub use report::{Draft, Report};
pub use setting::{ConfigRole, Setting, Words};

use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    /// The usual severity. A finding may differ, where one consumer refuses what another ignores.
    pub severity: Severity,
    /// Whether some of its findings carry a fix. A test shows one for each such rule.
    pub has_fix: bool,
}

impl Rule {
    /// Whether `name` is this rule's id, or its group with or without the slash.
    pub fn is_named(&self, name: &str) -> bool {
        let group = name.trim_end_matches('*').trim_end_matches('/');
        self.id == name || self.id.split('/').next() == Some(group)
    }
}

/// What a rule claims. `lint::policy` decides what severity it ends with.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    /// The rule that noticed it, which differs from `rule` where the setting files it under another.
    pub cause: &'static Rule,
    pub severity: Severity,
    /// It may not hold on a guest, or with a value, that is out of the ordinary.
    pub is_only_likely: bool,
    pub message: String,
    pub help: String,
    pub span: Span,
    pub related: Vec<(Span, String)>,
    /// The name that was likely meant, where the help asks so.
    pub suggestion: Option<String>,
    pub fix: Option<Fix>,
}

impl Diagnostic {
    fn new(rule: &'static Rule, span: &Span, message: String, help: String) -> Self {
        Self {
            rule,
            cause: rule,
            severity: rule.severity,
            is_only_likely: false,
            message,
            help,
            span: span.clone(),
            related: Vec::new(),
            suggestion: None,
            fix: None,
        }
    }
}
