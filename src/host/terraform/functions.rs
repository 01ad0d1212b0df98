//! The functions that need nothing but their arguments. Any other gives a value that is not known.

use std::rc::Rc;

use super::value::{Data, Encoder, Members, Value};
use crate::host::text;
use crate::limits::Budget;
use crate::source::{Span, Src};

const DEEPEST_INDENT: i64 = 200;

pub fn call(name: &str, arguments: &[Value], call: &Span, budget: &mut Budget) -> Option<Data> {
    let first = arguments.first()?;
    let trimmed = |range| Data::Text(first.text().span(range).to_source());
    Some(match (name, arguments) {
        ("base64encode", _) => Data::Base64(Rc::new(first.clone())),
        ("base64gzip", _) => Data::Base64(Rc::new(Data::Gzip(Rc::new(first.clone())).at(call))),
        ("sensitive" | "nonsensitive" | "tolist" | "tomap" | "tostring", _) => first.data.clone(),
        ("jsonencode" | "yamlencode", _) if !matches!(first.data, Data::Unknown) => {
            let mut encoder = Encoder::new(call, budget);
            if name == "jsonencode" {
                encoder.json(first)?
            } else {
                encoder.yaml(first, 0)?
            }
            Data::Text(encoder.finish())
        }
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
        ("lower", _) => Data::Text(text::filled(&first.known_text()?.to_lowercase(), call)),
        ("upper", _) => Data::Text(text::filled(&first.known_text()?.to_uppercase(), call)),
        ("length", _) => Data::Number(first.pairs()?.len().try_into().ok()?),
        ("concat", _) => {
            let lists = arguments
                .iter()
                .map(Value::items)
                .collect::<Option<Vec<_>>>()?;
            budget
                .spend_values(lists.iter().map(|list| list.len()).sum())
                .ok()?;
            Data::List(lists.concat().into())
        }
        ("merge", _) => {
            let mut merged = Members::new();
            for map in arguments {
                merged.extend(map.members()?.clone());
            }
            Data::Map(Rc::new(merged))
        }
        ("lookup", [map, key, fallback @ ..]) => map
            .members()?
            .get(&key.known_text()?)
            .map(|(_, value)| value)
            .or(fallback.first())?
            .data
            .clone(),
        _ => return None,
    })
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
