//! Checks the user-data that a host file holds.

use std::cell::OnceCell;
use std::path::PathBuf;

use serde::Serialize;

use crate::boot::Image;
use crate::diagnostic::Rule;
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::discover::{self, Host, Site};
use crate::lint::assembled;
use crate::lint::{self, Agreement};
use crate::ops::finding::Place;
use crate::ops::input::{self, HostPlace};

use crate::payload::{Kind, Layer};
use crate::source::{Span, Src, WrittenText};
use crate::syntax::template::{Engine, Instance};

const SYNTAX: [&Rule; 3] = [&rules::YAML, &rules::JSON, &rules::SHELL_SYNTAX];
const UNTRIED_ARMS: &str = "it has more conditions than the limit of 64 variants can take";
const DOUBTFUL_SYNTAX: &str =
    "it cannot be read with some arms of its conditions, which may never be taken together";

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
        .chunk_by(|one, next| next.is_further_variant && one.span.id() == next.span.id())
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
        let mut checked = Vec::new();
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
            if !layers.is_empty() {
                checked.push(Variant::check(site, &layers, options));
            }
            self.layers.extend(layers);
        }
        let agreement = Agreement::of(checked.iter().map(|variant| &variant.report));
        let mut unchecked = None;
        for variant in &checked {
            let is_agreed = |found: &Diagnostic| {
                !variant.site.is_guess
                    || agreement.holds(found, |other| checked[other].may_find(found))
            };
            self.report.copy_from(&variant.report, |found| {
                holds(found, variant.site) && is_agreed(found)
            });
            let mut syntax = variant
                .report
                .diagnostics()
                .iter()
                .filter(|found| SYNTAX.contains(&found.cause));
            if variant.site.has_untried_arms {
                unchecked = Some(UNTRIED_ARMS);
            } else if syntax.any(|found| holds(found, variant.site) && !is_agreed(found)) {
                unchecked = Some(DOUBTFUL_SYNTAX);
            }
        }
        if unchecked.is_some()
            && let Some(listed) = self.listed.last_mut()
        {
            (listed.checked, listed.reason) = (false, unchecked);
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

/// One way through the conditions of a value, and what is wrong with it.
struct Variant<'a> {
    site: &'a Site,
    report: Report,
    is_readable: bool,
    text: OnceCell<WrittenText>,
}

impl<'a> Variant<'a> {
    fn check(site: &'a Site, layers: &[Layer], options: &lint::Options) -> Self {
        let report = check_site(site, layers, options);
        // A hole may leave a config unread without a fault.
        let is_unread =
            |layer: &Layer| layer.kind() == Kind::CloudConfig && layer.document().is_none();
        Self {
            site,
            is_readable: !SYNTAX.iter().any(|rule| report.has(rule))
                && !layers.iter().flat_map(Layer::all).any(is_unread),
            report,
            text: OnceCell::new(),
        }
    }

    /// One that could not be read has a say only on syntax.
    fn may_find(&self, found: &Diagnostic) -> bool {
        let parts = self.site.parts.iter().flatten();
        let text = || WrittenText::of(parts.map(|part| part.text.whole()));
        (self.is_readable || SYNTAX.contains(&found.cause))
            && self.text.get_or_init(text).includes(&found.span)
    }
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
