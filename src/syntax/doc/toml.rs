//! TOML as our tree.

use std::ops::Range;

use toml_edit::{Item, TableLike};

use super::{Entry, Node, Parsed, Value, fault};
use crate::source::{Span, Src};

pub fn parse(source: &Src) -> Parsed<Node> {
    let Some(text) = source.text() else {
        return fault(0..0, "it is not UTF-8", "save it as UTF-8");
    };
    match toml_edit::Document::parse(text) {
        Ok(document) => Ok(table(document.as_table(), &source.whole())),
        Err(error) => fault(
            error.span().unwrap_or_default(),
            error.message().replace('\n', "; "),
            "write `name = value` with text in quotes, and each table or key once",
        ),
    }
}

/// A table that only a dotted name implies has no place of its own.
fn place(range: Option<Range<usize>>, otherwise: &Span) -> Span {
    range.map_or_else(|| otherwise.clone(), |range| otherwise.source.span(range))
}

fn table(table: &dyn TableLike, span: &Span) -> Node {
    let entry = |(name, given): (&str, &Item)| {
        let key_span = place(table.key(name).and_then(toml_edit::Key::span), span);
        Entry {
            key: Node::string(&key_span, name),
            value: item(given, &place(given.span(), &key_span)),
        }
    };
    Node::map(span, table.iter().map(entry).collect())
}

fn item(item: &Item, span: &Span) -> Node {
    match item {
        Item::None => Node::new(span, Value::Null),
        Item::Value(given) => value(given, span),
        Item::Table(given) => table(given, span),
        Item::ArrayOfTables(tables) => Node::list(
            span,
            tables
                .iter()
                .map(|given| table(given, &place(given.span(), span)))
                .collect(),
        ),
    }
}

fn value(given: &toml_edit::Value, span: &Span) -> Node {
    use toml_edit::Value as Toml;
    let scalar = match given {
        Toml::String(text) => Value::Str(text.value().as_str().into()),
        Toml::Integer(number) => Value::Int(*number.value()),
        Toml::Float(number) => Value::Float(*number.value()),
        Toml::Boolean(flag) => Value::Bool(*flag.value()),
        Toml::Datetime(_) => Value::Timestamp(span.text().into()),
        Toml::Array(items) => {
            return Node::list(
                span,
                items
                    .iter()
                    .map(|item| value(item, &place(item.span(), span)))
                    .collect(),
            );
        }
        Toml::InlineTable(inner) => return table(inner, span),
    };
    Node::new(span, scalar)
}
