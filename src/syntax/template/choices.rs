//! The ways through conditions that are not decided before launch, for hosts and for templates alike.

use std::collections::{HashMap, HashSet};

use super::each_arm::{Choice, EachArm, Picks};

#[derive(Default)]
pub struct Choices {
    arms: EachArm<String>,
    picks: Picks<String>,
    /// Those of this variant so far.
    made: Vec<Choice<String>>,
    /// The place of each in `made`.
    places: HashMap<String, usize>,
    /// Each arm is first tried beside the first arms of the other conditions. A closing variant takes all the last ones,
    /// which shows the faults that come only of that company.
    takes_last_arms: bool,
    has_met_several: bool,
    /// The `for_each` collections among the conditions. Each of their arms is a machine that will be there.
    collections: HashSet<String>,
    /// The conditions whose arms are the values that their author lists as allowed.
    declared: HashSet<String>,
}

impl Choices {
    /// No way has one value equal to two texts, or a condition with its opposite.
    pub fn holds(&mut self, condition: &str) -> bool {
        if let Some((value, text)) = comparison(condition, "!=") {
            return !self.holds(&format!("{value} == \"{text}\""));
        }
        if let Some(name) = condition
            .strip_prefix(['!', '^'])
            .or(condition.strip_prefix("not "))
            && is_name(name.trim())
        {
            return !self.holds(name.trim());
        }
        !self.rules_out(condition) && self.pick(condition, 2) == 0
    }

    fn rules_out(&self, condition: &str) -> bool {
        let Some((value, text)) = comparison(condition, "==") else {
            return false;
        };
        self.made
            .iter()
            .filter(|choice| choice.arm == 0)
            .filter_map(|choice| comparison(&choice.condition, "=="))
            .any(|(same, other)| same == value && other != text)
    }

    /// Equal conditions take the same arm.
    pub fn pick(&mut self, condition: &str, arms: usize) -> usize {
        if arms < 2 {
            return 0;
        }
        let last = arms - 1;
        if let Some(&place) = self.places.get(condition) {
            return self.made[place].arm.min(last);
        }
        let picked = self.picks.get(condition).copied().unwrap_or_default();
        let arm = if self.takes_last_arms {
            last
        } else {
            picked.min(last)
        };
        self.places.insert(condition.into(), self.made.len());
        self.made.push(Choice {
            condition: condition.into(),
            arm,
            arms,
        });
        arm
    }

    pub fn note_collection(&mut self, collection: &str) {
        self.collections.insert(collection.into());
    }

    /// Picks one of the values that are allowed for `name`.
    pub fn pick_allowed(&mut self, name: &str, values: usize) -> usize {
        self.declare(name);
        self.pick(name, values)
    }

    /// Each arm of this condition is meant to be used.
    pub fn declare(&mut self, condition: &str) {
        self.declared.insert(condition.into());
    }

    /// Whether this variant is sure to come about. Each allowed value of one name is meant to be used, but not each pair of two.
    pub fn is_certain(&self) -> bool {
        let mut open = self
            .made
            .iter()
            .filter(|choice| !self.collections.contains(&choice.condition));
        open.next()
            .is_none_or(|only| self.declared.contains(&only.condition))
            && open.next().is_none()
    }

    pub fn any_made(&self) -> bool {
        !self.made.is_empty()
    }

    /// Moves on to the next variant, if there is one.
    pub fn advance(&mut self) -> bool {
        let made = std::mem::take(&mut self.made);
        self.places.clear();
        let next = self.arms.after(&made);
        if self.takes_last_arms {
            return false;
        }
        self.has_met_several |= made.len() > 1;
        if let Some(picks) = next {
            self.picks = picks;
            return true;
        }
        self.takes_last_arms = self.has_met_several;
        self.takes_last_arms
    }

    /// Whether there are arms that no variant has taken.
    pub fn has_arms_left(&self) -> bool {
        self.arms.has_arms_left()
    }
}

fn is_name(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || "._-".contains(c))
}

/// The name and the text of a condition that only compares the two, as Terraform, Jinja or Go writes it.
fn comparison<'a>(condition: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let function = if operator == "==" { "eq " } else { "ne " };
    let (name, text) = match condition.strip_prefix(function) {
        Some(arguments) => arguments.split_once(' ')?,
        None => condition.split_once(operator)?,
    };
    let text = text
        .trim()
        .strip_prefix(['"', '\''])?
        .strip_suffix(['"', '\''])?;
    (is_name(name.trim()) && !text.contains(['"', '\'', '$'])).then_some((name.trim(), text))
}
