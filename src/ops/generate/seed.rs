//! A NoCloud or config-drive image, of files that have been checked.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::json;

use super::Inputs;
use crate::agent::seed::Layout;
use crate::discover::Variables;
use crate::lint;
use crate::ops::finding::{Messages, WithMessages, refusal, with_messages};
use crate::ops::input::{self};
use crate::payload::{Foreign, Kind};
use crate::source::Files;
use crate::source::limits::Budget;
use crate::syntax::codec::{digest, iso};
use crate::syntax::doc::json;
use crate::syntax::doc::yaml::{self, Dialect};

pub struct Request {
    pub layout: Layout,
    pub user_data: PathBuf,
    pub meta_data: Option<PathBuf>,
    pub network_config: Option<PathBuf>,
    pub vendor_data: Option<PathBuf>,
    pub variables: Variables,
    /// Go on despite errors in the files.
    pub force: bool,
}

pub fn generate(request: &Request, files: &dyn Files) -> Result<WithMessages<Vec<u8>>> {
    with_messages(|messages| {
        let layout = request.layout;
        let others = request.vendor_data.iter().chain(&request.network_config);
        let inputs = Inputs {
            paths: others
                .chain([&request.user_data])
                .map(PathBuf::as_path)
                .collect(),
            variables: &request.variables,
            files,
        };
        let mut vetted = |path, kind| vet(path, kind, request, &inputs, messages);
        let mut contents = vec![(layout.user_data(), vetted(&request.user_data, None)?)];
        if let Some(path) = &request.vendor_data {
            contents.push((
                layout.vendor_data(),
                vendor_data(vetted(path, None)?, layout, path)?,
            ));
        }
        if let Some(path) = &request.network_config {
            let Some(name) = layout.network_config() else {
                return Err(refusal(
                    "a config drive cannot carry a network-config; use `--format nocloud`",
                ));
            };
            contents.push((name, vetted(path, Some(Kind::NetworkConfig))?));
        }
        let meta_data = match &request.meta_data {
            Some(path) => given_meta_data(path, layout, files, messages)?,
            None => default_meta_data(&contents, layout),
        };
        contents.push((layout.meta_data(), meta_data));
        iso::write(layout.label(), &contents).map_err(|cause| anyhow!("writing the image: {cause}"))
    })
}

/// The file's bytes, if the guest can use them as they are.
fn vet(
    path: &Path,
    kind: Option<Kind>,
    request: &Request,
    inputs: &Inputs,
    messages: &mut Messages,
) -> Result<Vec<u8>> {
    let layer = inputs.load(path, kind, messages)?;
    let is_unread = matches!(
        layer.opened().kind(),
        Kind::Butane
            | Kind::Wrapper
            | Kind::Seed
            | Kind::Lxd
            | Kind::Foreign(Foreign::Butane | Foreign::Autoinstall)
    );
    if is_unread
        || layer.kind() == Kind::Base64
        || (layer.opened().kind() == Kind::NetworkConfig) != kind.is_some()
    {
        return Err(refusal(format!(
            "{}: no guest reads {} from this file of a seed; give it what `userdata pack` makes",
            path.display(),
            layer.kind().name()
        )));
    }
    let report = lint::payload(&layer, &lint::Options::default());
    let is_refused = report.has_errors()
        && (!request.force || report.has(&crate::diagnostic::rules::INPUT_LIMIT));
    input::show(&layer, report, messages);
    if is_refused {
        return Err(refusal(
            "nothing was written; `--force` writes it despite errors",
        ));
    }
    Ok(layer.raw().bytes().to_vec())
}

fn vendor_data(content: Vec<u8>, layout: Layout, path: &Path) -> Result<Vec<u8>> {
    if layout == Layout::NoCloud {
        return Ok(content);
    }
    let text = String::from_utf8(content).map_err(|_| {
        refusal(format!(
            "{}: a config drive carries vendor-data only as text; give it uncompressed",
            path.display()
        ))
    })?;
    Ok(json!({"cloud-init": text}).to_string().into_bytes())
}

/// An id that follows the content, so that a disk which has booted once applies a changed seed.
fn default_meta_data(contents: &[(&str, Vec<u8>)], layout: Layout) -> Vec<u8> {
    let digests: String = contents
        .iter()
        .map(|(name, content)| format!("{name} {}\n", digest::sha256(content)))
        .collect();
    let id = format!("iid-{}", &digest::sha256(digests.as_bytes())[..16]);
    match layout {
        Layout::NoCloud => format!("instance-id: {id}\n").into_bytes(),
        Layout::ConfigDrive => json!({"uuid": id}).to_string().into_bytes(),
    }
}

fn given_meta_data(
    path: &Path,
    layout: Layout,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Vec<u8>> {
    let source = input::read_text(path, files)?;
    let parsed = match layout {
        Layout::NoCloud => yaml::parse(&source, Dialect::PyYaml, &mut Budget::default())
            .map(|document| document.root),
        Layout::ConfigDrive => json::parse(&source),
    };
    let root = parsed.map_err(|fault| {
        let (line, column) = source.span(fault.range.clone()).position();
        refusal(format!(
            "{}:{line}:{column}: {}; {}",
            source.file(),
            fault.message,
            fault.help
        ))
    })?;
    match layout {
        _ if !root.is_map() && !root.is_null() => {
            return Err(refusal(format!(
                "{}: meta-data is a mapping, such as `instance-id: web-1`",
                source.file()
            )));
        }
        Layout::ConfigDrive if root.filled("uuid").is_none() => {
            return Err(refusal(format!(
                "{}: cloud-init needs a `uuid` in a config drive's meta-data; add one",
                source.file()
            )));
        }
        Layout::NoCloud if root.filled("instance-id").is_none() => {
            let note = "the meta-data has no `instance-id`, so a disk that has booted once ignores this seed";
            messages.notes.push(note.into());
        }
        _ => {}
    }
    Ok(source.bytes().to_vec())
}
