//! The rules, by subject. Each is a plain function, and this file decides which of them see what.
//!
//! `guest` lists those that ask the model of the boot. It may import from `boot`, `discover` and the modules below them.

mod accounts;
pub mod assembled;
mod autoinstall;
mod cloud_config;
mod commands;
mod context;
mod custom;
mod disks;
mod files;
mod guest;
mod house_rules;
mod ignition;
mod images;
mod lxd;
mod modules;
mod network;
mod other_agents;
mod packages;
mod parts;
mod policy;
mod secrets;
mod shell;
mod silence;
mod size;
mod units;
mod vendor_keys;
mod written;

pub use context::Options;
pub use custom::CustomSchema;
pub use house_rules::Policy;

use std::collections::HashMap;

use crate::agent::ignition::Config;
use crate::agent::ignition::validate::{Validator, validate};
use crate::boot::{Guests, Image};
use crate::diagnostic::Report;
use crate::diagnostic::rules::INPUT_LIMIT;
use crate::payload::{self, Delivered, Kind, Layer, Naming, Strategy};
use crate::source::Span;
use crate::syntax::template::Variants;
use context::{Context, Inputs};

/// Checks an input as it would be shipped, and each payload if it holds several.
pub fn payload(root: &Layer, options: &Options) -> Report {
    let context = &Context {
        options,
        inputs: Inputs::Shipped,
    };
    let mut report = Report::default();
    each_layer(root, context, &mut report);
    for payload in root.payloads() {
        if report.is_full() {
            break;
        }
        if payload.kind() == Kind::Profile {
            profiles(&[payload], context, &mut report);
            continue;
        }
        parts::encodings(payload, context, &mut report);
        other_agents::gzip_for_windows(payload, context, &mut report);
        images::check(payload, context, &mut report);
        whole(&[payload], context, &mut report);
        size::check(payload, options, &mut report);
    }
    finish(&[root], options, report)
}

/// Checks the fragments of one payload, or the LXD profiles of one instance, in order.
pub fn together(roots: &[&Layer], options: &Options) -> Report {
    several(roots, options, Inputs::Fragments)
}

/// Checks the parts of a message that a host puts together.
pub fn parts_of_host(roots: &[&Layer], options: &Options) -> Report {
    several(roots, options, Inputs::PartsOfHost)
}

fn several(roots: &[&Layer], options: &Options, inputs: Inputs) -> Report {
    let context = &Context { options, inputs };
    let mut report = Report::default();
    for root in roots {
        each_layer(root, context, &mut report);
    }
    let payloads = roots.iter().flat_map(|root| root.payloads());
    let (lxd_profiles, fragments): (Vec<&Layer>, Vec<&Layer>) =
        payloads.partition(|layer| layer.kind() == Kind::Profile);
    profiles(&lxd_profiles, context, &mut report);
    whole(&fragments, context, &mut report);
    finish(roots, options, report)
}

/// The claims about a config that no text spells yet. Its values point at what they were made from.
pub fn lowered(config: &Config, image: &'static Image) -> Report {
    let options = &Options {
        guests: Guests::of(Some(image)),
        ..Options::default()
    };
    let context = &Context {
        options,
        inputs: Inputs::Shipped,
    };
    let mut report = Report::default();
    validate(config, Validator::Ignition, &mut report);
    let resolved = payload::Resolved {
        config: config.clone(),
        is_sealed: false,
        is_complete: true,
    };
    guest::ignition(&[], &resolved, context, &mut report);
    report
}

/// Only whether the guest would recognise a bare document, once its text encoding is repaired.
pub fn recognition(payload: &Layer) -> Report {
    let context = &Context {
        options: &Options::default(),
        inputs: Inputs::Fragments,
    };
    let mut report = Report::default();
    parts::recognition(&Delivered::bare(payload.opened()), context, &mut report);
    report
}

/// Of text for another agent. Any process on the instance can read that too.
pub fn only_secrets(root: &Layer, options: &Options) -> Report {
    let mut report = Report::default();
    for layer in root.all() {
        secrets::check(layer, &mut report);
    }
    finish(&[root], options, report)
}

/// Only whether the platform of `options` can deliver a payload in this form.
pub fn delivery(payload: &Layer, options: &Options) -> Report {
    let context = &Context {
        options,
        inputs: Inputs::Shipped,
    };
    let mut report = Report::default();
    parts::encodings(payload, context, &mut report);
    report
}

