//! The layers that are documents, and what is embedded in them.

use super::detect::is_user_data;
use super::layer::{Embedded, Kind, Layer};
use super::parse::{Parser, blank};
use crate::codec::{gzip, text};
use crate::diagnostic::{Report, Rule, Setting, Standing, Words, rules};
use crate::doc::yaml::{self, Dialect, Document};
use crate::doc::{Fault, Node, json};
use crate::format::cloud_config::files;
use crate::format::ignition::resource::{self, Resource, Role};
use crate::format::ignition::{Config, Spec, fields};
use crate::format::{butane, header, lxd, wrapper};
use crate::source::{Origin, Span, Src};
use crate::template::{self, Language, Reading};

pub(super) fn plain(root: Node) -> Document {
    Document {
        root,
        repeated_keys: Vec::new(),
        lossy: false,
    }
}

fn report_fault(layer: &mut Layer, rule: &'static Rule, span: &Span, fault: Fault) {
    layer.problems.add(
        if fault.limit.is_some() {
            &rules::INPUT_LIMIT
        } else {
            rule
        },
        span,
        fault.message,
        fault.help,
    );
}

fn keep(layer: &mut Layer, reading: Reading, rule: &'static Rule) {
    (layer.documents, layer.template) = (reading.documents, reading.template);
    if let Some((span, fault)) = reading.fault {
        report_fault(layer, rule, &span, *fault);
    }
}

fn is_jinja(layer: &Layer) -> bool {
    header::type_of(layer.source.bytes()) == Some(header::JINJA)
        || header::intended_by(&layer.source.first_line().text()) == Some("## template: jinja")
}

fn embedded(name: String, path: Option<&str>, content: Src, holder: &Span) -> Embedded {
    Embedded {
        name,
        path: path.map(str::to_owned),
        content,
        holder: holder.clone(),
        appends: false,
        is_key: false,
    }
}

