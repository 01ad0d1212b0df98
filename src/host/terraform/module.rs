//! The blocks of a module's files, in either of Terraform's syntaxes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;

use crate::doc::{Node, json};
use crate::host::site::Context;
use crate::source::Src;

const MOST_FILES: usize = 200;

#[derive(Clone)]
pub enum Expr {
    Native(Src, Rc<Expression>),
    Json(Node),
}

#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub attributes: Vec<(String, Expr)>,
    pub blocks: Vec<Block>,
}

impl Block {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value)
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }
}

pub struct Module {
    /// From the folder of the file that is being checked.
    pub folder: String,
    pub files: Vec<Block>,
    /// `terraform.tfvars` and its kin, in the order in which they apply.
    pub values: Vec<Block>,
}

pub fn is_module_file(name: &str) -> bool {
    [".tf", ".tofu", ".tf.json"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Those that one host file has led to, by folder.
#[derive(Default)]
pub struct Modules(RefCell<HashMap<String, Rc<Module>>>);

impl Modules {
    /// `None` past the budget.
    pub fn get(&self, folder: &str, context: &mut Context) -> Option<Rc<Module>> {
        let mut known = self.0.borrow_mut();
        if !known.contains_key(folder) {
            context.budget.spend_parts(100).ok()?;
            known.insert(folder.into(), Rc::new(Module::load(folder, context)));
        }
        known.get(folder).cloned()
    }
}

impl Module {
    fn load(folder: &str, context: &Context) -> Self {
        let names = (context.list)(folder);
        let read = |name: &String| parse(&(context.open)(&format!("{folder}/{name}"))?.1);
        let automatic = names.iter().filter(|name| name.ends_with(".auto.tfvars"));
        let values = names
            .iter()
            .filter(|name| *name == "terraform.tfvars")
            .chain(automatic)
            .filter_map(read)
            .collect();
        let files = names
            .iter()
            .filter(|name| is_module_file(name))
            .take(MOST_FILES)
            .filter_map(read)
            .collect();
        Self {
            folder: folder.into(),
            files,
            values,
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.files.iter().flat_map(|file| &file.blocks)
    }

    pub fn find(&self, kind: &str, labels: &[&str]) -> Option<&Block> {
        self.blocks()
            .find(|block| block.kind == kind && block.labels == labels)
    }

    pub fn local(&self, name: &str) -> Option<&Expr> {
        self.blocks()
            .filter(|block| block.kind == "locals")
            .find_map(|block| block.get(name))
    }
}

pub fn parse(source: &Src) -> Option<Block> {
    if source.file().ends_with(".json") {
        return Some(from_json(&json::parse(source).ok()?));
    }
    Some(from_body(
        source,
        hcl_edit::parser::parse_body(source.text()?).ok()?,
    ))
}

fn from_body(source: &Src, body: Body) -> Block {
    let mut block = Block::default();
    for structure in body {
        match structure {
            hcl_edit::structure::Structure::Attribute(attribute) => block.attributes.push((
                attribute.key.as_str().into(),
                Expr::Native(source.clone(), Rc::new(attribute.value)),
            )),
            hcl_edit::structure::Structure::Block(inner) => block.blocks.push(Block {
                kind: inner.ident.as_str().into(),
                labels: inner
                    .labels
                    .iter()
                    .map(|label| label.as_str().into())
                    .collect(),
                ..from_body(source, inner.body)
            }),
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

fn add_json(kind: &str, wanted: usize, labels: &[String], node: &Node, blocks: &mut Vec<Block>) {
    node.items()
        .iter()
        .for_each(|item| add_json(kind, wanted, labels, item, blocks));
    if labels.len() == wanted {
        let attributes = node
            .entries()
            .iter()
            .map(|entry| (entry.name().into(), Expr::Json(entry.value.clone())));
        return blocks.push(Block {
            kind: kind.into(),
            labels: labels.into(),
            attributes: attributes.collect(),
            blocks: Vec::new(),
        });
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
