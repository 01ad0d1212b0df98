//! `userdata validate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;

use super::Outcome;
use super::heading;
use super::io::{self, LocalFiles};
use super::options::{self, CheckFlags, provider_parser};
use super::values::{self, Type};
use crate::cli::render::{self, human::FixOffer};
use crate::diagnostic::wording::{count, printable};
use crate::ops::finding::{Detail, refusal};
use crate::ops::fix::{self, FixResult, Reach};
use crate::ops::input::{self, CheckSettings, Fragment};
use crate::ops::validate::{self, CheckedFile, Filter, Recording, Request, Subject, Validation};
use crate::payload::Strategy;
use crate::payload::provider::Provider;
use crate::source::is_stream;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").multiple(true))]
pub struct Args {
    /// Files, payloads or folders; `-` is stdin. In a folder, .gitignore is obeyed and other files are skipped
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the files are, where their content does not say
    #[arg(long = "type", value_name = "KIND", help_heading = heading::INPUT)]
    kind: Option<Type>,
    /// The paths are the fragments of one payload, or the LXD profiles of one instance, in order
    #[arg(long, help_heading = heading::INPUT)]
    together: bool,
    /// With `--together`, check them as `pack --merge` folds them
    #[arg(long, requires = "together", help_heading = heading::INPUT)]
    merge: bool,
    /// In a folder, look only at the files that match, written as in .gitignore (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = heading::INPUT)]
    include: Vec<String>,
    /// In a folder, leave out the files that match (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = heading::INPUT)]
    exclude: Vec<String>,
    /// Also check that this platform can deliver the payload, and that it fits
    #[arg(long, value_name = "NAME", value_parser = provider_parser(), hide_possible_values = true, help_heading = heading::CHECKS)]
    provider: Option<Provider>,
    /// A budget of your own for each whole payload, which holds beside the platform's limit
    #[arg(long, value_name = "BYTES", value_parser = values::byte_count, help_heading = heading::CHECKS)]
    limit: Option<usize>,
    /// Count the findings that this file records, but neither show them nor fail on them
    #[arg(long, value_name = "FILE", help_heading = heading::BASELINE)]
    baseline: Option<PathBuf>,
    /// Report every finding, although .userdata.yaml names a baseline
    #[arg(long, conflicts_with = "baseline", help_heading = heading::BASELINE)]
    no_baseline: bool,
    /// Record today's findings in this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["list", "fixing"], help_heading = heading::BASELINE)]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    variables: options::VariableFlags,
    /// Render `## template: jinja` against this copy of an instance's instance-data.json
    #[arg(long, value_name = "FILE", help_heading = heading::TEMPLATES)]
    instance_data: Option<PathBuf>,
    /// Also run ShellCheck on each script, if it is installed
    #[arg(long, help_heading = heading::CHECKS)]
    shellcheck: bool,
    /// Apply the fixes that are shown to be safe, in place, and report what is left
    #[arg(long, group = "fixing", conflicts_with = "list", help_heading = heading::FIXES)]
    fix: bool,
    /// Print the fixes as a patch, write nothing, and exit 1 if there is one
    #[arg(long, group = "fixing", conflicts_with_all = ["list", "format"], help_heading = heading::FIXES)]
    diff: bool,
    /// With `--fix` or `--diff`, also the fixes that are not shown to be safe
    #[arg(long, requires = "fixing", help_heading = heading::FIXES)]
    unsafe_fixes: bool,
    /// Print where user-data was found, in place of the findings
    #[arg(long, conflicts_with = "format", help_heading = heading::OUTPUT)]
    list: bool,
    /// How to print the report [default: human]
    #[arg(long, help_heading = heading::OUTPUT)]
    format: Option<Format>,
    #[command(flatten)]
    check: CheckFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Github,
    Gitlab,
    Sarif,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let request = args.to_request()?;
    if let Some(path) = &args.write_baseline {
        return write_baseline(args, &request, path);
    }
    if !args.fix && !args.diff {
        return report(
            args,
            io::print_messages(validate::validate(&request, &LocalFiles)?),
        );
    }
    ensure!(
        args.names_only_files(),
        "only files can be fixed; name them, and not stdin"
    );
    let reach = if args.unsafe_fixes {
        Reach::WithGuesses
    } else {
        Reach::Safe
    };
    let FixResult { changes, left } = fix::mend(&request, reach, &LocalFiles)?;
    let mut left = io::print_messages(left);
    if args.diff {
        let patch: String = changes.iter().map(render::patch::patch).collect();
        io::write(None, patch.as_bytes())?;
        return left
            .unreadable
            .pop()
            .map_or(Ok(Outcome::problem_if(!changes.is_empty())), Err);
    }
    let failures: Vec<_> = changes
        .iter()
        .filter_map(|change| io::replace(change).err())
        .collect();
    if failures.len() < changes.len() {
        io::tell(&format!(
            "fixed {}\n",
            count(changes.len() - failures.len(), "file")
        ));
    }
    if !failures.is_empty() {
        left = validate::validate(&request, &LocalFiles)?.result;
        left.unreadable.extend(failures);
    }
    report(args, left)
}

