//! `generate`: small payloads and fragments that are tedious to get right by hand.

pub mod instance_storage;
pub mod lxd_profile;
pub mod pointer;
pub mod seed;

use std::path::Path;

use anyhow::Result;

use crate::discover::Variables;
use crate::ops::finding::Messages;
use crate::ops::input::{self, ParseOptions, Selection};
use crate::ops::pack;
use crate::payload::{Kind, Layer};
use crate::source::{Files, Source};
use crate::syntax::doc::Node;

fn tree(json: &serde_json::Value) -> Node {
    Node::from_json(&Source::input("", "").whole(), json)
}

/// The payload arguments of one request.
struct Inputs<'a> {
    paths: Vec<&'a Path>,
    variables: &'a Variables,
    files: &'a dyn Files,
}

impl Inputs<'_> {
    /// A file as it is, a template rendered, or a folder packed.
    fn load(&self, path: &Path, kind: Option<Kind>, messages: &mut Messages) -> Result<Layer> {
        let files = self.files;
        let selection = Selection {
            variables: self.variables.clone(),
            ..Selection::default()
        };
        let selection = selection.among(path, &self.paths, files);
        if kind.is_none() && files.is_folder(path) {
            return Ok(pack::load_folder(path, &selection, files, messages)?.root);
        }
        let options = ParseOptions {
            kind,
            ..ParseOptions::new(files)
        }
        .filling(&selection.variables);
        Ok(options.parse(
            &options.filled(input::read(path, files)?)?,
            Some(path),
            None,
        ))
    }
}
