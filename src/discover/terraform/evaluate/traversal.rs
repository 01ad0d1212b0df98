//! Attributes, indexes and splats.

use std::rc::Rc;

use hcl_edit::expr::{Expression, Traversal, TraversalOperator};

use super::{ErrorRisk, Evaluator, Scope};
use crate::agent::header;
use crate::discover::terraform::collections;
use crate::discover::terraform::number::Number;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::value::{Data, Kind, Type, Value};
use crate::source::Span;
use crate::syntax::secret;

/// One step of a path such as `a.b[0]`.
#[derive(Clone)]
pub enum Step {
    Attribute(String),
    Index(Value),
    /// With the number of the steps behind it that apply to each member.
    Splat(usize),
}

impl Step {
    pub fn key(&self) -> Option<String> {
        match self {
            Self::Attribute(name) => Some(name.clone()),
            Self::Index(index) => index.known_text(),
            Self::Splat(_) => None,
        }
    }
}

impl Evaluator<'_, '_> {
    pub fn traverse(&mut self, span: &Span, path: &Traversal, scope: &Scope) -> Outcome<Data> {
        let operators: Vec<&TraversalOperator> =
            path.operators.iter().map(|one| one.value()).collect();
        let step = |(place, operator): (usize, &&TraversalOperator)| match operator {
            TraversalOperator::GetAttr(name) => Step::Attribute(name.as_str().into()),
            TraversalOperator::LegacyIndex(index) => {
                Step::Index(Data::Number(Number::count(*index.value() as usize)).at(span))
            }
            TraversalOperator::Index(index) => Step::Index(self.native(&span.source, index, scope)),
            TraversalOperator::FullSplat(_) => Step::Splat(operators.len() - place - 1),
            // `a.*.b[0]` is the first `b`, and not the first of each.
            TraversalOperator::AttrSplat(_) => {
                let has_dot = |later: &&&TraversalOperator| {
                    matches!(
                        later,
                        TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                    )
                };
                Step::Splat(operators[place + 1..].iter().take_while(has_dot).count())
            }
        };
        let steps: Vec<Step> = operators.iter().enumerate().map(step).collect();
        let value = match &path.expr {
            Expression::Variable(root) if scope.get(root).is_none() => {
                self.reference(root.as_str(), &steps, span, scope)
            }
            other => {
                let start = self.native(&span.source, other, scope);
                self.follow(start, &steps)
            }
        };
        let value = value?;
        let name = steps.last().and_then(Step::key).unwrap_or_default();
        let is_user_data =
            matches!(&value.data, Data::Text(text) if header::type_of(text.bytes()).is_some());
        if secret::may_name_a_secret(name.as_bytes()) && !is_user_data {
            self.traces.hide(&value);
        }
        Ok(value.data)
    }

    pub fn follow(&mut self, mut value: Value, mut steps: &[Step]) -> Outcome<Value> {
        while let [step, rest @ ..] = steps {
            self.context.budget.spend_values(1)?;
            steps = rest;
            value = match (step, &value.data) {
                // What failed has no members to fail on.
                (_, Data::Unknown(Type::Any)) => value,
                (Step::Splat(count), _) => {
                    let (each, after) = rest.split_at(rest.len().min(*count));
                    steps = after;
                    let span = value.span.clone();
                    self.guarded(&span, |this| this.splat(value, each))
                }
                (Step::Index(index), _) if index.is_null() => return Err(Stop::Fails),
                (_, Data::Each(any)) => {
                    self.raise_risk(ErrorRisk::MayFail);
                    Value::clone(any)
                }
                (Step::Attribute(name), _) => member(&value, name)?,
                (Step::Index(index), _) => match element(&value, index) {
                    Err(Stop::Unknown) if value.count() > 0 => self.any_of(&value, index)?,
                    found => found?,
                },
            };
        }
        Ok(value)
    }

    fn splat(&mut self, value: Value, steps: &[Step]) -> Outcome<Data> {
        let (items, kind) = match &value.data {
            Data::List(items, kind) => (items.to_vec(), kind.clone()),
            Data::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => return Err(Stop::Fails),
            Data::Null(Type::Unknown) => return Err(Stop::Undecided),
            Data::Null(_) => (Vec::new(), Kind::Structural),
            Data::Each(any) => {
                let any = self.for_any_member(|this| this.follow(Value::clone(any), steps));
                return Ok(Data::Each(Rc::new(any.or(Err(Stop::Unknown))?)));
            }
            Data::Unknown(_) | Data::AtMost(_) => return Err(Stop::Unknown),
            _ => (vec![value.clone()], Kind::Structural),
        };
        self.context.budget.spend_values(items.len())?;
        let follow = |item: Value| {
            self.guarded(&item.span.clone(), |this| {
                Ok(this.follow(item, steps)?.data)
            })
        };
        let items = Vec::from_iter(items.into_iter().map(follow));
        let element = match (kind, items.first()) {
            (Kind::Structural, _) => return Ok(Data::tuple(items)),
            (Kind::Collection(element) | Kind::Set(element), None) if steps.is_empty() => element,
            // Terraform tries the steps on the type of the members.
            (Kind::Collection(element) | Kind::Set(element), None) => member_type(element, steps)?,
            (Kind::Collection(element) | Kind::Set(element), Some(first))
                if !element.contains(&Type::Unknown) =>
            {
                Type::of(first, &mut self.context.budget)?
            }
            _ => Type::Unknown,
        };
        Ok(Data::list(items, element))
    }

    /// The member at an index that is not known. Only whole documents are worth a variant each.
    fn any_of(&mut self, collection: &Value, index: &Value) -> Outcome<Value> {
        self.context.budget.spend_values(collection.count())?;
        self.raise_risk(ErrorRisk::MayFail);
        if let Some(only) = collection.only_member() {
            return Ok(only.clone());
        }
        let mut pairs = collection.pairs()?;
        if !pairs.iter().any(|(_, member)| member.is_document()) {
            return Err(Stop::Unknown);
        }
        Ok(pairs
            .swap_remove(self.pick(&index.span.text(), pairs.len())?)
            .1)
    }
}

fn member(value: &Value, name: &str) -> Outcome<Value> {
    let (_, found) = value.to_members()?.0.get(name).ok_or(Stop::Fails)?;
    Ok(found.clone())
}

fn element(value: &Value, index: &Value) -> Outcome<Value> {
    if matches!(
        value.data,
        Data::Map(..) | Data::Unknown(Type::Map(_) | Type::Object(_))
    ) {
        return member(value, &index.to_known_string()?);
    }
    let (items, _) = collections::indexed(value)?;
    let place = usize::try_from(index.to_integer()?).or(Err(Stop::Fails))?;
    items.get(place).cloned().ok_or(Stop::Fails)
}

fn member_type(mut outer: Type, steps: &[Step]) -> Outcome<Type> {
    for step in steps {
        outer = match (step, &outer) {
            (_, Type::Unknown) => break,
            (Step::Attribute(name), Type::Object(all)) => {
                all.get(name).ok_or(Stop::Undecided)?.clone()
            }
            (Step::Attribute(_), Type::Map(element)) => Type::clone(element),
            (Step::Attribute(_), other) if *other != Type::Any => return Err(Stop::Undecided),
            _ => Type::Unknown,
        };
    }
    Ok(outer)
}
