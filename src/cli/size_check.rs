//! `userdata size-check`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::inputs::Selection;
use super::options::{Format, byte_count, provider_parser};
use super::{Outcome, io};
use crate::compress::{Content, Target};
use crate::diagnostic::rules::INPUT_LIMIT;
use crate::payload::{Kind, Layer};
use crate::provider::{PROVIDERS, Provider};
use crate::render::size::{Sized, Verdict};
use crate::render::{self, json_report};
use crate::size::{self, Asker, Measure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The payloads [default: stdin]
    #[arg(value_name = "PAYLOAD")]
    payloads: Vec<PathBuf>,
    /// The platform to measure for (repeatable) [default: show all, and never fail]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = provider_parser(), hide_possible_values = true)]
    provider: Vec<Provider>,
    /// A limit of your own, in payload bytes
    #[arg(long, value_name = "BYTES", value_parser = byte_count)]
    limit: Option<usize>,
    /// The share of a limit from which a payload is near it
    #[arg(long, value_name = "PERCENT", default_value_t = size::WARN_AT_PERCENT, value_parser = percent)]
    warn_at: f64,
    /// Measure the bytes as they are, even if they are base64 of user-data
    #[arg(long)]
    raw: bool,
    /// Rank the parts and embedded files by what they cost after compression
    #[arg(long)]
    breakdown: bool,
    /// Print the limits and their sources
    #[arg(long, conflicts_with = "payloads")]
    list: bool,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    pub selection: Selection,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or("use a number from 0 to 100")
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.list {
        io::print(&if args.format == Format::Json {
            json_report(render::size::limits_json())
        } else {
            render::size::limits()
        })?;
        return Ok(Outcome::Fine);
    }
    let paths: Vec<Option<&Path>> = if args.payloads.is_empty() {
        vec![None]
    } else {
        args.payloads
            .iter()
            .map(|path| Some(path.as_path()))
            .collect()
    };
    let all = paths
        .into_iter()
        .map(|path| measure(args, &args.selection.load(path)?))
        .collect::<Result<Vec<_>>>()?;
    io::print(&match args.format {
        Format::Json => json_report(render::size::to_json(&all)),
        Format::Human => all
            .iter()
            .map(|sized| render::size::human(sized, io::stdout_is_terminal()))
            .collect::<Vec<_>>()
            .join("\n"),
    })?;
    for sized in all
        .iter()
        .filter(|sized| sized.was_base64 && args.format == Format::Json)
    {
        io::note(&format!(
            "the base64 of {} is taken as the API's own; `--raw` counts the text",
            sized.file
        ));
    }
    Ok(Outcome::problem_if(
        all.iter()
            .flat_map(|sized| &sized.verdicts)
            .any(|verdict| args.fails(verdict)),
    ))
}

impl Args {
    pub fn names_a_limit(&self) -> bool {
        self.limit.is_some() || !self.provider.is_empty()
    }

    pub fn fails(&self, verdict: &Verdict) -> bool {
        self.names_a_limit() && verdict.status == Status::Over && verdict.measure.provider.confirmed
    }
}

pub fn measure(args: &Args, root: &Layer) -> Result<Sized> {
    // Any bytes can be measured; only a limit on input stops that.
    let is_plain = args.raw || (root.payloads().is_empty() && root.damage().has_errors());
    let payload = if is_plain && !root.damage().has(&INPUT_LIMIT) {
        root
    } else {
        args.selection.choose(root)?
    };
    let translated = (payload.kind == Kind::Butane && !args.raw)
        .then(|| Content::of(payload).plain(&Target::default()));
    let providers: Vec<Provider> = if args.names_a_limit() {
        args.provider
            .iter()
            .copied()
            .chain(Provider::with_limit(None, args.limit))
            .collect()
    } else {
        PROVIDERS.to_vec()
    };
    let verdict = |provider: Provider| {
        let measure = match &translated {
            Some(form) => Measure::of_form(form, provider),
            None if args.raw => Measure::new(root.raw.bytes(), false, provider),
            None => Measure::of_layer(payload, provider),
        };
        let help = (args.names_a_limit() && !measure.fits())
            .then(|| size::advise(&Content::of(payload), &[payload], provider, Asker::Checker));
        Verdict {
            measure,
            status: measure.status(args.warn_at),
            help,
        }
    };
    let compressed = || {
        Content::of(payload)
            .compressed(&Target::default(), true)
            .bytes
            .len()
    };
    Ok(Sized {
        file: root.raw.file().into(),
        was_base64: !args.raw && !std::ptr::eq(payload, payload.shipped()),
        verdicts: providers.into_iter().map(verdict).collect(),
        costs: if args.breakdown {
            size::breakdown(&[payload], compressed())
        } else {
            Vec::new()
        },
    })
}
