//! Terraform and OpenTofu: the user-data of a file's resources, data sources and module calls.
//!
//! This file searches the blocks. `module` and `block` parse a folder, and `evaluate` works out a `value` with the
//! `functions`. `argument` turns that into a site, and `standalone` renders a template that has no module.

mod argument;
mod block;
mod collections;
mod convert;
mod encode;
mod evaluate;
mod functions;
mod given;
mod memo;
mod mistakes;
mod module;
mod modules;
mod number;
mod operators;
mod outcome;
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

use super::attributes::{self, USER_DATA_NAMES};
use super::context::Context;
use super::site::{Gathered, Host, Site, SitePart};
use crate::diagnostic::{Report, rules};
use crate::source::limits::Limit;
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;
use crate::syntax::doc::{Entry, Node};
use block::{Block, Expr};
use evaluate::{Evaluator, Instance, Scope, Unfollowed, message};
use memo::{Reporting, Traces};
use module::Program;
use value::{Data, Value};

/// A file that has none of these is not parsed.
const MARKS: [&str; 11] = [
    "user_data",
    "user-data",
    "userdata",
    "custom_data",
    "cloudinit",
    "cloud_init",
    "cloud-init",
    "cloud_config",
    "cloud-config",
    "startup",
    "ct_config",
];
/// The kinds of block that can use it.
const USERS: [&str; 4] = ["resource", "data", "module", "output"];
/// Arguments that hold a map, with user-data under one of its keys.
const MAPS: [&str; 4] = ["metadata", "node_metadata", "extra_config", "config"];
/// Arguments of any text, such as a file's or an output's. They count when they hold a cloud-config.
const ANY_TEXT: [&str; 3] = ["content", "data", "value"];

/// What each block of a called module costs of the budget, for the checks of its user-data.
const BLOCK_STEPS: usize = 20;

const OVER_BUDGET: &str = "its file is over the limit of 1,000,000 steps or 64 MiB of text";
const TOO_DEEP: &str =
    "its value refers to itself, or is nested deeper than the limit of 96 levels";
const TOO_MANY_CALLS: &str = "its module is behind more than the limit of four calls";
const UNREAD_OVERRIDE: &str = "an override file of its module could not be read";

pub fn sites(source: &Src, context: &mut Context, modules: &Modules) -> Vec<Site> {
    if !may_hold_user_data(source) {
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
        context.problems.add(
            &rules::NOT_CHECKED,
            &source.span(0..0),
            "this file could not be parsed, so its user-data was not checked",
            "run `terraform validate`",
        );
        return Vec::new();
    };
    let root = Instance {
        module,
        folder: ".".into(),
        caller: None,
        memo,
    };
    let mut search = Search {
        context,
        modules,
        file: Rc::default(),
        is_turned_off: false,
        sites: Vec::new(),
    };
    for block in &blocks {
        search.block(block, &Scope::of(&root));
    }
    search.sites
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
    MARKS.iter().any(|mark| contains(source.bytes(), mark))
        && (source.file().ends_with(".json")
            || source.bytes().split(|&byte| byte == b'\n').any(is_user))
}

fn takes_user_data(argument: &str) -> bool {
    USER_DATA_NAMES.contains(&argument) || MAPS.contains(&argument)
}

fn takes_any_text(argument: &str) -> bool {
    ANY_TEXT.contains(&argument) || MARKS.iter().any(|mark| argument.contains(mark))
}

/// Whether a block of a called module is worth a search for each call.
fn may_use_user_data(block: &Block) -> bool {
    fn has_argument(block: &Block) -> bool {
        let mut names = block.attributes.keys();
        names.any(|name| takes_user_data(name) || takes_any_text(name) || name == "snippets")
            || block.blocks.iter().any(|inner| has_argument(inner))
    }
    match block.kind.as_str() {
        "module" => true,
        "resource" | "data" => has_argument(block),
        _ => false,
    }
}

