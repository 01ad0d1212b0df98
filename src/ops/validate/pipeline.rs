//! The steps of `validate`: discover the sites, read and lint them, decide, and report.
//!
//! Hosts go first, a folder at a time. What no host has brought in is then looked at by itself.

use std::collections::HashSet;
use std::mem::{replace, take};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::checking::{Checked, alone, conclude, options, together};
use super::reading::{parse, parse_options, read_if_worthwhile};
use super::search::{FoundBy, Job};
use super::summary::SiteSummary;
use super::{CheckedFile, Records, Request, Subject, Validation, local_files, parallel, sites};
use crate::boot::Guests;
use crate::discover::evidence::{self, Name};
use crate::discover::{self, Basis, Cache, Evidence, Host, HostFile, Location, foreign};
use crate::lint;
use crate::ops::finding::Messages;
use crate::ops::input::{self, Fragment, Fragments, Overlay, ParseOptions, ResolvedSettings};
use crate::ops::pack;
use crate::payload::{Kind, Layer, Strategy};
use crate::source::{Files, Source, Src};
use crate::syntax::template::{self};

/// The results of this many files are gathered at a time, so that those of a large repository are never held twice.
const WAVE: usize = 8192;

enum Discovered {
    Host(HostFile),
    /// A file that was named, and is no host.
    Payload(Src),
    /// A Butane file, with the neighbours whose output it merges.
    Butane(Vec<PathBuf>),
    /// It waits until it is known whether a host brings it in.
    Later,
}

enum Outcome {
    Checked(Box<Checked>),
    Later,
    /// It is not user-data.
    Skipped,
    /// A host or a manifest brings it in, and it is checked there.
    Elsewhere,
}

impl From<Checked> for Outcome {
    fn from(checked: Checked) -> Self {
        Self::Checked(Box::new(checked))
    }
}

pub fn run(request: &Request, jobs: Vec<Job>, files: &dyn Files) -> Validation {
    let mut outcomes = parallel::map(&jobs, Job::module_folder, |folder, cache| {
        hosts(request, folder, cache, files)
    });

    let opened: HashSet<PathBuf> = outcomes
        .iter()
        .flat_map(|outcome| match outcome {
            Ok(Outcome::Checked(checked)) => checked.brought_in(),
            _ => Vec::new(),
        })
        .collect();
    let is_brought_in = |job: &Job| {
        job.met == FoundBy::InFolder
            && !opened.is_empty()
            && files
                .resolve(&job.path)
                .is_ok_and(|path| opened.contains(&path))
    };
    for (job, outcome) in jobs.iter().zip(&mut outcomes) {
        match outcome {
            Ok(Outcome::Checked(host))
                if !host.opened.is_empty() && !Name::of(&job.path).is_butanes() => {}
            Ok(_) if is_brought_in(job) => *outcome = Ok(Outcome::Elsewhere),
            _ => {}
        }
    }

    let (mut validation, mut found) = (Validation::default(), Vec::new());
    for (wave, (jobs, outcomes)) in jobs.chunks(WAVE).zip(outcomes.chunks_mut(WAVE)).enumerate() {
        check_the_rest(request, jobs, outcomes, files);
        for (index, outcome) in (wave * WAVE..).zip(outcomes) {
            match replace(outcome, Ok(Outcome::Elsewhere)) {
                Ok(Outcome::Checked(mut checked)) => {
                    checked.credit(&jobs[index % WAVE].path);
                    if !matches!(request.records, Records::Nothing) {
                        validation.files_by_job.push((index, checked.paths()));
                    }
                    validation.add(*checked, &mut found);
                }
                Ok(Outcome::Skipped) => validation.skipped += 1,
                Ok(Outcome::Later | Outcome::Elsewhere) => {}
                Err(error) => validation.unreadable.push(error),
            }
        }
    }
    validation.settle(found, files);
    Validation { jobs, ..validation }
}

/// The files that no host has brought in.
fn check_the_rest(
    request: &Request,
    jobs: &[Job],
    outcomes: &mut [Result<Outcome>],
    files: &dyn Files,
) {
    let waiting = jobs
        .iter()
        .zip(outcomes)
        .filter(|(_, outcome)| matches!(outcome, Ok(Outcome::Later)));
    let (jobs, outcomes): (Vec<_>, Vec<_>) = waiting.unzip();
    let each =
        |batch: &[&&Job], _: &()| Vec::from_iter(batch.iter().map(|job| met(request, job, files)));
    for (outcome, done) in outcomes
        .into_iter()
        .zip(parallel::map(&jobs, |_| None::<()>, each))
    {
        *outcome = done;
    }
}

