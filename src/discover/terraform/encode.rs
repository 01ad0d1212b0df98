//! `jsonencode` and `yamlencode`, in Terraform's bytes, with each piece leading back to its value.

use super::value::{Data, Value};
use crate::source::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};

/// Past this column, YAML's quoted text goes on in the next line.
const WIDTH: usize = 80;
const INDENT: usize = 2;
const LONGEST_KEY: usize = 128;

/// `None` past the budget.
pub fn json(value: &Value, call: &Span, budget: &mut Budget) -> Option<Src> {
    let mut encoder = Encoder::new(call, budget);
    encoder.json(value)?;
    Some(encoder.builder.finish())
}

pub fn yaml(value: &Value, call: &Span, budget: &mut Budget) -> Option<Src> {
    let mut encoder = Encoder::new(call, budget);
    encoder.yaml(value, 0, INDENT)?;
    // A document that is one word is ended by a marker.
    if matches!(value.data, Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        encoder.mark("...\n", &value.span);
    }
    Some(encoder.builder.finish())
}

struct Encoder<'a> {
    builder: TextBuilder,
    budget: &'a mut Budget,
    column: usize,
}

impl<'a> Encoder<'a> {
    fn new(call: &Span, budget: &'a mut Budget) -> Self {
        Self {
            builder: TextBuilder::new(call, Quoting::Bare),
            budget,
            column: 0,
        }
    }

    fn put(&mut self, text: &str, from: &Span) {
        self.builder.escape(text, from);
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => last.len(),
            None => self.column + text.chars().count(),
        };
    }

    fn mark(&mut self, text: &str, at: &Span) {
        self.put(text, &at.part(0..0));
    }

    fn spend(&mut self, value: &Value) -> Option<()> {
        self.budget.spend_values(1).ok()?;
        match &value.data {
            Data::Text(text) => self.budget.spend_bytes(text.len()).ok(),
            _ => Some(()),
        }
    }

    /// `spell` is given each character's offset and column, and says what to write in its place.
    fn quoted(
        &mut self,
        value: &Value,
        spell: impl Fn(usize, char, usize) -> Option<String>,
    ) -> Option<()> {
        let (text, mut from) = (value.text(), 0);
        self.mark("\"", &value.span);
        for (at, character) in text.text()?.char_indices() {
            let Some(spelt) = spell(at, character, self.column) else {
                self.column += 1;
                continue;
            };
            self.builder.copy(&text.span(from..at));
            from = at + character.len_utf8();
            self.put(&spelt, &text.span(at..from));
        }
        self.builder.copy(&text.span(from..text.len()));
        self.put(
            "\"",
            &value.span.source.span(value.span.end()..value.span.end()),
        );
        Some(())
    }

    fn json(&mut self, value: &Value) -> Option<()> {
        self.spend(value)?;
        match &value.data {
            Data::Null(_) => self.mark("null", &value.span),
            Data::Bool(_) | Data::Number(_) => self.builder.copy(&value.text().whole()),
            Data::List(..) | Data::Map(..) => {
                let is_map = value.members().is_some();
                self.mark(if is_map { "{" } else { "[" }, &value.span);
                for (index, (key, item)) in value.pairs().ok()?.iter().enumerate() {
                    if index > 0 {
                        self.mark(",", &key.span);
                    }
                    if is_map {
                        self.json(key)?;
                        self.mark(":", &item.span);
                    }
                    self.json(item)?;
                }
                self.mark(if is_map { "}" } else { "]" }, &value.span);
            }
            Data::Either(..) => self.json(&Data::UNKNOWN.at(&value.span))?,
            _ => self.quoted(value, |_, character, _| json_escape(character))?,
        }
        Some(())
    }

    /// `indent` is that of a collection's entries, and `margin` that of a text's later lines.
    fn yaml(&mut self, value: &Value, indent: usize, margin: usize) -> Option<()> {
        self.spend(value)?;
        let Some(pairs) = value.pairs().ok().filter(|pairs| !pairs.is_empty()) else {
            return self.yaml_scalar(value, margin);
        };
        for (key, item) in &pairs {
            self.mark(&" ".repeat(indent.saturating_sub(self.column)), &key.span);
            if value.members().is_none() {
                self.mark("- ", &item.span);
                self.yaml(item, indent + INDENT, indent + INDENT)?;
                continue;
            }
            if !is_simple_key(key.text().text()?) {
                return None;
            }
            self.quoted(key, |_, character, _| yaml_escape(character))?;
            self.mark(if item.count() > 0 { ":\n" } else { ": " }, &item.span);
            let inner = if item.members().is_some() {
                indent + INDENT
            } else {
                indent
            };
            self.yaml(item, inner, indent + INDENT)?;
        }
        Some(())
    }

    fn yaml_scalar(&mut self, value: &Value, margin: usize) -> Option<()> {
        let text = value.text();
        let content = text.text()?;
        match value.data {
            Data::Text(_) if fits_a_block(content) => return self.yaml_block(&text, margin),
            Data::Text(_) => self.quoted(value, |at, character, column| {
                let is_inner_space = character == ' '
                    && at > 0
                    && at + 1 < content.len()
                    && !content[..at].ends_with(' ');
                if !is_inner_space || column <= WIDTH {
                    return yaml_escape(character);
                }
                let guard = if content[at + 1..].starts_with(' ') {
                    "\\"
                } else {
                    ""
                };
                Some(format!("\n{}{guard}", " ".repeat(margin)))
            })?,
            _ => self.json(value)?,
        }
        self.mark("\n", &value.span);
        Some(())
    }

    fn yaml_block(&mut self, text: &Src, margin: usize) -> Option<()> {
        let content = text.text()?;
        let depth = if content.starts_with([' ', '\n']) {
            "2"
        } else {
            ""
        };
        let ending = match content.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        };
        self.mark(&format!("|{depth}{ending}\n"), &text.whole());
        let mut from = 0;
        for line in content.split_terminator('\n') {
            let span = text.span(from..from + line.len());
            if !line.is_empty() {
                self.budget.spend_bytes(margin).ok()?;
                self.mark(&" ".repeat(margin), &span);
            }
            self.builder.copy(&span);
            from += line.len() + 1;
            self.put("\n", &text.span(from - 1..from));
        }
        Some(())
    }
}

