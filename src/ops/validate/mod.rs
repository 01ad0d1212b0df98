//! `validate`: finds the user-data that a request names, and checks it.

mod boot_facts;
mod local_files;
mod parallel;
mod search;
mod sites;
mod unread;

pub use boot_facts::BootFact;
pub use search::{Filter, Job};
pub use sites::SiteSummary;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::diagnostic::Report;
use crate::discover;
use crate::discover::evidence::{self, Name};
use crate::lint;
use crate::ops::finding::{self, Detail, Finding, Messages, WithMessages, with_messages};
use crate::ops::input::{
    self, CheckSettings, Defaults, Fragment, Fragments, ParseOptions, ResolvedSettings,
};
use crate::payload::provider::Provider;
use crate::payload::{Kind, Layer};
use crate::source::limits::INPUT_BYTES;
use crate::source::{Files, Source, Src};
use crate::syntax::template::{Engine, Instance};
use search::FoundBy;
use unread::Unread;

#[derive(Clone)]
pub struct Request {
    pub subject: Subject,
    /// What the files are, where their content does not say. In a folder, it picks out that kind.
    pub kind: Option<Kind>,
    pub provider: Option<Provider>,
    pub check: CheckSettings,
    /// For fragments: the file or folder whose settings apply, where it is not the working folder.
    pub settings_near: Option<PathBuf>,
    pub detail: Detail,
    pub variables: discover::Variables,
    /// What jinja is rendered against.
    pub instance: Option<Instance>,
    pub runs_shellcheck: bool,
    pub records: Records,
}

/// What fixing needs to know beside the findings.
#[derive(Clone, Copy)]
pub enum Records {
    Nothing,
    SecretLines,
    Boot,
}

#[derive(Clone)]
pub enum Subject {
    /// Files, which are checked whatever they hold, and folders, which are searched.
    Paths(Vec<PathBuf>, Filter),
    /// The fragments of one payload, or the LXD profiles of one instance, in order.
    Together(Vec<Fragment>),
    /// Fragments that are each a payload.
    Apart(Vec<Fragment>),
    /// One file, which is passed over if it is not user-data, with the files near it that may bring it in.
    InEditor(PathBuf),
}

impl Subject {
    /// The files and folders that are checked without a search.
    pub fn named(&self, files: &dyn Files) -> Vec<PathBuf> {
        match self {
            Self::Paths(..) => Vec::new(),
            Self::InEditor(path) => vec![path.clone()],
            Self::Together(fragments) | Self::Apart(fragments) => {
                let arguments = fragments.iter().filter_map(Fragment::path);
                arguments
                    .map(|argument| input::split_type(argument, files).0.to_owned())
                    .collect()
            }
        }
    }
}

#[derive(Default)]
pub struct Validation {
    /// Every file that was named or found.
    pub jobs: Vec<Job>,
    /// The jobs that gave a result, by their place in `jobs`, each with the files that its user-data is written in.
    pub files_by_job: Vec<(usize, Vec<PathBuf>)>,
    pub boot_facts: Vec<BootFact>,
    pub secret_lines: Vec<(String, usize)>,
    pub files: Vec<CheckedFile>,
    pub sites: Vec<SiteSummary>,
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
    pub fn sites_checked(&self) -> usize {
        self.sites.iter().filter(|site| site.checked).count()
    }

    /// Several hosts may use one file.
    fn remove_repeats(&mut self) {
        let (mut findings, mut sites) = (HashSet::new(), HashSet::new());
        self.findings.retain(|found| {
            findings.insert((
                found.rule,
                found.place.file.clone(),
                found.place.line,
                found.place.column,
                found.message.clone(),
            ))
        });
        // A module's value may be known only through its caller.
        let checked: HashSet<_> = self
            .sites
            .iter()
            .filter(|site| site.checked)
            .map(|site| (site.file.clone(), site.line))
            .collect();
        self.sites.retain(|site| {
            let place = (site.file.clone(), site.line);
            (site.checked || !checked.contains(&place)) && sites.insert(place)
        });
    }

    fn add(&mut self, checked: Checked) {
        self.files.extend(checked.files);
        self.sites.extend(checked.sites);
        self.findings.extend(checked.findings);
        self.boot_facts.extend(checked.boot_facts);
        self.secret_lines.extend(checked.secret_lines);
        self.fails |= checked.fails;
    }
}

/// What one run of the checks gave.
struct Checked {
    files: Vec<CheckedFile>,
    sites: Vec<SiteSummary>,
    /// The files that a host brought in.
    opened: Vec<PathBuf>,
    findings: Vec<Finding>,
    boot_facts: Vec<BootFact>,
    secret_lines: Vec<(String, usize)>,
    fails: bool,
}

