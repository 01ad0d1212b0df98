//! `convert`: any payload as Butane.
//!
//! `ignition` and `lowering` each give an Ignition config, from the agent's own configs and from cloud-init's boot.
//! `agent::butane` writes that config, and the result is read back.

mod gaps;
mod ignition;
mod lowering;

use anyhow::Result;

use crate::agent::butane::{self, Variant};
use crate::agent::heat;
use crate::agent::ignition::{Config, Spec, convert, merge};
use crate::boot::{Arrival, Image, outcome};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Diagnostic, Report, Severity, rules};
use crate::lint;
use crate::ops::finding::{self, Detail, Messages, WithMessages, refusal, with_messages};
use crate::ops::input::{Input, OnDamage, ParseOptions, Selection};
use crate::ops::pack;
use crate::payload::{self, Delivered, Kind, Layer, Templates};
use crate::source::{Files, Source};
use crate::syntax::secret::Secrets;
use crate::syntax::template::{Engine, Template};
use gaps::{Gap, Gaps};

/// The groups of rules whose findings mean that a text is not read as its author thinks.
const ABOUT_READING: [&str; 3] = ["syntax", "schema", "merge"];

pub struct Request {
    pub input: Input,
    pub selection: Selection,
    pub variant: Variant,
    /// Leave what has no equal as a comment.
    pub force: bool,
}

pub fn convert(request: &Request, files: &dyn Files) -> Result<WithMessages<String>> {
    with_messages(|messages| {
        let templates = if request.force {
            Templates::TakenAsText
        } else {
            Templates::Recognised
        };
        let parse_options = ParseOptions {
            templates,
            ..ParseOptions::new(files)
        };
        let loaded = pack::load_with(&request.selection, &request.input, parse_options, messages)?;
        let on_damage = OnDamage::with_force(request.force);
        let payload = request
            .selection
            .choose_sound(&loaded.root, on_damage, messages)?;
        let payload = user_data(payload, messages)?;
        let mut gaps = Gaps::default();
        let text = match (loaded.sources.is_some(), unfilled(payload)) {
            (false, Some(template)) => {
                let message = format!(
                    "this is a {} template, whose values are not known",
                    template.engine.name()
                );
                let help = "render it first, as `--var` does for Terraform's; `--force` takes the placeholders as text";
                gaps.report
                    .add(&rules::UNRENDERED, &template.evidence, message, help);
                None
            }
            // `pack` has checked a folder.
            (is_checked, _) => {
                if !is_checked {
                    gaps.report = misreadings(payload);
                    let lost = payload::delivered(&[payload])
                        .into_iter()
                        .filter(Delivered::is_lost);
                    lost.for_each(|part| gaps.keep(part.layer.source.whole().text()));
                }
                butane(
                    loaded.arrival(payload),
                    request.variant,
                    &mut gaps,
                    messages,
                )
            }
        };

        let roots = loaded.roots();
        gaps.report.remove_repeats();
        gaps.report.sort_by_key(|found| {
            let trail = found.span.trail();
            (
                trail[0].source.file().to_owned(),
                Vec::from_iter(trail.iter().map(|span| span.start())),
            )
        });
        let findings = finding::findings(&gaps.report, &roots, Secrets::Masked, Detail::Snippets);
        messages.findings.extend(findings);
        match text {
            Some(text) if request.force || !gaps.report.has_errors() => Ok(text + &gaps.comments()),
            Some(_) => Err(refusal(
                "nothing was written; mend the above, or pass `--force` to keep what has no equal as a comment",
            )),
            None => Err(refusal(format!(
                "nothing was written: no config can be made of {}",
                loaded.root.raw().file()
            ))),
        }
    })
}

/// A host file or a profile may hold more than user-data, which a note names.
fn user_data<'a>(payload: &'a Layer, messages: &mut Messages) -> Result<&'a Layer> {
    let file = payload.raw().file();
    let data = payload
        .user_data()
        .filter(|data| data.opened().kind() != Kind::Empty);
    let data = data.ok_or_else(|| refusal(format!("{file} holds no user-data")))?;
    let settings = payload
        .label
        .owner
        .iter()
        .flat_map(|owner| owner.settings.entries());
    let values = payload
        .children()
        .iter()
        .filter(|value| payload.kind() == Kind::Profile && !std::ptr::eq(*value, data));
    for name in settings
        .map(|entry| entry.name())
        .chain(values.filter_map(Layer::name))
    {
        messages.notes.push(format!(
            "only the user-data of {file} is converted, and not its {}",
            quote(name)
        ));
    }
    Ok(data)
}

/// The first template that something fills in before the launch.
fn unfilled(payload: &Layer) -> Option<&Template> {
    let mut templates = payload.all().into_iter().filter_map(Layer::template);
    templates.find(|template| template.engine != Engine::CloudInit)
}

