//! From a payload, a folder or a host file to its boots, for `inspect --state`, `test` and `diagnose`.

use std::collections::HashSet;

use anyhow::Result;

use super::finding::{Messages, refusal};
use super::input::{CheckSettings, Defaults, Input};
use super::pack::Loaded;
use crate::boot::{Arrival, Boot, Guests, Image, Step};
use crate::diagnostic::{Diagnostic, Report, Rule, Severity, rules};
use crate::lint;
use crate::payload::provider::Agent;
use crate::payload::{self, Layer, Strategy};
use crate::source::Files;

/// Warnings after which an agent does not do all that it was asked, or what it did is hidden.
const STOPS: [&Rule; 12] = [
    &rules::USER_OPTIONS,
    &rules::NAME_TAKEN,
    &rules::GROUP_MISSING,
    &rules::OWNER_MISSING,
    &rules::EXISTING_FILE,
    &rules::READ_ONLY_PATH,
    &rules::HIDDEN_FILE,
    &rules::NOT_MOUNTED,
    &rules::DEADLOCK,
    &rules::MODULE_OFF,
    &rules::MIME_LOST_TEXT,
    &rules::UNIT_SYNTAX,
];

/// Errors that the replay follows by itself, or that leave the machine as the replay has it.
const HARMLESS: [&str; 6] = [
    "shell",
    "file",
    "secret",
    "size",
    "schema/unknown-key",
    "boot/sudo-rule",
];

/// No more findings than this are looked up among the steps.
const MOST_PLACED: usize = 100;

/// What one machine boots from.
pub struct Boots {
    /// One for each variant of its templates and conditions.
    pub variants: Vec<Boot>,
    /// What `validate` says of it.
    pub report: Report,
}

/// The image that is asked for, or else that of the nearest settings file.
pub fn image(
    given: Option<&'static Image>,
    input: &Input,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Option<&'static Image>> {
    let check = CheckSettings {
        image: given,
        ..CheckSettings::default()
    };
    Ok(Defaults::new(&check, files)
        .near(input.path(), messages)?
        .options
        .guests
        .image)
}

impl Boots {
    /// `chosen` is one of the root's payloads. A host file has one for each part and each variant of a site.
    pub fn of(loaded: &Loaded, chosen: &Layer, image: Option<&'static Image>) -> Self {
        let is_sibling = |other: &&Layer| {
            std::ptr::eq(*other, chosen)
                || (chosen.label.owner.is_some() && chosen.name() == other.name())
        };
        let site = Vec::from_iter(
            loaded
                .root
                .payloads()
                .into_iter()
                .filter(is_sibling)
                .filter_map(Layer::user_data),
        );
        let are_parts = site.len() > 1 && site.iter().all(|layer| layer.part().is_some());
        let places: HashSet<_> = site
            .iter()
            .map(|layer| layer.source.first_line().written().id())
            .collect();
        let has_unknown_parts = chosen.part().is_some()
            && (loaded.root.problems.has(&rules::NOT_CHECKED) || places.len() < site.len());
        let guests = Guests {
            has_either_agent: true,
            has_unknown_parts,
            ..Guests::of(image)
        };
        let options = lint::Options {
            guests,
            ..lint::Options::default()
        };
        let agent = site.first().map(|layer| layer.opened().kind().agent());
        let (arrivals, report) = match &loaded.sources {
            Some(sources) => {
                let options = lint::Options {
                    strategy: sources.fragments.merging.clone(),
                    ..options
                };
                (
                    vec![sources.arrival()],
                    lint::together(&sources.payloads(), &options),
                )
            }
            None if are_parts => {
                let arrival = Arrival {
                    parts: payload::delivered(&site),
                    strategy: Strategy::CloudInit,
                    ignition: Vec::new(),
                };
                (vec![arrival], lint::parts_of_host(&site, &options))
            }
            None => {
                let mut report = Report::default();
                site.iter()
                    .for_each(|layer| report.append(lint::payload(layer, &options)));
                (
                    site.iter()
                        .map(|layer| Arrival::as_shipped(layer))
                        .collect(),
                    report,
                )
            }
        };
        let variants = arrivals
            .iter()
            .zip(agent.into_iter().cycle())
            .flat_map(|(arrival, agent)| arrival.variants(agent, guests));
        Self {
            variants: variants.collect(),
            report,
        }
    }

    pub fn first(&self, chosen: &Layer) -> Result<&Boot> {
        let file = chosen.raw().file();
        self.variants.first().ok_or_else(|| {
            refusal(format!(
                "neither cloud-init nor Ignition boots from {file}; `validate` says why"
            ))
        })
    }

    /// The first finding after which the boot may go otherwise than it is replayed, and the number of the first step in doubt.
    pub fn stop(&self, boot: &Boot) -> Option<(&Diagnostic, usize)> {
        let stops = |found: &&Diagnostic| {
            STOPS.contains(&found.cause)
                || (found.severity == Severity::Error
                    && !HARMLESS.iter().any(|name| found.cause.is_named(name)))
        };
        let first_step = |found: &Diagnostic| {
            let place = found.span.written();
            let holds_it = |step: &&Step| {
                let own = step.span.written();
                own.source.id() == place.source.id() && own.range().contains(&place.start())
            };
            // Ignition leaves no machine at all.
            boot.steps
                .iter()
                .find(holds_it)
                .filter(|step| !step.stage.is_ignitions() || found.rule.is_named("unit"))
                .map_or(0, |step| step.number)
        };
        // Under cloud-init, the replay doubts just what rests on such a step.
        let is_replayed = |found: &&Diagnostic| {
            let is_a_commands = || {
                boot.steps
                    .get(first_step(found))
                    .is_some_and(|step| step.command().is_some())
            };
            boot.agent == Agent::CloudInit
                && ([&rules::OWNER_MISSING, &rules::OWNER_NAME].contains(&found.cause)
                    || (found.cause == &rules::GROUP_MISSING && is_a_commands()))
        };
        self.report
            .diagnostics()
            .iter()
            .filter(stops)
            .enumerate()
            .take(MOST_PLACED + 1)
            .filter(|(count, found)| *count == MOST_PLACED || !is_replayed(found))
            .map(|(_, found)| found)
            .map(|found| (found, first_step(found)))
            .min_by_key(|(_, step)| *step)
    }
}
