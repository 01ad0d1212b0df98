//! Goes through the blocks of a module, and gives a site for each argument that holds user-data.

use std::rc::Rc;

use hcl_edit::expr::{Expression, ObjectKey};

use super::block::{Block, Expr};
use super::evaluate::dormant::{self, Awakening};
use super::evaluate::{Evaluator, Instance, Scope, Unfollowed, message};
use super::memo::{Reporting, Traces};
use super::modules::Modules;
use super::value::{Data, Value};
use super::{argument, image, own_module};
use crate::boot::Guests;
use crate::diagnostic::Report;
use crate::discover::attributes::{self, USER_DATA_NAMES};
use crate::discover::context::Context;
use crate::discover::gathered::Gathered;
use crate::discover::site::{Host, Site, SitePart};
use crate::discover::{guests, signs};
use crate::source::Span;
use crate::source::limits::Limit;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::{Entry, Node};

/// A file that has none of these is not parsed.
const MARKS: &[&str] = &[
    "customData",
    "userData",
    "guestinfo.",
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
    "//samples/terraform/module",
];
/// Arguments that hold a map, with user-data under one of its keys.
const MAPS: [&str; 4] = ["metadata", "node_metadata", "extra_config", "config"];
/// Arguments of any text, such as a file's or an output's. They count when they hold a cloud-config.
const ANY_TEXT: [&str; 3] = ["content", "data", "value"];

/// The argument of `kubectl_manifest`.
const MANIFEST: &str = "yaml_body";
/// What each block of a called module costs of the budget, for the checks of its user-data.
const BLOCK_STEPS: usize = 20;

const OVER_BUDGET: &str = "its file is over the limit of 1,000,000 steps or 64 MiB of text";
const TOO_DEEP: &str =
    "its value refers to itself, or is nested deeper than the limit of 96 levels";
const TOO_MANY_CALLS: &str = "its module is behind more than the limit of four calls";
const TOO_MUCH_DORMANT: &str = "its values turn off more arms than could be read";

const TURNED_OFF: &str =
    "its module's own values turn it off, so it is checked only where a caller turns it on";
const UNREAD_OVERRIDE: &str = "an override file of its module could not be read";

