//! Ubuntu's autoinstall, and the cloud-config, network and commands inside it.

mod commands;
mod storage;

use super::context::{Context, Options};
use super::{cloud_config, guest, network};
use crate::agent::autoinstall::{self, INSTALLER, KEY, RESERVED_NAMES};
use crate::agent::schema::is_unfilled;
use crate::agent::{schema, ssh_key};
use crate::boot::{Guests, Image};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::{Delivered, Layer};
use crate::syntax::doc::{Node, Value};

const LONGEST_NAME: usize = 32;

/// The `autoinstall` key of a cloud-config.
pub fn in_cloud_config(layer: &Layer, context: &Context, report: &mut Report) {
    let given = layer
        .documents()
        .iter()
        .filter_map(|document| document.root.get(KEY));
    for answers in given.filter(|answers| answers.is_map()) {
        // cloud-init's own schema speaks of a version that is missing or no number.
        let mut answers = answers.clone();
        if answers.get("version").and_then(Node::as_int).is_none() {
            answers.set("version", Node::new(&answers.span.clone(), Value::Int(1)));
        }
        check(&answers, layer, context, report);
    }
}

/// The file that the installer opens by itself.
pub fn on_the_medium(layer: &Layer, context: &Context, report: &mut Report) {
    for root in cloud_config::mappings(layer, report) {
        let Some(answers) = root.get(KEY) else {
            check(root, layer, context, report);
            continue;
        };
        for entry in root
            .entries()
            .iter()
            .filter(|entry| entry.name() != KEY && !is_unfilled(&entry.key))
        {
            let fault = format!("{} stands beside `autoinstall`", quote(&entry.key.label()));
            INSTALLER.refuse(
                &entry.key,
                &fault,
                "indent it under `autoinstall`, or under its `user-data`",
                report,
            );
        }
        check(answers, layer, context, report);
    }
}

fn check(answers: &Node, layer: &Layer, context: &Context, report: &mut Report) {
    let mut found = Report::default();
    fields(answers, &mut found);
    identity(answers, &mut found);
    storage::check(answers, &mut found);
    commands::check(answers, context.options, &mut found);
    if let Some(settings) = answers.get("network").filter(|settings| settings.is_map()) {
        network::for_netplan(settings, context, &mut found);
    }
    if let Some(config) = answers.get("user-data").filter(|config| config.is_map()) {
        user_data(config, layer, context, &mut found);
    }
    let mentions_itself = |node: &Node| {
        node.as_str()
            .is_some_and(|text| text.contains("/autoinstall.yaml"))
    };
    let may_be_rewritten = answers
        .get("early-commands")
        .is_some_and(|commands| commands.any(&mentions_itself));
    report.copy_from(&found, |found| {
        !may_be_rewritten || found.rule == &rules::SHELL_SYNTAX || found.severity != Severity::Error
    });
}

fn fields(answers: &Node, report: &mut Report) {
    let mut own = answers.clone();
    for entry in answers
        .entries()
        .iter()
        .filter(|entry| is_only_cloud_config(entry.name()))
    {
        let message = format!(
            "{} is cloud-config, so the installer drops it here",
            quote(entry.name())
        );
        report.add(
            &rules::AUTOINSTALL_KEY,
            &entry.key.span,
            message,
            "move it under `user-data`",
        );
        own.remove(entry.name());
    }
    INSTALLER.check("root", KEY, &own, report);
    if let Some(version) = answers
        .get("version")
        .filter(|version| version.as_int().is_some_and(|number| number != 1))
    {
        INSTALLER.refuse(
            version,
            "the installer has no such version",
            "write `version: 1`",
            report,
        );
    }
    for key in answers
        .items_at("ssh.authorized-keys")
        .iter()
        .filter(|key| !is_unfilled(key))
    {
        if key.as_str().is_some_and(|line| {
            !crate::syntax::template::is_placeholder_for_data(line)
                && ssh_key::fault(line).is_some()
        }) {
            let message = "this is no SSH public key, so it lets nobody in";
            report
                .add(
                    &rules::AUTOINSTALL_IDENTITY,
                    &key.span,
                    message,
                    "paste the one line of the `.pub` file",
                )
                .severity(Severity::Warning);
        }
    }
}

fn is_only_cloud_config(key: &str) -> bool {
    schema::is_top_level_key(key) && !autoinstall::INSTALLER.has_key("root", &key.replace('_', "-"))
}

fn identity(answers: &Node, report: &mut Report) {
    let is_asked = |section: &Node| {
        section
            .as_str()
            .is_none_or(|name| ["*", "identity"].contains(&name))
    };
    if answers
        .items_at("interactive-sections")
        .iter()
        .any(is_asked)
    {
        return;
    }
    let is_server = answers
        .str_at("source.id")
        .is_some_and(|id| id.starts_with("ubuntu-server"));
    if is_server
        && !answers.is_open()
        && ["identity", "user-data"]
            .iter()
            .all(|key| answers.get(key).is_none())
    {
        let message = "a server install needs `identity` or `user-data`, so the installer stops";
        report.add(
            &rules::AUTOINSTALL_IDENTITY,
            answers.span_of("source"),
            message,
            "add `identity` with `hostname`, `username` and `password`",
        );
    }
    let written = |path| {
        answers
            .at(path)
            .filter(|node| !is_unfilled(node))
            .and_then(Node::as_str)
    };
    if let Some(name) = written("identity.username")
        && let Some(fault) = fault_of_name(name)
    {
        let message = format!("the name {} {fault}, so the installer stops", quote(name));
        report.add(
            &rules::AUTOINSTALL_IDENTITY,
            answers.span_of("identity.username"),
            message,
            "choose a name such as `ops`",
        );
    }
    const DES_HASH_LENGTH: usize = 13;
    if written("identity.password").is_some_and(|text| {
        !text.is_empty()
            && text.len() != DES_HASH_LENGTH
            && text != "x"
            && !text.starts_with(['$', '!', '*'])
    }) {
        let message = "this is taken as a hash, so no password opens the account";
        report
            .add(
                &rules::AUTOINSTALL_IDENTITY,
                answers.span_of("identity.password"),
                message,
                "write what `openssl passwd -6` prints",
            )
            .severity(Severity::Warning);
    }
}

fn fault_of_name(name: &str) -> Option<&'static str> {
    let is_letter = |c: char| c.is_ascii_lowercase() || c == '_';
    if RESERVED_NAMES
        .split_whitespace()
        .any(|reserved| reserved == name)
    {
        return Some("is reserved");
    }
    if name.len() > LONGEST_NAME {
        return Some("is longer than 32 characters");
    }
    let is_sound = name.starts_with(is_letter)
        && name
            .chars()
            .all(|c| is_letter(c) || c.is_ascii_digit() || c == '-');
    (!is_sound && !name.is_empty())
        .then_some("must start with a small letter, and hold only those, digits, `_` and `-`")
}

/// cloud-init gets this at the new system's first boot, after all that the installer did.
fn user_data(config: &Node, layer: &Layer, context: &Context, report: &mut Report) {
    let options = &Options {
        guests: Guests::of(Image::named("ubuntu").ok()),
        has_unknown_parts: true,
        ..context.options.clone()
    };
    let context = &Context {
        options,
        ..*context
    };
    schema::check_cloud_config(config, options.release, report);
    cloud_config::beyond_the_schema(config, report);
    if layer.template().is_none() {
        guest::after_installing(&Delivered::bare(layer), config, context, report);
    }
}
