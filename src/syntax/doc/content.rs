//! A scalar's text as a source of its own, in which each piece keeps its place in the document.

use super::node::{Node, Syntax, Value};
use super::{json, yaml};
use crate::source::{Source, Src};

impl Node {
    /// A string's text. For a scalar that touches a hole, that is its text with the holes in it.
    pub fn content(&self) -> Option<Src> {
        match &self.value {
            Value::Bytes(source) => Some(source.clone()),
            Value::Str(text) => match self.retrace() {
                Some(built) if built.bytes() == text.as_bytes() => Some(built),
                // It was generated, or changed by a merge.
                _ => Some(Source::decoded(
                    &self.span,
                    "string",
                    text.as_bytes().to_vec(),
                )),
            },
            Value::Unknown => self.retrace().filter(|built| !built.holes().is_empty()),
            _ => None,
        }
    }

    /// A string's text, where all of it is known.
    pub fn known_content(&self) -> Option<Src> {
        if self.is_unknown() {
            None
        } else {
            self.content()
        }
    }

    fn retrace(&self) -> Option<Src> {
        match self.spelling.syntax {
            Syntax::Other => None,
            Syntax::JsonString => json::retrace(&self.span),
            Syntax::YamlScalar => yaml::retrace(&self.span, self.spelling.parent_indent.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::source::Source;
    use crate::source::limits::Budget;
    use crate::syntax::doc::yaml::{self, Dialect};
    use crate::syntax::doc::{Node, json};

    /// Where `word` of the value stands in the document.
    fn place_of_word(value: &Node) -> (usize, usize) {
        let content = value.content().unwrap();
        let start = content.text().unwrap().find("word").unwrap();
        let written = content.span(start..start + 4).written();
        assert_eq!(
            (written.source.id(), written.text().as_ref()),
            (value.span.source.id(), "word")
        );
        written.position()
    }

    #[test]
    fn a_word_keeps_its_place_in_every_style_of_scalar() {
        for (text, expected) in [
            ("a: one\n  two word", (2, 7)),
            ("a: 'it''s\n\n  a word'", (3, 5)),
            ("a: \"\\u00e9\\n\\\n  \\tword\"", (2, 5)),
            ("a: |\r\n  one\r\n\r\n   word\r\nb: 1", (4, 4)),
            ("a: >+\n  one\n  word\n\n\nb: 1", (3, 3)),
            ("x:\n  a: |2-\n      one\n    word\n", (4, 5)),
            ("a: &x !!str word", (1, 13)),
        ] {
            let root = yaml::parse(
                &Source::input("f", text),
                Dialect::PyYaml,
                &mut Budget::default(),
            )
            .unwrap()
            .root;
            assert_eq!(
                place_of_word(root.get("a").or(root.at("x.a")).unwrap()),
                expected,
                "{text:?}"
            );
        }
        let string = json::parse(&Source::input("f", r#""\ud83d\ude00\n word""#)).unwrap();
        assert_eq!(place_of_word(&string), (1, 17));
    }
}
