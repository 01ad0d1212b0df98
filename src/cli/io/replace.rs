//! Replaces a file of the author's, whole or not at all.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::ops::fix::Change;

/// The file keeps its mode, its owner and its links, or is left as it is.
pub fn replace(change: &Change) -> Result<()> {
    let path = &change.path;
    let attempt = || -> io::Result<()> {
        let facts = fs::metadata(path)?;
        if facts.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(&change.after)?;
        keep_identity(file.as_file(), &facts)?;
        file.as_file().set_permissions(facts.permissions())?;
        file.as_file().sync_all()?;
        if fs::read(path)? != change.before {
            return Err(io::Error::other(
                "it changed while it was being checked; run the command again",
            ));
        }
        file.persist(path)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    attempt().with_context(|| format!("{} was left as it is", change.name))
}

#[cfg(unix)]
fn keep_identity(file: &fs::File, facts: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    if facts.nlink() > 1 {
        return Err(io::Error::other(
            "it has other hard links, which a new file would lose; apply `--diff` to it yourself",
        ));
    }
    fchown(file, Some(facts.uid()), Some(facts.gid()))
}

#[cfg(not(unix))]
fn keep_identity(_: &fs::File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
