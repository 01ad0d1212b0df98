//! One thing that went wrong, and the place that is held to account for it.

use crate::boot::{Boot, Step};
use crate::diagnostic::{Diagnostic, Report, Rule, Severity};
use crate::payload::Layer;
use crate::source::Span;
use crate::syntax::log::Line;

/// What `validate` says under these names is no reason for a failure.
const BESIDE_THE_POINT: [&str; 8] = [
    "secret",
    "size",
    "policy",
    "template/detected",
    "schema/deprecated",
    "schema/tolerated",
    "boot/no-login",
    "boot/default-user",
];

/// What the logs are held against.
pub struct Case<'a> {
    pub boot: &'a Boot,
    pub lint: &'a Report,
    pub layers: Vec<&'a Layer>,
}

#[derive(Clone)]
pub struct Suspect {
    pub span: Span,
    /// The logs leave no other place.
    pub is_certain: bool,
}

impl Suspect {
    pub fn new(span: &Span, is_certain: bool) -> Self {
        Self {
            span: span.clone(),
            is_certain,
        }
    }
}

pub struct Blame {
    pub rule: &'static Rule,
    /// Such as "this command failed".
    pub what: String,
    /// What is quoted. Without a suspect, the finding stands at it.
    pub said: Line,
    pub suspect: Option<Suspect>,
    /// What did not run because of it.
    pub loss: Option<String>,
    pub help: Option<String>,
    pub related: Vec<(Span, &'static str)>,
    /// Where its rule's is too grave.
    pub severity: Option<Severity>,
    /// Where it comes in the boot, as the number of a step.
    pub turn: usize,
}

impl Blame {
    pub fn new(rule: &'static Rule, what: impl Into<String>, said: &Line) -> Self {
        Self {
            rule,
            what: what.into(),
            said: said.clone(),
            suspect: None,
            loss: None,
            help: None,
            related: Vec::new(),
            severity: None,
            turn: usize::MAX,
        }
    }

    pub fn at(self, suspect: impl Into<Option<Suspect>>) -> Self {
        Self {
            suspect: suspect.into(),
            ..self
        }
    }

    pub fn loss(self, loss: impl Into<String>) -> Self {
        Self {
            loss: Some(loss.into()),
            ..self
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self {
            severity: Some(severity),
            ..self
        }
    }

    pub fn turn(self, turn: usize) -> Self {
        Self { turn, ..self }
    }
}

/// How well a payload accounts for the logs. More is better.
pub fn fit(blames: &[Blame]) -> (usize, usize) {
    let suspects = || blames.iter().filter_map(|blame| blame.suspect.as_ref());
    (
        suspects().filter(|suspect| suspect.is_certain).count(),
        suspects().count(),
    )
}

/// A span as its author wrote it. Text that is decoded twice is still the same text.
pub struct Place(Vec<Span>);

impl Place {
    pub fn of(span: &Span) -> Self {
        Self(span.trail())
    }

    pub fn is_in_same_text(&self, other: &Self) -> bool {
        let outer = |place: &Self| Vec::from_iter(place.0.iter().rev().skip(1).map(Span::start));
        self.0[0].source.file() == other.0[0].source.file() && outer(self) == outer(other)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (own, theirs) = (self.innermost(), other.innermost());
        own.start() < theirs.end().max(theirs.start() + 1)
            && theirs.start() < own.end().max(own.start() + 1)
            && self.is_in_same_text(other)
    }

    /// Whether `inner` lies in it, or in text that is decoded from it.
    pub fn holds(&self, inner: &Self) -> bool {
        inner
            .0
            .get(..self.0.len())
            .is_some_and(|outer| self.overlaps(&Self(outer.to_vec())))
    }

    pub fn innermost(&self) -> &Span {
        &self.0[self.0.len() - 1]
    }
}

/// The gravest of `validate`'s findings that `is_wanted` picks, and the first of those.
pub fn known_mistake(
    lint: &Report,
    is_wanted: impl Fn(&Diagnostic) -> bool,
) -> Option<&Diagnostic> {
    let mistakes = lint.diagnostics().iter().filter(|found| {
        found.severity > Severity::Note
            && !BESIDE_THE_POINT
                .iter()
                .any(|name| found.rule.is_named(name))
    });
    mistakes
        .filter(|found| is_wanted(found))
        .min_by_key(|found| std::cmp::Reverse(found.severity))
}

impl<'a> Case<'a> {
    /// A mistake under one of these rules or groups. The logs confirm that there is one, and an error is sure to be it.
    pub fn mistake_named(&self, names: &[&str]) -> Option<Suspect> {
        let found = known_mistake(self.lint, |found| {
            names.iter().any(|name| found.cause.is_named(name))
        })?;
        Some(Suspect::new(&found.span, found.severity == Severity::Error))
    }

    pub fn mistake_in(&self, span: &Span) -> Option<&'a Diagnostic> {
        let place = Place::of(span);
        known_mistake(self.lint, |found| place.holds(&Place::of(&found.span)))
    }

    pub fn step_at(&self, span: &Span) -> Option<&'a Step> {
        let place = Place::of(span);
        self.boot
            .steps
            .iter()
            .find(|step| step.is_declared() && Place::of(&step.span).holds(&place))
    }
}
