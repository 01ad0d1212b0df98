//! A baseline: the findings that a team has recorded, so that only new ones fail.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::ops::finding::Finding;
use crate::source::limits::INPUT_BYTES;
use crate::source::{Files, Folder, Repositories};
use crate::syntax::codec::text;

const VERSION: u64 = 1;
/// What every baseline starts with, less its white space.
const OPENING: &[u8] = br#"{"version":1,"findings":["#;

pub struct Baseline {
    pub path: PathBuf,
    folder: Folder,
    pub entries: BTreeMap<Key, Recorded>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub file: String,
    rule: String,
    /// See `Finding::identity`.
    id: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recorded {
    pub count: usize,
    /// See `Finding::through`. A run that leaves that file out cannot tell whether the finding is mended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    #[serde(flatten)]
    recorded: Recorded,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
struct Stored {
    findings: Vec<Entry>,
}

/// As one that is cut short does, or one with a merge's conflicts in it.
pub fn starts_like_one(bytes: &[u8]) -> bool {
    let start = bytes.iter().filter(|byte| byte.is_ascii_graphic());
    let has_opening = bytes.contains(&b'{') && start.zip(OPENING).all(|(found, due)| found == due);
    has_opening || bytes.trim_ascii().is_empty()
}

impl Baseline {
    pub fn empty(path: &Path, files: &dyn Files) -> Result<Self> {
        let folder = Repositories::new(files).folder_of(path).cloned();
        Ok(Self {
            path: path.to_owned(),
            folder: folder.with_context(|| {
                format!(
                    "{}: its folder was not found; make it first",
                    path.display()
                )
            })?,
            entries: BTreeMap::new(),
        })
    }

    pub fn parse(json: &[u8], path: &Path, files: &dyn Files) -> Result<Self> {
        let name = path.display();
        ensure!(
            !text::contains(json, "\n<<<<<<< ") && !json.starts_with(b"<<<<<<< "),
            "{name} has a merge conflict in it; make it again with `validate --write-baseline`"
        );
        let damaged = |cause| {
            anyhow!(
                "{name} is not a whole baseline: {cause}; restore it, or make one with `validate --write-baseline`"
            )
        };
        let Versioned { version } = serde_json::from_slice(json).map_err(damaged)?;
        ensure!(
            version == VERSION,
            "{name} has format version {version}, and this release reads version {VERSION}; upgrade userdata"
        );
        let Stored { findings } = serde_json::from_slice(json).map_err(damaged)?;
        let mut baseline = Self::empty(path, files)?;
        // A merge of two branches may leave an entry twice.
        for Entry { key, recorded } in findings {
            baseline.keep(key, recorded);
        }
        Ok(baseline)
    }

    /// Of two entries for one finding, that with the higher count stands.
    pub fn keep(&mut self, key: Key, recorded: Recorded) {
        let known = self.entries.entry(key).or_default();
        if recorded.count > known.count {
            *known = recorded;
        }
    }

    pub fn total(&self) -> usize {
        let counts = self.entries.values().map(|recorded| recorded.count);
        counts.fold(0, usize::saturating_add)
    }

    pub fn key(&self, finding: &Finding, repositories: &mut Repositories) -> Key {
        Key {
            file: self.name(&finding.place.file, repositories),
            rule: finding.rule.into(),
            id: finding.identity(),
        }
    }

    pub fn name(&self, file: &str, repositories: &mut Repositories) -> String {
        repositories.name(file, |folder| Some(self.start_for(folder)))
    }

    /// Files are named from the baseline's own folder. One that is kept outside any repository serves every checkout.
    pub fn start_for(&self, folder: &Folder) -> PathBuf {
        match (&self.folder.top, &folder.top) {
            (None, Some(top)) => top.clone(),
            _ => self.folder.path.clone(),
        }
    }

    /// An entry on each line, in order, so that git merges and shows changes well.
    pub fn to_json(&self) -> Result<String> {
        let line = |(key, recorded): (&Key, &Recorded)| {
            let entry = Entry {
                key: key.clone(),
                recorded: recorded.clone(),
            };
            serde_json::to_string(&entry).map(|entry| format!("\n    {entry}"))
        };
        let lines = self
            .entries
            .iter()
            .map(line)
            .collect::<Result<Vec<_>, _>>()?;
        let json = format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            lines.join(",")
        );
        ensure!(
            json.len() <= INPUT_BYTES,
            "{} would be over the limit of 32 MiB; give each part of the repository a baseline of its own",
            self.path.display()
        );
        Ok(json)
    }
}
