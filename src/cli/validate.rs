//! `userdata validate`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::fragments::Fragments;
use super::options::{CheckFlags, Checking, Defaults, provider_parser};
use super::{Outcome, inputs, io, refusal};
use crate::check;
use crate::payload::{self, Kind, Layer};
use crate::provider::Provider;
use crate::render::{self, Finding, human};
use crate::wording::count;

/// More threads than this gain little, and each reserves address space.
const MOST_THREADS: usize = 8;
/// Fewer files than this are done before a second thread has started.
const FILES_PER_THREAD: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Files, payloads or folders; `-` is stdin. In a folder, .gitignore is obeyed and other files are skipped
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the files are, where their content does not say
    #[arg(long = "type", value_name = "KIND")]
    kind: Option<Type>,
    /// The paths are the fragments of one payload, or the LXD profiles of one instance, in order
    #[arg(long)]
    pub together: bool,
    /// Also check that this platform can deliver the payload, and that it fits
    #[arg(long, value_name = "NAME", value_parser = provider_parser(), hide_possible_values = true)]
    provider: Option<Provider>,
    /// How to print the report [default: human]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    pub check: CheckFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    CloudConfig,
    NetworkConfig,
    Ignition,
    Butane,
    Lxd,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
    Sarif,
}

#[derive(Serialize)]
struct File {
    file: String,
    kind: &'static str,
}

#[derive(Default)]
pub struct Checked {
    files: Vec<File>,
    pub findings: Vec<Finding>,
    pub fails: bool,
}

struct Job {
    path: PathBuf,
    /// Met in a folder, so it is skipped if it is not user-data.
    was_found: bool,
    checking: Arc<Checking>,
}

impl Args {
    pub fn kind(&self) -> Option<Kind> {
        self.kind.map(|kind| {
            [
                Kind::CloudConfig,
                Kind::NetworkConfig,
                Kind::Ignition,
                Kind::Butane,
                Kind::Lxd,
            ][kind as usize]
        })
    }

    /// Checks one input, or with `--together` several.
    pub fn check(&self, layers: &[&Layer], checking: &Checking, draw: bool) -> Checked {
        let options = check::Options {
            provider: self.provider.or(checking.options.provider),
            ..checking.options.clone()
        };
        let report = match layers {
            [only] if !self.together => check::payload(only, &options),
            _ => check::together(layers, &options),
        };
        Checked {
            files: layers
                .iter()
                .map(|layer| File {
                    file: layer.raw.file().into(),
                    kind: layer.kind.name(),
                })
                .collect(),
            findings: render::findings(&report, self.check.show_secrets, draw),
            fails: report.fails(checking.strict),
        }
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let paths = if args.paths.is_empty() {
        vec![inputs::or_stdin(None)?.to_owned()]
    } else {
        args.paths.clone()
    };
    let mut defaults = Defaults::new(&args.check);
    let first = defaults.for_argument(&paths[0])?;
    let named = first
        .format
        .as_deref()
        .map(|name| Format::from_str(name, false))
        .transpose();
    let format = args
        .format
        .or(named.map_err(|_| {
            anyhow!("`format` in .userdata.yaml must be human, json, github or sarif")
        })?)
        .unwrap_or(Format::Human);
    let results = if args.together {
        let mut fragments = Fragments::new(first.files_dir.as_deref(), args.kind());
        fragments.add_arguments(&paths)?;
        vec![Ok(args.check(
            &fragments.layers.iter().collect::<Vec<_>>(),
            &first,
            format == Format::Human,
        ))]
    } else {
        in_parallel(args, &jobs(&paths, &mut defaults)?, format == Format::Human)
    };
    let (checked, mut unreadable): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    let checked: Vec<Checked> = checked.into_iter().flatten().collect();
    let files: Vec<&File> = checked.iter().flat_map(|each| &each.files).collect();
    let skipped = checked.iter().filter(|each| each.files.is_empty()).count();
    let findings = checked.iter().flat_map(|each| &each.findings);
    io::print(&match format {
        Format::Human if files.is_empty() => String::new(),
        Format::Human => {
            human::list(findings.clone()) + &human::summary(findings, files.len(), skipped)
        }
        Format::Json => render::json_report(
            json!({"files": files, "skipped": skipped, "diagnostics": findings.collect::<Vec<_>>()}),
        ),
        Format::Github => findings.map(render::github::annotation).collect(),
        Format::Sarif => render::sarif::log(findings),
    })?;
    let last = unreadable.pop();
    unreadable
        .into_iter()
        .filter_map(Result::err)
        .for_each(|error| io::tell_error(&error));
    last.transpose()?;
    if files.is_empty() {
        return Err(refusal(format!(
            "no user-data was found, so nothing was checked ({} skipped); name a file to check it whatever it holds",
            count(skipped, "file")
        )));
    }
    Ok(Outcome::problem_if(checked.iter().any(|each| each.fails)))
}

fn jobs(paths: &[PathBuf], defaults: &mut Defaults) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for path in paths {
        let was_found = path.is_dir();
        for path in if was_found {
            io::walk(path)?
        } else {
            vec![path.clone()]
        } {
            jobs.push(Job {
                checking: defaults.for_file(Some(&path))?,
                path,
                was_found,
            });
        }
    }
    Ok(jobs)
}

/// The results come back in the order of the jobs.
fn in_parallel(args: &Args, jobs: &[Job], draw: bool) -> Vec<Result<Checked>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < jobs.len());
        indexes
            .map(|index| (index, check_one(args, &jobs[index], draw)))
            .collect::<Vec<_>>()
    };
    let threads = match jobs.len() / FILES_PER_THREAD {
        0 | 1 => 1,
        wanted => std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(wanted)
            .min(MOST_THREADS),
    };
    let mut results = std::thread::scope(|scope| {
        let spawn = |_| {
            std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = work();
        helpers.into_iter().for_each(|helper| {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn check_one(args: &Args, job: &Job, draw: bool) -> Result<Checked> {
    let source = io::read(&job.path)?;
    let parse = |kind| {
        inputs::parse(
            &source,
            Some(&job.path),
            job.checking.files_dir.as_deref(),
            kind,
            None,
        )
    };
    let layer = parse(args.kind().filter(|_| !job.was_found));
    // In a folder, `--type` picks out the files of that kind.
    let is_wanted = || {
        args.kind().map_or_else(
            || payload::is_user_data(&layer),
            |kind| layer.opened().kind == kind,
        )
    };
    Ok(if job.was_found && !is_wanted() {
        Checked::default()
    } else {
        args.check(&[&layer], &job.checking, draw)
    })
}
