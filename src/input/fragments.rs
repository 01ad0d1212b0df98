//! The fragments of one payload: files, typed files, stdin, folders, and text given in the request.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::confined::Confined;
use super::read::{Parsing, read_text, refuse_second_stdin, refuse_to_replace, replaces};
use crate::codec::mime;
use crate::finding::{Messages, refusal};
use crate::format::cloud_config::mergers::{APPENDING, Mergers};
use crate::format::header;
use crate::limits::{DECODED_BYTES, Limit, PARTS, VALUES};
use crate::manifest::{self, Compression, Manifest};
use crate::payload::{Carrier, Header, Layer, Part};
use crate::source::{FileKind, Files, Source, Src, is_stream};
use crate::wording::{self, quote};

const BACKUP_ENDINGS: [&str; 5] = ["~", "#", ".bak", ".orig", ".save"];

#[derive(Debug, Clone)]
pub enum Fragment {
    /// `FILE`, `FILE:TYPE`, `-` or a folder.
    Path(PathBuf),
    Given(Given),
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

/// How a lone folder's manifest says that its payload was framed.
#[derive(Default)]
pub struct Framing {
    pub mime: bool,
    pub compression: Option<Compression>,
    pub base64: bool,
}

#[derive(Default)]
pub struct Fragments {
    pub layers: Vec<Layer>,
    pub framing: Framing,
}

impl Fragments {
    /// `output` is the file that the payload will be written to, which must not be packed into the next one.
    pub fn read(
        fragments: &[Fragment],
        parsing: &Parsing,
        output: Option<&Path>,
        messages: &mut Messages,
    ) -> Result<Self> {
        let arguments: Vec<&Path> = fragments.iter().filter_map(Fragment::path).collect();
        refuse_second_stdin(
            arguments
                .iter()
                .map(|argument| split_type(argument, parsing.files).0),
        )?;
        let mut gathering = Gathering {
            parsing,
            output,
            messages,
            has_one_argument: arguments.len() == 1,
            gathered: Self::default(),
            decoded_bytes: 0,
            parts: 0,
            values: 0,
        };
        for fragment in fragments {
            match fragment {
                Fragment::Path(argument) => gathering.add_argument(argument)?,
                Fragment::Given(given) => gathering.add_given(given)?,
            }
        }
        Ok(gathering.gathered)
    }
}

impl Fragment {
    fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Given(_) => None,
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

/// What is said about a fragment, beyond its bytes.
struct Description {
    filename: Option<String>,
    declared: Option<String>,
    headers: Vec<(String, String)>,
    carrier: Carrier,
}

impl Description {
    /// Without a type, headers or a manifest, the fragment may be a whole payload, and is no part.
    fn into_part(self, source: &Src) -> Option<Part> {
        let Self {
            filename,
            declared,
            headers,
            carrier,
        } = self;
        if declared.is_none() && headers.is_empty() && carrier == Carrier::Argument {
            return None;
        }
        let span = source.first_line();
        let headers = headers.into_iter().map(|(name, value)| Header {
            name,
            value,
            span: span.clone(),
        });
        Some(Part {
            carrier,
            declared,
            filename,
            headers: headers.collect(),
            span,
        })
    }
}

struct Gathering<'a> {
    parsing: &'a Parsing<'a>,
    output: Option<&'a Path>,
    messages: &'a mut Messages,
    has_one_argument: bool,
    gathered: Fragments,
    decoded_bytes: usize,
    parts: usize,
    values: usize,
}

impl Gathering<'_> {
    fn add_given(&mut self, given: &Given) -> Result<()> {
        let merge_type = given
            .merge_type
            .clone()
            .map(|value| ("Merge-Type".to_owned(), value));
        let description = Description {
            filename: given.filename.clone(),
            declared: given.content_type.clone(),
            headers: merge_type.into_iter().collect(),
            carrier: Carrier::Argument,
        };
        self.add(
            &Source::input(&given.name, given.bytes.clone()),
            None,
            description,
        )
    }

    fn add_argument(&mut self, argument: &Path) -> Result<()> {
        let files = self.parsing.files;
        let (path, declared) = split_type(argument, files);
        let declared = declared.map(content_type).transpose()?;
        if files.is_file(&path.join(manifest::FILE_NAME)) {
            return self.add_manifest(path);
        }
        if files.is_folder(path) {
            for file in self.files_to_pack(path)? {
                self.add_file(&file, declared.clone())?;
            }
            return Ok(());
        }
        if !self.has_one_argument {
            refuse_to_replace(self.output, path, files)?;
        }
        self.add_file(path, declared)
    }

