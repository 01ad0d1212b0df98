//! JSON as Go reads it: strict syntax, repeated keys kept, bad UTF-8 and lone surrogates replaced.

use serde_json::{Value as Json, json};

use super::node::Syntax;
use super::{Entry, Fault, Node, Parsed, Style, Value, fault, over};
use crate::diagnostic::wording;
use crate::source::limits::VALUES;
use crate::source::limits::{Limit, NESTING};
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::Suggestion;
use crate::syntax::codec::base64;

pub fn parse(source: &Src) -> Parsed<Node> {
    parse_up_to(source, VALUES)
}

pub fn parse_up_to(source: &Src, values: usize) -> Parsed<Node> {
    let mut reader = Reader {
        source,
        bytes: source.bytes(),
        at: 0,
        values_left: values,
    };
    let root = reader.value(0)?;
    match reader.peek() {
        None => Ok(root),
        Some(_) => fault(
            reader.at..reader.at + 1,
            "text follows the end of the JSON document",
            "remove it",
        ),
    }
}

/// Reads a string a second time, and records where each piece of its text stands.
pub(super) fn retrace(string: &Span) -> Option<Src> {
    let source = &string.source;
    let mut reader = Reader {
        source,
        bytes: source.bytes(),
        at: string.start() + 1,
        values_left: 0,
    };
    let mut builder = TextBuilder::new(string, Quoting::DoubleQuoted);
    let end = string.end() - 1;
    while let Some(length) = memchr::memchr(b'\\', reader.bytes.get(reader.at..end)?) {
        let backslash = reader.at + length;
        builder.copy(&source.span(reader.at..backslash));
        reader.at = backslash + 1;
        let meaning = reader.escape().ok()?;
        builder.escape(
            meaning.encode_utf8(&mut [0; 4]),
            &source.span(backslash..reader.at),
        );
    }
    builder.copy(&source.span(reader.at..end));
    Some(builder.finish())
}

struct Reader<'a> {
    source: &'a Src,
    bytes: &'a [u8],
    at: usize,
    values_left: usize,
}

