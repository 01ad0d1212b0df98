//! What Heat does to a payload after it is packed: it fills in names, and adds its credentials.

use std::collections::HashSet;

use crate::agent::heat;
use crate::agent::ignition::{Config, resource};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::{self, Kind, Layer};
use crate::source::limits::Budget;
use crate::source::{Source, Src};
use crate::syntax::codec::{data_url, text};
use crate::syntax::doc::Node;
use crate::syntax::template;

/// No more names than this are told of.
const MOST_HIDDEN: usize = 20;

pub fn old_credentials(fragments: &[&Layer], report: &mut Report) {
    for layer in fragments.iter().flat_map(|fragment| fragment.all()) {
        let file = layer
            .files()
            .iter()
            .find(|file| heat::is_metadata_path(&file.name));
        let (span, help) = match file {
            Some(file) if layer.kind().is_ignition() => (
                file.holder.clone(),
                "take them out with `userdata unpack --ignition --heat-metadata strip`",
            ),
            _ if layer.kind() == Kind::HeatData
                && layer.filename() == Some(heat::METADATA_PART) =>
            {
                (
                    layer.source.span(0..0),
                    "pack only your own parts, which `userdata unpack --part` takes out; Heat adds its own again",
                )
            }
            _ => continue,
        };
        let message = "Heat added this for an earlier server, and the new one would get that server's credentials";
        report.add(&rules::UNDELIVERABLE, &span, message, help);
    }
}

/// The config as JSON, with each file that has a name for `str_replace` in a spelling that shows it.
pub fn with_readable_names(config: &Config) -> Vec<u8> {
    let (mut root, mut budget) = (config.root.clone(), Budget::default());
    resource::edit_all(&mut root, |role, node| {
        let Some(Ok(content)) = resource::content(node, &mut budget) else {
            return;
        };
        if !role.is_file() || !content.text().is_some_and(template::holds_marker) {
            return;
        }
        node.set(
            "source",
            Node::string(
                &node.span.clone(),
                &data_url::percent(content.bytes(), data_url::Hex::Upper),
            ),
        );
        node.remove("compression");
    });
    Config {
        spec: config.spec,
        root,
    }
    .to_json()
    .into_bytes()
}

pub fn hides_names(config: Vec<u8>) -> bool {
    !hidden(&payload::parse(
        &Source::input("", config),
        payload::Options::default(),
    ))
    .is_empty()
}

/// The names that `str_replace` cannot find in the packed text.
fn hidden(output: &Layer) -> Vec<String> {
    let mut told = HashSet::new();
    for layer in output.all() {
        let own =
            (layer.children().is_empty() || layer.kind().is_ignition()).then_some(&layer.source);
        for content in layer.files().iter().map(|file| &file.content).chain(own) {
            let hidden = hidden_in(content)
                .into_iter()
                .filter(|name| name.starts_with('_') || layer.kind().is_ignition());
            told.extend(hidden.take(MOST_HIDDEN.saturating_sub(told.len())));
        }
    }
    let mut names: Vec<String> = told.into_iter().collect();
    names.sort();
    names
}

pub fn hidden_names(output: &Layer, report: &mut Report) {
    for name in hidden(output) {
        // `$NAME` may also come from the environment of a script on the guest.
        let severity = if name.starts_with('$') {
            Severity::Warning
        } else {
            Severity::Error
        };
        let message = format!(
            "{} is hidden by base64, where Heat's `str_replace` does not find it",
            quote(&name)
        );
        let help = "write it as plain text and keep the payload small enough to go uncompressed; if Heat is not to fill it in, pass `--allow template/unrendered`";
        report
            .add(
                &rules::UNRENDERED,
                &Source::input("", "").whole(),
                message,
                help,
            )
            .severity(severity);
    }
}

fn hidden_in(content: &Src) -> Vec<String> {
    let trail = content.whole().trail();
    let (Some(text), [packed, _, ..]) = (content.text(), &trail[..]) else {
        return Vec::new();
    };
    let names = template::names_to_fill(text).into_iter().take(MOST_HIDDEN);
    names
        .filter(|name| !text::contains(packed.bytes(), name))
        .map(str::to_owned)
        .collect()
}