/// What the payload's own agent refuses, ignores or loses in a merge.
fn misreadings(payload: &Layer) -> Report {
    let is_heats = heats_own(payload);
    let mut report = lint::payload(payload, &lint::Options::default());
    report.retain(|found| {
        let is_about_reading = ABOUT_READING
            .iter()
            .any(|group| found.cause.is_named(group));
        // The same, though they show only at boot.
        let is_about_reading = is_about_reading
            || found.cause == &rules::TIME_ZONE
            || (found.cause == &rules::CONTENT_ENCODING && !payload.opened().kind().is_ignition());
        // The guest could not boot from these, and yet all that they hold can be converted.
        let is_about_wrapping = [
            &rules::IGNITION_IN_MIME,
            &rules::ENCODING_LAYERS,
            &rules::NOT_CHECKED,
        ]
        .contains(&found.cause);
        is_about_reading
            && found.severity > Severity::Note
            && !is_about_wrapping
            && !is_heats(found)
    });
    report
}

/// Whether a finding is in one of the files that Heat adds to an Ignition config.
fn heats_own(payload: &Layer) -> impl Fn(&Diagnostic) -> bool {
    let documents = payload.all().into_iter().filter_map(Layer::document);
    let files = documents.flat_map(|root| root.items_at("storage.files"));
    let spans = Vec::from_iter(
        files
            .filter(|file| heat::is_metadata_file(file))
            .map(|file| file.span.clone()),
    );
    move |found| {
        let holds_it = |span: &crate::source::Span| {
            span.source.id() == found.span.source.id() && span.range().contains(&found.span.start())
        };
        spans.iter().any(holds_it)
    }
}

/// Without the comments for its gaps.
pub fn butane(
    mut arrival: Arrival,
    variant: Variant,
    gaps: &mut Gaps,
    messages: &mut Messages,
) -> Option<String> {
    let image = Image::named(variant.name()).ok()?;
    leave_out_heats_parts(&mut arrival.parts, messages);
    arrival
        .parts
        .retain(|part| payload::ignition_layers(part.layer).is_empty());
    let own = match &arrival.ignition[..] {
        [] => None,
        layers => Some(ignition::config(layers, variant, gaps, messages)?),
    };
    let lowered = lowering::config(arrival, image, gaps);
    let config = match (lowered, own) {
        (Some(lowered), Some(own)) => merge::merge(&[&lowered, &own])?,
        (lowered, own) => lowered.or(own)?,
    };
    let spec = variant.nearest_spec(config.spec);
    if spec != config.spec {
        let (name, own) = (variant.name(), config.spec);
        messages.notes.push(format!(
            "Butane's `{name}` has no version for spec {own}, so this is for {spec}"
        ));
    }
    Some(written(&in_spec(&config, spec, gaps), variant, gaps))
}

fn leave_out_heats_parts(parts: &mut Vec<Delivered>, messages: &mut Messages) {
    let names = Vec::from_iter(parts.iter().map(|part| part.name.as_str()));
    let has_stock = names.starts_with(&heat::STOCK_PARTS);
    let is_stock =
        |name: &str| has_stock && (heat::STOCK_PARTS.contains(&name) || name == heat::RUNNER_PART);
    let is_heats = |part: &Delivered| is_stock(&part.name) || part.layer.kind() == Kind::HeatData;
    if !parts.iter().any(is_heats) {
        return;
    }
    let own = Vec::from_iter(
        parts
            .iter()
            .filter(|part| is_heats(part))
            .map(|part| quote(&part.name)),
    );
    messages.notes.push(format!(
        "Heat adds its own parts to each server, so they are left out: {}",
        own.join(", ")
    ));
    parts.retain(|part| !is_heats(part) && part.layer.kind() != Kind::Empty);
}

fn in_spec(config: &Config, spec: Spec, gaps: &mut Gaps) -> Config {
    if spec == config.spec {
        return config.clone();
    }
    let mut report = Report::default();
    let moved = convert::to_spec(config, spec, &mut report);
    let help = "remove it, or convert with `--image fcos`";
    for found in report.diagnostics() {
        gaps.add(
            Gap::new(&found.span, &found.message, help),
            gaps::text_at(&found.span.line()),
        );
    }
    // Reading it anew drops what that spec lacks.
    Config::read(&moved.tree(), &mut Report::default()).unwrap_or(moved)
}

/// Reads its own text back, which must come to the same config.
fn written(config: &Config, variant: Variant, gaps: &mut Gaps) -> String {
    let text = butane::write(config, variant);
    if gaps.report.has_errors() {
        return text;
    }
    let options = payload::Options {
        templates: Templates::TakenAsText,
        ..Default::default()
    };
    let again = payload::parse(&Source::input("<butane>", &text[..]), options);
    // A boot that fails is still the same config.
    gaps.report.copy_from(&again.problems, |found| {
        found.severity == Severity::Error && !found.cause.is_named("boot")
    });
    let [asked, got] = [Some(config), again.configs().first()]
        .map(|one| Some(outcome::ignition(one?.clone(), outcome::as_bytes)));
    let difference = asked
        .zip(got)
        .and_then(|(asked, got)| outcome::first_difference(&asked, &got));
    if let Some(span) = difference.filter(|_| !gaps.report.has_errors()) {
        gaps.tell(Gap::new(
            &span,
            "the Butane would not come to this again",
            "report this as a fault of userdata",
        ));
    }
    text
}
