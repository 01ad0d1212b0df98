//! The conversion of a value to a type.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::outcome::{Outcome, Stop};
use super::sets;
use super::value::{Data, Kind, Members, Type, Value, member};
use crate::discover::text;
use crate::source::limits::Budget;

pub fn convert(value: &Value, wanted: &Type, budget: &mut Budget) -> Outcome<Value> {
    budget.spend_values(1)?;
    let data = match (&value.data, wanted) {
        (Data::Null(_), Type::Optional(optional)) if !optional.default.is_null() => {
            return convert(&optional.default, &optional.inner, budget);
        }
        (_, Type::Optional(optional)) => return convert(value, &optional.inner, budget),
        (_, Type::Any) | (Data::Missing(_), _) => value.data.clone(),
        (Data::Unknown(known), _) => Data::Unknown(known.converted(wanted, budget)?),
        (Data::Null(known), _) => Data::Null(known.converted(wanted, budget)?),
        (_, Type::Unknown) => loosened(value, budget)?,
        (_, Type::String | Type::Number | Type::Bool) => match primitive(value, wanted) {
            Err(Stop::Unknown) => Data::Unknown(wanted.clone()),
            other => other?,
        },
        (Data::Each(any), Type::List(element) | Type::Set(element) | Type::Map(element)) => {
            // It may have no members, so none need fit.
            Data::Each(Rc::new(
                convert(any, element, budget).or(Err(Stop::Unknown))?,
            ))
        }
        (Data::AtMost(_), Type::List(element)) if matches!(**element, Type::String | Type::Any) => {
            value.data.clone()
        }
        (Data::Each(_) | Data::AtMost(_), _) => Data::Unknown(wanted.with_any_unknown(budget)?),
        (Data::List(items, _), Type::List(element)) => {
            let (items, element) = elements(value, items, element, budget)?;
            Data::list(items, element)
        }
        (Data::List(items, _), Type::Set(element)) => {
            refuse_mixed_types(items, element, budget)?;
            let (items, element) = elements(value, items, element, budget)?;
            match sets::ordered(items, budget) {
                Some(items) => Data::List(items.into(), Kind::Set(element)),
                None => Data::Unknown(Type::Set(element.into())),
            }
        }
        (Data::List(items, kind), Type::Tuple(types)) if items.len() == types.len() => {
            if !matches!(kind, Kind::Structural) {
                Type::of(value, budget)?.converted(wanted, budget)?;
            }
            let pairs = items.iter().zip(types.iter());
            let items = pairs.map(|(item, wanted)| convert(item, wanted, budget));
            Data::tuple(items.collect::<Outcome<Vec<_>>>()?)
        }
        (Data::Map(members, _), Type::Map(element)) => {
            if matches!(**element, Type::Tuple(_)) {
                refuse_mixed_types(&values_of(members), element, budget)?;
            }
            let (values, element) = elements(value, &values_of(members), element, budget)?;
            Data::Map(with_values(members, values), Kind::Collection(element))
        }
        (Data::Map(members, _), Type::Object(attributes)) => {
            object(value, members, attributes, budget)?
        }
        _ => return Err(Stop::Fails),
    };
    Ok(data.at(&value.span))
}

fn primitive(value: &Value, wanted: &Type) -> Outcome<Data> {
    Ok(match (&value.data, wanted) {
        (_, Type::Number) => Data::Number(value.to_number()?),
        (_, Type::Bool) => Data::Bool(value.to_bool()?),
        (Data::Bool(_) | Data::Number(_) | Data::Either(..), _) => Data::Text(value.text()),
        (Data::List(..) | Data::Map(..) | Data::Each(_) | Data::AtMost(_), _) => {
            return Err(Stop::Fails);
        }
        (text, _) => text.clone(),
    })
}

