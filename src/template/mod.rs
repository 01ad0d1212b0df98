//! Templates, read without rendering: a placeholder is a value of any type, and each branch is a document.

mod arms;
mod evidence;
mod markers;
mod outline;
mod placeholder;
mod unknowns;
mod variables;
mod variants;

pub use markers::{instance_data_marker, jinja_syntax_error};
pub use outline::Language;
pub use placeholder::{
    holds_marker, is_placeholder, is_placeholder_for_data, names_to_fill, stands_for_encoded_data,
};
pub use variables::undefined as undefined_variables;
pub use variants::Variants;

use crate::doc::yaml::Document;
use crate::doc::{Fault, Node};
use crate::source::{Span, Src};
use evidence::Readable;
use markers::{Marker, Role};
use outline::outline;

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
    /// Its text for each variant, with holes for the placeholders.
    variants: Vec<Src>,
    /// The text between each outermost directive and its end.
    blocks: Vec<Span>,
    /// A place that could not be checked, and why.
    pub undecided: Option<(Span, String)>,
}

impl Template {
    fn new(engine: Engine, evidence: Span, markers: &[Marker]) -> Self {
        let blocks = arms::outermost_blocks(markers)
            .into_iter()
            .map(|range| evidence.source.span(range));
        Self {
            engine,
            variants: Vec::new(),
            blocks: blocks.collect(),
            evidence,
            undecided: None,
        }
    }

    pub fn has_branches(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Variant `number`, or the first if it has fewer.
    pub fn variant(&self, number: usize) -> Option<&Src> {
        self.variants.get(number).or(self.variants.first())
    }

    /// The text of each variant, up to the limit.
    fn outlines(&mut self, markers: &[Marker], language: Language) -> Vec<Src> {
        let source = self.evidence.source.clone();
        let alternatives = (0..markers.len()).filter(|&index| markers[index].role == Role::Else);
        let mut branches = [None].into_iter().chain(alternatives.map(Some));
        let most = (MOST_OUTLINE_BYTES / source.len().max(1)).clamp(1, MOST_OUTLINES);
        let texts = branches
            .by_ref()
            .take(most)
            .map(|branch| outline(&source, markers, branch, language))
            .collect();
        if let Some(Some(index)) = branches.next() {
            let marker = source.span(markers[index].range.clone());
            self.undecided = Some((marker, "it has too many branches".into()));
        }
        texts
    }
}

pub type Read<'a> = &'a mut dyn FnMut(&Src) -> Result<Document, Box<Fault>>;

#[derive(Debug, Default)]
pub struct Reading {
    /// The document, or one for each variant of a template.
    pub documents: Vec<Document>,
    pub template: Option<Template>,
}

impl Reading {
    pub fn of(root: Node) -> Self {
        Document::from(root).into()
    }
}

impl From<Document> for Reading {
    fn from(document: Document) -> Self {
        Self {
            documents: vec![document],
            template: None,
        }
    }
}

#[derive(Default)]
pub struct Attempt {
    pub reading: Reading,
    /// A syntax error that stays, whatever a template's values are.
    pub fault: Option<(Span, Box<Fault>)>,
}

/// A script is a template only on evidence that no shell would produce.
pub fn of_script(source: &Src) -> Option<Template> {
    let mut markers = markers::scan(source.text()?);
    let evidence = markers.iter().find(|marker| marker.is_conclusive)?.clone();
    markers.retain(|marker| marker.engine == evidence.engine || marker.engine == Engine::CloudInit);
    Some(with_variants(
        Template::new(evidence.engine, source.span(evidence.range), &markers),
        &markers,
    ))
}

/// A script that starts with cloud-init's template line. It may be Terraform's as well.
pub fn of_jinja_script(source: &Src) -> Template {
    of_script(source).unwrap_or_else(|| {
        let markers = markers::scan_jinja(source.text().unwrap_or_default());
        with_variants(rendered_at_boot(source, &markers), &markers)
    })
}

fn with_variants(mut template: Template, markers: &[Marker]) -> Template {
    template.variants = template.outlines(markers, Language::Lines);
    template
}

fn rendered_at_boot(source: &Src, markers: &[Marker]) -> Template {
    Template::new(Engine::CloudInit, source.first_line(), markers)
}

/// Reads `source` with `read`, as a template if it is one.
pub fn read(source: &Src, language: Language, read: Read) -> Attempt {
    let text = source.text().unwrap_or_default();
    let mut markers = markers::scan(text);
    let mut reader = Reader {
        source,
        language,
        read,
    };
    let as_written = (reader.read)(source);
    // These are ordinary text, unless one of them is why the document cannot be read.
    if let Err(fault) = &as_written {
        let for_sed = markers::scan_for_sed(text);
        if for_sed
            .iter()
            .any(|marker| marker.range.contains(&fault.range.start))
        {
            markers.extend(for_sed);
            markers.sort_by_key(|marker| marker.range.start);
            markers.dedup_by(|next, kept| next.range.start < kept.range.end);
        }
    }
    if let Some(template) = reader.find_engine(&markers, &markers, &as_written) {
        return reader.read_branches(&markers, template);
    }
    no_template(source, as_written)
}

pub fn read_as_text(source: &Src, read: Read) -> Attempt {
    no_template(source, read(source))
}

fn no_template(source: &Src, as_written: Result<Document, Box<Fault>>) -> Attempt {
    // A host may have left holes in the text.
    let has_holes = !source.holes().is_empty();
    match as_written {
        Ok(mut document) => {
            if has_holes {
                unknowns::mark(&mut document.root);
            }
            Attempt {
                reading: document.into(),
                fault: None,
            }
        }
        Err(fault)
            if has_holes
                && fault.limit.is_none()
                && unknowns::is_near_hole(&source.span(fault.range.clone())) =>
        {
            Attempt::default()
        }
        Err(fault) => Attempt {
            reading: Reading::default(),
            fault: Some((source.span(fault.range.clone()), fault)),
        },
    }
}

/// Reads a template for cloud-init. It may be Terraform's or Heat's as well, which fill in their part first.
pub fn read_jinja(source: &Src, read: Read) -> Attempt {
    let text = source.text().unwrap_or_default();
    let own = markers::scan_jinja(text);
    let outer = markers::around_jinja(text, &own);
    let mut reader = Reader {
        source,
        language: Language::Lines,
        read,
    };
    if !outer.is_empty() {
        let mut all = [own.as_slice(), &outer].concat();
        all.sort_by_key(|marker| marker.range.start);
        let as_jinja = reader.read_first_branch(&own);
        if let Some(template) = reader.find_engine(&outer, &all, &as_jinja) {
            return reader.read_branches(&all, template);
        }
    }
    reader.read_branches(&own, rendered_at_boot(source, &own))
}

struct Reader<'a> {
    source: &'a Src,
    language: Language,
    read: Read<'a>,
}

