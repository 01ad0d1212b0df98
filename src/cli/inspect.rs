//! `userdata inspect`.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::{self, Selection};
use super::options::Format;
use super::{Outcome, io};
use crate::check;
use crate::diagnostic::{Report, rules};
use crate::doc::{Node, json};
use crate::format::secret;
use crate::payload::{self, Kind, Layer, Strategy};
use crate::render::{self, json_report};
use crate::source::Span;

#[derive(clap::Args)]
pub struct Args {
    /// The payload [default: stdin]
    payload: Option<PathBuf>,
    /// Print only the config that the guest ends up with
    #[arg(long)]
    merged: bool,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Do not mask secrets
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let root = args.selection.load(args.payload.as_deref())?;
    let chosen = args.selection.choose(&root);
    let payload = chosen.as_ref().ok().copied();
    let mut report = payload.map(Layer::damage).unwrap_or_default();
    let outcome = Outcome::problem_if(report.has_errors());
    io::print(&match (args.merged, args.format, payload) {
        (true, _, Some(payload)) => merged(args, payload, &mut report),
        (true, _, None) => String::new(),
        (false, Format::Json, _) => {
            json_report(render::inspect::to_json(&root, payload, args.show_secrets))
        }
        (false, Format::Human, _) => {
            render::inspect::tree(&root, payload.unwrap_or(&root), args.show_secrets)
        }
    })?;
    io::tell_findings(&inputs::findings(&root, report));
    chosen.map(|_| outcome)
}

fn merged(args: &Args, payload: &Layer, report: &mut Report) -> String {
    let inner = payload.opened();
    let cloud_config = match inner.kind {
        Kind::Profile => payload::merge_profile(&[inner]),
        _ if inner.problems.has(&rules::HEADER) => payload::Merged::default(),
        _ => payload::merge_cloud_configs(&payload::delivered(&[payload]), &Strategy::AsShipped),
    };
    // Whatever explains why a part is missing from the result.
    let explains = [
        &rules::HEADER,
        &rules::MISSING_HEADER,
        &rules::EMPTY,
        &rules::TEXT_ENCODING,
        &rules::NON_ASCII,
        &rules::MERGE_SETTING,
        &rules::JSONP,
    ];
    report.diagnostics.extend(
        check::payload(payload, &check::Options::default())
            .diagnostics
            .into_iter()
            .filter(|found| explains.contains(&found.rule)),
    );
    report.remove_repeats();
    let ignition = || {
        payload::resolve_all(&payload::ignition_layers(payload))
            .map(|resolved| resolved.config.tree())
    };
    let config = cloud_config
        .config
        .or_else(ignition)
        .unwrap_or_else(|| Node::map(&payload.raw.span(0..0), Vec::new()));
    for layer in payload.all() {
        if let Some(template) = &layer.template {
            report.add(
                &rules::TEMPLATE,
                &template.evidence,
                "this template is shown unrendered, with its first branches",
                "render it to see its values",
            );
        }
        let has_config = |(_, span): &&(String, Span)| {
            layer.kind == Kind::Include
                || config
                    .at("ignition.config")
                    .is_some_and(|left| left.any(&|node| node.span.id() == span.id()))
        };
        for (_, span) in layer.remotes.iter().take(20).filter(has_config) {
            report.add(
                &rules::NOT_CHECKED,
                span,
                "this URL was not followed, so what it serves is missing here",
                "inspect it by itself",
            );
        }
    }
    let mut placed = Vec::new();
    secret::by_place(&config, &mut placed);
    let hidden = payload
        .secret_values()
        .into_iter()
        .chain(payload.encoded_secrets())
        .chain(placed.iter().map(|(node, _)| node.span.id()))
        .collect();
    let config = if args.show_secrets {
        config
    } else {
        secret::mask(&config, &hidden)
    };
    if args.format == Format::Json {
        json::pretty(&config)
    } else {
        render::inspect::merged(&config, payload)
    }
}
