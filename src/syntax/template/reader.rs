//! Reads a document or a script as a template, if it is one.

use std::cell::LazyCell;

use super::build_markers;
use super::evidence::{self, Readable};
use super::markers::{self, Marker, Role};
use super::outline::{Language, outline};
use super::{Choices, Engine, Instance, Template, Variant, jinja, unknowns};
use crate::diagnostic::{Agreement, Report, rules};
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::Fault;
use crate::syntax::codec::text;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::Document;
use crate::syntax::shell::{self, Dialect};

/// Each is held against the whole script.
const MOST_DIRECTIVES_TRIED: usize = 16;

pub type Read<'a> = &'a mut dyn FnMut(&Src) -> Result<Document, Box<Fault>>;

/// How ready a reader is to take a text for a template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Templates {
    /// Whatever looks like a placeholder is meant as it stands.
    TakenAsText,
    Recognised,
    /// `{name}`, `%s` and `@NAME@` count even in a sound document. They are ordinary text as well, so only a check that writes nothing goes by them.
    Suspected,
}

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

/// From its header on, if only Jinja's comments and assignments come first. They leave no text.
pub fn without_preamble(source: &Src) -> Src {
    let is_silent = |line: &str| {
        let tag = line.trim_end();
        let is_comment = tag.starts_with("{#") && tag.ends_with("#}");
        is_comment
            || (tag.starts_with("{%")
                && tag.ends_with("%}")
                && tag.contains(" set ")
                && tag.contains('='))
    };
    let mut lines = text::lines(source.text().unwrap_or_default());
    match lines.find(|(_, line)| !is_silent(line)) {
        Some((start @ 1.., line)) if line.starts_with('#') => {
            source.span(start..source.len()).to_source()
        }
        _ => source.clone(),
    }
}

/// A script is a template only on evidence that no shell would produce. One that writes a template is none.
pub fn of_script(source: &Src, templates: Templates) -> Option<Template> {
    let text = source.text()?;
    let mut markers = markers::scan(text);
    let script = LazyCell::new(|| shell::parse(source, Dialect::Bash, &mut Budget::default()));
    let is_command = |marker: &&Marker| {
        let start = marker.range.start;
        let is_quoted = || {
            script
                .commands()
                .iter()
                .flat_map(|command| command.words())
                .any(|word| word.span.start() < start && start < word.span.end())
        };
        marker.role == Role::Open
            && markers::own_line(source.bytes(), &marker.range).is_some()
            && !script.is_in_here_document(start)
            && !is_quoted()
    };
    let conclusive = markers.iter().find(|marker| marker.is_conclusive);
    let mut directives = markers
        .iter()
        .filter(|marker| marker.role == Role::Open)
        .take(MOST_DIRECTIVES_TRIED);
    let value_at_stop = || {
        let mut values = markers
            .iter()
            .filter(|marker| matches!(marker.engine, Engine::Go | Engine::Jinja));
        if templates != Templates::Suspected || values.clone().next().is_none() {
            return None;
        }
        let stop = script.stop.as_ref()?.span.start();
        values.find(|marker| marker.range.contains(&stop))
    };
    let evidence = conclusive
        .or_else(|| directives.find(is_command))
        .or_else(value_at_stop)?
        .clone();
    // Go's values look like Jinja's.
    let is_braces = |marker: &Marker| matches!(marker.engine, Engine::Go | Engine::Jinja);
    markers.retain(|marker| {
        marker.engine == evidence.engine
            || marker.engine == Engine::CloudInit
            || (is_braces(marker) && is_braces(&evidence))
    });
    Some(with_variants(
        Template::new(evidence.engine, source.span(evidence.range), &markers),
        &markers,
    ))
}

/// A script that starts with cloud-init's template line. It may be Terraform's as well.
pub fn of_jinja_script(source: &Src, instance: Option<&Instance>) -> Template {
    if let Some(template) = of_script(source, Templates::Recognised)
        .filter(|template| template.engine == Engine::Terraform)
    {
        let text = source.text().unwrap_or_default();
        return with_jinjas_problems(
            template,
            &markers::around_jinja(text, &markers::scan_jinja(text)),
            instance,
        );
    }
    let (mut template, variants) = rendered_at_boot(source, instance);
    template.variants = variants;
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
    let filled = outline(
        &template.evidence.source,
        outer,
        &mut Choices::default(),
        Language::Lines,
    );
    Template {
        problems: jinja::render(&filled, instance).problems,
        ..template
    }
}

