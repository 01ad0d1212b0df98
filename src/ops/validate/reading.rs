//! Reads and parses one job's file, as far as the way it was found calls for.

use super::Request;
use super::search::{FoundBy, Job};
use crate::discover::evidence::{self, Name};
use crate::discover::{self, Evidence};
use crate::ops::input::{self, ParseOptions};
use crate::payload::{Kind, Layer, Templates};
use crate::source::limits::INPUT_BYTES;
use crate::source::{Files, Source, Src};
use crate::syntax::template::Engine;
use anyhow::{Context, Result};
use std::path::Path;

pub fn read_if_worthwhile(
    path: &Path,
    name: &Name,
    wanted: Option<Kind>,
    files: &dyn Files,
) -> Result<Option<Src>> {
    if name.rules_it_out() {
        return Ok(None);
    }
    let start = files
        .read(path, evidence::LARGE_BYTES)
        .with_context(|| format!("reading {}", path.display()))?;
    if discover::is_script(&start) && !name.says_boot_script() && wanted.is_none() {
        return Ok(None);
    }
    if start.len() < evidence::LARGE_BYTES {
        return Ok(Some(Source::input(path.to_string_lossy(), start)));
    }
    if !name.may_be_host() && !evidence::is_worth_parsing(name, &start) {
        return Ok(None);
    }
    let whole = input::read(path, files)?;
    let plain = whole.plain().unwrap_or_else(|| whole.clone());
    let is_readable = whole.len() <= INPUT_BYTES && !plain.is_wide();
    Ok((!is_readable || evidence::is_worth_parsing(name, plain.bytes())).then_some(whole))
}

pub fn parse_options<'a>(
    request: &'a Request,
    job: &Job,
    files: &'a dyn Files,
) -> ParseOptions<'a> {
    ParseOptions {
        files_dir: job.settings.files_dir.clone(),
        guesses_files_dir: job.met == FoundBy::InFolder && job.settings.files_dir.is_none(),
        // In a search, the kind picks files out.
        kind: if job.met == FoundBy::ByName {
            request.kind
        } else {
            None
        },
        instance: request.instance.as_ref(),
        templates: match (job.met, Name::of(&job.path).evidence()) {
            (FoundBy::ByName, Evidence::Met) => Templates::Recognised,
            _ => Templates::Suspected,
        },
        ..ParseOptions::new(files)
    }
}

/// A Terraform template is rendered, if there are values for it.
pub fn parse(request: &Request, job: &Job, source: &Src, files: &dyn Files) -> Layer {
    let options = parse_options(request, job, files);
    let layer = options.parse(source, Some(&job.path), None);
    if layer
        .template()
        .is_none_or(|template| template.engine != Engine::Terraform)
    {
        return layer;
    }
    let variables = &job.settings.variables.overridden_by(&request.variables);
    if variables.is_empty() {
        return layer;
    }
    let options = ParseOptions {
        variables: Some(variables),
        ..options
    };
    options.parse(
        &discover::render(source, variables).text,
        Some(&job.path),
        None,
    )
}
