//! What comes of working something out: a value, no knowledge, or an error in Terraform.

use crate::source::limits::Limit;

/// Why there is no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// Terraform has one, for all we know. The values beside it still count.
    Unknown,
    /// Terraform may well raise an error, so nothing may be made of the expression around it.
    Undecided,
    /// Terraform raises an error.
    Fails,
}

pub type Outcome<T> = Result<T, Stop>;

impl From<Limit> for Stop {
    fn from(_: Limit) -> Self {
        Self::Unknown
    }
}

/// An error in either counts for more than a value that is not known.
pub fn both<A, B>(first: Outcome<A>, second: Outcome<B>) -> Outcome<(A, B)> {
    match (first, second) {
        (Err(Stop::Unknown), Err(stop)) => Err(stop),
        (first, second) => Ok((first?, second?)),
    }
}

/// The same for any number of them.
pub fn all<T>(outcomes: impl Iterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let (mut values, mut is_known) = (Vec::new(), true);
    for outcome in outcomes {
        match outcome {
            Err(Stop::Unknown) => is_known = false,
            outcome => values.push(outcome?),
        }
    }
    is_known.then_some(values).ok_or(Stop::Unknown)
}
