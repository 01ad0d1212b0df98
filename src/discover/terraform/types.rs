//! The type of a value, what it converts to, and the one type that Terraform finds for several values.

use std::rc::Rc;

use super::outcome::{Outcome, Stop};
use super::value::{Data, Kind, Type, Value};
use crate::source::limits::Budget;

impl Type {
    pub fn of(value: &Value, budget: &mut Budget) -> Outcome<Self> {
        budget.spend_values(1)?;
        Ok(match &value.data {
            Data::Unknown(known) | Data::Null(known) => known.plain(budget)?,
            Data::Bool(_) => Self::Bool,
            Data::Number(_) => Self::Number,
            Data::Either(..) | Data::Each(_) => Self::Unknown,
            Data::List(_, Kind::Unknown) | Data::Map(_, Kind::Unknown) => Self::Unknown,
            Data::AtMost(_) => Self::List(Self::String.into()),
            Data::List(_, Kind::Collection(element)) => Self::List(element.plain(budget)?.into()),
            Data::List(_, Kind::Set(element)) => Self::Set(element.plain(budget)?.into()),
            Data::List(items, _) => Self::Tuple(Self::of_each(items, budget)?.into()),
            Data::Map(_, Kind::Collection(element)) => Self::Map(element.plain(budget)?.into()),
            Data::Map(members, _) => {
                let attributes = members
                    .iter()
                    .map(|(name, (_, value))| Ok((name.clone(), Self::of(value, budget)?)));
                Self::Object(Rc::new(attributes.collect::<Outcome<_>>()?))
            }
            _ => Self::String,
        })
    }

    pub fn of_each(values: &[Value], budget: &mut Budget) -> Outcome<Vec<Self>> {
        values.iter().map(|value| Self::of(value, budget)).collect()
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    pub fn has_members(&self) -> bool {
        !self.is_primitive() && !matches!(self, Self::Any | Self::Unknown)
    }

    /// The types of its members.
    pub fn inner(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
            Self::Optional(optional) => vec![&optional.inner],
            _ => Vec::new(),
        }
    }

    /// At any depth.
    pub fn contains(&self, leaf: &Self) -> bool {
        self == leaf || self.inner().iter().any(|inner| inner.contains(leaf))
    }

    pub fn has_defaults(&self) -> bool {
        matches!(self, Self::Optional(optional) if !optional.default.is_null())
            || self.inner().into_iter().any(Self::has_defaults)
    }

    /// Without `optional`.
    pub fn plain(&self, budget: &mut Budget) -> Outcome<Self> {
        self.rebuilt(&|_| None, budget)
    }

    /// The type of a value that is not known and has been converted to this one.
    pub fn with_any_unknown(&self, budget: &mut Budget) -> Outcome<Self> {
        self.rebuilt(
            &|part| (*part == Self::Any).then_some(Self::Unknown),
            budget,
        )
    }

    /// What is left of it if it may not take part in a conversion at all: only that no order changes.
    pub fn blurred(&self, budget: &mut Budget) -> Outcome<Self> {
        let blur = |part: &Self| {
            (!part.has_members() || matches!(part, Self::Set(_))).then_some(Self::Unknown)
        };
        self.rebuilt(&blur, budget)
    }

    fn rebuilt(
        &self,
        replace: &dyn Fn(&Self) -> Option<Self>,
        budget: &mut Budget,
    ) -> Outcome<Self> {
        if let Some(replacement) = replace(self) {
            return Ok(replacement);
        }
        budget.spend_values(1)?;
        let mut inner = |inner: &Self| inner.rebuilt(replace, budget);
        Ok(match self {
            Self::List(element) => Self::List(inner(element)?.into()),
            Self::Set(element) => Self::Set(inner(element)?.into()),
            Self::Map(element) => Self::Map(inner(element)?.into()),
            Self::Tuple(items) => Self::Tuple(items.iter().map(inner).collect::<Outcome<_>>()?),
            Self::Object(attributes) => {
                let attributes = attributes
                    .iter()
                    .map(|(name, attribute)| Ok((name.clone(), inner(attribute)?)));
                Self::Object(Rc::new(attributes.collect::<Outcome<_>>()?))
            }
            Self::Optional(optional) => inner(&optional.inner)?,
            leaf => leaf.clone(),
        })
    }