/// The members of `whole`, and the one type that they have.
fn elements(
    whole: &Value,
    members: &[Value],
    wanted: &Type,
    budget: &mut Budget,
) -> Outcome<(Vec<Value>, Type)> {
    if members.is_empty() {
        let element = match Type::of(whole, budget)? {
            Type::Unknown => wanted.with_any_unknown(budget)?,
            known => known.element_as(wanted, budget)?,
        };
        return Ok((Vec::new(), element));
    }
    let members = convert_each(members, wanted, budget)?;
    if !wanted.contains(&Type::Any) {
        return Ok((members, wanted.plain(budget)?));
    }
    // Two levels down, an empty member keeps its `any` in Terraform, and may then fit no other.
    if let Type::List(inner) | Type::Set(inner) | Type::Map(inner) = wanted
        && Type::of_each(&members, budget)?
            .iter()
            .any(|one| one.contains(&Type::Any))
        && inner.has_members()
    {
        refuse_mixed_types(&members, wanted, budget)?;
    }
    let types = Type::Tuple(Type::of_each(&members, budget)?.into());
    let element = types.element_as(&Type::Any, budget)?;
    Ok((convert_each(&members, &element, budget)?, element))
}

/// Terraform finds one type for an `any` deep inside the members of a list, but not always of a set or a map.
fn refuse_mixed_types(members: &[Value], element: &Type, budget: &mut Budget) -> Outcome<()> {
    if !element.has_members() || !element.contains(&Type::Any) {
        return Ok(());
    }
    let types = Type::of_each(&convert_each(members, element, budget)?, budget)?;
    if types.windows(2).any(|pair| pair[0] != pair[1]) {
        return Err(Stop::Undecided);
    }
    Ok(())
}

pub fn convert_each(values: &[Value], wanted: &Type, budget: &mut Budget) -> Outcome<Vec<Value>> {
    values
        .iter()
        .map(|value| convert(value, wanted, budget))
        .collect()
}

/// It loses the attributes that its type lacks.
fn object(
    whole: &Value,
    members: &Members,
    attributes: &BTreeMap<String, Type>,
    budget: &mut Budget,
) -> Outcome<Data> {
    let mut converted = Members::new();
    for (name, wanted) in attributes {
        let (key, value) = match (members.get(name), wanted) {
            (Some(found), _) => found.clone(),
            (None, Type::Optional(_)) => {
                (text::filled(name, &whole.span), Data::NULL.at(&whole.span))
            }
            (None, _) => return Err(Stop::Fails),
        };
        converted.extend([member(key, convert(&value, wanted, budget)?)]);
    }
    Ok(Data::object(converted))
}

/// What is sure of a value after it has been unified with one whose type is not known.
fn loosened(value: &Value, budget: &mut Budget) -> Outcome<Data> {
    Ok(match &value.data {
        Data::Bool(_) | Data::Number(_) => Data::Either(value.text(), Rc::new(value.clone())),
        Data::Each(any) => Data::Each(Rc::new(convert(any, &Type::Unknown, budget)?)),
        Data::List(_, Kind::Collection(Type::String)) => value.data.clone(),
        Data::List(items, Kind::Collection(_)) => {
            Data::list(convert_each(items, &Type::Unknown, budget)?, Type::Unknown)
        }
        // The other one may be a set.
        Data::List(items, _) if !sets::would_keep_order(items) => Data::UNKNOWN,
        Data::List(items, _) => Data::List(
            convert_each(items, &Type::Unknown, budget)?.into(),
            Kind::Unknown,
        ),
        Data::Map(members, _) => {
            let values = convert_each(&values_of(members), &Type::Unknown, budget)?;
            Data::Map(
                with_values(members, values),
                Kind::Collection(Type::Unknown),
            )
        }
        other => other.clone(),
    })
}

pub fn values_of(members: &Members) -> Vec<Value> {
    members.values().map(|(_, value)| value.clone()).collect()
}

fn with_values(members: &Members, values: Vec<Value>) -> Rc<Members> {
    let pairs = members.iter().zip(values);
    let pairs = pairs.map(|((name, (key, _)), value)| (name.clone(), (key.clone(), value)));
    Rc::new(pairs.collect())
}
