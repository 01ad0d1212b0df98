//! Reads and lints the variants of a host's sites, and keeps what they agree on.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::summary::{SiteKey, SiteSummary, UNDECIDED};
use crate::boot::Guests;
use crate::diagnostic::{Agreement, Diagnostic, Report, Rule, rules};
use crate::discover::{Basis, Evidence, Host, HostFile, Reading, Site, Variant, guests};
use crate::lint;
use crate::ops::finding::Finding;
use crate::payload::{Kind, Layer};
use crate::source::{Origin, WrittenText};
use crate::syntax::template::Instance;

const SYNTAX: [&Rule; 3] = [&rules::YAML, &rules::JSON, &rules::SHELL_SYNTAX];
const UNENDED: [&Rule; 2] = [&rules::HERE_DOCUMENT, &rules::WINDOWS_MARKER];
const DOUBTFUL_SYNTAX: &str =
    "it cannot be read with some arms of its conditions, which may never be taken together";

#[derive(Default)]
pub struct CheckedHost {
    pub listed: IndexMap<SiteKey, SiteSummary>,
    pub layers: Vec<Layer>,
    pub report: Report,
}

pub fn check(file: &HostFile, instance: Option<&Instance>, options: &lint::Options) -> CheckedHost {
    let mut checked = CheckedHost {
        report: file.problems.clone(),
        ..CheckedHost::default()
    };
    let mut seen = HashSet::new();
    for site in &file.sites {
        if seen.insert(site.identity()) {
            checked.add(site, instance, options);
        }
    }
    for payload in &file.assembled {
        lint::assembled::check(payload, options, &mut checked.report);
    }
    lint::decide(&mut checked.report, options);
    checked
}

/// `findings` are those of `report`, in its order.
pub fn name_resources(file: &HostFile, report: &Report, findings: &mut [Finding]) {
    let named = file
        .sites
        .iter()
        .filter_map(|site| Some((site.span.start(), (site.span.end(), site.resource()?))));
    let by_start = BTreeMap::from_iter(named);
    if by_start.is_empty() {
        return;
    }
    for (found, finding) in report.diagnostics().iter().zip(findings) {
        let start = found.span.trail()[0].start();
        let around = by_start.range(..=start).next_back();
        finding.resource = around
            .filter(|(_, (end, _))| start <= *end)
            .map(|(_, (_, resource))| resource.to_string());
    }
}

impl CheckedHost {
    fn add(&mut self, site: &Site, instance: Option<&Instance>, options: &lint::Options) {
        let guests = match options.guests.image {
            Some(image) => Guests {
                image: Some(image),
                is_own_build: false,
                ..site.guests
            },
            None => site.guests,
        };
        let options = &lint::Options {
            guests,
            is_found: true,
            is_wrapped: site.is_wrapped,
            ..options.clone()
        };
        let (mut listed, mut variants) = (IndexMap::new(), Vec::new());
        for variant in &site.variants {
            let (mut layers, mut has_unknown_parts) = (Vec::new(), false);
            for part in &variant.parts {
                let reading = site.read(part, guests, instance);
                if !variant.is_dormant
                    && let Some(summary) =
                        SiteSummary::of_part(site, part, variant.parts.len(), &reading, guests)
                {
                    list(summary, &mut listed);
                }
                match reading {
                    Reading::Payload(layer) => layers.push(*layer),
                    Reading::Unknown(_) => has_unknown_parts = true,
                    Reading::Foreign(..) if variant.is_dormant => {}
                    Reading::Foreign(_, layer) => {
                        self.report.append(lint::only_secrets(&layer, options));
                        self.layers.push(*layer);
                    }
                    Reading::Nothing => {}
                }
            }
            if !layers.is_empty() {
                let options = &lint::Options {
                    has_unknown_parts,
                    ..options.clone()
                };
                variants.push(CheckedVariant::of(site, variant, &layers, options));
            }
            self.layers.extend(layers);
        }
        let (dormant, variants): (Vec<_>, Vec<_>) = variants
            .into_iter()
            .partition(|checked| checked.variant.is_dormant);
        let mut is_in_doubt = vote(&variants, &mut self.report);
        is_in_doubt |= add_dormant_faults(&dormant, &variants, &mut self.report);
        let is_undecided = variants
            .iter()
            .any(|variant| variant.report.has(&rules::UNDECIDED));
        if let Some(reason) = site
            .unread
            .or(is_in_doubt.then_some(DOUBTFUL_SYNTAX))
            .or(is_undecided.then_some(UNDECIDED))
        {
            listed
                .values_mut()
                .for_each(|summary| summary.mark_unchecked(reason));
        }
        listed
            .into_values()
            .for_each(|summary| list(summary, &mut self.listed));
    }
}

