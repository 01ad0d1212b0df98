//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::heading;
use super::{io, values};
use crate::agent::schema::Release;
use crate::boot::Image;
use crate::diagnostic::rules;
use crate::discover::{Given, Variables};
use crate::ops::input::{self, CheckSettings, Input, Selection};
use crate::ops::pack::Destination;
use crate::payload::provider::Provider;
use crate::syntax::secret::Secrets;
use crate::syntax::template::Instance;

pub fn provider_parser() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::names()).try_map(|name| Provider::named(&name))
}

pub fn image_parser() -> impl TypedValueParser<Value = &'static Image> {
    PossibleValuesParser::new(Image::names()).try_map(|name| Image::named(&name))
}

/// `path`, or stdin where none is given and stdin is not a terminal.
pub fn or_stdin(path: Option<&PathBuf>) -> Result<PathBuf> {
    match path {
        Some(path) => Ok(path.clone()),
        None if io::stdin_is_terminal() => {
            bail!("no payload is given; name a file, or pipe one in")
        }
        None => Ok("-".into()),
    }
}

pub fn instance(path: Option<&Path>) -> Result<Option<Instance>> {
    path.map(|path| input::read_instance(path, &io::LocalFiles))
        .transpose()
}

pub fn input(path: Option<&PathBuf>) -> Result<Input> {
    or_stdin(path).map(Input::File)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(clap::Args)]
pub struct SelectionFlags {
    /// Which payload to take from a document that holds several, from 1
    #[arg(long, value_name = "N", value_parser = values::ordinal, help_heading = heading::INPUT)]
    select: Option<NonZeroUsize>,
    /// The folder that Butane's `local` paths are relative to [default: the Butane file's own]
    #[arg(long, value_name = "DIR", help_heading = heading::INPUT)]
    files_dir: Option<PathBuf>,
    #[command(flatten)]
    variables: VariableFlags,
}

impl SelectionFlags {
    /// `output` is the file that the command will write.
    pub fn selection(&self, output: Option<&Path>) -> Result<Selection> {
        Ok(Selection {
            number: self.select,
            files_dir: self.files_dir.clone(),
            variables: self.variables.variables(output)?,
        })
    }
}

#[derive(clap::Args)]
pub struct DestinationFlags {
    /// The platform: its limit, and what it can carry (`size-check --list` names them)
    #[arg(long, value_name = "NAME", value_parser = provider_parser(), hide_possible_values = true, help_heading = heading::PLATFORM)]
    provider: Option<Provider>,
    /// The most payload bytes allowed, in place of the platform's limit
    #[arg(long, value_name = "BYTES", value_parser = values::byte_count, help_heading = heading::PLATFORM)]
    limit: Option<usize>,
    /// Respell cloud-config for size without changing what it does
    #[arg(long, help_heading = heading::SIZE)]
    minify: bool,
    /// Drop comments and indentation from shell scripts and units, written ones included
    #[arg(long, help_heading = heading::SIZE)]
    minify_scripts: bool,
    /// Gzip an Ignition config whole, which stock Ignition reads only on Akamai and VMware
    #[arg(long, help_heading = heading::SIZE)]
    raw_gzip: bool,
    /// Write base64: one line, no final newline
    #[arg(long, help_heading = heading::OUTPUT)]
    base64: bool,
    /// Write despite errors or size, if a payload can be built at all
    #[arg(long, help_heading = heading::OUTPUT)]
    force: bool,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE", help_heading = heading::OUTPUT)]
    pub output: Option<PathBuf>,
}

impl DestinationFlags {
    pub fn destination(&self) -> Destination {
        Destination {
            provider: self.provider,
            limit: self.limit,
            minify: self.minify,
            minify_scripts: self.minify_scripts,
            raw_gzip: self.raw_gzip,
            base64: self.base64,
            force: self.force,
        }
    }
}

#[derive(clap::Args)]
pub struct CheckFlags {
    /// Fail on warnings too
    #[arg(long, help_heading = heading::CHECKS)]
    strict: bool,
    /// Do not report this rule or group (repeatable)
    #[arg(long, value_name = "RULE|GROUP", value_delimiter = ',', value_parser = rules::known_name, help_heading = heading::CHECKS)]
    allow: Vec<String>,
    /// The guest's image [default: any that the config could be meant for]
    #[arg(long, value_name = "NAME", value_parser = image_parser(), help_heading = heading::CHECKS)]
    image: Option<&'static Image>,
    /// The image's cloud-init release [default: the newest known]
    #[arg(long, value_name = "X.Y", help_heading = heading::CHECKS)]
    cloud_init_version: Option<Release>,
    /// A JSON Schema of your own that each cloud-config must also meet
    #[arg(long, value_name = "FILE", help_heading = heading::CHECKS)]
    schema: Option<PathBuf>,

    /// A JSON Schema of house rules that the machine must meet, as `inspect --state` prints it
    #[arg(long, value_name = "FILE", help_heading = heading::CHECKS)]
    policy: Option<PathBuf>,
    /// The folder that Butane's `local` paths are relative to [default: the Butane file's own]
    #[arg(long, value_name = "DIR", help_heading = heading::INPUT)]
    files_dir: Option<PathBuf>,
    /// Do not mask secrets in messages
    #[arg(long, help_heading = heading::CHECKS)]
    show_secrets: bool,
}

impl CheckFlags {
    pub fn settings(&self) -> CheckSettings {
        CheckSettings {
            strict: self.strict,
            allow: self.allow.clone(),
            image: self.image,
            cloud_init_version: self.cloud_init_version,
            schema: self.schema.clone(),
            policy: self.policy.clone(),
            files_dir: self.files_dir.clone(),
            secrets: Secrets::shown_if(self.show_secrets),
            ..CheckSettings::default()
        }
    }
}

#[derive(clap::Args)]
pub struct VariableFlags {
    /// Give a template's variable, or a host file's parameter, its value (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE", help_heading = heading::TEMPLATES)]
    assignments: Vec<String>,
    /// Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)
    #[arg(long = "var-file", value_name = "FILE", help_heading = heading::TEMPLATES)]
    variable_files: Vec<PathBuf>,
}

impl VariableFlags {
    /// `output` is the file that the command will write.
    pub fn variables(&self, output: Option<&Path>) -> Result<Variables> {
        for path in &self.variable_files {
            input::refuse_to_replace(output, path, &io::LocalFiles)?;
        }
        let mut variables = input::read_variables(&self.variable_files, &io::LocalFiles)?;
        for (number, assignment) in (1..).zip(&self.assignments) {
            // clap would repeat a value that it refuses.
            let Some((name, value)) = assignment.split_once('=') else {
                bail!("`--var` number {number} has no `=`; write it as `NAME=VALUE`");
            };
            variables
                .values
                .insert(name.into(), Given::Argument(value.into()));
        }
        Ok(variables)
    }
}
