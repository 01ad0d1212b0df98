//! The cloud-config that the guest ends up with.

use super::delivery::{Delivered, delivered};
use super::kind::Kind;
use super::layer::Layer;
use super::parse::{Options, parse};

use crate::agent::cloud_config::merge::{self, Clash};
use crate::agent::cloud_config::mergers::{self, Mergers};
use crate::agent::cloud_config::{MergeTarget, fold, patch};
use crate::agent::{header, lxd};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::source::limits::Budget;
use crate::source::{Source, Span};
use crate::syntax::doc::{Node, Value};

#[derive(Debug, Clone, Default)]
pub enum Strategy {
    #[default]
    CloudInit,
    /// cloud-init's, on parts with whatever damage their framing does to them.
    AsShipped,
    /// cloud-init's, with this `Merge-Type` on every part.
    Header(String),
    /// Ours, for `pack --merge`.
    Fold,
}

impl Strategy {
    pub fn fold_if(is_asked_for: bool) -> Self {
        if is_asked_for {
            Self::Fold
        } else {
            Self::CloudInit
        }
    }
}

#[derive(Default)]
pub struct Merged {
    /// `None` if no cloud-config arrives.
    pub config: Option<Node>,
    /// Each with the index of the later part.
    pub clashes: Vec<(usize, Clash)>,
    /// Where each part that has merge settings has them.
    pub settings: Vec<(usize, Span)>,
    pub problems: Report,
}

pub fn merge_cloud_configs(parts: &[Delivered], strategy: &Strategy) -> Merged {
    let mut merged = Merged::default();
    let mut merge_target: Option<MergeTarget> = None;
    let mut budget = Budget::default();
    // Until something that we cannot see may have added keys, a patch that misses one is known to fail.
    let mut is_complete = true;
    for (index, part) in parts.iter().enumerate() {
        is_complete &= part.layer.kind() != Kind::Include || part.layer.remotes().is_empty();
        if !matches!(part.handler(), header::CLOUD_CONFIG | header::JSONP) {
            continue;
        }
        let document = match strategy {
            Strategy::AsShipped => as_it_arrives(part),
            _ => part.document().cloned(),
        };
        let Some(document) = document else { continue };
        let config =
            merge_target.get_or_insert_with(|| (&Node::map(&document.span, Vec::new())).into());
        if part.handler() == header::JSONP {
            match patch::apply(config, &document, &mut budget) {
                Ok(clashes) => merged
                    .clashes
                    .extend(clashes.into_iter().map(|clash| (index, clash))),
                Err((span, cause)) if is_complete || patch::check(&document).is_err() => {
                    let message = format!("{cause}, so cloud-init skips the whole patch");
                    let help =
                        "correct the operation, or put the patch after the part that sets the key";
                    merged.problems.add(&rules::JSONP, &span, message, help);
                }
                Err(_) => {}
            }
        } else if document.is_map() {
            merged.add(config, index, part, &document, strategy);
        }
        is_complete &= part.layer.template().is_none();
    }
    merged.config = merge_target.map(|config| config.to_node());
    merged
}

