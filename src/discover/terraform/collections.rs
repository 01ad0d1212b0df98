//! The functions of lists and maps.

use std::rc::Rc;

use super::convert::{convert, convert_each, values_of};
use super::number::Number;
use super::operators::equals;
use super::outcome::{Outcome, Stop, all, both};
use super::types::unify;
use super::value::{Data, Kind, Members, Type, Value};
use super::{sets, unicode};
use crate::source::Span;
use crate::source::limits::Budget;

/// The most that Terraform's `range` makes.
const LONGEST_RANGE: usize = 1024;

pub fn call(name: &str, arguments: &[Value], call: &Span, budget: &mut Budget) -> Outcome<Data> {
    if !matches!(name, "length" | "lookup" | "element") {
        budget.spend_values(arguments.iter().map(Value::count).sum())?;
    }
    match (name, arguments) {
        (
            "element",
            [
                Value {
                    data: Data::Each(any),
                    ..
                },
                _,
            ],
        ) => Ok(any.data.clone()),
        // We read the instance that `count` may make.
        (
            "one",
            [
                Value {
                    data: Data::Each(any),
                    ..
                },
            ],
        ) if any.is_document() => Ok(any.data.clone()),
        ("length", [value]) => Ok(Data::Number(Number::count(length(value)?))),
        ("concat", [_, ..]) => concat(arguments, budget),
        ("merge", _) => merge(arguments, budget),
        ("lookup", [map, key]) => lookup(map, key, None, budget),
        ("lookup", [map, key, default]) => lookup(map, key, Some(default), budget),
        ("element", [list, index]) => element(list, index),
        ("one", [list]) => one(list),
        ("compact", [list]) => compact(list, budget),
        ("flatten", [list]) => flatten(list.to_items()?.0, budget).map(Data::tuple),
        ("keys", [map]) => keys(map),
        ("values", [map]) => {
            let (members, kind) = map.to_members()?;
            Ok(Data::List(values_of(members).into(), kind.clone()))
        }
        ("distinct", [list]) => {
            let list = convert(list, &Type::List(Type::Any.into()), budget)?;
            let (items, kind) = list.to_items()?;
            let kept = sets::distinct(items.to_vec(), budget).ok_or(Stop::Unknown)?;
            Ok(Data::List(kept.into(), kind.clone()))
        }
        ("sort", [list]) => {
            let mut items = strings_of(list, budget)?;
            all(items.iter().map(Value::to_known_string))?;
            items.sort_by_cached_key(Value::known_text);
            Ok(Data::list(items, Type::String))
        }
        ("slice", [list, start, end]) => slice(list, start, end),
        ("contains", [list, wanted]) => contains(list, wanted, budget),
        ("range", _) => range(arguments, call, budget),
        _ => Err(Stop::Unknown),
    }
}

fn length(value: &Value) -> Outcome<usize> {
    match &value.data {
        Data::List(..) | Data::Map(..) => Ok(value.count()),
        Data::Bool(_) | Data::Number(_) | Data::Unknown(Type::Bool | Type::Number) => {
            Err(Stop::Fails)
        }
        Data::Either(..) => Err(Stop::Undecided),
        Data::Unknown(_) => Err(Stop::Unknown),
        _ => unicode::length(&value.to_known_string()?).ok_or(Stop::Unknown),
    }
}

/// Of a list or a tuple.
pub fn indexed(list: &Value) -> Outcome<(&[Value], &Kind)> {
    if matches!(
        list.data,
        Data::List(_, Kind::Set(_)) | Data::Unknown(Type::Set(_))
    ) {
        return Err(Stop::Fails);
    }
    list.to_items()
}

fn strings_of(list: &Value, budget: &mut Budget) -> Outcome<Vec<Value>> {
    let list = convert(list, &Type::List(Type::String.into()), budget)?;
    Ok(list.to_items()?.0.to_vec())
}