pub fn mentions_user_data(text: &[u8]) -> bool {
    MARKS.iter().any(|mark| contains(text, mark))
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
        names.any(|name| {
            takes_user_data(name)
                || takes_any_text(name)
                || matches!(name.as_str(), "snippets" | "query")
        }) || block
            .attributes
            .values()
            .any(|expr| mentions_user_data(expr.span().bytes()))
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

pub struct Search<'a, 'b> {
    context: &'a mut Context<'b>,
    modules: &'a Modules,
    file: Rc<Reporting>,
    /// Whether the root module's block that is being searched has a `count` of 0.
    is_turned_off: bool,
    pub sites: Vec<Site>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>, modules: &'a Modules) -> Self {
        Self {
            context,
            modules,
            file: Rc::default(),
            is_turned_off: false,
            sites: Vec::new(),
        }
    }

    pub fn block(&mut self, block: &Block, scope: &Scope) {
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
            ("data" | "resource", "template_file") => self.template_file(block, scope),
            ("data", "ct_config") => self.butane(block, scope),
            ("data", "external") => self.own_module(block, scope),
            ("resource", kind) => self.arguments(kind, block, scope),
            ("output", _) if !scope.is_called() => self.arguments("", block, scope),
            ("module", _) => self.call(block, scope),
            _ => {}
        }
        if self.sites.len() == first {
            return;
        }
        let settings = self.seed_files(block, scope);
        let guests = self.guests(block, scope);
        for site in &mut self.sites[first..] {
            if site.guests.image.is_none() {
                (site.guests.image, site.guests.is_own_build) = (guests.image, guests.is_own_build);
            }
            if site.guests.launch == Default::default() {
                site.guests.launch = guests.launch;
            }
            site.owner = format!("{}.{}/{}", block.label(0), block.label(1), site.owner);
            site.settings.extend_from_slice(&settings);
        }
    }

    /// A data source is for the guests of the resources that use it.
    fn guests(&mut self, block: &Block, scope: &Scope) -> Guests {
        let mut evaluator = Evaluator::new(self.context, self.modules);
        let (Some(instance), true) = (scope.instance, block.label(0).ends_with("_config")) else {
            return match block.kind.as_str() {
                "resource" => image::of_resource(block, scope, &mut evaluator),
                _ => Guests::default(),
            };
        };
        let blocks = instance.module.users(may_use_user_data);
        if evaluator
            .context
            .budget
            .spend_values(blocks.len() / BLOCK_STEPS)
            .is_err()
        {
            return Guests::default();
        }
        let address = format!("{}.{}", block.label(0), block.label(1));
        let users = blocks.iter().filter(|user| user.refers_to(&address));
        guests::in_common(
            users.map(|user| image::of_resource(user, &scope.inside(user), &mut evaluator)),
        )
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
        let (mut has_dormant_text, mut unread_file) = (false, None);
        loop {
            gathered.add(find(&mut evaluator), &evaluator.choices);
            let traces = std::mem::take(&mut evaluator.traces);
            if evaluator.context.budget.is_spent() {
                return self.sites.push(unchecked(span, OVER_BUDGET));
            }
            has_dormant_text |= traces.has_dormant_text;
            unread_file = unread_file.or(traces.unread_file);
            traces.report(&self.file, evaluator.context);
            if !evaluator.advance() {
                break;
            }
        }
        let choices = std::mem::take(&mut evaluator.choices);
        if has_dormant_text && !gathered.is_empty() {
            add_dormant(&mut gathered, &mut evaluator, find);
        }
        let mut sites = gathered.finish(&choices);
        let too_deep = evaluator.was_too_deep().then_some(TOO_DEEP);
        if sites.is_empty() {
            sites.extend(too_deep.map(|reason| unchecked(span, reason)));
        }
        let reason = too_deep.or(unread_file);
        for site in &mut sites {
            if !site.parts().any(SitePart::has_known_start) {
                site.unread = reason.or(site.unread);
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
            _ if contains(source.span().bytes(), "//samples/terraform/module") => {
                "its module is not on disk"
            }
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
            if USER_DATA_NAMES.contains(&name.as_str())
                || (kind.is_empty() && attributes::ends_like_user_data(name))
            {
                let first = self.sites.len();
                self.argument(kind, name, expr, scope);
                if self.sites.len() == first && !scope.is_called() && chooses_a_text(expr) {
                    self.sites.push(unchecked(&expr.span(), TURNED_OFF));
                }
            } else if MAPS.contains(&name.as_str()) || has_user_data_key(expr) {
                self.inside(kind, expr, scope);
            } else if name == MANIFEST {
                self.manifest(expr, scope);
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
            if value.members().is_some() {
                return held_by(kind, &value, evaluator);
            }
            let values = value.items().unwrap_or(std::slice::from_ref(&value));
            let site = |value| argument::site(value, &attributes::find(kind, name), evaluator);
            values.iter().filter_map(site).collect()
        });
    }

    /// User-data under one of its usual names, at any depth of a value.
    pub fn inside(&mut self, kind: &str, expr: &Expr, scope: &Scope) {
        let first = self.sites.len();
        self.in_each_variant(&expr.span(), scope, |evaluator| {
            let value = evaluator.value(expr, scope);
            held_by(kind, &value, evaluator)
        });
        // The rest of a `merge` may not be known, while this member is written out.
        if self.sites.len() == first
            && let Expr::Native(source, expression) = expr
        {
            for (name, value) in written_members(expression) {
                self.argument(
                    kind,
                    name,
                    &Expr::Native(source.clone(), Rc::new(value.clone())),
                    scope,
                );
            }
        }
    }

    fn own_module(&mut self, source: &Block, scope: &Scope) {
        if let Some(query) = own_module::query(source) {
            self.in_each_variant(&query.span(), scope, |evaluator| {
                Vec::from_iter(own_module::site(query, scope, evaluator))
            });
        }
    }

    fn manifest(&mut self, expr: &Expr, scope: &Scope) {
        let text = Evaluator::new(self.context, self.modules)
            .value(expr, scope)
            .text();
        if signs::has_user_data_key(text.bytes()) {
            self.context.nested.push(text.with_missing_lines());
        }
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

    /// Terraform renders it whether or not we can follow the result to a guest, so the mistakes in user-data count.
    fn template_file(&mut self, source: &Block, scope: &Scope) {
        let Some(template) = source
            .get("template")
            .filter(|template| mentions_user_data(template.span().bytes()))
        else {
            return;
        };
        let mut evaluator = Evaluator::new(self.context, self.modules);
        if evaluator
            .exported(source, "rendered", &template.span(), scope)
            .is_ok()
            && !evaluator.choices.any_made()
        {
            // The file is still checked by itself, if no argument brings it in.
            evaluator.traces.report_only_secrets(evaluator.context);
            evaluator.context.problems.append(evaluator.traces.problems);
        }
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
            Vec::from_iter(first.map(|span| Site::new(Host::Terraform, &span, parts).wrapped()))
        });
    }
}

