//! `validate`: finds the user-data that a request names, and checks it.

mod evidence;
mod local_files;
mod parallel;
mod search;

pub use search::Filter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::check;
use crate::diagnostic::Report;
use crate::finding::{self, Detail, Done, Finding, Messages, with_messages};
use crate::input::{CheckSettings, Checking, Defaults, Fragment, Fragments, Parsing};
use crate::payload::{Kind, Layer};
use crate::provider::Provider;
use crate::source::{Files, Source};
use evidence::Name;
use search::{Job, Met};

pub struct Request {
    pub subject: Subject,
    /// What the files are, where their content does not say. In a folder, it picks out that kind.
    pub kind: Option<Kind>,
    pub provider: Option<Provider>,
    pub check: CheckSettings,
    /// For fragments: the file or folder whose settings apply, where it is not the working folder.
    pub settings_near: Option<PathBuf>,
    pub detail: Detail,
}

pub enum Subject {
    /// Files, which are checked whatever they hold, and folders, which are searched.
    Paths(Vec<PathBuf>, Filter),
    /// The fragments of one payload, or the LXD profiles of one instance, in order.
    Together(Vec<Fragment>),
    /// Fragments that are each a payload.
    Apart(Vec<Fragment>),
}

#[derive(Default)]
pub struct Validation {
    pub files: Vec<CheckedFile>,
    /// How many files in folders are not user-data.
    pub skipped: usize,
    pub findings: Vec<Finding>,
    /// There is an error, or a warning where the settings are strict.
    pub fails: bool,
    /// Why files could not be read. The others are checked all the same.
    pub unreadable: Vec<anyhow::Error>,
    /// Of a lone fragment, the bytes that a platform would hand to the guest.
    pub payload: Option<Vec<u8>>,
    /// The report format that the first input's settings file asks for.
    pub format: Option<String>,
}

#[derive(Serialize)]
pub struct CheckedFile {
    pub file: String,
    pub kind: &'static str,
}

impl Validation {
    fn add(&mut self, checked: Checked) {
        self.files.extend(checked.files);
        self.findings.extend(checked.findings);
        self.fails |= checked.fails;
    }
}

/// What one run of the checks gave.
struct Checked {
    files: Vec<CheckedFile>,
    findings: Vec<Finding>,
    fails: bool,
}

pub fn validate(request: &Request, files: &dyn Files) -> Result<Done<Validation>> {
    with_messages(|messages| {
        let mut defaults = Defaults::new(&request.check, files);
        let first = defaults.near(request.settings_near.as_deref(), messages)?;
        let validation = match &request.subject {
            Subject::Paths(paths, filter) => {
                let mut jobs = search::jobs(paths, filter, &mut defaults, files, messages)?;
                if request.kind.is_none() {
                    search::prefer_manifests(&mut jobs, files);
                }
                run_jobs(request, &jobs, files)
            }
            Subject::Together(fragments) | Subject::Apart(fragments) => {
                check_fragments(request, fragments, &first, files, messages)?
            }
        };
        Ok(Validation {
            format: first.format.clone(),
            ..validation
        })
    })
}

fn run_jobs(request: &Request, jobs: &[Job], files: &dyn Files) -> Validation {
    let mut validation = Validation::default();
    for outcome in parallel::map(jobs, |job| run_job(request, job, files)) {
        match outcome {
            Ok(Some(checked)) => validation.add(checked),
            Ok(None) => validation.skipped += 1,
            Err(error) => validation.unreadable.push(error),
        }
    }
    validation
}

/// `None` for a file that is skipped.
fn run_job(request: &Request, job: &Job, files: &dyn Files) -> Result<Option<Checked>> {
    let parsing = Parsing {
        files_dir: job.checking.files_dir.clone(),
        ..Parsing::new(files)
    };
    let layer = match job.met {
        Met::ByName => Some(
            Parsing {
                kind: request.kind,
                ..parsing
            }
            .load(&job.path)?,
        ),
        Met::InFolder => load_if_user_data(&job.path, request.kind, &parsing)?,
        Met::AsManifest => return check_manifest(request, job, &parsing).map(Some),
    };
    Ok(layer.map(|layer| check_alone(request, &layer, &job.checking)))
}

fn load_if_user_data(
    path: &Path,
    wanted: Option<Kind>,
    parsing: &Parsing,
) -> Result<Option<Layer>> {
    // The folders above the searched one have names too.
    let name = Name::of(&std::path::absolute(path)?);
    if name.rules_it_out() {
        return Ok(None);
    }
    let start = parsing
        .files
        .read(path, evidence::LARGE_BYTES)
        .with_context(|| format!("reading {}", path.display()))?;
    let layer = if start.len() < evidence::LARGE_BYTES {
        parsing.parse(
            &Source::input(path.to_string_lossy(), start),
            Some(path),
            None,
        )
    } else if evidence::is_worth_reading(&name, &start) {
        parsing.load(path)?
    } else {
        return Ok(None);
    };
    let is_wanted = match wanted {
        Some(kind) => layer.opened().kind() == kind,
        None => evidence::is_user_data(&name, &layer),
    };
    Ok(is_wanted.then(|| local_files::with_likeliest_folder(layer, path, parsing)))
}

fn check_manifest(request: &Request, job: &Job, parsing: &Parsing) -> Result<Checked> {
    let folder = [Fragment::Path(job.path.with_file_name(""))];
    let fragments = Fragments::read(&folder, parsing, None, &mut Messages::default())?;
    let layers: Vec<&Layer> = fragments.layers.iter().collect();
    let report = check::together(&layers, &options(request, &job.checking));
    Ok(conclude(request, &layers, &report, &job.checking))
}

fn check_fragments(
    request: &Request,
    fragments: &[Fragment],
    checking: &Checking,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Validation> {
    let parsing = Parsing {
        files_dir: checking.files_dir.clone(),
        kind: request.kind,
        ..Parsing::new(files)
    };
    let fragments = Fragments::read(fragments, &parsing, None, messages)?;
    let layers: Vec<&Layer> = fragments.layers.iter().collect();
    let mut validation = Validation::default();
    if let Subject::Together(_) = request.subject {
        let report = check::together(&layers, &options(request, checking));
        validation.add(conclude(request, &layers, &report, checking));
    } else {
        for layer in &layers {
            validation.add(check_alone(request, layer, checking));
        }
    }
    if let [only] = layers[..] {
        validation.payload = Some(only.shipped().raw().bytes().to_vec());
    }
    Ok(validation)
}

fn check_alone(request: &Request, layer: &Layer, checking: &Checking) -> Checked {
    let report = check::payload(layer, &options(request, checking));
    conclude(request, &[layer], &report, checking)
}

fn options(request: &Request, checking: &Checking) -> check::Options {
    check::Options {
        provider: request.provider.or(checking.options.provider),
        ..checking.options.clone()
    }
}

fn conclude(request: &Request, layers: &[&Layer], report: &Report, checking: &Checking) -> Checked {
    let file = |layer: &&Layer| CheckedFile {
        file: layer.raw().file().into(),
        kind: layer.kind().name(),
    };
    Checked {
        files: layers.iter().map(file).collect(),
        findings: finding::findings(report, layers, request.check.secrets, request.detail),
        fails: report.reaches(checking.fails_from),
    }
}
