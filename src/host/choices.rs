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
    pub fn holds(&mut self, condition: &str) -> bool {
        self.pick(condition, 2) == 0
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