/// Each place is listed once, and as checked only if all that is written there was.
fn list(mut site: SiteSummary, listed: &mut IndexMap<SiteKey, SiteSummary>) {
    let Some(known) = listed.get_mut(&site.key()) else {
        listed.insert(site.key(), site);
        return;
    };
    known.uses.append(&mut site.uses);
    if !site.is_only_a_hole && (known.is_only_a_hole || (known.checked && !site.checked)) {
        site.uses = std::mem::take(&mut known.uses);
        *known = site;
    }
}

/// Adds what the variants agree on to the report, and tells whether they disagree on syntax.
fn vote(variants: &[CheckedVariant], report: &mut Report) -> bool {
    let agreement = Agreement::of(variants.iter().map(|variant| &variant.report));
    let mut is_in_doubt = false;
    for checked in variants {
        let is_agreed = |found: &Diagnostic| {
            checked.variant.is_certain
                || agreement.holds(found, |other| variants[other].may_find(found))
        };
        report.copy_from(&checked.report, is_agreed);
        let mut claims = checked.report.diagnostics().iter();
        is_in_doubt |= claims.any(|found| SYNTAX.contains(&found.cause) && !is_agreed(found));
    }
    is_in_doubt
}

/// Adds the syntax faults in text that no live variant has, and tells whether a fault elsewhere may hide some.
fn add_dormant_faults(
    dormant: &[CheckedVariant],
    live: &[CheckedVariant],
    report: &mut Report,
) -> bool {
    let mut is_in_doubt = false;
    for checked in dormant {
        for found in checked.report.diagnostics() {
            is_in_doubt |= found.cause == &rules::UNDECIDED;
            if !SYNTAX.contains(&found.cause) {
                continue;
            }
            if live.iter().any(|other| other.may_find(found)) {
                is_in_doubt |= live.iter().all(|other| other.is_readable);
            } else {
                report
                    .add(found.rule, &found.span, &found.message, &found.help)
                    .likely();
            }
        }
    }
    is_in_doubt
}

struct CheckedVariant<'a> {
    variant: &'a Variant,
    report: Report,
    is_readable: bool,
    text: OnceCell<WrittenText>,
}

impl<'a> CheckedVariant<'a> {
    fn of(site: &Site, variant: &'a Variant, layers: &[Layer], options: &lint::Options) -> Self {
        let bases = layers.iter().map(|layer| Basis::of(site.evidence, layer));
        let options = lint::Options {
            basis: bases.max().unwrap_or_default(),
            is_sent_by_host: site.evidence == Evidence::Sent
                && site.guests.provider.is_some()
                && !site.is_piece,
            guests: layers.iter().fold(options.guests, |known, layer| {
                guests::with_added_keys(guests::with_text(known, layer), layer)
            }),
            ..options.clone()
        };
        let mut report = match layers {
            [only] => {
                let provider = site.provider.or(options.provider);
                lint::payload(
                    only,
                    &lint::Options {
                        provider,
                        ..options
                    },
                )
            }
            _ => lint::parts_of_host(&Vec::from_iter(layers), &options),
        };
        if site.host == Host::Terraform
            && let [only] = layers
            && only.part().is_none()
            && matches!(only.raw().origin, Origin::Input(_))
        {
            lint::assembled::unfilled(only, &mut report);
        }
        if site.provider.is_some()
            && let [only] = layers
        {
            lint::assembled::untranslated(only, &mut report);
        }
        if site.is_piece {
            report
                .retain(|found| !SYNTAX.contains(&found.cause) && !UNENDED.contains(&found.cause));
        }
        // A hole may leave a config unread without a fault.
        let is_unread =
            |layer: &Layer| layer.kind() == Kind::CloudConfig && layer.document().is_none();
        Self {
            variant,
            is_readable: !SYNTAX.iter().any(|rule| report.has(rule))
                && !layers.iter().flat_map(Layer::all).any(is_unread),
            report,
            text: OnceCell::new(),
        }
    }

    /// One that could not be read has a say only on syntax.
    fn may_find(&self, found: &Diagnostic) -> bool {
        let text = || WrittenText::of(self.variant.parts.iter().map(|part| part.text.whole()));
        (self.is_readable || SYNTAX.contains(&found.cause))
            && self.text.get_or_init(text).includes(&found.span)
    }
}
