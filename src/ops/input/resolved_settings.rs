//! How files are checked: what the request says, over the defaults of the nearest `.userdata.yaml`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::baselines::read_baseline;
use super::globs::Globs;
use super::read::{json_document, read_text};
use super::retired_rules::successors;
use crate::agent::schema::Release;
use crate::boot::{Guests, Image};
use crate::diagnostic::{Severity, rules};
use crate::discover::Variables;
use crate::lint::{self, CustomSchema, Policy};
use crate::ops::baseline::Baseline;
use crate::ops::finding::Messages;
use crate::ops::settings::{self, ByteCount, Settings};
use crate::payload::provider::Provider;
use crate::payload::size::SizeBudget;
use crate::source::limits::Budget;
use crate::source::{Files, Src};
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::secret::Secrets;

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
    /// A JSON Schema that the machine must meet after each payload.
    pub policy: Option<PathBuf>,
    /// The root of Butane's `local` paths.
    pub files_dir: Option<PathBuf>,
    pub secrets: Secrets,
    /// A team's own budget for each whole payload, in bytes.
    pub limit: Option<usize>,
    pub baseline: BaselineChoice,
}

#[derive(Debug, Clone, Default)]
pub enum BaselineChoice {
    /// Every finding counts.
    #[default]
    None,
    OfSettings,
    File(PathBuf),
}

/// A request's settings, with a settings file's defaults under them.
#[derive(Clone)]
pub struct ResolvedSettings {
    pub options: lint::Options,
    /// The least severity that fails.
    pub fails_from: Severity,
    pub files_dir: Option<PathBuf>,
    pub format: Option<String>,
    pub variables: Variables,
    pub baseline: Option<Arc<Baseline>>,
}

/// Finds each folder's nearest settings file once.
pub struct Defaults<'a> {
    given: &'a CheckSettings,
    files: &'a dyn Files,
    by_folder: HashMap<PathBuf, Governed>,
    by_settings_file: HashMap<Option<PathBuf>, Rc<Stored>>,
    /// By settings file, and the overrides of it that apply.
    combined: HashMap<(Option<PathBuf>, Vec<usize>), Arc<ResolvedSettings>>,
    /// Settings files that name one baseline share its counts.
    baselines: HashMap<PathBuf, Arc<Baseline>>,
}

/// A settings file, or the lack of one.
struct Stored {
    file: Option<PathBuf>,
    settings: Settings,
    include: Globs,
    exclude: Globs,
    overrides: Vec<Globs>,
}

/// A file or folder, and its nearest settings.
#[derive(Clone)]
struct Governed {
    stored: Rc<Stored>,
    /// From the settings file's folder.
    path: PathBuf,
}

/// What a file's settings say about finding it in a search.
pub struct Search {
    pub is_included: bool,
    pub is_excluded: bool,
}

impl<'a> Defaults<'a> {
    pub fn new(given: &'a CheckSettings, files: &'a dyn Files) -> Self {
        Self {
            given,
            files,
            by_folder: HashMap::new(),
            by_settings_file: HashMap::new(),
            combined: HashMap::new(),
            baselines: HashMap::new(),
        }
    }

    /// For a file or a folder, or else for the working folder.
    pub fn near(
        &mut self,
        path: Option<&Path>,
        messages: &mut Messages,
    ) -> Result<Arc<ResolvedSettings>> {
        let governed = match path {
            Some(file) if !self.files.is_folder(file) => self.file(file)?,
            folder => self.folder(folder.unwrap_or(Path::new("")))?,
        };
        self.settings(&governed, messages)
    }

    pub fn for_file(
        &mut self,
        file: &Path,
        messages: &mut Messages,
    ) -> Result<Arc<ResolvedSettings>> {
        let governed = self.file(file)?;
        self.settings(&governed, messages)
    }

    pub fn search_for(&mut self, file: &Path) -> Result<Search> {
        let Governed { stored, path } = self.file(file)?;
        Ok(Search {
            is_included: stored.include.is_empty() || stored.include.matches(&path),
            is_excluded: stored.exclude.matches(&path),
        })
    }

    fn file(&mut self, file: &Path) -> Result<Governed> {
        let mut governed = self.folder(file.parent().unwrap_or(Path::new("")))?;
        governed.path.extend(file.file_name());
        Ok(governed)
    }

    fn folder(&mut self, folder: &Path) -> Result<Governed> {
        if let Some(known) = self.by_folder.get(folder) {
            return Ok(known.clone());
        }
        let absolute = self
            .files
            .resolve(&Path::new(".").join(folder))
            .unwrap_or_default();
        let home = absolute
            .ancestors()
            .find(|above| self.files.is_file(&above.join(settings::FILE_NAME)));
        let nearest = home.map(|home| home.join(settings::FILE_NAME));
        let stored = match self.by_settings_file.get(&nearest) {
            Some(known) => known.clone(),
            None => Rc::new(self.load(nearest.clone())?),
        };
        self.by_settings_file.insert(nearest, stored.clone());
        let path = home
            .and_then(|home| absolute.strip_prefix(home).ok())
            .unwrap_or(Path::new(""))
            .to_owned();
        Ok(self
            .by_folder
            .entry(folder.to_owned())
            .or_insert(Governed { stored, path })
            .clone())
    }

