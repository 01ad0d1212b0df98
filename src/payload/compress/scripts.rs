//! `--minify-scripts`: shell and units lose their comments and indentation. Whatever is in doubt stays as it is.

use std::collections::HashSet;

use super::cloud_init::OutputPart;
use super::dependents::Dependents;
use super::{Body, Content};
use crate::agent::cloud_config::{files, minify};
use crate::agent::header;
use crate::agent::ignition::{Config, resource};
use crate::source::Source;
use crate::source::limits::Budget;
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Node, Value};
use crate::syntax::{shell, unit};

impl Content {
    pub fn reads_itself(&self) -> bool {
        matches!(&self.body, Body::CloudInit(message) if message.dependents().read_user_data)
    }
    pub fn with_small_scripts(&self) -> Option<Self> {
        let body = match &self.body {
            Body::Ignition(config) => Body::Ignition(in_ignition(config)?),
            // A patch may test for a text, or go by it.
            Body::CloudInit(message)
                if message
                    .parts
                    .iter()
                    .any(|part| part.content_type == header::JSONP) =>
            {
                return None;
            }
            Body::CloudInit(message) => {
                let dependents = message.dependents();
                if dependents.read_user_data {
                    return None;
                }
                let appended = message
                    .parts
                    .iter()
                    .flat_map(|part| &part.document)
                    .flat_map(|root| root.items_at("write_files"))
                    .filter(|file| file.get("append").is_some());
                let appended: HashSet<&str> =
                    appended.filter_map(|file| file.str_at("path")).collect();
                let is_free = |path: &str| !appended.contains(path) && !dependents.may_read(path);
                let parts: Vec<OutputPart> = message
                    .parts
                    .iter()
                    .map(|part| in_part(part, &is_free).unwrap_or_else(|| part.clone()))
                    .collect();
                if parts
                    .iter()
                    .zip(&message.parts)
                    .all(|(new, old)| new.body == old.body)
                {
                    return None;
                }
                Body::CloudInit(super::Message {
                    parts,
                    may_be_bare: message.may_be_bare,
                })
            }
            Body::Opaque => return None,
        };
        Some(Self {
            body,
            as_found: None,
        })
    }
}

/// `None` unless it is a script or a unit that gets shorter.
fn small_file(path: &str, text: &str) -> Option<String> {
    let (folder, name) = path.rsplit_once('/')?;
    let unit_name = match folder.strip_suffix(".d") {
        Some(unit) if name.ends_with(".conf") => unit,
        _ => name,
    };
    let kind = unit_name.rsplit('.').next()?;
    let is_unit = folder.contains("/systemd")
        && (unit::is_unit(kind) || (unit::is_quadlet(kind) && folder.contains("/containers/")));
    if is_unit {
        unit::without_comments(text)
    } else {
        shell::minify::script(text)
    }
    .filter(|small| small.len() < text.len())
}

/// `is_free` tells whether nothing else depends on the text of a written file.
fn in_part(part: &OutputPart, is_free: &dyn Fn(&str) -> bool) -> Option<OutputPart> {
    let Some(original) = &part.document else {
        let text = str::from_utf8(&part.body).ok()?;
        let (marker, script) = text.split_at(if text.starts_with("#cloud-boothook\n") {
            "#cloud-boothook\n".len()
        } else {
            0
        });
        return Some(OutputPart {
            body: (marker.to_owned() + &shell::minify::script(script)?).into_bytes(),
            ..part.clone()
        });
    };
    let (mut root, mut budget) = (original.clone(), Budget::default());
    for file in root
        .get_mut("write_files")
        .and_then(Node::items_mut)
        .into_iter()
        .flatten()
    {
        let content = files::content(file, &mut budget).ok().flatten();
        let path = file.str_at("path").filter(|path| is_free(path));
        if let Some(small) = path
            .zip(content.as_ref().and_then(|content| content.text()))
            .and_then(|(path, text)| small_file(path, text))
        {
            file.set("content", Node::string(&file.span.clone(), &small));
            file.remove("encoding");
        }
    }
    for key in ["bootcmd", "runcmd"] {
        root.get_mut(key)
            .and_then(Node::items_mut)
            .into_iter()
            .for_each(|items| in_commands(items));
    }
    let body = format!(
        "{}{}",
        minify::HEADER,
        yaml::write(&root, &Layout::READABLE)
    )
    .into_bytes();
    (!root.same(original)).then(|| OutputPart {
        body,
        document: Some(root),
        ..part.clone()
    })
}

/// The items are one script, so an item may go on in the next. Each must be whole by itself.
fn in_commands(items: &mut [Node]) {
    let small = |text: &str| {
        if text.trim_end().ends_with('\\') {
            return None;
        }
        shell::minify::commands(text)
    };
    let Some(texts) = items
        .iter()
        .map(|item| {
            item.as_str()
                .map_or(Some(None), |text| small(text).map(Some))
        })
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    for (item, text) in items.iter_mut().zip(texts) {
        if let Some(text) = text {
            *item = Node::string(&item.span.clone(), &text);
        }
    }
}

fn in_ignition(original: &Config) -> Option<Config> {
    let (mut config, mut budget) = (original.clone(), Budget::default());
    let dependents = Dependents::of_ignition(original);
    for file in config
        .root
        .at_mut("storage.files")
        .map(Node::children_mut)
        .unwrap_or_default()
    {
        let is_free = file.filled("append").is_none()
            && file.filled("contents.verification.hash").is_none()
            && file
                .str_at("path")
                .is_some_and(|path| !dependents.may_read(path));
        if !is_free {
            continue;
        }
        let content = file
            .get("contents")
            .and_then(|contents| resource::content(contents, &mut budget)?.ok());
        let small = content
            .as_ref()
            .and_then(|content| small_file(file.str_at("path")?, content.text()?));
        if let (Some(small), Some(contents)) = (small, file.get_mut("contents")) {
            let span = contents.span.clone();
            contents.set(
                "source",
                Node::new(
                    &span,
                    Value::Bytes(Source::decoded(&span, "minified", small.into_bytes())),
                ),
            );
            if resource::is_gzipped(contents) {
                contents.set("compression", Node::string(&span, ""));
            }
        }
    }
    for entry in config
        .root
        .at_mut("systemd.units")
        .map(Node::children_mut)
        .unwrap_or_default()
    {
        let path = format!(
            "/etc/systemd/system/{}",
            entry.str_at("name").unwrap_or_default()
        );
        if !dependents.may_read(&path) {
            in_unit(entry);
        }
        for dropin in entry
            .get_mut("dropins")
            .map(Node::children_mut)
            .unwrap_or_default()
        {
            let name = dropin.str_at("name").unwrap_or_default();
            if !dependents.may_read(&format!("{path}.d/{name}")) {
                in_unit(dropin);
            }
        }
    }
    (!config.root.same(&original.root)).then_some(config)
}

fn in_unit(entry: &mut Node) {
    if let Some(small) = entry.str_at("contents").and_then(unit::without_comments) {
        entry.set("contents", Node::string(&entry.span.clone(), &small));
    }
}