    /// The type that a value of this one has after its conversion to `wanted`.
    pub fn converted(&self, wanted: &Self, budget: &mut Budget) -> Outcome<Self> {
        budget.spend_values(1)?;
        Ok(match (self, wanted) {
            (_, Self::Optional(optional)) => self.converted(&optional.inner, budget)?,
            (_, Self::Any) | (Self::String, Self::Unknown) => self.clone(),
            (Self::Any, _) | (_, Self::Unknown) => wanted.plain(budget)?,
            (Self::Unknown, _) => wanted.with_any_unknown(budget)?,
            (Self::Number, Self::Bool) | (Self::Bool, Self::Number) => return Err(Stop::Fails),
            _ if self.is_primitive() && wanted.is_primitive() => wanted.clone(),
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), Self::List(element)) => {
                Self::List(self.element_as(element, budget)?.into())
            }
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), Self::Set(element)) => {
                Self::Set(self.element_as(element, budget)?.into())
            }
            (Self::Map(_) | Self::Object(_), Self::Map(element)) => {
                Self::Map(self.element_as(element, budget)?.into())
            }
            (Self::Tuple(items), Self::Tuple(wanted)) if items.len() == wanted.len() => {
                let pairs = items.iter().zip(wanted.iter());
                let items = pairs.map(|(item, wanted)| item.converted(wanted, budget));
                Self::Tuple(items.collect::<Outcome<_>>()?)
            }
            (Self::Object(attributes), Self::Object(wanted)) => {
                let attributes = wanted.iter().map(|(name, wanted)| {
                    let found = match (attributes.get(name), wanted) {
                        (Some(found), _) => found,
                        (None, Self::Optional(_)) => &Self::Any,
                        (None, _) => return Err(Stop::Fails),
                    };
                    Ok((name.clone(), found.converted(wanted, budget)?))
                });
                Self::Object(Rc::new(attributes.collect::<Outcome<_>>()?))
            }
            (Self::Map(_), Self::Object(_)) => wanted.with_any_unknown(budget)?,
            // It may be a tuple.
            (Self::List(element), Self::Tuple(_)) if element.contains(&Self::Unknown) => {
                wanted.with_any_unknown(budget)?
            }
            _ => return Err(Stop::Fails),
        })
    }

    /// The one type that its members have in a collection of `wanted`.
    pub fn element_as(&self, wanted: &Self, budget: &mut Budget) -> Outcome<Self> {
        let members = self.inner().into_iter();
        let members: Vec<Self> = members
            .map(|member| member.converted(wanted, budget))
            .collect::<Outcome<_>>()?;
        if members.is_empty() || !wanted.contains(&Self::Any) {
            return wanted.plain(budget);
        }
        let common = unify(&Vec::from_iter(&members), budget)?;
        if !common.contains(&Self::Any) || common.contains(&Self::Unknown) {
            return Ok(common);
        }
        // Where `any` is left, each member keeps its own type, and a collection cannot hold two.
        for member in &members {
            if member.converted(&common, budget)? != common {
                return Err(Stop::Undecided);
            }
        }
        Ok(common)
    }
}

/// The type that all of these are converted to. Text wins over numbers and booleans. Tuples of different lengths
/// become a list, and objects with different attributes a map.
pub fn unify(types: &[&Type], budget: &mut Budget) -> Outcome<Type> {
    budget.spend_values(types.len())?;
    let has = |wanted: &Type| types.contains(&wanted);
    let known: Vec<&Type> = types
        .iter()
        .copied()
        .filter(|one| !matches!(one, Type::Any | Type::Unknown))
        .collect();
    let Some(&first) = known.first() else {
        return Ok(if has(&Type::Unknown) {
            Type::Unknown
        } else {
            Type::Any
        });
    };
    let is_same_kind = |one: &&Type| std::mem::discriminant(*one) == std::mem::discriminant(first);
    let common = if known.iter().all(|one| one.is_primitive()) && has(&Type::String) {
        return Ok(Type::String);
    } else if known.iter().all(|one| one.is_primitive()) && has(&Type::Unknown) {
        return Ok(Type::Unknown);
    } else if !known.iter().all(is_same_kind) {
        unify_kinds(&known, budget)
    } else if has(&Type::Any) && first.has_members() {
        return Ok(Type::Any);
    } else {
        unify_members(&known, budget)
    };
    let has_kind = |is: fn(&Type) -> bool| known.iter().any(|one| is(one));
    let has_both_structures = has_kind(|one| matches!(one, Type::Tuple(_)))
        && has_kind(|one| matches!(one, Type::Object(_)));
    match common {
        // Where nothing else fits, `any` does.
        Err(Stop::Fails) if has(&Type::Any) && !has(&Type::Unknown) && !has_both_structures => {
            Ok(Type::Any)
        }
        Ok(_) | Err(Stop::Fails) if has(&Type::Any) && !known.iter().all(is_same_kind) => {
            Err(Stop::Undecided)
        }
        Ok(_) if has(&Type::Unknown) => Ok(Type::Unknown),
        common => common,
    }
}

