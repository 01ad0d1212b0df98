//! Chooses variants of a text so that every arm of every condition is taken once, with the picks that led to it. That
//! takes one variant for each arm, where every combination would take exponentially many.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

const MOST_VARIANTS: usize = 64;

/// The arm to take of each condition. Any other condition takes its first.
pub type Picks<Condition> = BTreeMap<Condition, usize>;

/// A condition that a variant came to.
pub struct Choice<Condition> {
    pub condition: Condition,
    pub arm: usize,
    pub arms: usize,
}

/// Gives the picks of each variant but the first, which has none.
pub struct EachArm<Condition> {
    waiting: VecDeque<Picks<Condition>>,
    /// Whether each arm that was met has been taken.
    seen: BTreeMap<(Condition, usize), bool>,
    variants: usize,
}

impl<Condition> Default for EachArm<Condition> {
    fn default() -> Self {
        Self {
            waiting: VecDeque::new(),
            seen: BTreeMap::new(),
            variants: 0,
        }
    }
}

impl<Condition: Ord + Clone> EachArm<Condition> {
    /// `made` are the choices of the variant that is now finished, in order.
    pub fn after(&mut self, made: &[Choice<Condition>]) -> Option<Picks<Condition>> {
        for (turn, choice) in made.iter().enumerate() {
            self.seen
                .insert((choice.condition.clone(), choice.arm), true);
            for arm in 0..choice.arms {
                let Entry::Vacant(unseen) = self.seen.entry((choice.condition.clone(), arm)) else {
                    continue;
                };
                unseen.insert(false);
                if self.waiting.len() > MOST_VARIANTS {
                    continue;
                }
                let way = made[..turn]
                    .iter()
                    .map(|earlier| (earlier.condition.clone(), earlier.arm));
                self.waiting
                    .push_back(way.chain([(choice.condition.clone(), arm)]).collect());
            }
        }
        self.variants += 1;
        if self.variants >= MOST_VARIANTS {
            return None;
        }
        self.waiting.pop_front()
    }

    /// Whether there are arms that no variant has taken yet.
    pub fn has_arms_left(&self) -> bool {
        self.seen.values().any(|is_taken| !is_taken)
    }
}