impl Reader<'_> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        while matches!(self.bytes.get(self.at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        self.bytes.get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let help = match self.peek() {
            None => "the text ends too early; check that the file is complete and every bracket is closed".into(),
            Some(b'/' | b'#') => "JSON has no comments; remove it".into(),
            Some(b'\'') => "JSON strings take double quotes".into(),
            Some(b']' | b'}') if self.trailing_comma().is_some() => "remove the trailing comma before this bracket".into(),
            Some(_) => format!("put {what} here"),
        };
        let next = self.source.span(self.at..self.at + 4);
        let (message, help) = match wording::invisible(&next.text()).filter(|found| found.at == 0) {
            Some(found) => (
                format!("invalid JSON: expected {what}, and found {found}"),
                found.remedy().into(),
            ),
            None => (format!("invalid JSON: expected {what}"), help),
        };
        let without_comma = self
            .trailing_comma()
            .map(|at| Suggestion::Replace(at..at + 1, String::new()));
        Err(Box::new(
            Fault::new(self.at..self.at + 1, message, help).suggesting(without_comma),
        ))
    }

    /// The comma before the closing bracket that stands next.
    fn trailing_comma(&self) -> Option<usize> {
        let (before, rest) = self.bytes.split_at(self.at.min(self.bytes.len()));
        if !matches!(rest, [b']' | b'}', ..]) {
            return None;
        }
        before.trim_ascii_end().strip_suffix(b",").map(<[u8]>::len)
    }

    fn value(&mut self, depth: usize) -> Parsed<Node> {
        let first = self.peek();
        let start = self.at;
        self.values_left = self
            .values_left
            .checked_sub(1)
            .ok_or_else(|| over(Limit::Values, start))?;
        let value = match first {
            Some(b'{' | b'[') if depth >= NESTING => return Err(over(Limit::Nesting, start)),
            Some(b'{') => Value::Map(self.members(b'}', |reader| reader.entry(depth + 1))?.into()),
            Some(b'[') => Value::List(self.members(b']', |reader| reader.value(depth + 1))?.into()),
            Some(b'"') => self.string()?,
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ => self.word()?,
        };
        let mut node = Node::styled(self.source.span(start..self.at), value, Style::Quoted);
        if first == Some(b'"') {
            node.spelling.syntax = Syntax::JsonString;
        }
        Ok(node)
    }

    fn members<T>(
        &mut self,
        close: u8,
        mut member: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.at += 1;
        let mut members = Vec::new();
        while !self.take(close) {
            if !members.is_empty() && !self.take(b',') {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
            members.push(member(self)?);
        }
        members.shrink_to_fit();
        Ok(members)
    }

    fn entry(&mut self, depth: usize) -> Parsed<Entry> {
        if self.peek() != Some(b'"') {
            return self.expected("a key in double quotes");
        }
        let key = self.value(depth)?;
        if !self.take(b':') {
            return self.expected("`:`");
        }
        Ok(Entry {
            key,
            value: self.value(depth)?,
        })
    }

    fn word(&mut self) -> Parsed<Value> {
        for (word, value) in [
            ("true", Value::Bool(true)),
            ("false", Value::Bool(false)),
            ("null", Value::Null),
        ] {
            if self.bytes[self.at..].starts_with(word.as_bytes()) {
                self.at += word.len();
                return Ok(value);
            }
        }
        self.expected("a value")
    }

    fn number(&mut self) -> Parsed<Value> {
        let start = self.at;
        self.at += self.bytes[start..]
            .iter()
            .take_while(|b| b.is_ascii_digit() || b"+-.eE".contains(b))
            .count();
        let text = String::from_utf8_lossy(&self.bytes[start..self.at]);
        let is_digits =
            |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix('-').unwrap_or(&text);
        let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        match text.parse::<f64>() {
            Ok(_) if has_leading_zero => {
                let help = i64::from_str_radix(&text, 8)
                    .map_or("remove the zero".into(), |value| {
                        format!("JSON has no octal numbers; write `{value}`")
                    });
                fault(
                    start..self.at,
                    "invalid JSON: a number cannot start with a zero",
                    help,
                )
            }
            Ok(_) if is_digits(unsigned) => Ok(text
                .parse()
                .map_or_else(|_| Value::BigInt(text.into()), Value::Int)),
            Ok(number) if is_digits(whole) && is_digits(fraction) => Ok(Value::Float(number)),
            _ => fault(
                start..self.at,
                "invalid JSON: this is not a number",
                "put it in double quotes",
            ),
        }
    }

    fn string(&mut self) -> Parsed<Value> {
        let start = self.at;
        let mut text = String::new();
        self.at += 1;
        loop {
            let rest = &self.bytes[self.at..];
            let run = &rest[..memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len())];
            if run.iter().fold(false, |found, &byte| found | (byte < 0x20)) {
                let at = self.at + run.iter().take_while(|&&byte| byte >= 0x20).count();
                let message =
                    "invalid JSON: a line break, tab or control character inside a string";
                return fault(
                    at..at + 1,
                    message,
                    "write `\\n` or `\\t`, or close the string before it",
                );
            }
            self.at += run.len() + 1;
            let piece =
                str::from_utf8(run).map_or_else(|_| String::from_utf8_lossy(run), Into::into);
            match rest.get(run.len()) {
                None => {
                    return fault(
                        start..start + 1,
                        "invalid JSON: this string is never closed",
                        "add the `\"`",
                    );
                }
                Some(b'"') if text.is_empty() => return Ok(Value::Str(piece.as_ref().into())),
                Some(b'"') => return Ok(Value::Str((text + &piece).into())),
                Some(_) => {
                    text += &piece;
                    text.push(self.escape()?);
                }
            }
        }
    }

    fn escape(&mut self) -> Parsed<char> {
        let letter = self
            .bytes
            .get(self.at)
            .and_then(|letter| b"\"\\/bfnrt".iter().position(|known| known == letter));
        if let Some(index) = letter {
            self.at += 1;
            return Ok(char::from(b"\"\\/\x08\x0c\n\r\t"[index]));
        }
        let Some(high) = self.code_unit(self.at - 1) else {
            return fault(
                self.at - 1..self.at + 1,
                "invalid JSON: unknown escape",
                "write a backslash as `\\\\`",
            );
        };
        self.at += 5;
        let decoded = char::decode_utf16([high].into_iter().chain(self.code_unit(self.at)))
            .next()
            .and_then(Result::ok);
        self.at += decoded.map_or(0, |character| (character.len_utf16() - 1) * 6);
        Ok(decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&self, at: usize) -> Option<u16> {
        let digits = self.bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |sum, &digit| {
            Some(sum * 16 + char::from(digit).to_digit(16)? as u16)
        })
    }
}

/// Values that JSON lacks become one-key objects: `$binary`, `$timestamp`, `$float`.
pub fn to_value(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::BigInt(text) => serde_json::from_str(text).unwrap_or_else(|_| json!(**text)),
        Value::Float(number) if number.is_finite() => json!(number),
        Value::Float(number) => json!({"$float": number.to_string().to_lowercase()}),
        Value::Str(text) => json!(**text),
        Value::Bytes(source) => json!({"$binary": base64::encode(source.bytes())}),
        Value::Timestamp(text) => json!({"$timestamp": **text}),
        Value::Unknown => json!(node.span.written().text()),
        Value::List(items) => items.iter().map(to_value).collect(),
        Value::Map(entries) => {
            let key = |key: &Node| match to_value(key) {
                Json::String(text) => text,
                other => format!("$key:{other}"),
            };
            Json::Object(
                entries
                    .iter()
                    .map(|entry| (key(&entry.key), to_value(&entry.value)))
                    .collect(),
            )
        }
    }
}

pub fn compact(node: &Node) -> String {
    to_value(node).to_string()
}

pub fn pretty(node: &Node) -> String {
    format!("{:#}\n", to_value(node))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    #[test]
    fn json_is_read_as_go_reads_it() {
        for (text, expected) in [
            (
                r#" {"a": [1, -0, 2.0, null]} "#,
                Some(r#"{"a":[1,0,2.0,null]}"#),
            ),
            (r#""\ud83d\ude00 \ud83d\u0041""#, Some("\"😀 \u{fffd}A\"")),
            ("[1,]", None),
            ("{\"a\":0644}", None),
            ("1.", None),
            ("\"\t\"", None),
            ("{} x", None),
            ("", None),
        ] {
            let read = parse(&Source::input("f", text))
                .ok()
                .map(|node| compact(&node));
            assert_eq!(read.as_deref(), expected, "{text}");
        }
    }
}
