//! `pack` and `compress`: from fragments, or from a payload, to the bytes that a platform takes.

mod fit;
mod ignition;
mod names;
mod parts;

pub use fit::{Compress, Packed, Shipping, recompress};
pub use ignition::combine;

use crate::check;
use crate::compress::{self, Body, Content, Message};
use crate::diagnostic::{Report, Severity, rules};
use crate::format::template::Engine;
use crate::payload::{self, Carrier, Delivered, Kind, Layer, Strategy};

#[derive(Clone, Default)]
pub struct Options {
    pub check: check::Options,
    pub shipping: Shipping,
    pub mime: bool,
    pub strict: bool,
    pub force: bool,
}

/// The payload is `None` when it must not be written.
pub fn pack(fragments: &[&Layer], options: &Options) -> (Option<Packed>, Report) {
    let mut report = check::together(fragments, &options.check);
    let mut own = Report::default();
    let mut delivered = payload::delivered(fragments);
    // A lone archive stays the one document that it is.
    if let [only] = fragments
        && only.opened().kind == Kind::Archive
    {
        delivered = vec![Delivered::bare(only.opened())];
    }
    let can_build = delivered
        .iter()
        .fold(!report.has(&rules::INPUT_LIMIT), |can, part| {
            is_packable(part, &mut own) && can
        });
    let refuses = |report: &Report, own: &mut Report| {
        check::remove_allowed(own, &options.check.allow);
        !options.force && (report.fails(options.strict) || own.fails(options.strict))
    };
    let content = (can_build && !refuses(&report, &mut own))
        .then(|| content(&delivered, fragments, options, &mut own))
        .flatten();
    let packed = content.map(|content| fit::fit(&content, fragments, &options.shipping, &mut own));
    let packed = packed.filter(|_| !refuses(&report, &mut own));
    report.append(own);
    (packed, report)
}

/// Reports what should not be packed, and tells whether it can be at all.
fn is_packable(part: &Delivered, report: &mut Report) -> bool {
    let (layer, span) = (part.layer, part.layer.source.first_line());
    if let Some(template) = layer
        .template
        .as_ref()
        .filter(|template| template.engine != Engine::CloudInit)
    {
        let message = format!(
            "this is a {} template, and nothing at boot fills it in",
            template.engine.name()
        );
        let found = report.add(
            &rules::UNRENDERED,
            &template.evidence,
            message,
            "render it first, and pack the result",
        );
        // Heat's `str_replace` works on the packed text.
        found.severity(
            if template.engine == Engine::Substitution && !layer.kind.is_ignition() {
                Severity::Warning
            } else {
                Severity::Error
            },
        );
    }
    let (message, help) = match layer.kind {
        Kind::OTHER_BUTANE => (
            "only the `butane` program translates this variant or version",
            format!(
                "run `butane --strict {} -o config.ign`, and pack the result",
                layer.source.file()
            ),
        ),
        Kind::NetworkConfig => (
            "network-config is not user-data",
            "give it to the platform as network-config".into(),
        ),
        Kind::Lxd | Kind::Profile => (
            "an LXD profile is not user-data",
            "take a key out with `userdata unpack --part`".into(),
        ),
        Kind::Butane => {
            return layer.template.is_none()
                && !layer.configs.is_empty()
                && !layer.problems.has_errors();
        }
        _ => return true,
    };
    report.add(&rules::CANNOT_COMBINE, &span, message, help);
    false
}

fn is_verbatim(part: &Delivered) -> bool {
    part.part
        .is_some_and(|carrier| carrier.carrier == Carrier::Manifest { verbatim: true })
}

fn content(
    delivered: &[Delivered],
    fragments: &[&Layer],
    options: &Options,
    report: &mut Report,
) -> Option<Content> {
    let provider = options.shipping.target.provider;
    let is_mergeable = |part: &Delivered| part.layer.kind.is_ignition() && !is_verbatim(part);
    let configs: Vec<&Layer> = delivered
        .iter()
        .filter(|part| is_mergeable(part))
        .map(|part| part.layer)
        .collect();
    let first_config = delivered
        .iter()
        .find(|part| part.layer.kind.is_ignition())
        .map(|part| part.layer.source.first_line());
    if let Some((span, provider)) = first_config
        .as_ref()
        .zip(provider)
        .filter(|(_, provider)| !provider.runs_ignition())
    {
        report.add(
            &rules::UNDELIVERABLE,
            span,
            format!("{} cannot boot from Ignition", provider.name),
            "use cloud-config",
        );
    }
    let wants_mime = options.mime || provider.is_some_and(|provider| provider.needs_mime());
    match delivered {
        [only]
            if !wants_mime
                && only.layer.kind.is_ignition()
                && (is_verbatim(only)
                    || only.layer.problems.has_errors()
                    || only.layer.template.is_some()) =>
        {
            return Some(Content::of(only.layer));
        }
        [only]
            if !wants_mime
                && only.layer.declared().is_none()
                && matches!(only.layer.kind, Kind::Foreign(_))
                && only.layer.kind != Kind::NODE_CONFIG =>
        {
            return Some(Content::of(only.layer));
        }
        _ => {}
    }
    let config = if configs.is_empty() {
        None
    } else {
        Some(ignition::combine(&configs)?)
    };
    if let Some(config) = config
        .clone()
        .filter(|_| configs.len() == delivered.len() && !wants_mime)
    {
        // A lone config keeps its children as written, until compression needs to see inside them.
        let as_found = configs[0]
            .configs
            .first()
            .filter(|_| configs.len() == 1)
            .map(compress::minified);
        return Some(Content {
            body: Body::Ignition(config),
            as_found,
        });
    }
    if let Some(span) = first_config {
        let help = "pack the Ignition and the cloud-init fragments apart, unless a tool of yours takes this part out";
        report.add(
            &rules::IGNITION_IN_MIME,
            &span,
            "Ignition cannot boot from MIME, and cloud-init ignores this part",
            help,
        );
    }
    let mut parts = parts::assemble(delivered, fragments, report);
    if let Some(config) = config {
        parts::replace_all(
            &mut parts,
            |index| is_mergeable(&delivered[index]),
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
        may_be_bare: !wants_mime,
    };
    if provider.is_some_and(|provider| provider.is_heat()) {
        parts::for_heat(&message, &fragments[0].raw.span(0..0), report);
    }
    Some(Content {
        body: Body::CloudInit(message),
        as_found: None,
    })
}