/// Lists alone give a list if their members have a common type. With a tuple among them, nothing is converted.
fn concat(lists: &[Value], budget: &mut Budget) -> Outcome<Data> {
    let parts = all(lists.iter().map(indexed))?;
    let items: Vec<Value> = parts.iter().flat_map(|(items, _)| items.to_vec()).collect();
    if parts
        .iter()
        .any(|(_, kind)| matches!(kind, Kind::Structural))
    {
        return Ok(Data::tuple(items));
    }
    let types = Type::of_each(lists, budget)?;
    if types.iter().any(|list| list.contains(&Type::Unknown)) {
        return Ok(Data::list(
            convert_each(&items, &Type::Unknown, budget)?,
            Type::Unknown,
        ));
    }
    match unify(&Vec::from_iter(&types), budget) {
        Err(Stop::Fails) => Ok(Data::tuple(items)),
        Ok(common) if common.contains(&Type::Any) && types.iter().any(|own| *own != common) => {
            Err(Stop::Undecided)
        }
        common => Ok(convert(&Data::tuple(items).at(&lists[0].span), &common?, budget)?.data),
    }
}

/// Maps of one type give a map, and anything else an object.
fn merge(maps: &[Value], budget: &mut Budget) -> Outcome<Data> {
    let given = all(maps
        .iter()
        .filter(|map| !map.is_null())
        .map(Value::to_members))?;
    let merged: Members = given
        .iter()
        .flat_map(|(members, _)| Members::clone(members))
        .collect();
    let mut elements = Vec::new();
    for map in maps {
        match &map.data {
            Data::Map(_, Kind::Collection(element)) => elements.push(element.plain(budget)?),
            Data::Null(Type::Map(element)) => elements.push(element.plain(budget)?),
            Data::Null(Type::Unknown) => elements.push(Type::Unknown),
            Data::Null(Type::Object(_)) if given.is_empty() => return Err(Stop::Undecided),
            Data::Map(..) | Data::Null(Type::Any | Type::Object(_)) => {}
            _ => return Err(Stop::Undecided),
        }
    }
    let kind = match &elements[..] {
        _ if elements.len() < maps.len() => Kind::Structural,
        _ if elements.iter().any(|one| one.contains(&Type::Unknown)) => {
            Kind::Collection(Type::Unknown)
        }
        [first, rest @ ..] if rest.iter().all(|other| other == first) => {
            Kind::Collection(first.clone())
        }
        _ => Kind::Structural,
    };
    Ok(Data::Map(Rc::new(merged), kind))
}

fn lookup(map: &Value, key: &Value, default: Option<&Value>, budget: &mut Budget) -> Outcome<Data> {
    let ((members, kind), key) = both(map.to_members(), key.to_known_string())?;
    // The default must fit a map even where it is not needed.
    let default = match (default, kind) {
        (Some(default), Kind::Collection(element)) if element.contains(&Type::Unknown) => {
            Some(convert(default, &Type::Unknown, budget)?)
        }
        (Some(default), Kind::Collection(element)) => Some(convert(default, element, budget)?),
        _ => default.cloned(),
    };
    let found = members.get(&key).map(|(_, value)| value.clone());
    Ok(found.or(default).ok_or(Stop::Fails)?.data)
}

fn element(list: &Value, index: &Value) -> Outcome<Data> {
    if index.to_integer() == Err(Stop::Unknown) && indexed(list).is_ok() {
        return Ok(list.only_member().ok_or(Stop::Unknown)?.data.clone());
    }
    let ((items, _), index) = both(indexed(list), index.to_integer())?;
    let place = index
        .checked_rem_euclid(items.len() as i64)
        .ok_or(Stop::Fails)?;
    Ok(items[place as usize].data.clone())
}

fn one(list: &Value) -> Outcome<Data> {
    match list.to_items()? {
        ([], Kind::Structural) => Ok(Data::NULL),
        ([], Kind::Collection(element) | Kind::Set(element)) => Ok(Data::Null(element.clone())),
        ([], Kind::Unknown) => Ok(Data::Null(Type::Unknown)),
        ([only], _) => Ok(only.data.clone()),
        _ => Err(Stop::Fails),
    }
}

