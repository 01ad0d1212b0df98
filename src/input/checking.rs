//! How files are checked: what the request says, over the defaults of the nearest `.userdata.yaml`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::read::{json_document, read_text};
use crate::boot::Image;
use crate::check::{self, CustomSchema};
use crate::diagnostic::{Severity, rules};
use crate::doc::Node;
use crate::doc::yaml::{self, Dialect};
use crate::finding::Messages;
use crate::format::schema::Release;
use crate::limits::Budget;
use crate::provider::Provider;
use crate::secret::Secrets;
use crate::settings::{self, Settings};
use crate::source::{Files, Src};

/// What a request says about the checks.
#[derive(Debug, Clone, Default)]
pub struct CheckSettings {
    /// Warnings fail too.
    pub strict: bool,
    /// Rules and groups that are not reported.
    pub allow: Vec<String>,
    pub image: Option<&'static Image>,
    pub cloud_init_version: Option<Release>,
    /// A JSON Schema that each cloud-config must also meet.
    pub schema: Option<PathBuf>,
    /// The root of Butane's `local` paths.
    pub files_dir: Option<PathBuf>,
    pub secrets: Secrets,
}

/// A request's settings, with a settings file's defaults under them.
#[derive(Clone)]
pub struct Checking {
    pub options: check::Options,
    /// The least severity that fails.
    pub fails_from: Severity,
    pub files_dir: Option<PathBuf>,
    pub format: Option<String>,
}

/// Finds each folder's nearest settings file once.
pub struct Defaults<'a> {
    given: &'a CheckSettings,
    files: &'a dyn Files,
    by_folder: HashMap<PathBuf, Arc<Checking>>,
    by_settings_file: HashMap<Option<PathBuf>, Arc<Checking>>,
}

impl<'a> Defaults<'a> {
    pub fn new(given: &'a CheckSettings, files: &'a dyn Files) -> Self {
        Self {
            given,
            files,
            by_folder: HashMap::new(),
            by_settings_file: HashMap::new(),
        }
    }

    /// For a file or a folder, or else for the working folder.
    pub fn near(&mut self, path: Option<&Path>, messages: &mut Messages) -> Result<Arc<Checking>> {
        match path {
            Some(folder) if self.files.is_folder(folder) => self.for_folder(folder, messages),
            Some(file) => self.for_file(file, messages),
            None => self.for_folder(Path::new(""), messages),
        }
    }

    pub fn for_file(&mut self, file: &Path, messages: &mut Messages) -> Result<Arc<Checking>> {
        self.for_folder(file.parent().unwrap_or(Path::new("")), messages)
    }

    fn for_folder(&mut self, folder: &Path, messages: &mut Messages) -> Result<Arc<Checking>> {
        if let Some(known) = self.by_folder.get(folder) {
            return Ok(known.clone());
        }
        let absolute = self
            .files
            .resolve(&Path::new(".").join(folder))
            .unwrap_or_default();
        let mut candidates = absolute
            .ancestors()
            .map(|above| above.join(settings::FILE_NAME));
        let nearest = candidates.find(|path| self.files.is_file(path));
        let checking = match self.by_settings_file.get(&nearest) {
            Some(known) => known.clone(),
            None => Arc::new(self.combine(nearest.as_deref(), messages)?),
        };
        self.by_settings_file.insert(nearest, checking.clone());
        self.by_folder.insert(folder.to_owned(), checking.clone());
        Ok(checking)
    }

    fn combine(&self, file: Option<&Path>, messages: &mut Messages) -> Result<Checking> {
        let given = self.given;
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        let blame = |cause: String| anyhow!("{}: {cause}", file.unwrap_or(folder).display());
        let settings = match file {
            Some(file) => Settings::parse(read_text(file, self.files)?.bytes()).map_err(blame)?,
            None => Settings::default(),
        };

        let mut allow = given.allow.clone();
        for name in &settings.allow {
            allow.push(rules::known_name(name).map_err(blame)?);
        }
        let stored_release = settings.cloud_init_version.as_deref().map(str::parse);
        let release = given
            .cloud_init_version
            .or(stored_release.transpose().map_err(blame)?)
            .unwrap_or_default();
        if release.known() != release {
            messages.notes.push(format!(
                "keys are checked as for cloud-init {}, the oldest known; {release} may lack some",
                release.known()
            ));
        }
        let provider = settings.provider.as_deref().map(Provider::named);
        let image = settings.image.as_deref().map(Image::named);
        let in_folder = |path: String| folder.join(path);
        let schema = given.schema.clone().or(settings.schema.map(in_folder));

        Ok(Checking {
            options: check::Options {
                provider: provider.transpose().map_err(blame)?,
                image: given.image.or(image.transpose().map_err(blame)?),
                release,
                schema: schema.map(|path| self.load_schema(&path)).transpose()?,
                allow,
                strategy: Default::default(),
            },
            fails_from: if given.strict || settings.strict {
                Severity::Warning
            } else {
                Severity::Error
            },
            files_dir: given
                .files_dir
                .clone()
                .or(settings.files_dir.map(in_folder)),
            format: settings.format,
        })
    }

    fn load_schema(&self, path: &Path) -> Result<Arc<CustomSchema>> {
        let load = || -> Result<CustomSchema> {
            let document =
                json_or_yaml(&read_text(path, self.files)?).map_err(|cause| anyhow!(cause))?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            CustomSchema::new(&name, &document).map_err(|cause| anyhow!(cause))
        };
        load()
            .map(Arc::new)
            .with_context(|| format!("using the schema {}", path.display()))
    }
}

fn json_or_yaml(source: &Src) -> Result<Node, String> {
    let as_json = json_document(source);
    if as_json.is_ok() || source.first_line().bytes().starts_with(b"{") {
        return as_json;
    }
    match yaml::parse(source, Dialect::PyYaml, &mut Budget::default()) {
        Ok(document) => Ok(document.root),
        Err(_) => as_json,
    }
}
