//! `validate`: finds the user-data that a request names, and checks it.
//!
//! `search` lists the files, and `pipeline` takes them through the steps. `checking` has those for a payload, and `sites`
//! those for a host. `summary` says what is listed of each. `verdict` holds the findings against a baseline, and
//! `recording` makes one.

mod boot_facts;
mod checking;
mod local_files;
mod parallel;
mod pipeline;
mod reading;
mod recording;
mod search;
mod sites;
mod summary;
mod verdict;

pub use boot_facts::BootFact;
pub use recording::Recording;
pub use search::{Filter, Job};
pub use summary::SiteSummary;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::discover;
use crate::ops::finding::{Detail, Finding, WithMessages, with_messages};
use crate::ops::input::{self, CheckSettings, Defaults, Fragment};
use crate::payload::provider::Provider;
use crate::payload::{Kind, Strategy};
use crate::source::Files;
use crate::syntax::template::Instance;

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
    Together(Vec<Fragment>, Strategy),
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
            Self::Together(fragments, _) | Self::Apart(fragments) => {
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
    /// For fixing: the jobs that gave a result, by their place in `jobs`, each with the files that its user-data is written in.
    pub files_by_job: Vec<(usize, Vec<PathBuf>)>,
    pub boot_facts: Vec<BootFact>,
    pub secret_lines: Vec<(String, usize)>,
    pub files: Vec<CheckedFile>,
    pub sites: Vec<SiteSummary>,
    /// How many files in folders are not user-data.
    pub skipped: usize,
    pub findings: Vec<Finding>,
    /// How many more findings there are, which a baseline records.
    pub baselined: usize,
    baselines: Vec<verdict::BaselineUse>,
    /// The files whose text could not be read, so that their findings are not known.
    unparsed: Vec<String>,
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
}

pub fn validate(request: &Request, files: &dyn Files) -> Result<WithMessages<Validation>> {
    with_messages(|messages| {
        let mut defaults = Defaults::new(&request.check, files);
        let first = defaults.near(request.settings_near.as_deref(), messages)?;
        let mut validation = match &request.subject {
            Subject::Paths(paths, filter) => {
                let mut jobs = search::jobs(paths, filter, &mut defaults, files, messages)?;
                if request.kind.is_none() {
                    search::prefer_manifests(&mut jobs, files);
                }
                pipeline::run(request, jobs, files)
            }
            Subject::InEditor(path) => pipeline::run(
                request,
                search::around(path, &mut defaults, files, messages)?,
                files,
            ),
            Subject::Together(fragments, _) | Subject::Apart(fragments) => {
                pipeline::fragments(request, fragments, &first, files, messages)?
            }
        };
        if let Some(baseline) = &first.baseline {
            validation.use_of(baseline);
        }
        if validation.unreadable.is_empty() {
            messages
                .notes
                .extend(validation.notes_on_stale_entries(files));
        }
        Ok(Validation {
            format: first.format.clone(),
            ..validation
        })
    })
}

/// Checks some of a request's jobs again or, if it has fragments and so no jobs, all of it.
pub fn again(request: &Request, jobs: &[Job], files: &dyn Files) -> Validation {
    if !jobs.is_empty() {
        return pipeline::run(request, jobs.to_vec(), files);
    }
    match validate(request, files) {
        Ok(done) => done.result,
        Err(error) => Validation {
            unreadable: vec![error],
            ..Validation::default()
        },
    }
}
