//! `parts.yaml`: what `unpack -o` writes so that `pack` can rebuild the payload.

use serde::{Deserialize, Serialize};

use crate::codec::mime;
use crate::settings;
use crate::wording::quote;

pub const FILE_NAME: &str = "parts.yaml";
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
    pub parts: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
            parts,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let manifest: Self = settings::parse_versioned(bytes, VERSION)?;
        for entry in &manifest.parts {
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
