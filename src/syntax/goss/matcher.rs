//! goss's matchers, over values that may be known only in part. `None` is an outcome that rests on the rest.

use regex::bytes::{Regex, RegexBuilder};

use super::Refusal;
use crate::diagnostic::wording::{self, quote};
use crate::source::{Source, Src};
use crate::syntax::codec::text::contains;
use crate::syntax::codec::text::has_word;
use crate::syntax::doc::{Node, Style};

const NAMES: &str = "equal have-prefix have-suffix match-regexp contain-substring have-len have-patterns have-key contain-element \
    contain-elements not consist-of and or gt ge lt le semver-constraint gjson";

/// What is found on the machine.
pub enum Found {
    Flag(bool),
    Number(i64),
    /// With a hole for each stretch that is not known.
    Text(Src),
    /// Sorted, and whether those are all.
    List(Vec<String>, bool),
}

impl Found {
    pub fn text(text: &str) -> Self {
        Self::Text(Source::input("", text))
    }

    /// As goss makes text of anything.
    fn as_text(&self) -> Option<Src> {
        let text = match self {
            Self::Text(text) => return Some(text.clone()),
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
            Self::List(names, are_all) => are_all.then(|| names.join("\n"))?,
        };
        Some(Source::input("", text))
    }

    fn whole_text(&self) -> Option<String> {
        Some(
            self.as_text()
                .filter(|text| text.holes().is_empty())?
                .text()?
                .to_owned(),
        )
    }

    /// goss fails where a value is no number, under `not` too, so that is left open.
    fn as_number(&self) -> Option<f64> {
        self.whole_text()?.trim().parse().ok()
    }

    fn as_list(&self, splits_text: bool) -> Option<(Vec<Self>, bool)> {
        match self {
            Self::List(names, are_all) => Some((
                names.iter().map(|name| Self::text(name)).collect(),
                *are_all,
            )),
            Self::Text(_) if splits_text => Some((
                self.whole_text()?.split('\n').map(Self::text).collect(),
                true,
            )),
            _ => None,
        }
    }
}

