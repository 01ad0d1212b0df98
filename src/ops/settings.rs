//! `.userdata.yaml`: a repository's defaults for the checks.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::diagnostic::wording;
use crate::discover::{Variables, YamlReader};
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};

pub const FILE_NAME: &str = ".userdata.yaml";

/// Keys are the flags' long names, with `-` or `_`. Paths are relative to the file.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(
    untagged,
    expecting = "`limit` must be a whole number of bytes, such as 16000"
)]
pub enum ByteCount {
    Bytes(usize),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    pub strict: Option<bool>,
    pub allow: Vec<String>,
    pub provider: Option<String>,
    pub image: Option<String>,
    #[serde(alias = "cloud_init_version")]
    pub cloud_init_version: Option<String>,
    pub schema: Option<String>,
    pub policy: Option<String>,
    pub limit: Option<ByteCount>,
    pub baseline: Option<String>,
    #[serde(alias = "files_dir")]
    pub files_dir: Option<String>,
    pub format: Option<String>,
    /// serde would respell its numbers, so it only checks that this is a mapping.
    #[serde(rename = "vars")]
    _vars: HashMap<String, IgnoredAny>,
    #[serde(skip)]
    pub variables: Variables,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub overrides: Vec<Settings>,
    /// In an override, the globs of the files that it is for.
    pub files: Vec<String>,
}

impl Settings {
    pub fn parse(source: &Src) -> Result<Self, String> {
        let (mut settings, root) = parse_versioned::<Self>(source, 1)?;
        settings.read_variables(&root);
        if !settings.files.is_empty() {
            return Err(
                "`files` belongs in an entry of `overrides`; use `include` to narrow the search"
                    .into(),
            );
        }
        for (number, entry) in (1..).zip(&settings.overrides) {
            if entry.files.is_empty() {
                return Err(format!("override {number} needs `files`, a list of globs"));
            }
            let has_lists = !(entry.include.is_empty()
                && entry.exclude.is_empty()
                && entry.overrides.is_empty());
            if has_lists || entry.format.is_some() || entry.baseline.is_some() {
                return Err(format!(
                    "override {number} cannot have `include`, `exclude`, `overrides`, `format` or `baseline`; move it to the top"
                ));
            }
        }
        Ok(settings)
    }

    fn read_variables(&mut self, root: &Node) {
        let reader = YamlReader::of(root);
        self.variables = reader.variables(root.get("vars"));
        for (entry, node) in self.overrides.iter_mut().zip(root.items_at("overrides")) {
            entry.variables = reader.variables(node.get("vars"));
        }
    }

    /// The settings of `entry` win, and its `allow` and `vars` add.
    pub fn overridden_by(self, entry: &Self) -> Self {
        let entry = entry.clone();
        Self {
            strict: entry.strict.or(self.strict),
            allow: [self.allow, entry.allow].concat(),
            provider: entry.provider.or(self.provider),
            image: entry.image.or(self.image),
            cloud_init_version: entry.cloud_init_version.or(self.cloud_init_version),
            variables: self.variables.overridden_by(&entry.variables),
            schema: entry.schema.or(self.schema),
            policy: entry.policy.or(self.policy),
            limit: entry.limit.or(self.limit),
            files_dir: entry.files_dir.or(self.files_dir),
            ..self
        }
    }
}

/// Reads one of our own files. The bounded reader goes first, because serde_yaml has no limit on aliases.
pub fn parse_versioned<T: DeserializeOwned>(
    source: &Src,
    version: u32,
) -> Result<(T, Node), String> {
    let root = yaml::parse(source, Dialect::Go, &mut Budget::default())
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
    .map(|value| (value, root))
    .map_err(|error| without_the_value(&error.to_string()))
}

/// serde quotes text that stands where a list or a mapping is due, and that may be a secret.
fn without_the_value(error: &str) -> String {
    let parts = error
        .split_once("invalid type: string \"")
        .and_then(|(before, rest)| Some((before, rest.rsplit_once("\", expected ")?.1)));
    match parts {
        Some((before, due)) => format!("{before}this is text, expected {due}"),
        None => error.into(),
    }
}
