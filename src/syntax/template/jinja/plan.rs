//! A template in which each expression that cannot be worked out here has been replaced.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use minijinja::machinery::Token;

use super::instance::Instance;
use super::tags::{self, Lexeme, Path, Tag};
use crate::source::Span;

pub const GLOBALS: [&str; 8] = [
    "range",
    "dict",
    "namespace",
    "loop",
    "caller",
    "varargs",
    "kwargs",
    "self",
];
/// Jinja's filters that minijinja has too, with the same result.
pub const SHARED_FILTERS: &str = "abs attr batch capitalize count d default dictsort first float groupby indent int items join last length list lower map max min reject rejectattr replace reverse round safe select selectattr slice sort string sum title trim unique upper urlencode tojson format";
/// minijinja's lists and maps cannot be changed.
const CHANGING_METHODS: [&str; 8] = [
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "update",
    "setdefault",
    "sort",
];
const MOST_TEXTS: usize = 64;
const LONGEST_REPEAT: u64 = 1000;

/// Something that the instance decides.
pub enum Choice {
    /// A condition, which holds or does not.
    Opaque,
    /// A value that is only compared with these texts. The last arm is any other.
    OneOf(Vec<String>),
}

impl Choice {
    pub fn arms(&self) -> usize {
        match self {
            Self::Opaque => 2,
            Self::OneOf(texts) => texts.len() + 1,
        }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Opaque)
    }
}