/// All the sites of a folder are found before any is checked, so that no fix edits text that another file relies on.
fn hosts(
    request: &Request,
    folder: &[&Job],
    cache: &Cache,
    files: &dyn Files,
) -> Vec<Result<Outcome>> {
    let discovered = Vec::from_iter(
        folder
            .iter()
            .map(|job| discover(request, job, cache, files)),
    );
    cache.leave_folder();
    let check = |(job, discovered): (&&Job, Result<Discovered>)| {
        Ok(match discovered? {
            Discovered::Host(file) => host(request, job, file),
            Discovered::Payload(source) => {
                let layer = parse(request, job, &source, files);
                Outcome::from(alone(request, &layer, Evidence::Sent, &job.settings))
            }
            Discovered::Butane(merged) if !merged.is_empty() => {
                Outcome::from(family(request, job, &merged, files)?)
            }
            Discovered::Butane(_) | Discovered::Later => Outcome::Later,
        })
    };
    folder.iter().zip(discovered).map(check).collect()
}

fn discover(request: &Request, job: &Job, cache: &Cache, files: &dyn Files) -> Result<Discovered> {
    let name = Name::of(&job.path);
    let is_named = job.met == FoundBy::ByName;
    let source = match job.met {
        FoundBy::ByName => Some(input::read(&job.path, files)?),
        FoundBy::InFolder if name.may_be_host() && request.kind.is_none() => {
            read_if_worthwhile(&job.path, &name, None, files)?
        }
        FoundBy::InFolder
            if request.kind.is_none() && discover::is_code(&job.path.to_string_lossy()) =>
        {
            let code = files
                .read(&job.path, evidence::LARGE_BYTES)
                .with_context(|| format!("reading {}", job.path.display()))?;
            Some(Source::input(job.path.to_string_lossy(), code))
        }
        FoundBy::InFolder if request.kind.is_none() && name.is_butanes() => {
            return Ok(Discovered::Butane(local_files::merged_sources(
                &job.path, files,
            )));
        }
        _ => None,
    };
    let Some(source) = source else {
        return Ok(Discovered::Later);
    };
    let location = Location {
        path: &job.path,
        searched: job.search.as_ref().map(|search| &*search.folders),
        files,
    };
    let read = || {
        let variables = job.settings.variables.overridden_by(&request.variables);
        discover::unreadable(&source, &name, is_named)
            .or_else(|| HostFile::read(&source, Some(location), &variables, cache))
    };
    // A script that is named is user-data itself, whatever it writes.
    let is_script = is_named && discover::is_script(source.bytes());
    Ok(
        match (request.kind.is_none() && !is_script).then(read).flatten() {
            Some(file) => Discovered::Host(file),
            None if is_named => Discovered::Payload(source),
            None => Discovered::Later,
        },
    )
}

fn host(request: &Request, job: &Job, mut file: HostFile) -> Outcome {
    let found = sites::check(
        &file,
        request.instance.as_ref(),
        &options(request, &job.settings),
    );
    if job.met != FoundBy::ByName && found.listed.is_empty() && found.report.is_empty() {
        return Outcome::Skipped;
    }
    let holder = Layer::holding(&file.source, found.layers, take(&mut file.sensitive));
    let mut checked = conclude(request, &[&holder], &found.report, &job.settings);
    sites::name_resources(&file, &found.report, &mut checked.findings);
    Outcome::from(Checked {
        files: vec![CheckedFile {
            file: file.source.file().into(),
            kind: match file.host {
                Host::File => Kind::Unknown.name(),
                host => host.name(),
            },
        }],
        sites: found.listed.into_values().collect(),
        opened: file.opened,
        ..checked
    })
}

