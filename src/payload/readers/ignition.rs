//! Ignition and Butane configs, and what is embedded in them.

use crate::agent::butane::{self, LocalFiles};
use crate::agent::ignition::resource::{self, Resource, Role};
use crate::agent::ignition::{Config, Spec, fields};
use crate::diagnostic::{ConfigRole, Setting, Words, rules};
use crate::payload::kind::Foreign;
use crate::payload::layer::{Body, Carried, Embedded, IgnitionBody, Purpose, Remote};
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::source::Src;
use crate::source::limits::Limit;
use crate::syntax::codec::gzip;
use crate::syntax::doc::yaml::{Dialect, Document};
use crate::syntax::doc::{Node, json};
use crate::syntax::template::{self, Language, Reading};

/// `parsed` is the JSON document, where telling the kind took parsing it.
pub fn ignition(opening: &mut Opening, mut parsed: Option<Node>) -> Opened {
    let read = &mut |source: &Src| match parsed.take() {
        Some(root) => Ok(Document::from(root)),
        None => json::parse(source).map(Document::from),
    };
    let attempt = template::read(opening.source, Language::Json, opening.templates, read);
    let reading = opening.accept(attempt, &rules::JSON);
    let documents = reading.documents.iter();
    let configs = documents
        .filter_map(|document| Config::read(&document.root, opening.problems))
        .collect();
    let role = match opening.problems.setting().role {
        ConfigRole::ChildOfButane => ConfigRole::ChildOfButane,
        _ => ConfigRole::ChildOfIgnition,
    };
    let (body, children) = with_contents(reading, configs, opening);
    Opened {
        body: Body::Ignition(body),
        nested: children.into_iter().map(|child| child.role(role)).collect(),
    }
}

pub fn butane(opening: &mut Opening, files: &dyn LocalFiles) -> Opened {
    let role = opening.problems.setting().role;
    opening.problems.move_to(Setting {
        role,
        words: Words::Respelled(fields::in_butane_words),
    });
    let reading = opening.read_yaml(Dialect::Butane);
    let mut configs = Vec::new();
    for document in &reading.documents {
        match butane::translate(&document.root, files, opening.budget, opening.problems) {
            butane::Outcome::Translated(config) => configs.push(config),
            butane::Outcome::Unsupported => return Body::Foreign(Foreign::Butane, reading).into(),
            butane::Outcome::Invalid => {}
        }
    }
    let spec = configs.first().map(|config| config.spec);
    let (body, children) = with_contents(reading, configs, opening);
    let place = |child: Nested| {
        if is_checked_by_butane(&child.raw, spec) {
            child
        } else {
            child.role(ConfigRole::ChildOfButane)
        }
    };
    Opened {
        body: Body::Butane(body),
        nested: children.into_iter().map(place).collect(),
    }
}

/// Butane looks only into an inline child of its own spec.
fn is_checked_by_butane(child: &Src, own_spec: Option<Spec>) -> bool {
    let spec = || Spec::parse(json::parse(child).ok()?.str_at("ignition.version")?);
    child.is_built() && spec() == own_spec
}

#[derive(Default)]
struct Contents {
    carried: Carried,
    children: Vec<Nested>,
}

fn with_contents(
    reading: Reading,
    configs: Vec<Config>,
    opening: &mut Opening,
) -> (IgnitionBody, Vec<Nested>) {
    let mut contents = Contents::default();
    if let Some(config) = configs.first() {
        match contents.add_resources(&config.root, opening) {
            Ok(()) => contents.add_units(&config.root),
            Err(limit) => opening.over(limit),
        }
    }
    (
        IgnitionBody {
            reading,
            configs,
            carried: contents.carried,
            children: Vec::new(),
        },
        contents.children,
    )
}

impl Contents {
    fn add_resources(&mut self, root: &Node, opening: &mut Opening) -> Result<(), Limit> {
        let mut merges = 0..;
        for found in resource::all(root) {
            let Resource { role, node, owner } = found;
            let (name, purpose) = match (role, owner.str_at("path")) {
                (Role::Merge, _) => (
                    format!("config.merge.{}", merges.next().unwrap_or(0)),
                    Purpose::Other,
                ),
                (Role::Replace, _) => ("config.replace".into(), Purpose::Other),
                (Role::Authority, _) => ("certificate authority".into(), Purpose::Other),
                (Role::KeyFile, _) => (
                    format!("key of {}", owner.str_at("name").unwrap_or("a volume")),
                    Purpose::VolumeKey,
                ),
                (Role::Contents, Some(path)) => (path.into(), Purpose::File),
                (Role::Append, Some(path)) => (path.into(), Purpose::Addition),
                (Role::Contents | Role::Append, None) => ("(no path)".into(), Purpose::Other),
            };
            let holder = node.span_of("source").clone();
            match resource::content(node, opening.budget) {
                None => {
                    let remote = resource::remote_url(node).map(|url| Remote {
                        url: url.into(),
                        span: holder,
                    });
                    self.carried.remotes.extend(remote);
                }
                Some(Err(gzip::Error::Over(limit))) => return Err(limit),
                Some(Err(gzip::Error::Damaged(cause))) => report_not_gzip(found, cause, opening),
                Some(Ok(content)) if role.is_config() => {
                    opening.budget.spend_parts(1)?;
                    self.children
                        .push(Nested::new(content, Form::Content(None)).named(name));
                }
                Some(Ok(content)) => self.carried.files.push(Embedded {
                    name,
                    purpose,
                    content,
                    holder,
                }),
            }
        }
        Ok(())
    }

    fn add_units(&mut self, root: &Node) {
        for unit in root.items_at("systemd.units") {
            let name = unit.str_at("name").unwrap_or_default();
            self.add_unit_file(name, unit);
            for dropin in unit.items_at("dropins") {
                self.add_unit_file(
                    &format!("{name}.d/{}", dropin.str_at("name").unwrap_or_default()),
                    dropin,
                );
            }
        }
    }

    fn add_unit_file(&mut self, name: &str, node: &Node) {
        let Some(content) = node.filled("contents").and_then(Node::known_content) else {
            return;
        };
        self.carried.files.push(Embedded {
            name: format!("/etc/systemd/system/{name}"),
            purpose: Purpose::File,
            content,
            holder: node.span_of("contents").clone(),
        });
    }
}

fn report_not_gzip(
    Resource { role, node, .. }: Resource,
    cause: impl std::fmt::Display,
    opening: &mut Opening,
) {
    let rule = if role.is_config() {
        &rules::DAMAGED_LAYER
    } else {
        &rules::CONTENT_ENCODING
    };
    let message = format!("the data is labelled gzip, but {cause}; the boot stops here");
    opening
        .problems
        .add(
            rule,
            node.span_of("compression"),
            message,
            "gzip the data, or remove `compression`",
        )
        .related(node.span_of("source"), "the data");
}
