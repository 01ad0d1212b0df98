//! Terraform and OpenTofu: the user-data of a file's resources, data sources and module calls.

mod evaluate;
mod functions;
mod mistakes;
mod module;
mod standalone;
mod template;
mod value;

pub use module::is_module_file;
pub use standalone::{read_variables, render};

use super::attributes::{self, Attribute, USER_DATA_NAMES, Wants};
use super::site::{Context, Host, Site, SitePart};
use super::text;
use crate::codec::text::contains;
use crate::diagnostic::{Severity, rules};
use crate::source::{Origin, Src};
use crate::wording::quote;
use evaluate::{Evaluator, Scope};
use module::{Block, Expr, Module};
use value::{Data, Value};

/// A file that has none of these is not parsed.
const MARKS: [&str; 9] = [
    "user_data",
    "user-data",
    "userdata",
    "custom_data",
    "cloudinit",
    "cloud_init",
    "cloud-init",
    "startup",
    "ct_config",
];
/// Arguments that hold a map, with user-data under one of its keys.
const MAPS: [&str; 4] = ["metadata", "node_metadata", "extra_config", "config"];
const DEEPEST_MODULE: usize = 3;

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    if !MARKS.iter().any(|mark| contains(source.bytes(), mark)) {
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
    let module = Module::load(".", context);
    let mut search = Search {
        context,
        sites: Vec::new(),
    };
    for block in &file.blocks {
        search.block(
            block,
            &Scope {
                module: Some(&module),
                caller: None,
                names: Vec::new(),
            },
            0,
        );
    }
    search.sites
}

struct Search<'a, 'b> {
    context: &'a mut Context<'b>,
    sites: Vec<Site>,
}

impl Search<'_, '_> {
    fn block(&mut self, block: &Block, scope: &Scope, depth: usize) {
        match (block.kind.as_str(), block.label(0)) {
            ("data" | "resource", "cloudinit_config" | "template_cloudinit_config") => {
                self.message(block, scope)
            }
            ("data", "ct_config") => ["content", "snippets"]
                .iter()
                .filter_map(|name| block.get(name))
                .for_each(|expr| self.argument("", "content", expr, scope)),
            ("resource", kind) => self.arguments(kind, block, scope),
            ("module", _) => self.call(block, scope, depth),
            _ => {}
        }
    }

    fn call(&mut self, call: &Block, scope: &Scope, depth: usize) {
        let source = call.get("source").and_then(|source| {
            Evaluator::new(self.context)
                .value(source, scope)
                .known_text()
        });
        let (Some(source), Some(outer)) = (
            source.filter(|source| source.starts_with('.') && depth < DEEPEST_MODULE),
            scope.module,
        ) else {
            return self.arguments("", call, scope);
        };
        if self.context.budget.spend_parts(100).is_err() {
            return;
        }
        let folder = format!(
            "{}/{}",
            outer.folder,
            source.trim_start_matches("./").trim_end_matches('/')
        );
        let module = Module::load(folder.trim_start_matches("./"), self.context);
        let inner = Scope {
            module: Some(&module),
            caller: Some((call, scope)),
            names: Vec::new(),
        };
        for block in module.blocks() {
            self.block(block, &inner, depth + 1);
        }
    }

