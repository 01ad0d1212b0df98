//! The last step: choose a form that fits, and say how it stands against the limit.

use super::heat;
use super::packable::is_packable;
use crate::agent::windows;
use crate::diagnostic::wording::{count, grouped};
use crate::diagnostic::{Report, Severity, rules};
use crate::lint;
use crate::payload::compress::Framing;
use crate::payload::compress::{Body, Content, Form, Target};
use crate::payload::provider::{AWS, Agent, Carries, NOVA, Provider};
use crate::payload::size::{self, Audience, Measure, Sent, SizeBudget};
use crate::payload::{self, Foreign, Kind, Layer};
use crate::source::{Source, Span};
use crate::syntax::codec::base64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Compress {
    #[default]
    ToFit,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Shipping {
    pub target: Target,
    pub compress: Compress,
    pub base64: bool,
    pub minify_scripts: bool,
    /// The platform that only the settings file names.
    pub configured: Option<Provider>,
    /// The `limit` of the settings file.
    pub budget: Option<SizeBudget>,
}

pub struct Packed {
    pub form: Form,
    /// The output is the base64 of the form.
    pub is_base64: bool,
    pub measure: Option<Measure>,
    /// It was to be minified, and may read its own text at boot.
    pub is_left_whole: bool,
}

impl Packed {
    pub fn note(&self) -> Option<String> {
        let note = "the payload is not minified, because a line in it names both user-data and a place where a command could read that";
        self.is_left_whole.then(|| note.into())
    }
    pub fn output(&self) -> Vec<u8> {
        if self.is_base64 {
            base64::encode(&self.form.bytes).into_bytes()
        } else {
            self.form.bytes.clone()
        }
    }
}

pub fn fit(
    content: &Content,
    inputs: &[&Layer],
    shipping: &Shipping,
    report: &mut Report,
) -> Packed {
    let target = &shipping.target;
    let excess = |form: &Form| {
        let is_base64 = shipping.base64 || form.needs_base64;
        target.provider.map_or(0, |provider| {
            Measure::new(&form.bytes, Sent::as_base64_if(is_base64), provider).excess()
        })
    };
    let form = match (shipping.compress != Compress::Always).then(|| content.plain(target)) {
        None => content.compressed(target, Framing::AsFound),
        Some(plain) if shipping.compress == Compress::Never || excess(&plain) == 0 => plain,
        Some(plain) => {
            std::cmp::min_by_key(plain, content.compressed(target, Framing::AsFound), excess)
        }
    };
    finish(form, content, inputs, shipping, report)
}

/// `compress`. The text of a MIME message is kept unless writing it anew is what makes it fit.
pub fn recompress(payload: &Layer, shipping: &Shipping, report: &mut Report) -> Option<Packed> {
    let inner = payload.opened();
    if !is_packable(inner, &shipping.target, report) {
        return None;
    }
    if shipping.target.is_through_heat() {
        heat::old_credentials(&[payload], report);
    }
    report.append(lint::recognition(payload));
    // An Ignition config is written anew, which takes understanding all of it.
    if inner.kind() == Kind::Ignition {
        for layer in inner.all() {
            report.copy_from(&layer.problems, |found| found.severity == Severity::Error);
        }
    }
    let (content, target) = (Content::of(payload), &shipping.target);
    let small = shipping
        .minify_scripts
        .then(|| content.with_small_scripts())
        .flatten();
    let is_rewritten = small.is_some();
    let content = small.unwrap_or(content);
    let mut form = content.compressed(target, Framing::AsFound);
    let is_over = target
        .provider
        .is_some_and(|provider| !Measure::of_form(&form, provider).fits());
    if is_over && payload.opened().kind() == Kind::Mime {
        form = [form, content.compressed(target, Framing::Anew)]
            .into_iter()
            .min_by_key(|form| form.bytes.len())
            .expect("two forms");
    }
    let shipped = payload.shipped();
    let is_gzip_once = shipped.kind() == Kind::Gzip
        && shipped
            .children()
            .first()
            .is_some_and(|child| std::ptr::eq(child, inner))
        && inner.label.saved_as.is_none()
        && !shipped.problems.has_errors();
    if form.is_gzip() && !is_rewritten && is_gzip_once && shipped.raw().len() < form.bytes.len() {
        form.bytes = shipped.raw().bytes().to_vec();
    }
    Some(finish(form, &content, &[payload], shipping, report))
}

fn finish(
    form: Form,
    content: &Content,
    inputs: &[&Layer],
    shipping: &Shipping,
    report: &mut Report,
) -> Packed {
    let is_base64 = shipping.base64 || form.needs_base64;
    let measure = shipping
        .target
        .provider
        .map(|provider| Measure::new(&form.bytes, Sent::as_base64_if(is_base64), provider));
    let packed = Packed {
        form,
        is_base64,
        measure,
        is_left_whole: (shipping.target.minify || shipping.minify_scripts)
            && content.reads_itself(),
    };
    // These findings are about the output, which has no place in any file.
    let nowhere = Source::input("", "").whole();
    match (measure, shipping.configured) {
        (_, Some(provider)) => {
            let help = || size::advise(content, inputs, provider, Audience::PackerWithSettings);
            let sent = Sent::as_base64_if(is_base64);
            Measure::new(&packed.form.bytes, sent, provider).report(&nowhere, help, report);
            undeliverable_form(&packed, provider, &nowhere, report);
        }
        (Some(measure), None) => {
            let help =
                || size::advise(content, inputs, measure.provider, Audience::Packer(measure));
            measure.report(&nowhere, help, report);
        }
        (None, None) => usual_limits(&packed.form, &nowhere, report),
    }
    if let Some(budget) = shipping.budget {
        let (provider, audience) = (
            budget.on(shipping.target.provider),
            Audience::PackerWithBudget(budget.0),
        );
        let help = || size::advise(content, inputs, provider, audience);
        budget.report(packed.form.bytes.len(), &nowhere, help, report);
    }
    let is_for_ec2launch = |input: &&Layer| {
        input.opened().kind() == Kind::Foreign(Foreign::Ec2Launch)
            || windows::has_tags(input.opened().source.bytes())
    };
    if packed.form.is_gzip()
        && matches!(content.body, Body::Opaque)
        && inputs.iter().any(is_for_ec2launch)
    {
        report.add(
            &rules::WINDOWS_GZIP,
            &nowhere,
            windows::NO_GZIP,
            "leave out `--raw-gzip`, unless the image has cloudbase-init",
        );
    }
    let is_ignition = content.is_ignition()
        || inputs
            .iter()
            .all(|input| input.opened().kind().is_ignition());
    let agent = if is_ignition {
        Agent::Ignition
    } else {
        Agent::CloudInit
    };
    delivery(&packed, agent, shipping, &nowhere, report);
    packed
}

/// The form was chosen without this platform in mind.
fn undeliverable_form(packed: &Packed, provider: Provider, span: &Span, report: &mut Report) {
    let options = lint::Options {
        provider: Some(provider),
        ..Default::default()
    };
    let output = payload::parse(
        &Source::input("", packed.output()),
        payload::Options::default(),
    );
    let help = format!(
        "`.userdata.yaml` names this platform, but only flags shape the bytes; add `--provider {}`",
        provider.name
    );
    for found in lint::delivery(&output, &options).diagnostics() {
        if found.rule == &rules::UNDELIVERABLE {
            report
                .add(found.rule, span, &found.message, &help)
                .severity(found.severity);
        }
    }
}

/// With no platform named, the two commonest limits are worth a warning.
fn usual_limits(form: &Form, span: &Span, report: &mut Report) {
    let (over, also) = match [NOVA, AWS].map(|provider| Measure::of_form(form, provider)) {
        [nova, _] if !nova.fits() => (nova, ", and over aws's too"),
        [_, aws] if !aws.fits() => (aws, ""),
        _ => return,
    };
    let message = format!(
        "the payload is {}, {} over {}{also}",
        count(over.bytes, "byte"),
        grouped(over.excess()),
        over.limit_in_words()
    );
    let help = "name the platform with `--provider`, which compresses as far as needed";
    report
        .add(&rules::OVER_LIMIT, span, message, help)
        .severity(Severity::Warning);
}

/// What stands between this form and the guest.
fn delivery(packed: &Packed, agent: Agent, shipping: &Shipping, span: &Span, report: &mut Report) {
    let provider = shipping.target.provider;
    let is_gzip = packed.form.is_gzip();
    if is_gzip
        && agent == Agent::Ignition
        && !provider.is_some_and(|provider| provider.ignition_reads_gzip())
    {
        let message = "stock Ignition reads gzip only on Akamai and VMware";
        report
            .add(
                &rules::ENCODING_LAYERS,
                span,
                message,
                "leave out `--raw-gzip` unless your image opens it",
            )
            .severity(Severity::Warning);
    }
    let Some(provider) = provider else { return };
    if shipping.base64 && provider.keeps_base64(agent) {
        let message = format!(
            "{} hands base64 to the guest as it is, and the guest cannot read it",
            provider.name
        );
        let help = "leave out `--base64`, unless something of yours decodes it before the launch";
        report
            .add(&rules::UNDELIVERABLE, span, message, help)
            .severity(Severity::Warning);
    }
    if let Some(keys) = provider.encoding_keys
        && let Some(key) = keys.key(agent)
        && (is_gzip || packed.is_base64)
    {
        let value = if is_gzip {
            keys.value_for_gzip()
        } else {
            "base64"
        };
        // Whoever did not ask for an encoding has not set the key.
        let (message, flag, severity) = if shipping.compress == Compress::ToFit && !shipping.base64
        {
            (
                "this payload fits only compressed, and the guest opens that only when told to",
                ", and pass `--gzip`",
                Severity::Error,
            )
        } else {
            (
                "the guest opens this payload only when told to",
                "",
                Severity::Note,
            )
        };
        report
            .add(
                &rules::UNDELIVERABLE,
                span,
                message,
                format!("set {key} to `{value}`{flag}"),
            )
            .severity(severity);
    }
    if shipping.compress == Compress::Always
        && agent == Agent::CloudInit
        && provider.carries == Carries::PlainText
    {
        let message = "Heat cannot carry compressed cloud-init data, so this is plain";
        report
            .add(
                &rules::UNDELIVERABLE,
                span,
                message,
                "use `--minify` to make it smaller",
            )
            .severity(Severity::Note);
    }
}
