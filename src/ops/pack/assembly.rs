//! Checks the fragments, and makes one payload of them.

use super::fit::{self, Compress, Packed, Shipping};
use super::openshift::{self, Leader, Manifest};
use super::packable::{is_packable, refuse_mime};
use super::verify::{Expected, verify};
use super::{heat, ignition, parts};
use crate::agent::ignition::{Config, Spec, convert};
use crate::diagnostic::{Report, Severity, rules};
use crate::lint;
use crate::payload::compress::{self, Body, Content, Message};
use crate::payload::{self, Delivered, Kind, Layer, Naming, Strategy};
use crate::source::Source;

#[derive(Clone)]
pub struct Options {
    pub check: lint::Options,
    pub shipping: Shipping,
    pub mime: bool,
    pub fails_from: Severity,
    pub force: bool,
    /// A fragment has placeholders that are packed as text.
    pub has_placeholders: bool,
    pub ignition_version: Option<Spec>,
    pub manifest: Manifest,
}

impl Options {
    fn wants_mime(&self) -> bool {
        self.mime
            || self
                .shipping
                .target
                .provider
                .is_some_and(|provider| provider.needs_mime)
    }

    fn is_through_heat(&self) -> bool {
        self.shipping.target.is_through_heat()
    }

    pub fn refuses(&self, report: &mut Report) -> bool {
        lint::decide(report, &self.check);
        !self.force && report.reaches(self.fails_from)
    }
}

/// `None` where none can be built. One that can may still have errors against it.
pub fn assemble(fragments: &[&Layer], options: &Options, report: &mut Report) -> Option<Packed> {
    report.append(lint::together(fragments, &options.check));
    match openshift::leader(fragments, options.manifest, report) {
        Some(leader) => machine_config(&leader, fragments, options, report),
        None => build(fragments, options, report),
    }
}

fn machine_config(
    leader: &Leader,
    fragments: &[&Layer],
    options: &Options,
    report: &mut Report,
) -> Option<Packed> {
    let shipping = &options.shipping;
    if shipping.base64
        || shipping.compress == Compress::Always
        || shipping.target.provider.is_some()
        || options.mime
    {
        let message =
            "a MachineConfig goes to the cluster as YAML, so it has no platform, encoding or MIME";
        report.add(
            &rules::CANNOT_COMBINE,
            &Source::input("", "").whole(),
            message,
            "leave those options out, or add `--raw`",
        );
    }
    if report.has(&rules::CANNOT_COMBINE) {
        return None;
    }
    let options = &Options {
        ignition_version: options.ignition_version.or(Some(leader.spec)),
        shipping: Shipping {
            configured: None,
            ..*shipping
        },
        ..options.clone()
    };
    let packed = build(fragments, options, report)?;
    // The limits of the clouds do not apply.
    report.retain(|found| found.rule != &rules::OVER_LIMIT);
    let opened: Vec<&Layer> = fragments.iter().map(|layer| layer.opened()).collect();
    let form = leader.manifest(&ignition::combine(&opened)?, &packed.form.bytes, report)?;
    Some(Packed { form, ..packed })
}

/// A wrapper that compresses, or a child that has to stay one, has a spec of its own.
fn refuse_newer_specs(output: &Layer, wanted: Spec, report: &mut Report) {
    let highest = output
        .all()
        .into_iter()
        .flat_map(Layer::configs)
        .map(|config| config.spec)
        .max();
    let (message, help) = match highest {
        Some(spec) if spec <= wanted => return,
        Some(spec) => (
            format!("a compressed or embedded config in the result needs spec {spec}"),
            "ask for that spec, or pack with `--no-gzip` and convert each child by itself",
        ),
        None => (
            "no fragment is Ignition".into(),
            "leave out `--ignition-version`",
        ),
    };
    report.add(
        &rules::CANNOT_CONVERT,
        &Source::input("", "").whole(),
        message,
        help,
    );
}

fn build(fragments: &[&Layer], options: &Options, report: &mut Report) -> Option<Packed> {
    let delivered = match fragments {
        // A lone archive stays the one document that it is.
        [only] if only.opened().kind() == Kind::Archive => vec![Delivered::bare(only.opened())],
        _ => payload::delivered(fragments),
    };
    let mut can_build = !report.has(&rules::INPUT_LIMIT);
    for part in &delivered {
        can_build &= is_packable(part.layer, &options.shipping.target, report);
    }
    if delivered.len() > 1 || options.mime {
        delivered
            .iter()
            .for_each(|part| refuse_mime(part.layer, report));
    }
    if options.is_through_heat() {
        heat::old_credentials(fragments, report);
    }
    if !can_build || options.refuses(report) {
        return None;
    }
    let content = content(&delivered, fragments, options, report)?;
    let small = options
        .shipping
        .minify_scripts
        .then(|| content.with_small_scripts())
        .flatten();
    let packed = fit::fit(
        small.as_ref().unwrap_or(&content),
        fragments,
        &options.shipping,
        report,
    );
    let (output, target) = (packed.form.read_back(), &options.shipping.target);
    if let Some(wanted) = options.ignition_version {
        refuse_newer_specs(&output, wanted, report);
    }
    // Where errors are passed by force, the boot is known not to be as asked.
    if !report.has_errors() {
        // The minifier checks its own work, so here the scripts are compared as they were before it.
        let unminified = small.is_some().then(|| content.plain(target).read_back());
        verify(
            &Expected {
                fragments,
                strategy: &options.check.strategy,
                target,
                spec: options.ignition_version,
            },
            unminified.as_ref().unwrap_or(&output),
            report,
        );
    }
    if options.is_through_heat() {
        heat::hidden_names(&output, report);
    }
    Some(packed)
}

