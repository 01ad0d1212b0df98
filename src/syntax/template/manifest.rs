//! A host's own YAML that is a template, for Helm, Jinja or clusterctl.

use super::markers::{self, Marker};
use super::outline::{Language, outline};
use super::{Choices, Engine, unknowns};
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};

pub struct Manifest {
    source: Src,
    markers: Vec<Marker>,
}

impl Manifest {
    /// A file has one renderer. Any other's markers, and cloud-init's own jinja, belong to the user-data in it.
    pub fn of(source: &Src) -> Option<Self> {
        let all = markers::scan(source.text()?);
        let of_engines = |engines: &[Engine]| Self {
            source: source.clone(),
            markers: all
                .iter()
                .filter(|marker| engines.contains(&marker.engine))
                .cloned()
                .collect(),
        };
        let candidates = [
            of_engines(&[Engine::Go, Engine::Jinja]),
            of_engines(&[Engine::Terraform]),
            of_engines(&[Engine::Erb]),
        ];
        let is_renderer = |template: &Self| {
            !template.markers.is_empty()
                && template
                    .documents(&mut Choices::default(), &mut Budget::default())
                    .is_some()
        };
        candidates.into_iter().find(is_renderer)
    }

    /// Those of one variant, in which a value with a hole is unknown.
    pub fn documents(&self, choices: &mut Choices, budget: &mut Budget) -> Option<Vec<Node>> {
        let text = outline(&self.source, &self.markers, choices, Language::Lines);
        budget.spend_bytes(text.len()).ok()?;
        let stream = yaml::parse_all(&text, Dialect::Go, budget);
        if stream.fault.is_some() {
            return None;
        }
        let mut roots = Vec::from_iter(stream.documents.into_iter().map(|document| document.root));
        roots.retain(|root| root.is_map() || root.is_list());
        roots.iter_mut().for_each(unknowns::mark);
        Some(roots)
    }
}
