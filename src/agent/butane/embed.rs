//! `inline`, `local` and the `_local` fields.

use super::Translation;
use crate::agent::ignition::{Spec, resource};
use crate::diagnostic::rules;
use crate::source::{Span, Src};
use crate::syntax::codec::text;
use crate::syntax::doc::{Node, Value, json};

pub fn expand(translation: &mut Translation, root: &mut Node) {
    resource::edit_all(root, |role, node| {
        embed(translation, node, role.is_config())
    });
    for unit in root
        .at_mut("systemd.units")
        .map(Node::children_mut)
        .unwrap_or_default()
    {
        unit_contents(translation, unit);
        unit.get_mut("dropins")
            .map(Node::children_mut)
            .into_iter()
            .flatten()
            .for_each(|dropin| unit_contents(translation, dropin));
    }
    for user in root
        .at_mut("passwd.users")
        .map(Node::children_mut)
        .unwrap_or_default()
    {
        for name in user
            .remove("sshAuthorizedKeysLocal")
            .iter()
            .flat_map(Node::items)
        {
            let Some(keys) = name
                .as_str()
                .and_then(|path| read_text(translation, name, path))
            else {
                continue;
            };
            for (_, key) in text::lines(&keys).filter(|(_, line)| !line.is_empty()) {
                user.push("sshAuthorizedKeys", Node::string(&name.span, key));
            }
        }
    }
}

/// Puts `content` in a resource. The empty `compression` stops a parent's `gzip` from leaking in at a merge.
pub fn set_content(
    resource: &mut Node,
    span: &Span,
    content: Option<Src>,
    resets_compression: bool,
) {
    resource.set(
        "source",
        Node::new(span, content.map_or(Value::Unknown, Value::Bytes)),
    );
    if resets_compression && resource.get("compression").is_none() {
        resource.set("compression", Node::string(span, ""));
    }
}

fn embed(translation: &mut Translation, resource: &mut Node, is_config: bool) {
    let given: Vec<Span> = ["source", "inline", "local"]
        .iter()
        .filter_map(|key| Some(resource.entry(key)?.key.span.clone()))
        .collect();
    if let [first, second, ..] = &given[..] {
        let message = "only one of `source`, `inline` and `local` can be set";
        translation
            .report
            .add(&rules::CONFLICT, second, message, "keep one")
            .related(first, "the other");
    }
    let (node, content) = match (resource.remove("inline"), resource.remove("local")) {
        (Some(inline), _) => {
            let content = inline.known_content();
            if is_config && let Some(child) = &content {
                inline_child(translation, &inline, child);
            }
            (inline, content)
        }
        (_, Some(local)) => {
            let content = local
                .as_str()
                .and_then(|path| translation.read(&local, path));
            (local, content)
        }
        _ => return,
    };
    set_content(resource, &node.span, content, translation.level >= 1);
}

/// Butane's own look at an inline child. The child is checked in full as a layer of its own.
fn inline_child(translation: &mut Translation, inline: &Node, child: &Src) {
    let document = json::parse(child).ok();
    match document
        .as_ref()
        .and_then(|document| document.str_at("ignition.version"))
    {
        Some(version) if Spec::parse(version) == Some(translation.spec) => {}
        Some(_) if !translation.is_version_known => {}
        Some(_) => {
            let message = format!(
                "Butane warns that this child is not spec {}, and does not check it",
                translation.spec
            );
            translation.report.add(
                &rules::CHILD_VERSION,
                &inline.span,
                message,
                "give it that version, or pass it to `pack` as a fragment",
            );
        }
        None => {
            let help = "write Ignition JSON with an `ignition.version`, or pass the config to `pack` as a fragment";
            translation.report.add(
                &rules::INVALID_VALUE,
                &inline.span,
                "this inline child is not an Ignition config",
                help,
            );
        }
    }
}

fn read_text(translation: &mut Translation, name: &Node, path: &str) -> Option<String> {
    let content = translation.read(name, path)?;
    let text = content
        .text()
        .filter(|text| !text.starts_with('\u{feff}'))
        .map(str::to_owned);
    if text.is_none() {
        let form = content
            .saved_as()
            .map_or("not UTF-8".into(), |form| form.to_string());
        translation.report.add(
            &rules::TEXT_ENCODING,
            &name.span,
            format!("this file is {form}"),
            "save it as plain UTF-8",
        );
    }
    text
}

fn unit_contents(translation: &mut Translation, unit: &mut Node) {
    let Some(name) = unit.remove("contentsLocal") else {
        return;
    };
    if let Some(contents) = unit.get("contents") {
        let message = "only one of `contents` and `contents_local` can be set";
        translation
            .report
            .add(&rules::CONFLICT, &name.span, message, "keep one")
            .related(&contents.span, "the other");
    } else if name.as_str() != Some("") {
        let text = name
            .as_str()
            .and_then(|path| read_text(translation, &name, path));
        unit.set(
            "contents",
            Node::new(
                &name.span,
                text.map_or(Value::Unknown, |text| Value::Str(text.into())),
            ),
        );
    }
}
