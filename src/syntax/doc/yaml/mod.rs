//! Users' YAML. No crate accepts and refuses the same texts as PyYAML, so the reader is ours.
//!
//! `tokens` and `scalars` scan, `compose` builds the tree, `resolve` types plain scalars, and `causes` explains a fault.

mod causes;
mod compose;
mod cursor;
mod resolve;
mod scalars;
mod sink;
mod tokens;
mod write;

pub use causes::{on_line as slip_on_line, unindented_block};
pub use resolve::is_date;
pub(super) use scalars::retrace;
pub use write::{Flow, Layout, write, write_annotated, write_value};

use super::{Fault, Node, Parsed, fault};
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use compose::Composer;
use cursor::Blanks;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// cloud-init: YAML 1.1 types, `<<` applied, the last of repeated keys kept.
    PyYaml,
    /// LXD and other Go programs: the field's type decides, so scalars stay text and mappings stay as written.
    Go,
    /// The same, from a library that does not know the escape `\/`.
    Butane,
}

impl Dialect {
    /// What may separate the tokens of a line.
    fn blanks(self) -> Blanks {
        match self {
            Self::PyYaml => Blanks::Spaces,
            Self::Go | Self::Butane => Blanks::SpacesAndTabs,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Document {
    pub root: Node,
    /// Each key that was overwritten, with the key that overwrote it.
    pub repeated_keys: Vec<(Node, Span)>,
    /// It holds something that the tree cannot, such as `!!set`, so it must not be written out again.
    pub lossy: bool,
}

impl From<Node> for Document {
    fn from(root: Node) -> Self {
        Self {
            root,
            repeated_keys: Vec::new(),
            lossy: false,
        }
    }
}

/// Reads one document. PyYAML refuses a second, and Go's reader never looks at it.
pub fn parse(source: &Src, dialect: Dialect, budget: &mut Budget) -> Parsed<Document> {
    let mut composer = Composer::new(source, checked_text(source)?, dialect, budget);
    let document = composer
        .document()
        .map_err(|fault| match causes::behind(&fault, source) {
            Some(cause) if fault.limit.is_none() => Box::new(cause),
            _ => fault,
        })?;
    if dialect == Dialect::PyYaml {
        composer.refuse_more()?;
    }
    Ok(document)
}

/// The documents of a text, as far as they can be read.
#[derive(Default)]
pub struct Stream {
    pub documents: Vec<Document>,
    pub fault: Option<Box<Fault>>,
}

pub fn parse_all(source: &Src, dialect: Dialect, budget: &mut Budget) -> Stream {
    let mut documents = Vec::new();
    let mut read_all = || -> Parsed<()> {
        let mut composer = Composer::new(source, checked_text(source)?, dialect, budget);
        while composer.has_more()? {
            documents.push(composer.document()?);
        }
        Ok(())
    };
    let fault = read_all().err();
    Stream { documents, fault }
}

fn checked_text(source: &Src) -> Parsed<&str> {
    let text = match str::from_utf8(source.bytes()) {
        Ok(text) => text,
        Err(error) => {
            let at = error.valid_up_to();
            return fault(
                at..at + 1,
                "this text is not UTF-8; it may be Latin-1",
                "save the file as UTF-8",
            );
        }
    };
    let is_suspect = |byte: u8| !matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    if text
        .bytes()
        .fold(false, |found, byte| found | is_suspect(byte))
        && let Some((at, character)) = text
            .char_indices()
            .find(|&(_, character)| !is_printable(character))
    {
        let code = u32::from(character);
        let help = format!("remove it, or write `\\u{code:04x}` inside double quotes");
        return fault(
            at..at + 1,
            format!("YAML does not allow the control character U+{code:04X}"),
            help,
        );
    }
    Ok(text)
}

fn is_printable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;
    use crate::source::limits::Limit;
    use crate::syntax::doc::json;

    fn read(text: &str) -> Parsed<Node> {
        parse(
            &Source::input("f", text),
            Dialect::PyYaml,
            &mut Budget::default(),
        )
        .map(|document| document.root)
    }

    #[test]
    fn texts_load_as_pyyaml_loads_them() {
        for (text, expected) in [
            ("a: [wget, -O, -, url]", r#"{"a":["wget","-O","-","url"]}"#),
            ("a: |\n  x", r#"{"a":"x"}"#),
            ("a: >\n  x\n  y\n\n   z\n", r#"{"a":"x y\n\n z\n"}"#),
            ("a:\n- \"x\ny\"\r\n- [b: c]", r#"{"a":["x y",[{"b":"c"}]]}"#),
            (
                "[yes, 0644, 0o644, 1:30, 1e3, 1.0e+3, ~]",
                r#"[true,420,"0o644",90,"1e3",1000.0,null]"#,
            ),
            (
                "a: &x {b: 1, c: 1}\nd: {c: 2, <<: *x}",
                r#"{"a":{"b":1,"c":1},"d":{"b":1,"c":2}}"#,
            ),
            ("a: 1\na: 2", r#"{"a":2}"#),
        ] {
            assert_eq!(
                read(text).map(|root| json::compact(&root)).as_deref(),
                Ok(expected),
                "{text:?}"
            );
        }
    }

    #[test]
    fn what_pyyaml_refuses_is_refused_at_its_place() {
        for (text, at) in [
            ("a: b\t\n", 4),
            ("a: [x?y]", 5),
            ("a: =", 3),
            ("a: 1\n---\n", 5),
            ("a: 2031-02-30", 3),
        ] {
            assert_eq!(
                read(text).err().map(|fault| fault.range.start),
                Some(at),
                "{text:?}"
            );
        }
    }

    #[test]
    fn a_stream_gives_each_document_with_its_tags() {
        let text = "a: &x !Sub b\n---\n!If [c]\n...\n--- d\n---\n*x\n";
        let stream = parse_all(
            &Source::input("f", text),
            Dialect::Go,
            &mut Budget::default(),
        );
        let [first, second, third] = &stream.documents[..] else {
            panic!("{} documents", stream.documents.len())
        };
        let tags = [first.root.get("a").unwrap(), &second.root, &third.root].map(Node::tag);
        assert_eq!(tags, [Some("!Sub"), Some("!If"), None]);
        assert!(stream.fault.unwrap().message.contains("anchor"));
    }

    #[test]
    fn aliases_and_depth_are_bounded() {
        let bomb: String = (1..30)
            .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
            .collect();
        assert_eq!(
            read(&format!("a0: &a0 x\n{bomb}")).unwrap_err().limit,
            Some(Limit::Aliases)
        );
        assert_eq!(
            read(&"[".repeat(100_000)).unwrap_err().limit,
            Some(Limit::Nesting)
        );
        let chain: String = (1..200)
            .map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1))
            .collect();
        assert_eq!(
            read(&format!("a0: &a0 x\n{chain}")).unwrap_err().limit,
            Some(Limit::Nesting)
        );
    }

    #[test]
    fn awkward_strings_read_back_in_every_layout() {
        let strings = [
            "yes", "0644", "12:30", "=", "", " a", "a: b", "a #b", "-", "x\n\n", " x\ny", "\n",
            "é\r\n", "a,b",
        ];
        let span = Source::input("f", "").whole();
        let root = Node::from_json(
            &span,
            &serde_json::json!({"k": strings, "on": [{"a\nb": [[1.0e30], {}]}]}),
        );
        for layout in Layout::COMPACT.iter().chain([&Layout::READABLE]) {
            let text = write(&root, layout);
            assert!(read(&text).is_ok_and(|back| back.same(&root)), "{text}");
        }
    }
}
