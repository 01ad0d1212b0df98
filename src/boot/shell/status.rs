//! What a command's exit status is known to be.

use crate::boot::machine::{Known, Verdict};
use crate::boot::model::{Doubt, Weight};
use crate::source::Span;

#[derive(Debug, Clone, Default)]
pub enum Status {
    #[default]
    Success,
    Failure,
    /// It is meant to succeed, and may not.
    Doubtful(Doubt),
    /// It asks a question, and either answer is in order.
    Unknown,
    /// It asks for something that the usual images lack. This is whether it succeeds on them.
    OfMissing(bool, Span),
}

impl Status {
    pub fn of(succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self::Success,
            Some(false) => Self::Failure,
            None => Self::Unknown,
        }
    }

    /// Of the question whether what `operand` names is there.
    pub fn of_presence(exists: &Known<bool>, operand: &Span) -> Self {
        match exists.granting(Weight::Package) {
            Some(false) if exists.weight() > Weight::None => {
                Self::OfMissing(false, operand.clone())
            }
            _ => Self::of(exists.sure().copied()),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::OfMissing(succeeds, operand) => Self::OfMissing(!succeeds, operand),
            Self::Doubtful(_) | Self::Unknown => Self::Unknown,
        }
    }

    /// Of something that succeeds only if both do.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Failure, _) | (_, Self::Failure) => Self::Failure,
            (Self::Success, other) | (other, Self::Success) => other,
            (Self::Doubtful(doubt), Self::Doubtful(_)) => Self::Doubtful(doubt),
            _ => Self::Unknown,
        }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Met(None) => Self::Success,
            Verdict::Met(Some(doubt)) => Self::Doubtful(doubt),
            Verdict::Unknown => Self::Unknown,
            Verdict::Unmet => Self::Failure,
        }
    }
}
