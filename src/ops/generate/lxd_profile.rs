//! An LXD or Incus profile from payloads, or an existing one with its keys moved.

use std::path::PathBuf;

use serde_json::json;

use super::Inputs;
use crate::agent::lxd::{self, Data};
use crate::diagnostic::rules::INPUT_LIMIT;
use crate::discover::Variables;
use crate::lint;
use crate::ops::finding::{Messages, WithMessages, refusal, with_messages};
use crate::ops::input::{self, ParseOptions, Selection};
use crate::payload::{Kind, Layer};
use crate::source::Files;
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Entry, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    New,
    Legacy,
    Both,
}

pub struct Profile {
    pub yaml: String,
    /// Legacy keys whose different value was hidden by the new key, and is gone.
    pub dropped: Vec<&'static str>,
    /// The profile that it started from has comments, which it lacks.
    pub loses_comments: bool,
}

pub struct Request {
    /// A profile to start from.
    pub from: Option<PathBuf>,
    pub values: Vec<(Data, PathBuf)>,
    pub variables: Variables,
    pub keys: Keys,
    /// Go on despite errors in the values.
    pub force: bool,
}

pub fn generate(request: &Request, files: &dyn Files) -> anyhow::Result<WithMessages<Profile>> {
    let paths = request.values.iter().map(|(_, path)| path.as_path());
    let inputs = Inputs {
        paths: paths.collect(),
        variables: &request.variables,
        files,
    };
    let as_profile = ParseOptions {
        kind: Some(Kind::Lxd),
        ..ParseOptions::new(files)
    };
    with_messages(|messages| {
        let from = request
            .from
            .as_ref()
            .map(|path| as_profile.load(path))
            .transpose()?;
        if let Some(layer) = &from
            && (layer.document().is_none() || layer.damage().has(&INPUT_LIMIT))
        {
            let reason = format!("{} cannot be read", layer.raw().file());
            return Err(input::refuse(layer, layer.damage(), reason, messages));
        }
        let mut roots = Vec::new();
        for (data, path) in &request.values {
            let kind = (*data == Data::Network).then_some(Kind::NetworkConfig);
            roots.push((*data, inputs.load(path, kind, messages)?));
        }
        let mut values = Vec::new();
        for (data, root) in &roots {
            let payload = Selection::default().choose(root, messages)?;
            vet(payload, request, messages)?;
            values.push((*data, payload));
        }
        profile(from.as_ref(), &values, request.keys).map_err(refusal)
    })
}

/// Whether its text has a `#` that is in none of its keys and values.
fn has_comments(profile: &Layer) -> bool {
    let marks = |text: &str| text.matches('#').count();
    let kept = profile
        .document()
        .map_or(0, |root| marks(&crate::syntax::doc::json::compact(root)));
    marks(&profile.source.whole().text()) > kept
}

/// Shows the findings of a value, and refuses on errors.
fn vet(payload: &Layer, request: &Request, messages: &mut Messages) -> anyhow::Result<()> {
    let report = lint::together(&[payload], &lint::Options::default());
    let has_errors = report.has_errors();
    input::show(payload, report, messages);
    if has_errors && !request.force {
        return Err(refusal("nothing was written; `--force` writes it anyway"));
    }
    Ok(())
}

fn profile(from: Option<&Layer>, values: &[(Data, &Layer)], keys: Keys) -> Result<Profile, String> {
    let mut root = match from {
        Some(layer) => match layer.document() {
            Some(root) if layer.template().is_none() => root.clone(),
            _ => return Err("`--from` takes a profile, not a template".into()),
        },
        None => super::tree(&json!({"config": {}})),
    };
    let mut texts = Vec::new();
    for (data, layer) in values {
        let inner = layer.opened();

        let suits_key = !inner.kind().is_ignition()
            && (inner.kind() == Kind::NetworkConfig) == (*data == Data::Network);
        let text = if suits_key {
            String::from_utf8(inner.repaired()).ok()
        } else {
            None
        };
        texts.push((
            *data,
            text.ok_or_else(|| {
                format!(
                    "{} is not text that `{}` can hold",
                    layer.raw().file(),
                    data.key()
                )
            })?,
        ));
    }
    let wanted: Vec<_> = lxd::profiles(&root)
        .iter()
        .map(|profile| profile.span.id())
        .collect();
    if wanted.len() != 1 && !texts.is_empty() {
        return Err(
            "`--from` must hold exactly one profile to take new values; pass one from `lxc profile show`".into()
        );
    }
    let mut dropped = Vec::new();
    let profiles = if root.is_map() && wanted == [root.span.id()] {
        vec![&mut root]
    } else if root.is_list() {
        root.children_mut()
    } else {
        root.get_mut("profiles")
            .map(Node::children_mut)
            .unwrap_or_default()
    };
    for profile in profiles.into_iter().filter(|profile| profile.is_map()) {
        let span = profile.span.clone();
        let mut entries = profile
            .get("config")
            .map(|config| config.entries().to_vec())
            .unwrap_or_default();
        for data in Data::ALL {
            let given = texts
                .iter()
                .find(|(given, _)| *given == data)
                .map(|(_, text)| Node::string(&span, text));
            dropped.extend(set(&mut entries, data, given, keys));
        }
        profile.set("config", Node::map(&span, entries));
    }
    Ok(Profile {
        loses_comments: from.is_some_and(has_comments),
        yaml: yaml::write(
            &root,
            &Layout {
                keeps_plain: true,
                ..Layout::READABLE
            },
        ),
        dropped,
    })
}

/// Writes one kind of data under the chosen keys, where its first key stood. Gives the key whose value is lost.
fn set(
    entries: &mut Vec<Entry>,
    data: Data,
    given: Option<Node>,
    keys: Keys,
) -> Option<&'static str> {
    let held = |key: &str| {
        entries
            .iter()
            .rfind(|entry| {
                entry.name() == key && entry.value.as_str() != Some("") && !entry.value.is_null()
            })
            .map(|entry| entry.value.clone())
    };
    let (new, legacy) = (held(data.key()), held(data.legacy_key()));
    let loses = given.is_none()
        && new
            .as_ref()
            .zip(legacy.as_ref())
            .is_some_and(|(new, legacy)| !new.same(legacy));
    let value = given.or(new).or(legacy)?;
    let place = entries
        .iter()
        .position(|entry| Data::of_key(entry.name()) == Some(data))
        .unwrap_or(entries.len());
    entries.retain(|entry| Data::of_key(entry.name()) != Some(data));
    let names = [
        (data.key(), keys != Keys::Legacy),
        (data.legacy_key(), keys != Keys::New),
    ];
    entries.splice(
        place..place,
        names
            .into_iter()
            .filter(|(_, is_wanted)| *is_wanted)
            .map(|(name, _)| Entry {
                key: Node::string(&value.span, name),
                value: value.clone(),
            }),
    );
    loses.then(|| data.legacy_key())
}
