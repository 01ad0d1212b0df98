//! Comparison and arithmetic.

use hcl_edit::expr::BinaryOperator;

use super::number::Number;
use super::outcome::{Outcome, Stop, both};
use super::value::{Data, Type, Value};
use crate::source::limits::Budget;

pub fn result_type(operator: BinaryOperator) -> Type {
    use BinaryOperator::{Div, Minus, Mod, Mul, Plus};
    match operator {
        Plus | Minus | Mul | Div | Mod => Type::Number,
        _ => Type::Bool,
    }
}

/// Any but `&&` and `||`, which need not evaluate both sides.
pub fn operate(
    left: &Value,
    operator: BinaryOperator,
    right: &Value,
    budget: &mut Budget,
) -> Outcome<Data> {
    if matches!(operator, BinaryOperator::Eq | BinaryOperator::NotEq) {
        let is_equal = equals(left, right, budget)?;
        return Ok(Data::Bool(is_equal == (operator == BinaryOperator::Eq)));
    }
    let (left, right) = both(left.to_number(), right.to_number())?;
    budget.spend_values(left.cost_with(&right))?;
    let order = left.compare(&right);
    let work_out = |operation: fn(&Number, &Number) -> _| operation(&left, &right);
    match operator {
        BinaryOperator::Greater => Ok(Data::Bool(order.is_gt())),
        BinaryOperator::GreaterEq => Ok(Data::Bool(order.is_ge())),
        BinaryOperator::Less => Ok(Data::Bool(order.is_lt())),
        BinaryOperator::LessEq => Ok(Data::Bool(order.is_le())),
        BinaryOperator::Plus => work_out(Number::plus).map(Data::Number),
        BinaryOperator::Minus => work_out(Number::minus).map(Data::Number),
        BinaryOperator::Mul => work_out(Number::times).map(Data::Number),
        BinaryOperator::Div => work_out(Number::divided_by).map(Data::Number),
        BinaryOperator::Mod => work_out(Number::modulo).map(Data::Number),
        _ => Err(Stop::Unknown),
    }
}

/// Nothing is converted, so values of two types differ. Only nulls are all equal.
pub fn equals(left: &Value, right: &Value, budget: &mut Budget) -> Outcome<bool> {
    if !has_equal_content(left, right, budget)? {
        return Ok(false);
    }
    if left.is_null() {
        return Ok(true);
    }
    let (left, right) = (Type::of(left, budget)?, Type::of(right, budget)?);
    if left.contains(&Type::Unknown) || right.contains(&Type::Unknown) {
        return Err(Stop::Unknown);
    }
    Ok(left == right)
}

fn has_equal_content(left: &Value, right: &Value, budget: &mut Budget) -> Outcome<bool> {
    budget.spend_values(1)?;
    let is_open = |value: &Value| matches!(value.data, Data::Unknown(_) | Data::Missing(_));
    if is_open(left) || is_open(right) {
        return Err(Stop::Unknown);
    }
    match (&left.data, &right.data) {
        (Data::Null(_), other) | (other, Data::Null(_)) => Ok(matches!(other, Data::Null(_))),
        (Data::Each(_) | Data::AtMost(_), _) | (_, Data::Each(_) | Data::AtMost(_)) => {
            Err(Stop::Unknown)
        }
        (Data::Either(text, typed), _) => {
            let text = Data::Text(text.clone()).at(&left.span);
            if has_equal_content(&text, right, budget)? || has_equal_content(typed, right, budget)?
            {
                return Err(Stop::Unknown);
            }
            Ok(false)
        }
        (_, Data::Either(..)) => has_equal_content(right, left, budget),
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        (Data::Number(left), Data::Number(right)) => Ok(left.compare(right).is_eq()),
        (Data::List(left, _), Data::List(right, _)) if left.len() == right.len() => {
            all_equal(left.iter().zip(right.iter()), budget)
        }
        (Data::Map(left, _), Data::Map(right, _)) if left.keys().eq(right.keys()) => {
            let pairs = left.values().zip(right.values());
            all_equal(pairs.map(|(left, right)| (&left.1, &right.1)), budget)
        }
        (Data::Bool(_) | Data::Number(_) | Data::List(..) | Data::Map(..), _)
        | (_, Data::Bool(_) | Data::Number(_) | Data::List(..) | Data::Map(..)) => Ok(false),
        _ if left.is_document() && right.is_hollow() => Ok(false),
        _ if left.is_hollow() && right.is_document() => Ok(false),
        _ => {
            let (left, right) = (left.to_known_string()?, right.to_known_string()?);
            budget.spend_bytes(left.len() + right.len())?;
            Ok(left == right)
        }
    }
}

fn all_equal<'a>(
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
    budget: &mut Budget,
) -> Outcome<bool> {
    let mut verdict = Ok(true);
    for (left, right) in pairs {
        budget.spend_values(1)?;
        match has_equal_content(left, right, budget) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            unknown => verdict = unknown,
        }
    }
    verdict
}