fn compact(list: &Value, budget: &mut Budget) -> Outcome<Data> {
    let mut items = strings_of(list, budget)?;
    items.retain(|item| !item.is_null() && !item.is_empty_string());
    let may_be_empty = |item: &Value| {
        let text = item.text();
        let holes = text.holes().words_in(0..text.len());
        holes.iter().map(|hole| hole.len()).sum::<usize>() == text.len()
    };
    if items.iter().any(may_be_empty) {
        return Ok(Data::AtMost(items.into()));
    }
    Ok(Data::list(items, Type::String))
}

fn flatten(items: &[Value], budget: &mut Budget) -> Outcome<Vec<Value>> {
    budget.spend_values(items.len())?;
    let mut flat = Vec::new();
    for item in items {
        match &item.data {
            Data::List(inner, _) => flat.extend(flatten(inner, budget)?),
            Data::Unknown(known) if !known.is_primitive() => return Err(Stop::Unknown),
            Data::Each(_) | Data::AtMost(_) => return Err(Stop::Unknown),
            _ => flat.push(item.clone()),
        }
    }
    Ok(flat)
}

fn keys(map: &Value) -> Outcome<Data> {
    let kind = match map.to_members()?.1 {
        Kind::Collection(element) if element.contains(&Type::Unknown) => {
            Kind::Collection(Type::Unknown)
        }
        Kind::Collection(_) => Kind::Collection(Type::String),
        other => other.clone(),
    };
    Ok(Data::List(
        map.pairs()?.into_iter().map(|(key, _)| key).collect(),
        kind,
    ))
}

fn slice(list: &Value, start: &Value, end: &Value) -> Outcome<Data> {
    let place = |index: &Value| usize::try_from(index.to_integer()?).or(Err(Stop::Fails));
    let ((items, kind), (start, end)) = both(indexed(list), both(place(start), place(end)))?;
    let items = items.get(start..end).ok_or(Stop::Fails)?;
    Ok(Data::List(items.into(), kind.clone()))
}

fn contains(list: &Value, wanted: &Value, budget: &mut Budget) -> Outcome<Data> {
    // Only recent releases take a null.
    if wanted.is_null() {
        return Err(Stop::Undecided);
    }
    let items = list.to_items()?.0.iter();
    let matches: Vec<_> = items.map(|item| equals(item, wanted, budget)).collect();
    if matches.contains(&Ok(true)) {
        return Ok(Data::Bool(true));
    }
    all(matches.into_iter()).map(|_| Data::Bool(false))
}

fn range(arguments: &[Value], call: &Span, budget: &mut Budget) -> Outcome<Data> {
    let zero = Number::count(0);
    let (mut next, end, step) = match &all(arguments.iter().map(Value::to_number))?[..] {
        [end] => (zero.clone(), end.clone(), None),
        [start, end] => (start.clone(), end.clone(), None),
        [start, end, step] => (start.clone(), end.clone(), Some(step.clone())),
        _ => return Err(Stop::Fails),
    };
    let step = match step {
        Some(step) => step,
        None if end.compare(&next).is_lt() => Number::count(1).negated()?,
        None => Number::count(1),
    };
    let direction = step.compare(&zero);
    if direction.is_eq() {
        return Err(Stop::Undecided);
    }
    if next.compare(&end) == direction {
        return Err(Stop::Fails);
    }
    let mut items = Vec::new();
    while end.compare(&next) == direction {
        if items.len() == LONGEST_RANGE {
            return Err(Stop::Fails);
        }
        budget.spend_values(next.cost_with(&step))?;
        items.push(Data::Number(next.clone()).at(call));
        next = next.plus(&step)?;
    }
    Ok(Data::list(items, Type::Number))
}
