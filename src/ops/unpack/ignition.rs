//! The Ignition config inside a payload.

use crate::agent::heat;
use crate::agent::ignition::{Config, merge, resource};
use crate::ops::pack;
use crate::payload::{self, Kind, Layer};
use crate::syntax::codec::text;
use crate::syntax::doc::json;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeatMetadata {
    Add,
    Strip,
}

pub struct Extracted {
    pub json: Vec<u8>,
    /// Heat's credentials are in the payload and not in this config.
    pub leaves_credentials: bool,
}

pub fn ignition(payload: &Layer, metadata: Option<HeatMetadata>) -> Result<Extracted, String> {
    let layers = payload::ignition_layers(payload);
    let unreadable = "a config cannot be read or merged; `userdata validate` says why, and `--part` takes it out as it is";
    let (mut root, text) =
        match layers[..] {
            [] => return Err(
                "the payload holds no Ignition config; `userdata inspect` shows what it does hold"
                    .into(),
            ),
            [only] if only.kind() != Kind::Butane && !is_wrapper(only) => (
                only.document().ok_or(unreadable)?.clone(),
                Some(only.source.bytes().to_vec()),
            ),
            [only] => (open_wrapper(only).ok_or(unreadable)?.tree(), None),
            _ => (pack::combine(&layers).ok_or(unreadable)?.tree(), None),
        };
    let all = payload.all();
    let in_part = all
        .iter()
        .find(|layer| {
            layer.kind() == Kind::HeatData && layer.filename() == Some(heat::METADATA_PART)
        })
        .map(|layer| &layer.source);
    let in_config = all
        .iter()
        .flat_map(|layer| layer.files())
        .find(|file| heat::is_metadata_path(&file.name))
        .map(|file| &file.content);
    let has_files = heat::has_metadata(&root);
    match (metadata, in_part.or(in_config)) {
        (Some(HeatMetadata::Add), Some(content)) => heat::add_metadata(&mut root, content),
        (Some(HeatMetadata::Add), None) if has_files => {}
        (Some(HeatMetadata::Add), None) => {
            return Err(
                "the payload has no `cfn-init-data` to add; leave out `--heat-metadata`".into(),
            );
        }
        (Some(HeatMetadata::Strip), _) => heat::strip_metadata(&mut root),
        (None, _) => {}
    }
    let has_credentials =
        in_part.is_some_and(|content| text::contains(content.bytes(), "os-collect-config"));
    let json = match (text, metadata) {
        (Some(text), None) => text,
        _ => json::pretty(&root).into_bytes(),
    };
    Ok(Extracted {
        json,
        leaves_credentials: metadata.is_none() && has_credentials && !has_files,
    })
}

/// Whether `compress` made this config: a gzipped first child, and around it nothing but files.
pub fn is_wrapper(layer: &Layer) -> bool {
    layer.configs().first().is_some_and(|config| {
        let (tree, children) = (config.tree(), config.root.items_at("ignition.config.merge"));
        let keys = |path: &str| tree.at(path).map_or(0, |node| node.entries().len());
        children.first().is_some_and(resource::is_gzipped)
            && children
                .iter()
                .all(|child| child.get("verification").is_none())
            && children.len()
                == layer
                    .children()
                    .iter()
                    .filter(|child| !child.configs().is_empty())
                    .count()
            && (keys("ignition"), keys("ignition.config")) == (2, 1)
            && tree.entries().len()
                == 1 + usize::from(keys("storage") == 1 && tree.at("storage.files").is_some())
    })
}

/// The config inside our wrapper, with its own references as they were.
pub fn open_wrapper(layer: &Layer) -> Option<Config> {
    let mut outer = layer.configs().first()?.clone();
    if !is_wrapper(layer) {
        return Some(outer);
    }
    outer.root.remove("ignition.config");
    let around = Some(&outer).filter(|outer| outer.root.filled("storage.files").is_some());
    merge::merge(
        &around
            .into_iter()
            .chain(layer.children().iter().flat_map(|child| child.configs()))
            .collect::<Vec<_>>(),
    )
}
