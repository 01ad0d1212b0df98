//! Templates, read without rendering: a placeholder is a value of any type, and each branch is a document.

mod arms;
pub mod each_arm;
mod evidence;
mod jinja;
mod markers;
mod outline;
mod placeholder;
mod unknowns;
mod variants;

pub use jinja::Instance;
pub use markers::instance_data_marker;
pub use outline::Language;
pub use placeholder::{
    holds_marker, holds_sed_marker, is_placeholder, is_placeholder_for_data, is_sed_marker,
    names_to_fill, stands_for_encoded_data,
};
pub use unknowns::is_near_hole;
pub use variants::Variants;

use crate::diagnostic::{Report, Severity, rules};
use crate::source::{Span, Src};
use crate::syntax::doc::yaml::Document;
use crate::syntax::doc::{Fault, Node};
use evidence::Readable;
use markers::{Marker, Role};
use outline::outline;

/// More text than this is not all checked, so that time stays in proportion to size.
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
    /// What cloud-init's rendering has against it.
    pub problems: Report,
    /// The variants whose first line makes them another kind of part.
    pub others: Vec<Src>,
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
            problems: Report::default(),
            others: Vec::new(),
        }
    }

    pub fn has_branches(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Its text, if it has one variant and no hole.
    pub fn only_text(&self) -> Option<&Src> {
        match &self.variants[..] {
            [only] if only.holes().is_empty() && self.undecided.is_none() => Some(only),
            _ => None,
        }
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
        let most = (MOST_OUTLINE_BYTES / source.len().max(1)).clamp(1, each_arm::MOST_VARIANTS);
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
pub fn of_jinja_script(source: &Src, instance: Option<&Instance>) -> Template {
    if let Some(template) = of_script(source) {
        let text = source.text().unwrap_or_default();
        return with_jinjas_problems(
            template,
            &markers::around_jinja(text, &markers::scan_jinja(text)),
            instance,
        );
    }
    let (mut template, variants) = rendered_at_boot(source, instance);
    template.variants = variants.into_iter().map(|variant| variant.text).collect();
    template
}

fn with_variants(mut template: Template, markers: &[Marker]) -> Template {
    template.variants = template.outlines(markers, Language::Lines);
    template
}

/// For a template that another engine fills in first, at its `outer` markers.
fn with_jinjas_problems(
    template: Template,
    outer: &[Marker],
    instance: Option<&Instance>,
) -> Template {
    let filled = outline(&template.evidence.source, outer, None, Language::Lines);
    Template {
        problems: jinja::render(&filled, instance).problems,
        ..template
    }
}

/// The template, and those of its variants that are of the first one's kind.
fn rendered_at_boot(source: &Src, instance: Option<&Instance>) -> (Template, Vec<jinja::Variant>) {
    let jinja::Rendered {
        variants,
        blocks,
        problems,
        undecided,
    } = jinja::render(source, instance);
    let header = |text: &[u8]| {
        text.trim_ascii_start()
            .get(..2)
            .map(<[u8]>::to_ascii_lowercase)
    };
    // The part has the kind of its first line that is no tag.
    let mut lines = source
        .bytes()
        .split(|&byte| byte == b'\n')
        .skip(1)
        .map(<[u8]>::trim_ascii);
    let own = lines
        .find(|line| !line.is_empty() && !line.starts_with(b"{"))
        .and_then(header);
    let (same, others): (Vec<_>, Vec<_>) = variants
        .into_iter()
        .filter(|variant| header(variant.text.bytes()).is_some())
        .partition(|variant| header(variant.text.bytes()) == own);
    let others = others
        .into_iter()
        .filter(|variant| variant.can_occur)
        .map(|variant| variant.text)
        .collect();
    (
        Template {
            blocks,
            problems,
            undecided,
            others,
            ..Template::new(Engine::CloudInit, source.first_line(), &[])
        },
        same,
    )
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
pub fn read_jinja(source: &Src, instance: Option<&Instance>, read: Read) -> Attempt {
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
            return reader.read_branches(&all, with_jinjas_problems(template, &outer, instance));
        }
    }
    reader.read_rendered(instance)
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

    fn read_rendered(&mut self, instance: Option<&Instance>) -> Attempt {
        let (mut template, variants) = rendered_at_boot(self.source, instance);
        let (mut attempt, mut faults) = (Attempt::default(), Vec::new());
        let count = variants.len();
        for jinja::Variant { text, can_occur } in variants {
            match (self.read)(&text) {
                Ok(mut document) => {
                    unknowns::mark(&mut document.root);
                    attempt.reading.documents.push(document);
                    template.variants.push(text);
                }
                Err(fault) => faults.push((text.span(fault.range.clone()), fault, can_occur)),
            }
        }
        let is_everywhere = faults.len() == count;
        for (span, fault, can_occur) in faults {
            if fault.limit.is_none()
                && (unknowns::is_near_hole(&span) || !(can_occur || is_everywhere))
            {
                template.undecided.get_or_insert((span, fault.message));
            } else if is_everywhere || fault.limit.is_some() {
                let help = format!(
                    "{}; blanks before a `{{% %}}` tag are added to the next line, so start its line with it",
                    fault.help
                );
                let is_indented = self
                    .source
                    .whole()
                    .text()
                    .lines()
                    .any(|line| line.starts_with(' ') && line.trim_start().starts_with("{% "));
                attempt.fault.get_or_insert((
                    span,
                    if is_indented {
                        Box::new(Fault { help, ..*fault })
                    } else {
                        fault
                    },
                ));
            } else {
                let message = format!(
                    "on some instances the result is not YAML, and the part is lost: {}",
                    fault.message
                );
                template
                    .problems
                    .add(&rules::YAML, &span, message, fault.help)
                    .severity(Severity::Warning);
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