fn add_dormant(
    gathered: &mut Gathered,
    evaluator: &mut Evaluator,
    mut find: impl FnMut(&mut Evaluator) -> Vec<Site>,
) {
    // What is wrong with the host under these arms is no mistake.
    let problems = std::mem::take(&mut evaluator.context.problems);
    let assembled = evaluator.context.assembled.len();
    evaluator.awakening = Some(Awakening::default());
    for round in 1..=dormant::MOST_ROUNDS {
        evaluator.advance();
        gathered.add_dormant(find(evaluator));
        std::mem::take(&mut evaluator.traces).report_only_secrets(evaluator.context);
        let awakening = evaluator.awakening.get_or_insert_default();
        if !awakening.has_arms_left() {
            break;
        }
        awakening.next_round();
        if round == dormant::MOST_ROUNDS {
            gathered.mark_unread(TOO_MUCH_DORMANT);
        }
    }
    evaluator.context.problems = problems;
    evaluator.context.assembled.truncate(assembled);
}

fn held_by(kind: &str, value: &Value, evaluator: &mut Evaluator) -> Vec<Site> {
    let mut sites = Vec::new();
    for item in value.items().unwrap_or_default() {
        sites.extend(held_by(kind, item, evaluator));
    }
    let Data::Map(members, _) = &value.data else {
        return sites;
    };
    for (name, (_, member)) in members.iter() {
        if evaluator.context.budget.spend_values(1).is_err() {
            break;
        }
        let is_user_data =
            USER_DATA_NAMES.contains(&name.as_str()) || attributes::ends_like_user_data(name);
        if member.count() > 0 || !is_user_data {
            sites.extend(held_by(kind, member, evaluator));
            continue;
        }
        if !evaluator.choices.any_made() {
            argument::check_encoding_key(
                name,
                member,
                members,
                kind,
                &mut evaluator.context.problems,
            );
        }
        sites.extend(argument::site(
            member,
            &attributes::find(kind, name),
            evaluator,
        ));
    }
    sites
}

/// As `var.is_wanted ? file("boot.sh") : null` does.
fn chooses_a_text(expr: &Expr) -> bool {
    let is_choice = matches!(expr, Expr::Native(_, expression) if expression.is_conditional());
    is_choice
        && ["file(", "filebase64(", "<<"]
            .iter()
            .any(|sign| contains(expr.span().bytes(), sign))
}

fn has_user_data_key(expr: &Expr) -> bool {
    matches!(expr, Expr::Native(_, expression) if !written_members(expression).is_empty())
}

/// The members of the objects in an expression that have one of the usual names.
fn written_members(expression: &Expression) -> Vec<(&str, &Expression)> {
    match expression {
        Expression::Parenthesis(inner) => written_members(inner.inner()),
        Expression::Array(items) => items.iter().flat_map(written_members).collect(),
        // The variables of a template are no user-data, whatever their names.
        Expression::FuncCall(call) if !call.name.name.as_str().starts_with("template") => {
            call.args.iter().flat_map(written_members).collect()
        }
        Expression::Object(object) => {
            let mut found = Vec::new();
            for (key, value) in object.iter() {
                let name = match key {
                    ObjectKey::Ident(name) => name.as_str(),
                    ObjectKey::Expression(key) => key.as_str().unwrap_or_default(),
                };
                if USER_DATA_NAMES.contains(&name) && !value.expr().is_object() {
                    found.push((name, value.expr()));
                } else {
                    found.extend(written_members(value.expr()));
                }
            }
            found
        }
        _ => Vec::new(),
    }
}
