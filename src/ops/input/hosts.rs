//! Reading a host file, with the files that it names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::read::read;
use crate::agent::header;
use crate::diagnostic::{Report, rules};
use crate::discover::{self, AssembledPayload, Context, Host, HostFile, Site, SitePart, Variables};
use crate::payload::{self, Carrier, Header, Kind, Layer, Owner, PartHeaders};
use crate::source::limits::{Budget, INPUT_BYTES};
use crate::source::{Files, Span, Src};
use crate::syntax::doc::Node;
use crate::syntax::template::Instance;

pub struct HostPlace<'a> {
    pub path: &'a Path,
    /// In a search, no file outside this folder is read.
    pub root: Option<&'a Path>,
    pub variables: &'a Variables,
    pub instance: Option<&'a Instance>,
    pub modules: &'a discover::Modules,
    pub files: &'a dyn Files,
}

pub struct ReadHost {
    pub file: HostFile,
    /// The host's own mistakes.
    pub problems: Report,
    /// The files whose text it brought in.
    pub opened: Vec<PathBuf>,
    pub assembled: Vec<AssembledPayload>,
    pub sensitive: Vec<Span>,
}

/// `None` if the file is no host.
pub fn read_host(source: &Src, place: &HostPlace) -> Option<ReadHost> {
    // One text for all its uses, so that what one use relies on is not fixed for another.
    let opened = RefCell::new(HashMap::new());
    let open_once = |name: &str| {
        let path = without_detours(&place.path.parent()?.join(name));
        let mut opened = opened.borrow_mut();
        opened
            .entry(path)
            .or_insert_with_key(|path| open(path, place))
            .clone()
    };
    let mut context = Context {
        variables: place.variables,
        open: &open_once,
        list: &|folder| names_in(folder, place),
        identify: &|folder| {
            let path = without_detours(&place.path.with_file_name(folder));
            (path, place.root.map(Path::to_owned))
        },
        opened: Vec::new(),
        assembled: Vec::new(),
        sensitive: place.variables.sensitive(),
        budget: Budget::default(),
        problems: Report::default(),
    };
    let file = discover::read(source, &mut context, place.modules)?;
    Some(ReadHost {
        file,
        problems: context.problems,
        opened: context.opened,
        assembled: context.assembled,
        sensitive: context.sensitive,
    })
}

/// A host file as a holder of payloads, one for each part of each site. `None` if it has none.
pub fn as_holder(source: &Src, place: &HostPlace) -> Option<Layer> {
    let mut payloads = Vec::new();
    let mut unread = Report::default();
    let read = read_host(source, place)?;
    for site in &read.file.sites {
        if site.parts.is_err() || site.is_partial {
            let message = "some or all of this user-data is not known before launch";
            unread.add(
                &rules::NOT_CHECKED,
                &site.span,
                message,
                "use a plan, or give its variables",
            );
        }
        let name = format!("line {}", site.span.written().position().0);
        for mut layer in layers_of(site, place.instance) {
            layer.label.owner = Some(Owner {
                address: site.owner.clone(),
                settings: Node::map(&site.span, site.settings.clone()),
            });
            payloads.push(layer.named(Some(name.clone())));
        }
    }
    let is_host = !payloads.is_empty() || read.file.host == Host::Kubernetes;
    is_host.then(|| Layer {
        problems: unread,
        ..Layer::holding(source, payloads, read.sensitive)
    })
}

fn open(path: &Path, place: &HostPlace) -> Option<(PathBuf, Src)> {
    let files = place.files;
    let resolved = files.resolve(path).ok()?;
    let is_inside = place.root.is_none_or(|root| {
        files
            .resolve(root)
            .is_ok_and(|root| resolved.starts_with(root))
    });
    if !is_inside || !files.is_file(path) {
        return None;
    }
    let source = read(path, files)
        .ok()
        .filter(|source| source.len() <= INPUT_BYTES)?;
    Some((resolved, source))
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

fn names_in(folder: &str, place: &HostPlace) -> Vec<String> {
    let folder = Path::new(".").join(place.path.with_file_name(folder));
    let entries = place.files.list(&folder).unwrap_or_default();
    entries
        .iter()
        .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
        .collect()
}

pub fn layers_of(site: &Site, instance: Option<&Instance>) -> Vec<Layer> {
    let parts = site
        .parts
        .iter()
        .flatten()
        .filter(|part| !is_only_comments(&part.text));
    let is_payload = |layer: &Layer| {
        layer.kind() != Kind::Empty && !(site.may_be_foreign && layer.kind() == Kind::Unknown)
    };
    parts
        .map(|part| parse_part(part, instance))
        .filter(is_payload)
        .collect()
}

/// What is left of a template when its condition does not hold.
fn is_only_comments(text: &Src) -> bool {
    let mut lines = text
        .bytes()
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii);
    header::type_of(text.bytes()).is_none()
        && lines.all(|line| line.is_empty() || line.starts_with(b"#"))
}

fn parse_part(
    SitePart {
        text,
        declared,
        merge_type,
        filename,
    }: &SitePart,
    instance: Option<&Instance>,
) -> Layer {
    let span = text.first_line();
    let headers = Vec::from_iter(merge_type.clone().map(|value| Header {
        name: "Merge-Type".into(),
        value,
        span: span.clone(),
    }));
    let is_described = declared.is_some() || merge_type.is_some() || filename.is_some();
    let part = is_described.then(|| PartHeaders {
        carrier: Carrier::Argument,
        declared: declared.clone(),
        filename: filename.clone(),
        headers,
        span,
    });
    payload::parse(
        text,
        payload::Options {
            part,
            instance,
            ..Default::default()
        },
    )
}

/// What is a payload by itself, or holds nothing but payloads, is checked as that.
pub fn may_be_host(file: &Layer) -> bool {
    let has_other_objects = || {
        file.source.whole().text().lines().any(|line| {
            line.starts_with("kind:") && !line.contains("Secret") && !line.contains("List")
        })
    };
    match file.kind() {
        Kind::NODE_CONFIG => file.content_type().is_none() && file.documents().is_empty(),
        Kind::Unknown | Kind::CloudConfig => file.content_type().is_none(),
        Kind::Wrapper => has_other_objects(),
        _ => false,
    }
}
