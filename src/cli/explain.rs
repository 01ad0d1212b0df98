//! `userdata explain`.

use anyhow::{Result, anyhow};

use crate::cli::render::explain;
use crate::diagnostic::rules;

#[derive(clap::Args)]
pub struct Args {
    /// A rule or a group [default: list all]
    rule: Option<String>,
    /// Print the whole reference as Markdown
    #[arg(long, hide = true)]
    markdown: bool,
}

pub fn text(args: &Args) -> Result<String> {
    if args.markdown {
        return Ok(explain::reference());
    }
    let Some(name) = &args.rule else {
        return Ok(explain::list(None));
    };
    let name = rules::known_name(name).map_err(|cause| anyhow!(cause))?;
    Ok(match rules::ALL.iter().find(|rule| rule.id == name) {
        Some(rule) => explain::rule(rule),
        None => explain::list(Some(&name)),
    })
}
