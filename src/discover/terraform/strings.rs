//! The functions of text.

use std::ops::Range;

use super::convert::convert;
use super::outcome::{Outcome, Stop, all, both};
use super::value::{Data, Type, Value};
use super::{encode, unicode};
use crate::discover::text;
use crate::source::limits::Budget;
use crate::source::{Span, Src};

const DEEPEST_INDENT: usize = 200;
/// From this power of ten on, `%v` writes a number with an exponent.
const PLAIN_DIGITS: i64 = 6;

/// `None` for any other function.
pub fn call(
    name: &str,
    arguments: &[Value],
    call: &Span,
    budget: &mut Budget,
) -> Option<Outcome<Data>> {
    Some(match (name, arguments) {
        ("join", [separator, lists @ ..]) => join(separator, lists, call, budget),
        ("format", [pattern, values @ ..]) => format(pattern, values, call, budget),
        ("indent", [depth, value]) => indent(depth, value, call, budget),
        ("replace", [value, old, new]) => replace(value, old, new, budget),
        ("trimspace", [value]) => part_of(value, |text| {
            let start = text.len() - text.trim_start().len();
            start..start + text.trim().len()
        }),
        ("chomp", [value]) => part_of(value, |text| 0..text.trim_end_matches(['\r', '\n']).len()),
        ("lower", [value]) => in_case(value, unicode::lower, call),
        ("upper", [value]) => in_case(value, unicode::upper, call),
        ("split", [separator, value]) => split(separator, value, budget),
        (
            "trimprefix" | "trimsuffix" | "startswith" | "endswith" | "strcontains",
            [value, part],
        ) => of_two_texts(name, value, part),
        _ => return None,
    })
}

fn part_of(value: &Value, range: impl Fn(&str) -> Range<usize>) -> Outcome<Data> {
    let text = value.to_text()?;
    let range = range(text.text().ok_or(Stop::Unknown)?);
    Ok(Data::Text(text.span(range).to_source()))
}

fn in_case(value: &Value, map: fn(&str) -> Option<String>, call: &Span) -> Outcome<Data> {
    let mapped = map(&value.to_known_string()?).ok_or(Stop::Unknown)?;
    Ok(Data::string(&mapped, call))
}

fn of_two_texts(name: &str, value: &Value, part: &Value) -> Outcome<Data> {
    let (whole, part) = both(value.to_known_string(), part.to_known_string())?;
    match name {
        "startswith" => Ok(Data::Bool(whole.starts_with(&part))),
        "endswith" => Ok(Data::Bool(whole.ends_with(&part))),
        "strcontains" => Ok(Data::Bool(whole.contains(&part))),
        "trimprefix" => part_of(value, |text| {
            text.len() - text.strip_prefix(&part).unwrap_or(text).len()..text.len()
        }),
        _ => part_of(value, |text| {
            0..text.strip_suffix(&part).unwrap_or(text).len()
        }),
    }
}

fn split(separator: &Value, value: &Value, budget: &mut Budget) -> Outcome<Data> {
    let (separator, whole) = both(separator.to_known_string(), value.to_known_string())?;
    let mut pieces = Vec::new();
    for piece in whole.split(&separator) {
        budget.spend_values(1)?;
        // An empty separator stands between characters, and not at the ends.
        if !piece.is_empty() || !separator.is_empty() {
            pieces.push(Data::string(piece, &value.span).at(&value.span));
        }
    }
    Ok(Data::list(pieces, Type::String))
}

fn join(separator: &Value, lists: &[Value], call: &Span, budget: &mut Budget) -> Outcome<Data> {
    let between = separator.to_text()?;
    // The instances of a data source, of which `count` makes one or none.
    if let [list] = lists
        && let Data::Each(any) = &list.data
        && separator.is_hollow()
        && any.is_document()
    {
        return Ok(any.data.clone());
    }
    // It keeps the encodings that it is in.
    if let [list] = lists
        && let Some([only]) = list.items()
        && only.is_document()
    {
        return Ok(only.data.clone());
    }
    if lists.is_empty() {
        return Err(Stop::Fails);
    }
    let texts = all(lists.iter().map(|list| texts_of(list, budget)))?.concat();
    Ok(Data::Text(text::with_separator(
        call, &between, &texts, budget,
    )))
}

