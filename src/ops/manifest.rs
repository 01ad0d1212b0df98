//! `parts.yaml`: the recipe of a whole payload. People write one, and so does `unpack -o`.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::diagnostic::wording::quote;
use crate::discover::{Variables, YamlReader};
use crate::ops::placement::Placement;
use crate::ops::settings;
use crate::payload::provider::Agent;
use crate::source::{Span, Src};
use crate::syntax::codec::{digest, mime, text};
use crate::syntax::doc::Node;

pub const FILE_NAME: &str = "parts.yaml";
/// The folder of the files that the payload would write.
pub const FILES: &str = "files";
const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    Gzip,
    GzipParts,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    version: u32,
    /// Even a single part goes in MIME.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mime: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compression: Option<Compression>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub base64: bool,
    /// As `--minify`.
    #[serde(default, skip_serializing)]
    pub minify: bool,
    /// As `--minify-scripts`.
    #[serde(default, rename = "minify-scripts", skip_serializing)]
    pub minify_scripts: bool,
    /// As `--merge`.
    #[serde(default, skip_serializing)]
    pub merge: bool,
    /// As `--for`.
    #[serde(default, rename = "for", skip_serializing)]
    pub reader: Option<Agent>,
    #[serde(default)]
    pub parts: Vec<Entry>,
    /// Each `from` is relative to the manifest, and never outside its folder.
    #[serde(default, skip_serializing)]
    pub files: Vec<Placement>,
    /// Where each of `files` is written.
    #[serde(skip)]
    pub places: Vec<Span>,
    /// `unpack` writes LF, so a checkout on Windows has changed the line ends.
    #[serde(skip)]
    pub has_crlf: bool,
    /// The SHA-256 of each file that `unpack` wrote under `files/`, by which an edit is told from an old copy.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extracted: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping such as `file: setup.sh`")]
pub struct Entry {
    /// Relative to the manifest, and never outside its folder.
    pub file: String,
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
    #[serde(default, skip_serializing_if = "serde_yaml::Mapping::is_empty")]
    pub headers: serde_yaml::Mapping,
    /// Packed as it is: no repair, and no merging with other Ignition parts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub verbatim: bool,
    /// The part is a template, and these are its values.
    #[serde(default, deserialize_with = "mapping", skip_serializing)]
    pub vars: Option<Variables>,
}

/// serde would respell the numbers, so it only checks that this is a mapping. `Manifest::parse` reads the values.
fn mapping<'a, D: serde::Deserializer<'a>>(input: D) -> Result<Option<Variables>, D::Error> {
    BTreeMap::<String, IgnoredAny>::deserialize(input).map(|_| Some(Variables::default()))
}

impl Entry {
    /// The headers, or which of them is not a name and one line.
    pub fn header_lines(&self) -> Result<Vec<(String, String)>, String> {
        let line = |(name, value): (&serde_yaml::Value, &serde_yaml::Value)| {
            let name = name.as_str().unwrap_or_default();
            let value = value
                .as_str()
                .map(str::to_owned)
                .or_else(|| Some(value.as_i64()?.to_string()));
            let is_sound = mime::is_token(name) && !mime::is_framing_header(name);
            let value = value.filter(|value| is_sound && !value.contains(['\r', '\n']));
            value.map(|value| (name.to_owned(), value)).ok_or_else(|| {
                format!(
                    "the header {} must be one line of text, and not one that `pack` writes itself",
                    quote(name)
                )
            })
        };
        self.headers.iter().map(line).collect()
    }
}

impl Manifest {
    pub fn new(parts: Vec<Entry>) -> Self {
        Self {
            version: VERSION,
            mime: false,
            compression: None,
            base64: false,
            minify: false,
            minify_scripts: false,
            merge: false,
            reader: None,
            parts,
            files: Vec::new(),
            places: Vec::new(),
            has_crlf: false,
            extracted: BTreeMap::new(),
        }
    }

    pub fn record(&mut self, path: &str, content: &[u8]) {
        self.extracted.insert(path.into(), digest::sha256(content));
    }

    pub fn has_extracted(&self, path: &str, content: &[u8]) -> bool {
        self.extracted.get(path) == Some(&digest::sha256(content))
    }

    /// `unpack` gives each part of a message its type, and says how the message was framed.
    pub fn is_unpacked(&self, entry: &Entry) -> bool {
        entry.content_type.is_some()
            && (self.mime || self.compression == Some(Compression::GzipParts))
    }

    /// Whether `files/` beside it may be what `unpack --files` wrote in release 0.1.0, which kept no record of that.
    pub fn may_lack_its_record(&self) -> bool {
        let is_described = |entry: &Entry| entry.content_type.is_some() || entry.verbatim;
        self.extracted.is_empty() && self.parts.iter().any(is_described)
    }

    pub fn parse(source: &Src) -> Result<Self, String> {
        let (mut manifest, root) = settings::parse_versioned::<Self>(source, VERSION)?;
        let blame =
            |node: &Node, cause: String| format!("line {}: {cause}", node.span.position().0);
        for (placement, node) in manifest.files.iter().zip(root.items_at("files")) {
            placement.check().map_err(|cause| blame(node, cause))?;
            manifest.places.push(node.span.clone());
        }
        manifest.has_crlf = text::contains(source.bytes(), "\r\n");
        let reader = YamlReader::of(&root);
        for (entry, node) in manifest.parts.iter_mut().zip(root.items_at("parts")) {
            if entry.vars.is_some() && entry.verbatim {
                return Err(blame(
                    node,
                    "a `verbatim` part is never rendered; remove that, or its `vars`".into(),
                ));
            }
            entry.vars = entry
                .vars
                .take()
                .map(|_| reader.variables(node.get("vars")));
            entry.header_lines()?;
            if let Some(name) = entry
                .content_type
                .as_deref()
                .filter(|name| !mime::is_content_type(name))
            {
                return Err(format!(
                    "{} is not a MIME type; write it like `text/x-shellscript`",
                    quote(name)
                ));
            }
        }
        Ok(manifest)
    }

    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(self).expect("a manifest holds only strings, booleans and lists")
    }
}
