//! The functions of lists and maps.

use std::collections::HashSet;
use std::rc::Rc;

use super::value::{Data, Members, Value};
use crate::limits::Budget;
use crate::source::Span;

/// The most that Terraform's `range` makes.
const LONGEST_RANGE: i64 = 1024;

pub fn call(name: &str, arguments: &[Value], call: &Span, budget: &mut Budget) -> Option<Data> {
    budget
        .spend_values(arguments.iter().map(Value::count).sum())
        .ok()?;
    let list = |items: Vec<Value>| Data::List(items.into());
    Some(match (name, arguments) {
        (
            "length",
            [
                all @ Value {
                    data: Data::List(_) | Data::Map(_),
                    ..
                },
            ],
        ) => Data::Number(all.count().try_into().ok()?),
        ("length", [text]) => Data::Number(text.known_text()?.chars().count().try_into().ok()?),
        ("concat", _) => list(concat(arguments)?),
        ("merge", _) => Data::Map(Rc::new(merge(arguments)?)),
        ("lookup", [map, key, fallback @ ..]) => {
            let found = map
                .members()?
                .get(&key.known_text()?)
                .map(|(_, value)| value);
            found.or(fallback.first())?.data.clone()
        }
        (
            "element" | "one",
            [
                Value {
                    data: Data::Each(any),
                    ..
                },
                ..,
            ],
        ) => any.data.clone(),
        ("element", [all, index]) => all.items()?[usize::try_from(index.number()?)
            .ok()?
            .checked_rem(all.count())?]
        .data
        .clone(),
        ("one", [all]) => all
            .items()?
            .first()
            .map_or(Data::Null, |only| only.data.clone()),
        ("compact", [all]) => list(
            all.items()?
                .iter()
                .filter(|item| !item.is_hollow())
                .cloned()
                .collect(),
        ),
        ("flatten", [all]) => list(flatten(all.items()?, budget)?),
        ("keys", [map]) => list(map.pairs()?.into_iter().map(|(key, _)| key).collect()),
        ("values", [map]) => list(map.pairs()?.into_iter().map(|(_, value)| value).collect()),
        ("distinct", [all]) => list(distinct(all.items()?)?),
        ("sort", [all]) => list(sorted(all.items()?.to_vec())?),
        ("toset", [all]) => list(sorted(distinct(all.items()?)?)?),
        ("slice", [all, from, to]) => list(
            all.items()?
                .get(usize::try_from(from.number()?).ok()?..usize::try_from(to.number()?).ok()?)?
                .to_vec(),
        ),
        ("contains", [all, wanted]) => {
            let matches: Option<Vec<bool>> = all
                .items()?
                .iter()
                .map(|item| item.equals(wanted))
                .collect();
            Data::Bool(matches?.contains(&true))
        }
        ("range", [end]) => list(range(0, end.number()?, call)?),
        ("range", [start, end]) => list(range(start.number()?, end.number()?, call)?),
        _ => return None,
    })
}

fn concat(lists: &[Value]) -> Option<Vec<Value>> {
    Some(
        lists
            .iter()
            .map(Value::items)
            .collect::<Option<Vec<_>>>()?
            .concat(),
    )
}

fn merge(maps: &[Value]) -> Option<Members> {
    let mut merged = Members::new();
    for map in maps.iter().filter(|map| !matches!(map.data, Data::Null)) {
        merged.extend(map.members()?.clone());
    }
    Some(merged)
}

fn flatten(items: &[Value], budget: &mut Budget) -> Option<Vec<Value>> {
    budget.spend_values(items.len()).ok()?;
    let mut flat = Vec::new();
    for item in items {
        match &item.data {
            Data::List(inner) => flat.extend(flatten(inner, budget)?),
            Data::Unknown | Data::Absent | Data::Each(_) => return None,
            _ => flat.push(item.clone()),
        }
    }
    Some(flat)
}

fn distinct(items: &[Value]) -> Option<Vec<Value>> {
    let (mut seen, mut kept) = (HashSet::new(), Vec::new());
    for item in items {
        if seen.insert(item.known_text()?) {
            kept.push(item.clone());
        }
    }
    Some(kept)
}

fn sorted(mut items: Vec<Value>) -> Option<Vec<Value>> {
    let is_text = |item: &Value| matches!(&item.data, Data::Text(text) if text.holes().is_empty());
    if !items.iter().all(is_text) {
        return None;
    }
    items.sort_by_cached_key(Value::known_text);
    Some(items)
}

fn range(start: i64, end: i64, call: &Span) -> Option<Vec<Value>> {
    let is_upwards = (0..=LONGEST_RANGE).contains(&end.checked_sub(start)?);
    is_upwards.then(|| {
        (start..end)
            .map(|number| Data::Number(number).at(call))
            .collect()
    })
}
