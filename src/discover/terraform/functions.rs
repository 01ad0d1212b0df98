//! The functions that need nothing but their arguments. Any other gives a value that is not known.

use std::rc::Rc;

use super::convert::convert;
use super::outcome::{Outcome, Stop};
use super::value::{Data, Type, Value};
use super::{collections, encode, strings};
use crate::discover::text;
use crate::source::Span;
use crate::source::limits::Budget;
use crate::syntax::codec::base64;
use crate::syntax::doc::{Node, json};

pub fn call(name: &str, arguments: &[Value], call: &Span, budget: &mut Budget) -> Outcome<Data> {
    for argument in arguments {
        if let Data::Text(text) = &argument.data {
            budget.spend_bytes(text.len())?;
        }
    }
    let mut converted = |value, wanted| Ok(convert(value, &wanted, budget)?.data);
    match (name, arguments) {
        ("sensitive" | "nonsensitive", [value]) => Ok(value.data.clone()),
        ("tostring", [value]) => converted(value, Type::String),
        ("tonumber", [value]) => converted(value, Type::Number),
        ("tobool", [value]) => converted(value, Type::Bool),
        ("tolist", [value]) => converted(value, Type::List(Type::Any.into())),
        ("toset", [value]) => converted(value, Type::Set(Type::Any.into())),
        ("tomap", [value]) => converted(value, Type::Map(Type::Any.into())),
        ("base64encode", [value]) => Ok(Data::Base64(to_encode(value, budget)?)),
        ("base64gzip", [value]) => {
            let gzip = Data::Gzip(to_encode(value, budget)?);
            Ok(Data::Base64(Rc::new(gzip.at(call))))
        }
        ("base64decode", [value]) => base64_decode(value, call),
        ("jsonencode" | "yamlencode", [value])
            if matches!(
                value.data,
                Data::Unknown(_) | Data::Each(_) | Data::AtMost(_)
            ) =>
        {
            Ok(Data::Unknown(Type::String))
        }
        ("jsonencode", [value]) => encode::json(value, call, budget)
            .map(Data::Text)
            .ok_or(Stop::Unknown),
        ("yamlencode", [value]) => encode::yaml(value, call, budget)
            .map(Data::Text)
            .ok_or(Stop::Unknown),
        ("jsondecode", [value]) => json_decode(value, call, budget),
        _ => strings::call(name, arguments, call, budget)
            .unwrap_or_else(|| collections::call(name, arguments, call, budget)),
    }
}

/// The type of a call whose value is not known, where the name alone says it.
pub fn result_type(name: &str) -> Type {
    match name {
        "length" | "tonumber" => Type::Number,
        "contains" | "startswith" | "endswith" | "strcontains" | "tobool" | "can" => Type::Bool,
        "lower" | "upper" | "format" | "join" | "replace" | "indent" | "trimprefix"
        | "trimsuffix" | "base64decode" | "jsonencode" | "yamlencode" | "file" | "filebase64" => {
            Type::String
        }
        "split" | "sort" | "compact" | "formatlist" => Type::List(Type::String.into()),
        "concat" | "flatten" | "keys" | "values" | "slice" | "distinct" | "range" | "tolist"
        | "coalescelist" => Type::List(Type::Unknown.into()),
        _ => Type::Unknown,
    }
}

/// Those whose members the function converts.
pub fn converted_arguments<'a>(name: &str, arguments: &'a [Value]) -> &'a [Value] {
    match name {
        "tolist" | "toset" | "tomap" | "join" | "compact" | "sort" | "distinct" | "coalesce" => {
            arguments
        }
        "lookup" => arguments.get(1..).unwrap_or_default(),
        _ => &[],
    }
}

fn to_encode(value: &Value, budget: &mut Budget) -> Outcome<Rc<Value>> {
    // Each layer is a third longer than the one in it.
    budget.spend_bytes(value.to_text()?.len())?;
    convert(value, &Type::String, budget).map(Rc::new)
}

fn base64_decode(value: &Value, call: &Span) -> Outcome<Data> {
    if let Data::Base64(plain) = &value.data {
        return match &plain.data {
            Data::Text(text) if text.text().is_none() => Err(Stop::Fails),
            Data::Gzip(_) => Err(Stop::Fails),
            plain => Ok(plain.clone()),
        };
    }
    let digits = value.to_known_string()?.replace(['\r', '\n'], "");
    let Some(bytes) = base64::decode_strict(digits.as_bytes()) else {
        // Go takes spare bits in the last digit.
        let may_be_sound = digits.len() % 4 == 0 && digits.ends_with('=');
        return Err(if may_be_sound {
            Stop::Undecided
        } else {
            Stop::Fails
        });
    };
    Ok(Data::string(
        str::from_utf8(&bytes).or(Err(Stop::Fails))?,
        call,
    ))
}

fn json_decode(value: &Value, call: &Span, budget: &mut Budget) -> Outcome<Data> {
    let source = text::filled(&value.to_known_string()?, call);
    let root = json::parse(&source).map_err(|fault| match fault.limit {
        Some(_) => Stop::Unknown,
        None => Stop::Fails,
    })?;
    budget.spend_values(root.size())?;
    if root.any(&has_repeated_key) {
        return Err(Stop::Undecided);
    }
    Ok(Value::from_json(&root).data)
}

fn has_repeated_key(node: &Node) -> bool {
    let mut seen = std::collections::HashSet::new();
    !node.entries().iter().all(|entry| seen.insert(entry.name()))
}
