//! Files from disk, as one more fragment for the agent of the others.
//!
//! That fragment is text like any other, in which each file stands as base64 and leads back to the file itself. So the
//! checks need not know of it. `payload::compress` picks the spelling that is sent.

mod cloud_config;
mod ignition;
mod local;

pub use local::Wanted;

use anyhow::Result;

use crate::agent::ignition::Spec;
use crate::boot::{self, Arrival};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::ops::finding::{Messages, refusal};
use crate::payload::provider::Agent;
use crate::payload::{self, Kind, Layer, Strategy, Templates};
use crate::source::{Files, Src};
use local::LocalFile;

/// What the request says about the payload that the files go into.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub fragments: &'a [&'a Layer],
    pub merging: &'a Strategy,
    pub agent: Option<Agent>,
    pub spec: Option<Spec>,
}

/// The fragments that go after the host's own.
pub fn fragments(
    wanted: &[&Wanted],
    host: Host,
    files: &dyn Files,
    problems: &mut Report,
    messages: &mut Messages,
) -> Result<Vec<Layer>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let arrival = Arrival::of_fragments(host.fragments, host.merging);
    let agent = agent(&arrival, host)?;
    let local = local::read(wanted, files, messages)?;
    let boot = match agent {
        Agent::CloudInit => arrival.cloud_init(None),
        Agent::Ignition => arrival.ignition(None),
    };
    refuse_second_sources(&local, boot.as_slice(), problems);
    local
        .iter()
        .for_each(|file| open_private_key(file, problems));
    Ok(match agent {
        Agent::CloudInit => cloud_config::fragments(&local, &arrival, boot, problems),
        Agent::Ignition => vec![ignition::fragment(
            &local,
            boot.as_ref(),
            host.spec,
            problems,
        )],
    })
}

fn agent(arrival: &Arrival, host: Host) -> Result<Agent> {
    let kinds = || arrival.parts.iter().map(|part| part.layer.kind());
    if kinds().any(|kind| kind == Kind::IGNITION_2) {
        return Err(refusal(
            "files cannot be added to Ignition's spec 2; convert it with `--ignition-version 3.1`",
        ));
    }
    let has_ignition = kinds().any(|kind| kind.is_ignition() || kind == Kind::OTHER_BUTANE);
    let has_others = kinds().any(|kind| !kind.is_ignition() && kind != Kind::OTHER_BUTANE);
    match (host.agent, has_ignition, has_others) {
        (Some(Agent::Ignition), false, true) | (Some(Agent::CloudInit), true, false) => {
            Err(refusal(
                "`for` names another agent than the one that the fragments are for; leave it out",
            ))
        }
        (Some(agent), ..) => Ok(agent),
        (None, true, false) => Ok(Agent::Ignition),
        (None, false, false) if host.spec.is_some() => Ok(Agent::Ignition),
        (None, ..) => Ok(Agent::CloudInit),
    }
}

fn refuse_second_sources(local: &[LocalFile], boots: &[boot::Boot], problems: &mut Report) {
    let written = boot::writes(boots);
    let others = boots.iter().flat_map(boot::Boot::files);
    let nodes: std::collections::HashMap<_, _> = others
        .filter_map(|(_, file)| Some((file.path.known()?.as_str(), file.path.span())))
        .collect();
    for file in local {
        let path = file.path.as_str();
        let Some(other) = written
            .get(path)
            .map(|other| other.name)
            .or(nodes.get(path).copied())
        else {
            continue;
        };
        let message = format!(
            "{} comes both from here and from {}",
            quote(path),
            file.content.file()
        );
        problems
            .add(&rules::PATH_CONFLICT, other, message, "keep one of the two")
            .related(&file.wanted.span, "the file from disk");
    }
}

/// The local mode does not count, which whoever keeps a key private may not expect.
fn open_private_key(file: &LocalFile, problems: &mut Report) {
    let first = file.content.first_line();
    if file.wanted.placement.mode.is_none()
        && first.bytes().starts_with(b"-----BEGIN ")
        && first.bytes().ends_with(b"PRIVATE KEY-----")
    {
        let message = format!(
            "this key gets mode {:04o}, so every account can read it and ssh refuses it",
            file.mode
        );
        problems.add(
            &rules::PRIVATE_KEY,
            &first,
            message,
            "give it by itself, with the mode 0600",
        );
    }
}

fn parse(text: &Src) -> Layer {
    let options = payload::Options {
        templates: Templates::TakenAsText,
        is_generated: true,
        ..Default::default()
    };
    payload::parse(text, options)
}