/// A part's document, with what Python's `email` package does to its text.
fn as_it_arrives(part: &Delivered) -> Option<Node> {
    let layer = part.layer;
    if part.is_lost() {
        return None;
    }
    if part.unsafe_place().is_none() || layer.template().is_some() {
        return part.document().cloned();
    }
    let escape = |character: char| match u32::from(character) {
        ..=0x7f => character.to_string(),
        code @ ..=0xffff => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    let escaped: String = layer.source.text()?.chars().map(escape).collect();
    let source = Source::decoded(&layer.source.whole(), "escapes", escaped.into_bytes());
    parse(
        &source,
        Options {
            kind: Some(layer.kind()),
            ..Options::default()
        },
    )
    .document()
    .cloned()
}

impl Merged {
    fn add(
        &mut self,
        config: &mut MergeTarget,
        index: usize,
        part: &Delivered,
        document: &Node,
        strategy: &Strategy,
    ) {
        let mut document = document.clone();
        let own = mergers::KEYS
            .into_iter()
            .find_map(|key| document.remove(key).filter(|setting| !setting.is_null()));
        let header = match strategy {
            Strategy::Header(value) => Some((value.as_str(), part.layer.source.first_line())),
            _ => part
                .merge_type()
                .map(|header| (header.value.as_str(), header.span.clone())),
        };
        let settings = own
            .iter()
            .map(|node| (Mergers::from_node(node), node.span.clone()));
        let settings: Vec<_> = settings
            .chain(header.map(|(value, span)| (Mergers::parse(value), span)))
            .collect();

        let mut clashes = Vec::new();
        let is_foldable = settings
            .iter()
            .filter_map(|(parsed, _)| parsed.as_ref().ok())
            .take(1)
            .all(fold::honours);
        if matches!(strategy, Strategy::Fold) && part.layer.template().is_none() && is_foldable {
            clashes = fold::fold(config, &document);
        } else if let Some(mergers) = combine(&settings, &mut self.problems) {
            match merge::merge(config, &document, &mergers) {
                Ok(found) => clashes = found,
                Err(cause) => {
                    self.problems.add(
                        &rules::MERGE_SETTING,
                        &document.span,
                        format!("{cause}, so cloud-init drops this part"),
                        "give the key the same type in both parts",
                    );
                }
            }
            self.settings
                .extend(settings.first().map(|(_, span)| (index, span.clone())));
        }
        self.clashes
            .extend(clashes.into_iter().map(|clash| (index, clash)));
    }
}

/// A part's mergers, or `None` if cloud-init drops the part.
fn combine(settings: &[(Result<Mergers, String>, Span)], problems: &mut Report) -> Option<Mergers> {
    let usual = format!("to append lists, use `{}`", mergers::APPENDING);
    let mut all = Mergers::default();
    for (parsed, span) in settings {
        let Ok(mergers) = parsed else {
            let cause = parsed.as_ref().err()?;
            problems.add(
                &rules::MERGE_SETTING,
                span,
                format!("cloud-init drops this part, because {cause}"),
                usual,
            );
            return None;
        };
        for (option, near) in mergers.unknown_options() {
            let help = near.map_or(usual.clone(), |near| format!("did you mean `{near}`?"));
            problems
                .add(
                    &rules::MERGE_SETTING,
                    span,
                    format!(
                        "cloud-init ignores the unknown merge option {}",
                        quote(option)
                    ),
                    help,
                )
                .fix(near.and_then(|near| Fix::swap(span, option, near)))
                .severity(Severity::Warning);
        }
        all = all.then(mergers.clone());
    }
    match settings.first() {
        Some((_, span)) if !all.is_empty() && all.options("dict").is_none() => {
            problems
                .add(
                    &rules::MERGE_SETTING,
                    span,
                    "without a `dict(…)` merger, cloud-init silently discards this whole part",
                    usual,
                )
                .fix_if(
                    !span.bytes().contains(&b'+'),
                    Fix::swap(span, "list(append)", mergers::APPENDING),
                );
            None
        }
        _ => Some(if all.is_empty() {
            Mergers::replacing()
        } else {
            all
        }),
    }
}

/// The user-data and vendor-data that a run of LXD profiles gives an instance, as the guest combines them.
/// The clashes are the vendor-data's losses.
pub fn merge_profile(profiles: &[&Layer]) -> Merged {
    let winner = |data| {
        merge_cloud_configs(
            &delivered(&[value_of(profiles, data)?]),
            &Strategy::CloudInit,
        )
        .config
    };
    let mut merged = Merged::default();
    merged.config = match (winner(lxd::Data::User), winner(lxd::Data::Vendor)) {
        (Some(user), _)
            if matches!(
                user.at("vendor_data.enabled").map(|node| &node.value),
                Some(Value::Bool(false))
            ) =>
        {
            Some(user)
        }
        (Some(user), Some(vendor)) => {
            let mut user = MergeTarget::from(&user);
            let clashes = merge::merge(&mut user, &vendor, &Mergers::keeping()).unwrap_or_default();
            merged.clashes = clashes.into_iter().map(|clash| (0, clash)).collect();
            Some(user.to_node())
        }
        (user, vendor) => user.or(vendor),
    };
    merged
}

/// The value that wins when the profiles are applied in order.
fn value_of<'a>(profiles: &[&'a Layer], data: lxd::Data) -> Option<&'a Layer> {
    let named = |key| {
        profiles
            .iter()
            .rev()
            .flat_map(|profile| profile.children())
            .find(|value| value.name() == Some(key))
    };
    named(data.key()).or_else(|| named(data.legacy_key()))
}

/// `None` unless the instance gets both.
pub fn user_and_vendor_data<'a>(profiles: &[&'a Layer]) -> Option<[&'a Layer; 2]> {
    Some([
        value_of(profiles, lxd::Data::User)?,
        value_of(profiles, lxd::Data::Vendor)?,
    ])
}