fn write_baseline(args: &Args, request: &Request, path: &Path) -> Result<Outcome> {
    let earlier = input::baseline_before_writing(path, &LocalFiles)?;
    let mut validation = io::print_messages(validate::validate(request, &LocalFiles)?);
    let is_checked =
        |one: &CheckedFile| input::replaces(Some(path), one.file.as_ref(), &LocalFiles);
    ensure!(
        !validation.files.iter().any(is_checked),
        "{} is one of the files to check; give `--write-baseline` another name",
        path.display()
    );
    if let Some(format) = args.format.filter(|&format| format != Format::Human) {
        print(args, format, &validation)?;
    }
    refuse_unless_whole(&mut validation).context("no baseline was written")?;
    let Recording { json, kept } = validation.record(earlier, &LocalFiles)?;
    io::write_shared(path, json.as_bytes())?;
    let mut line = format!(
        "recorded {} in {}",
        render::human::totals(&validation.findings),
        printable(&path.to_string_lossy())
    );
    if kept > 0 {
        line += &format!(", and kept {} of other files", count(kept, "finding"));
    }
    io::tell(&(line + "\n"));
    Ok(Outcome::Fine)
}

fn report(args: &Args, mut validation: Validation) -> Result<Outcome> {
    let format = args.format.unwrap_or(stored_format(&validation)?);
    print(args, format, &validation)?;
    refuse_unless_whole(&mut validation)?;
    Ok(Outcome::problem_if(validation.fails && !args.list))
}

fn print(args: &Args, format: Format, validation: &Validation) -> Result<()> {
    match format {
        _ if args.list => io::print(&render::validation::sites(validation)),
        Format::Human => io::print(&render::validation::human(validation, args.fix_offer())),
        Format::Json => io::print_json(&render::validation::json(validation)),
        Format::Github => io::print(&render::validation::github(validation)),
        Format::Gitlab => io::print_json(&render::gitlab::report(&validation.findings)),
        Format::Sarif => io::print_json(&render::validation::sarif(validation)),
    }
}

fn refuse_unless_whole(validation: &mut Validation) -> Result<()> {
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
    Ok(())
}

fn stored_format(validation: &Validation) -> Result<Format> {
    let Some(name) = &validation.format else {
        return Ok(Format::Human);
    };
    Format::from_str(name, false).map_err(|_| {
        anyhow!("`format` in .userdata.yaml must be human, json, github, gitlab or sarif")
    })
}

impl Args {
    fn names_only_files(&self) -> bool {
        !self.paths.is_empty() && !self.paths.iter().any(|path| is_stream(path))
    }

    fn fix_offer(&self) -> FixOffer {
        if self.fix || !self.names_only_files() {
            FixOffer::Withheld
        } else {
            FixOffer::Made
        }
    }

    fn to_request(&self) -> Result<Request> {
        let mut paths = self.paths.clone();
        if paths.is_empty() {
            paths.push(options::or_stdin(None)?);
        }
        let settings_near = paths.first().cloned();
        let subject = if self.together {
            Subject::Together(
                paths.into_iter().map(Fragment::Path).collect(),
                Strategy::fold_if(self.merge),
            )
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
            check: CheckSettings {
                limit: self.limit,
                baseline: values::baseline(
                    self.baseline.clone(),
                    self.no_baseline || self.list || self.write_baseline.is_some(),
                ),
                ..self.check.settings()
            },
            settings_near,
            detail,
            variables: self.variables.variables(None)?,
            instance: options::instance(self.instance_data.as_deref())?,
            runs_shellcheck: self.shellcheck,
            records: validate::Records::Nothing,
        })
    }
}