    fn load(&self, file: Option<PathBuf>) -> Result<Stored> {
        let blame =
            |cause: String| anyhow!("{}: {cause}", file.clone().unwrap_or_default().display());
        let settings = match &file {
            Some(file) => Settings::parse(&read_text(file, self.files)?).map_err(blame)?,
            None => Settings::default(),
        };
        let overrides = settings
            .overrides
            .iter()
            .map(|entry| Globs::new(&entry.files));
        Ok(Stored {
            include: Globs::new(&settings.include).map_err(blame)?,
            exclude: Globs::new(&settings.exclude).map_err(blame)?,
            overrides: overrides.collect::<Result<_, _>>().map_err(blame)?,
            settings,
            file,
        })
    }

    fn settings(
        &mut self,
        Governed { stored, path }: &Governed,
        messages: &mut Messages,
    ) -> Result<Arc<ResolvedSettings>> {
        let applying =
            (0..stored.overrides.len()).filter(|&index| stored.overrides[index].matches(path));
        let key = (stored.file.clone(), applying.collect::<Vec<_>>());
        if let Some(known) = self.combined.get(&key) {
            return Ok(known.clone());
        }
        let entries = key.1.iter().map(|&index| &stored.settings.overrides[index]);
        let settings = entries.fold(stored.settings.clone(), Settings::overridden_by);
        let settings = Arc::new(self.combine(stored.file.as_deref(), settings, messages)?);
        self.combined.insert(key, settings.clone());
        Ok(settings)
    }

    fn combine(
        &mut self,
        file: Option<&Path>,
        settings: Settings,
        messages: &mut Messages,
    ) -> Result<ResolvedSettings> {
        let given = self.given;
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        let blame = |cause: String| anyhow!("{}: {cause}", file.unwrap_or(folder).display());
        let mut allow = given.allow.clone();
        for name in settings.allow.iter().flat_map(|name| successors(name)) {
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

        let policy = given.policy.clone().or(settings.policy.map(in_folder));
        let baseline = match &given.baseline {
            BaselineChoice::None => None,
            BaselineChoice::OfSettings => settings.baseline.map(in_folder),
            BaselineChoice::File(path) => Some(path.clone()),
        };
        Ok(ResolvedSettings {
            options: lint::Options {
                provider: provider.transpose().map_err(blame)?,
                guests: Guests::of(given.image.or(image.transpose().map_err(blame)?)),
                budget: given
                    .limit
                    .or(settings.limit.map(|ByteCount::Bytes(bytes)| bytes))
                    .map(SizeBudget),
                release,
                schema: schema
                    .map(|path| self.load_schema(&path, "schema", CustomSchema::new))
                    .transpose()?,
                policy: policy
                    .map(|path| self.load_schema(&path, "policy", Policy::new))
                    .transpose()?,
                allow,
                ..Default::default()
            },
            fails_from: if given.strict || settings.strict == Some(true) {
                Severity::Warning
            } else {
                Severity::Error
            },
            files_dir: given
                .files_dir
                .clone()
                .or(settings.files_dir.map(in_folder)),
            format: settings.format,
            variables: settings.variables,
            baseline: baseline.map(|path| self.load_baseline(&path)).transpose()?,
        })
    }

    fn load_baseline(&mut self, path: &Path) -> Result<Arc<Baseline>> {
        let resolved = self.files.resolve(path).unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.baselines.get(&resolved) {
            return Ok(known.clone());
        }
        let baseline = Arc::new(read_baseline(path, self.files)?);
        self.baselines.insert(resolved, baseline.clone());
        Ok(baseline)
    }

    fn load_schema<T>(
        &self,
        path: &Path,
        role: &str,
        compile: fn(&str, &Node) -> Result<T, String>,
    ) -> Result<Arc<T>> {
        let load = || -> Result<T> {
            let document =
                json_or_yaml(&read_text(path, self.files)?).map_err(|cause| anyhow!(cause))?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            compile(&name, &document).map_err(|cause| anyhow!(cause))
        };
        load()
            .map(Arc::new)
            .with_context(|| format!("using the {role} {}", path.display()))
    }
}

fn json_or_yaml(source: &Src) -> Result<Node, String> {
    let as_json = json_document(source);
    if as_json.is_ok() || source.first_line().bytes().starts_with(b"{") {
        return as_json;
    }
    let document =
        yaml::parse(source, Dialect::PyYaml, &mut Budget::default()).map_err(|fault| {
            let (line, column) = source.position(fault.range.start);
            format!(
                "{}:{line}:{column}: {}; {}",
                source.file(),
                fault.message,
                fault.help
            )
        })?;
    Ok(document.root)
}
