//! Reading one file, and parsing it as a payload.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::confined::Confined;
use crate::discover::{self, Variables};
use crate::ops::finding::refusal;
use crate::payload::{self, Kind, Layer, PartHeaders, Templates};
use crate::source::limits::{INPUT_BYTES, Limit, VALUES};
use crate::source::{Files, Source, Src, is_stream};
use crate::syntax::doc::{Node, json};
use crate::syntax::template::Instance;

const STDIN_NAME: &str = "<stdin>";

/// Reads one byte past the limit at most, which is enough for the parser to refuse it.
pub fn read(path: &Path, files: &dyn Files) -> Result<Src> {
    let name = if is_stream(path) {
        STDIN_NAME.into()
    } else {
        path.to_string_lossy()
    };
    // Such a name would be repeated, with whatever secrets it holds.
    ensure!(
        !name.contains('\n') || files.kind(path).is_some(),
        "a text of several lines was given where the name of a file is due"
    );
    let bytes = files.read(path, INPUT_BYTES + 1).map_err(|error| {
        if files.is_folder(path) {
            anyhow!("it is a folder; name a file, or make one payload of it with `userdata pack`")
        } else {
            error.into()
        }
    });
    Ok(Source::input(
        &*name,
        bytes.with_context(|| format!("reading {name}"))?,
    ))
}

/// For files that are not payloads: settings, schemas, plans and queries.
pub fn read_text(path: &Path, files: &dyn Files) -> Result<Src> {
    let source = read(path, files)?;
    if source.len() > INPUT_BYTES {
        return Err(refusal(format!(
            "{}: {}",
            source.file(),
            Limit::Input.message()
        )));
    }
    let plain = source.plain().unwrap_or(source);
    if let Some((at, cause)) = plain.encoding_fault() {
        let line = plain.position(at).0;
        bail!(
            "{}:{line}: this file {cause}; save it as UTF-8",
            plain.file()
        );
    }
    Ok(plain)
}

/// A JSON file that is not a payload.
pub fn json_document(source: &Src) -> Result<Node, String> {
    // A plan describes a whole estate, and is read once with no copies made.
    json::parse_up_to(source, 5 * VALUES).map_err(|fault| {
        let (line, column) = source.span(fault.range.clone()).position();
        format!(
            "{}:{line}:{column}: {}; {}",
            source.file(),
            fault.message,
            fault.help
        )
    })
}

pub fn read_instance(path: &Path, files: &dyn Files) -> Result<Instance> {
    let data = serde_json::from_slice(read_text(path, files)?.bytes())
        .with_context(|| format!("reading {}", path.display()))?;
    let help = "copy `/run/cloud-init/instance-data.json` from an instance";
    Instance::new(data)
        .ok_or_else(|| anyhow!("{}: instance data is a JSON object; {help}", path.display()))
}

/// The values of a later file win.
pub fn read_variables(paths: &[PathBuf], files: &dyn Files) -> Result<Variables> {
    let mut variables = Variables::default();
    for path in paths {
        let read = discover::read_variables(&read_text(path, files)?);
        let read = read.map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
        variables = variables.overridden_by(&read.read_from(&path.to_string_lossy()));
    }
    Ok(variables)
}

/// How the inputs of one request are parsed.
#[derive(Clone)]
pub struct ParseOptions<'a> {
    pub files: &'a dyn Files,
    /// The root of Butane's `local` paths, where it is not each file's own folder.
    pub files_dir: Option<PathBuf>,
    /// In a search, nobody has said which folder that is.
    pub guesses_files_dir: bool,
    /// What a bare document is, whatever it looks like.
    pub kind: Option<Kind>,
    pub templates: Templates,
    pub instance: Option<&'a Instance>,
    /// What fills the templates. Without them, a template is read as one and not rendered.
    pub variables: Option<&'a Variables>,
}

impl<'a> ParseOptions<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            files_dir: None,
            guesses_files_dir: false,
            kind: None,
            templates: Templates::Recognised,
            variables: None,
            instance: None,
        }
    }

    pub fn filling(self, variables: &'a Variables) -> Self {
        if variables.is_empty() {
            return self;
        }
        Self {
            variables: Some(variables),
            templates: Templates::TakenAsText,
            ..self
        }
    }

    pub fn load(&self, path: &Path) -> Result<Layer> {
        Ok(self.parse(&read(path, self.files)?, Some(path), None))
    }

    pub fn filled(&self, source: Src) -> Result<Src> {
        let Some(variables) = self.variables else {
            return Ok(source);
        };
        let source = source.plain().unwrap_or(source);
        if source.text().is_none() || source.len() > INPUT_BYTES {
            return Ok(source);
        }
        let rendered = discover::render(&source, variables);
        match rendered.shortfall {
            Some(cause) => Err(refusal(format!("{}: {cause}", source.file()))),
            None => Ok(rendered.text),
        }
    }

    /// Parses bytes that came from `path`, or from no file.
    pub fn parse(&self, source: &Src, path: Option<&Path>, part: Option<PartHeaders>) -> Layer {
        let own_folder = path.filter(|path| !is_stream(path)).and_then(Path::parent);
        let options = payload::Options {
            kind: self.kind,
            templates: self.templates,
            instance: self.instance,
            part,
            ..Default::default()
        };
        let mut layer = match self.files_dir.as_deref().or(own_folder) {
            Some(folder) => payload::parse(
                source,
                payload::Options {
                    files: &Confined::new(folder, self.files).guessed_if(self.guesses_files_dir),
                    ..options
                },
            ),
            None => payload::parse(source, options),
        };
        if source.is_built() {
            layer.label.sensitive = self.variables.map(Variables::sensitive).unwrap_or_default();
        }
        layer
    }
}

pub fn refuse_second_stdin<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let uses = paths.into_iter().filter(|path| is_stream(path)).count();
    ensure!(uses <= 1, "stdin can be read only once; give `-` one time");
    Ok(())
}

/// Whether writing to `output` would replace the file `input`.
pub fn replaces(output: Option<&Path>, input: &Path, files: &dyn Files) -> bool {
    let resolved = |path: &Path| {
        if is_stream(path) || !files.is_file(path) {
            return None;
        }
        files.resolve(path).ok()
    };
    output
        .and_then(resolved)
        .is_some_and(|output| resolved(input) == Some(output))
}

/// For an input that the output does not stand in for.
pub fn refuse_to_replace(output: Option<&Path>, input: &Path, files: &dyn Files) -> Result<()> {
    ensure!(
        !replaces(output, input, files),
        "{} is both an input and the output; give `-o` another name",
        input.display()
    );
    Ok(())
}

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
