//! Checks cloud-config, network-config and the smaller formats against our JSON Schema files in `definitions/`.
//!
//! The walk is ours because it needs what a general validator lacks: spans, placeholders, YAML's dates, and the
//! release marks. The tests hold its verdicts against the `jsonschema` crate's on the same files.

mod advice;
mod catalogue;
mod model;
mod reader;
mod tolerance;
mod walk;
pub mod words;

pub use catalogue::{
    export_cloud_config, export_network_config, is_top_level_key, places_of, top_level_keys,
};
pub use model::{Release, SchemaFile};
pub use reader::{Reader, is_unfilled};

pub use tolerance::only_holds_anchors;

use crate::diagnostic::wording;
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::Node;
use walk::{Format, Walk};

pub fn check_cloud_config(root: &Node, release: Release, report: &mut Report) {
    for entry in root.entries() {
        let module = catalogue::module_of(entry.name());
        Walk::new(module, release, Format::CloudConfig, report).entry(module, root, entry);
    }
}

/// The settings of a network-config, which may stand under a single `network` key.
pub fn network_settings(root: &Node) -> &Node {
    root.get("network").unwrap_or(root)
}

pub fn check_network_config(root: &Node, release: Release, report: &mut Report) {
    let settings = network_settings(root);
    for entry in root
        .entries()
        .iter()
        .filter(|entry| root.get("network").is_some() && entry.name() != "network")
    {
        let message = format!(
            "{} stands beside `network`",
            wording::quote(&entry.key.label())
        );
        report.add(
            &rules::UNKNOWN_KEY,
            &entry.key.span,
            message,
            "indent it under `network`, or move it to user-data",
        );
    }
    if settings.str_at("config") == Some("disabled") {
        let help = "it switches cloud-init's networking off at boot all the same; allow this rule to keep it";
        report.add(
            &rules::TOLERATED,
            settings.span_of("config"),
            "cloud-init's schema refuses `config: disabled`",
            help,
        );
        return;
    }
    let is_v2 = match settings.int_at("version") {
        Some(version @ (1 | 2)) => version == 2,
        _ => settings.get("config").is_none(),
    };
    let schema = catalogue::network(is_v2);
    Walk::new(schema, release, Format::NetworkConfig, report).value(schema, settings);
}

impl Reader {
    /// Holds `node` to one of the schema's definitions. `name` is the key that it stands under.
    pub fn check(&self, definition: &str, name: &str, node: &Node, report: &mut Report) {
        Walk::new(
            self.schema.get(),
            Release::NEWEST,
            Format::Other(self),
            report,
        )
        .under(name, self.definition(definition), node);
    }
}
