//! What `terraform show -json` prints of a plan or of state.

use super::attributes::{self, USER_DATA_NAMES};
use super::context::Context;
use super::site::{Host, Site};
use crate::source::Span;
use crate::syntax::doc::Node;

const ROOTS: [&str; 2] = ["planned_values.root_module", "values.root_module"];

pub fn is_plan_or_state(root: &Node) -> bool {
    root.get("format_version").is_some() && root.get("terraform_version").is_some()
}

pub fn sites(root: &Node, context: &mut Context) -> Vec<Site> {
    let mut found = Vec::new();
    if let Some(module) = ROOTS.iter().find_map(|path| root.at(path)) {
        in_module(module, context, &mut found);
    }
    found
}

fn in_module(module: &Node, context: &mut Context, found: &mut Vec<Site>) {
    let managed = module
        .items_at("resources")
        .iter()
        .filter(|resource| resource.str_at("mode") != Some("data"));
    for resource in managed {
        if let Some(values) = resource.get("values") {
            if let Some(marks) = resource.get("sensitive_values") {
                add_marked(values, marks, &mut context.sensitive);
            }
            let mut sites = Vec::new();
            in_values(
                resource.str_at("type").unwrap_or_default(),
                values,
                &mut sites,
            );
            let address = resource.str_at("address").unwrap_or_default();
            found.extend(sites.into_iter().map(|site| site.of(address)));
        }
    }
    module
        .items_at("child_modules")
        .iter()
        .for_each(|child| in_module(child, context, found));
}

fn in_values(kind: &str, node: &Node, found: &mut Vec<Site>) {
    for entry in node
        .entries()
        .iter()
        .filter(|entry| !entry.name().starts_with("tags"))
    {
        if USER_DATA_NAMES.contains(&entry.name())
            && entry.value.as_str().is_some_and(|text| !text.is_empty())
            && let Some(text) = entry.value.content()
        {
            let attribute = attributes::find(kind, entry.name());
            found.push(Site::of_argument(
                Host::TerraformJson,
                &entry.value.span,
                text,
                &attribute,
            ));
        }
        in_values(kind, &entry.value, found);
    }
    node.items()
        .iter()
        .for_each(|item| in_values(kind, item, found));
}

/// `marks` has the shape of `value`, and `true` in it stands for everything below.
fn add_marked(value: &Node, marks: &Node, found: &mut Vec<Span>) {
    if marks.as_bool() == Some(true) {
        return add_texts(value, found);
    }
    for entry in value.entries() {
        if let Some(marks) = marks.get(entry.name()) {
            add_marked(&entry.value, marks, found);
        }
    }
    for (item, marks) in value.items().iter().zip(marks.items()) {
        add_marked(item, marks, found);
    }
}

pub fn add_texts(value: &Node, found: &mut Vec<Span>) {
    found.extend(value.as_str().and(value.content()).map(|text| text.whole()));
    value.children().for_each(|child| add_texts(child, found));
}
