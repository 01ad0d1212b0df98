//! The fragments of one payload, read, rendered and parsed.

use std::path::Path;

use anyhow::Result;

use super::argument::Fragment;
use super::listing::{Content, Description, FragmentList};
use super::read::{ParseOptions, read};
use super::templates::{self, Filling};
use crate::diagnostic::Report;
use crate::ops::finding::{Messages, refusal};
use crate::payload::{Layer, Templates};
use crate::source::limits::{DECODED_BYTES, Limit, PARTS, VALUES};
use crate::source::{Source, Src};

#[derive(Default)]
pub struct Fragments {
    pub layers: Vec<Layer>,
    /// What stands against packing them as they were read.
    pub problems: Report,
    decoded_bytes: usize,
    parts: usize,
    values: usize,
}

impl Fragments {
    pub fn read(
        fragments: &[Fragment],
        parse_options: &ParseOptions,
        messages: &mut Messages,
    ) -> Result<Self> {
        Self::of(
            &FragmentList::of(fragments, None, parse_options.files, messages)?,
            parse_options,
        )
    }

    pub fn of(listed: &FragmentList, parse_options: &ParseOptions) -> Result<Self> {
        let mut fragments = Self::default();
        let filling = parse_options.variables.map(|variables| Filling {
            variables,
            is_only_fragment: listed.entries.len() == 1,
        });
        for (content, description) in &listed.entries {
            let (source, path) = match content {
                Content::File(path) => (read(path, parse_options.files)?, Some(path.as_path())),
                Content::Given(given) => (Source::input(&given.name, given.bytes.clone()), None),
            };
            let blame = |cause: String| refusal(format!("{}: {cause}", source.file()));
            let mut layer = parse_options.parse(&source, path, description.part(&source));
            if let Some(filling) = &filling
                && !description.is_verbatim()
                && let Some(text) = filling
                    .fill(&layer, description.named, &mut fragments.problems)
                    .map_err(blame)?
            {
                layer = parse_rendered(&text, path, description, parse_options);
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
