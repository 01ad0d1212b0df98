//! Templates, read without their values: a placeholder is a hole, and each way through the conditions is a variant.
//!
//! `markers` finds any engine's tags, and `evidence` says whether they make a template. `jinja` renders cloud-init's own,
//! `terraform` parses Terraform's for its host, and `reader` reads the variants as documents.

mod arms;
mod build_markers;
mod choices;
mod each_arm;
mod evidence;
mod jinja;
mod manifest;
mod markers;
mod outline;
mod placeholder;
mod reader;
pub mod terraform;
mod unknowns;
mod variants;

pub use choices::Choices;
pub use jinja::Instance;
pub use manifest::Manifest;
pub use markers::instance_data_marker;
pub use outline::Language;
pub use placeholder::{
    holds_marker, holds_name_in_brackets, holds_sed_marker, is_placeholder,
    is_placeholder_for_data, is_sed_marker, makes_a_template, names_to_fill, says_change_me,
    stands_for_encoded_data, starts_with_marker,
};
pub use reader::{
    Attempt, Reading, Templates, of_jinja_script, of_script, read, read_jinja, without_preamble,
};
pub use unknowns::{is_near_hole, mark as mark_unknowns};
pub use variants::Variants;

use crate::diagnostic::Report;
use crate::source::{Span, Src};
use markers::Marker;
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
    /// Ruby's `<%= name %>`.
    Erb,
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
            "Ruby ERB",
            "`$NAME` or `__NAME__`",
        ][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct Template {
    pub engine: Engine,
    /// What shows it to be one.
    pub evidence: Span,
    variants: Vec<Variant>,
    /// The text between each outermost directive and its end.
    blocks: Vec<Span>,
    /// A place that could not be checked, and why.
    pub undecided: Option<(Span, String)>,
    /// What cloud-init's rendering has against it.
    pub problems: Report,
    /// The variants whose first line makes them another kind of part.
    pub others: Vec<Src>,
}

#[derive(Debug, Clone)]
struct Variant {
    /// With holes for the placeholders.
    text: Src,
    /// Some guest is sure to get this text. Otherwise its conditions may exclude each other.
    is_certain: bool,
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
            [only] if only.text.holes().is_empty() && self.undecided.is_none() => Some(&only.text),
            _ => None,
        }
    }

    /// Variant `number`, or the first if it has fewer.
    pub fn variant(&self, number: usize) -> Option<&Src> {
        Some(&self.variants.get(number).or(self.variants.first())?.text)
    }

    /// Its variants, up to the limit.
    fn outlines(&mut self, markers: &[Marker], language: Language) -> Vec<Variant> {
        let source = self.evidence.source.clone();
        let (mut choices, mut variants) = (Choices::default(), Vec::new());
        loop {
            let text = outline(&source, markers, &mut choices, language);
            let is_certain = choices.is_certain();
            variants.push(Variant { text, is_certain });
            if !choices.advance() || variants.len() * source.len() > MOST_OUTLINE_BYTES {
                break;
            }
        }
        if let Some(block) = arms::outermost_blocks(markers)
            .pop()
            .filter(|block| block.end > source.len())
        {
            self.undecided = Some((
                source.span(block.start..block.start),
                "this block is never closed".into(),
            ));
        }
        if choices.has_arms_left() {
            self.undecided = Some((self.evidence.clone(), "it has too many branches".into()));
        }
        variants
    }
}
