//! A config that a host holds as structure, written out as text in which each key and value keeps its place.

use std::ops::Range;

use super::site::Host;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::doc::{Node, Style, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    CloudConfig,
    /// A cloud-config that cloud-init renders first.
    Jinja,
    Json,
}

/// `evaluate` gives the text of a node that is one of the host's functions.
pub fn spell(
    root: &Node,
    host: Host,
    syntax: Syntax,
    evaluate: &mut dyn FnMut(&Node) -> Option<Src>,
) -> Src {
    let mut writer = Writer {
        host,
        builder: TextBuilder::new(&root.span, Quoting::Bare),
        syntax,
        evaluate,
    };
    let header = match syntax {
        Syntax::CloudConfig => "#cloud-config\n",
        Syntax::Jinja => "## template: jinja\n#cloud-config\n",
        Syntax::Json => "",
    };
    writer.mark(header, &root.span);
    writer.node(root);
    writer.builder.finish()
}

struct Writer<'a> {
    builder: TextBuilder,
    host: Host,
    syntax: Syntax,
    evaluate: &'a mut dyn FnMut(&Node) -> Option<Src>,
}

impl Writer<'_> {
    fn mark(&mut self, text: &str, at: &Span) {
        self.builder.escape(text, &at.part(0..0));
    }

    fn close(&mut self, text: &str, at: &Span) {
        self.builder
            .escape(text, &at.source.span(at.end()..at.end()));
    }

    fn node(&mut self, node: &Node) {
        if let Some(text) = (self.evaluate)(node) {
            return self.quoted(&text, &node.span);
        }
        match &node.value {
            Value::Map(entries) => {
                self.mark("{\n", &node.span);
                for (index, entry) in entries.iter().enumerate() {
                    if index > 0 {
                        self.mark(",\n", &entry.key.span);
                    }
                    self.text_of(&entry.key);
                    self.close(": ", &entry.key.span);
                    self.node(&entry.value);
                }
                self.close("\n}", &node.span);
            }
            Value::List(items) => {
                self.mark("[\n", &node.span);
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.mark(",\n", &item.span);
                    }
                    self.node(item);
                }
                self.close("\n]", &node.span);
            }
            Value::Unknown => match node.content() {
                Some(text) if text.bytes().contains(&b' ') => self.quoted(&text, &node.span),
                _ => self.builder.hole(
                    if self.syntax == Syntax::Json {
                        "10"
                    } else {
                        "unknown"
                    },
                    &node.span,
                ),
            },
            Value::Null => self.mark("null", &node.span),
            Value::Str(text) => match self.typed(text) {
                Some(literal) if node.style == Style::Plain => {
                    self.builder.escape(&literal, &node.span)
                }
                _ => self.text_of(node),
            },
            _ => self.builder.escape(&node.label(), &node.span),
        }
    }

    /// A plain scalar that YAML takes for a number or a boolean.
    fn typed(&self, text: &str) -> Option<String> {
        let is_number = text.parse::<u32>().is_ok();
        // Heat and kubectl read YAML 1.1.
        let is_any = |words: [&str; 3]| {
            let spellings = |word: &str| {
                [
                    word.to_owned(),
                    word.to_uppercase(),
                    word[..1].to_uppercase() + &word[1..],
                ]
            };
            words
                .into_iter()
                .flat_map(spellings)
                .any(|spelling| spelling == text)
        };
        let is_kubectls = self.host == Host::Kubernetes;
        match (text, self.syntax) {
            ("y" | "Y", _) if is_kubectls => Some("true".into()),
            ("n" | "N", _) if is_kubectls => Some("false".into()),
            _ if is_kubectls && text.starts_with("0o") => {
                Some(u32::from_str_radix(&text[2..], 8).ok()?.to_string())
            }
            _ if is_any(["true", "yes", "on"]) => Some("true".into()),
            _ if is_any(["false", "no", "off"]) => Some("false".into()),
            (_, Syntax::Json) if is_number && text.starts_with('0') => {
                Some(u32::from_str_radix(text, 8).ok()?.to_string())
            }
            _ => is_number.then(|| text.to_owned()),
        }
    }

    fn text_of(&mut self, node: &Node) {
        match node.content() {
            Some(text) => self.quoted(&text, &node.span),
            None => self.mark("\"\"", &node.span),
        }
    }

    fn quoted(&mut self, text: &Src, at: &Span) {
        self.mark("\"", at);
        let mut rest = text.whole();
        // Jinja takes its tags out before YAML sees them.
        while self.syntax == Syntax::Jinja
            && let Some(tag) = jinja_tag(rest.bytes())
        {
            self.escaped(&rest.part(0..tag.start));
            self.builder.copy(&rest.part(tag.clone()));
            rest = rest.part(tag.end..rest.range().len());
        }
        self.escaped(&rest);
        self.close("\"", at);
    }

    fn escaped(&mut self, text: &Span) {
        let mut from = 0;
        for (index, &byte) in text.bytes().iter().enumerate() {
            let escape = match byte {
                b'\n' => "\\n".into(),
                b'"' | b'\\' => format!("\\{}", char::from(byte)),
                _ if byte.is_ascii_control() => format!("\\u{byte:04x}"),
                _ => continue,
            };
            self.builder.copy(&text.part(from..index));
            from = index + 1;
            self.builder.escape(&escape, &text.part(index..from));
        }
        self.builder.copy(&text.part(from..text.range().len()));
    }
}

/// The first one. If it is never closed, it takes the rest.
pub fn jinja_tag(text: &[u8]) -> Option<Range<usize>> {
    let (start, close) =
        memchr::memchr_iter(b'{', text).find_map(|at| match text.get(at + 1)? {
            b'{' => Some((at, "}}")),
            b'%' => Some((at, "%}")),
            b'#' => Some((at, "#}")),
            _ => None,
        })?;
    let length = memchr::memmem::find(&text[start + 2..], close.as_bytes());
    Some(start..length.map_or(text.len(), |length| start + length + 4))
}
