//! Checks the user-data that a host file holds.

use std::path::PathBuf;

use serde::Serialize;

use crate::check;
use crate::diagnostic::Rule;
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::finding::Place;
use crate::host::{self, Host, Site};
use crate::input::{self, HostPlace};

use crate::payload::{Kind, Layer};
use crate::source::{Span, Src};
use crate::template::Engine;

/// These may come of two arms that are never taken together.
const ABOUT_THE_WHOLE: [&Rule; 9] = [
    &rules::YAML,
    &rules::JSON,
    &rules::EMPTY,
    &rules::DUPLICATE_KEY,
    &rules::MISSING_KEY,
    &rules::REPLACED,
    &rules::OWNER_MISSING,
    &rules::NOT_EXECUTABLE,
    &rules::SHEBANG,
];

/// A piece of user-data, as a report lists it.
#[derive(Serialize)]
pub struct Listed {
    pub file: String,
    pub line: usize,
    pub host: &'static str,
    pub kind: &'static str,
    pub checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Listed {
    pub fn of_file(layer: &Layer) -> Self {
        Self {
            file: layer.raw().file().into(),
            line: 1,
            host: Host::File.name(),
            kind: layer.opened().kind().name(),
            checked: true,
            reason: None,
        }
    }
}

pub struct CheckedHost {
    pub host: Host,
    pub listed: Vec<Listed>,
    pub layers: Vec<Layer>,
    pub report: Report,
    pub opened: Vec<PathBuf>,
}

/// `None` if the file is no host.
pub fn check_host(
    source: &Src,
    place: &HostPlace,
    options: &check::Options,
) -> Option<CheckedHost> {
    let read = input::read_host(source, place)?;
    let file = read.file;
    let mut checked = CheckedHost {
        host: file.host,
        listed: Vec::new(),
        layers: Vec::new(),
        report: read.problems,
        opened: read.opened,
    };

    for site in &file.sites {
        let layers = input::layers_of(site);
        let listed = list(site, &layers);
        // Each arm of a condition is a site, at one place.
        if checked
            .listed
            .last()
            .is_none_or(|last| (&last.file, last.line) != (&listed.file, listed.line))
        {
            checked.listed.push(listed);
        }
        checked
            .report
            .copy_from(&check_site(site, &layers, options), |found| {
                holds(found, site)
            });
        if site.is_unfilled_file {
            layers
                .iter()
                .for_each(|layer| unfilled(layer, &mut checked.report));
        }
        checked.layers.extend(layers);
    }
    checked.report.remove_repeats();
    check::remove_allowed(&mut checked.report, &options.allow);
    Some(checked)
}

fn list(site: &Site, layers: &[Layer]) -> Listed {
    let value = Place::of(&site.span);
    let start = layers
        .first()
        .map(|layer| Place::of(&layer.raw().first_line()));
    let (file, line) = match start {
        Some(Place { file, .. }) if file != value.file && !host::is_module_file(&file) => (file, 1),
        _ => (value.file, value.line),
    };
    let (kind, reason) = match (layers, &site.parts) {
        ([only], _) => (only.opened().kind(), None),
        ([_, ..], _) => (Kind::Mime, None),
        (_, Err(reason)) => (Kind::Unknown, Some(*reason)),
        (_, Ok(_)) => (
            Kind::Unknown,
            Some("it is a hash, or text for another agent"),
        ),
    };
    Listed {
        file,
        line,
        host: site.host.name(),
        kind: kind.name(),
        checked: reason.is_none(),
        reason,
    }
}

fn check_site(site: &Site, layers: &[Layer], options: &check::Options) -> Report {
    match layers {
        [only] => check::payload(
            only,
            &check::Options {
                provider: site.provider.or(options.provider),
                ..options.clone()
            },
        ),
        _ => check::together(&layers.iter().collect::<Vec<_>>(), options),
    }
}

fn unfilled(layer: &Layer, report: &mut Report) {
    if let Some(template) = layer
        .template()
        .filter(|template| template.engine == Engine::Terraform)
    {
        report.add(
            &rules::HOST_UNFILLED,
            &template.evidence,
            "`file` fills nothing in, so this placeholder reaches the guest as it is",
            "read this file with `templatefile`",
        );
    }
}

/// No finding rests on a value that is not known, or on what the host changes.
fn holds(found: &Diagnostic, site: &Site) -> bool {
    let is_own_key =
        found.rule == &rules::UNKNOWN_KEY && site.own_keys.contains(&&*found.span.text());
    let is_about_absence = ABOUT_THE_WHOLE.contains(&found.rule)
        || (found.rule == &rules::WRONG_TYPE && found.span.range().is_empty());
    // A Butane file's `local` paths start where its host says.
    let is_unsure = (site.is_guess && is_about_absence) || found.rule == &rules::LOCAL_FILE;
    !is_unsure && !is_own_key && !site.untrue_rules.contains(&found.rule) && !is_open(&found.span)
}

fn is_open(span: &Span) -> bool {
    let is_about_whole = span.range().is_empty();
    !is_about_whole
        && (span.touches_hole() || span.source.holes().any_in(span.start()..span.start()))
}
