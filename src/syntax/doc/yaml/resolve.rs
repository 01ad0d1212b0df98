//! What a scalar means: YAML 1.1's types, as PyYAML's safe loader has them.

use super::Dialect;
use super::tokens::Token;
use crate::diagnostic::wording::quote;
use crate::source::{Source, Span};
use crate::syntax::codec::base64;
use crate::syntax::doc::{Node, Parsed, Style, Value, fault};

/// A value, or why the text that looks like one cannot be loaded.
type Resolved = Result<Value, &'static str>;

/// Whether `text` without quotes stays a string.
pub fn is_plain_string(text: &str) -> bool {
    implicit(text).is_none()
}

pub fn scalar(
    text: &str,
    span: &Span,
    style: Style,
    tag: Option<&Token>,
    dialect: Dialect,
) -> Parsed<Value> {
    let name = tag.map(|tag| standard_name(&tag.text));
    let resolved = match (name, dialect) {
        (Some(Some("binary")), _) => Some(binary(text, span)),
        (None, Dialect::Go | Dialect::Butane) if style == Style::Plain => {
            is_null(text).then_some(Ok(Value::Null))
        }
        (Some(Some("int" | "bool" | "null")), Dialect::Go | Dialect::Butane) => implicit(text),
        (_, Dialect::Go | Dialect::Butane) | (Some(Some("str")), _) => None,
        (None, _) if style != Style::Plain => None,
        (None, _) => implicit(text),
        (Some(Some(name)), _) => Some(explicit(name, text)),
        (Some(None), _) if tag.is_some_and(|tag| tag.text == "!") => implicit(text),
        (Some(None), _) => return tag.map_or(Ok(Value::Null), unknown_tag),
    };
    match resolved {
        None => Ok(Value::Str(text.into())),
        Some(Ok(value)) => Ok(value),
        Some(Err(message)) => fault(
            span.range(),
            message,
            "correct it, or put it in quotes if it is text",
        ),
    }
}

/// Checks a collection's tag, and tells whether the tree loses it.
pub fn collection_tag(tag: &Token, node: &Node) -> Parsed<bool> {
    let is_pairs = || node.is_list() && node.items().iter().all(|item| item.entries().len() == 1);
    match standard_name(&tag.text) {
        Some("map") if node.is_map() => Ok(false),
        Some("seq") if node.is_list() => Ok(false),
        Some("set") if node.is_map() => Ok(true),
        Some("omap" | "pairs") if is_pairs() => Ok(true),
        _ if tag.text == "!" => Ok(false),
        _ => unknown_tag(tag),
    }
}

fn unknown_tag<T>(tag: &Token) -> Parsed<T> {
    let help = "put the value in quotes if it is text; a tag such as `!Ref` must be resolved before launch";
    fault(
        tag.start..tag.end,
        format!("cloud-init cannot load the YAML tag {}", quote(&tag.text)),
        help,
    )
}

fn standard_name(tag: &str) -> Option<&str> {
    tag.strip_prefix("!!")
        .or_else(|| tag.strip_prefix("!<tag:yaml.org,2002:")?.strip_suffix('>'))
}

fn binary(text: &str, span: &Span) -> Resolved {
    let bytes = if text.is_ascii() {
        base64::decode_like_python(text.as_bytes())
    } else {
        None
    };
    Ok(Value::Bytes(Source::decoded(
        span,
        "base64",
        bytes.ok_or("this `!!binary` value is not base64")?,
    )))
}

