//! Findings about the user's data. A failure to do our own job is an `anyhow` error instead.

pub mod explanation;
pub mod rules;

use std::collections::HashSet;

use crate::limits::Limit;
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
}

impl Rule {
    /// Whether `name` is this rule's id or its group, with or without the slash.
    pub fn is_named(&self, name: &str) -> bool {
        let group = name.trim_end_matches('*').trim_end_matches('/');
        self.id == name || self.id.split('/').next() == Some(group)
    }
}

#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub span: Span,
    /// The dotted keys that lead to the span in its document.
    pub path: Option<String>,
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn related(&mut self, span: &Span, label: impl Into<String>) -> &mut Self {
        self.related.push((span.clone(), label.into()));
        self
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }
}

#[derive(Debug, Default, Clone)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// What a snippet must not show.
    pub secrets: Vec<Span>,
}

impl Report {
    /// `help` is not optional: every message says how to fix it.
    pub fn add(
        &mut self,
        rule: &'static Rule,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic {
            rule,
            severity: rule.severity,
            message: message.into(),
            help: help.into(),
            span: span.clone(),
            path: None,
            related: Vec::new(),
        })
    }

    pub fn over(&mut self, limit: Limit, span: &Span) {
        self.add(&rules::INPUT_LIMIT, span, limit.message(), limit.help());
    }

    pub fn append(&mut self, mut other: Report) {
        self.diagnostics.append(&mut other.diagnostics);
        self.secrets.append(&mut other.secrets);
    }

    pub fn has_errors(&self) -> bool {
        self.fails(false)
    }

    pub fn fails(&self, strict: bool) -> bool {
        let bar = if strict {
            Severity::Warning
        } else {
            Severity::Error
        };
        self.diagnostics.iter().any(|found| found.severity >= bar)
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.diagnostics.iter().any(|found| found.rule == rule)
    }

    /// Aliases, template branches and merged results reach one piece of text several times.
    pub fn remove_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.diagnostics.retain(|found| {
            seen.insert((
                found.rule.id,
                found.span.written().id(),
                found.message.clone(),
            ))
        });
    }
}
