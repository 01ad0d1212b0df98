//! The rules about the guest, and the replays that they are asked of.

use super::context::Context;
use super::{accounts, commands, disks, files, modules, network, packages, shell, units, written};
use crate::boot::Boot;
use crate::diagnostic::{Agreement, Diagnostic, Report, rules};
use crate::payload::{self, Delivered, Layer};
use crate::syntax::doc::Node;
use crate::syntax::template::Variants;

/// Each is asked of both agents' boots.
const RULES: &[fn(&Boot, &mut Report)] = &[
    accounts::unusable_keys,
    accounts::passwords_for_hashes,
    accounts::conflicting_options,
    accounts::locked_passwords,
    accounts::missing_default_user,
    accounts::host_keys,
    accounts::useradd::refused_names,
    accounts::useradd::refused_values,
    accounts::useradd::names_taken_by_groups,
    accounts::useradd::groups_named_like_the_default_user,
    accounts::useradd::missing_groups,
    accounts::useradd::groups_made_again,
    accounts::useradd::ids_in_use,
    accounts::useradd::first_id_in_a_script,
    accounts::ignored::of_existing_accounts,
    accounts::ignored::imports_of_the_default_user,
    accounts::ignored::password_beside_chpasswd,
    accounts::ignored::members_made_later,
    accounts::ignored::passwords_before_accounts,
    accounts::ignored::unlocked_without_password,
    accounts::ignored::hashes_taken_for_text,
    accounts::privileges::sudo_rules,
    accounts::privileges::doas_rules,
    files::missing_owners,
    files::owners_that_are_no_names,
    files::homes_left_to_root,
    files::unexpanded_paths,
    files::misspelt_folders,
    files::written_twice,
    files::existing_files,
    files::read_only_paths,
    files::links_without_targets,
    files::places::files_and_directories,
    files::places::linked_directories,
    files::places::under_later_mounts,
    files::places::in_temporary_places,
    files::places::parents_left_to_root,
    files::places::hard_links_to_nothing,
    commands::needs::unmet,
    commands::other_names::files,
    commands::other_names::units,
    commands::guests::programs_of_another_family,
    commands::guests::programs_never_installed,
    commands::guests::another_images_user,
    commands::guests::another_processor,
    commands::guests::for_an_older_amazon_linux,
    files::places::owners_under_mounts,
    commands::guests::metadata_without_token,
    commands::guests::no_package_lists,
    modules::switched_off,
    commands::order::waiting_for_cloud_init,
    commands::order::starts_that_wait,
    commands::not_executable,
    commands::unread_scripts,
    units::enabling::without_install,
    units::enabling::masked_too,
    units::enabling::never_started,
    disks::names::devices,
    disks::layouts::tables,
    disks::layouts::filesystems,
    disks::fstab::fields,
    disks::fstab::swap,
    disks::fstab::swap_below_a_mount,
    disks::partitions::tables,
    disks::partitions::arrays,
    disks::stack::devices_nobody_makes,
    disks::mounting::points,
    disks::mounting::without_units,
    disks::mounting::the_images_own,
    packages::apt_sources,
    packages::several_in_one_item,
    packages::keys_of_another_family,
    packages::time_zone,
];

/// `parts` are those of one instance, and `merged` is what the first variants of their cloud-configs come to.
pub fn cloud_init(
    parts: &[Delivered],
    merged: Option<&Node>,
    context: &Context,
    report: &mut Report,
) {
    if let Some(config) = merged.filter(|config| is_too_long_to_replay(config)) {
        report.add(
            &rules::NOT_CHECKED,
            &config.span.part(0..0),
            "the lists are over the limit of 200,000 items, so the boot and its commands were not checked",
            "fetch long lists at boot instead",
        );
        return;
    }
    let variants = Variants::of(parts.iter().filter_map(|part| part.layer.template()));
    let guests = context
        .options
        .guests
        .with_unknown_parts(context.options.has_unknown_parts);
    let replay = |variant| {
        if variant == 0 {
            return Boot::of_cloud_init(parts, merged, guests);
        }
        let parts: Vec<_> = parts.iter().map(|part| part.in_variant(variant)).collect();
        let merged = payload::merge_cloud_configs(&parts, &context.options.strategy);
        Boot::of_cloud_init(&parts, merged.config.as_ref(), guests)
    };
    in_every_variant(&variants, context, replay, report);
}

fn is_too_long_to_replay(config: &Node) -> bool {
    let settings = config.entries().iter().map(|entry| &entry.value);
    let items: usize = settings
        .map(|value| value.items().len() + value.entries().len())
        .sum();
    items > crate::source::limits::REPLAYED_ITEMS
}

/// `config` stands inside `carrier`, and applies to a system that an installer has made.
pub fn after_installing(
    carrier: &Delivered,
    config: &Node,
    context: &Context,
    report: &mut Report,
) {
    let Some(boot) = Boot::of_cloud_init(
        std::slice::from_ref(carrier),
        Some(config),
        context.options.guests.with_unknown_parts(true),
    ) else {
        return;
    };
    RULES.iter().for_each(|rule| rule(&boot, report));
    contents(&boot, context, report);
}

/// `merged` is what the first variants of the configs in `layers` come to.
pub fn ignition(
    layers: &[&Layer],
    merged: &payload::Resolved,
    context: &Context,
    report: &mut Report,
) {
    let variants = Variants::of(layers.iter().filter_map(|layer| layer.template()));
    let boot =
        |resolved: &payload::Resolved| Boot::of_ignition(layers, resolved, context.options.guests);
    let replay = |variant| match variant {
        0 => Some(boot(merged)),
        _ => payload::resolve_variant(layers, variant).map(|resolved| boot(&resolved)),
    };
    in_every_variant(&variants, context, replay, report);
}

fn in_every_variant(
    variants: &Variants,
    context: &Context,
    replay: impl Fn(usize) -> Option<Boot>,
    report: &mut Report,
) {
    let mut reports = Vec::new();
    for variant in 0..variants.count() {
        let mut own = Report::new(report.setting().clone());
        if let Some(boot) = replay(variant) {
            RULES.iter().for_each(|rule| rule(&boot, &mut own));
            contents(&boot, context, &mut own);
        }
        reports.push(own);
    }
    let agreement = Agreement::of(&reports);
    let holds_everywhere = |found: &Diagnostic| {
        found.cause == &rules::UNDECIDED
            || agreement.holds(found, |variant| variants.is_in(variant, &found.span))
    };
    for own in &reports {
        report.copy_from(own, holds_everywhere);
        let mut claims = own.diagnostics().iter();
        if let Some(doubt) =
            claims.find(|found| found.cause == &rules::SHELL_SYNTAX && !holds_everywhere(found))
        {
            let message =
                "the shell cannot read this with some arms, which may never be taken together";
            report.add(
                &rules::UNDECIDED,
                &doubt.span.part(0..0),
                message,
                "render it, and check the result",
            );
        }
    }
}

/// What stands in the files, units and scripts.
fn contents(boot: &Boot, context: &Context, report: &mut Report) {
    let written = written::all(boot);
    for file in &written {
        files::contents(boot, file, report);
        network::netplan_file(file, report);
    }
    units::check(boot, &written, report);
    shell::check(boot, &written, context.options, report);
    if let Some(policy) = &context.options.policy {
        policy.check(boot, report);
    }
}
