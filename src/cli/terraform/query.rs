//! The keys of a Terraform query, all of which hold strings.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::agent::header;
use crate::cli::io::LocalFiles;
use crate::diagnostic::wording::{self, quote};
use crate::discover::{self, Variables};
use crate::ops::input::{self, Fragment, Given};
use crate::ops::placement::Placement;
use crate::source::Source;
use crate::syntax::codec::base64;
use crate::syntax::doc::Node;

const INPUTS: [&str; 4] = ["files", "parts", "content", "content_base64"];
const PART_KEYS: [&str; 4] = ["content", "content_type", "filename", "merge_type"];

/// As a `part` block of `cloudinit_config`.
#[derive(Deserialize)]
struct QueryPart {
    content: String,
    content_type: Option<String>,
    filename: Option<String>,
    merge_type: Option<String>,
}

/// Remembers which keys were asked for, since any other is a mistake.
pub struct Query<'a> {
    object: &'a Node,
    asked: Vec<&'static str>,
}

impl<'a> Query<'a> {
    pub fn new(object: &'a Node) -> Result<Self> {
        if !object.is_map() {
            bail!("the query must be a JSON object");
        }
        Ok(Self {
            object,
            asked: Vec::new(),
        })
    }

    /// An empty string is how Terraform leaves a key out.
    pub fn text(&mut self, key: &'static str) -> Option<String> {
        self.asked.push(key);
        self.object.filled(key).map(Node::label)
    }

    pub fn path(&mut self, key: &'static str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    pub fn value<T, E: Display>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.text(key)
            .map(|text| parsed(key, &text, parse))
            .transpose()
    }

    pub fn choice<T: ValueEnum>(&mut self, key: &'static str) -> Result<Option<T>> {
        let names = || {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            wording::either(values.map(|value| value.get_name().to_owned()))
        };
        self.value(key, |text| {
            T::from_str(text, false).map_err(|_| format!("use {}", names()))
        })
    }

    pub fn switch(&mut self, key: &'static str) -> Result<Option<bool>> {
        match self.text(key).as_deref() {
            None => Ok(None),
            Some("true") => Ok(Some(true)),
            Some("false") => Ok(Some(false)),
            Some(_) => bail!("`{key}` must be true or false"),
        }
    }

    pub fn is_on(&mut self, key: &'static str) -> Result<bool> {
        Ok(self.switch(key)? == Some(true))
    }

    /// A JSON list, or values with commas between them.
    pub fn list<T, E: Display>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>> {
        let items: Vec<String> = match self.text(key) {
            Some(list) if list.starts_with('[') => json_list(key, &list, "strings")?,
            other => other.into_iter().collect(),
        };
        let values = items.iter().flat_map(|item| item.split(','));
        values.map(|text| parsed(key, text, &parse)).collect()
    }

    /// The inputs in the order `content`, `files`, `parts`, which is `ct_config`'s content and then its snippets.
    pub fn fragments(&mut self) -> Result<Vec<Fragment>> {
        let given = |name: &str, bytes| {
            Fragment::Given(Given {
                name: name.into(),
                bytes,
                ..Given::default()
            })
        };
        let mut fragments = Vec::new();
        if let Some(content) = self.text("content") {
            fragments.push(given("content", content.into_bytes()));
        }
        if let Some(encoded) = self.text("content_base64") {
            let bytes = base64::decode_pasted(encoded.as_bytes()).context(
                "`content_base64` is not base64; use `filebase64()` or `base64encode()`",
            )?;
            fragments.push(given("content_base64", bytes));
        }
        if let Some(list) = self.text("files") {
            let paths: Vec<PathBuf> = json_list("files", &list, "paths")?;
            if paths
                .iter()
                .any(|path| path.to_string_lossy().contains('\n'))
            {
                bail!(
                    "`files` takes the names of files; give a text itself as `content`, or in `parts`"
                );
            }
            fragments.extend(paths.into_iter().map(Fragment::Path));
        }
        if let Some(list) = self.text("parts") {
            let objects: Vec<serde_json::Map<String, serde_json::Value>> =
                json_list("parts", &list, "objects")?;
            let mut keys = objects.iter().flat_map(serde_json::Map::keys);
            if let Some(key) = keys.find(|key| !PART_KEYS.contains(&key.as_str())) {
                let hint = wording::suggestion(key, PART_KEYS.into_iter());
                bail!("`parts` has the unknown key {}; {hint}", quote(key));
            }
            let parts: Vec<QueryPart> = json_list(
                "parts",
                &list,
                "objects with a `content`, and text for each value",
            )?;
            for (number, part) in (1..).zip(parts) {
                // An empty part is how a module leaves one out on a condition.
                if !part.content.trim().is_empty() {
                    fragments.push(Fragment::Given(part.into_given(number)?));
                }
            }
        }
        Ok(fragments)
    }