/// A file that a search has met, and that no host uses.
fn met(request: &Request, job: &Job, files: &dyn Files) -> Result<Outcome> {
    match job.met {
        FoundBy::InManifest => return Ok(Outcome::Elsewhere),
        FoundBy::AsManifest => return manifest(request, job, files).map(Outcome::from),
        FoundBy::ByName | FoundBy::InFolder => {}
    }
    let name = Name::of(&job.path);
    let Some(source) = read_if_worthwhile(&job.path, &name, request.kind, files)? else {
        return Ok(Outcome::Skipped);
    };
    if request.kind.is_none()
        && let Some(file) = discover::unreadable(&source, &name, false)
    {
        return Ok(host(request, job, file));
    }
    let layer = parse(request, job, &template::without_preamble(&source), files);
    let is_wanted = match request.kind {
        Some(kind) => layer.opened().kind() == kind,
        None => evidence::is_user_data(&name, &layer),
    };
    let reason = match (request.kind, is_wanted) {
        (None, true) => foreign::why_not_ours(&name, &layer),
        (None, false) => foreign::why_not_read(&name, &layer),
        (Some(_), _) => None,
    };
    if !is_wanted && reason.is_none() {
        return Ok(Outcome::Skipped);
    }
    if let Some(reason) = reason {
        let mut site = SiteSummary::of_file(&layer, Basis::Guessed, Guests::default());
        (site.checked, site.reason) = (false, Some(reason));
        return Ok(Outcome::from(Checked {
            sites: vec![site],
            ..conclude(
                request,
                &[&layer],
                &lint::only_secrets(&layer, &options(request, &job.settings)),
                &job.settings,
            )
        }));
    }
    let layer =
        local_files::with_likeliest_folder(layer, &job.path, &parse_options(request, job, files));
    // Whoever gives the values is the template's renderer.
    let evidence = if layer.raw().is_built() {
        Evidence::Met
    } else {
        name.evidence()
    };
    Ok(Outcome::from(alone(
        request,
        &layer,
        evidence,
        &job.settings,
    )))
}

/// Ignition merges them all before it acts, so each may rely on the others.
fn family(request: &Request, job: &Job, merged: &[PathBuf], files: &dyn Files) -> Result<Checked> {
    let unsaved = &local_files::empty_outputs(merged, files);
    let overlay = Overlay { files, unsaved };
    let options = parse_options(request, job, &overlay);
    let paths = std::iter::once(&job.path).chain(merged);
    let load = |path: &PathBuf| {
        Ok(local_files::with_likeliest_folder(
            options.load(path)?,
            path,
            &options,
        ))
    };
    let layers = paths.map(load).collect::<Result<Vec<_>>>()?;
    Ok(Checked {
        opened: merged
            .iter()
            .filter_map(|path| files.resolve(path).ok())
            .collect(),
        ..together(request, &layers.into(), &job.settings)
    })
}

fn manifest(request: &Request, job: &Job, files: &dyn Files) -> Result<Checked> {
    let folder = [Fragment::Path(job.path.with_file_name(""))];
    let variables = job.settings.variables.overridden_by(&request.variables);
    let parse_options = ParseOptions {
        variables: Some(&variables),
        ..parse_options(request, job, files)
    };
    let mut fragments = Fragments::read(
        &folder,
        &Strategy::CloudInit,
        &parse_options,
        &mut Messages::default(),
    )?;
    let place = Source::input(job.path.to_string_lossy(), "").whole();
    let limits = options(request, &job.settings);
    pack::check_size(
        &folder,
        &mut fragments,
        &job.settings,
        &limits,
        &place,
        files,
    );
    Ok(together(request, &fragments, &job.settings))
}

pub fn fragments(
    request: &Request,
    arguments: &[Fragment],
    settings: &Arc<ResolvedSettings>,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Validation> {
    let variables = settings.variables.overridden_by(&request.variables);
    let parse_options = ParseOptions {
        variables: Some(&variables),
        files_dir: settings.files_dir.clone(),
        kind: request.kind,
        instance: request.instance.as_ref(),
        ..ParseOptions::new(files)
    };
    let merging = match &request.subject {
        Subject::Together(_, merging) => merging,
        _ => &Strategy::CloudInit,
    };
    let mut fragments = Fragments::read(arguments, merging, &parse_options, messages)?;
    let (mut validation, mut found) = (Validation::default(), Vec::new());
    if let Subject::Together(..) = request.subject {
        if let Some(place) = fragments.layers.first().map(|first| first.raw().span(0..0)) {
            let limits = options(request, settings);
            pack::check_size(arguments, &mut fragments, settings, &limits, &place, files);
        }
        validation.add(together(request, &fragments, settings), &mut found);
    } else {
        for layer in &fragments.layers {
            validation.add(alone(request, layer, Evidence::Sent, settings), &mut found);
        }
    }
    validation.settle(found, files);
    if let [only] = &fragments.layers[..] {
        validation.payload = Some(only.shipped().raw().bytes().to_vec());
    }
    Ok(validation)
}
