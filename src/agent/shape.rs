//! Constant tables of fields for the smaller formats, and the walk that holds a document to one.

use crate::diagnostic::wording::{either, either_quoted, nearest, quote};
use crate::diagnostic::{Fix, Report, Rule};
use crate::syntax::doc::{Entry, Node, Value};
use crate::syntax::template;

pub enum Shape {
    Any,
    Text,
    Integer,
    Flag,
    Null,
    /// One of these words, which blanks separate.
    Choice(&'static str),
    List(&'static Shape),
    /// A mapping whose keys the author chooses.
    Free(&'static Shape),
    /// A mapping whose reader passes over other keys, or may have gained them since.
    Open(&'static [Field]),
    /// A mapping whose reader stops at any other key.
    Closed(&'static [Field]),
    /// The first of these that is of the value's type.
    Either(&'static [Shape]),
}

/// Names with blanks between them, and the shape that they share. A `!` marks one that is required.
pub struct Field(pub &'static str, pub Shape);

pub const TEXTS: Shape = Shape::List(&Shape::Text);
pub const MAPPING: Shape = Shape::Free(&Shape::Any);

/// The program that reads a format.
pub struct Reader {
    pub unknown: &'static Rule,
    /// What comes of a key that the table lacks.
    pub on_unknown: &'static str,
    pub invalid: &'static Rule,
    /// What comes of a wrong or missing value.
    pub on_invalid: &'static str,
    /// Null is the same as no value, and a scalar's type is not known from its text, as in Go.
    pub is_lenient: bool,
}

impl Shape {
    /// The keys of a mapping, each with its shape.
    pub fn keys(&self) -> impl Iterator<Item = (&'static str, &'static Shape)> {
        let fields = match self {
            Self::Open(fields) | Self::Closed(fields) => *fields,
            _ => &[],
        };
        fields
            .iter()
            .flat_map(|field| names(std::slice::from_ref(field)).map(|name| (name, &field.1)))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys().any(|(name, _)| name == key)
    }

    fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Either(shapes), _) => shapes.iter().any(|shape| shape.admits(value)),
            (Self::Any, _)
            | (Self::Null, Value::Null)
            | (Self::Text | Self::Choice(_), Value::Str(_) | Value::Bytes(_))
            | (Self::Integer, Value::Int(_) | Value::BigInt(_))
            | (Self::Flag, Value::Bool(_))
            | (Self::List(_), Value::List(_))
            | (Self::Free(_) | Self::Open(_) | Self::Closed(_), Value::Map(_)) => true,
            _ => false,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Any => "any value".into(),
            Self::Text => "a string".into(),
            Self::Integer => "a whole number".into(),
            Self::Flag => "`true` or `false`".into(),
            Self::Null => "null".into(),
            Self::Choice(words) => either_quoted(words.split(' ')),
            Self::List(_) => "a list".into(),
            Self::Free(_) | Self::Open(_) | Self::Closed(_) => "a mapping".into(),
            Self::Either(shapes) => either(shapes.iter().map(Self::describe)),
        }
    }
}

fn names(fields: &[Field]) -> impl Iterator<Item = &'static str> + Clone {
    fields
        .iter()
        .flat_map(|field| field.0.split_whitespace())
        .map(|name| name.trim_end_matches('!'))
}

/// Whether something is yet to be filled in here.
pub fn is_unfilled(node: &Node) -> bool {
    let is_scalar = !node.is_map() && !node.is_list();
    node.is_unknown()
        || (is_scalar && node.span.touches_hole())
        || node.as_str().is_some_and(template::is_placeholder)
}

impl Reader {
    /// `name` is the key that holds the node.
    pub fn check(&self, shape: &Shape, name: &str, node: &Node, report: &mut Report) {
        if report.is_full() || node.is_unknown() || (self.is_lenient && node.is_null()) {
            return;
        }
        if !shape.admits(&node.value) {
            return self.wrong_type(shape, name, node, report);
        }
        match shape {
            Shape::Either(shapes) => {
                if let Some(fitting) = shapes.iter().find(|shape| shape.admits(&node.value)) {
                    self.check(fitting, name, node, report);
                }
            }
            Shape::Choice(words) => self.choice(words, name, node, report),
            Shape::List(item) => {
                for node in node.items() {
                    self.check(item, name, node, report);
                }
            }
            Shape::Free(value) => {
                for entry in node.entries() {
                    self.check(value, &entry.key.label(), &entry.value, report);
                }
            }
            Shape::Open(fields) | Shape::Closed(fields) => {
                for entry in node.entries() {
                    self.entry(fields, matches!(shape, Shape::Closed(_)), entry, report);
                }
                self.required(fields, name, node, report);
            }
            _ => {}
        }
    }

    pub fn refuse(&self, node: &Node, fault: &str, help: impl Into<String>, report: &mut Report) {
        let message = format!("{fault}, so {}", self.on_invalid);
        report.add(self.invalid, &node.span, message, help);
    }

    fn wrong_type(&self, shape: &Shape, name: &str, node: &Node, report: &mut Report) {
        let is_word = |text: &str| ["true", "false"].contains(&text.to_lowercase().as_str());
        let is_untyped_flag = matches!(shape, Shape::Flag) && node.as_str().is_some_and(is_word);
        if is_unfilled(node)
            || (self.is_lenient && is_untyped_flag && !node.span.bytes().starts_with(b"\""))
        {
            return;
        }
        let help = match (shape, &node.value) {
            (Shape::Text, Value::Map(_)) => {
                "write a string; put quotes around a key with a dot in it, or a text with a colon"
                    .into()
            }
            (
                Shape::Text,
                Value::Int(_) | Value::Float(_) | Value::Bool(_) | Value::Timestamp(_),
            ) => "put it in quotes".into(),
            _ => format!("write {}", shape.describe()),
        };
        let fault = format!(
            "{} has {} where {} is due",
            quote(name),
            node.describe(),
            shape.describe()
        );
        let is_bare = matches!(shape, Shape::Text)
            && matches!(node.value, Value::Int(_) | Value::Float(_) | Value::Bool(_));
        let fix = is_bare.then(|| Fix::replace(&node.span, format!("\"{}\"", node.span.text())));
        report
            .add(
                self.invalid,
                &node.span,
                format!("{fault}, so {}", self.on_invalid),
                help,
            )
            .fix(fix);
    }

    fn choice(&self, words: &str, name: &str, node: &Node, report: &mut Report) {
        let given = node.label();
        if words.split(' ').any(|word| word == given) || is_unfilled(node) {
            return;
        }
        let fault = format!("{} cannot be {}", quote(name), quote(&given));
        let fix =
            nearest(&given, words.split(' ')).map(|near| Fix::respell(&node.span, &given, near));
        let help = format!("write {}", either_quoted(words.split(' ')));
        report
            .add(
                self.invalid,
                &node.span,
                format!("{fault}, so {}", self.on_invalid),
                help,
            )
            .fix(fix);
    }

    fn entry(&self, fields: &[Field], is_closed: bool, entry: &Entry, report: &mut Report) {
        let name = entry.name();
        let has_name =
            |field: &&Field| names(std::slice::from_ref(field)).any(|known| known == name);
        if let Some(field) = fields.iter().find(has_name) {
            return self.check(&field.1, name, &entry.value, report);
        }
        if is_unfilled(&entry.key) {
            return;
        }
        let (rule, outcome) = if is_closed {
            (self.invalid, self.on_invalid)
        } else {
            (self.unknown, self.on_unknown)
        };
        let message = format!(
            "{} is not a key here, so {outcome}",
            quote(&entry.key.label())
        );
        let Some(near) = nearest(&name.replace('_', "-"), names(fields)) else {
            let help = match names(fields).count() {
                ..=8 => format!("use {}", either_quoted(names(fields))),
                _ => "remove it, or move it to where it belongs".into(),
            };
            report.add(rule, &entry.key.span, message, help);
            return;
        };
        report
            .add(
                rule,
                &entry.key.span,
                message,
                format!("did you mean `{near}`?"),
            )
            .fix(Fix::respell(&entry.key.span, name, near));
    }

    fn required(&self, fields: &[Field], name: &str, node: &Node, report: &mut Report) {
        if node.is_open() {
            return;
        }
        let required = fields
            .iter()
            .flat_map(|field| field.0.split_whitespace())
            .filter_map(|name| name.strip_suffix('!'));
        for key in required.filter(|key| node.get(key).is_none()) {
            let first = node.entries().first().map_or(node, |entry| &entry.key);
            self.refuse(
                first,
                &format!("{} lacks `{key}`", quote(name)),
                format!("add `{key}`"),
                report,
            );
        }
    }
}
