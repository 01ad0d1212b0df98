//! Why a step may not take effect, or why what it did may not hold any more.

use std::cell::Cell;
use std::rc::Rc;

use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Image,
    Package,
    /// A program that is not known ran before the step that makes a file, and may have made it first.
    MadeEarlier,
    Program,
    MayFail,
    MayEnd,
    Condition,
    Template,
    Background,
    /// A command or a module changes things there, in a way that is not followed.
    Touched,
    Race,
    Restart,
    HardLink,
}

/// Each question says how heavy a doubt it can live with. Only an answer with none is certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    None,
    /// It is so on the usual images.
    Image,
    /// It is so unless a package or a service has brought something under this very name.
    Package,
    /// It is so unless a program has changed what it was not told of.
    Program,
    /// It is so where every step does what its author meant.
    Failure,
    /// It may as well be otherwise.
    Open,
}

impl Reason {
    pub fn weight(self) -> Weight {
        match self {
            Self::Image => Weight::Image,
            Self::Package => Weight::Package,
            Self::MadeEarlier | Self::Program => Weight::Program,
            Self::MayFail | Self::MayEnd => Weight::Failure,
            Self::Condition
            | Self::Template
            | Self::Background
            | Self::Touched
            | Self::Race
            | Self::Restart
            | Self::HardLink => Weight::Open,
        }
    }

    /// Of the doubt's own place, where it has one.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Image => "it depends on the build of the image",
            Self::Package => "a package or a service may have brought it",
            Self::MadeEarlier => "an earlier command may have made it first",
            Self::Program => "a program that is not known may have changed it",
            Self::MayFail => "it rests on a step that may fail",
            Self::MayEnd => "the script may end before it",
            Self::Condition => "it rests on a condition",
            Self::Template => "the template may leave it out",
            Self::Background => "it rests on a command in the background",
            Self::Touched => "it may be changed in a way that is not followed",
            Self::Restart => "the machine restarts, and only its first boot is followed",
            Self::Race => "two units change it, in no set order",
            Self::HardLink => "a hard link shares it",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Doubt {
    pub reason: Reason,
    pub span: Option<Span>,
}

impl Doubt {
    pub fn at(reason: Reason, span: &Span) -> Self {
        Self {
            reason,
            span: Some(span.clone()),
        }
    }

    pub fn of_image() -> Self {
        Self {
            reason: Reason::Image,
            span: None,
        }
    }
}

/// A run of steps, such as a branch, in which a later one runs only if the earlier ones did.
#[derive(Debug, Clone)]
pub struct Scope(Rc<Cell<usize>>);

impl Scope {
    pub fn open() -> Self {
        Self(Rc::new(Cell::new(usize::MAX)))
    }

    /// `next` is the number of the first step after it.
    pub fn close(&self, next: usize) {
        self.0.set(next);
    }
}

/// The heaviest of several doubts.
#[derive(Debug, Clone, Default)]
pub struct Doubts(Option<Rc<Heaviest>>);

#[derive(Debug, Clone, Default)]
struct Heaviest {
    lasting: Option<Doubt>,
    /// It counts only for what comes after its scope.
    scoped: Option<(Doubt, Scope)>,
}

impl From<Doubt> for Doubts {
    fn from(doubt: Doubt) -> Self {
        Self::default().and(Some(&doubt))
    }
}

impl Doubts {
    pub fn after(scope: &Scope, doubt: Doubt) -> Self {
        Self(Some(Rc::new(Heaviest {
            lasting: None,
            scoped: Some((doubt, scope.clone())),
        })))
    }

    /// The one that counts wherever it is asked. `seen_from` makes one of a doubt whose scope is over.
    pub fn heaviest(&self) -> Option<&Doubt> {
        self.0.as_ref()?.lasting.as_ref()
    }

    pub fn weight(&self) -> Weight {
        self.heaviest()
            .map_or(Weight::None, |doubt| doubt.reason.weight())
    }

    /// Of two that weigh the same, the new one is kept.
    pub fn and(&self, doubt: Option<&Doubt>) -> Self {
        let Some(doubt) = doubt.filter(|doubt| doubt.reason.weight() >= self.weight()) else {
            return self.clone();
        };
        let scoped = self.0.as_ref().and_then(|own| own.scoped.clone());
        Self(Some(Rc::new(Heaviest {
            lasting: Some(doubt.clone()),
            scoped,
        })))
    }

    /// As they count for the step of this number.
    pub fn seen_from(&self, now: usize) -> Self {
        match self.0.as_ref().and_then(|own| own.scoped.as_ref()) {
            Some((doubt, scope)) if scope.0.get() <= now => self.and(Some(doubt)),
            _ => self.clone(),
        }
    }

    /// Once the boot is over.
    pub fn final_weight(&self) -> Weight {
        self.seen_from(usize::MAX).weight()
    }
}
