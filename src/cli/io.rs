//! All access to files and the standard streams.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ColorChoice;

use crate::codec::text;
use crate::format::butane::{LocalFiles, TreeEntry, TreeNode};
use crate::limits::{INPUT_BYTES, Limit, NESTING};
use crate::render;
use crate::render::{Finding, human};
use crate::source::{Source, Src};
use crate::unpack::Folder;
use crate::wording::printable;

pub const STDIN_NAME: &str = "<stdin>";

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn refuse_second_stdin<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let uses = paths.into_iter().filter(|path| is_stdin(path)).count();
    anyhow::ensure!(uses <= 1, "stdin can be read only once; give `-` one time");
    Ok(())
}

pub fn stdin_is_terminal() -> bool {
    io::stdin().is_terminal()
}

pub fn stdout_is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Reads one byte past the limit at most, which is enough for the parser to refuse it.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let most = INPUT_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    if is_stdin(path) {
        io::stdin().lock().take(most).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        bytes.reserve_exact(
            file.metadata()
                .map_or(0, |facts| facts.len().min(most) as usize + 1),
        );
        file.take(most).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Src> {
    let name = if is_stdin(path) {
        STDIN_NAME.into()
    } else {
        path.to_string_lossy()
    };
    let bytes = read_bounded(path).map_err(|error| match path.is_dir() {
        true => io::Error::other(
            "it is a folder; name a file, or make one payload of it with `userdata pack`",
        ),
        false => error,
    });
    Ok(Source::input(
        &*name,
        bytes.with_context(|| format!("reading {name}"))?,
    ))
}

/// For files that are not payloads: settings, schemas, plans and queries.
pub fn read_text(path: &Path) -> Result<Src> {
    let source = read(path)?;
    if source.len() > INPUT_BYTES {
        return Err(super::refusal(format!(
            "{}: {}",
            source.file(),
            Limit::Input.message()
        )));
    }
    Ok(text::to_plain_utf8(source.bytes())
        .and_then(|(_, plain)| plain)
        .map_or(source.clone(), |plain| Source::input(source.file(), plain)))
}

/// A directory's visible files, in the byte order of their names.
pub fn visible_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files =
        sorted_entries(directory).with_context(|| format!("reading {}", directory.display()))?;
    files.retain(|path| {
        !path.is_dir()
            && !path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    Ok(files)
}

fn sorted_entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(directory)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The files below a directory that git would not ignore, in a stable order.
pub fn walk(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(directory)
        .require_git(false)
        .git_global(false)
        .build()
    {
        let entry = entry.with_context(|| format!("reading {}", directory.display()))?;
        if entry
            .file_type()
            .is_some_and(|kind| kind.is_file() || (kind.is_symlink() && entry.path().is_file()))
        {
            files.push(
                entry
                    .path()
                    .strip_prefix(".")
                    .unwrap_or(entry.path())
                    .to_owned(),
            );
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

/// A directory that reads never leave, not even through a link.
pub struct Confined(pub PathBuf);

impl Confined {
    pub fn locate(&self, path: &str) -> Result<PathBuf, String> {
        let root = if self.0.as_os_str().is_empty() {
            Path::new(".")
        } else {
            &self.0
        };
        let root = root
            .canonicalize()
            .map_err(|error| format!("{}: {error}", root.display()))?;
        let found = root
            .join(path)
            .canonicalize()
            .map_err(|error| error.to_string())?;
        if found.starts_with(&root) {
            Ok(found)
        } else {
            Err(format!("it leads outside {}", self.0.join(".").display()))
        }
    }
}

impl LocalFiles for Confined {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let found = Some(self.locate(path)?)
            .filter(|found| found.is_file())
            .ok_or("it is not a regular file")?;
        let bytes = read_bounded(&found).map_err(|error| error.to_string())?;
        if bytes.len() > INPUT_BYTES {
            Err(Limit::Input.message().into())
        } else {
            Ok(bytes)
        }
    }

    fn tree(&self, path: &str) -> Result<Vec<TreeEntry>, String> {
        let root = Some(self.locate(path)?)
            .filter(|found| found.is_dir())
            .ok_or("it is not a directory")?;
        let mut entries = Vec::new();
        add_tree(&root, String::new(), &mut entries).map_err(|error| error.to_string())?;
        Ok(entries)
    }
}

fn add_tree(place: &Path, path: String, entries: &mut Vec<TreeEntry>) -> io::Result<()> {
    let refuse = |cause: &str| {
        io::Error::other(format!(
            "{} {cause}",
            place.file_name().unwrap_or_default().display()
        ))
    };
    let facts = fs::symlink_metadata(place)?;
    #[cfg(unix)]
    let is_executable = std::os::unix::fs::PermissionsExt::mode(&facts.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    let is_executable = false;
    let node = match facts.file_type() {
        kind if kind.is_dir() && path.matches('/').count() < NESTING => TreeNode::Directory,
        kind if kind.is_file() => TreeNode::File { is_executable },
        kind if kind.is_symlink() => TreeNode::Link {
            target: fs::read_link(place)?
                .to_str()
                .ok_or_else(|| refuse("links to a name that is not UTF-8"))?
                .into(),
        },
        _ => {
            return Err(refuse(
                "is not a file, a link or a directory of ordinary depth",
            ));
        }
    };
    entries.push(TreeEntry {
        path: path.clone(),
        node,
    });
    for child in if facts.is_dir() {
        sorted_entries(place)?
    } else {
        Vec::new()
    } {
        let name = child
            .file_name()
            .and_then(|name| name.to_str())
            .ok_or_else(|| refuse("holds a name that is not UTF-8"))?;
        add_tree(
            &child,
            if path.is_empty() {
                name.into()
            } else {
                format!("{path}/{name}")
            },
            entries,
        )?;
    }
    Ok(())
}

pub fn set_colour(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("writing the output")
        }
        _ => Ok(()),
    }
}

/// Prints a report, with colour only where it is wanted.
pub fn print(report: &str) -> Result<()> {
    // JSON leaves these control characters as they are, and a terminal would obey them.
    let is_c1 = |character: char| ('\u{80}'..='\u{9f}').contains(&character);
    if !report.is_ascii() && report.contains(is_c1) {
        return print(
            &report
                .chars()
                .map(|c| {
                    if is_c1(c) {
                        format!("\\u{:04x}", u32::from(c))
                    } else {
                        c.into()
                    }
                })
                .collect::<String>(),
        );
    }
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never if report.contains('\x1b') => send(
            io::stdout().lock(),
            render::without_colour(report).as_bytes(),
        ),
        anstream::ColorChoice::Never => send(io::stdout().lock(), report.as_bytes()),
        _ => send(anstream::stdout().lock(), report.as_bytes()),
    }
}

/// A message that cannot be shown changes nothing.
pub fn tell(message: &str) {
    drop(send(anstream::stderr().lock(), message.as_bytes()));
}

pub fn note(message: &str) {
    tell(&format!("note: {}\n", printable(message)));
}

pub fn tell_error(error: &anyhow::Error) {
    tell(&format!("error: {}\n", printable(&format!("{error:#}"))));
}

pub fn tell_findings(findings: &[Finding]) {
    if !findings.is_empty() {
        tell(&human::list(findings.iter()));
    }
}

/// Whether writing to `output` would replace the file `input`.
pub fn replaces(output: Option<&Path>, input: &Path) -> bool {
    let resolved = |path: &Path| {
        path.canonicalize()
            .ok()
            .filter(|_| !is_stdin(path) && path.is_file())
    };
    output
        .and_then(resolved)
        .is_some_and(|output| resolved(input) == Some(output))
}

/// For an input that the output does not stand in for.
pub fn refuse_to_replace(output: Option<&Path>, input: &Path) -> Result<()> {
    anyhow::ensure!(
        !replaces(output, input),
        "{} is both an input and the output; give `-o` another name",
        input.display()
    );
    Ok(())
}

/// Writes a payload to stdout or, whole or not at all and for its owner only, to a file.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let Some(path) = path.filter(|path| !is_stdin(path)) else {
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
            return Err(io::Error::other(
                "it is a folder; give `-o` the name of a file",
            ));
        }
        // A device or a pipe cannot be replaced, only written to.
        if fs::metadata(path).is_ok_and(|facts| !facts.is_file()) {
            return File::options().write(true).open(path)?.write_all(bytes);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = tempfile::NamedTempFile::new_in(parent_of(&target)).map_err(without_path)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    replace().with_context(|| format!("writing {}", path.display()))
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
pub fn write_folder(directory: &Path, folder: &Folder, force: bool) -> Result<()> {
    let existed = directory.exists();
    if !force && fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!(
            "{} is not empty; name another folder, or use `--force`",
            directory.display()
        );
    }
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
