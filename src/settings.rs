//! `.userdata.yaml`: a repository's defaults for the checks.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::doc::yaml::{self, Dialect};
use crate::limits::Budget;
use crate::source::Source;
use crate::wording;

pub const FILE_NAME: &str = ".userdata.yaml";

/// Keys are the flags' long names, with `-` or `_`. Paths are relative to the file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    pub strict: bool,
    pub allow: Vec<String>,
    pub provider: Option<String>,
    pub image: Option<String>,
    #[serde(alias = "cloud_init_version")]
    pub cloud_init_version: Option<String>,
    pub schema: Option<String>,
    #[serde(alias = "files_dir")]
    pub files_dir: Option<String>,
    pub format: Option<String>,
}

impl Settings {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        parse_versioned(bytes, 1)
    }
}

/// Reads one of our own files. The bounded reader goes first, because serde_yaml has no limit on aliases.
pub fn parse_versioned<T: DeserializeOwned>(bytes: &[u8], version: u32) -> Result<T, String> {
    let source = Source::input("", bytes);
    let root = yaml::parse(&source, Dialect::Go, &mut Budget::default())
        .map_err(|fault| {
            format!(
                "line {}: {}; {}",
                source.span(fault.range.clone()).position().0,
                fault.message,
                fault.help
            )
        })?
        .root;
    if let Some(found) = root
        .str_at("version")
        .filter(|found| *found != version.to_string())
    {
        return Err(format!(
            "it has format version {}, and this release reads version {version}; upgrade userdata",
            wording::quote(found)
        ));
    }
    serde_yaml::from_slice(if root.is_null() {
        b"{}"
    } else {
        source.bytes()
    })
    .map_err(|error| error.to_string())
}