fn explicit(name: &str, text: &str) -> Resolved {
    let resolved = match name {
        "null" => Some(Ok(Value::Null)),
        "bool" => boolean(&text.to_lowercase()).map(Ok),
        "int" => integer(&text.replacen("0o", "0", 1)),
        "float" => float(text)
            .or_else(|| text.replace('_', "").parse().ok().map(Value::Float))
            .map(Ok),
        "timestamp" => timestamp(text),
        _ => None,
    };
    resolved.unwrap_or(Err("this value does not fit its YAML tag"))
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn implicit(text: &str) -> Option<Resolved> {
    match text.as_bytes() {
        b"=" | b"<<" => Some(Err("YAML 1.1 reserves a bare `=` and `<<`")),
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => integer(text)
            .or_else(|| float(text).map(Ok))
            .or_else(|| timestamp(text)),
        _ if is_null(text) => Some(Ok(Value::Null)),
        _ => boolean(text).map(Ok),
    }
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn unsigned(text: &str) -> (i8, &str) {
    text.strip_prefix('-')
        .map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| {
            (-1, rest)
        })
}

fn is_digits(text: &str, radix: u32) -> bool {
    text.chars()
        .all(|character| character == '_' || character.is_digit(radix))
}

/// Splits `190:20:30` into its first number and its base-60 digits.
fn sexagesimal(text: &str) -> Option<(&str, Vec<u8>)> {
    let mut groups = text.split(':');
    let first = groups
        .next()
        .filter(|first| first.starts_with(|c: char| c.is_ascii_digit()) && is_digits(first, 10))?;
    let digit = |group: &str| {
        group
            .parse()
            .ok()
            .filter(|&value| value < 60 && group.len() <= 2 && is_digits(group, 10))
    };
    Some((first, groups.map(digit).collect::<Option<_>>()?))
}

fn integer(text: &str) -> Option<Resolved> {
    let (sign, body) = unsigned(text);
    let (radix, digits, sixtieths) = match body.as_bytes() {
        [b'0', b'x', _, ..] => (16, &body[2..], Vec::new()),
        [b'0', b'b', _, ..] => (2, &body[2..], Vec::new()),
        [b'0', ..] => (8, body, Vec::new()),
        _ => sexagesimal(body).map(|(first, rest)| (10, first, rest))?,
    };
    if !is_digits(digits, radix) {
        return None;
    }
    let digits = digits.replace('_', "");
    if digits.is_empty() {
        return Some(Err("this looks like a number but has no digits"));
    }
    let value = i128::from_str_radix(&digits, radix)
        .ok()
        .and_then(|first| {
            sixtieths.iter().try_fold(first, |sum, &digit| {
                sum.checked_mul(60)?.checked_add(digit.into())
            })
        })
        .and_then(|value| i64::try_from(value * i128::from(sign)).ok());
    Some(Ok(
        value.map_or_else(|| Value::BigInt(text.into()), Value::Int)
    ))
}

fn float(text: &str) -> Option<Value> {
    let (sign, body) = unsigned(text);
    let magnitude = match body {
        ".inf" | ".Inf" | ".INF" => f64::INFINITY,
        ".nan" | ".NaN" | ".NAN" if body == text => f64::NAN,
        _ => {
            let (whole, rest) = body.split_once('.')?;
            let (fraction, exponent) = rest
                .split_once(['e', 'E'])
                .map_or((rest, None), |(a, b)| (a, Some(b)));
            let starts_bare = whole.is_empty()
                && body == text
                && fraction.starts_with(|c: char| c.is_ascii_digit());
            let (first, sixtieths) = if starts_bare {
                ("0", Vec::new())
            } else {
                sexagesimal(whole)?
            };
            let is_signed = |power: &str| power.starts_with(['+', '-']) && sixtieths.is_empty();
            if !is_digits(fraction, 10) || !exponent.is_none_or(is_signed) {
                return None;
            }
            let first: f64 = first.replace('_', "").parse().ok()?;
            let whole = sixtieths
                .iter()
                .fold(first, |sum, &digit| sum * 60.0 + f64::from(digit));
            format!(
                "{whole}.{}0e{}",
                fraction.replace('_', ""),
                exponent.unwrap_or("0")
            )
            .parse()
            .ok()?
        }
    };
    Some(Value::Float(magnitude * f64::from(sign)))
}

pub fn is_date(year: u32, month: u32, day: u32) -> bool {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let days = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    year > 0 && (1..=12).contains(&month) && (1..=days).contains(&day)
}

/// Takes `prefix`, then a number of `least` to `most` digits.
fn field(rest: &mut &str, prefix: &str, least: usize, most: usize) -> Option<u32> {
    let after = rest.strip_prefix(prefix)?;
    let length = after.bytes().take_while(u8::is_ascii_digit).count();
    if !(least..=most).contains(&length) {
        return None;
    }
    let value = after[..length].parse().ok()?;
    *rest = &after[length..];
    Some(value)
}

fn timestamp(text: &str) -> Option<Resolved> {
    let rest = &mut &*text;
    let mut exists = is_date(
        field(rest, "", 4, 4)?,
        field(rest, "-", 1, 2)?,
        field(rest, "-", 1, 2)?,
    );
    if !(rest.is_empty() && text.len() == 10) {
        *rest = rest
            .strip_prefix(['T', 't'])
            .or_else(|| Some(rest.strip_prefix(' ')?.trim_start()))?;
        let (hour, minute, second) = (
            field(rest, "", 1, 2)?,
            field(rest, ":", 2, 2)?,
            field(rest, ":", 2, 2)?,
        );
        exists &= hour < 24 && minute < 60 && second < 60;
        *rest = rest.strip_prefix('.').map_or(*rest, |digits| {
            digits.trim_start_matches(|c: char| c.is_ascii_digit())
        });
        *rest = rest.trim_start();
        if !matches!(*rest, "" | "Z") {
            exists &= field(rest, "+", 1, 2).or_else(|| field(rest, "-", 1, 2))? < 24;
            field(rest, ":", 2, 2);
            rest.is_empty().then_some(())?;
        }
    }
    Some(if exists {
        Ok(Value::Timestamp(text.into()))
    } else {
        Err("YAML reads this as a date, and no such date exists")
    })
}
