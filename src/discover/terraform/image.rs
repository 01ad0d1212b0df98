//! The image that a resource boots, as far as its own arguments and the data sources behind them say.

use super::block::{Block, Expr};
use super::evaluate::{Evaluator, Instance, Scope};
use super::value::Value;
use crate::boot::Guests;
use crate::discover::guests;

const ARGUMENTS: [&str; 11] = [
    "ami",
    "image",
    "image_id",
    "image_name",
    "source_image",
    "source_id",
    "template",
    "base_volume_id",
    "publisher",
    "offer",
    "ami_type",
];
/// A reference is followed through this many locals and calls.
const MOST_STEPS: usize = 6;

pub fn of_resource(resource: &Block, scope: &Scope, evaluator: &mut Evaluator) -> Guests {
    if resource.label(0).contains("_windows_") {
        return guests::of_image("windows");
    }
    let mut references = Vec::new();
    add_references(resource, scope, evaluator, &mut references);
    let guests = guests::of_image(&references.join(" "));
    if !resource.label(0).starts_with("aws_") {
        return guests;
    }
    // What is set and not known is taken to ask for nothing.
    let mut text = |expr: &Expr| {
        evaluator
            .aside(|this| this.value(expr, scope))
            .0
            .known_text()
            .unwrap_or_default()
    };
    let options = resource
        .blocks
        .iter()
        .find(|block| block.kind == "metadata_options" || block.label(0) == "metadata_options");
    let tokens = options.map(|options| {
        options
            .get("http_tokens")
            .map(&mut text)
            .unwrap_or_default()
    });
    guests::on_ec2(
        guests,
        resource.get("instance_type").map(text).as_deref(),
        tokens.as_deref(),
    )
}

fn add_references(
    block: &Block,
    scope: &Scope,
    evaluator: &mut Evaluator,
    references: &mut Vec<String>,
) {
    for expr in ARGUMENTS.iter().filter_map(|name| block.get(name)) {
        references.extend(reference(expr, scope, evaluator, MOST_STEPS));
    }
    for inner in &block.blocks {
        add_references(inner, scope, evaluator, references);
    }
}

fn reference(
    expr: &Expr,
    scope: &Scope,
    evaluator: &mut Evaluator,
    steps: usize,
) -> Option<String> {
    let (value, _) = evaluator.aside(|this| this.value(expr, scope));
    if let Some(name) = value.known_text() {
        return Some(name);
    }
    let (written, instance) = (expr.span().text().into_owned(), scope.instance?);
    // Before 0.12, a reference stood in a string.
    let path = written.trim_start_matches("\"${").trim_end_matches("}\"");
    if steps == 0 || path.contains([' ', '(', '?']) {
        return None;
    }
    let own = &Scope::of(instance);
    match Vec::from_iter(path.split(['.', '[']))[..] {
        ["local", name] => reference(instance.module.local(name)?, own, evaluator, steps - 1),
        ["var", name] => {
            let (call, outer) = instance.caller?;
            reference(call.get(name)?, outer, evaluator, steps - 1)
        }
        ["data", kind, name, ..] => Some(of_data_source(
            instance.module.find("data", &[kind, name])?,
            instance,
            evaluator,
        )),
        _ => None,
    }
}

/// Its filters for a name. A word that no vendor uses stands for an owner or a value that is not a vendor's.
fn of_data_source(source: &Block, instance: &Instance, evaluator: &mut Evaluator) -> String {
    let scope = &Scope::of(instance);
    let mut texts = |expr: Option<&Expr>| {
        let value = expr.map(|expr| evaluator.aside(|this| this.value(expr, scope)).0);
        let members = value
            .iter()
            .flat_map(|value| value.items().unwrap_or(std::slice::from_ref(value)));
        Vec::from_iter(members.map(|member: &Value| member.text().whole().text().into_owned()))
            .join(" ")
    };
    let mut words = Vec::from_iter(
        ["name", "name_regex", "family", "slug", "operating_system"]
            .map(|name| texts(source.get(name))),
    );
    for filter in &source.blocks {
        if matches!(texts(filter.get("name")).as_str(), "name" | "description") {
            words.push(texts(filter.get("values")));
        }
    }
    if texts(source.get("owners")).contains("self") {
        words.push("self".into());
    }
    words.join(" ")
}
