//! Writes payloads and folders, whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::streams::{send, stdout_is_terminal};
use crate::ops::unpack::Folder;
use crate::source::is_stream;

const MOST_LINKS: usize = 40;

/// Writes a payload to stdout or, whole or not at all and for its owner only, to a file.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    write_as(path, bytes, &tempfile::Builder::new())
}

/// The same for a file that holds no secret, which others must be able to read.
pub fn write_shared(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    write_as(Some(path), bytes, &builder)
}

fn write_as(path: Option<&Path>, bytes: &[u8], builder: &tempfile::Builder) -> Result<()> {
    let Some(path) = path.filter(|path| !is_stream(path)) else {
        let is_safe = || {
            str::from_utf8(bytes)
                .is_ok_and(|text| !text.contains(|c: char| c.is_control() && !"\t\r\n".contains(c)))
        };
        if stdout_is_terminal() && !is_safe() {
            bail!(
                "the output is binary or holds control characters, and stdout is a terminal; use `-o FILE`, a pipe or `--base64`"
            );
        }
        return send(io::stdout().lock(), bytes);
    };
    let replace = || -> io::Result<()> {
        if path.is_dir() {
            return Err(io::Error::other("it is a folder; give the name of a file"));
        }
        match descriptor(path).as_deref() {
            Some("1") => {
                return io::stdout()
                    .write_all(bytes)
                    .and_then(|()| io::stdout().flush());
            }
            Some("2") => return io::stderr().write_all(bytes),
            Some(_) => return File::options().append(true).open(path)?.write_all(bytes),
            None => {}
        }
        // A device or a pipe cannot be replaced, only written to.
        if fs::metadata(path).is_ok_and(|facts| !facts.is_file()) {
            return File::options().write(true).open(path)?.write_all(bytes);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = builder
            .tempfile_in(parent_of(&target))
            .map_err(without_path)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    replace().with_context(|| format!("writing {}", path.display()))
}

/// The number of the open file that a path such as `/dev/stdout` stands for. Others may write to it after us.
fn descriptor(path: &Path) -> Option<String> {
    let links = std::iter::successors(Some(path.to_owned()), |link| {
        Some(parent_of(link).join(fs::read_link(link).ok()?))
    });
    let is_descriptor = |link: &PathBuf| {
        parent_of(link).canonicalize().is_ok_and(|folder| {
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
        })
    };
    Some(
        links
            .take(MOST_LINKS)
            .find(is_descriptor)?
            .file_name()?
            .to_str()?
            .to_owned(),
    )
}

fn parent_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The name of a temporary file would only distract from the cause.
fn without_path(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::NotFound => io::Error::other("its folder was not found; make it first"),
        kind => kind.into(),
    }
}

/// Writes everything into a hidden folder first, then moves it in. A move replaces a link; it never follows one.
pub fn write_folder(directory: &Path, folder: &Folder) -> Result<()> {
    let existed = directory.exists();
    let fill = || -> io::Result<()> {
        fs::create_dir_all(directory)?;
        let staging = tempfile::tempdir_in(directory).map_err(without_path)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true);
        for (index, (_, bytes)) in folder.iter().enumerate() {
            options
                .open(staging.path().join(index.to_string()))?
                .write_all(bytes)?;
        }
        let targets = folder
            .iter()
            .map(|(path, _)| make_way(directory, path))
            .collect::<io::Result<Vec<_>>>()?;
        targets.iter().enumerate().try_for_each(|(index, target)| {
            fs::rename(staging.path().join(index.to_string()), target)
        })
    };
    let outcome = fill();
    if outcome.is_err() && !existed {
        drop(fs::remove_dir_all(directory));
    }
    outcome.with_context(|| format!("writing {}", directory.display()))
}

/// Makes the folders on the way to `path`, and refuses to pass through a link.
fn make_way(directory: &Path, path: &str) -> io::Result<PathBuf> {
    let mut place = directory.to_owned();
    let mut segments = path.split('/').peekable();
    while let Some(segment) = segments.next() {
        place.push(segment);
        match (fs::symlink_metadata(&place), segments.peek().is_some()) {
            (Ok(facts), is_folder) if facts.is_dir() != is_folder => {
                return Err(io::Error::other(format!(
                    "{} is a link or otherwise in the way; remove it",
                    place.display()
                )));
            }
            (Err(_), true) => fs::create_dir(&place)?,
            _ => {}
        }
    }
    Ok(place)
}

pub fn refuse_unless_empty(directory: &Path) -> Result<()> {
    if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!(
            "{} is not empty; name another folder, or use `--force`",
            directory.display()
        );
    }
    Ok(())
}