#[derive(Default)]
pub struct Plan<'a> {
    pub text: String,
    /// Where each replacement stands in `text`, and what it replaces.
    edits: Vec<(Range<usize>, Range<usize>)>,
    pub choices: Vec<Choice>,
    numbers: HashMap<String, usize>,
    pub blocks: Vec<Range<usize>>,
    /// The names that the template sets.
    pub own: HashSet<&'a str>,
    /// Those among them that get a value that is not known.
    unknown: HashSet<&'a str>,
    /// The expressions that name something which the given instance lacks.
    pub lacking: Vec<Range<usize>>,
    macros: HashSet<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(tags: &[Tag<'a>], body: &Span, instance: Option<&Instance>) -> Self {
        let mut plan = Self::default();
        plan.own.extend(
            tags.iter()
                .flat_map(|tag| tag.sides().0)
                .filter_map(Lexeme::word),
        );
        plan.macros.extend(
            tags.iter()
                .filter(|tag| tag.keyword == "macro")
                .filter_map(|tag| tag.tokens.first()?.word()),
        );
        plan.find_unknown_names(tags, body, instance);
        let text = body.text();
        let (mut open, mut macros, mut copied) = (Vec::<(usize, bool)>::new(), 0, 0);
        for tag in tags {
            let (_, expression) = tag.sides();
            let is_unknown = plan.is_unknown(expression, body, instance)
                || (macros > 0 && plan.calls_a_macro(expression));
            macros += i32::from(tag.keyword == "macro") - i32::from(tag.keyword == "endmacro");
            for (range, new) in plan.replacements(tag, is_unknown, &text, instance) {
                plan.text += &text[copied..range.start];
                plan.edits
                    .push((plan.text.len()..plan.text.len() + new.len(), range.clone()));
                plan.text += &new;
                copied = range.end;
            }
            match tag.keyword {
                "if" | "for" => open.push((tag.range.start, is_unknown)),
                "elif" => open
                    .last_mut()
                    .into_iter()
                    .for_each(|(_, is_open)| *is_open |= is_unknown),
                "endif" | "endfor" => {
                    if let Some((start, true)) = open.pop() {
                        while plan.blocks.pop_if(|inner| inner.start > start).is_some() {}
                        plan.blocks.push(start..tag.range.end);
                    }
                }
                _ => {}
            }
        }
        plan.text += &text[copied..];
        plan
    }

    /// The place in the template of a place in `text`.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let at = |offset: usize| match self.edits
            [..self.edits.partition_point(|(new, _)| new.start <= offset)]
            .last()
        {
            Some((new, old)) if offset < new.end => old.start,
            Some((new, old)) => old.end + offset - new.end,
            None => offset,
        };
        at(range.start)..at(range.end)
    }

    /// A name is not known once any tag gives it such a value, wherever that tag stands.
    fn find_unknown_names(&mut self, tags: &[Tag<'a>], body: &Span, instance: Option<&Instance>) {
        let (mut readers, mut waiting) = (HashMap::<&str, Vec<&Tag>>::new(), Vec::new());
        for tag in tags {
            let (targets, expression) = tag.sides();
            for path in tags::paths(expression) {
                readers.entry(path.name).or_default().push(tag);
                waiting.extend(
                    path.method
                        .filter(|method| CHANGING_METHODS.contains(method))
                        .map(|_| path.name),
                );
            }
            if self.is_unknown(expression, body, instance) {
                waiting.extend(targets.iter().filter_map(Lexeme::word));
            }
        }
        while let Some(name) = waiting.pop() {
            if self.unknown.insert(name) {
                waiting.extend(
                    readers
                        .remove(name)
                        .into_iter()
                        .flatten()
                        .flat_map(|tag| tag.sides().0)
                        .filter_map(Lexeme::word),
                );
            }
        }
    }

    pub fn is_the_instances(&self, name: &str) -> bool {
        !self.own.contains(name) && !GLOBALS.contains(&name)
    }

    fn calls_a_macro(&self, expression: &[Lexeme]) -> bool {
        expression
            .iter()
            .filter_map(Lexeme::word)
            .any(|word| self.macros.contains(word))
    }

    fn is_unknown(&self, expression: &[Lexeme], body: &Span, instance: Option<&Instance>) -> bool {
        let is_open = |path: &Path| {
            self.unknown.contains(path.name)
                || (instance.is_none() && self.is_the_instances(path.name))
        };
        let lacks_filter = tags::filters(expression)
            .any(|(name, _)| !SHARED_FILTERS.split(' ').any(|shared| shared == name));
        expression
            .iter()
            .any(|lexeme| body.part(lexeme.range.clone()).touches_hole())
            || tags::paths(expression).iter().any(is_open)
            || lacks_filter
            || may_be_huge(expression)
    }

    fn replacements(
        &mut self,
        tag: &Tag,
        is_unknown: bool,
        text: &str,
        instance: Option<&Instance>,
    ) -> Vec<(Range<usize>, String)> {
        let (targets, expression) = tag.sides();
        let (Some(first), Some(last)) = (expression.first(), expression.last()) else {
            return Vec::new();
        };
        let range = first.range.start..last.range.end;
        let several = vec![
            "_hole";
            targets
                .iter()
                .filter(|lexeme| matches!(lexeme.token, Token::Comma))
                .count()
                + 1
        ];
        let value = if several.len() > 1 {
            format!("[{}]", several.join(","))
        } else {
            "_hole".into()
        };
        let new = match tag.keyword {
            "" if !is_unknown && self.lacks(expression, instance) => {
                self.lacking.push(range.clone());
                format!("_lacking({})", self.lacking.len() - 1)
            }
            "set" | "with" | "for" if !is_unknown => return bounded(expression, range),
            _ if !is_unknown => return Vec::new(),
            "if" | "elif" => return self.condition(expression, range, text),
            // What is not known is gone through once.
            "for" => format!("[{value}]"),
            "do" => "range(0)".into(),
            _ => value,
        };
        vec![(range, new)]
    }

    fn lacks(&self, expression: &[Lexeme], instance: Option<&Instance>) -> bool {
        let is_lacking = |path: &Path| {
            self.is_the_instances(path.name)
                && instance.is_some_and(|instance| {
                    instance.depth_of(path.name, &path.keys) <= path.keys.len()
                })
        };
        !is_guarded(expression) && tags::paths(expression).iter().any(is_lacking)
    }

    /// Comparisons of one value exclude each other, and equal conditions take the same arm.
    fn condition(
        &mut self,
        expression: &[Lexeme],
        range: Range<usize>,
        text: &str,
    ) -> Vec<(Range<usize>, String)> {
        let paths = tags::paths(expression);
        let compared: Option<Vec<_>> = paths
            .iter()
            .map(|path| {
                if !self.is_the_instances(path.name) {
                    return None;
                }
                compared_with(&expression[path.tokens.end..])
            })
            .collect();
        let Some(compared) =
            compared.filter(|all| !all.is_empty() && tags::filters(expression).next().is_none())
        else {
            let (negation, rest) = text[range.clone()]
                .strip_prefix("not ")
                .filter(|rest| !rest.contains(' '))
                .map_or(("", &text[range.clone()]), |rest| ("not ", rest));
            return vec![(
                range,
                format!(
                    "{negation}_pick({})",
                    self.number(rest.split_whitespace().collect(), Choice::Opaque)
                ),
            )];
        };
        let replace = |(path, texts): (&Path, Vec<String>)| {
            let name = [&[path.name.to_owned()][..], &path.keys].concat().join(".");
            let number = self.number(
                format!("={}", name.trim_start_matches("v1.")),
                Choice::OneOf(Vec::new()),
            );
            if let Choice::OneOf(all) = &mut self.choices[number] {
                for text in texts {
                    if all.len() < MOST_TEXTS && !all.contains(&text) {
                        all.push(text);
                    }
                }
            }
            (path.range.clone(), format!("_pick({number})"))
        };
        paths.iter().zip(compared).map(replace).collect()
    }

    fn number(&mut self, key: String, choice: Choice) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.choices.push(choice);
            self.choices.len() - 1
        })
    }
}

