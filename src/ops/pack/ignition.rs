//! Several Ignition fragments as one config.

use std::collections::HashSet;

use crate::agent::ignition::merge::{self, key_of};
use crate::agent::ignition::{Config, fields::Key};
use crate::payload::compress;
use crate::payload::{self, Layer};
use crate::source::Source;
use crate::syntax::codec::data_url;
use crate::syntax::doc::{Node, Value};

/// Fragments are resolved and merged now as far as they can be. From the first one that has to keep its own
/// references, each stays a child: merged as plain fields, those would run after later fragments or replace them.
pub fn combine(layers: &[&Layer]) -> Option<Config> {
    let resolved: Vec<_> = layers
        .iter()
        .map(|layer| payload::resolve(layer))
        .collect::<Option<_>>()?;
    let configs: Vec<&Config> = resolved
        .iter()
        .zip(layers)
        .map(|(resolved, layer)| {
            if resolved.is_sealed {
                &layer.configs()[0]
            } else {
                &resolved.config
            }
        })
        .collect();
    if let [only] = configs[..] {
        return Some(only.clone());
    }
    // The first fragment's own `merge` entries already come before every later fragment.
    let leads = resolved[0].is_sealed
        && configs[0]
            .root
            .at("ignition.config.replace.source")
            .is_none();
    let flat = if leads {
        1
    } else {
        resolved
            .iter()
            .take_while(|fragment| !fragment.is_sealed)
            .count()
    };
    let span = &configs[0].root.span;
    let highest = Config::new(
        configs.iter().map(|config| config.spec).max()?,
        Node::map(span, Vec::new()),
    );
    let mut result = merge::merge(
        &configs[..flat]
            .iter()
            .copied()
            .chain([&highest])
            .collect::<Vec<_>>(),
    )?;
    let listed = result
        .root
        .items_at("ignition.config.merge")
        .iter()
        .filter_map(|entry| key_of(entry, Key::Field("source")));
    let mut sources: HashSet<String> = listed.map(Into::into).collect();
    for config in &configs[flat..] {
        let mut json = compress::minified(config);
        // Two equal sources would be a duplicate key.
        while !sources.insert(data_url::shortest(&json)) {
            json.push(b' ');
        }
        let mut entry = Node::map(span, Vec::new());
        entry.set(
            "source",
            Node::new(span, Value::Bytes(Source::decoded(span, "data URL", json))),
        );
        result.root.push("ignition.config.merge", entry);
    }
    Some(result)
}
