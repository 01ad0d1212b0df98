//! The findings of one run of the checks.

use std::collections::HashSet;

use super::setting::{ConfigRole, Setting};
use super::{Diagnostic, Fix, Rule, Severity, rules};
use crate::source::Span;
use crate::source::limits::{FINDINGS, Limit};

#[derive(Debug, Default, Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    setting: Setting,
}

/// Adds details to the finding that was just reported. It has none once the report is full.
pub struct Draft<'a> {
    found: Option<&'a mut Diagnostic>,
    role: ConfigRole,
}

impl Draft<'_> {
    pub fn related(self, span: &Span, label: impl Into<String>) -> Self {
        self.with(|found| found.related.push((span.clone(), label.into())))
    }

    /// For a form of the mistake that does more or less harm than its rule's usual one. Doubt is not said here.
    pub fn severity(self, severity: Severity) -> Self {
        let role = self.role;
        self.with(|found| {
            found.severity = severity;
            found.rule = role.rule_for(found.cause, severity);
        })
    }

    /// It goes wrong on the usual guests, or with the usual values, and may not on others.
    pub fn likely(self) -> Self {
        self.likely_if(true)
    }

    pub fn likely_if(self, is_in_doubt: bool) -> Self {
        self.with(|found| found.is_only_likely = is_in_doubt)
    }

    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        self.with(|found| found.fix = fix.into())
    }

    pub fn fix_if(self, applies: bool, fix: impl Into<Option<Fix>>) -> Self {
        if applies { self.fix(fix) } else { self }
    }

    pub fn suggestion(self, name: Option<&str>) -> Self {
        self.with(|found| found.suggestion = name.map(str::to_owned))
    }

    fn with(mut self, describe: impl FnOnce(&mut Diagnostic)) -> Self {
        if let Some(found) = &mut self.found {
            describe(found);
        }
        self
    }
}

impl Report {
    pub fn new(setting: impl Into<Setting>) -> Self {
        Self {
            setting: setting.into(),
            ..Self::default()
        }
    }

    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// Sets the setting of the findings that follow.
    pub fn move_to(&mut self, setting: Setting) {
        self.setting = setting;
    }

    /// Runs `check` on this report under another setting.
    pub fn within(&mut self, setting: impl Into<Setting>, check: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.setting, setting.into());
        check(self);
        self.setting = outer;
    }

    /// `help` is not optional: every message says how to fix it.
    pub fn add(
        &mut self,
        rule: &'static Rule,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Draft<'_> {
        let role = self.setting.role;
        let (message, help) = self.setting.worded(rule, span, message.into(), help.into());
        self.keep(Diagnostic {
            rule: role.rule_for(rule, rule.severity),
            ..Diagnostic::new(rule, span, message, help)
        });
        let found = if self.is_full() {
            None
        } else {
            self.diagnostics.last_mut()
        };
        Draft { found, role }
    }

    pub fn over(&mut self, limit: Limit, span: &Span) {
        self.add(&rules::INPUT_LIMIT, span, limit.message(), limit.help());
    }

    /// The first finding past the limit gives way to one that says so.
    fn keep(&mut self, found: Diagnostic) {
        if self.is_full() {
            return;
        }
        if self.diagnostics.len() < FINDINGS {
            return self.diagnostics.push(found);
        }
        let (message, help) = (Limit::Findings.message(), Limit::Findings.help());
        let over = Diagnostic::new(
            &rules::INPUT_LIMIT,
            &found.span,
            message.into(),
            help.into(),
        );
        self.diagnostics.push(over);
    }

    pub fn is_full(&self) -> bool {
        self.diagnostics.len() > FINDINGS
    }

    pub fn append(&mut self, other: Report) {
        other
            .diagnostics
            .into_iter()
            .for_each(|found| self.keep(found));
    }

    /// Takes over those of another report's findings that `is_wanted` picks.
    pub fn copy_from(&mut self, other: &Report, is_wanted: impl Fn(&Diagnostic) -> bool) {
        let wanted = other.diagnostics.iter().filter(|found| is_wanted(found));
        wanted.for_each(|found| self.keep(found.clone()));
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.reaches(Severity::Error)
    }

    /// Whether any finding is at least this severe.
    pub fn reaches(&self, bar: Severity) -> bool {
        self.diagnostics.iter().any(|found| found.severity >= bar)
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.diagnostics.iter().any(|found| found.cause == rule)
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&Diagnostic) -> bool) {
        self.diagnostics.retain(is_kept);
    }

    /// Makes all but the first `count` findings only likely.
    pub fn doubt_from(&mut self, count: usize) {
        for found in self.diagnostics.iter_mut().skip(count) {
            found.is_only_likely = true;
        }
    }

    /// Gives each finding its last severity, and drops those that get none.
    pub fn grade(&mut self, decide: impl Fn(&Diagnostic) -> Option<Severity>) {
        self.diagnostics.retain_mut(|found| {
            decide(found)
                .map(|severity| found.severity = severity)
                .is_some()
        });
    }

    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(&Diagnostic) -> K) {
        self.diagnostics.sort_by_cached_key(key);
    }

    /// Aliases, template branches and merged results reach one piece of text several times.
    pub fn remove_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.retain(|found| {
            seen.insert((
                found.rule.id,
                found.span.written().id(),
                found.message.clone(),
            ))
        });
    }
}
