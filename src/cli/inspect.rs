//! `userdata inspect`.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::heading;
use super::io::{self, LocalFiles};
use super::options::{self, Format, SelectionFlags};
use crate::boot::Image;
use crate::cli::render::{self, json_report};
use crate::ops::finding::WithMessages;
use crate::ops::inspect::{self, Inspection, Question, Request, View};
use crate::payload;
use crate::syntax::doc::json;
use crate::syntax::secret::Secrets;

#[derive(clap::Args)]
pub struct Args {
    /// The payload, or a folder that stands for what `pack` makes of it [default: stdin]
    payload: Option<PathBuf>,
    /// Print only the config that the guest ends up with
    #[arg(long, help_heading = heading::VIEWS)]
    merged: bool,
    /// Print what the guest does, stage by stage and in order
    #[arg(long, conflicts_with = "merged", help_heading = heading::VIEWS)]
    boot: bool,
    /// Print the files, accounts, packages, units and mounts that the guest has once the payload is done
    #[arg(long, conflicts_with_all = ["merged", "boot"], help_heading = heading::VIEWS)]
    state: bool,

    /// The guest's image [default: any that the config could be meant for]
    #[arg(long, value_name = "NAME", value_parser = options::image_parser(), help_heading = heading::VIEWS)]
    image: Option<&'static Image>,
    /// How to print the report
    #[arg(long, default_value = "human", help_heading = heading::OUTPUT)]
    format: Format,
    /// Do not mask secrets
    #[arg(long, help_heading = heading::OUTPUT)]
    show_secrets: bool,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let request = args.to_request()?;
    let WithMessages { result, messages } = inspect::inspect(&request, &LocalFiles)?;
    io::print(&report(&result, args.format, request.secrets))?;
    io::tell_messages(&messages);
    result.chosen?;
    Ok(Outcome::problem_if(result.is_damaged))
}

fn report(inspection: &Inspection, format: Format, secrets: Secrets) -> String {
    let root = &inspection.root;
    let payload = inspection.payload();
    let mask = || payload::mask_of(&[root], secrets);
    match (&inspection.view, format) {
        (View::Layers, Format::Json) => {
            json_report(render::inspect::to_json(root, payload, &mask()))
        }
        (View::Layers, Format::Human) => {
            render::inspect::tree(root, payload.unwrap_or(root), &mask())
        }
        (View::Merged(config), Format::Json) => json::pretty(config),
        (View::Merged(config), Format::Human) => {
            render::inspect::merged(config, payload.unwrap_or(root))
        }
        (View::Boot(timeline), Format::Json) => render::timeline::json(timeline),
        (View::Boot(timeline), Format::Human) => render::timeline::human(timeline),
        (View::State(state), Format::Json) => json_report(serde_json::json!({"state": state})),
        (View::State(state), Format::Human) => render::state::human(state),
        (View::Nothing, _) => String::new(),
    }
}

impl Args {
    fn to_request(&self) -> Result<Request> {
        let question = if self.merged {
            Question::Merged
        } else if self.state {
            Question::State
        } else if self.boot {
            Question::Boot
        } else {
            Question::Layers
        };
        Ok(Request {
            input: options::input(self.payload.as_ref())?,
            selection: self.selection.selection(None)?,
            question,
            image: self.image,
            secrets: Secrets::shown_if(self.show_secrets),
        })
    }
}
