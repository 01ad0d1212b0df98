//! The ways through conditions that are not decided before launch.

const MOST_VARIANTS: usize = 16;

#[derive(Default)]
pub struct Choices {
    /// Those met so far.
    taken: Vec<Choice>,
    variants: usize,
}

struct Choice {
    condition: String,
    /// The one that this variant takes.
    arm: usize,
    arms: usize,
}

impl Choices {
    /// No way has one value equal to two texts, or both equal and unequal to one.
    pub fn holds(&mut self, condition: &str) -> bool {
        if let Some((value, text)) = comparison(condition, "!=") {
            return !self.holds(&format!("{value} == {text}"));
        }
        !self.rules_out(condition) && self.pick(condition, 2) == 0
    }

    fn rules_out(&self, condition: &str) -> bool {
        let Some((value, text)) = comparison(condition, "==") else {
            return false;
        };
        self.taken
            .iter()
            .filter(|choice| choice.arm == 0)
            .filter_map(|choice| comparison(&choice.condition, "=="))
            .any(|(same, other)| same == value && other != text)
    }

    /// Equal conditions take the same arm.
    pub fn pick(&mut self, condition: &str, arms: usize) -> usize {
        let is_same = |known: &&Choice| known.condition == condition && known.arms == arms;
        if let Some(known) = self.taken.iter().find(is_same) {
            return known.arm;
        }
        if arms > 1 {
            self.taken.push(Choice {
                condition: condition.into(),
                arm: 0,
                arms,
            });
        }
        0
    }

    pub fn any_made(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Moves on to the next variant, if there is one.
    pub fn advance(&mut self) -> bool {
        self.variants += 1;
        while self
            .taken
            .pop_if(|last| last.arm + 1 == last.arms)
            .is_some()
        {}
        let Some(last) = self.taken.last_mut() else {
            return false;
        };
        last.arm += 1;
        self.variants < MOST_VARIANTS
    }
}

/// The two sides of a condition that only compares a name with a quoted text.
fn comparison<'a>(condition: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let (name, text) = condition.split_once(operator)?;
    let (name, text) = (name.trim(), text.trim());
    let is_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || "._-".contains(c));
    let inner = text.strip_prefix('"')?.strip_suffix('"')?;
    (is_name && !inner.contains(['"', '$'])).then_some((name, text))
}