    fn arguments(&mut self, kind: &str, block: &Block, scope: &Scope) {
        for (name, expr) in block.attributes.iter().filter(|(name, _)| {
            USER_DATA_NAMES.contains(&name.as_str()) || MAPS.contains(&name.as_str())
        }) {
            self.argument(kind, name, expr, scope);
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
        let mut evaluator = Evaluator::new(self.context);
        loop {
            let value = evaluator.value(expr, scope);
            let held: Vec<(&str, &Value)> = match (value.members(), value.items()) {
                (Some(members), _) => members
                    .iter()
                    .filter(|(key, _)| USER_DATA_NAMES.contains(&key.as_str()))
                    .map(|(key, (_, value))| (key.as_str(), value))
                    .collect(),
                _ if MAPS.contains(&name) => Vec::new(),
                (_, Some(items)) => items.iter().map(|item| (name, item)).collect(),
                _ => vec![(name, &value)],
            };
            for (name, value) in held {
                self.sites
                    .extend(site(value, attributes::find(kind, name), &mut evaluator));
            }
            if !evaluator.choices.advance() {
                return;
            }
        }
    }

    fn message(&mut self, source: &Block, scope: &Scope) {
        let written = source.blocks.iter().flat_map(|block| {
            if block.kind == "dynamic" {
                &block.blocks[..]
            } else {
                std::slice::from_ref(block)
            }
        });
        let blocks: Vec<&Block> = written.collect();
        let mut evaluator = Evaluator::new(self.context);
        loop {
            let (mut parts, mut start) = (Vec::new(), None);
            for block in &blocks {
                let mut setting = |name| block.get(name).map(|expr| evaluator.value(expr, scope));
                let Some(content) = setting("content") else {
                    continue;
                };
                start.get_or_insert(content.span.clone());
                // A part whose type or merge setting is not known is left out.
                let [Some(declared), Some(merge_type)] =
                    ["content_type", "merge_type"].map(|name| {
                        setting(name).map_or(Some(None), |value| value.known_text().map(Some))
                    })
                else {
                    continue;
                };
                parts.push(SitePart {
                    text: text::finished(&content.text()),
                    declared,
                    merge_type,
                });
            }
            let Some(start) = start else { return };
            // Parts that a loop makes may never meet.
            let is_guess = evaluator.choices.any_made()
                || source.blocks.iter().any(|block| block.kind == "dynamic");
            self.sites.push(Site {
                is_guess,
                ..Site::new(Host::Terraform, &start, parts)
            });
            if !evaluator.choices.advance() {
                return;
            }
        }
    }
}

fn site(value: &Value, attribute: &Attribute, evaluator: &mut Evaluator) -> Option<Site> {
    let (mut plain, mut base64, mut is_gzip) = (value, 0, false);
    while let Data::Base64(inner) | Data::Gzip(inner) = &plain.data {
        if matches!(plain.data, Data::Gzip(_)) {
            is_gzip = true
        } else {
            base64 += 1
        }
        plain = inner;
    }
    if plain.is_hollow() || matches!(plain.data, Data::Bool(_) | Data::Number(_)) {
        return None;
    }
    let is_guess = evaluator.choices.any_made();
    let text = plain.text();
    let is_plain_text = matches!(plain.data, Data::Message)
        || matches!(text.first_line().bytes(), [b'#' | b'<' | b'{', ..]);
    let report = &mut evaluator.context.problems;
    let mistake = match attribute.wants {
        _ if is_guess || attribute.provider.is_none() => None,
        Wants::Base64 if base64 == 0 && is_plain_text => Some((
            "this argument takes only base64, and this is plain text",
            "put it in `base64encode(…)`",
            Severity::Error,
        )),
        Wants::Text if base64 > 0 => Some((
            "this argument takes text, and nothing undoes base64 on the way to the guest",
            "give it the plain text",
            Severity::Error,
        )),
        Wants::NoGzip if is_gzip => Some((
            "this argument is not meant for gzip",
            "use `user_data_base64`",
            Severity::Warning,
        )),
        _ if base64 > 1 => Some((
            "this is base64 twice over, and most guests do not undo the second layer",
            "remove one `base64encode`",
            Severity::Warning,
        )),
        _ => None,
    };
    if let Some((message, help, severity)) = mistake {
        report
            .add(&rules::HOST_ENCODING, &value.span, message, help)
            .severity(severity);
    }
    match &plain.data {
        Data::Message => return None,
        Data::Missing(path) if !is_guess => drop(report.add(
            &rules::HOST_FILE,
            &value.span,
            format!("{} is not there, so the plan fails", quote(path)),
            "correct the path, or make the file before the plan",
        )),
        _ => {}
    }
    let site = Site::of_text(Host::Terraform, &value.span, Some(text::finished(&text)));
    let site = Site {
        is_guess,
        is_unfilled_file: matches!(text.origin, Origin::Input(_)),
        may_be_foreign: attribute.provider.is_none(),
        ..site
    };
    // The size of gzip is not known without making it.
    Some(match attribute.provider {
        Some(name) if !is_gzip => site.on(name),
        _ => site,
    })
}
