//! `userdata validate`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use super::Outcome;
use super::io::{self, LocalFiles};
use super::options::{self, CheckFlags, provider_parser};
use super::values::Type;
use crate::finding::{Detail, refusal};
use crate::input::Fragment;
use crate::provider::Provider;
use crate::render;
use crate::validate::{self, Filter, Request, Subject, Validation};
use crate::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// Files, payloads or folders; `-` is stdin. In a folder, .gitignore is obeyed and other files are skipped
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the files are, where their content does not say
    #[arg(long = "type", value_name = "KIND")]
    kind: Option<Type>,
    /// The paths are the fragments of one payload, or the LXD profiles of one instance, in order
    #[arg(long)]
    together: bool,
    /// In a folder, look only at the files that match, written as in .gitignore (repeatable)
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// In a folder, leave out the files that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also check that this platform can deliver the payload, and that it fits
    #[arg(long, value_name = "NAME", value_parser = provider_parser(), hide_possible_values = true)]
    provider: Option<Provider>,
    #[command(flatten)]
    variables: options::VariableFlags,
    /// Render `## template: jinja` against this copy of an instance's instance-data.json
    #[arg(long, value_name = "FILE")]
    instance_data: Option<PathBuf>,
    /// Also run ShellCheck on each script, if it is installed
    #[arg(long)]
    shellcheck: bool,
    /// Print where user-data was found, in place of the findings
    #[arg(long, conflicts_with = "format")]
    list: bool,
    /// How to print the report [default: human]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    check: CheckFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
    Sarif,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut validation = io::heard(validate::validate(&args.to_request()?, &LocalFiles)?);
    io::print(&match args.format.unwrap_or(stored_format(&validation)?) {
        _ if args.list => render::validation::sites(&validation),
        Format::Human => render::validation::human(&validation),
        Format::Json => render::validation::json(&validation),
        Format::Github => render::validation::github(&validation),
        Format::Sarif => render::validation::sarif(&validation),
    })?;
    if let Some(last) = validation.unreadable.pop() {
        validation.unreadable.iter().for_each(io::tell_error);
        return Err(last);
    }
    if validation.files.is_empty() {
        return Err(refusal(format!(
            "no user-data was found, so nothing was checked ({} skipped); name a file to check it whatever it holds",
            count(validation.skipped, "file")
        )));
    }
    Ok(Outcome::problem_if(validation.fails && !args.list))
}

fn stored_format(validation: &Validation) -> Result<Format> {
    let Some(name) = &validation.format else {
        return Ok(Format::Human);
    };
    Format::from_str(name, false)
        .map_err(|_| anyhow!("`format` in .userdata.yaml must be human, json, github or sarif"))
}

impl Args {
    fn to_request(&self) -> Result<Request> {
        let mut paths = self.paths.clone();
        if paths.is_empty() {
            paths.push(options::or_stdin(None)?);
        }
        let settings_near = paths.first().cloned();
        let subject = if self.together {
            Subject::Together(paths.into_iter().map(Fragment::Path).collect())
        } else {
            Subject::Paths(
                paths,
                Filter {
                    include: self.include.clone(),
                    exclude: self.exclude.clone(),
                },
            )
        };
        let detail = match self.format {
            None | Some(Format::Human) => Detail::Snippets,
            Some(_) => Detail::PositionsOnly,
        };
        Ok(Request {
            subject,
            kind: self.kind.map(Into::into),
            provider: self.provider,
            check: self.check.settings(),
            settings_near,
            detail,
            variables: self.variables.variables()?,
            instance: options::instance(self.instance_data.as_deref())?,
            runs_shellcheck: self.shellcheck,
        })
    }
}