    /// A folder's visible files, in the byte order of their names.
    fn files_to_pack(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let files = self.parsing.files;
        let mut chosen = Vec::new();
        for path in files
            .list(folder)
            .with_context(|| format!("reading {}", folder.display()))?
        {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.')
                || matches!(
                    files.kind(&path),
                    Some(FileKind::Folder | FileKind::Special)
                )
            {
                continue;
            }
            if replaces(self.output, &path, files) {
                // No earlier run can have left Butane here.
                if name.ends_with(".bu") {
                    refuse_to_replace(self.output, &path, files)?;
                }
                self.messages.notes.push(format!(
                    "{} is the output, so it is not packed",
                    path.display()
                ));
                continue;
            }
            if BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                self.messages.notes.push(format!(
                    "{} looks like a backup and is packed too; remove it if so",
                    path.display()
                ));
            }
            chosen.push(path);
        }
        if chosen.is_empty() {
            return Err(refusal(format!(
                "{} has no files to pack",
                folder.display()
            )));
        }
        Ok(chosen)
    }

    fn add_file(&mut self, file: &Path, declared: Option<String>) -> Result<()> {
        // A pipe's name, as from `<(…)`, would differ from run to run.
        let has_own_name = self.parsing.files.is_file(file) && !file.starts_with("/dev");
        let filename = match file.file_name() {
            Some(name) if has_own_name => Some(name.to_string_lossy().into_owned()),
            _ => None,
        };
        let description = Description {
            filename,
            declared,
            headers: Vec::new(),
            carrier: Carrier::Argument,
        };
        self.add(&self.parsing.read(file)?, Some(file), description)
    }

    fn add_manifest(&mut self, folder: &Path) -> Result<()> {
        let files = self.parsing.files;
        let path = folder.join(manifest::FILE_NAME);
        let manifest = Manifest::parse(read_text(&path, files)?.bytes())
            .map_err(|cause| refusal(format!("{}: {cause}", path.display())))?;
        if manifest.parts.is_empty() {
            return Err(refusal(format!("{} lists no parts", path.display())));
        }
        for entry in &manifest.parts {
            if let Err(cause) = Confined::new(folder, files).locate_file(&entry.file) {
                return Err(anyhow!(
                    "{}: cannot read {}: {cause}",
                    path.display(),
                    quote(&entry.file)
                ));
            }
            let file = folder.join(&entry.file);
            refuse_to_replace(self.output, &file, files)?;
            let description = Description {
                filename: entry.filename.clone(),
                declared: entry.content_type.clone(),
                headers: entry.header_lines().map_err(refusal)?,
                carrier: Carrier::Manifest {
                    verbatim: entry.verbatim,
                },
            };
            self.add(&self.parsing.read(&file)?, Some(&file), description)?;
        }
        if self.has_one_argument {
            self.gathered.framing = Framing {
                mime: manifest.mime,
                compression: manifest.compression,
                base64: manifest.base64,
            };
        }
        Ok(())
    }

    fn add(&mut self, source: &Src, path: Option<&Path>, description: Description) -> Result<()> {
        let name = description.filename.clone();
        let layer = self
            .parsing
            .parse(source, path, description.into_part(source))
            .named(name);
        if let Err(limit) = self.count(&layer) {
            return Err(refusal(format!(
                "{}: {}; {}",
                source.file(),
                limit.message(),
                limit.help()
            )));
        }
        self.gathered.layers.push(layer);
        Ok(())
    }

    /// The fragments become one payload, so its limits hold for their sum.
    fn count(&mut self, fragment: &Layer) -> Result<(), Limit> {
        let leaves = fragment
            .all()
            .into_iter()
            .filter(|layer| layer.children().is_empty());
        self.decoded_bytes += leaves.map(|layer| layer.raw().len()).sum::<usize>();
        self.parts += fragment.parts().len();
        if self.decoded_bytes > DECODED_BYTES {
            return Err(Limit::Decoded);
        }
        let documents = fragment.all().into_iter().filter_map(Layer::document);
        self.values += documents.map(|root| root.size()).sum::<usize>();
        if self.values > VALUES && !self.gathered.layers.is_empty() {
            return Err(Limit::Values);
        }
        if self.parts > PARTS {
            return Err(Limit::Parts);
        }
        Ok(())
    }
}