/// Where a `cloudinit_config` is listed if its parts cannot be worked out.
fn first_content(block: &Block) -> Option<&Expr> {
    block
        .get("content")
        .or_else(|| block.blocks.iter().find_map(|inner| first_content(inner)))
}

fn unchecked(span: &Span, reason: &'static str) -> Site {
    Site::unread(Host::Terraform, span, reason)
}

struct Search<'a, 'b> {
    context: &'a mut Context<'b>,
    modules: &'a Modules,
    file: Rc<Reporting>,
    /// Whether the root module's block that is being searched has a `count` of 0.
    is_turned_off: bool,
    sites: Vec<Site>,
}

impl Search<'_, '_> {
    fn block(&mut self, block: &Block, scope: &Scope) {
        let scope = &scope.inside(block);
        let is_turned_off =
            Evaluator::new(self.context, self.modules).count(block, scope) == Some(0);
        // This caller turns it off. Its own module's defaults do not, since any caller may change them.
        if is_turned_off && scope.is_called() {
            return;
        }
        if !scope.is_called() {
            self.is_turned_off = is_turned_off;
        }
        let first = self.sites.len();
        match (block.kind.as_str(), block.label(0)) {
            ("data" | "resource", "cloudinit_config" | "template_cloudinit_config") => {
                self.message(block, scope)
            }
            ("data", "ct_config") => self.butane(block, scope),
            ("resource", kind) => self.arguments(kind, block, scope),
            ("output", _) if !scope.is_called() => self.arguments("", block, scope),
            ("module", _) => self.call(block, scope),
            _ => {}
        }
        let settings = self.seed_files(block, scope);
        for site in &mut self.sites[first..] {
            site.owner = format!("{}.{}/{}", block.label(0), block.label(1), site.owner);
            site.settings.extend_from_slice(&settings);
        }
    }

    /// What a resource that makes a seed puts beside the user-data, with a placeholder for what is not known.
    fn seed_files(&mut self, block: &Block, scope: &Scope) -> Vec<Entry> {
        if block.kind != "resource" {
            return Vec::new();
        }
        let mut files = Vec::new();
        for name in ["meta_data", "network_config"] {
            let Some(expr) = block.get(name) else {
                continue;
            };
            let mut evaluator = Evaluator::new(self.context, self.modules);
            let text = evaluator
                .value(expr, scope)
                .text()
                .whole()
                .with_placeholders();
            evaluator.traces.problems = Report::default();
            evaluator.traces.report(&self.file, evaluator.context);
            files.push(Entry {
                key: Node::string(&expr.span(), name),
                value: Node::string(&expr.span(), &text),
            });
        }
        files
    }

    /// Where a limit or an unread file is in the way, the argument at `span` is listed as not checked.
    fn in_each_variant(
        &mut self,
        span: &Span,
        scope: &Scope,
        mut find: impl FnMut(&mut Evaluator) -> Vec<Site>,
    ) {
        if scope
            .instance
            .is_some_and(|instance| instance.module.has_unread_override())
        {
            return self.sites.push(unchecked(span, UNREAD_OVERRIDE));
        }
        let mut evaluator = Evaluator::new(self.context, self.modules);
        evaluator.is_turned_off = self.is_turned_off;
        let mut gathered = Gathered::default();
        loop {
            gathered.add(find(&mut evaluator), &evaluator.choices);
            let traces = std::mem::take(&mut evaluator.traces);
            if evaluator.context.budget.is_spent() {
                return self.sites.push(unchecked(span, OVER_BUDGET));
            }
            traces.report(&self.file, evaluator.context);
            if !evaluator.advance() {
                break;
            }
        }
        let mut sites = gathered.finish(&evaluator.choices);
        if evaluator.was_too_deep() {
            if sites.is_empty() {
                sites.push(unchecked(span, TOO_DEEP));
            }
            for site in sites
                .iter_mut()
                .filter(|site| !site.parts().any(SitePart::has_known_start))
            {
                site.unread = Some(TOO_DEEP);
            }
        }
        self.sites.extend(sites);
    }

