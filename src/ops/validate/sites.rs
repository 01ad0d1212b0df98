//! Checks the user-data that a host file holds.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::boot::Image;
use crate::diagnostic::Rule;
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::discover::{self, Host, Site};
use crate::lint;
use crate::lint::assembled;
use crate::ops::finding::Place;
use crate::ops::input::{self, HostPlace};

use crate::payload::{Kind, Layer};
use crate::source::{Span, Src};
use crate::syntax::template::{Engine, Instance};

/// These may come of two arms that are never taken together.
const ABOUT_THE_WHOLE: [&Rule; 15] = [
    &rules::SHELL_SYNTAX,
    &rules::UNIT_REFUSED,
    &rules::DATA_FILE,
    &rules::EMPTY_VARIABLE,
    &rules::UNHANDLED_TYPE,
    &rules::TYPE_MISMATCH,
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
pub struct SiteSummary {
    pub file: String,
    pub line: usize,
    pub host: &'static str,
    pub kind: &'static str,
    pub checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl SiteSummary {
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
    pub listed: Vec<SiteSummary>,
    pub layers: Vec<Layer>,
    pub sensitive: Vec<Span>,
    pub report: Report,
    pub opened: Vec<PathBuf>,
}

/// `None` if the file is no host.
pub fn check_host(source: &Src, place: &HostPlace, options: &lint::Options) -> Option<CheckedHost> {
    let read = input::read_host(source, place)?;
    let file = read.file;
    let mut checked = CheckedHost {
        host: file.host,
        listed: Vec::new(),
        layers: Vec::new(),
        sensitive: read.sensitive,
        report: read.problems,
        opened: read.opened,
    };

    for variants in file
        .sites
        .chunk_by(|one, next| one.span.id() == next.span.id())
    {
        checked.add(variants, place.instance, options);
    }
    for assembled_payload in &read.assembled {
        assembled::check(assembled_payload, &mut checked.report);
    }
    checked.report.remove_repeats();
    lint::remove_allowed(&mut checked.report, &options.allow);
    Some(checked)
}

impl CheckedHost {
    /// `variants` are the ways through the conditions of one value.
    fn add(&mut self, variants: &[Site], instance: Option<&Instance>, options: &lint::Options) {
        let mut reports = Vec::new();
        for site in variants {
            let layers = input::layers_of(site, instance);
            if layers.is_empty() && site.parts.is_ok() && !site.may_be_foreign {
                continue;
            }
            self.list(list(site, &layers));
            if site.is_unfilled_file {
                layers
                    .iter()
                    .for_each(|layer| unfilled(layer, &mut self.report));
            }
            if !layers.is_empty() || site.parts.is_err() {
                reports.push((site, check_site(site, &layers, options)));
            }
            self.layers.extend(layers);
        }
        let found_by_variant: Vec<HashSet<_>> = reports
            .iter()
            .map(|(_, report)| report.diagnostics().iter().map(identity).collect())
            .collect();
        let is_in_every_variant = |found: &Diagnostic| {
            found_by_variant
                .iter()
                .all(|theirs| theirs.contains(&identity(found)))
        };
        for (site, report) in &reports {
            self.report.copy_from(report, |found| {
                holds(found, site)
                    && (!site.is_guess || !is_about_the_whole(found) || is_in_every_variant(found))
            });
        }
    }

    /// Each place is listed once, and as checked if any of its variants was.
    fn list(&mut self, site: SiteSummary) {
        match self.listed.last_mut() {
            Some(last) if (&last.file, last.line) == (&site.file, site.line) => {
                if !last.checked {
                    *last = site
                }
            }
            _ => self.listed.push(site),
        }
    }
}

/// A file is read anew for each variant.
fn identity(found: &Diagnostic) -> (&'static str, String, usize) {
    let written = found.span.written();
    (found.rule.id, written.source.file().into(), written.start())
}

fn is_about_the_whole(found: &Diagnostic) -> bool {
    ABOUT_THE_WHOLE.contains(&found.rule)
        || (found.rule == &rules::WRONG_TYPE && found.span.range().is_empty())
}

fn list(site: &Site, layers: &[Layer]) -> SiteSummary {
    let value = Place::of(&site.span);
    let start = layers
        .first()
        .map(|layer| Place::of(&layer.raw().first_line()));
    let (file, line) = match start {
        Some(Place { file, .. }) if file != value.file && !discover::is_module_file(&file) => {
            (file, 1)
        }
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
    SiteSummary {
        file,
        line,
        host: site.host.name(),
        kind: kind.name(),
        checked: reason.is_none(),
        reason,
    }
}

fn check_site(site: &Site, layers: &[Layer], options: &lint::Options) -> Report {
    let options = lint::Options {
        image: options.image.or_else(|| Image::named(site.image?).ok()),
        has_unknown_parts: site.is_partial,
        ..options.clone()
    };
    match layers {
        [only] => lint::payload(
            only,
            &lint::Options {
                provider: site.provider.or(options.provider),
                ..options
            },
        ),
        _ => lint::parts_of_host(&layers.iter().collect::<Vec<_>>(), &options),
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
    // A Butane file's `local` paths start where its host says.
    let is_unsure = found.rule == &rules::LOCAL_FILE;
    !is_unsure && !is_own_key && !site.untrue_rules.contains(&found.rule) && !is_open(&found.span)
}

fn is_open(span: &Span) -> bool {
    let is_about_whole = span.range().is_empty();
    !is_about_whole
        && (span.touches_hole() || span.source.holes().any_in(span.start()..span.start()))
}
