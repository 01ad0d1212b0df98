//! The fragments of one payload, read, rendered and parsed.

use std::path::Path;

use anyhow::Result;

use super::argument::Fragment;
use super::edits::Edits;
use super::from_disk::{self, Host, Wanted};
use super::listing::{Content, Description, FragmentList};
use super::read::{ParseOptions, read};
use super::templates::{self, Filling};
use crate::diagnostic::Report;
use crate::discover::Variables;
use crate::ops::finding::{Messages, refusal};
use crate::payload::{Layer, Strategy, Templates};
use crate::source::limits::{DECODED_BYTES, Limit, PARTS, VALUES};
use crate::source::{Files, Source, Src};

#[derive(Default)]
pub struct Fragments {
    pub layers: Vec<Layer>,
    /// What stands against packing them as they were read.
    pub problems: Report,
    pub merging: Strategy,
    /// An edit has undone the compression of one, so it is to be compressed again.
    pub was_compressed: bool,
    /// Files under an unpacked `files/` that no part writes.
    added: Vec<Wanted>,
    decoded_bytes: usize,
    parts: usize,
    values: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Each template must be filled in.
    Packing,
    /// A value that is not given stays open.
    Checking,
}

impl From<Vec<Layer>> for Fragments {
    fn from(layers: Vec<Layer>) -> Self {
        Self {
            layers,
            ..Self::default()
        }
    }
}

impl Fragments {
    /// With those that carry files from disk.
    pub fn read(
        fragments: &[Fragment],
        merging: &Strategy,
        parse_options: &ParseOptions,
        messages: &mut Messages,
    ) -> Result<Self> {
        let files = parse_options.files;
        let listed = FragmentList::of(fragments, None, files, messages)?;
        let mut read = Self::of(&listed, merging, Purpose::Checking, parse_options, messages)?;
        let (mut problems, layers) = (Report::default(), Vec::from_iter(&read.layers));
        let host = Host {
            fragments: &layers,
            merging: &read.merging,
            agent: None,
            spec: None,
        };
        let more = read.carriers(&listed, host, files, &mut problems, messages)?;
        read.layers.extend(more);
        read.problems.append(problems);
        Ok(read)
    }

    pub fn of(
        listed: &FragmentList,
        merging: &Strategy,
        purpose: Purpose,
        parse_options: &ParseOptions,
        messages: &mut Messages,
    ) -> Result<Self> {
        let mut problems = Report::default();
        let Edits {
            texts,
            added,
            was_compressed,
        } = Edits::of(listed, parse_options, &mut problems, messages)?;
        let merging = listed.merging(merging);
        let mut fragments = Self {
            problems,
            merging,
            was_compressed,
            added,
            ..Self::default()
        };
        let none = Variables::default();
        let filling = Filling {
            given: parse_options.variables.unwrap_or(&none),
            is_only_fragment: listed.entries.len() == 1,
            must_fill_all: purpose == Purpose::Packing,
        };
        for (content, description) in &listed.entries {
            let (source, path) = match content {
                Content::File(path) if texts.contains_key(path) => {
                    (texts[path].clone(), Some(path.as_path()))
                }
                Content::File(path) => (read(path, parse_options.files)?, Some(path.as_path())),
                Content::Given(given) => (Source::input(&given.name, given.bytes.clone()), None),
            };
            let blame = |cause: String| refusal(format!("{}: {cause}", source.file()));
            let mut layer = parse_options.parse(&source, path, description.part(&source));
            let variables = &description.variables_for(&layer, filling.given);
            if !description.is_verbatim()
                && let Some(text) = filling
                    .fill(
                        &layer,
                        description.named,
                        variables,
                        &mut fragments.problems,
                    )
                    .map_err(blame)?
            {
                let options = ParseOptions {
                    variables: Some(variables),
                    ..parse_options.clone()
                };
                layer = parse_rendered(&text, path, description, &options);
            }
            fragments
                .count(&layer)
                .map_err(|limit| blame(format!("{}; {}", limit.message(), limit.help())))?;
            fragments
                .layers
                .push(layer.named(description.filename.clone()));
        }
        Ok(fragments)
    }

    /// The fragments that carry the files from disk into `host`.
    pub fn carriers(
        &self,
        listed: &FragmentList,
        host: Host,
        files: &dyn Files,
        problems: &mut Report,
        messages: &mut Messages,
    ) -> Result<Vec<Layer>> {
        let wanted = Vec::from_iter(listed.placements.iter().chain(&self.added));
        let stored = listed.manifests().find_map(|manifest| manifest.reader);
        let agent = host.agent.or(stored);
        from_disk::fragments(&wanted, Host { agent, ..host }, files, problems, messages)
    }

    /// The fragments become one payload, so its limits hold for their sum.
    fn count(&mut self, fragment: &Layer) -> Result<(), Limit> {
        let leaves = fragment
            .all()
            .into_iter()
            .filter(|layer| layer.children().is_empty());
        self.decoded_bytes += leaves.map(|layer| layer.raw().len()).sum::<usize>();
        self.parts += fragment.parts().len();
        if self.decoded_bytes > DECODED_BYTES {
            return Err(Limit::Decoded);
        }
        let documents = fragment.all().into_iter().filter_map(Layer::document);
        self.values += documents.map(|root| root.size()).sum::<usize>();
        if self.values > VALUES && !self.layers.is_empty() {
            return Err(Limit::Values);
        }
        if self.parts > PARTS {
            return Err(Limit::Parts);
        }
        Ok(())
    }
}

/// What an escape or a value has left in rendered text is meant as it stands.
fn parse_rendered(
    text: &Src,
    path: Option<&Path>,
    description: &Description,
    parse_options: &ParseOptions,
) -> Layer {
    let layer = parse_options.parse(text, path, description.part(text));
    let has_template = layer.all().iter().any(|layer| layer.template().is_some());
    if !has_template || templates::is_still_template(&layer) {
        return layer;
    }
    let as_text = ParseOptions {
        templates: Templates::TakenAsText,
        ..parse_options.clone()
    };
    as_text.parse(text, path, description.part(text))
}