pub enum Matcher {
    Flag(bool),
    Text(String),
    /// The names of the comparison, as `gt` or `eq`.
    Number(&'static str, f64),
    Prefix(String),
    Suffix(String),
    Substring(String),
    /// `None` where Go's syntax is not ours.
    Expression(Option<Regex>),
    Length(usize),
    /// Each is to match some line, or none if it is negated.
    Patterns(Vec<(Self, bool)>),
    /// Each matches an element of its own. `splits_text` takes the lines of a text for elements.
    Elements {
        each: Vec<Self>,
        are_all: bool,
        splits_text: bool,
    },
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// One that only goss itself can work out.
    Other,
}

/// Go's classes such as `\w` are ASCII's. It has no operators inside a class, and takes `\<` for the sign itself.
fn expression(pattern: &str) -> Matcher {
    let ours = Vec::from_iter(
        pattern
            .split(r"\\")
            .map(|piece| piece.replace(r"\<", "<").replace(r"\>", ">")),
    )
    .join(r"\\");
    let differs = |class: &str| {
        class
            .split(']')
            .next()
            .is_some_and(|inside| ["&&", "--", "~~"].iter().any(|sign| inside.contains(sign)))
    };
    let is_shared = !pattern.split('[').skip(1).any(differs);
    Matcher::Expression(
        RegexBuilder::new(&ours)
            .unicode(false)
            .build()
            .ok()
            .filter(|_| is_shared),
    )
}

/// As YAML types a scalar without quotes. A leading zero makes it octal.
fn number(node: &Node) -> Option<f64> {
    let text = (node.style == Style::Plain).then(|| node.span.text())?;
    let octal = text
        .strip_prefix("0o")
        .or(text.strip_prefix('0'))
        .and_then(|digits| u32::from_str_radix(digits, 8).ok());
    octal.map(f64::from).or_else(|| {
        text.parse()
            .ok()
            .filter(|_| text.ends_with(|c: char| c.is_ascii_digit()))
    })
}

fn all_of(mut each: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_open = false;
    let fails = each.any(|one| {
        is_open |= one.is_none();
        one == Some(false)
    });
    if fails {
        Some(false)
    } else {
        (!is_open).then_some(true)
    }
}

fn any_of(each: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    all_of(each.map(|one| one.map(|holds| !holds))).map(|none| !none)
}

impl Matcher {
    pub fn read(node: &Node) -> Result<Self, Refusal> {
        let each = |list: &Node| match list.is_list() {
            true => list
                .items()
                .iter()
                .map(Self::read)
                .collect::<Result<Vec<_>, _>>(),
            false => Err((list.span.clone(), "this matcher takes a list".into())),
        };
        if node.is_list() {
            return Ok(Self::Elements {
                each: each(node)?,
                are_all: false,
                splits_text: false,
            });
        }
        if !node.is_map() {
            return Ok(match (node.label().as_str(), number(node)) {
                (_, Some(number)) => Self::Number("eq", number),
                (flag @ ("true" | "false" | "True" | "False" | "TRUE" | "FALSE"), _)
                    if node.style == Style::Plain =>
                {
                    Self::Flag(flag.eq_ignore_ascii_case("true"))
                }
                // Releases of goss differ on whether these are text.
                (word, _)
                    if node.style == Style::Plain
                        && has_word("yes no on off", &word.to_lowercase()) =>
                {
                    Self::Other
                }
                (text, _) => Self::Text(node.as_str().unwrap_or(text).into()),
            });
        }
        let [only] = node.entries() else {
            return Err((
                node.span.clone(),
                "goss takes one matcher here; join several with `and`".into(),
            ));
        };
        let value = &only.value;
        let text = || {
            value
                .as_str()
                .map(str::to_owned)
                .filter(|_| number(value).is_none())
                .ok_or((value.span.clone(), "this matcher takes text".to_owned()))
        };
        let amount =
            || number(value).ok_or((value.span.clone(), "this matcher takes a number".to_owned()));
        Ok(match only.name() {
            "have-prefix" => Self::Prefix(text()?),
            "have-suffix" => Self::Suffix(text()?),
            "contain-substring" => Self::Substring(text()?),
            "match-regexp" => expression(&text()?),
            "have-len" => Self::Length(amount()? as usize),
            "have-patterns" => Self::of_patterns(value)?,
            "contain-element" => Self::Elements {
                each: vec![Self::read(value)?],
                are_all: false,
                splits_text: true,
            },
            "contain-elements" => Self::Elements {
                each: each(value)?,
                are_all: false,
                splits_text: true,
            },
            "consist-of" => Self::Elements {
                each: each(value)?,
                are_all: true,
                splits_text: false,
            },
            "not" => Self::Not(Self::read(value)?.into()),
            "and" => Self::All(each(value)?),
            "or" => Self::Any(each(value)?),
            "equal" | "have-key" | "semver-constraint" | "gjson" => Self::Other,
            name => match ["gt", "ge", "lt", "le"]
                .into_iter()
                .find(|known| *known == name)
            {
                Some(comparison) => Self::Number(comparison, amount()?),
                None => {
                    return Err((
                        only.key.span.clone(),
                        format!(
                            "goss has no matcher {}; {}",
                            quote(name),
                            wording::suggestion(name, NAMES.split_whitespace())
                        ),
                    ));
                }
            },
        })
    }

    pub fn of_patterns(list: &Node) -> Result<Self, Refusal> {
        let pattern = |item: &Node| {
            let text = item.as_str().filter(|_| number(item).is_none()).ok_or((
                item.span.clone(),
                "goss takes only text for a pattern; put it in quotes".to_owned(),
            ))?;
            let inside = text
                .strip_prefix('!')
                .unwrap_or(text)
                .strip_prefix('/')
                .and_then(|rest| rest.strip_suffix('/'));
            Ok((
                inside.map_or_else(
                    || Self::Substring(text.trim_start_matches(['\\', '/', '!']).into()),
                    expression,
                ),
                text.starts_with('!'),
            ))
        };
        list.items()
            .iter()
            .map(pattern)
            .collect::<Result<_, _>>()
            .map(Self::Patterns)
    }