fn unify_all_members(types: &[&Type], budget: &mut Budget) -> Outcome<Rc<Type>> {
    let members: Vec<&Type> = types.iter().flat_map(|one| one.inner()).collect();
    unify(&members, budget).map(Rc::new)
}

/// Of types of one kind.
fn unify_members(types: &[&Type], budget: &mut Budget) -> Outcome<Type> {
    let first = types[0];
    let has_same_keys = |other: &&Type| match (first, other) {
        (Type::Tuple(ours), Type::Tuple(theirs)) => ours.len() == theirs.len(),
        (Type::Object(ours), Type::Object(theirs)) => ours.keys().eq(theirs.keys()),
        _ => false,
    };
    if !types.iter().all(has_same_keys) {
        return Ok(match first {
            Type::List(_) | Type::Tuple(_) => Type::List(unify_all_members(types, budget)?),
            Type::Map(_) | Type::Object(_) => Type::Map(unify_all_members(types, budget)?),
            Type::Set(_) => Type::Set(unify_all_members(types, budget)?),
            primitive => primitive.clone(),
        });
    }
    let rows: Vec<Vec<&Type>> = types.iter().map(|one| one.inner()).collect();
    let columns: Vec<Type> = (0..rows[0].len())
        .map(|place| unify(&Vec::from_iter(rows.iter().map(|row| row[place])), budget))
        .collect::<Outcome<_>>()?;
    Ok(match first {
        Type::Object(names) => Type::Object(Rc::new(names.keys().cloned().zip(columns).collect())),
        _ => Type::Tuple(columns.into()),
    })
}

/// Of types of more than one kind.
fn unify_kinds(types: &[&Type], budget: &mut Budget) -> Outcome<Type> {
    let is_mapping = |one: &&Type| matches!(one, Type::Map(_) | Type::Object(_));
    let is_sequence = |one: &&Type| matches!(one, Type::List(_) | Type::Set(_) | Type::Tuple(_));
    if !types.iter().all(is_mapping) && !types.iter().all(is_sequence) {
        return Err(Stop::Fails);
    }
    let common = if types.iter().any(|one| matches!(one, Type::Set(_))) {
        unify_with_set(types, budget)
    } else {
        // The members of tuples and objects are brought to one type first.
        let (structural, collections): (Vec<&Type>, Vec<&Type>) = types
            .iter()
            .partition(|one| matches!(one, Type::Tuple(_) | Type::Object(_)));
        unify_all_members(&structural, budget).and_then(|element| {
            let mut elements: Vec<&Type> = collections.iter().flat_map(|one| one.inner()).collect();
            let mut members = structural.iter().flat_map(|one| one.inner());
            if *element == Type::Any && members.any(|member| *member != Type::Any) {
                return Err(Stop::Undecided);
            }
            if structural.iter().any(|one| !one.inner().is_empty()) {
                elements.push(&element);
            }
            let element = unify(&elements, budget)?.into();
            Ok(if is_mapping(&types[0]) {
                Type::Map(element)
            } else {
                Type::List(element)
            })
        })
    };
    // Terraform goes on to try conversions that may fail.
    common.or(Err(Stop::Undecided))
}

/// A list wins over a set and a set over a tuple, and the winner's members keep their type.
fn unify_with_set(types: &[&Type], budget: &mut Budget) -> Outcome<Type> {
    let has_list = types.iter().any(|one| matches!(one, Type::List(_)));
    let mut winners = types.iter().filter(|one| match one {
        Type::List(_) => true,
        Type::Set(_) => !has_list,
        _ => false,
    });
    let winner = *winners.next().ok_or(Stop::Undecided)?;
    if winners.any(|other| *other != winner) {
        return Err(Stop::Undecided);
    }
    if winner.contains(&Type::Unknown) {
        return Ok(Type::Unknown);
    }
    for other in types {
        other.converted(winner, budget)?;
    }
    Ok(winner.clone())
}
