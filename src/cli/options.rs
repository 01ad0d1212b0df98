//! Flags that several commands share, and the defaults that `.userdata.yaml` gives them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{inputs, io};
use crate::check::{self, CustomSchema};
use crate::compress::Target;
use crate::diagnostic::rules;
use crate::doc::yaml::{self, Dialect};
use crate::format::schema::Release;
use crate::limits::Budget;
use crate::pack::Compress;
use crate::pack::Shipping;
use crate::provider::Provider;
use crate::settings::{self, Settings};

pub fn provider_parser() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::names()).try_map(|name| Provider::named(&name))
}

/// There are no units, since "16 KB" means one thing to one platform and another to the next.
pub fn byte_count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .map_err(|_| "write a plain number of bytes, such as 16384 for 16 KiB")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(clap::Args)]
pub struct Destination {
    /// The platform: its limit, and what it can carry (`size-check --list` names them)
    #[arg(long, value_name = "NAME", value_parser = provider_parser(), hide_possible_values = true)]
    pub provider: Option<Provider>,
    /// The most payload bytes allowed, in place of the platform's limit
    #[arg(long, value_name = "BYTES", value_parser = byte_count)]
    pub limit: Option<usize>,
    /// Respell cloud-config for size without changing what it does
    #[arg(long)]
    pub minify: bool,
    /// Gzip an Ignition config whole, which stock Ignition reads only on Akamai and VMware
    #[arg(long)]
    pub raw_gzip: bool,
    /// Write base64: one line, no final newline
    #[arg(long)]
    pub base64: bool,
    /// Write despite errors or size, if a payload can be built at all
    #[arg(long)]
    pub force: bool,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    pub fn shipping(&self, compress: Compress) -> Shipping {
        let target = Target {
            provider: Provider::with_limit(self.provider, self.limit),
            minify: self.minify,
            raw_gzip: self.raw_gzip,
        };
        Shipping {
            target,
            compress,
            base64: self.base64,
        }
    }
}

#[derive(clap::Args)]
pub struct CheckFlags {
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Do not report this rule or group (repeatable)
    #[arg(long, value_name = "RULE|GROUP", value_delimiter = ',', value_parser = rules::known_name)]
    pub allow: Vec<String>,
    /// The image's cloud-init release [default: the newest known]
    #[arg(long, value_name = "X.Y")]
    pub cloud_init_version: Option<Release>,
    /// A JSON Schema of your own that each cloud-config must also meet
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// The folder that Butane's `local` paths are relative to [default: the Butane file's own]
    #[arg(long, value_name = "DIR")]
    pub files_dir: Option<PathBuf>,
    /// Do not mask secrets in messages
    #[arg(long)]
    pub show_secrets: bool,
}

/// The flags, with a settings file's defaults under them.
#[derive(Clone)]
pub struct Checking {
    pub options: check::Options,
    pub strict: bool,
    pub files_dir: Option<PathBuf>,
    pub format: Option<String>,
}

/// Finds each folder's nearest settings file once.
pub struct Defaults<'a> {
    flags: &'a CheckFlags,
    by_folder: HashMap<PathBuf, Arc<Checking>>,
    by_settings_file: HashMap<Option<PathBuf>, Arc<Checking>>,
}

impl<'a> Defaults<'a> {
    pub fn new(flags: &'a CheckFlags) -> Self {
        Self {
            flags,
            by_folder: HashMap::new(),
            by_settings_file: HashMap::new(),
        }
    }

    /// For an argument, which may be a folder.
    pub fn for_argument(&mut self, path: &Path) -> Result<Arc<Checking>> {
        self.for_file(Some(&if path.is_dir() {
            path.join(settings::FILE_NAME)
        } else {
            path.to_owned()
        }))
    }

    /// For a file, or for the working folder where there is none.
    pub fn for_file(&mut self, file: Option<&Path>) -> Result<Arc<Checking>> {
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        if let Some(known) = self.by_folder.get(folder) {
            return Ok(known.clone());
        }
        let absolute = Path::new(".")
            .join(folder)
            .canonicalize()
            .unwrap_or_default();
        let nearest = absolute
            .ancestors()
            .map(|above| above.join(settings::FILE_NAME))
            .find(|path| path.is_file());
        let checking = match self.by_settings_file.get(&nearest) {
            Some(known) => known.clone(),
            None => Arc::new(self.combine(nearest.as_deref())?),
        };
        self.by_settings_file.insert(nearest, checking.clone());
        self.by_folder.insert(folder.to_owned(), checking.clone());
        Ok(checking)
    }

    fn combine(&self, file: Option<&Path>) -> Result<Checking> {
        let (flags, folder) = (
            self.flags,
            file.and_then(Path::parent).unwrap_or(Path::new("")),
        );
        let blame = |cause: String| anyhow!("{}: {cause}", file.unwrap_or(folder).display());
        let settings = match file {
            Some(file) => Settings::parse(io::read_text(file)?.bytes()).map_err(blame)?,
            None => Settings::default(),
        };
        let allowed = settings
            .allow
            .iter()
            .map(|name| rules::known_name(name))
            .collect::<Result<Vec<_>, _>>()
            .map_err(blame)?;
        let release = settings
            .cloud_init_version
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(blame)?;
        let release = flags.cloud_init_version.or(release).unwrap_or_default();
        if release.known() != release {
            io::note(&format!(
                "keys are checked as for cloud-init {}, the oldest known; {release} may lack some",
                release.known()
            ));
        }
        let schema = flags
            .schema
            .clone()
            .or(settings.schema.map(|path| folder.join(path)));
        let options = check::Options {
            provider: settings
                .provider
                .as_deref()
                .map(Provider::named)
                .transpose()
                .map_err(blame)?,
            release,
            schema: schema
                .map(|path| {
                    load_schema(&path)
                        .with_context(|| format!("using the schema {}", path.display()))
                })
                .transpose()?,
            allow: [allowed, flags.allow.clone()].concat(),
            strategy: Default::default(),
        };
        let files_dir = flags
            .files_dir
            .clone()
            .or(settings.files_dir.map(|path| folder.join(path)));
        Ok(Checking {
            options,
            strict: flags.strict || settings.strict,
            files_dir,
            format: settings.format,
        })
    }
}

fn load_schema(path: &Path) -> Result<Arc<CustomSchema>> {
    let source = io::read_text(path)?;
    let as_yaml = || {
        yaml::parse(&source, Dialect::PyYaml, &mut Budget::default())
            .ok()
            .filter(|_| !source.first_line().bytes().starts_with(b"{"))
    };
    let schema = inputs::json_document(&source)
        .or_else(|cause| as_yaml().map(|document| document.root).ok_or(cause));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    schema
        .and_then(|schema| CustomSchema::new(&name, &schema))
        .map(Arc::new)
        .map_err(|cause| anyhow!(cause))
}
