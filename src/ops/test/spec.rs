//! Reads a goss file, with those that it takes in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;

use crate::ops::input::{Globs, read_text};
use crate::source::limits::Budget;
use crate::source::{Files, Span};
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::goss::{Resource, Spec};

const MOST_FILES: usize = 1000;

fn refuse(span: &Span, cause: &str) -> anyhow::Error {
    anyhow!("{}:{}: {cause}", span.source.file(), span.position().0)
}

/// Of two resources with one name, the later one counts.
pub fn read(path: &Path, files: &dyn Files) -> Result<Vec<Resource>> {
    let (mut resources, mut budget) = (IndexMap::new(), Budget::default());
    let (mut waiting, mut seen) = (vec![path.to_owned()], HashSet::new());
    while let Some(path) = waiting.pop() {
        if !seen.insert(files.resolve(&path).unwrap_or(path.clone())) {
            continue;
        }
        ensure!(
            seen.len() <= MOST_FILES,
            "the spec takes in more than the limit of 1,000 files"
        );
        let source = read_text(&path, files)?;
        if let Some(at) = memchr::memmem::find(source.bytes(), b"{{") {
            bail!(refuse(
                &source.span(at..at),
                "this is a Go template; give the output of `goss render` instead"
            ));
        }
        let document = yaml::parse(&source, Dialect::Go, &mut budget);
        let root = document
            .map_err(|fault| {
                refuse(
                    &source.span(fault.range),
                    &format!("{}; {}", fault.message, fault.help),
                )
            })?
            .root;
        let spec = Spec::read(&root).map_err(|(span, cause)| refuse(&span, &cause))?;
        for (pattern, span) in spec.includes.iter().rev() {
            let found = included(&path.with_file_name(pattern), files)
                .map_err(|cause| refuse(span, &cause))?;
            waiting.extend(found.into_iter().rev());
        }
        resources.extend(
            spec.resources
                .into_iter()
                .map(|resource| ((resource.kind, resource.id.clone()), resource)),
        );
    }
    Ok(resources.into_values().collect())
}

/// A pattern may stand in the file's own name.
fn included(pattern: &Path, files: &dyn Files) -> Result<Vec<PathBuf>, String> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    if !name.contains(['*', '?', '[']) {
        return Ok(vec![pattern.to_owned()]);
    }
    let (globs, folder) = (
        Globs::new(&[name.into_owned()])?,
        Path::new(".").join(pattern).with_file_name(""),
    );
    let mut found = files
        .list(&folder)
        .map_err(|error| format!("reading {}: {error}", folder.display()))?;
    found.retain(|path| globs.matches(Path::new(path.file_name().unwrap_or_default())));
    if found.is_empty() {
        Err("no file matches this".into())
    } else {
        Ok(found)
    }
}
