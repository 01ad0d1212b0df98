//! The files of one folder, read as Terraform reads them, with an index of what they define.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::block::{self, Block, Expr};
use crate::discover::context::Context;
use crate::source::Src;

/// The most calls that are followed, one inside the other.
pub const DEEPEST_MODULE: usize = 4;
/// Each ending, and the one that OpenTofu reads in its place if both files are there.
const ENDINGS: [(&str, &str); 2] = [(".tf", ".tofu"), (".tf.json", ".tofu.json")];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    /// It reads no `.tofu` file.
    Terraform,
    /// In a folder without such files, it reads what Terraform does.
    OpenTofu,
}

pub struct Module {
    pub program: Program,
    /// By name, as they are written.
    files: HashMap<String, (Src, Rc<Block>)>,
    /// The files that this program passes over for their `.tofu` twins.
    shadowed: HashSet<String>,
    /// With the overrides applied. Of two with one address, this has the first.
    blocks: IndexMap<Vec<String>, Rc<Block>>,
    /// Those that are defined twice, which Terraform refuses.
    repeated: Vec<Rc<Block>>,
    repeated_addresses: HashSet<Vec<String>>,
    /// The blocks of override files, in the order in which they apply.
    overrides: HashMap<Vec<String>, Vec<Rc<Block>>>,
    /// The variables as they were before any override.
    originals: HashMap<Vec<String>, Rc<Block>>,
    /// `None` for one that is defined twice.
    locals: HashMap<String, Option<Expr>>,
    /// An override file could not be read, so anything may have been replaced.
    has_unread_override: bool,
    /// The names of `terraform.tfvars` and its kin, in the order in which they apply.
    value_files: Vec<String>,
    values: OnceCell<Option<Block>>,
    users: OnceCell<Vec<Rc<Block>>>,
}

/// Without its ending, if that is one of a module's.
fn stem(name: &str) -> Option<&str> {
    let mut endings = ENDINGS
        .iter()
        .flat_map(|&(terraform, tofu)| [terraform, tofu]);
    endings.find_map(|ending| name.strip_suffix(ending))
}

pub fn is_module_file(name: &str) -> bool {
    stem(name).is_some()
}

fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

fn is_tofu(name: &str) -> bool {
    ENDINGS.iter().any(|(_, tofu)| name.ends_with(tofu))
}

fn tofu_twin(name: &str) -> Option<String> {
    ENDINGS
        .iter()
        .find_map(|(terraform, tofu)| Some(format!("{}{tofu}", name.strip_suffix(terraform)?)))
}

fn value_files(names: &[String]) -> Vec<String> {
    let kind_of = |name: &String| name.strip_suffix(".json").unwrap_or(name).to_owned();
    let fixed = names
        .iter()
        .filter(|name| kind_of(name) == "terraform.tfvars");
    let automatic = names
        .iter()
        .filter(|name| kind_of(name).ends_with(".auto.tfvars"));
    fixed.chain(automatic).cloned().collect()
}

impl Module {
    fn new(program: Program) -> Self {
        Self {
            program,
            files: HashMap::new(),
            shadowed: HashSet::new(),
            blocks: IndexMap::new(),
            repeated: Vec::new(),
            repeated_addresses: HashSet::new(),
            overrides: HashMap::new(),
            originals: HashMap::new(),
            locals: HashMap::new(),
            has_unread_override: false,
            value_files: Vec::new(),
            values: OnceCell::new(),
            users: OnceCell::new(),
        }
    }

    pub fn load(folder: &str, program: Program, context: &Context) -> Self {
        let mut names = context.list(folder);
        names.sort();
        let has_twin = |name: &&String| {
            program == Program::OpenTofu
                && tofu_twin(name).is_some_and(|twin| names.binary_search(&twin).is_ok())
        };
        let mut module = Self {
            shadowed: names.iter().filter(has_twin).cloned().collect(),
            value_files: value_files(&names),
            ..Self::new(program)
        };
        names.retain(|name| {
            is_module_file(name)
                && !name.starts_with('.')
                && !module.shadowed.contains(name)
                && (program == Program::OpenTofu || !is_tofu(name))
        });
        names.sort_by_key(|name| is_override(name));
        for name in names {
            let source = open_code(&format!("{folder}/{name}"), context);
            let Some((file, source)) = source.as_ref().and_then(block::parse).zip(source) else {
                module.has_unread_override |= is_override(&name);
                continue;
            };
            let add = if is_override(&name) {
                Self::add_override
            } else {
                Self::add
            };
            file.blocks.iter().for_each(|block| add(&mut module, block));
            module.files.insert(name, (source, Rc::new(file)));
        }
        module
    }

    /// Only the locals of one file, as for Terragrunt.
    pub fn of_locals(file: &Block) -> Self {
        let mut module = Self::new(Program::OpenTofu);
        let locals = file.blocks.iter().filter(|block| block.kind == "locals");
        locals.for_each(|block| module.add(block));
        module
    }