/// For each part, whether it goes into the one Ignition config. Files from disk can join a `verbatim` one only so.
fn mergeable_configs(parts: &[Delivered]) -> Vec<bool> {
    let is_config = |part: &Delivered| part.layer.kind().is_ignition();
    let takes_files = parts
        .iter()
        .any(|part| is_config(part) && part.layer.label.is_generated);
    parts
        .iter()
        .map(|part| is_config(part) && (takes_files || !part.is_verbatim()))
        .collect()
}

/// Whether a lone fragment is shipped exactly as it is.
fn stays_as_found(part: &Delivered) -> bool {
    let layer = part.layer;
    match layer.kind() {
        Kind::Ignition | Kind::Butane => {
            part.is_verbatim() || layer.problems.has_errors() || layer.template().is_some()
        }
        Kind::NODE_CONFIG => false,
        Kind::Foreign(_) => layer.declared().is_none(),
        _ => false,
    }
}

fn content(
    delivered: &[Delivered],
    fragments: &[&Layer],
    options: &Options,
    report: &mut Report,
) -> Option<Content> {
    let first_config = delivered
        .iter()
        .find(|part| part.layer.kind().is_ignition());
    if let Some(part) = first_config
        && let Some(provider) = options.shipping.target.provider
        && !provider.runs_ignition()
    {
        let message = format!("{} cannot boot from Ignition", provider.name);
        report.add(
            &rules::UNDELIVERABLE,
            &part.layer.source.first_line(),
            message,
            "use cloud-config",
        );
    }
    if let [only] = delivered
        && (!options.wants_mime() || (!options.mime && only.layer.is_only_read_bare()))
        && stays_as_found(only)
    {
        return Some(Content::of(only.layer));
    }

    let configs: Vec<&Layer> = delivered
        .iter()
        .zip(mergeable_configs(delivered))
        .filter_map(|(part, is_merged)| is_merged.then_some(part.layer))
        .collect();
    let config = if configs.is_empty() {
        None
    } else {
        let config = ignition::combine(&configs)?;
        Some(match options.ignition_version {
            Some(spec) => convert::to_spec(&config, spec, report),
            None => config,
        })
    };
    let is_only_ignition = configs.len() == delivered.len() && !options.wants_mime();
    let config = match config {
        Some(config) if is_only_ignition => {
            return Some(ignition_content(config, &configs, options));
        }
        other => other,
    };

    if let Some(part) = first_config {
        let is_one_payload = delivered
            .iter()
            .all(|other| other.origin() == part.origin());
        let is_asked_for = options.mime || options.is_through_heat() || is_one_payload;
        report.add(
            &rules::IGNITION_IN_MIME,
            &part.layer.source.first_line(),
            "Ignition cannot boot from MIME, and cloud-init ignores this part",
            "pack the Ignition and the cloud-init fragments apart, or add `--mime` if a tool of yours takes this part out",
        )
        .severity(if is_asked_for { Severity::Warning } else { Severity::Error });
    }
    let message = message(delivered, fragments, config, options, report)?;
    Some(Content {
        body: Body::CloudInit(message),
        as_found: None,
    })
}

fn ignition_content(config: Config, layers: &[&Layer], options: &Options) -> Content {
    let has_files_from_disk = layers.iter().any(|layer| layer.label.is_generated);
    let config = if has_files_from_disk {
        compress::file_by_file(&config)
    } else {
        config
    };
    // A lone config keeps its children as written, until compression needs to see inside them.
    let as_written = match layers {
        [only] if options.ignition_version.is_none() && !has_files_from_disk => {
            only.configs().first().map(compress::minified)
        }
        _ => None,
    };
    let hides_names = || {
        let plain = as_written
            .clone()
            .unwrap_or_else(|| compress::minified(&config));
        heat::hides_names(plain)
    };
    let as_found = if options.is_through_heat() && (options.has_placeholders || hides_names()) {
        Some(heat::with_readable_names(&config))
    } else {
        as_written
    };
    Content {
        body: Body::Ignition(config),
        as_found,
    }
}

fn message(
    delivered: &[Delivered],
    fragments: &[&Layer],
    config: Option<Config>,
    options: &Options,
    report: &mut Report,
) -> Option<Message> {
    let naming = Naming::of(delivered, fragments, &options.check.strategy);
    let mut parts = parts::assemble(delivered, naming, report);
    if let Some(config) = config {
        let is_merged = mergeable_configs(delivered);
        parts::replace_all(
            &mut parts,
            |index| is_merged[index],
            parts::ignition(&config),
        );
    }
    match &options.check.strategy {
        Strategy::Fold => parts::fold(&mut parts, delivered, report)?,
        Strategy::Header(value) => parts::set_merge_type(&mut parts, delivered, value),
        Strategy::CloudInit | Strategy::AsShipped => {}
    }
    let message = Message {
        parts: parts.into_iter().map(|(_, part)| part).collect(),
        may_be_bare: !options.wants_mime(),
    };
    if options.is_through_heat() {
        parts::for_heat(&message, &fragments[0].raw().span(0..0), report);
    }
    Some(message)
}
