//! Files, directories and links.

use std::collections::HashMap;

use super::{Check, Validator};
use crate::agent::ignition::Spec;
use crate::agent::mode::{self, Subject};
use crate::agent::unix_path;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Proof, rules};
use crate::source::Span;
use crate::syntax::doc::Node;
use crate::syntax::shell::harmless;

const OWNER_KEYS: [&str; 4] = ["user.id", "user.name", "group.id", "group.name"];

fn paths<'a>(root: &'a Node, list: &str) -> HashMap<&'a str, &'a Span> {
    root.items_at(list)
        .iter()
        .filter_map(|node| Some((node.str_at("path")?, node.span_of("path"))))
        .collect()
}

/// Where the units and drop-ins with contents will be written.
fn unit_paths(root: &Node) -> HashMap<String, &Span> {
    let mut paths = HashMap::new();
    for unit in root.items_at("systemd.units") {
        let Some(path) = unit
            .str_at("name")
            .map(|name| format!("/etc/systemd/system/{name}"))
        else {
            continue;
        };
        for dropin in unit
            .items_at("dropins")
            .iter()
            .filter(|dropin| dropin.filled("contents").is_some())
        {
            paths.extend(
                dropin
                    .str_at("name")
                    .map(|name| (format!("{path}.d/{name}"), dropin.span_of("name"))),
            );
        }
        paths.extend(
            unit.filled("contents")
                .map(|_| (path, unit.span_of("name"))),
        );
    }
    paths
}

pub fn check(check: &mut Check, root: &Node) {
    let (links, units) = (paths(root, "storage.links"), unit_paths(root));
    let longest_link = links.keys().map(|path| path.len()).max().unwrap_or(0);
    for (list, noun, subject) in [
        ("storage.directories", "a directory", Subject::Directory),
        ("storage.files", "a file", Subject::File),
        ("storage.links", "a link", Subject::File),
    ] {
        for node in root.items_at(list) {
            check.required_path(node, "path", noun);
            owners(check, node);
            permissions(check, node, subject);
            let Some(path) = node.str_at("path") else {
                continue;
            };
            let parents = path
                .match_indices('/')
                .take_while(|(end, _)| *end <= longest_link)
                .map(|(end, _)| &path[..end]);
            if let Some(link) = parents
                .filter(|parent| !parent.is_empty())
                .find_map(|parent| links.get(parent))
            {
                let message = format!("{} lies under a link that this config makes", quote(path));
                check
                    .report
                    .add(
                        &rules::CONFLICT,
                        node.span_of("path"),
                        message,
                        "use the link's target in the path",
                    )
                    .related(link, "the link");
            }
            if let Some(unit) = units.get(path) {
                let message = format!("{} is also written as a systemd unit", quote(path));
                check
                    .report
                    .add(
                        &rules::CONFLICT,
                        node.span_of("path"),
                        message,
                        "keep only the unit",
                    )
                    .related(unit, "the unit");
            }
        }
    }
    for file in root.items_at("storage.files") {
        if file.is_true("overwrite")
            && file.at("contents.source").is_none()
            && !super::is_open_at(file, "contents.source")
        {
            check.conflict(
                file,
                "overwrite",
                "`overwrite` needs `contents.source`",
                "add the contents, or remove `overwrite`",
            );
        }
    }
    let directories = paths(root, "storage.directories");
    root.items_at("storage.links")
        .iter()
        .for_each(|node| link(check, node, &directories));
}

fn owners(check: &mut Check, node: &Node) {
    for key in ["user", "group"] {
        if let Some((id, name)) = node
            .get(key)
            .and_then(|owner| Some((owner.get("id")?, owner.filled("name")?)))
        {
            let message = format!("`{key}` takes `id` or `name`, not both");
            check
                .report
                .add(&rules::CONFLICT, &name.span, message, "remove one of them")
                .related(&id.span, "the id");
        }
    }
}

fn permissions(check: &mut Check, node: &Node, subject: Subject) {
    let Some(mode) = node.int_at("mode") else {
        return;
    };
    let span = node.span_of("mode");
    let intended = mode::intended(mode, subject);
    let is_in_range = (0..=0o7777).contains(&mode);
    let help = match intended {
        Some(octal) => {
            format!("{mode} is decimal; mode 0{mode} is `{octal}` in JSON and `0{mode}` in Butane")
        }
        None if is_in_range => "use spec 3.6.0, or remove those bits".into(),
        None => "use a mode from 0 to 4095 (octal 07777)".into(),
    };
    if !is_in_range {
        check.invalid(node, "mode", "is out of range", help);
    } else if intended.is_some() && check.validator == Validator::Butane {
        // sudo and sshd pass over a file with the wrong mode, and obey it with the right one.
        let is_harmless = mode < 1000
            && node
                .str_at("path")
                .is_some_and(|path| !harmless::is_sensitive(path));
        let message = format!("mode {mode} is decimal, which is octal 0{mode:o}");
        check
            .report
            .add(
                &rules::DECIMAL_MODE,
                span,
                message,
                format!("write `0{mode}`"),
            )
            .fix(Fix::replace(span, format!("0{mode}")).safe_if(is_harmless, Proof::WakesNoHarm));
    } else if mode & 0o7000 != 0 && check.spec < Spec(6) {
        let message =
            format!("mode {mode} is octal 0{mode:o}, whose special bits this spec ignores");
        check
            .report
            .add(&rules::SPECIAL_BITS, span, message, help)
            .fix(intended.map(|octal| Fix::replace(span, octal.to_string())));
    }
}

fn link(check: &mut Check, link: &Node, directories: &HashMap<&str, &Span>) {
    if check.spec >= Spec(3) {
        check.required(link, "target", "a link");
    }
    if !link.is_true("hard") {
        return;
    }
    if let (Some(path), Some(target)) = (link.str_at("path"), link.str_at("target")) {
        // Ignition joins a relative target to the link itself, not to its directory.
        let target = unix_path::clean(&if target.starts_with('/') {
            target.into()
        } else {
            format!("{path}/{target}")
        });
        if directories.contains_key(target.as_str()) {
            check.conflict(
                link,
                "target",
                "a hard link cannot point to a directory",
                "remove `hard`",
            );
        }
    }
    for key in OWNER_KEYS.into_iter().filter(|key| link.at(key).is_some()) {
        check.report.add(
            &rules::HARD_LINK_OWNER,
            link.span_of(key),
            format!("`{key}` is ignored on a hard link"),
            "set the owner on the target",
        );
    }
}