    fn add(&mut self, block: &Rc<Block>) {
        if block.kind == "locals" {
            for (name, value) in &block.attributes {
                let local = self.locals.entry(name.clone());
                local
                    .and_modify(|first| *first = None)
                    .or_insert(Some(value.clone()));
            }
        } else if self.blocks.contains_key(&block.address()) {
            self.repeated_addresses.insert(block.address());
            self.repeated.push(block.clone());
        } else {
            self.blocks.insert(block.address(), block.clone());
        }
    }

    fn add_override(&mut self, block: &Rc<Block>) {
        if block.kind == "locals" {
            for (name, value) in &block.attributes {
                // Terraform refuses an override of nothing.
                if let Some(Some(local)) = self.locals.get_mut(name) {
                    *local = value.clone();
                }
            }
            return;
        }
        let Some(base) = self.blocks.get_mut(&block.address()) else {
            return;
        };
        if block.kind == "variable" {
            self.originals
                .entry(block.address())
                .or_insert(base.clone());
        }
        Rc::make_mut(base).apply_override(block);
        self.overrides
            .entry(block.address())
            .or_default()
            .push(block.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// The labels of its blocks of one kind, with dots between them.
    pub fn addresses(&self, kind: &str) -> Vec<String> {
        let own = self
            .blocks
            .keys()
            .filter_map(|address| address.split_first().filter(|(own, _)| *own == kind));
        own.map(|(_, labels)| labels.join(".")).collect()
    }

    pub fn is_shadowed(&self, name: &str) -> bool {
        self.shadowed.contains(name)
    }

    pub fn has_unread_override(&self) -> bool {
        self.has_unread_override
    }

    /// The blocks of one of its files, as the overrides leave them. `None` if it cannot be parsed.
    pub fn blocks_of(&self, name: &str, source: &Src) -> Option<Vec<Rc<Block>>> {
        let file = match self.files.get(name) {
            Some((read, file))
                if read.file() == source.file() && read.bytes() == source.bytes() =>
            {
                file.clone()
            }
            _ => Rc::new(block::parse(source)?),
        };
        let overridden = |written: &Rc<Block>| {
            let address = written.address();
            let Some(overrides) = self.overrides.get(&address) else {
                return written.clone();
            };
            if is_override(name) {
                return self.blocks[&address].clone();
            }
            let mut block = Block::clone(written);
            overrides
                .iter()
                .for_each(|other| block.apply_override(other));
            Rc::new(block)
        };
        Some(file.blocks.iter().map(overridden).collect())
    }

    /// The blocks that pass `may_use_it`, which must be the same test each time.
    pub fn users(&self, may_use_it: fn(&Block) -> bool) -> &[Rc<Block>] {
        self.users.get_or_init(|| {
            let blocks = self.blocks.values().chain(&self.repeated);
            blocks.filter(|block| may_use_it(block)).cloned().collect()
        })
    }

    /// With the overrides applied, such as `find("variable", &["name"])`.
    pub fn find(&self, kind: &str, labels: &[&str]) -> Option<&Block> {
        let address = address(kind, labels);
        self.blocks.get(&address).map(Rc::as_ref)
    }

    /// Whether Terraform would use just what `find` gives.
    pub fn is_settled(&self, block: &Block) -> bool {
        !self.has_unread_override && !self.repeated_addresses.contains(&block.address())
    }

    /// A variable as it is first written, and then each override of it.
    pub fn declarations(&self, name: &str) -> Vec<&Block> {
        let address = address("variable", &[name]);
        let original = self.originals.get(&address).or(self.blocks.get(&address));
        let overrides = self.overrides.get(&address).into_iter().flatten();
        original
            .into_iter()
            .chain(overrides)
            .map(Rc::as_ref)
            .collect()
    }

    pub fn local(&self, name: &str) -> Option<&Expr> {
        if self.has_unread_override {
            return None;
        }
        self.locals.get(name)?.as_ref()
    }

    /// What its files of values give, which counts only in a root module. `None` if one of them cannot be read.
    pub fn values(&self, context: &Context) -> Option<&Block> {
        let read_all = || {
            let mut values = Block::default();
            for name in &self.value_files {
                let file = block::parse_values(&open_code(name, context)?)?;
                values.attributes.extend(file.attributes);
            }
            Some(values)
        };
        self.values.get_or_init(read_all).as_ref()
    }
}

/// Terraform passes over a byte order mark in its own syntax, and refuses one in JSON.
fn open_code(path: &str, context: &Context) -> Option<Src> {
    let (_, source) = context.open(path)?;
    if path.ends_with(".json") {
        return Some(source);
    }
    source.plain()
}

fn address(kind: &str, labels: &[&str]) -> Vec<String> {
    [&[kind], labels]
        .concat()
        .into_iter()
        .map(Into::into)
        .collect()
}
