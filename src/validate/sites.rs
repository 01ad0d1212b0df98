//! Checks the user-data that a host file holds.

use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use crate::check;
use crate::diagnostic::Rule;
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::finding::Place;
use crate::host::{self, Context, Host, Site, SitePart};
use crate::input;
use crate::limits::Budget;
use crate::payload::{self, Carrier, Header, Kind, Layer, Part};
use crate::source::{Files, Span, Src};
use crate::template::Engine;

/// These may come of two arms that are never taken together.
const ABOUT_THE_WHOLE: [&Rule; 9] = [
    &rules::YAML,
    &rules::JSON,
    &rules::EMPTY,
    &rules::DUPLICATE_KEY,
    &rules::MISSING_KEY,
    &rules::REPLACED,
    &rules::OWNER_MISSING,
    &rules::NOT_EXECUTABLE,
    &rules::SHEBANG,
];

/// A piece of user-data, as a report lists it.
#[derive(Serialize)]
pub struct Listed {
    pub file: String,
    pub line: usize,
    pub host: &'static str,
    pub kind: &'static str,
    pub checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Listed {
    pub fn of_file(layer: &Layer) -> Self {
        Self {
            file: layer.raw().file().into(),
            line: 1,
            host: Host::File.name(),
            kind: layer.opened().kind().name(),
            checked: true,
            reason: None,
        }
    }
}

pub struct HostRequest<'a> {
    pub path: &'a Path,
    /// In a search, no file outside this folder is read.
    pub root: Option<&'a Path>,
    pub variables: &'a host::Variables,
    pub options: check::Options,
    pub files: &'a dyn Files,
}

pub struct CheckedHost {
    pub host: Host,
    pub listed: Vec<Listed>,
    pub layers: Vec<Layer>,
    pub report: Report,
    pub opened: Vec<PathBuf>,
}

/// `None` if the file is no host.
pub fn check_host(source: &Src, request: &HostRequest) -> Option<CheckedHost> {
    let mut context = Context {
        variables: request.variables,
        open: &|name| open(name, request),
        list: &|folder| names_in(folder, request),
        opened: Vec::new(),
        budget: Budget::default(),
        problems: Report::default(),
    };
    let file = host::read(source, &mut context)?;
    let mut checked = CheckedHost {
        host: file.host,
        listed: Vec::new(),
        layers: Vec::new(),
        report: context.problems,
        opened: context.opened,
    };

    for site in &file.sites {
        let layers = layers_of(site);
        let listed = list(site, &layers);
        // Each arm of a condition is a site, at one place.
        if checked
            .listed
            .last()
            .is_none_or(|last| (&last.file, last.line) != (&listed.file, listed.line))
        {
            checked.listed.push(listed);
        }
        checked
            .report
            .copy_from(&check_site(site, &layers, &request.options), |found| {
                holds(found, site)
            });
        if site.is_unfilled_file {
            layers
                .iter()
                .for_each(|layer| unfilled(layer, &mut checked.report));
        }
        checked.layers.extend(layers);
    }
    checked.report.remove_repeats();
    check::remove_allowed(&mut checked.report, &request.options.allow);
    Some(checked)
}

fn open(name: &str, request: &HostRequest) -> Option<(PathBuf, Src)> {
    let files = request.files;
    let path = without_detours(&request.path.parent()?.join(name));
    let resolved = files.resolve(&path).ok()?;
    let is_inside = request.root.is_none_or(|root| {
        files
            .resolve(root)
            .is_ok_and(|root| resolved.starts_with(root))
    });
    if !is_inside || !files.is_file(&path) {
        return None;
    }
    Some((resolved, input::read_text(&path, files).ok()?))
}

/// So that a file has one name in a report, whoever reads it.
fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if direct.file_name().is_some() => drop(direct.pop()),
            other => direct.push(other),
        }
    }
    direct
}

fn names_in(folder: &str, request: &HostRequest) -> Vec<String> {
    let folder = Path::new(".").join(request.path.with_file_name(folder));
    let entries = request.files.list(&folder).unwrap_or_default();
    entries
        .iter()
        .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
        .collect()
}

fn layers_of(site: &Site) -> Vec<Layer> {
    let parse = |SitePart {
                     text,
                     declared,
                     merge_type,
                 }: &SitePart| {
        let span = text.first_line();
        let headers = Vec::from_iter(merge_type.clone().map(|value| Header {
            name: "Merge-Type".into(),
            value,
            span: span.clone(),
        }));
        let part = (declared.is_some() || merge_type.is_some()).then(|| Part {
            carrier: Carrier::Argument,
            declared: declared.clone(),
            filename: None,
            headers,
            span,
        });
        payload::parse(
            text,
            payload::Options {
                part,
                ..Default::default()
            },
        )
    };
    let layers = site.parts.iter().flatten().map(parse);
    layers
        .filter(|layer| {
            layer.kind() != Kind::Empty && !(site.may_be_foreign && layer.kind() == Kind::Unknown)
        })
        .collect()
}

fn list(site: &Site, layers: &[Layer]) -> Listed {
    let value = Place::of(&site.span);
    let start = layers
        .first()
        .map(|layer| Place::of(&layer.raw().first_line()));
    let (file, line) = match start {
        Some(Place { file, .. }) if file != value.file && !host::is_module_file(&file) => (file, 1),
        _ => (value.file, value.line),
    };
    let (kind, reason) = match (layers, &site.parts) {
        ([only], _) => (only.opened().kind(), None),
        ([_, ..], _) => (Kind::Mime, None),
        (_, Err(reason)) => (Kind::Unknown, Some(*reason)),
        (_, Ok(_)) => (
            Kind::Unknown,
            Some("it is a hash, or text for another agent"),
        ),
    };
    Listed {
        file,
        line,
        host: site.host.name(),
        kind: kind.name(),
        checked: reason.is_none(),
        reason,
    }
}

fn check_site(site: &Site, layers: &[Layer], options: &check::Options) -> Report {
    match layers {
        [only] => check::payload(
            only,
            &check::Options {
                provider: site.provider.or(options.provider),
                ..options.clone()
            },
        ),
        _ => check::together(&layers.iter().collect::<Vec<_>>(), options),
    }
}

fn unfilled(layer: &Layer, report: &mut Report) {
    if let Some(template) = layer
        .template()
        .filter(|template| template.engine == Engine::Terraform)
    {
        report.add(
            &rules::HOST_UNFILLED,
            &template.evidence,
            "`file` fills nothing in, so this placeholder reaches the guest as it is",
            "read this file with `templatefile`",
        );
    }
}

/// No finding rests on a value that is not known, or on what the host changes.
fn holds(found: &Diagnostic, site: &Site) -> bool {
    let is_own_key =
        found.rule == &rules::UNKNOWN_KEY && site.own_keys.contains(&&*found.span.text());
    let is_about_absence = ABOUT_THE_WHOLE.contains(&found.rule)
        || (found.rule == &rules::WRONG_TYPE && found.span.range().is_empty());
    // A Butane file's `local` paths start where its host says.
    let is_unsure = (site.is_guess && is_about_absence) || found.rule == &rules::LOCAL_FILE;
    !is_unsure && !is_own_key && !site.untrue_rules.contains(&found.rule) && !is_open(&found.span)
}

fn is_open(span: &Span) -> bool {
    let is_about_whole = span.range().is_empty();
    !is_about_whole
        && (span.touches_hole() || span.source.holes().any_in(span.start()..span.start()))
}
