//! Terraform and OpenTofu: the user-data of a file's resources, data sources and module calls.

mod argument;
mod collections;
mod encode;
mod evaluate;
mod functions;
mod mistakes;
mod module;
mod standalone;
mod template;
mod value;

pub use module::is_module_file;
pub use standalone::{read_variables, render};

use super::attributes::{self, USER_DATA_NAMES};
use super::site::{Context, Host, Site};
use crate::codec::text::contains;
use crate::diagnostic::rules;
use crate::source::Src;
use evaluate::{Evaluator, Scope, message};
use module::{Block, Expr, Modules};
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

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    if !may_hold_user_data(source) {
        return Vec::new();
    }
    let Some(file) = module::parse(source) else {
        context.problems.add(
            &rules::NOT_CHECKED,
            &source.span(0..0),
            "this file could not be parsed, so its user-data was not checked",
            "run `terraform validate`",
        );
        return Vec::new();
    };
    let modules = &Modules::default();
    let Some(module) = modules.get(".", context) else {
        return Vec::new();
    };
    let mut search = Search {
        context,
        modules,
        sites: Vec::new(),
    };
    for block in &file.blocks {
        search.block(block, &Scope::of(&module, None));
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

struct Search<'a, 'b> {
    context: &'a mut Context<'b>,
    modules: &'a Modules,
    sites: Vec<Site>,
}

impl Search<'_, '_> {
    fn block(&mut self, block: &Block, scope: &Scope) {
        let scope = &scope.inside(block);
        // This caller turns it off. Its own module's defaults do not, since any caller may change them.
        let count = block.get("count").filter(|_| scope.caller.is_some());
        let mut evaluator = Evaluator::new(self.context, self.modules);
        if count.is_some_and(|count| evaluator.value(count, scope).number() == Some(0))
            && !evaluator.choices.any_made()
        {
            return;
        }
        match (block.kind.as_str(), block.label(0)) {
            ("data" | "resource", "cloudinit_config" | "template_cloudinit_config") => {
                self.message(block, scope)
            }
            ("data", "ct_config") => self.butane(block, scope),
            ("resource", kind) => self.arguments(kind, block, scope),
            ("output", _) if scope.caller.is_none() => self.arguments("", block, scope),
            ("module", _) => self.call(block, scope),
            _ => {}
        }
    }

    fn in_each_variant(&mut self, mut find: impl FnMut(&mut Evaluator) -> Vec<Site>) {
        let mut evaluator = Evaluator::new(self.context, self.modules);
        self.sites.extend(find(&mut evaluator));
        while evaluator.choices.advance() {
            self.sites.extend(find(&mut evaluator));
        }
    }

    fn call(&mut self, call: &Block, scope: &Scope) {
        let Some(module) = Evaluator::new(self.context, self.modules).called(call, scope) else {
            return self.arguments("", call, scope);
        };
        if self.context.budget.spend_parts(10).is_err() {
            return;
        }
        for block in module.blocks() {
            self.block(block, &Scope::of(&module, Some((call, scope))));
        }
    }

    fn arguments(&mut self, kind: &str, block: &Block, scope: &Scope) {
        for (name, expr) in &block.attributes {
            if USER_DATA_NAMES.contains(&name.as_str()) || MAPS.contains(&name.as_str()) {
                self.argument(kind, name, expr, scope);
            } else if ANY_TEXT.contains(&name.as_str())
                || MARKS.iter().any(|mark| name.contains(mark))
            {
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
        self.in_each_variant(|evaluator| {
            let value = evaluator.value(expr, scope);
            let site =
                |(name, value)| argument::site(value, &attributes::find(kind, name), evaluator);
            held_by(name, &value).into_iter().filter_map(site).collect()
        });
    }

    /// Other text is none of our business, and nor are the files and mistakes on the way to it.
    fn any_text(&mut self, expr: &Expr, scope: &Scope) {
        self.in_each_variant(|evaluator| {
            let opened = evaluator.context.opened.len();
            let earlier = std::mem::take(&mut evaluator.context.problems);
            let value = evaluator.value(expr, scope);
            let own = std::mem::replace(&mut evaluator.context.problems, earlier);
            if !argument::is_cloud_config(&value) {
                evaluator.context.opened.truncate(opened);
                return Vec::new();
            }
            evaluator.context.problems.append(own);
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
        self.in_each_variant(|evaluator| {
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
        self.in_each_variant(|evaluator| {
            let parts = message::parts(source, scope, evaluator);
            let Some(first) = parts.first() else {
                return Vec::new();
            };
            let site = Site::new(
                Host::Terraform,
                &first.span,
                parts.iter().filter_map(|part| part.known.clone()).collect(),
            );
            // EKS's own node images are Amazon Linux.
            let image = source
                .label(1)
                .split(['_', '-'])
                .any(|word| word == "eks")
                .then_some("amazon-linux");
            vec![Site {
                image,
                is_guess: evaluator.choices.any_made(),
                is_partial: site.is_partial || parts.iter().any(|part| part.known.is_none()),
                ..site
            }]
        });
    }
}

/// The pieces of user-data in an argument's value, each with its name.
fn held_by<'a>(name: &'a str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    match &value.data {
        Data::Map(members) => {
            let named = members
                .iter()
                .map(|(key, (_, value))| (key.as_str(), value));
            named
                .filter(|(key, _)| USER_DATA_NAMES.contains(key))
                .collect()
        }
        _ if MAPS.contains(&name) => Vec::new(),
        Data::List(items) => items.iter().map(|item| (name, item)).collect(),
        _ => vec![(name, value)],
    }
}
