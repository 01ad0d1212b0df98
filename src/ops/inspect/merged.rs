//! The config that the guest ends up with, and why anything is missing from it.

use crate::diagnostic::{Report, Rule, rules};
use crate::lint;
use crate::payload::{self, Kind, Layer, Remote, Strategy};
use crate::syntax::doc::Node;
use crate::syntax::secret::{self, Mask};

const MOST_URL_NOTES: usize = 20;

/// The rules that explain why a part has no effect.
const LOST_PARTS: [&Rule; 7] = [
    &rules::HEADER,
    &rules::MISSING_HEADER,
    &rules::EMPTY,
    &rules::TEXT_ENCODING,
    &rules::NON_ASCII,
    &rules::MERGE_SETTING,
    &rules::JSONP,
];

pub fn config(payload: &Layer, mask: Mask, report: &mut Report) -> Node {
    explain_omissions(payload, report);
    let config = cloud_config(payload)
        .or_else(|| ignition(payload))
        .unwrap_or_else(|| Node::map(&payload.raw().span(0..0), Vec::new()));
    for layer in payload.all() {
        explain_urls(layer, &config, report);
    }
    let by_place = secret::hidden_by_place(&config)
        .into_iter()
        .map(|node| node.span.id());
    let encoded = payload.encoded_secrets(&mask);
    mask.also_hiding(by_place.chain(encoded)).node(&config)
}

/// Says which parts never arrive, and which are shown only in part.
pub fn explain_omissions(payload: &Layer, report: &mut Report) {
    let mut checked = lint::payload(payload, &lint::Options::default());
    checked.retain(|found| LOST_PARTS.contains(&found.rule));
    report.append(checked);
    report.remove_repeats();
    for template in payload.all().into_iter().filter_map(Layer::template) {
        report.add(
            &rules::TEMPLATE,
            &template.evidence,
            "this template is shown unrendered, with its first branches",
            "render it to see its values",
        );
    }
}

fn cloud_config(payload: &Layer) -> Option<Node> {
    let inner = payload.opened();
    if inner.kind() == Kind::Profile {
        return payload::merge_profile(&[inner]).config;
    }
    if inner.problems.has(&rules::HEADER) {
        return None;
    }
    payload::merge_cloud_configs(&payload::delivered(&[payload]), &Strategy::AsShipped).config
}

fn ignition(payload: &Layer) -> Option<Node> {
    let resolved = payload::resolve_all(&payload::ignition_layers(payload))?;
    Some(resolved.config.tree())
}

fn explain_urls(layer: &Layer, config: &Node, report: &mut Report) {
    for Remote { span, .. } in layer.remotes().iter().take(MOST_URL_NOTES) {
        let is_child_config = config
            .at("ignition.config")
            .is_some_and(|children| children.any(&|node| node.span.id() == span.id()));
        if layer.kind() == Kind::Include || is_child_config {
            report.add(
                &rules::NOT_CHECKED,
                span,
                "this URL was not followed, so what it serves is missing here",
                "inspect it by itself",
            );
        }
    }
}
