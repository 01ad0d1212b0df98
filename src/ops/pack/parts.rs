//! Turns fragments into parts: repaired, named, and with the merge settings asked for.

use crate::agent::cloud_config::{mergers, minify};
use crate::agent::header;
use crate::agent::ignition::Config;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::compress::{self, Message, OutputPart};
use crate::payload::{self, Delivered, Kind, Naming, Strategy};
use crate::source::Span;
use crate::syntax::codec::text;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Layout};

/// Each part with the index of the fragment part that it came from.
pub type Parts = Vec<(usize, OutputPart)>;

pub fn assemble(delivered: &[Delivered], naming: Naming, report: &mut Report) -> Parts {
    let part = |(found, filename): (&Delivered, Option<String>)| {
        let mut part = OutputPart {
            filename,
            ..OutputPart::of(found)
        };
        if found.is_verbatim() {
            part.body = found.layer.raw().bytes().to_vec();
        } else if let Some(at) = found.layer.repairable_crlf() {
            part.body = found.layer.repaired();
            report.add(
                &rules::REPAIRED,
                &found.layer.source.span(at..at),
                "CRLF line ends are packed as LF",
                "save it with LF line ends",
            );
        }
        part
    };
    delivered
        .iter()
        .zip(naming.names)
        .map(part)
        .enumerate()
        .collect()
}

/// Puts `replacement` where the first chosen part was, under its name, and drops the others.
pub fn replace_all(parts: &mut Parts, is_chosen: impl Fn(usize) -> bool, replacement: OutputPart) {
    let mut replacement = Some(replacement);
    parts.retain_mut(|(index, part)| {
        !is_chosen(*index)
            || replacement
                .take()
                .map(|new| {
                    *part = OutputPart {
                        filename: part.filename.take(),
                        ..new
                    }
                })
                .is_some()
    });
}

pub fn ignition(config: &Config) -> OutputPart {
    OutputPart {
        content_type: header::IGNITION.into(),
        filename: None,
        headers: Vec::new(),
        body: compress::minified(config),
        document: None,
        layout: None,
    }
}

pub fn set_merge_type(parts: &mut Parts, delivered: &[Delivered], value: &str) {
    for (_, part) in parts
        .iter_mut()
        .filter(|(index, _)| delivered[*index].handler() == header::CLOUD_CONFIG)
    {
        part.headers
            .retain(|(name, _)| !name.ends_with("Merge-Type"));
        part.headers.push(("Merge-Type".into(), value.into()));
    }
}

/// Folds each run of plain cloud-configs into one. A template, a patch or an include ends a run, since what it
/// does depends on its place; the runs after the first then append to what came before.
pub fn fold(parts: &mut Parts, delivered: &[Delivered], report: &mut Report) -> Option<()> {
    let is_foldable = |part: &Delivered| {
        part.content_type() == header::CLOUD_CONFIG
            && part.layer.template().is_none()
            && part.launch_index().is_none()
            && part
                .layer
                .documents()
                .first()
                .is_some_and(|document| document.root.is_map() && !document.lossy)
    };
    let takes_part = |index: &usize| {
        matches!(
            delivered[*index].layer.kind(),
            Kind::CloudConfig | Kind::Jsonp | Kind::Include
        )
    };
    let configs: Vec<usize> = (0..delivered.len()).filter(takes_part).collect();
    for (number, run) in configs
        .chunk_by(|a, b| is_foldable(&delivered[*a]) && is_foldable(&delivered[*b]))
        .enumerate()
    {
        let first = &delivered[run[0]];
        if !is_foldable(first) {
            let found = report.add(
                &rules::CANNOT_COMBINE,
                &first.layer.source.first_line(),
                "this part is not folded; cloud-init merges it at boot",
                "give it its own `merge_how` if it should append",
            );
            found.severity(Severity::Note);
            continue;
        }
        let members: Vec<Delivered> = run.iter().map(|&index| delivered[index].clone()).collect();
        let mut config = payload::merge_cloud_configs(&members, &Strategy::Fold).config?;
        if number > 0 {
            config.set(
                mergers::KEYS[0],
                Node::string(&config.span.clone(), mergers::APPENDING_LAST_STRING),
            );
        }
        let body = format!(
            "{}{}",
            minify::HEADER,
            yaml::write(&config, &Layout::READABLE)
        )
        .into_bytes();
        let folded = OutputPart {
            content_type: header::CLOUD_CONFIG.into(),
            filename: None,
            headers: Vec::new(),
            body,
            document: Some(config),
            layout: members
                .iter()
                .any(|part| part.layer.label.is_generated)
                .then_some(Layout::READABLE),
        };
        replace_all(parts, |index| run.binary_search(&index).is_ok(), folded);
    }
    Some(())
}

pub fn for_heat(message: &Message, span: &Span, report: &mut Report) {
    if message.parts.iter().any(|part| {
        part.headers
            .iter()
            .any(|(name, _)| name.ends_with("Merge-Type"))
    }) {
        report.add(
            &rules::UNDELIVERABLE,
            span,
            "Heat drops `Merge-Type` headers",
            "use `--merge`, or put `merge_how` in each part",
        );
    }
    if message.parts.iter().any(|part| !text::is_text(&part.body)) {
        report.add(
            &rules::UNDELIVERABLE,
            span,
            "Heat damages the base64 that a binary part needs",
            "write the file from `write_files` instead",
        );
    }
    if message.parts.len() > 1 || !message.may_be_bare {
        let message = "these parts are left unencoded for Heat, which rebuilds them";
        report
            .add(
                &rules::UNDELIVERABLE,
                span,
                message,
                "use `user_data_format: SOFTWARE_CONFIG`; for `RAW`, pack with `--provider nova`",
            )
            .severity(Severity::Note);
    }
}