/// Any other is written behind a `?`.
fn is_simple_key(key: &str) -> bool {
    key.len() <= LONGEST_KEY && !key.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
}

fn fits_a_block(text: &str) -> bool {
    let is_special =
        |character: char| !"\n\"\\".contains(character) && yaml_escape(character).is_some();
    text.contains('\n')
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && !text.contains(is_special)
}

fn short_escape(character: char) -> Option<String> {
    Some(match character {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        '\u{8}' => "\\b".into(),
        '\u{c}' => "\\f".into(),
        '"' | '\\' => format!("\\{character}"),
        _ => return None,
    })
}

fn json_escape(character: char) -> Option<String> {
    let is_hidden = matches!(character, ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    short_escape(character)
        .or_else(|| is_hidden.then(|| format!("\\u{:04x}", u32::from(character))))
}

fn yaml_escape(character: char) -> Option<String> {
    let code = u32::from(character);
    short_escape(character).or_else(|| match character {
        '\0' => Some("\\0".into()),
        '\u{7}' => Some("\\a".into()),
        '\u{b}' => Some("\\v".into()),
        '\u{85}' => Some("\\N".into()),
        '\u{2028}' => Some("\\L".into()),
        '\u{2029}' => Some("\\P".into()),
        '\u{1b}' => Some("\\e".into()),
        ..' ' | '\u{7f}'..='\u{9f}' => Some(format!("\\x{code:02X}")),
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' => Some(format!("\\u{code:04X}")),
        '\u{10000}'.. => Some(format!("\\U{code:08X}")),
        _ => None,
    })
}
