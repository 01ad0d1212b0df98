//! The ways through conditions that are not decided before launch.

const MOST_VARIANTS: usize = 16;

#[derive(Default)]
pub struct Choices {
    /// The conditions met so far, each with the arm that this variant takes.
    taken: Vec<(String, bool)>,
    variants: usize,
}

impl Choices {
    /// Equal conditions take the same arm.
    pub fn holds(&mut self, condition: &str) -> bool {
        if let Some((_, holds)) = self.taken.iter().find(|(known, _)| known == condition) {
            return *holds;
        }
        self.taken.push((condition.into(), true));
        true
    }

    pub fn any_made(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Moves on to the next variant, if there is one.
    pub fn advance(&mut self) -> bool {
        self.variants += 1;
        while self.taken.pop_if(|(_, holds)| !*holds).is_some() {}
        let Some((_, holds)) = self.taken.last_mut() else {
            return false;
        };
        *holds = false;
        self.variants < MOST_VARIANTS
    }
}
