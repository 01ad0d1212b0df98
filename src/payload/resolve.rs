//! The Ignition config that the engine ends up with: `replace` followed, else each `merge` child in order.

use std::collections::HashMap;

use super::kind::Kind;
use super::layer::Layer;
use crate::agent::ignition::resource::Role;
use crate::agent::ignition::{Config, merge, resource};
use crate::syntax::doc::Node;

pub struct Resolved {
    /// Children that could not be followed stay under `ignition.config`.
    pub config: Config,
    /// A child is remote, unreadable or pinned by a hash, so the config must be shipped with its references.
    pub is_sealed: bool,
    /// Every child was followed.
    pub is_complete: bool,
}

pub fn resolve(layer: &Layer) -> Option<Resolved> {
    let own = layer.configs().first()?;
    if own
        .root
        .get("ignition")
        .is_some_and(|section| section.get("config").is_none())
    {
        return Some(Resolved {
            config: own.clone(),
            is_sealed: false,
            is_complete: true,
        });
    }
    let children: HashMap<_, _> = layer
        .children()
        .iter()
        .filter_map(|child| Some((child.name()?, child)))
        .collect();
    let follow = |name: &str| {
        children
            .get(name)
            .filter(|child| child.kind() == Kind::Ignition && child.label.saved_as.is_none())
            .and_then(|child| resolve(child))
    };
    let is_pinned = |role: Role| {
        resource::all(&own.root)
            .any(|found| found.role == role && found.node.filled("verification.hash").is_some())
    };
    if own.root.at("ignition.config.replace.source").is_some() {
        let unfollowed = || Resolved {
            config: own.clone(),
            is_sealed: true,
            is_complete: false,
        };
        let resolved = follow("config.replace").unwrap_or_else(unfollowed);
        return Some(Resolved {
            is_sealed: resolved.is_sealed || is_pinned(Role::Replace),
            ..resolved
        });
    }
    let mut parent = own.clone();
    parent.root.remove("ignition.config");
    let mut steps = Vec::new();
    for (index, entry) in own
        .root
        .items_at("ignition.config.merge")
        .iter()
        .enumerate()
    {
        match follow(&format!("config.merge.{index}")) {
            Some(child) => steps.push(child),
            None => parent.root.push("ignition.config.merge", entry.clone()),
        }
    }
    let is_complete = parent.root.at("ignition.config").is_none();
    // A wrapper adds nothing, not even its version.
    let is_bare = parent
        .tree()
        .entries()
        .iter()
        .map(|entry| entry.value.entries().len())
        .sum::<usize>()
        == 1;
    if !is_bare || steps.is_empty() {
        steps.insert(
            0,
            Resolved {
                config: parent,
                is_sealed: !is_complete,
                is_complete,
            },
        );
    }
    fold(&steps).map(|resolved| Resolved {
        is_sealed: resolved.is_sealed || is_pinned(Role::Merge),
        ..resolved
    })
}

/// The same for another variant of the templates among them, whose children are not followed.
pub fn resolve_variant(layers: &[&Layer], variant: usize) -> Option<Resolved> {
    let resolve_one = |layer: &&Layer| match layer.configs().get(variant) {
        Some(config) => {
            let is_complete = config.root.filled("ignition.config").is_none();
            Some(Resolved {
                config: config.clone(),
                is_sealed: !is_complete,
                is_complete,
            })
        }
        None => resolve(layer),
    };
    fold(&layers.iter().filter_map(resolve_one).collect::<Vec<_>>())
}

/// Resolves each layer, and merges them in order.
pub fn resolve_all(layers: &[&Layer]) -> Option<Resolved> {
    fold(
        &layers
            .iter()
            .filter_map(|layer| resolve(layer))
            .collect::<Vec<_>>(),
    )
}

fn fold(steps: &[Resolved]) -> Option<Resolved> {
    let config = match steps {
        [only] => only.config.clone(),
        _ => merge::merge(&steps.iter().map(|step| &step.config).collect::<Vec<_>>())?,
    };
    Some(Resolved {
        config,
        is_sealed: steps.iter().any(|step| step.is_sealed),
        is_complete: steps.iter().all(|step| step.is_complete),
    })
}

/// The Ignition configs in a payload, by content: also where Heat left one in base64 or in a message within a part.
pub fn ignition_layers(layer: &Layer) -> Vec<&Layer> {
    if layer.kind().is_ignition()
        || (layer.kind() == Kind::IGNITION_2 && layer.document().is_some_and(Node::is_map))
    {
        return vec![layer];
    }
    layer.children().iter().flat_map(ignition_layers).collect()
}
