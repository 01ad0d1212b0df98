//! Documents that hold payloads: what a cloud's command line prints, and LXD's profiles.

use crate::agent::{lxd, wrapper};
use crate::diagnostic::{ConfigRole, rules};
use crate::payload::kind::Kind;
use crate::payload::layer::Body;
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, json};
use crate::syntax::template::Reading;

/// `parsed` is the JSON document, where telling the kind took parsing it.
pub fn wrapper(opening: &mut Opening, parsed: Option<Node>) -> Opened {
    let roots = match parsed {
        Some(root) => vec![root],
        None if opening.source.first_line().bytes().starts_with(b"{") => {
            json_document(opening).into_iter().collect()
        }
        None => yaml_documents(opening),
    };
    let slots: Vec<_> = roots.iter().flat_map(wrapper::slots).collect();
    let mut opened = Opened::from(Body::Wrapper(Vec::new()));
    if !opening.admits_parts(slots.len()) {
        return opened;
    }
    for slot in slots {
        let Some(value) = slot.value.known_content() else {
            continue;
        };
        let form = if slot.is_base64 {
            Form::Base64
        } else {
            Form::Content(None)
        };
        opened.nested.push(Nested {
            is_tentative: !slot.is_certain,
            ..Nested::new(value, form).named(slot.name)
        });
    }
    opened
}

fn json_document(opening: &mut Opening) -> Option<Node> {
    let source = opening.source;
    json::parse(source)
        .map_err(|fault| {
            opening.report_fault(&rules::JSON, &source.span(fault.range.clone()), *fault)
        })
        .ok()
}

fn yaml_documents(opening: &mut Opening) -> Vec<Node> {
    let stream = yaml::parse_all(opening.source, Dialect::Go, opening.budget);
    if let Some(fault) = stream.fault {
        let span = opening.source.span(fault.range.clone());
        if stream.documents.is_empty() || fault.limit.is_some() {
            opening.report_fault(&rules::YAML, &span, *fault);
            return Vec::new();
        }
        let message = format!(
            "the documents from here on were not read: {}",
            fault.message
        );
        opening
            .problems
            .add(&rules::NOT_CHECKED, &span, message, fault.help);
    }
    stream
        .documents
        .into_iter()
        .map(|document| document.root)
        .collect()
}

pub fn lxd(opening: &mut Opening) -> Opened {
    // Placeholders inside a value belong to that value, so the outer file is a template only if it must be.
    let reading = match yaml::parse(opening.source, Dialect::Go, opening.budget) {
        Ok(document) => Reading::from(document),
        Err(_) => opening.read_yaml(Dialect::Go),
    };
    let profiles = reading
        .documents
        .first()
        .map(|document| lxd::profiles(&document.root));
    let nested = profiles
        .unwrap_or_default()
        .into_iter()
        .map(|profile| Nested {
            name: profile.str_at("name").map(str::to_owned),
            ..Nested::new(profile.span.to_source(), Form::Profile(profile.clone()))
        });
    Opened {
        nested: nested.collect(),
        body: Body::Lxd {
            reading,
            profiles: Vec::new(),
        },
    }
}

pub fn profile(opening: &mut Opening, profile: Node) -> Opened {
    let mut nested = Vec::new();
    for key in lxd::data_keys() {
        let given = lxd::config(&profile).and_then(|config| config.get(key));
        let Some(value) = given.and_then(Node::known_content) else {
            continue;
        };
        if value.len() == 0 || !opening.admits_parts(1) {
            continue;
        }
        let expected =
            (lxd::Data::of_key(key) == Some(lxd::Data::Network)).then_some(Kind::NetworkConfig);
        nested.push(
            Nested::new(value, Form::Content(expected))
                .named(key)
                .role(ConfigRole::LxdValue),
        );
    }
    Opened {
        body: Body::Profile {
            reading: Reading::of(profile),
            values: Vec::new(),
        },
        nested,
    }
}