    fn call(&mut self, call: &Block, scope: &Scope) {
        let Some(source) = call.get("source") else {
            return self.arguments("", call, scope);
        };
        let reason = match Evaluator::new(self.context, self.modules).called(call, scope) {
            Ok(instance) if self.module(&instance).is_ok() => return,
            Err(Unfollowed::TooDeep) => TOO_MANY_CALLS,
            _ if self.context.budget.is_spent() => OVER_BUDGET,
            _ => return self.arguments("", call, scope),
        };
        self.sites.push(unchecked(&source.span(), reason));
        self.arguments("", call, scope);
    }

    fn module(&mut self, instance: &Instance) -> Result<(), Limit> {
        for block in instance.module.users(may_use_user_data) {
            self.context.budget.spend_values(BLOCK_STEPS)?;
            self.block(block, &Scope::of(instance));
        }
        self.context.budget.spend_values(1)
    }

    fn arguments(&mut self, kind: &str, block: &Block, scope: &Scope) {
        for (name, expr) in &block.attributes {
            if takes_user_data(name) {
                self.argument(kind, name, expr, scope);
            } else if takes_any_text(name) {
                self.any_text(expr, scope);
            }
        }
        for inner in block
            .blocks
            .iter()
            .filter(|inner| inner.kind != "lifecycle")
        {
            self.arguments(kind, inner, scope);
        }
    }

    fn argument(&mut self, kind: &str, name: &str, expr: &Expr, scope: &Scope) {
        self.in_each_variant(&expr.span(), scope, |evaluator| {
            let value = evaluator.value(expr, scope);
            let site =
                |(name, value)| argument::site(value, &attributes::find(kind, name), evaluator);
            held_by(name, &value).into_iter().filter_map(site).collect()
        });
    }

    /// Other text is none of our business, and nor are the files and mistakes on the way to it.
    fn any_text(&mut self, expr: &Expr, scope: &Scope) {
        self.in_each_variant(&expr.span(), scope, |evaluator| {
            let value = evaluator.value(expr, scope);
            if !argument::is_cloud_config(&value) {
                evaluator.traces = Traces::default();
                return Vec::new();
            }
            Vec::from_iter(argument::site(&value, &attributes::find("", ""), evaluator))
        });
    }

    fn butane(&mut self, source: &Block, scope: &Scope) {
        if let Some(content) = source.get("content") {
            self.argument("", "content", content, scope);
        }
        let Some(snippets) = source.get("snippets") else {
            return;
        };
        self.in_each_variant(&snippets.span(), scope, |evaluator| {
            let snippets = evaluator.value(snippets, scope);
            let site = |snippet| argument::site(snippet, &attributes::find("", ""), evaluator);
            snippets
                .items()
                .unwrap_or_default()
                .iter()
                .filter_map(site)
                .collect()
        });
    }

    fn message(&mut self, source: &Block, scope: &Scope) {
        let Some(content) = first_content(source) else {
            return;
        };
        self.in_each_variant(&content.span(), scope, |evaluator| {
            let parts = message::parts(source, scope, evaluator);
            let first = parts.first().map(|first| first.span.clone());
            Vec::from_iter(first.map(|span| Site::new(Host::Terraform, &span, parts)))
        });
    }
}

/// The pieces of user-data in an argument's value, each with its name.
fn held_by<'a>(name: &'a str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    match &value.data {
        Data::Map(members, _) => {
            let named = members
                .iter()
                .map(|(key, (_, value))| (key.as_str(), value));
            named
                .filter(|(key, _)| USER_DATA_NAMES.contains(key))
                .collect()
        }
        _ if MAPS.contains(&name) => Vec::new(),
        Data::List(items, _) => items.iter().map(|item| (name, item)).collect(),
        _ => vec![(name, value)],
    }
}