/// The rules that need only one layer.
fn each_layer(layer: &Layer, context: &Context, report: &mut Report) {
    let mut own = layer.problems.clone();
    parts::templates(layer, &mut own);
    secrets::check(layer, &mut own);
    match layer.kind() {
        Kind::CloudConfig if context.is_for_windows() => {
            other_agents::for_cloudbase_init(layer, &mut own)
        }
        Kind::CloudConfig => {
            cloud_config::check(layer, context, &mut own);
            autoinstall::in_cloud_config(layer, context, &mut own);
        }
        Kind::Foreign(format) => other_agents::layer(layer, format, context, &mut own),
        Kind::NetworkConfig => network::check(layer, context, &mut own),
        Kind::Ignition | Kind::Butane => ignition::check(layer, context, &mut own),
        // cloudbase-init goes by the ending of a script's name.
        Kind::Script if context.is_for_windows() => {}
        Kind::Script | Kind::Boothook => commands::executable(layer, context, &mut own),
        Kind::Include => parts::includes(layer, &mut own),
        Kind::Profile => lxd::profile(layer, &mut own),
        _ => {}
    }
    Variants::of(layer.template()).vote(&mut own);
    report.append(own);
    for text in layer
        .template()
        .iter()
        .flat_map(|template| &template.others)
    {
        let other = payload::parse(
            text,
            payload::Options {
                templates: payload::Templates::TakenAsText,
                ..Default::default()
            },
        );
        if other.kind() != Kind::Unknown {
            report.append(self::payload(&other, context.options));
        }
    }
    for child in checked_children(layer) {
        each_layer(child, context, report);
    }
}

fn checked_children(layer: &Layer) -> Vec<&Layer> {
    // A child that is not a config has one message, from its parent.
    let is_config =
        |child: &&Layer| child.kind() == Kind::Ignition || child.damage().has(&INPUT_LIMIT);
    match layer.kind() {
        Kind::Profile => lxd::values(layer).collect(),
        Kind::Ignition | Kind::Butane => layer.children().iter().filter(is_config).collect(),
        _ => layer.children().iter().collect(),
    }
}

fn profiles(profiles: &[&Layer], context: &Context, report: &mut Report) {
    if profiles.is_empty() {
        return;
    }
    lxd::profiles(profiles, report);
    let pair = payload::user_and_vendor_data(profiles);
    let is_paired =
        |value: &Layer| pair.is_some_and(|pair| pair.iter().any(|half| std::ptr::eq(*half, value)));
    for value in profiles.iter().flat_map(|profile| lxd::values(profile)) {
        let options = &Options {
            has_unknown_parts: is_paired(value),
            ..context.options.clone()
        };
        whole(
            &[value],
            &Context {
                options,
                ..*context
            },
            report,
        );
    }
    // The guest boots from the two as one config.
    if let Some(pair) = pair {
        guest::cloud_init(
            &payload::delivered(&pair),
            payload::merge_profile(profiles).config.as_ref(),
            context,
            report,
        );
    }
}

/// The rules about what the guest makes of all the parts.
fn whole(payloads: &[&Layer], context: &Context, report: &mut Report) {
    let mut delivered = payload::delivered(payloads);
    for part in &delivered {
        let setting = part.layer.problems.setting().clone();
        report.within(setting, |report| parts::recognition(part, context, report));
    }
    parts::content_types(&delivered, context, report);
    other_agents::eks_node(&delivered, context, report);
    for instance in payload::by_instance(&delivered) {
        parts::script_names(&instance, context, report);
    }
    if context.is_for_windows() {
        return;
    }
    if context.inputs == Inputs::Fragments {
        let naming = Naming::of(&delivered, payloads, &context.options.strategy);
        parts::order_given(&naming, &delivered, context, report);
        naming.apply(&mut delivered);
    }
    for instance in payload::by_instance(&delivered) {
        one_instance(&instance, context, report);
    }
    ignition_result(payloads, context, report);
}

fn one_instance(parts: &[Delivered], context: &Context, report: &mut Report) {
    let strategy = &context.options.strategy;
    let merged = payload::merge_cloud_configs(parts, strategy);
    parts::merging(parts, &merged, context, report);
    let variants = Variants::of(parts.iter().filter_map(|part| part.layer.template()));
    for variant in 1..variants.count() {
        let parts = Vec::from_iter(parts.iter().map(|part| part.in_variant(variant)));
        parts::merging(
            &parts,
            &payload::merge_cloud_configs(&parts, strategy),
            context,
            report,
        );
    }
    if let Some(config) = &merged.config
        && (!merged.settings.is_empty() || matches!(strategy, Strategy::Fold))
    {
        cloud_config::after_merging(config, context, report);
    }
    if let Some(config) = &merged.config {
        cloud_config::after_patching(parts, config, context, report);
    }
    guest::cloud_init(parts, merged.config.as_ref(), context, report);
    report.append(merged.problems);
}

fn ignition_result(payloads: &[&Layer], context: &Context, report: &mut Report) {
    let layers: Vec<_> = payloads
        .iter()
        .flat_map(|payload| payload::ignition_layers(payload))
        .collect();
    let Some(resolved) = payload::resolve_all(&layers) else {
        return;
    };
    report.within(ignition::in_authors_words(&layers), |report| {
        ignition::check_merged(&layers, &resolved, report);
        guest::ignition(&layers, &resolved, context, report);
    });
}

/// Turns claims into findings: gives each its severity, and drops repeats and what is allowed or silenced.
pub fn decide(report: &mut Report, options: &Options) {
    report.grade(|claim| policy::decide(claim, options));
    report.remove_repeats();
    silence::remove_allowed(report, &options.allow);
}

/// Decides, and puts the findings in reading order.
fn finish(roots: &[&Layer], options: &Options, mut report: Report) -> Report {
    if report.is_empty() {
        return report;
    }
    decide(&mut report, options);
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
