//! `userdata size-check`.

use std::path::PathBuf;

use anyhow::Result;

use super::heading;
use super::io::{self, LocalFiles};
use super::options::{self, Format, SelectionFlags, provider_parser};
use super::{Outcome, values};
use crate::cli::render::size::Bars;
use crate::cli::render::{self, json_report};
use crate::ops::input::Input;
use crate::ops::measure::{self, Request, Sized};
use crate::payload::provider::Provider;
use crate::payload::size;

#[derive(clap::Args)]
pub struct Args {
    /// The payloads, or folders that stand for what `pack` makes of them [default: stdin]
    #[arg(value_name = "PAYLOAD")]
    payloads: Vec<PathBuf>,
    /// The platform to measure for (repeatable) [default: show all, and never fail]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = provider_parser(), hide_possible_values = true, help_heading = heading::PLATFORM)]
    provider: Vec<Provider>,
    /// A limit of your own, in payload bytes
    #[arg(long, value_name = "BYTES", value_parser = values::byte_count, help_heading = heading::PLATFORM)]
    limit: Option<usize>,
    /// The share of a limit from which a payload is near it
    #[arg(long, value_name = "PERCENT", default_value_t = size::WARN_AT_PERCENT, value_parser = values::percent, help_heading = heading::PLATFORM)]
    warn_at: f64,
    /// Measure the bytes as they are, even if they are base64 of user-data
    #[arg(long, help_heading = heading::INPUT)]
    raw: bool,
    /// Rank the parts and embedded files by what they cost after compression
    #[arg(long, help_heading = heading::OUTPUT)]
    breakdown: bool,
    /// Print the limits and their sources
    #[arg(long, conflicts_with = "payloads", help_heading = heading::OUTPUT)]
    list: bool,

    /// How to print the report
    #[arg(long, default_value = "human", help_heading = heading::OUTPUT)]
    format: Format,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.list {
        io::print(&match args.format {
            Format::Json => json_report(render::size::limits_json()),
            Format::Human => render::size::limits(),
        })?;
        return Ok(Outcome::Fine);
    }
    let all = io::print_messages(measure::measure(&args.to_request()?, &LocalFiles)?);
    match args.format {
        Format::Json => print_json(&all)?,
        Format::Human => print_human(&all)?,
    }
    let mut verdicts = all.iter().flat_map(|sized| &sized.verdicts);
    Ok(Outcome::problem_if(verdicts.any(|verdict| verdict.fails)))
}

fn print_human(all: &[Sized]) -> Result<()> {
    let bars = if io::stdout_is_terminal() {
        Bars::Drawn
    } else {
        Bars::LeftOut
    };
    let reports: Vec<String> = all
        .iter()
        .map(|sized| render::size::human(sized, bars))
        .collect();
    io::print(&reports.join("\n"))
}

fn print_json(all: &[Sized]) -> Result<()> {
    io::print(&json_report(render::size::to_json(all)))?;
    for sized in all.iter().filter(|sized| sized.was_base64) {
        io::tell_notes(&[format!(
            "the base64 of {} is taken as the API's own; `--raw` counts the text",
            sized.file
        )]);
    }
    Ok(())
}

impl Args {
    fn to_request(&self) -> Result<Request> {
        let mut inputs: Vec<Input> = self.payloads.iter().cloned().map(Input::File).collect();
        if inputs.is_empty() {
            inputs.push(options::input(None)?);
        }
        Ok(Request {
            inputs,
            selection: self.selection.selection(None)?,
            providers: self.provider.clone(),
            limit: self.limit,
            warn_at_percent: self.warn_at,
            raw: self.raw,
            breakdown: self.breakdown,
        })
    }
}
