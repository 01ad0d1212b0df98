//! `diagnose`: from the logs of a boot to the lines of the payload that failed.
//!
//! `refusals`, `modules`, `scripts`, `ignition` and `units` each explain one kind of trouble, as a `Blame`. They find a
//! config's entry with `entries`, and a command with `complaints` and `silence`. `advice` words the result.

mod advice;
mod blame;
mod commands;
mod complaints;
mod entries;
mod ignition;
mod modules;
mod output;
mod refusals;
mod scripts;
mod share;
mod silence;
mod texts;
mod troubles;
mod units;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::boots::{self, Boots};
use super::finding::{self, Detail, Finding, Messages, WithMessages, with_messages};
use super::input::{Input, Selection};
use super::pack::{self, Loaded};
use crate::boot::{Boot, Image};
use crate::diagnostic::wording::printable;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::Layer;
use crate::payload::provider::Agent;
use crate::source::limits::LOG_BYTES;
use crate::source::{Files, Source, Span, is_stream};
use crate::syntax::log::{Line, Logs};
use crate::syntax::secret::{self, Mask, Secrets};
use blame::{Blame, Case};

/// Of a host file's payloads, and of a template's variants, no more than this are tried.
const MOST_TRIED: usize = 16;

pub struct Request {
    pub logs: Vec<PathBuf>,
    pub input: Input,
    pub selection: Selection,
    pub image: Option<&'static Image>,
    pub secrets: Secrets,
}

pub struct Diagnosis {
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    pub fn is_clean(&self) -> bool {
        self.findings
            .iter()
            .all(|found| found.severity == Severity::Note)
    }
}

pub fn diagnose(request: &Request, files: &dyn Files) -> Result<WithMessages<Diagnosis>> {
    with_messages(|messages| {
        let (logs, first_line) = read(&request.logs, files)?;
        let loaded = pack::load_forced(&request.selection, &request.input, files, messages)?;
        let image = boots::image(request.image, &request.input, files, messages)?;
        let mut tried = Vec::new();
        for payload in candidates(&request.selection, &loaded, messages)? {
            let boots = Boots::of(&loaded, payload, image);
            tried.push((
                explain(&logs, &first_line, &boots, payload, &loaded),
                boots,
                payload,
            ));
        }
        let has_choice = tried.len() > 1;
        let best = tried
            .into_iter()
            .min_by_key(|(blames, ..)| Reverse(blame::fit(blames)));
        let (blames, boots, payload) = best.context("no payload was tried")?;
        if let Some(name) = payload.name().filter(|_| has_choice) {
            messages.notes.push(format!("the file holds several payloads, and {name} fits the logs best; `--select` names another"));
        }
        if logs
            .cloud_init
            .as_ref()
            .is_some_and(|boot| boot.output.is_none())
            && boots.variants.iter().any(|boot| !boot.scripts.is_empty())
        {
            messages.notes.push(
                "what the scripts printed was not checked; add `--log cloud-init-output.log`"
                    .into(),
            );
        }
        let roots = loaded.roots();
        // A log may repeat a secret without the name that gives it away.
        let mut secrets = Vec::from_iter(roots.iter().flat_map(|root| {
            let mut written = root.secret_spans();
            written.retain(|span| !is_computed(span));
            [written, root.label.sensitive.clone()].concat()
        }));
        secrets.extend(traced_secrets(&logs));
        let mask = Mask::new(request.secrets, HashSet::new(), &secrets);
        let mut report = Report::default();
        blames
            .iter()
            .for_each(|blame| advice::report(blame, &boots.report, &mask, &mut report));
        report.remove_repeats();
        let mut findings = finding::findings(&report, &roots, request.secrets, Detail::Snippets);
        finding::add_fingerprints(&mut findings, files);
        Ok(Diagnosis { findings })
    })
}

/// `set -x` shows the value that a secret variable gets.
fn traced_secrets(logs: &Logs) -> impl Iterator<Item = Span> {
    let printed = logs
        .cloud_init
        .iter()
        .flat_map(|boot| boot.output.iter().flatten())
        .map(|printed| &printed.line);
    let lines = printed.chain(logs.units.iter().flat_map(|unit| &unit.output));
    lines
        .filter(|line| line.text.starts_with('+') && line.text.contains('='))
        .flat_map(|line| {
            let source = Source::input(&*line.log, line.text.as_str());
            secret::hidden_ranges(line.text.as_bytes())
                .into_iter()
                .map(move |range| source.span(range))
        })
}

