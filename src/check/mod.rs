//! The checks. Each rule is a plain function over the tree; this file decides which of them see what.

mod accounts;
mod cloud_config;
mod commands;
mod custom;
mod encodings;
mod ignition;
mod ignition_result;
mod line_breaks;
mod lxd;
mod merging;
mod network;
mod owners;
mod parts;
mod recognition;
mod scripts;
mod secrets;
mod silence;
pub mod storage;
mod write_files;

pub use custom::CustomSchema;
pub use secrets::hide_secrets;
pub use silence::remove_allowed;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::compress::Content;
use crate::diagnostic::rules::INPUT_LIMIT;
use crate::diagnostic::{Report, Setting, Words};
use crate::format::ignition::fields;
use crate::format::schema::Release;
use crate::payload::{self, Kind, Layer, Strategy};
use crate::provider::Provider;
use crate::size::{self, Asker, Measure};
use crate::source::Span;

#[derive(Clone, Default)]
pub struct Options {
    pub provider: Option<Provider>,
    /// The image's cloud-init.
    pub release: Release,
    pub schema: Option<Arc<CustomSchema>>,
    pub allow: Vec<String>,
    pub strategy: Strategy,
}

/// What the rules need to know beyond the layer in hand.
struct Context<'a> {
    options: &'a Options,
    /// The inputs are fragments that `pack` will repair, name and frame, not a payload as shipped.
    are_fragments: bool,
}

/// Checks an input as it would be shipped, and each payload if it holds several.
pub fn payload(root: &Layer, options: &Options) -> Report {
    let (context, mut report) = (
        Context {
            options,
            are_fragments: false,
        },
        Report::default(),
    );
    layers(root, &context, &mut report);
    for payload in root.payloads() {
        if payload.kind() == Kind::Profile {
            lxd::profiles(&[payload], &mut report);
            lxd::values(payload).for_each(|value| whole(&[value], &context, &mut report));
            continue;
        }
        encodings::check(payload, &context, &mut report);
        whole(&[payload], &context, &mut report);
        let is_shipped_as_is = !matches!(payload.kind(), Kind::Butane | Kind::NetworkConfig)
            && payload.damage().is_empty();
        if let Some(provider) = options.provider.filter(|_| is_shipped_as_is) {
            let help = || size::advise(&Content::of(payload), &[payload], provider, Asker::Checker);
            Measure::of_layer(payload, provider).report(
                &payload.raw().span(0..0),
                help,
                &mut report,
            );
        }
    }
    finish(&[root], options, report)
}

/// Checks the fragments of one payload, or the LXD profiles of one instance, in order.
pub fn together(roots: &[&Layer], options: &Options) -> Report {
    let (context, mut report) = (
        Context {
            options,
            are_fragments: true,
        },
        Report::default(),
    );
    roots
        .iter()
        .for_each(|root| layers(root, &context, &mut report));
    let (profiles, payloads): (Vec<&Layer>, _) = roots
        .iter()
        .flat_map(|root| root.payloads())
        .partition(|layer| layer.kind() == Kind::Profile);
    lxd::profiles(&profiles, &mut report);
    profiles
        .iter()
        .flat_map(|profile| lxd::values(profile))
        .for_each(|value| whole(&[value], &context, &mut report));
    whole(&payloads, &context, &mut report);
    finish(roots, options, report)
}

/// Only whether the guest would recognise a bare document, once its text encoding is repaired.
pub fn recognition(payload: &Layer) -> Report {
    let mut report = Report::default();
    recognition::check(
        &payload::Delivered::bare(payload.opened()),
        &Context {
            options: &Options::default(),
            are_fragments: true,
        },
        &mut report,
    );
    report
}

/// The rules that need only one layer.
fn layers(layer: &Layer, context: &Context, report: &mut Report) {
    let mut own = layer.problems.clone();
    recognition::templates(layer, &mut own);
    secrets::check(layer, &mut own);
    match layer.kind() {
        Kind::CloudConfig => cloud_config::check(layer, context, &mut own),
        Kind::NetworkConfig => network::check(layer, context, &mut own),
        Kind::Ignition | Kind::Butane => ignition::check(layer, context, &mut own),
        Kind::Script | Kind::Boothook => scripts::check(layer, &mut own),
        Kind::Include => parts::includes(layer, &mut own),
        Kind::Profile => lxd::profile(layer, &mut own),
        _ => {}
    }
    report.append(own);
    if layer.kind() == Kind::Profile {
        return lxd::values(layer).for_each(|value| layers(value, context, report));
    }
    for child in layer.children() {
        // A child that is not a config has one message, from its parent.
        if !layer.kind().is_ignition()
            || child.kind() == Kind::Ignition
            || child.damage().has(&INPUT_LIMIT)
        {
            layers(child, context, report);
        }
    }
}

/// The rules about what the guest makes of all the parts.
fn whole(payloads: &[&Layer], context: &Context, report: &mut Report) {
    let delivered = payload::delivered(payloads);
    for part in &delivered {
        let setting = part.layer.problems.setting().clone();
        report.within(setting, |report| recognition::check(part, context, report));
    }
    parts::check(&delivered, context, report);
    payload::by_instance(&delivered)
        .iter()
        .for_each(|parts| one_instance(parts, context, report));
    let configs: Vec<_> = payloads
        .iter()
        .flat_map(|payload| payload::ignition_layers(payload))
        .collect();
    report.within(in_authors_words(&configs), |report| {
        ignition_result::check(&configs, report)
    });
}

fn one_instance(parts: &[payload::Delivered], context: &Context, report: &mut Report) {
    scripts::names(parts, context, report);
    let merged = payload::merge_cloud_configs(parts, &context.options.strategy);
    merging::check(parts, &merged, context, report);
    if let Some(config) = &merged.config {
        if !merged.settings.is_empty() || matches!(context.options.strategy, Strategy::Fold) {
            cloud_config::after_merging(config, context, report);
        }
        accounts::check(config, report);
        owners::check(config, report);
        commands::written_programs(config, parts, report);
    }
    report.append(merged.problems);
}

/// For rules about a merged config, any piece of which may have been written in Butane.
fn in_authors_words(configs: &[&Layer]) -> Setting {
    let in_butane = configs.iter().filter(|layer| layer.kind() == Kind::Butane);
    let documents = in_butane.flat_map(|layer| layer.documents());
    let sources = documents.map(|document| document.root.span.source.id());
    Setting {
        words: Words::RespelledIn(Rc::new(sources.collect()), fields::in_butane_words),
        ..Setting::default()
    }
}

/// Drops what is allowed or silenced, and puts the rest in reading order.
fn finish(roots: &[&Layer], options: &Options, mut report: Report) -> Report {
    report.remove_repeats();
    remove_allowed(&mut report, &options.allow);
    let mut file_order = HashMap::new();
    for (index, root) in roots.iter().enumerate() {
        file_order.entry(root.raw().file()).or_insert(index);
    }
    report.sort_by_key(|found| {
        let offsets: Vec<usize> = found.span.trail().iter().map(Span::start).collect();
        (file_order.get(found.span.source.file()).copied(), offsets)
    });
    report
}