/// With `default` or a test, a name that is not defined is meant.
pub fn is_guarded(expression: &[Lexeme]) -> bool {
    expression.iter().filter_map(Lexeme::word).any(|word| {
        matches!(
            word,
            "default" | "d" | "defined" | "undefined" | "if" | "or"
        )
    })
}

/// The texts after `==`, `!=`, `in` or `not in`.
fn compared_with(rest: &[Lexeme]) -> Option<Vec<String>> {
    let rest = &rest[usize::from(rest.first()?.word() == Some("not"))..];
    match (&rest.first()?.token, &rest.get(1)?.token) {
        (Token::Eq | Token::Ne, _) => Some(vec![rest[1].text()?.into()]),
        (Token::Ident("in"), Token::BracketOpen | Token::ParenOpen) => {
            let items = rest[2..].iter().take_while(|lexeme| {
                !matches!(lexeme.token, Token::BracketClose | Token::ParenClose)
            });
            items
                .filter(|lexeme| !matches!(lexeme.token, Token::Comma))
                .map(|lexeme| lexeme.text().map(Into::into))
                .collect()
        }
        _ => None,
    }
}

/// Repeating a text or a list takes memory that fuel does not count.
fn may_be_huge(expression: &[Lexeme]) -> bool {
    let is_small = |at: usize| {
        matches!(
            expression.get(at).map(|lexeme| &lexeme.token),
            Some(Token::Int(..=LONGEST_REPEAT))
        )
    };
    let mut products =
        (0..expression.len()).filter(|&at| matches!(expression[at].token, Token::Mul | Token::Pow));
    products
        .next()
        .is_some_and(|at| !is_small(at + 1) && !is_small(at.wrapping_sub(1)))
        || products.next().is_some()
}

/// A value that is kept could be doubled again and again, so its size is checked first.
fn bounded(expression: &[Lexeme], range: Range<usize>) -> Vec<(Range<usize>, String)> {
    let may_grow = expression.iter().any(|lexeme| {
        matches!(
            lexeme.token,
            Token::Tilde
                | Token::Plus
                | Token::Mul
                | Token::Pipe
                | Token::ParenOpen
                | Token::BracketOpen
                | Token::BraceOpen
        )
    });
    // The filter of a loop is no part of its value.
    let has_else = expression
        .iter()
        .any(|lexeme| lexeme.word() == Some("else"));
    let end = expression
        .iter()
        .position(|lexeme| !has_else && matches!(lexeme.word(), Some("if" | "recursive")));
    let end = end.map_or(range.end, |at| expression[at].range.start);
    if may_grow {
        vec![
            (range.start..range.start, "_bounded((".into()),
            (end..end, ")) ".into()),
        ]
    } else {
        Vec::new()
    }
}