    pub fn matches(&self, found: &Found) -> Option<bool> {
        match self {
            Self::Flag(wanted) => Some(matches!(found, Found::Flag(flag) if flag == wanted)),
            Self::Text(wanted) => Some(found.whole_text()? == *wanted),
            Self::Number(comparison, bound) => {
                let order = found.as_number()?.partial_cmp(bound)?;
                Some(match *comparison {
                    "gt" => order.is_gt(),
                    "ge" => order.is_ge(),
                    "lt" => order.is_lt(),
                    "le" => order.is_le(),
                    _ => order.is_eq(),
                })
            }
            Self::Prefix(wanted) => Some(found.whole_text()?.starts_with(wanted)),
            Self::Suffix(wanted) => Some(found.whole_text()?.ends_with(wanted)),
            Self::Substring(wanted) => {
                let text = found.as_text()?;
                let is_there = known_stretches(&text).any(|stretch| contains(stretch, wanted));
                (is_there || text.holes().is_empty()).then_some(is_there)
            }
            // Outside ASCII, Go's `.` takes a whole character.
            Self::Expression(pattern) => Some(
                pattern.as_ref()?.is_match(
                    found
                        .whole_text()
                        .filter(|text| text.is_ascii())?
                        .as_bytes(),
                ),
            ),
            Self::Length(wanted) => match found {
                Found::List(names, true) => Some(names.len() == *wanted),
                Found::Text(_) => Some(found.whole_text()?.len() == *wanted),
                _ => None,
            },
            Self::Patterns(patterns) => {
                let text = found.as_text()?;
                all_of(patterns.iter().map(|(pattern, is_negated)| {
                    Some(pattern.matches_a_line(&text)? != *is_negated)
                }))
            }
            Self::Elements {
                each,
                are_all,
                splits_text,
            } => {
                let (elements, is_whole) = found.as_list(*splits_text)?;
                let has_each = pairs_up(each, &elements)?;
                match are_all {
                    true if elements.len() > each.len() => Some(false),
                    true => is_whole.then_some(has_each),
                    false => (has_each || is_whole).then_some(has_each),
                }
            }
            Self::Not(inner) => inner.matches(found).map(|holds| !holds),
            Self::All(each) => all_of(each.iter().map(|one| one.matches(found))),
            // goss stops at the first that is an error.
            Self::Any(each) => each
                .iter()
                .map(|one| one.matches(found))
                .find(|one| *one != Some(false))
                .unwrap_or(Some(false)),
            Self::Other => None,
        }
    }

    fn matches_a_line(&self, text: &Src) -> Option<bool> {
        if matches!(self, Self::Substring(wanted) if wanted.is_empty()) {
            return Some(true);
        }
        let mut start = 0;
        any_of(
            text.bytes()
                .split_inclusive(|&byte| byte == b'\n')
                .map(|line| {
                    let bare = line.strip_suffix(b"\n").unwrap_or(line);
                    let span =
                        text.span(start..start + bare.strip_suffix(b"\r").unwrap_or(bare).len());
                    start += line.len();
                    self.matches(&Found::Text(span.to_source()))
                }),
        )
    }
}

fn known_stretches(text: &Src) -> impl Iterator<Item = &[u8]> {
    let holes = text.holes().words_in(0..text.len());
    let starts = std::iter::once(0).chain(holes.iter().map(|hole| hole.end));
    starts
        .zip(holes.iter().map(|hole| hole.start).chain([text.len()]))
        .map(|(start, end)| &text.bytes()[start..end])
}

/// Whether each matcher can have an element of its own. Where two would share one, that is left open.
fn pairs_up(each: &[Matcher], elements: &[Found]) -> Option<bool> {
    let mut taken = vec![false; elements.len()];
    for matcher in each {
        let outcomes = elements
            .iter()
            .map(|element| matcher.matches(element))
            .collect::<Option<Vec<_>>>()?;
        if !outcomes.contains(&true) {
            return Some(false);
        }
        let free = (0..elements.len()).find(|&place| outcomes[place] && !taken[place])?;
        taken[free] = true;
    }
    Some(true)
}