fn texts_of(list: &Value, budget: &mut Budget) -> Outcome<Vec<Src>> {
    let list = convert(list, &Type::List(Type::String.into()), budget)?;
    let items = match &list.data {
        Data::AtMost(items) => items,
        _ => list.to_items()?.0,
    };
    items.iter().map(Value::to_text).collect()
}

fn indent(depth: &Value, value: &Value, call: &Span, budget: &mut Budget) -> Outcome<Data> {
    let (depth, text) = both(depth.to_integer(), value.to_text())?;
    let depth = usize::try_from(depth).or(Err(Stop::Fails))?;
    if depth >= DEEPEST_INDENT {
        return Err(Stop::Unknown);
    }
    let line_start = text::filled(&format!("\n{}", " ".repeat(depth)), call);
    replaced(&text, "\n", &line_start, budget)
}

fn replace(value: &Value, old: &Value, new: &Value, budget: &mut Budget) -> Outcome<Data> {
    let (whole, new) = (value.to_text()?, new.to_text()?);
    let old = old.to_known_string()?;
    let is_pattern = old.len() > 1 && old.starts_with('/') && old.ends_with('/');
    if is_pattern {
        return Err(Stop::Unknown);
    }
    replaced(&whole, &old, &new, budget)
}

fn replaced(whole: &Src, old: &str, new: &Src, budget: &mut Budget) -> Outcome<Data> {
    let (mut pieces, mut from) = (Vec::new(), 0);
    for (start, _) in whole.text().ok_or(Stop::Unknown)?.match_indices(old) {
        // What matches the stand-in of a hole says nothing of the value.
        if whole.span(start..start + old.len()).touches_hole() {
            continue;
        }
        budget.spend_values(1)?;
        // A fix to this text would undo the replacement.
        whole
            .span(start..start + old.len())
            .written()
            .mark_read_only();
        pieces.extend([whole.span(from..start), new.whole()]);
        from = start + old.len();
    }
    pieces.push(whole.span(from..whole.len()));
    Ok(Data::Text(text::joined(&whole.whole(), pieces, budget)))
}

/// Only the verbs `%s`, `%d` and `%v`, without flags.
fn format(pattern: &Value, values: &[Value], call: &Span, budget: &mut Budget) -> Outcome<Data> {
    let pattern = pattern.to_text()?;
    // A hole may hold verbs.
    let miscount = if pattern.holes().is_empty() {
        Stop::Fails
    } else {
        Stop::Unknown
    };
    let (mut values, mut pieces, mut from) = (values.iter(), Vec::new(), 0);
    while let Some(at) = memchr::memchr(b'%', &pattern.bytes()[from..]).map(|offset| from + offset)
    {
        let filled = match pattern.bytes().get(at + 1).ok_or(miscount)? {
            b'%' => pattern.span(at..at + 1),
            verb @ (b's' | b'd' | b'v') => {
                let value = values.next().ok_or(miscount)?;
                match formatted(*verb, value, budget) {
                    Err(Stop::Unknown) => text::unknown(&value.span).whole(),
                    text => text?.whole(),
                }
            }
            _ => return Err(Stop::Unknown),
        };
        pieces.extend([pattern.span(from..at), filled]);
        from = at + 2;
    }
    if values.next().is_some() && miscount == Stop::Fails {
        return Err(miscount);
    }
    pieces.push(pattern.span(from..pattern.len()));
    Ok(Data::Text(text::joined(call, pieces, budget)))
}

fn formatted(verb: u8, value: &Value, budget: &mut Budget) -> Outcome<Src> {
    let filled = |text: &str| Ok(text::filled(text, &value.span));
    match (verb, &value.data) {
        (b'd', _) => match value.to_number()? {
            number if number.is_whole() => filled(&number.to_string()),
            _ => Err(Stop::Fails),
        },
        (b'v', Data::Number(number)) => filled(&number.general_form(PLAIN_DIGITS)),
        (b'v', Data::Either(text, typed))
            if formatted(verb, typed, budget)?.bytes() != text.bytes() =>
        {
            Err(Stop::Unknown)
        }
        (b'v', Data::Null(_) | Data::List(..) | Data::Map(..)) => {
            encode::json(value, &value.span, budget).ok_or(Stop::Unknown)
        }
        (b'v', _) => Ok(value.text()),
        _ => value.to_text(),
    }
}
