//! `#cloud-config-jsonp`: an RFC 6902 patch on the config merged so far.

use crate::doc::{Entry, Node};
use crate::limits::{Budget, NESTING};
use crate::source::Span;
use crate::wording::quote;

/// The operation that failed, and why.
pub type Failure = (Span, String);

/// Checks what needs no config to check.
pub fn check(patch: &Node) -> Result<(), Failure> {
    if !patch.is_list() {
        return Err((
            patch.span.clone(),
            "a JSON patch is a list of operations".into(),
        ));
    }
    for operation in patch.items() {
        let fail = |reason: String| Err((operation.span.clone(), reason));
        let needs: &[&str] = match operation.str_at("op") {
            Some("add" | "replace" | "test") => &["path", "value"],
            Some("move" | "copy") => &["path", "from"],
            Some("remove") => &["path"],
            _ => return fail("`op` must be add, remove, replace, move, copy or test".into()),
        };
        for key in needs {
            match operation.get(key) {
                None => return fail(format!("this operation needs `{key}`")),
                Some(pointer)
                    if *key != "value"
                        && !pointer
                            .as_str()
                            .is_some_and(|p| p.is_empty() || p.starts_with('/')) =>
                {
                    return fail(format!("`{key}` must start with `/`"));
                }
                Some(_) => {}
            }
        }
    }
    Ok(())
}

/// The patched config. If one operation fails, none applies. Copies of copies double a config with each
/// operation, so what they add is taken from `budget`, like an alias.
pub fn apply(config: &Node, patch: &Node, budget: &mut Budget) -> Result<Node, Failure> {
    check(patch)?;
    let mut patched = config.clone();
    for operation in patch.items() {
        apply_one(&mut patched, operation, budget)
            .map_err(|reason| (operation.span.clone(), reason))?;
    }
    Ok(patched)
}

fn apply_one(root: &mut Node, operation: &Node, budget: &mut Budget) -> Result<(), String> {
    let (path, from) = (
        operation.str_at("path").unwrap_or_default(),
        operation.str_at("from").unwrap_or_default(),
    );
    let absent = |pointer: &str| {
        format!(
            "{} does not exist in the config merged so far",
            quote(pointer)
        )
    };
    let given = operation.get("value").unwrap_or(operation).clone();
    let value = match operation.str_at("op").unwrap_or_default() {
        "remove" => return remove(root, path).map(drop).ok_or_else(|| absent(path)),
        "test" if find(root, path).is_some_and(|found| found.same(&given)) => return Ok(()),
        "test" => return Err(format!("the test of {} fails", quote(path))),
        "replace" if !path.is_empty() => remove(root, path)
            .map(|_| given)
            .ok_or_else(|| absent(path))?,
        "move" => remove(root, from).ok_or_else(|| absent(from))?,
        "copy" => find(root, from).ok_or_else(|| absent(from))?.clone(),
        _ => given,
    };

    if !fits(
        &value,
        NESTING.saturating_sub(path.matches('/').count()),
        budget,
    ) {
        return Err("the value is too large or too deep to follow".into());
    }
    add(root, path, value, operation.span_of("path"))
        .ok_or_else(|| absent(path.rsplit_once('/').unwrap_or_default().0))
}

fn fits(node: &Node, depth: usize, budget: &mut Budget) -> bool {
    let is_paid = budget
        .spend_alias_nodes(1)
        .and_then(|()| budget.spend_bytes(node.label().len()))
        .is_ok();
    let mut children = node
        .items()
        .iter()
        .chain(node.entries().iter().map(|entry| &entry.value));
    depth > 0 && is_paid && children.all(|child| fits(child, depth - 1, budget))
}

fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn find<'a>(root: &'a mut Node, pointer: &str) -> Option<&'a mut Node> {
    pointer.split('/').skip(1).try_fold(root, |node, step| {
        if node.is_list() {
            node.items_mut()?.get_mut(step.parse::<usize>().ok()?)
        } else {
            node.get_mut(&unescape(step))
        }
    })
}

fn remove(root: &mut Node, pointer: &str) -> Option<Node> {
    let (parent, step) = pointer.rsplit_once('/')?;
    let parent = find(root, parent)?;
    if let Some(items) = parent.items_mut() {
        return step
            .parse()
            .ok()
            .filter(|&index: &usize| index < items.len())
            .map(|index| items.remove(index));
    }
    let index = parent
        .entries()
        .iter()
        .position(|entry| entry.name() == unescape(step))?;
    Some(parent.entries_mut()?.remove(index).value)
}

fn add(root: &mut Node, pointer: &str, value: Node, key_span: &Span) -> Option<()> {
    let Some((parent, step)) = pointer.rsplit_once('/') else {
        *root = value;
        return Some(());
    };
    let parent = find(root, parent)?;
    if let Some(items) = parent.items_mut() {
        let index = if step == "-" {
            items.len()
        } else {
            step.parse().ok().filter(|&index| index <= items.len())?
        };
        items.insert(index, value);
    } else {
        let entries = parent.entries_mut()?;
        entries.retain(|entry| entry.name() != unescape(step));
        entries.push(Entry {
            key: Node::string(key_span, &unescape(step)),
            value,
        });
    }
    Some(())
}
