//! Between the values that come from outside and Terraform's own.

use std::rc::Rc;

use super::number::Number;
use super::value::{Data, Type, Value, member};
use crate::discover::text;
use crate::discover::variables::Given;
use crate::source::Span;
use crate::source::limits::Budget;

/// All of its text leads back to `span`.
pub fn value(given: &Given, span: &Span, budget: &mut Budget) -> Value {
    if budget.spend_values(1).is_err() {
        return Data::UNKNOWN.at(span);
    }
    let mut inner = |given| value(given, span, budget);
    match given {
        Given::Null => Data::NULL,
        Given::Bool(flag) => Data::Bool(*flag),
        Given::Number(written) => {
            Number::parse(written).map_or(Data::Unknown(Type::Number), Data::Number)
        }
        Given::Text(text) | Given::Argument(text) => Data::string(text, span),
        Given::Either(written, meaning) => {
            Data::Either(text::filled(written, span), Rc::new(inner(meaning)))
        }
        Given::Textless(number) => Data::Either(text::unknown(span), Rc::new(inner(number))),
        Given::List(items) => Data::tuple(Vec::from_iter(items.iter().map(inner))),
        Given::Map(members) => {
            let members = members
                .iter()
                .map(|(key, given)| member(text::filled(key, span), inner(given)));
            Data::object(members.collect())
        }
    }
    .at(span)
}

/// `None` unless all of it is known.
pub fn of(value: &Value) -> Option<Given> {
    Some(match &value.data {
        Data::Null(_) => Given::Null,
        Data::Bool(flag) => Given::Bool(*flag),
        Data::Number(number) => Given::Number(number.to_string()),
        Data::List(items, _) => Given::List(items.iter().map(of).collect::<Option<_>>()?),
        Data::Map(members, _) => {
            let members = members
                .iter()
                .map(|(key, (_, value))| Some((key.clone(), of(value)?)));
            Given::Map(members.collect::<Option<_>>()?)
        }
        _ => Given::Text(value.known_text()?),
    })
}

/// Whether Terraform writes this number in just this way.
pub fn keeps_spelling(written: &str) -> bool {
    Number::parse(written).is_ok_and(|number| number.to_string() == written)
}