impl Checked {
    fn paths(&self) -> Vec<PathBuf> {
        let fixes = self
            .findings
            .iter()
            .filter_map(|found| Some(&found.fix.as_ref()?.file));
        let names: HashSet<&String> = self
            .files
            .iter()
            .map(|one| &one.file)
            .chain(fixes)
            .collect();
        names
            .into_iter()
            .map(PathBuf::from)
            .chain(self.opened.clone())
            .collect()
    }
}

pub fn validate(request: &Request, files: &dyn Files) -> Result<WithMessages<Validation>> {
    with_messages(|messages| {
        let mut defaults = Defaults::new(&request.check, files);
        let first = defaults.near(request.settings_near.as_deref(), messages)?;
        let validation = match &request.subject {
            Subject::Paths(paths, filter) => {
                let mut jobs = search::jobs(paths, filter, &mut defaults, files, messages)?;
                if request.kind.is_none() {
                    search::prefer_manifests(&mut jobs, files);
                }
                run_jobs(request, jobs, files)
            }
            Subject::InEditor(path) => run_jobs(
                request,
                search::around(path, &mut defaults, files, messages)?,
                files,
            ),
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

/// Checks some of a request's jobs again or, if it has fragments and so no jobs, all of it.
pub fn again(request: &Request, jobs: &[Job], files: &dyn Files) -> Validation {
    if !jobs.is_empty() {
        return run_jobs(request, jobs.to_vec(), files);
    }
    match validate(request, files) {
        Ok(done) => done.result,
        Err(error) => Validation {
            unreadable: vec![error],
            ..Validation::default()
        },
    }
}

fn run_jobs(request: &Request, jobs: Vec<Job>, files: &dyn Files) -> Validation {
    let outcomes = parallel::map(&jobs, Job::module_folder, |job, modules| {
        run_job(request, job, modules, files)
    });
    let opened: HashSet<PathBuf> = outcomes
        .iter()
        .flatten()
        .flatten()
        .flat_map(|checked| checked.opened.clone())
        .collect();
    let is_checked_by_host = |job: &Job| {
        job.met == FoundBy::InFolder
            && !opened.is_empty()
            && files
                .resolve(&job.path)
                .is_ok_and(|path| opened.contains(&path))
    };
    let mut validation = Validation::default();
    for (index, (job, outcome)) in jobs.iter().zip(outcomes).enumerate() {
        match outcome {
            Ok(Some(checked)) if checked.opened.is_empty() && is_checked_by_host(job) => {}
            Ok(Some(checked)) => {
                validation.files_by_job.push((index, checked.paths()));
                validation.add(checked);
            }
            Ok(None) if job.met == FoundBy::InManifest => {}
            Ok(None) => validation.skipped += usize::from(!is_checked_by_host(job)),
            Err(error) => validation.unreadable.push(error),
        }
    }
    if validation
        .sites
        .iter()
        .any(|site| site.host != discover::Host::File.name())
    {
        validation.remove_repeats();
    }
    Validation { jobs, ..validation }
}

/// `None` for a file that is skipped.
fn run_job(
    request: &Request,
    job: &Job,
    modules: &discover::Modules,
    files: &dyn Files,
) -> Result<Option<Checked>> {
    let parse_options = ParseOptions {
        files_dir: job.settings.files_dir.clone(),
        guesses_files_dir: job.met == FoundBy::InFolder && job.settings.files_dir.is_none(),
        instance: request.instance.as_ref(),
        ..ParseOptions::new(files)
    };
    let name = Name::of(&job.path);
    let (source, kind) = match job.met {
        FoundBy::ByName => (Some(input::read(&job.path, files)?), request.kind),
        FoundBy::InFolder => (
            read_if_worthwhile(&job.path, &name, request.kind, files)?,
            None,
        ),
        FoundBy::InManifest => return Ok(None),
        FoundBy::AsManifest => return check_manifest(request, job, &parse_options).map(Some),
    };
    let Some(source) = source else {
        return Ok(None);
    };
    if request.kind.is_none()
        && let Some(unread) = unread::of(&source, &name, job.met == FoundBy::ByName)
    {
        return Ok(Some(conclude_unread(request, unread, &job.settings)));
    }
    let is_of_interest = |checked: &Checked| {
        job.met == FoundBy::ByName || !checked.sites.is_empty() || !checked.findings.is_empty()
    };
    let variables = &job.settings.variables.overridden_by(&request.variables);
    if request.kind.is_none() && discover::is_module_file(source.file()) {
        return Ok(
            check_host(request, job, &source, variables, modules, files).filter(is_of_interest)
        );
    }
    let layer = ParseOptions {
        kind,
        ..parse_options.clone()
    }
    .parse(&source, Some(&job.path), None);
    let may_be_host = request.kind.is_none()
        && input::may_be_host(&layer)
        && (job.met == FoundBy::ByName || name.may_be_host());
    if may_be_host
        && let Some(checked) = check_host(request, job, &source, variables, modules, files)
    {
        return Ok(Some(checked).filter(is_of_interest));
    }
    let layer = match layer.template() {
        Some(template) if template.engine == Engine::Terraform && !variables.is_empty() => {
            ParseOptions {
                variables: Some(variables),
                ..parse_options.clone()
            }
            .parse(
                &discover::render(&source, variables).text,
                Some(&job.path),
                None,
            )
        }
        _ => layer,
    };
    if job.met == FoundBy::ByName {
        return Ok(Some(check_alone(request, &layer, &job.settings)));
    }
    let is_wanted = match request.kind {
        Some(kind) => layer.opened().kind() == kind,
        None => evidence::is_user_data(&name, &layer),
    };
    if !is_wanted {
        return Ok(None);
    }
    let layer = local_files::with_likeliest_folder(layer, &job.path, &parse_options);
    let mut report = lint::payload(&layer, &options(request, &job.settings));
    report.retain(|found| !local_files::is_kept_out_of_git(found, &job.path, &parse_options));
    Ok(Some(conclude(request, &[&layer], &report, &job.settings)))
}

fn check_host(
    request: &Request,
    job: &Job,
    source: &Src,
    variables: &discover::Variables,
    modules: &discover::Modules,
    files: &dyn Files,
) -> Option<Checked> {
    let place = input::HostPlace {
        path: &job.path,
        root: job.root.as_deref(),
        instance: request.instance.as_ref(),
        variables,
        modules,
        files,
    };
    let found = sites::check_host(source, &place, &options(request, &job.settings))?;
    let holder = Layer::holding(source, found.layers, found.sensitive);
    Some(Checked {
        files: vec![CheckedFile {
            file: source.file().into(),
            kind: found.host.name(),
        }],
        sites: found.listed,
        opened: found.opened,
        ..conclude(request, &[&holder], &found.report, &job.settings)
    })
}

fn read_if_worthwhile(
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
    if start.starts_with(b"#!") && !name.says_boot_script() && wanted.is_none() {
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

fn conclude_unread(request: &Request, unread: Unread, settings: &ResolvedSettings) -> Checked {
    let Unread { site, mut report } = unread;
    lint::remove_allowed(&mut report, &settings.options.allow);
    Checked {
        files: vec![CheckedFile {
            file: site.file.clone(),
            kind: site.kind,
        }],
        sites: vec![site],
        ..conclude(request, &[], &report, settings)
    }
}

fn check_manifest(request: &Request, job: &Job, parse_options: &ParseOptions) -> Result<Checked> {
    let folder = [Fragment::Path(job.path.with_file_name(""))];
    let fragments = Fragments::read(&folder, parse_options, &mut Messages::default())?;
    let layers: Vec<&Layer> = fragments.layers.iter().collect();
    let report = lint::together(&layers, &options(request, &job.settings));
    Ok(conclude(request, &layers, &report, &job.settings))
}

fn check_fragments(
    request: &Request,
    fragments: &[Fragment],
    settings: &ResolvedSettings,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Validation> {
    let parse_options = ParseOptions {
        files_dir: settings.files_dir.clone(),
        kind: request.kind,
        instance: request.instance.as_ref(),
        ..ParseOptions::new(files)
    };
    let fragments = Fragments::read(fragments, &parse_options, messages)?;
    let layers: Vec<&Layer> = fragments.layers.iter().collect();
    let mut validation = Validation::default();
    if let Subject::Together(_) = request.subject {
        let report = lint::together(&layers, &options(request, settings));
        validation.add(conclude(request, &layers, &report, settings));
    } else {
        for layer in &layers {
            validation.add(check_alone(request, layer, settings));
        }
    }
    if let [only] = layers[..] {
        validation.payload = Some(only.shipped().raw().bytes().to_vec());
    }
    Ok(validation)
}

fn check_alone(request: &Request, layer: &Layer, settings: &ResolvedSettings) -> Checked {
    let report = lint::payload(layer, &options(request, settings));
    conclude(request, &[layer], &report, settings)
}

fn options(request: &Request, settings: &ResolvedSettings) -> lint::Options {
    lint::Options {
        provider: request.provider.or(settings.options.provider),
        runs_shellcheck: request.runs_shellcheck,
        ..settings.options.clone()
    }
}

fn conclude(
    request: &Request,
    layers: &[&Layer],
    report: &Report,
    settings: &ResolvedSettings,
) -> Checked {
    let file = |layer: &&Layer| CheckedFile {
        file: layer.raw().file().into(),
        kind: layer.kind().name(),
    };
    Checked {
        files: layers.iter().map(file).collect(),
        sites: layers
            .iter()
            .map(|layer| SiteSummary::of_file(layer))
            .collect(),
        opened: Vec::new(),
        findings: finding::findings(report, layers, request.check.secrets, request.detail),
        boot_facts: match request.records {
            Records::Boot => boot_facts::of(layers),
            _ => Vec::new(),
        },
        secret_lines: match request.records {
            Records::SecretLines => finding::secret_lines(report, layers),
            _ => Vec::new(),
        },
        fails: report.reaches(settings.fails_from),
    }
}
