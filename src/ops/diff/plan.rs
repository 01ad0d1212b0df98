//! The user-data changes in what `terraform show -json` prints.

use std::collections::BTreeSet;

use crate::discover::USER_DATA_NAMES;
use crate::source::{Source, Src};
use crate::syntax::doc::Node;

/// These resources keep it in a map, which may be unknown as a whole.
const IN_MAPS: [(&str, [&str; 2]); 2] = [
    ("google_compute_instance", ["metadata", "user-data"]),
    ("oci_core_instance", ["metadata", "user_data"]),
];

type Path<'a> = Vec<Step<'a>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step<'a> {
    Key(&'a str),
    Block(usize),
}

pub enum Side {
    Absent,
    Unknown,
    /// State keeps only a SHA-1 of it.
    Hash,
    Known(Src),
}

pub struct Argument {
    pub address: String,
    pub name: String,
    /// `create`, `update`, `replace` or `delete`.
    pub action: &'static str,
    /// This argument is among the reasons for the replacement.
    pub forces_replacement: bool,
    /// Terraform marks its value as sensitive, before or after.
    pub is_sensitive: bool,
    pub old: Side,
    pub new: Side,
}

pub fn arguments(plan: &Node) -> Result<Vec<Argument>, &'static str> {
    if plan.get("format_version").is_none()
        || (plan.get("planned_values").is_none() && plan.get("resource_changes").is_none())
    {
        return Err(
            "this is not a plan; make one with `terraform plan -out=plan && terraform show -json plan`",
        );
    }
    let managed = plan
        .items_at("resource_changes")
        .iter()
        .filter(|resource| resource.str_at("mode") != Some("data"));
    Ok(managed
        .flat_map(|node| Resource(node).changed_arguments())
        .collect())
}

struct Resource<'a>(&'a Node);

impl<'a> Resource<'a> {
    fn action(&self) -> Option<&'static str> {
        let actions: Vec<&str> = self
            .0
            .items_at("change.actions")
            .iter()
            .filter_map(Node::as_str)
            .collect();
        match actions[..] {
            ["create"] => Some("create"),
            ["update"] => Some("update"),
            ["delete"] => Some("delete"),
            [_, _] => Some("replace"),
            _ => None,
        }
    }

    fn kind(&self) -> &str {
        self.0.str_at("type").unwrap_or_default()
    }

    fn paths(&self) -> BTreeSet<Path<'a>> {
        let known = IN_MAPS
            .iter()
            .filter(|(kind, _)| self.kind().starts_with(kind));
        let mut paths = known
            .map(|(_, keys)| keys.map(Step::Key).to_vec())
            .collect();
        for side in ["change.before", "change.after", "change.after_unknown"]
            .iter()
            .filter_map(|side| self.0.at(side))
        {
            collect_paths(side, &mut Vec::new(), &mut paths);
        }
        paths
    }

    fn at(&self, side: &str, path: &[Step]) -> Option<&'a Node> {
        // `true` in `after_unknown` stands for everything below it.
        path.iter()
            .try_fold(self.0.at(side)?, |node, step| match *step {
                _ if node.as_bool() == Some(true) => Some(node),
                Step::Block(index) => node.items().get(index),
                Step::Key(key) => node.get(key),
            })
    }

    fn text(&self, side: &str, path: &[Step]) -> Option<&'a str> {
        self.at(side, path)?
            .as_str()
            .filter(|text| !text.is_empty())
    }

    fn changed_arguments(&self) -> Vec<Argument> {
        let Some(action) = self.action() else {
            return Vec::new();
        };
        let address = self.0.str_at("address").unwrap_or_default();
        let paths = self.paths();
        let is_set = paths
            .iter()
            .any(|path| self.text("change.after", path).is_some());
        let mut found = Vec::new();
        for path in &paths {
            let (before, after) = (
                self.text("change.before", path),
                self.text("change.after", path),
            );
            // An optional argument that the provider computes is unknown too, though nobody set it.
            let is_unknown = self
                .at("change.after_unknown", path)
                .and_then(Node::as_bool)
                == Some(true)
                && !(is_set && before.is_none());
            if before == after && !is_unknown {
                continue;
            }
            let name = name_of(path);
            let is_cause = |steps: &Node| {
                steps.items().first().and_then(Node::as_str).map(Step::Key) == Some(path[0])
            };
            found.push(Argument {
                address: address.into(),
                action,
                forces_replacement: self.0.items_at("change.replace_paths").iter().any(is_cause),
                is_sensitive: ["change.before_sensitive", "change.after_sensitive"]
                    .iter()
                    .any(|side| self.at(side, path).and_then(Node::as_bool) == Some(true)),
                old: self.side(before, format!("{address}.{name} (before)")),
                new: if is_unknown {
                    Side::Unknown
                } else {
                    self.side(after, format!("{address}.{name} (after)"))
                },
                name,
            });
        }
        found
    }

    fn side(&self, text: Option<&str>, name: String) -> Side {
        let Some(text) = text else {
            return Side::Absent;
        };
        let is_hex = text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        // Hetzner's provider keeps the same hash in base64.
        let is_base64 = self.kind() == "hcloud_server"
            && text.len() == 28
            && text.ends_with('=')
            && !text.starts_with('I');
        if is_hex || is_base64 {
            Side::Hash
        } else {
            Side::Known(Source::input(name, text))
        }
    }
}

fn collect_paths<'a>(node: &'a Node, path: &mut Path<'a>, found: &mut BTreeSet<Path<'a>>) {
    let is_value = node.as_str().is_some() || node.as_bool() == Some(true);
    if is_value && matches!(path.last(), Some(Step::Key(key)) if USER_DATA_NAMES.contains(key)) {
        found.insert(path.clone());
    }
    let blocks = node
        .items()
        .iter()
        .enumerate()
        .map(|(index, item)| (Step::Block(index), item));
    // A tag may have any name, and is not user-data.
    let entries = node
        .entries()
        .iter()
        .filter(|entry| !matches!(entry.name(), "tags" | "tags_all" | "labels"));
    for (step, inner) in blocks.chain(entries.map(|entry| (Step::Key(entry.name()), &entry.value)))
    {
        path.push(step);
        collect_paths(inner, path, found);
        path.pop();
    }
}

/// Most blocks are the only one of their kind, so the first has no number.
fn name_of(path: &[Step]) -> String {
    let words = path.iter().filter_map(|step| match step {
        Step::Key(key) => Some(key.to_string()),
        Step::Block(0) => None,
        Step::Block(index) => Some(index.to_string()),
    });
    words.collect::<Vec<_>>().join(".")
}
