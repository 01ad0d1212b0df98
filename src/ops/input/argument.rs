//! How a request names a fragment: a file, a typed file, stdin, a folder, or text of its own.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::agent::cloud_config::mergers::{APPENDING, Mergers};
use crate::agent::header;
use crate::diagnostic::wording::{self, quote};
use crate::ops::placement::Placement;
use crate::source::{Files, is_stream};
use crate::syntax::codec::mime;

#[derive(Debug, Clone)]
pub enum Fragment {
    /// `FILE`, `FILE:TYPE`, `-` or a folder.
    Path(PathBuf),
    Given(Given),
    /// `--file`.
    FromDisk(Placement),
}

/// Content that comes from no file.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// What findings call it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub filename: Option<String>,
    pub content_type: Option<String>,
    pub merge_type: Option<String>,
}

impl Fragment {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Given(_) | Self::FromDisk(_) => None,
        }
    }
}

/// A MIME type, or `make-mime`'s short name for one.
pub fn content_type(name: &str) -> Result<String> {
    let is_full = name.contains('/');
    let full = if is_full {
        name.to_lowercase()
    } else {
        format!("text/{}", name.to_lowercase())
    };
    if header::is_handled(&full)
        || full == header::PLAIN
        || (is_full && mime::is_content_type(&full))
    {
        return Ok(full);
    }
    let short_names = header::handled_types().filter_map(|known| known.strip_prefix("text/"));
    let hint = match wording::nearest(name, short_names.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use a MIME type, or {}", wording::either(short_names)),
    };
    bail!("{} is not a content type; {hint}", quote(name))
}

/// Whether cloud-init can read it is for the checks to say; here it only has to be a header's value.
pub fn merge_type(text: &str) -> Result<String, String> {
    let is_one_line = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let is_empty = Mergers::parse(text).is_ok_and(|mergers| mergers.is_empty());
    if !is_one_line || is_empty {
        return Err(format!("write one line, such as `{APPENDING}`"));
    }
    Ok(text.trim().into())
}

/// A file whose own name has a colon wins over `FILE:TYPE`.
pub fn split_type<'a>(argument: &'a Path, files: &dyn Files) -> (&'a Path, Option<&'a str>) {
    let Some((file, name)) = argument.to_str().and_then(|text| text.rsplit_once(':')) else {
        return (argument, None);
    };
    let file = Path::new(file);
    if files.kind(argument).is_none() && (files.kind(file).is_some() || is_stream(file)) {
        (file, Some(name))
    } else {
        (argument, None)
    }
}