/// Its words are those of a command or a variable, and not those of the secret.
fn is_computed(value: &Span) -> bool {
    let text = value.text();
    text.starts_with(['$', '`']) && !text[1..].starts_with(|c: char| c.is_ascii_digit())
        || text.contains("$(")
        || text.contains("${")
}

/// Gives the first line of the first log too, to stand for them all.
fn read(paths: &[PathBuf], files: &dyn Files) -> Result<(Logs, Line)> {
    let name_of = |path: &PathBuf| {
        if is_stream(path) {
            "<stdin>".into()
        } else {
            path.display().to_string()
        }
    };
    let mut logs = Logs::default();
    for path in paths {
        let name = name_of(path);
        let bytes = files
            .read(path, LOG_BYTES + 1)
            .with_context(|| format!("reading {}", printable(&name)))?;
        logs.add(&name, &bytes)
            .map_err(|cause| anyhow!("{}: {cause}", printable(&name)))?;
    }
    logs.finish();
    Ok((
        logs,
        Line {
            log: paths.first().map(name_of).unwrap_or_default().into(),
            number: 1,
            text: String::new(),
        },
    ))
}

/// The payload that is asked for, or else each one of a host file.
fn candidates<'a>(
    selection: &Selection,
    loaded: &'a Loaded,
    messages: &mut Messages,
) -> Result<Vec<&'a Layer>> {
    let chosen = Selection {
        number: selection.number.or(NonZeroUsize::new(1)),
        ..selection.clone()
    }
    .choose(&loaded.root, messages)?;
    if selection.number.is_some() {
        return Ok(vec![chosen]);
    }
    let mut payloads = loaded.root.payloads();
    payloads.dedup_by(|next, kept| kept.label.owner.is_some() && kept.name() == next.name());
    payloads.truncate(MOST_TRIED);
    Ok(payloads)
}

/// For the variant of the payload that fits the logs best.
fn explain(
    logs: &Logs,
    first_line: &Line,
    boots: &Boots,
    payload: &Layer,
    loaded: &Loaded,
) -> Vec<Blame> {
    let nothing = Boot::of_no_config(&payload.source.span(0..0));
    let variants = boots
        .variants
        .iter()
        .take(MOST_TRIED)
        .chain(boots.variants.is_empty().then_some(&nothing));
    let layers = loaded
        .sources
        .as_ref()
        .map_or_else(|| vec![payload], |sources| sources.payloads());
    let explain = |boot| {
        let case = Case {
            boot,
            lint: &boots.report,
            layers: Vec::from_iter(layers.iter().flat_map(|layer| layer.all())),
        };
        let commands = commands::Commands::of(boot);
        let mut blames = Vec::new();
        let is_for_ignition = boot.agent == Agent::Ignition
            || (boots.variants.is_empty() && logs.cloud_init.is_none());
        match (&logs.ignition, &logs.cloud_init) {
            (Some(run), cloud_init)
                if is_for_ignition || (cloud_init.is_none() && run.failure.is_some()) =>
            {
                blames.extend(ignition::explain(run, &case))
            }
            (_, Some(run)) if !is_for_ignition => {
                blames.extend(modules::explain(run, &case));
                blames.extend(scripts::explain(run, &case, &commands));
                blames.sort_by_key(|blame| blame.turn);
            }
            _ => blames.push(no_boot(logs, first_line, is_for_ignition)),
        }
        blames.extend(
            logs.units
                .iter()
                .filter_map(|unit| units::explain(unit, &case, &commands)),
        );
        blames
    };
    variants
        .map(explain)
        .min_by_key(|blames| Reverse(blame::fit(blames)))
        .unwrap_or_default()
}

fn no_boot(logs: &Logs, first_line: &Line, is_for_ignition: bool) -> Blame {
    let (what, help) = match (
        is_for_ignition,
        logs.cloud_init.is_some() || logs.ignition.is_some(),
    ) {
        (true, true) => (
            "the logs show cloud-init, and this payload is for Ignition",
            "launch an image that has Ignition, or give the journal of `journalctl -t ignition`",
        ),
        (false, true) => (
            "the logs show Ignition, and this payload is for cloud-init",
            "launch an image that has cloud-init, or run `userdata convert --to butane`",
        ),
        (_, false) => (
            "the logs show no boot of cloud-init or Ignition",
            "give `cloud-init-output.log`, `cloud-init.log`, the journal or the serial console of the machine",
        ),
    };
    Blame::new(&rules::INCOMPLETE, what, first_line).help(help)
}
