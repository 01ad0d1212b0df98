//! Text that the values at hand leave out: an arm that a default turns off, or the body of a loop over nothing.
//!
//! Another caller may want it. So a value with such text is worked out a few more times, with those arms taken.

use std::collections::HashMap;

use super::Evaluator;
use crate::source::Span;

/// Each round gets one level further into nested conditions, at least.
pub const MOST_ROUNDS: usize = 12;

/// For each place, how often each of its two arms was taken.
#[derive(Default)]
pub struct Awakening {
    taken: HashMap<(String, usize), [usize; 2]>,
    /// The arms of this round. Equal conditions take the same arm.
    round: HashMap<String, bool>,
}

impl Awakening {
    pub fn next_round(&mut self) {
        self.round.clear();
    }

    pub fn has_arms_left(&self) -> bool {
        self.taken.values().flatten().any(|count| *count == 0)
    }
}

impl Evaluator<'_, '_> {
    /// The arm to take of a condition that is decided, and that has text in an arm.
    pub fn perhaps_awake(&mut self, condition: &Span, holds: bool) -> bool {
        self.traces.has_dormant_text = true;
        let (Some(awakening), true) = (&mut self.awakening, self.may_choose) else {
            return holds;
        };
        self.guesses += 1;
        let written = condition.written();
        let mut decided = [0, 0];
        decided[usize::from(holds)] = 1;
        let place = (written.source.file().to_owned(), written.start());
        let counts = awakening.taken.entry(place).or_insert(decided);
        let rarer = if counts[0] == counts[1] {
            true
        } else {
            counts[1] < counts[0]
        };
        let arm = *awakening
            .round
            .entry(condition.text().trim().into())
            .or_insert(rarer);
        counts[usize::from(arm)] += 1;
        arm
    }

    /// Whether to go through the body of a loop over nothing all the same.
    pub fn wakes_loop(&mut self) -> bool {
        self.traces.has_dormant_text = true;
        let wakes = self.awakening.is_some() && self.may_choose;
        self.guesses += usize::from(wakes);
        wakes
    }
}
