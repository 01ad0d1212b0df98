//! `#cloud-config-jsonp`: an RFC 6902 patch on the config merged so far.

use super::merge::Clash;
use super::merge_target::{Member, MergeTarget};
use crate::diagnostic::wording::quote;
use crate::source::Span;
use crate::source::limits::{Budget, NESTING};
use crate::syntax::doc::{Entry, Node};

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

/// If one operation fails, none applies. Copies of copies double a config with each operation, so what they add is
/// taken from `budget`, like an alias. The clashes are the keys that an `add` has replaced.
pub fn apply(
    config: &mut MergeTarget,
    patch: &Node,
    budget: &mut Budget,
) -> Result<Vec<Clash>, Failure> {
    check(patch)?;
    let mut patching = Patching {
        root: config,
        budget,
        done: Vec::new(),
        clashes: Vec::new(),
    };
    for operation in patch.items() {
        if let Err(reason) = patching.apply(operation) {
            patching.undo();
            return Err((operation.span.clone(), reason));
        }
    }
    Ok(patching.clashes)
}

struct Patching<'a> {
    root: &'a mut MergeTarget,
    budget: &'a mut Budget,
    done: Vec<Change>,
    clashes: Vec<Clash>,
}

/// Each has the pointer that it was made at.
enum Change {
    Added(String),
    Removed(String, Member),
}

impl Patching<'_> {
    fn apply(&mut self, operation: &Node) -> Result<(), String> {
        let [name, path, from] =
            ["op", "path", "from"].map(|key| operation.str_at(key).unwrap_or_default());
        let given = operation.get("value").unwrap_or(operation);
        let value = match name {
            "remove" => return self.remove(path),
            "test" if find(self.root, path).is_some_and(|found| found.same(given)) => return Ok(()),
            "test" => return Err(format!("the test of {} fails", quote(path))),
            "move" | "copy" => find(self.root, from).ok_or_else(|| absent(from))?.to_node(),
            _ => given.clone(),
        };
        if !fits(
            &value,
            NESTING.saturating_sub(path.matches('/').count()),
            self.budget,
        ) {
            return Err("the value is too large or too deep to follow".into());
        }
        match name {
            "replace" if !path.is_empty() => self.remove(path)?,
            "move" => self.remove(from)?,
            _ => {}
        }
        self.add(path, &value, operation.span_of("path"))
    }

    fn remove(&mut self, pointer: &str) -> Result<(), String> {
        let taken = take(self.root, pointer).ok_or_else(|| absent(pointer))?;
        self.done.push(Change::Removed(pointer.into(), taken));
        Ok(())
    }

    fn add(&mut self, pointer: &str, value: &Node, key_span: &Span) -> Result<(), String> {
        let (parent, step) = pointer.rsplit_once('/').unwrap_or_default();
        let pointer = match find(self.root, parent).and_then(MergeTarget::items) {
            Some(items) if step == "-" => format!("{parent}/{}", items.len()),
            _ => pointer.to_owned(),
        };
        let key = Node::string(key_span, &unescape(step));
        let member = Member {
            key: key.clone(),
            value: value.into(),
        };
        let change = match put(self.root, &pointer, member).ok_or_else(|| absent(parent))? {
            Some(replaced) => {
                self.clashes.push(Clash {
                    earlier: Entry {
                        key: replaced.key.clone(),
                        value: replaced.value.to_node(),
                    },
                    later: Entry {
                        key,
                        value: value.clone(),
                    },
                    later_won: true,
                });
                Change::Removed(pointer, replaced)
            }
            None => Change::Added(pointer),
        };
        self.done.push(change);
        Ok(())
    }

    fn undo(self) {
        for change in self.done.into_iter().rev() {
            match change {
                Change::Added(pointer) => drop(take(self.root, &pointer)),
                Change::Removed(pointer, member) => drop(put(self.root, &pointer, member)),
            }
        }
    }
}

fn absent(pointer: &str) -> String {
    format!(
        "{} does not exist in the config merged so far",
        quote(pointer)
    )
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

fn key(parent: &MergeTarget, step: &str) -> Node {
    Node::string(&parent.first().span, &unescape(step))
}

fn find<'a>(root: &'a mut MergeTarget, pointer: &str) -> Option<&'a mut MergeTarget> {
    pointer.split('/').skip(1).try_fold(root, |parent, step| {
        if parent.first().is_list() {
            return parent.items()?.get_mut(step.parse().ok()?);
        }
        let key = key(parent, step).identity();
        Some(&mut parent.members()?.get_mut(&key)?.value)
    })
}

fn take(root: &mut MergeTarget, pointer: &str) -> Option<Member> {
    let (parent, step) = pointer.rsplit_once('/')?;
    let parent = find(root, parent)?;
    let key = key(parent, step);
    match parent.items() {
        Some(items) => Some(Member {
            key,
            value: items.remove(step.parse().ok()?)?,
        }),
        None => parent.members()?.swap_remove(&key.identity()),
    }
}

/// Gives what it replaced, if anything; `None` if there is no such place.
fn put(root: &mut MergeTarget, pointer: &str, member: Member) -> Option<Option<Member>> {
    let Some((parent, step)) = pointer.rsplit_once('/') else {
        return Some(Some(Member {
            value: std::mem::replace(root, member.value),
            ..member
        }));
    };
    let parent = find(root, parent)?;
    let Some(items) = parent.items() else {
        return Some(parent.members()?.insert(member.key.identity(), member));
    };
    let index = step.parse().ok().filter(|&index| index <= items.len())?;
    items.insert(index, member.value);
    Some(None)
}