impl Parser<'_> {
    pub(super) fn read_yaml(&mut self, layer: &mut Layer, dialect: Dialect) {
        let read = &mut |source: &Src| yaml::parse(source, dialect, &mut self.budget);
        let reading = if is_jinja(layer) {
            template::read_jinja(&layer.source, read)
        } else {
            template::read(&layer.source, Language::Lines, read)
        };
        keep(layer, reading, &rules::YAML);
    }

    pub(super) fn leaf(&mut self, layer: &mut Layer) {
        let source = layer.source.clone();
        match layer.kind {
            Kind::CloudConfig => self.cloud_config(layer),
            Kind::NetworkConfig => self.read_yaml(layer, Dialect::PyYaml),
            _ if is_jinja(layer) => {
                layer.template = template::of_script(&source)
                    .or_else(|| Some(template::rendered_at_boot(&source)))
            }
            Kind::Script | Kind::Boothook => layer.template = template::of_script(&source),
            Kind::Jsonp => {
                let start = header::type_of(source.bytes()).map_or(0, |_| {
                    source.first_line().start() + "#cloud-config-jsonp".len()
                });
                let body = source.span(start..source.len()).to_source();
                match json::parse(&body) {
                    Ok(patch) => layer.documents.push(plain(patch)),
                    Err(fault) => {
                        report_fault(layer, &rules::JSON, &body.span(fault.range.clone()), *fault)
                    }
                }
            }
            Kind::Include => {
                for (start, line) in text::lines(source.text().unwrap_or_default()) {
                    let marker = ["#include-once", "#include"]
                        .iter()
                        .find(|marker| text::starts_with_ignoring_case(line.as_bytes(), marker));
                    let url = line[marker.map_or(0, |marker| marker.len())..].trim();
                    if !url.is_empty() && !url.starts_with('#') {
                        layer
                            .remotes
                            .push((url.into(), source.span(start..start + line.len())));
                    }
                }
            }
            _ => {}
        }
    }

    fn cloud_config(&mut self, layer: &mut Layer) {
        self.read_yaml(layer, Dialect::PyYaml);
        for (branch, document) in layer.documents.clone().iter().enumerate() {
            for file in document
                .root
                .items_at("write_files")
                .iter()
                .filter(|file| !file.get("encoding").is_some_and(Node::is_unknown))
            {
                let (path, holder) = (file.str_at("path"), file.span_of("content"));
                layer.remotes.extend(
                    file.str_at("source.uri")
                        .filter(|_| branch == 0)
                        .map(|url| (url.into(), file.span_of("source.uri").clone())),
                );
                match files::content(file, &mut self.budget) {
                    Ok(Some(content)) if branch == 0 => {
                        let name = path.unwrap_or("(no path)").to_owned();
                        layer.files.push(Embedded {
                            appends: file.is_true("append"),
                            ..embedded(name, path, content, holder)
                        });
                    }
                    Ok(_) => {}
                    Err(files::Error::Over(limit)) => return self.over(layer, limit),
                    Err(files::Error::Undecodable(cause, help)) => {
                        let message = format!(
                            "the content does not match its `encoding`: {cause}; this and later files are not written"
                        );
                        layer
                            .problems
                            .add(&rules::CONTENT_ENCODING, holder, message, help)
                            .related(file.span_of("encoding"), "declared here");
                    }
                }
            }
        }
    }

    pub(super) fn ignition(&mut self, layer: &mut Layer, mut parsed: Option<Node>) {
        let read = &mut |source: &Src| {
            parsed
                .take()
                .map_or_else(|| json::parse(source), Ok)
                .map(plain)
        };
        keep(
            layer,
            template::read(&layer.source, Language::Json, read),
            &rules::JSON,
        );
        layer.configs = layer
            .documents
            .iter()
            .filter_map(|document| Config::read(&document.root, &mut layer.problems))
            .collect();
        self.resources(layer);
    }

    pub(super) fn butane(&mut self, layer: &mut Layer) {
        layer.problems = Report::new(Setting {
            words: Words::Respelled(fields::in_butane_words),
            ..layer.problems.setting().clone()
        });
        self.read_yaml(layer, Dialect::Butane);
        for document in &layer.documents {
            match butane::translate(
                &document.root,
                self.files,
                &mut self.budget,
                &mut layer.problems,
            ) {
                butane::Outcome::Translated(config) => layer.configs.push(config),
                butane::Outcome::Unsupported => layer.kind = Kind::OTHER_BUTANE,
                butane::Outcome::Invalid => {}
            }
        }
        self.resources(layer);
    }

    fn resources(&mut self, layer: &mut Layer) {
        let Some(root) = layer.configs.first().map(|config| config.root.clone()) else {
            return;
        };
        let mut merges = 0..;
        for Resource { role, node, owner } in resource::all(&root) {
            let holder = node.span_of("source");
            let name = match role {
                Role::Merge => format!("config.merge.{}", merges.next().unwrap_or(0)),
                Role::Replace => "config.replace".into(),
                Role::Authority => "certificate authority".into(),
                Role::KeyFile => format!("key of {}", owner.str_at("name").unwrap_or("a volume")),
                Role::Contents | Role::Append => owner.str_at("path").unwrap_or("(no path)").into(),
            };
            match resource::content(node, &mut self.budget) {
                None => layer
                    .remotes
                    .extend(resource::remote_url(node).map(|url| (url.into(), holder.clone()))),
                Some(Err(gzip::Error::Over(limit))) => return self.over(layer, limit),
                Some(Err(gzip::Error::Damaged(cause))) => {
                    let rule = if role.is_config() {
                        &rules::DAMAGED_LAYER
                    } else {
                        &rules::CONTENT_ENCODING
                    };
                    let message =
                        format!("the data is labelled gzip, but {cause}; the boot stops here");
                    let found = layer.problems.add(
                        rule,
                        node.span_of("compression"),
                        message,
                        "gzip the data, or remove `compression`",
                    );
                    found.related(holder, "the data");
                }
                Some(Ok(content)) if role.is_config() => {
                    if let Err(limit) = self.budget.spend_parts(1) {
                        return self.over(layer, limit);
                    }
                    layer.children.push(Layer {
                        name: Some(name),
                        ..self.layer_in(child_standing(layer, &content), &content, None, None)
                    });
                }
                Some(Ok(content)) => {
                    let file = embedded(
                        name,
                        owner.str_at("path").filter(|_| role.is_file()),
                        content,
                        holder,
                    );
                    layer.files.push(Embedded {
                        appends: role == Role::Append,
                        is_key: role == Role::KeyFile,
                        ..file
                    });
                }
            }
        }
        for unit in root.items_at("systemd.units") {
            let name = unit.str_at("name").unwrap_or_default();
            let dropins = unit.items_at("dropins").iter().map(|node| {
                (
                    format!("{name}.d/{}", node.str_at("name").unwrap_or_default()),
                    node,
                )
            });
            for (name, node) in [(name.to_owned(), unit)].into_iter().chain(dropins) {
                let path = format!("/etc/systemd/system/{name}");
                let content = node.filled("contents").and_then(Node::known_content);
                layer.files.extend(content.map(|content| {
                    embedded(path.clone(), Some(&path), content, node.span_of("contents"))
                }));
            }
        }
    }

    pub(super) fn wrapper(&mut self, layer: &mut Layer, parsed: Option<Node>) {
        let source = layer.source.clone();
        let roots = match parsed {
            Some(root) => vec![root],
            None if source.first_line().bytes().starts_with(b"{") => match json::parse(&source) {
                Ok(root) => vec![root],
                Err(fault) => {
                    return report_fault(
                        layer,
                        &rules::JSON,
                        &source.span(fault.range.clone()),
                        *fault,
                    );
                }
            },
            None => {
                let stream = yaml::parse_all(&source, Dialect::Go, &mut self.budget);
                if let Some(fault) = stream.fault {
                    let span = source.span(fault.range.clone());
                    if stream.documents.is_empty() || fault.limit.is_some() {
                        return report_fault(layer, &rules::YAML, &span, *fault);
                    }
                    layer.problems.add(
                        &rules::NOT_CHECKED,
                        &span,
                        format!(
                            "the documents from here on were not read: {}",
                            fault.message
                        ),
                        fault.help,
                    );
                }
                stream
                    .documents
                    .into_iter()
                    .map(|document| document.root)
                    .collect()
            }
        };
        let slots: Vec<_> = roots.iter().flat_map(wrapper::slots).collect();
        if let Err(limit) = self.budget.spend_parts(slots.len()) {
            return self.over(layer, limit);
        }
        for slot in slots {
            let Some(value) = slot.value.known_content() else {
                continue;
            };
            let child = if slot.is_base64 {
                self.declared_base64(&value)
            } else {
                self.layer(&value, None, None)
            };
            if slot.is_certain || is_user_data(&child) || child.damage().has(&rules::INPUT_LIMIT) {
                layer.children.push(Layer {
                    name: Some(slot.name),
                    ..child
                });
            }
        }
    }

    pub(super) fn lxd(&mut self, layer: &mut Layer) {
        // Placeholders inside a value belong to that value, so the outer file is a template only if it must be.
        match yaml::parse(&layer.source, Dialect::Go, &mut self.budget) {
            Ok(document) => layer.documents.push(document),
            Err(_) => self.read_yaml(layer, Dialect::Go),
        }
        let Some(root) = layer.document().cloned() else {
            return;
        };
        for profile in lxd::profiles(&root) {
            let name = profile.str_at("name").map(str::to_owned);
            let mut child = Layer {
                kind: Kind::Profile,
                name,
                documents: vec![plain(profile.clone())],
                ..blank(&profile.span.to_source())
            };
            for key in lxd::data_keys() {
                let value = lxd::config(profile)
                    .and_then(|config| config.get(key))
                    .and_then(Node::known_content);
                let Some(value) = value.filter(|value| value.len() > 0) else {
                    continue;
                };
                if let Err(limit) = self.budget.spend_parts(1) {
                    return self.over(layer, limit);
                }
                let expected = (lxd::Data::of_key(key) == Some(lxd::Data::Network))
                    .then_some(Kind::NetworkConfig);
                child.children.push(Layer {
                    name: Some(key.into()),
                    ..self.layer_in(Standing::LxdValue, &value, None, expected)
                });
            }
            layer.children.push(child);
        }
    }
}

/// The upstream validators do not look inside a child, but for Butane's at an inline one of its own spec.
fn child_standing(parent: &Layer, child: &Src) -> Standing {
    if parent.kind != Kind::Butane {
        return match parent.problems.setting().standing {
            Standing::ChildOfButane => Standing::ChildOfButane,
            _ => Standing::ChildOfIgnition,
        };
    }
    let is_inline = !matches!(child.origin, Origin::Decoded { via, .. } if via != "string");
    let spec = || Spec::parse(json::parse(child).ok()?.str_at("ignition.version")?);
    if is_inline && spec() == parent.configs.first().map(|config| config.spec) {
        Standing::Alone
    } else {
        Standing::ChildOfButane
    }
}
