//! The functions that need nothing but their arguments. Any other gives a value that is not known.

use std::rc::Rc;

use hcl_edit::expr::BinaryOperator;

use super::value::{Data, Value};
use super::{collections, encode};
use crate::codec::base64;
use crate::host::text;
use crate::limits::Budget;
use crate::source::{Span, Src};

const DEEPEST_INDENT: i64 = 200;

pub fn call(name: &str, arguments: &[Value], call: &Span, budget: &mut Budget) -> Option<Data> {
    let first = arguments.first()?;
    if let Data::Text(text) = &first.data {
        budget.spend_bytes(text.len()).ok()?;
    }
    let filled = |value: &str| Data::Text(text::filled(value, call));
    let trimmed = |range| Data::Text(first.text().span(range).to_source());
    Some(match (name, arguments) {
        ("base64encode", _) => Data::Base64(Rc::new(first.clone())),
        ("base64gzip", _) => Data::Base64(Rc::new(Data::Gzip(Rc::new(first.clone())).at(call))),
        ("sensitive" | "nonsensitive" | "tolist" | "tomap" | "tostring", _) => first.data.clone(),
        (
            "jsonencode" | "yamlencode",
            [
                Value {
                    data: Data::Unknown | Data::Absent | Data::Each(_),
                    ..
                },
            ],
        ) => return None,
        ("jsonencode", _) => Data::Text(encode::json(first, call, budget)?),
        ("yamlencode", _) => Data::Text(encode::yaml(first, call, budget)?),
        (
            "base64decode",
            [
                Value {
                    data: Data::Base64(plain),
                    ..
                },
            ],
        ) => plain.data.clone(),
        ("base64decode", _) => {
            filled(str::from_utf8(&base64::decode_strict(first.known_text()?.as_bytes())?).ok()?)
        }
        ("jsondecode", _) => {
            Value::from_json(&serde_json::from_str(&first.known_text()?).ok()?, call).data
        }
        ("tonumber", _) => Data::Number(first.number()?),
        ("tobool", _) => Data::Bool(first.truth()?),
        // The instances of a data source, of which `count` makes one or none.
        (
            "join",
            [
                separator,
                Value {
                    data: Data::Each(any),
                    ..
                },
            ],
        ) if separator.is_hollow() && any.is_document() => any.data.clone(),
        ("join", [separator, list]) => Data::Text(text::with_separator(
            call,
            &separator.text(),
            &list.items()?.iter().map(Value::text).collect::<Vec<_>>(),
            budget,
        )),
        ("format", [pattern, values @ ..]) => Data::Text(format(pattern, values, call, budget)?),
        (
            "indent",
            [
                Value {
                    data: Data::Number(depth @ 0..DEEPEST_INDENT),
                    ..
                },
                value,
            ],
        ) => Data::Text(replace(
            &value.text(),
            "\n",
            &text::filled(&format!("\n{}", " ".repeat(*depth as usize)), call),
            budget,
        )),
        ("replace", [value, old, new]) => {
            let old = old
                .known_text()
                .filter(|old| !old.is_empty() && !old.starts_with('/'))?;
            Data::Text(replace(&value.text(), &old, &new.text(), budget))
        }
        ("trimspace", _) => {
            let text = first.text();
            let start = text.len() - text.bytes().trim_ascii_start().len();
            trimmed(start..start + text.bytes().trim_ascii().len())
        }
        ("chomp", _) => trimmed(0..first.text().text()?.trim_end_matches(['\r', '\n']).len()),
        ("lower", _) => filled(&first.known_text()?.to_lowercase()),
        ("upper", _) => filled(&first.known_text()?.to_uppercase()),
        (
            "trimprefix" | "trimsuffix" | "startswith" | "endswith" | "strcontains" | "split",
            [_, second],
        ) => of_two_texts(name, first, second, budget)?,
        _ => collections::call(name, arguments, call, budget)?,
    })
}

fn of_two_texts(name: &str, first: &Value, second: &Value, budget: &mut Budget) -> Option<Data> {
    let (left, right) = (first.known_text()?, second.known_text()?);
    let part = |range| Data::Text(first.text().span(range).to_source());
    Some(match name {
        "trimprefix" => {
            part(left.len() - left.strip_prefix(&right).unwrap_or(&left).len()..left.len())
        }
        "trimsuffix" => part(0..left.strip_suffix(&right).unwrap_or(&left).len()),
        "startswith" => Data::Bool(left.starts_with(&right)),
        "endswith" => Data::Bool(left.ends_with(&right)),
        "strcontains" => Data::Bool(left.contains(&right)),
        "split" if !left.is_empty() => {
            budget.spend_values(right.matches(&left).count()).ok()?;
            Data::List(
                right
                    .split(&left)
                    .map(|piece| Data::Text(text::filled(piece, &second.span)).at(&second.span))
                    .collect(),
            )
        }
        _ => return None,
    })
}

pub fn operate(left: &Value, operator: BinaryOperator, right: &Value) -> Option<Data> {
    let either_is = |truth| [left, right].iter().any(|side| side.truth() == Some(truth));
    let order = || Some(left.number()?.cmp(&right.number()?));
    let sum = |operation: fn(i64, i64) -> Option<i64>| {
        Some(Data::Number(operation(left.number()?, right.number()?)?))
    };
    Some(Data::Bool(match operator {
        BinaryOperator::Eq => left.equals(right)?,
        BinaryOperator::NotEq => !left.equals(right)?,
        BinaryOperator::And => !either_is(false) && left.truth()? && right.truth()?,
        BinaryOperator::Or => either_is(true) || left.truth()? || right.truth()?,
        BinaryOperator::Greater => order()?.is_gt(),
        BinaryOperator::GreaterEq => order()?.is_ge(),
        BinaryOperator::Less => order()?.is_lt(),
        BinaryOperator::LessEq => order()?.is_le(),
        BinaryOperator::Plus => return sum(i64::checked_add),
        BinaryOperator::Minus => return sum(i64::checked_sub),
        BinaryOperator::Mul => return sum(i64::checked_mul),
        BinaryOperator::Mod => return sum(i64::checked_rem),
        _ => return None,
    }))
}

fn replace(whole: &Src, old: &str, new: &Src, budget: &mut Budget) -> Src {
    let (mut pieces, mut from) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(whole.bytes(), old) {
        pieces.extend([whole.span(from..start), new.whole()]);
        from = start + old.len();
    }
    pieces.push(whole.span(from..whole.len()));
    text::joined(&whole.whole(), pieces, budget)
}

/// Only the verbs that put a value in as it is.
fn format(pattern: &Value, values: &[Value], call: &Span, budget: &mut Budget) -> Option<Src> {
    let pattern = pattern.text();
    let (mut values, mut pieces, mut from) = (values.iter(), Vec::new(), 0);
    while let Some(at) = memchr::memchr(b'%', &pattern.bytes()[from..]).map(|offset| from + offset)
    {
        let filled = match pattern.bytes().get(at + 1)? {
            b'%' => pattern.span(at..at + 1),
            b's' | b'd' | b'v' => values.next()?.text().whole(),
            _ => return None,
        };
        pieces.extend([pattern.span(from..at), filled]);
        from = at + 2;
    }
    pieces.push(pattern.span(from..pattern.len()));
    Some(text::joined(call, pieces, budget))
}
