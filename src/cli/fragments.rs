//! Reads `pack`'s arguments: files, typed files, stdin and folders.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::{inputs, io, refusal};
use crate::codec::mime;
use crate::format::header;
use crate::limits::{DECODED_BYTES, Limit, PARTS};
use crate::manifest::{self, Compression, Manifest};
use crate::payload::{Carrier, Kind, Layer, Part};
use crate::source::Src;
use crate::wording::{self, quote};

#[derive(Default)]
pub struct Fragments {
    pub layers: Vec<Layer>,
    /// How a lone folder's manifest says that its payload was framed.
    pub mime: bool,
    pub compression: Option<Compression>,
    pub base64: bool,
    /// The file that the payload will be written to.
    output: Option<PathBuf>,
    files_dir: Option<PathBuf>,
    kind: Option<Kind>,
    decoded_bytes: usize,
    parts: usize,
}

/// What is said about a fragment, beyond its bytes.
pub struct Label {
    pub filename: Option<String>,
    pub declared: Option<String>,
    pub headers: Vec<(String, String)>,
    pub carrier: Carrier,
}

/// A MIME type, or `make-mime`'s short name for one.
pub fn content_type(name: &str) -> Result<String> {
    let full = if name.contains('/') {
        name.to_lowercase()
    } else {
        format!("text/{}", name.to_lowercase())
    };
    if header::is_handled(&full)
        || full == header::PLAIN
        || (name.contains('/') && mime::is_content_type(&full))
    {
        return Ok(full);
    }
    let short = header::handled_types().filter_map(|known| known.strip_prefix("text/"));
    let hint = wording::nearest(name, short.clone()).map_or_else(
        || format!("use a MIME type, or {}", wording::either(short)),
        |near| format!("did you mean `{near}`?"),
    );
    bail!("{} is not a content type; {hint}", quote(name))
}

/// A file whose own name has a colon wins over `FILE:TYPE`.
pub fn split_type(argument: &Path) -> (&Path, Option<&str>) {
    let split = argument
        .to_str()
        .filter(|_| !argument.exists())
        .and_then(|text| text.rsplit_once(':'));
    match split.map(|(file, name)| (Path::new(file), name)) {
        Some((file, name)) if file.exists() || io::is_stdin(file) => (file, Some(name)),
        _ => (argument, None),
    }
}

fn is_backup(file: &Path) -> bool {
    ["~", "#", ".bak", ".orig", ".save"]
        .iter()
        .any(|ending| file.to_string_lossy().ends_with(ending))
}

impl Fragments {
    pub fn new(files_dir: Option<&Path>, kind: Option<Kind>) -> Self {
        Self {
            files_dir: files_dir.map(Path::to_owned),
            kind,
            ..Self::default()
        }
    }

    /// Keeps the payload of an earlier run from being packed into the next one.
    pub fn written_to(self, output: Option<&Path>) -> Self {
        Self {
            output: output.map(Path::to_owned),
            ..self
        }
    }

    pub fn add_arguments(&mut self, arguments: &[PathBuf]) -> Result<()> {
        io::refuse_second_stdin(arguments.iter().map(|argument| split_type(argument).0))?;
        for (path, declared) in arguments.iter().map(|argument| split_type(argument)) {
            let declared = declared.map(content_type).transpose()?;
            if path.join(manifest::FILE_NAME).is_file() {
                self.add_manifest(path, arguments.len() == 1)?;
                continue;
            }
            let mut files = if path.is_dir() {
                io::visible_files(path)?
            } else {
                vec![path.to_owned()]
            };
            if path.is_dir() {
                for file in files.extract_if(.., |file| io::replaces(self.output.as_deref(), file))
                {
                    io::note(&format!(
                        "{} is the output, so it is not packed",
                        file.display()
                    ));
                }
                for file in files.iter().filter(|file| is_backup(file)) {
                    io::note(&format!(
                        "{} looks like a backup and is packed too; remove it if so",
                        file.display()
                    ));
                }
            } else if arguments.len() > 1 {
                io::refuse_to_replace(self.output.as_deref(), path)?;
            }
            if files.is_empty() {
                return Err(refusal(format!("{} has no files to pack", path.display())));
            }
            for file in &files {
                // A pipe's name, as from `<(…)`, would differ from run to run.
                let name = file
                    .file_name()
                    .filter(|_| file.is_file() && !file.starts_with("/dev"))
                    .map(|name| name.to_string_lossy().into_owned());
                self.add(
                    &io::read(file)?,
                    Some(file),
                    Label {
                        filename: name,
                        declared: declared.clone(),
                        headers: Vec::new(),
                        carrier: Carrier::Argument,
                    },
                )?;
            }
        }
        Ok(())
    }

    fn add_manifest(&mut self, folder: &Path, is_alone: bool) -> Result<()> {
        let path = folder.join(manifest::FILE_NAME);
        let manifest = Manifest::parse(io::read_text(&path)?.bytes())
            .map_err(|cause| refusal(format!("{}: {cause}", path.display())))?;
        if manifest.parts.is_empty() {
            return Err(refusal(format!("{} lists no parts", path.display())));
        }
        for entry in &manifest.parts {
            io::Confined(folder.to_owned())
                .locate(&entry.file)
                .map_err(|cause| {
                    anyhow!(
                        "{}: cannot read {}: {cause}",
                        path.display(),
                        quote(&entry.file)
                    )
                })?;
            let (file, headers) = (
                folder.join(&entry.file),
                entry.header_lines().map_err(refusal)?,
            );
            io::refuse_to_replace(self.output.as_deref(), &file)?;
            let carrier = Carrier::Manifest {
                verbatim: entry.verbatim,
            };
            self.add(
                &io::read(&file)?,
                Some(&file),
                Label {
                    filename: entry.filename.clone(),
                    declared: entry.content_type.clone(),
                    headers,
                    carrier,
                },
            )?;
        }
        if is_alone {
            (self.mime, self.compression, self.base64) =
                (manifest.mime, manifest.compression, manifest.base64);
        }
        Ok(())
    }

    /// Without a type, headers or a manifest, the fragment may be a whole payload.
    pub fn add(&mut self, source: &Src, path: Option<&Path>, label: Label) -> Result<()> {
        let Label {
            filename,
            declared,
            headers,
            carrier,
        } = label;
        let is_one_part = declared.is_some() || !headers.is_empty() || carrier != Carrier::Argument;
        let span = source.first_line();
        let headers = headers
            .into_iter()
            .map(|(name, value)| (name, value, span.clone()))
            .collect();
        let part = is_one_part.then(|| Part {
            carrier,
            declared,
            filename: filename.clone(),
            headers,
            span,
        });
        let layer = Layer {
            name: filename,
            ..inputs::parse(source, path, self.files_dir.as_deref(), self.kind, part)
        };
        // The fragments become one payload, so its limits hold for their sum.
        let all = layer.all();
        self.decoded_bytes += all
            .iter()
            .filter(|layer| layer.children.is_empty())
            .map(|layer| layer.raw.len())
            .sum::<usize>();
        self.parts += layer.parts().len();
        for (is_over, limit) in [
            (self.decoded_bytes > DECODED_BYTES, Limit::Decoded),
            (self.parts > PARTS, Limit::Parts),
        ] {
            if is_over {
                return Err(refusal(format!(
                    "{}: {}; {}",
                    source.file(),
                    limit.message(),
                    limit.help()
                )));
            }
        }
        self.layers.push(layer);
        Ok(())
    }
}