    /// The arguments of `--file`, which may hold commas.
    pub fn placements(&mut self) -> Result<Vec<Placement>> {
        let Some(list) = self.text("file") else {
            return Ok(Vec::new());
        };
        let arguments: Vec<String> = json_list("file", &list, "strings such as `LOCAL:/GUEST`")?;
        arguments
            .iter()
            .map(|text| parsed("file", text, str::parse))
            .collect()
    }

    /// Those of `var_file`, and then of `vars`.
    pub fn variables(&mut self) -> Result<Variables> {
        let mut variables = Variables::default();
        if let Some(list) = self.text("var_file") {
            let paths: Vec<PathBuf> = json_list("var_file", &list, "paths")?;
            variables = input::read_variables(&paths, &LocalFiles)?;
        }
        let Some(object) = self.text("vars") else {
            return Ok(variables);
        };
        let given = discover::variables_in_json(&Source::input("", object));
        Ok(variables.overridden_by(&given.context("`vars` must be `jsonencode` of an object")?))
    }

    /// Call this once every key of the command has been asked for.
    pub fn finish(&self, command: &str, fragments: &[Fragment]) -> Result<()> {
        let mut keys = self.object.entries().iter().map(|entry| entry.name());
        if let Some(key) = keys.find(|key| !self.asked.contains(key)) {
            let hint = wording::suggestion(key, self.asked.iter().copied());
            bail!("unknown query key {} for `{command}`; {hint}", quote(key));
        }
        if fragments.is_empty() {
            bail!(
                "the query has no input; set {}",
                wording::either_quoted(INPUTS)
            );
        }
        Ok(())
    }
}

/// serde's own message would repeat the value, and Terraform prints our errors into its log.
fn json_list<T: DeserializeOwned>(key: &str, text: &str, items: &str) -> Result<Vec<T>> {
    serde_json::from_str(text).map_err(|error| {
        let column = error.column();
        anyhow!("`{key}` must be `jsonencode` of a list of {items}, and is something else at column {column}")
    })
}

fn parsed<T, E: Display>(key: &str, text: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<T> {
    parse(text).map_err(|cause| anyhow!("`{key}` cannot be {}: {cause}", quote(text)))
}

impl QueryPart {
    fn into_given(self, number: usize) -> Result<Given> {
        let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
        let filename = filled(self.filename);
        let name = filename.clone().unwrap_or_else(|| format!("part {number}"));
        let mut given = Given {
            name,
            bytes: self.content.into_bytes(),
            filename,
            ..Given::default()
        };
        if let Some(text) = filled(self.content_type) {
            let without_parameters = text.split(';').next().unwrap_or_default().trim();
            let declared = input::content_type(without_parameters).context(given.name.clone())?;
            given.content_type = (declared != header::PLAIN).then_some(declared);
        }
        if let Some(text) = filled(self.merge_type) {
            let value = input::merge_type(&text)
                .map_err(|cause| anyhow!("{}: `merge_type`: {cause}", given.name))?;
            given.merge_type = Some(value);
        }
        Ok(given)
    }
}
