//! The `files` and `parts` of a query to `userdata terraform`, as our own module makes it.

use super::block::{Block, Expr};
use super::evaluate::{Evaluator, Scope};
use super::value::Value;
use crate::agent::cloud_config::mergers;
use crate::discover::site::{Host, Site, SitePart};
use crate::syntax::codec::text::contains;
use crate::syntax::doc::{Node, json};

/// `None` unless an `external` data source calls us.
pub fn query(source: &Block) -> Option<&Expr> {
    let (program, query) = (source.get("program")?.span(), source.get("query")?);
    let has_fragments = ["files", "parts"]
        .iter()
        .any(|key| contains(query.span().bytes(), key));
    (contains(program.bytes(), "\"terraform\"]") && has_fragments).then_some(query)
}

pub fn site(query: &Expr, scope: &Scope, evaluator: &mut Evaluator) -> Option<Site> {
    let value = evaluator.value(query, scope);
    let member =
        |name: &str| Some(&value.members()?.get(name)?.1).filter(|member| !member.is_null());
    let has_variables = member("vars").is_some_and(|object| object.text().bytes() != b"{}");
    let mut parts = Vec::new();
    for name in ["files", "parts"] {
        let Some(list) = member(name) else {
            continue;
        };
        let Ok(list) = json::parse(&list.text()) else {
            // Inside the module, they wait for a caller.
            parts.extend(scope.is_called().then(|| SitePart::unknown(&list.span)));
            continue;
        };
        for item in list.items() {
            let part = if name == "files" {
                file(item, has_variables, evaluator)
            } else {
                inline(item)
            };
            parts.push(part.unwrap_or_else(|| SitePart::unknown(&item.span)));
        }
    }
    // The files from disk are not read here, and the other parts may rely on them.
    let from_disk = member("file").filter(|list| list.text().bytes() != b"[]" && !parts.is_empty());
    parts.extend(from_disk.map(|list| SitePart::unknown(&list.span)));
    if member("merge")
        .map(Value::to_bool)
        .is_some_and(|merges| merges != Ok(false))
    {
        parts
            .iter_mut()
            .for_each(|part| part.merge_type = Some(mergers::APPENDING_LAST_STRING.into()));
    }
    let first = parts.first()?.span.clone();
    Some(Site::new(Host::Terraform, &first, parts).passed_on())
}

/// One that the query may fill in is left to the search, which checks it as a template.
fn file(path: &Node, has_variables: bool, evaluator: &mut Evaluator) -> Option<SitePart> {
    let (resolved, text) = evaluator.context.open(path.as_str()?)?;
    if has_variables && (contains(text.bytes(), "${") || contains(text.bytes(), "%{")) {
        return None;
    }
    evaluator.traces.opened.push(resolved);
    Some(text.plain()?.into())
}

fn inline(part: &Node) -> Option<SitePart> {
    Some(SitePart {
        declared: part.str_at("content_type").map(Into::into),
        ..part.get("content")?.content()?.with_missing_lines().into()
    })
}
