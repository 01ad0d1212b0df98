//! A script as a tree. Every span is exact: its text is the construct as written, and no more.

use std::borrow::Cow;
use std::rc::Rc;

use crate::source::{Quoting, Span, Src, TextBuilder};

pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`, of which only the first is sure to run.
#[derive(Debug)]
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    /// One for each pipeline.
    pub joints: Vec<Joint>,
    pub is_background: bool,
}

/// What stands before a pipeline.
#[derive(Debug, Clone, Copy, Default)]
pub struct Joint {
    /// It follows `||`, and not `&&` or nothing.
    pub is_alternative: bool,
    pub is_negated: bool,
}

pub type Pipeline = Vec<Command>;

#[derive(Debug)]
pub struct Command {
    pub span: Span,
    pub kind: Kind,
    pub redirections: Vec<Redirection>,
}

#[derive(Debug)]
pub enum Kind {
    Simple {
        assignments: Vec<Word>,
        words: Vec<Word>,
    },
    Group(List),
    /// `( … )`, or a coprocess.
    Subshell(List),
    /// An `else` is a last arm with an empty condition.
    If(Vec<Arm>),
    /// `while` or `until`.
    While(Arm),
    /// `for` or `select`, with the words or the arithmetic that it goes through.
    For {
        /// `None` for arithmetic.
        variable: Option<Span>,
        words: Vec<Word>,
        body: List,
    },
    Case {
        subject: Word,

        /// Those of each arm.
        patterns: Vec<Vec<Word>>,
        arms: Vec<List>,
    },
    Function {
        name: Span,
        body: Rc<Command>,
    },
    /// `[[ … ]]` or `(( … ))`.
    Test(Vec<Word>),
}

#[derive(Debug)]
pub struct Arm {
    pub condition: List,
    pub body: List,
}

#[derive(Debug)]
pub struct Redirection {
    pub span: Span,
    pub operator: Operator,
    /// For a here-document, the word that ends it.
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Read,
    Write,
    Append,
    /// `>&` or `<&`, to another descriptor.
    Duplicate,
    /// With its place among the script's here-documents.
    HereDocument(usize),
    HereString,
}

#[derive(Debug)]
pub struct Word {
    pub span: Span,
    pub parts: Vec<WordPart>,
}

#[derive(Debug)]
pub enum WordPart {
    /// Text without quotes, where patterns count.
    Bare(Span),
    /// Text that stands for itself, without the quotes or the backslash that make it so.
    Quoted(Span),
    /// A variable, arithmetic or the like, with the commands that working it out runs.
    Expansion {
        span: Span,
        commands: List,
        is_quoted: bool,
    },
    /// A command substitution that bash reads only when it runs, and will then refuse.
    Unread(Span),
}

impl Word {
    /// The one argument that it always gives.
    pub fn literal(&self) -> Option<Cow<'_, str>> {
        if self.span.touches_hole() || self.is_pattern() {
            return None;
        }
        let mut text = Cow::Borrowed("");
        for part in &self.parts {
            let (WordPart::Bare(span) | WordPart::Quoted(span)) = part else {
                return None;
            };
            text += span.text();
        }
        Some(text)
    }

    /// Whether the shell may put file names, a home or several words in its place.
    fn is_pattern(&self) -> bool {
        let has_bare = |bytes: &[u8]| {
            let has = |part: &WordPart| match part {
                WordPart::Bare(span) => span.bytes().iter().any(|byte| bytes.contains(byte)),
                _ => false,
            };
            self.parts.iter().any(has)
        };
        let starts_at_home = matches!(self.parts.first(), Some(WordPart::Bare(span)) if span.bytes().starts_with(b"~"));
        starts_at_home
            || has_bare(b"*?(")
            || (has_bare(b"[") && has_bare(b"]"))
            || (has_bare(b"{") && has_bare(b"}"))
    }

    /// Its value, with a hole for each expansion.
    pub fn text(&self) -> Src {
        let mut builder = TextBuilder::new(&self.span, Quoting::Bare);
        for part in &self.parts {
            match part {
                WordPart::Bare(span) | WordPart::Quoted(span) => builder.copy(span),
                WordPart::Expansion { span, .. } | WordPart::Unread(span) => {
                    builder.hole("value_", span)
                }
            }
        }
        builder.finish()
    }
}

impl Command {
    /// Its own words, without those of the commands inside it.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        let (first, second): (&[Word], &[Word]) = match &self.kind {
            Kind::Simple { assignments, words } => (assignments, words),
            Kind::For { words, .. } | Kind::Test(words) => (words, &[]),
            Kind::Case { subject, .. } => (std::slice::from_ref(subject), &[]),
            _ => (&[], &[]),
        };
        let targets = self
            .redirections
            .iter()
            .map(|redirection| &redirection.target);
        first.iter().chain(second).chain(targets)
    }

    /// Calls `visit` with this command and each one inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Command)) {
        visit(self);
        self.words().for_each(|word| word.visit(visit));
        match &self.kind {
            Kind::Simple { .. } | Kind::Test(_) => {}
            Kind::Group(body) | Kind::Subshell(body) | Kind::For { body, .. } => {
                visit_all(body, visit)
            }
            Kind::If(arms) => arms.iter().for_each(|arm| arm.visit(visit)),
            Kind::While(arm) => arm.visit(visit),
            Kind::Case { arms, .. } => arms.iter().for_each(|body| visit_all(body, visit)),
            Kind::Function { body, .. } => body.visit(visit),
        }
    }
}

impl Arm {
    fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Command)) {
        visit_all(&self.condition, visit);
        visit_all(&self.body, visit);
    }
}

impl Word {
    pub(super) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Command)) {
        for part in &self.parts {
            if let WordPart::Expansion { commands, .. } = part {
                visit_all(commands, visit);
            }
        }
    }
}

pub(super) fn visit_all<'a>(list: &'a List, visit: &mut impl FnMut(&'a Command)) {
    for command in list.iter().flat_map(|chain| &chain.pipelines).flatten() {
        command.visit(visit);
    }
}
