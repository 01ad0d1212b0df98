//! `unpack`: what is inside a payload.

mod folder;
mod ignition;

pub use folder::{Contents, Folder, folder, opened_parts};
pub use ignition::{HeatMetadata, ignition, is_wrapper, open_wrapper};

use std::path::PathBuf;

use anyhow::Result;

use crate::diagnostic::wording::{count, quote};
use crate::ops::finding::{WithMessages, refusal, with_messages};
use crate::ops::input::{self, Input, OnDamage, ParseOptions, Selection, Tree};
use crate::ops::{manifest, pack};
use crate::payload::{self, Kind, Layer};
use crate::source::Files;
use crate::syntax::template::{Engine, Instance};

const CREDENTIALS_STAY: &str = "Heat's credentials stay behind, so a node booted from this config never reports to Heat; `--heat-metadata add` includes them";
const NOT_RENDERED: &str =
    "this template cannot be rendered in full here; `validate` with `--instance-data` says why";

pub struct Request {
    pub input: Input,
    pub selection: Selection,
    pub wanted: Wanted,
    /// With it, a jinja template is given as it renders.
    pub instance: Option<Instance>,
    /// Go on with a damaged payload.
    pub force: bool,
}

pub enum Wanted {
    /// The payload without its outer encodings.
    Payload,
    /// One part's body, by its number from 1 or its name.
    Part(String),
    Ignition(Option<HeatMetadata>),
}

pub struct Unpacked {
    pub bytes: Vec<u8>,
    pub warning: Option<&'static str>,
}

pub fn unpack(request: &Request, files: &dyn Files) -> Result<WithMessages<Unpacked>> {
    with_messages(|messages| {
        let parse_options = ParseOptions {
            instance: request.instance.as_ref(),
            ..ParseOptions::new(files)
        };
        let root =
            pack::load_with(&request.selection, &request.input, parse_options, messages)?.root;
        let payload =
            request
                .selection
                .choose_sound(&root, OnDamage::with_force(request.force), messages)?;
        extract(payload, request)
            .map_err(|cause| refusal(format!("{}: {cause}", root.raw().file())))
    })
}

pub struct FolderRequest {
    pub input: Input,
    pub selection: Selection,
    pub contents: Contents,
    /// Where the caller will write it.
    pub directory: PathBuf,
    /// Go on with a damaged payload.
    pub force: bool,
}

pub fn into_folder(request: &FolderRequest, files: &dyn Files) -> Result<WithMessages<Folder>> {
    with_messages(|messages| {
        let root = pack::load(&request.selection, &request.input, files, messages)?.root;
        let payload =
            request
                .selection
                .choose_sound(&root, OnDamage::with_force(request.force), messages)?;
        let (top, mut stale) = (request.directory.join(manifest::FILES), Folder::new());
        // A folder that cannot be walked is refused by `pack` too.
        for leaf in Tree::at(&top, &|_| false, files).unwrap_or_default().leaves {
            stale.push((
                leaf.below,
                input::read(&leaf.local, files)?.bytes().to_vec(),
            ));
        }
        Ok(folder(
            payload,
            request.contents,
            &stale,
            &mut messages.notes,
        ))
    })
}

/// The error says why there is nothing to extract.
fn extract(payload: &Layer, request: &Request) -> Result<Unpacked, String> {
    let layer = match &request.wanted {
        Wanted::Ignition(metadata) => {
            let extracted = ignition(payload, *metadata)?;
            return Ok(Unpacked {
                bytes: extracted.json,
                warning: extracted.leaves_credentials.then_some(CREDENTIALS_STAY),
            });
        }
        Wanted::Part(wanted) => part(payload, wanted)?,
        Wanted::Payload if payload.kind() == Kind::Profile => part(payload, "1")?,
        Wanted::Payload if payload.opened().kind() == Kind::Empty => {
            return Err("it is empty".into());
        }
        Wanted::Payload => payload.opened(),
    };
    let bytes = match layer.template() {
        Some(template) if request.instance.is_some() && template.engine == Engine::CloudInit => {
            template.only_text().ok_or(NOT_RENDERED)?.bytes()
        }
        _ => layer.raw().bytes(),
    };
    Ok(Unpacked {
        bytes: bytes.to_vec(),
        warning: None,
    })
}

/// One part's body, by its number from 1 or its name.
fn part<'a>(payload: &'a Layer, wanted: &str) -> Result<&'a Layer, String> {
    let parts = payload.parts();
    let by_number = wanted
        .parse::<usize>()
        .ok()
        .and_then(|number| parts.get(number.checked_sub(1)?).copied());
    let by_name = || {
        parts
            .iter()
            .copied()
            .find(|part| part.name() == Some(wanted))
    };
    let as_delivered = || {
        payload::delivered(&[payload])
            .into_iter()
            .find(|part| part.name == wanted)
            .map(|part| part.layer)
    };
    let Some(found) = by_number.or_else(by_name).or_else(as_delivered) else {
        return Err(format!(
            "there is no part {}; the payload has {}, which `userdata inspect` lists",
            quote(wanted),
            count(parts.len(), "part")
        ));
    };
    Ok(if found.is_gzip_part() {
        found.opened()
    } else {
        found
    })
}