/// The template, and those of its variants that are of the first one's kind.
fn rendered_at_boot(source: &Src, instance: Option<&Instance>) -> (Template, Vec<Variant>) {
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
        .filter(|variant| variant.is_certain)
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
pub fn read(source: &Src, language: Language, templates: Templates, read: Read) -> Attempt {
    if templates == Templates::TakenAsText {
        return no_template(source, read(source));
    }
    let text = source.text().unwrap_or_default();
    let mut markers = markers::scan(text);
    let mut reader = Reader {
        source,
        language,
        read,
    };
    let as_written = (reader.read)(source);
    let mut for_builds = match templates {
        Templates::Recognised if as_written.is_ok() => Vec::new(),
        _ => build_markers::scan_for_builds(text),
    };
    // One of these shows a template where it is why the document cannot be read.
    let fault = as_written.as_ref().err().map(|fault| fault.range.start);
    let at_fault = for_builds
        .iter_mut()
        .find(|marker| fault.is_some_and(|at| marker.range.contains(&at)));
    let is_at_fault = at_fault.map(|marker| marker.is_conclusive = true).is_some();
    if !is_at_fault && let Some(template) = reader.find_engine(&markers, &markers, &as_written) {
        return reader.read_branches(&markers, template);
    }
    if !for_builds.is_empty() && (is_at_fault || as_written.is_ok()) {
        markers.extend(for_builds);
        markers.sort_by_key(|marker| marker.range.start);
        markers.dedup_by(|next, kept| next.range.start < kept.range.end);
        if let Some(template) = reader.find_engine(&markers, &markers, &as_written) {
            return reader.read_branches(&markers, template);
        }
    }
    no_template(source, as_written)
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
                && unknowns::is_near_hole(&source.span(fault.range.clone()))
                && !unknowns::is_fault_of_its_line(&source.span(fault.range.clone())) =>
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
        (self.read)(&outline(
            self.source,
            markers,
            &mut Choices::default(),
            self.language,
        ))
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
        let text = self.source.text().unwrap_or_default();
        let is_faithful =
            self.language == Language::Lines && markers.iter().all(|marker| marker.is_plain(text));
        let variants = template.outlines(markers, self.language);
        self.read_variants(template, &variants, is_faithful)
    }

    fn read_rendered(&mut self, instance: Option<&Instance>) -> Attempt {
        let (template, variants) = rendered_at_boot(self.source, instance);
        let mut attempt = self.read_variants(template, &variants, true);
        let is_indented_tag =
            |line: &str| line.starts_with(' ') && line.trim_start().starts_with("{% ");
        if let Some((_, fault)) = &mut attempt.fault
            && self.source.whole().text().lines().any(is_indented_tag)
        {
            fault.help += "; blanks before a `{% %}` tag are added to the next line, so start its line with it";
        }
        attempt
    }

    /// `is_faithful` says that the variants differ from what the engine makes only in their holes.
    fn read_variants(
        &mut self,
        mut template: Template,
        variants: &[Variant],
        is_faithful: bool,
    ) -> Attempt {
        let mut attempt = Attempt::default();
        let (mut faults, mut claims) = (Vec::new(), vec![Report::default(); variants.len()]);
        for (number, variant) in variants.iter().enumerate() {
            match (self.read)(&variant.text) {
                Ok(mut document) => {
                    unknowns::mark(&mut document.root);
                    attempt.reading.documents.push(document);
                    template.variants.push(variant.clone());
                }
                Err(fault) => {
                    claims[number].add(
                        &rules::YAML,
                        &variant.text.span(fault.range.clone()),
                        "",
                        "",
                    );
                    faults.push((number, fault));
                }
            }
        }
        let agreement = Agreement::of(&claims);
        for (number, fault) in faults {
            let claim = &claims[number].diagnostics()[0];
            let span = claim.span.clone();
            let has_its_text =
                |other: usize| variants[other].text.is_built_from(span.in_parent().start());
            let is_real = (is_faithful && !unknowns::is_near_hole(&span))
                || match self.language {
                    Language::Lines => unknowns::is_fault_of_its_line(&span),
                    Language::Json => unknowns::is_far_from_tags(&span),
                };
            if fault.limit.is_some()
                || span.bytes() == b"\t"
                || (is_real && agreement.holds(claim, has_its_text))
            {
                attempt.fault.get_or_insert((span, fault));
            } else if is_real && variants[number].is_certain {
                let message = format!(
                    "on some instances the result is not YAML, and the part is lost: {}",
                    fault.message
                );
                template
                    .problems
                    .add(&rules::YAML, &span, message, fault.help)
                    .likely();
            } else {
                template.undecided.get_or_insert((span, fault.message));
            }
        }
        attempt.reading.template = Some(template);
        attempt
    }
}
