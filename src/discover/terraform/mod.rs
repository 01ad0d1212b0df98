//! Terraform and OpenTofu: the user-data of a file's resources, data sources and module calls.
//!
//! `search` goes through the blocks. `module` and `block` parse a folder, and `evaluate` works out a `value` with the
//! `functions`. `argument` turns that into a site, and `standalone` renders a template that has no module.

mod argument;
mod block;
mod collections;
mod convert;
mod encode;
mod evaluate;
mod functions;
mod given;
mod image;
mod memo;
mod mistakes;
mod module;
mod modules;
mod number;
mod operators;
mod outcome;
mod own_module;
mod search;
mod sets;
mod standalone;
mod strings;
mod types;
mod unicode;
mod value;

pub use given::keeps_spelling;
pub use module::is_module_file;
pub use modules::Modules;
pub use standalone::{read_values, render};

use std::path::Path;
use std::rc::Rc;

use super::context::Context;
use super::site::{Host, Site};
use crate::diagnostic::rules;
use crate::source::Src;
use evaluate::{Instance, Scope};
use module::{Module, Program};
use search::{Search, mentions_user_data};

/// The kinds of block that can use it.
const USERS: [&str; 4] = ["resource", "data", "module", "output"];

pub fn sites(source: &Src, context: &mut Context, modules: &Modules) -> Vec<Site> {
    if !may_hold_user_data(source) && !modules.leads_to_user_data(source, ".", 0, context) {
        return Vec::new();
    }
    let name = Path::new(source.file())
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let (mut module, mut memo) = modules.root(Program::OpenTofu, context);
    // Only Terraform reads such a file.
    if module.is_shadowed(&name) {
        (module, memo) = modules.root(Program::Terraform, context);
    }
    let Some(blocks) = module.blocks_of(&name, source) else {
        return vec![unparsed(source, context)];
    };
    let root = Instance {
        module,
        folder: ".".into(),
        caller: None,
        memo,
    };
    let mut search = Search::new(context, modules);
    for block in &blocks {
        search.block(block, &Scope::of(&root));
    }
    search.sites
}

pub fn is_terragrunt_file(name: &str) -> bool {
    name.ends_with("terragrunt.hcl")
}

/// Terragrunt gives its `inputs` to a module, which we do not follow.
pub fn terragrunt_sites(source: &Src, context: &mut Context, modules: &Modules) -> Vec<Site> {
    if !mentions_user_data(source.bytes()) {
        return Vec::new();
    }
    let Some(file) = block::parse(source) else {
        return vec![unparsed(source, context)];
    };
    let root = Instance {
        module: Rc::new(Module::of_locals(&file)),
        folder: ".".into(),
        caller: None,
        memo: Rc::default(),
    };
    let mut search = Search::new(context, modules);
    if let Some(inputs) = file.get("inputs") {
        search.inside("", inputs, &Scope::of(&root));
    }
    search.sites
}

fn unparsed(source: &Src, context: &mut Context) -> Site {
    let start = source.span(0..0);
    let message = "this file could not be parsed, so its user-data was not checked";
    if !super::signs::report_conflict(source, &mut context.problems) {
        context.problems.add(
            &rules::NOT_CHECKED,
            &start,
            message,
            "run `terraform validate`",
        );
    }
    Site::unread(Host::Terraform, &start, "its file could not be parsed")
}

/// A file of nothing but variables or locals is read through the files that use them.
fn may_hold_user_data(source: &Src) -> bool {
    let is_user = |line: &[u8]| {
        USERS.iter().any(|kind| {
            line.trim_ascii_start()
                .strip_prefix(kind.as_bytes())
                .is_some_and(|rest| rest.starts_with(b" "))
        })
    };
    mentions_user_data(source.bytes())
        && (source.file().ends_with(".json")
            || source.bytes().split(|&byte| byte == b'\n').any(is_user))
}
