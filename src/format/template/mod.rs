//! Templates, read without rendering: a placeholder is a value of any type, and each branch is a document.

mod evidence;
mod markers;
mod outline;
mod variables;

pub use markers::{instance_data_marker, jinja_syntax_error};
pub use variables::undefined as undefined_variables;

use crate::doc::Fault;
use crate::doc::yaml::Document;
use crate::source::{Span, Src};
use markers::{Marker, Role};
use outline::Outline;

/// More branches than this are not all checked, so that time stays in proportion to size.
const MOST_OUTLINES: usize = 64;
const MOST_OUTLINE_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// `## template: jinja`, which cloud-init renders at boot.
    CloudInit,
    Terraform,
    Go,
    /// Jinja for Ansible, Salt and the like.
    Jinja,
    /// `$NAME` and `__NAME__`, which Heat's `str_replace`, `envsubst` or `sed` fill in.
    Substitution,
}

impl Engine {
    pub fn name(self) -> &'static str {
        [
            "cloud-init jinja",
            "Terraform",
            "Go",
            "Jinja",
            "`$NAME` or `__NAME__`",
        ][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct Template {
    pub engine: Engine,
    /// What shows it to be one.
    pub evidence: Span,
    pub has_branches: bool,
    /// A place that could not be checked, and why.
    pub undecided: Option<(Span, String)>,
}

impl Template {
    fn new(engine: Engine, evidence: Span) -> Self {
        Self {
            engine,
            evidence,
            has_branches: false,
            undecided: None,
        }
    }
}

pub type Read<'a> = &'a mut dyn FnMut(&Src) -> Result<Document, Box<Fault>>;

#[derive(Default)]
pub struct Reading {
    /// The document, or one for each branch of a template.
    pub documents: Vec<Document>,
    pub template: Option<Template>,
    pub fault: Option<(Span, Box<Fault>)>,
}

/// A script is a template only on evidence that no shell would produce.
pub fn of_script(source: &Src) -> Option<Template> {
    let markers = markers::scan(source.text()?, false);
    let marker = markers.iter().find(|marker| marker.is_conclusive)?;
    Some(Template::new(
        marker.engine,
        source.span(marker.range.clone()),
    ))
}

pub fn rendered_at_boot(source: &Src) -> Template {
    Template::new(Engine::CloudInit, source.first_line())
}

/// Reads `source` with `read`, as a template if it is one.
pub fn read(source: &Src, is_jinja: bool, is_json: bool, read: Read) -> Reading {
    let markers = source
        .text()
        .map(|text| markers::scan(text, is_jinja))
        .unwrap_or_default();
    if is_jinja {
        return read_jinja(source, &markers, read);
    }
    let as_written = read(source);
    match (
        find_engine(source, &markers, &markers, &as_written, is_json, read),
        as_written,
    ) {
        (Some(template), _) => read_branches(source, &markers, template, is_json, read),
        (None, Err(fault)) => Reading {
            fault: Some((source.span(fault.range.clone()), fault)),
            ..Reading::default()
        },
        (None, Ok(document)) => Reading {
            documents: vec![document],
            ..Reading::default()
        },
    }
}

/// A template for cloud-init may be Terraform's or Heat's as well, which fill in their part first.
fn read_jinja(source: &Src, own: &[Marker], read: Read) -> Reading {
    let outer = markers::around_jinja(source.text().unwrap_or_default(), own);
    if !outer.is_empty() {
        let mut all = [own, &outer].concat();
        all.sort_by_key(|marker| marker.range.start);
        let as_jinja = read(&Outline::new(source, own, None, false).source);
        if let Some(template) = find_engine(source, &outer, &all, &as_jinja, false, read) {
            return read_branches(source, &all, template, false, read);
        }
    }
    read_branches(source, own, rendered_at_boot(source), false, read)
}

/// Whether `candidates`, among `all` markers, make a template of what reads `as_written` without them.
fn find_engine(
    source: &Src,
    candidates: &[Marker],
    all: &[Marker],
    as_written: &Result<Document, Box<Fault>>,
    is_json: bool,
    read: Read,
) -> Option<Template> {
    match as_written {
        _ if candidates.is_empty() => None,
        Ok(document) => evidence::find(source, candidates, Some(&document.root), false),
        Err(fault) if fault.limit.is_some() => None,
        Err(_) => {
            let outlined = read(&Outline::new(source, all, None, is_json).source).ok();
            evidence::find(
                source,
                candidates,
                outlined.as_ref().map(|document| &document.root),
                true,
            )
        }
    }
}

fn read_branches(
    source: &Src,
    markers: &[Marker],
    mut template: Template,
    is_json: bool,
    read: Read,
) -> Reading {
    let mut reading = Reading::default();
    template.has_branches = markers.iter().any(|marker| marker.role == Role::Open);
    let alternatives = (0..markers.len())
        .filter(|&index| markers[index].role == Role::Else)
        .map(Some);
    let most = MOST_OUTLINES
        .min(MOST_OUTLINE_BYTES / source.len().max(1))
        .max(1);
    for (number, branch) in [None].into_iter().chain(alternatives).enumerate() {
        if let Some(index) = branch.filter(|_| number >= most) {
            template.undecided = Some((
                source.span(markers[index].range.clone()),
                "it has too many branches".into(),
            ));
            break;
        }
        let outline = Outline::new(source, markers, branch, is_json);
        match read(&outline.source) {
            Ok(mut document) => {
                outline.mark_unknowns(&mut document.root);
                reading.documents.push(document);
            }
            Err(fault) => {
                let span = outline.source.span(fault.range.clone());
                let is_certain = fault.limit.is_some()
                    || span.bytes() == b"\t"
                    || !(template.has_branches || is_json || outline.is_near_marker(span.start()));
                if is_certain {
                    reading.fault.get_or_insert((span, fault));
                } else {
                    template.undecided.get_or_insert((span, fault.message));
                }
            }
        }
    }
    reading.template = Some(template);
    reading
}
