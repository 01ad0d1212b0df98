//! The blocks of a file, in either of Terraform's syntaxes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use hcl_edit::Span as _;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Body, Structure};
use indexmap::IndexMap;

use crate::source::{Span, Src};
use crate::syntax::doc::{Node, json};

/// The key of a comment in the JSON syntax.
const COMMENT: &str = "//";

#[derive(Clone)]
pub enum Expr {
    Native(Src, Rc<Expression>),
    Json(Node),
}

impl Expr {
    pub fn span(&self) -> Span {
        match self {
            Self::Native(source, expression) => source.span(expression.span().unwrap_or_default()),
            Self::Json(node) => node.span.clone(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub attributes: IndexMap<String, Expr>,
    pub blocks: Vec<Rc<Block>>,
}

impl Block {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes.get(name)
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }

    /// Whether an argument of its own or of an inner block names this address.
    pub fn refers_to(&self, address: &str) -> bool {
        let names_it = |expr: &Expr| {
            let written = expr.span();
            let mut places = memchr::memmem::find_iter(written.bytes(), address);
            places.any(|at| matches!(written.bytes().get(at + address.len()), Some(b'.' | b'[')))
        };
        self.attributes.values().any(names_it)
            || self.blocks.iter().any(|inner| inner.refers_to(address))
    }

    /// Its kind and labels.
    pub fn address(&self) -> Vec<String> {
        [std::slice::from_ref(&self.kind), &self.labels].concat()
    }

    /// Each argument of `other` replaces ours, and its inner blocks replace all of ours of their kind.
    pub fn apply_override(&mut self, other: &Block) {
        let replaced: HashSet<&str> = (other.blocks.iter().map(|inner| inner.generated_kind()))
            .chain(other.attributes.keys().map(String::as_str))
            .collect();
        self.blocks
            .retain(|inner| !replaced.contains(inner.generated_kind()));
        self.blocks.extend(other.blocks.iter().cloned());
        self.attributes.extend(other.attributes.clone());
    }

    fn generated_kind(&self) -> &str {
        if self.kind == "dynamic" {
            self.label(0)
        } else {
            &self.kind
        }
    }
}

pub fn parse(source: &Src) -> Option<Block> {
    if source.file().ends_with(".json") {
        return Some(from_json(&json::parse(source).ok()?));
    }
    Some(from_body(
        source,
        hcl_edit::parser::parse_body(&without_empty_heredocs(source.text()?)).ok()?,
    ))
}

/// hcl-edit does not end a heredoc at its very first line. Each such one becomes `""`, and nothing moves.
fn without_empty_heredocs(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    for start in memchr::memmem::find_iter(text.as_bytes(), "<<") {
        let mut lines = text[start..].split_inclusive('\n');
        let (Some(first), Some(second)) = (lines.next(), lines.next()) else {
            break;
        };
        let word = first.trim_start_matches(['<', '-']).trim_end();
        let is_value = text[..start].trim_end_matches(' ').ends_with(" =");
        if is_value && !word.is_empty() && second.trim() == word {
            let length = first.len() + second.trim_end().len();
            mended
                .to_mut()
                .replace_range(start..start + length, &format!("{:length$}", "\"\""));
        }
    }
    mended
}

fn from_body(source: &Src, body: Body) -> Block {
    let mut block = Block::default();
    for structure in body {
        match structure {
            Structure::Attribute(attribute) => {
                let value = Expr::Native(source.clone(), Rc::new(attribute.value));
                block
                    .attributes
                    .insert(attribute.key.as_str().into(), value);
            }
            Structure::Block(inner) => block.blocks.push(Rc::new(Block {
                kind: inner.ident.as_str().into(),
                labels: inner
                    .labels
                    .iter()
                    .map(|label| label.as_str().into())
                    .collect(),
                ..from_body(source, inner.body)
            })),
        }
    }
    block
}

fn from_json(root: &Node) -> Block {
    let mut file = Block::default();
    for (kind, labels) in [
        ("locals", 0),
        ("variable", 1),
        ("module", 1),
        ("output", 1),
        ("resource", 2),
        ("data", 2),
    ] {
        root.get(kind)
            .into_iter()
            .for_each(|node| add_json(kind, labels, &[], node, &mut file.blocks));
    }
    file
}

fn add_json(
    kind: &str,
    wanted: usize,
    labels: &[String],
    node: &Node,
    blocks: &mut Vec<Rc<Block>>,
) {
    node.items()
        .iter()
        .for_each(|item| add_json(kind, wanted, labels, item, blocks));
    if labels.len() == wanted && node.is_map() {
        return blocks.push(Rc::new(json_block(kind, labels, node)));
    }
    for entry in node.entries() {
        add_json(
            kind,
            wanted,
            &[labels, &[entry.name().into()]].concat(),
            &entry.value,
            blocks,
        );
    }
}

/// Only a schema tells an inner block from an argument. We know those of `cloudinit_config`.
fn json_block(kind: &str, labels: &[String], node: &Node) -> Block {
    let mut block = Block {
        kind: kind.into(),
        labels: labels.into(),
        ..Block::default()
    };
    for entry in node.entries() {
        match (kind, entry.name()) {
            (_, COMMENT) => {}
            ("resource" | "data", name @ "part") | ("dynamic", name @ "content") => {
                add_json(name, 0, &[], &entry.value, &mut block.blocks)
            }
            ("resource" | "data", name @ "dynamic") => {
                add_json(name, 1, &[], &entry.value, &mut block.blocks)
            }
            (_, name) => drop(
                block
                    .attributes
                    .insert(name.into(), Expr::Json(entry.value.clone())),
            ),
        }
    }
    block
}

/// A file of values, in which each argument is a variable.
pub fn parse_values(source: &Src) -> Option<Block> {
    if !source.file().ends_with(".json") {
        return parse(source);
    }
    let root = json::parse(source).ok()?;
    let mut blocks = Vec::new();
    add_json("", 0, &[], &root, &mut blocks);
    blocks.pop().map(Rc::unwrap_or_clone)
}
