//! The fragments of a request, as they go into the payload: chosen, converted, and with the files from disk after them.

use anyhow::Result;

use super::{Request, spec_2};
use crate::boot::Arrival;
use crate::diagnostic::Report;
use crate::ops::finding::Messages;
use crate::ops::input::{FragmentList, Fragments, Host, Selection};
use crate::payload::{Kind, Layer};
use crate::source::Files;

pub struct Sources {
    pub fragments: Fragments,
    /// Which payload is meant of a fragment that holds several.
    chosen: usize,
    /// For each fragment, what stands in its place.
    converted: Vec<Option<Layer>>,
    carriers: Vec<Layer>,
}

impl Sources {
    pub fn of(
        fragments: Fragments,
        listed: &FragmentList,
        request: &Request,
        files: &dyn Files,
        messages: &mut Messages,
    ) -> Result<Self> {
        let selection = Selection {
            number: request.select,
            ..Selection::default()
        };
        for holder in fragments.layers.iter().filter(|layer| is_holder(layer)) {
            selection.choose(holder, messages)?;
        }
        let mut sources = Self {
            fragments,
            chosen: selection.index(),
            converted: Vec::new(),
            carriers: Vec::new(),
        };
        if request.ignition_version.is_some() {
            sources.converted = spec_2::convert(&sources.payloads(), messages)?;
        }
        let host = Host {
            fragments: &sources.payloads(),
            merging: &sources.fragments.merging,
            agent: request.agent,
            spec: request.ignition_version,
        };
        let mut problems = Report::default();
        sources.carriers =
            sources
                .fragments
                .carriers(listed, host, files, &mut problems, messages)?;
        sources.fragments.problems.append(problems);
        Ok(sources)
    }

    pub fn payloads(&self) -> Vec<&Layer> {
        let layers = self.fragments.layers.iter().enumerate();
        let own = layers.map(|(index, layer)| match self.converted.get(index) {
            Some(Some(converted)) => converted,
            _ if is_holder(layer) => layer.payloads()[self.chosen],
            _ => layer,
        });
        own.chain(&self.carriers).collect()
    }

    pub fn arrival(&self) -> Arrival<'_> {
        Arrival::of_fragments(&self.payloads(), &self.fragments.merging)
    }

    pub fn files_from_disk(&self) -> usize {
        self.carriers.iter().map(|layer| layer.files().len()).sum()
    }
}

fn is_holder(layer: &Layer) -> bool {
    matches!(layer.opened().kind(), Kind::Wrapper | Kind::Seed)
}