impl Reader<'_> {
    fn read_first_branch(&mut self, markers: &[Marker]) -> Result<Document, Box<Fault>> {
        (self.read)(&outline(self.source, markers, None, self.language))
    }

    /// Whether `candidates`, among `all` markers, make a template of what reads `as_written` without them.
    fn find_engine(
        &mut self,
        candidates: &[Marker],
        all: &[Marker],
        as_written: &Result<Document, Box<Fault>>,
    ) -> Option<Template> {
        if candidates.is_empty() {
            return None;
        }
        let outlined;
        let readable = match as_written {
            Ok(document) => Readable::AsWritten(&document.root),
            Err(fault) if fault.limit.is_some() => return None,
            Err(fault) => {
                outlined = self.read_first_branch(all);
                match &outlined {
                    Ok(document) => Readable::AsOutline(&document.root, fault.range.start),
                    Err(_) => Readable::No,
                }
            }
        };
        let marker = evidence::find(self.source, candidates, readable)?;
        Some(Template::new(
            marker.engine,
            self.source.span(marker.range.clone()),
            all,
        ))
    }

    fn read_branches(&mut self, markers: &[Marker], mut template: Template) -> Attempt {
        let mut attempt = Attempt::default();
        for text in template.outlines(markers, self.language) {
            match (self.read)(&text) {
                Ok(mut document) => {
                    unknowns::mark(&mut document.root);
                    attempt.reading.documents.push(document);
                    template.variants.push(text);
                }
                Err(fault) => {
                    let span = text.span(fault.range.clone());
                    if self.is_certain(&fault, &span, &template) {
                        attempt.fault.get_or_insert((span, fault));
                    } else {
                        template.undecided.get_or_insert((span, fault.message));
                    }
                }
            }
        }
        attempt.reading.template = Some(template);
        attempt
    }

    /// Whether a syntax error stays, whatever the template's values are.
    fn is_certain(&self, fault: &Fault, span: &Span, template: &Template) -> bool {
        if fault.limit.is_some() || span.bytes() == b"\t" {
            return true;
        }
        !template.has_branches()
            && self.language == Language::Lines
            && !unknowns::is_near_hole(span)
    }
}
