//! From an argument to the one payload that a command works on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Refusal, io, refusal};
use crate::check;
use crate::diagnostic::{Report, rules};
use crate::doc::{Node, json};
use crate::payload::{self, Kind, Layer, Part};
use crate::render::{self, Finding};
use crate::source::Src;
use crate::wording::count;

#[derive(clap::Args)]
pub struct Selection {
    /// Which payload to take from a document that holds several, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub select: Option<u32>,
    /// The folder that Butane's `local` paths are relative to [default: the Butane file's own]
    #[arg(long, value_name = "DIR")]
    pub files_dir: Option<PathBuf>,
}

/// Parses bytes that came from `path`, or from no file.
pub fn parse(
    source: &Src,
    path: Option<&Path>,
    files_dir: Option<&Path>,
    kind: Option<Kind>,
    part: Option<Part>,
) -> Layer {
    let own_folder = || {
        path.filter(|path| !io::is_stdin(path))
            .and_then(Path::parent)
    };
    match files_dir.or_else(own_folder) {
        Some(folder) => payload::parse(
            source,
            payload::Options {
                kind,
                part,
                files: &io::Confined(folder.to_owned()),
            },
        ),
        None => payload::parse(
            source,
            payload::Options {
                kind,
                part,
                ..Default::default()
            },
        ),
    }
}

/// `path`, or stdin where none is given and stdin is not a terminal.
pub fn or_stdin(path: Option<&Path>) -> Result<&Path> {
    if path.is_none() && io::stdin_is_terminal() {
        bail!("no payload is given; name a file, or pipe one in");
    }
    Ok(path.unwrap_or(Path::new("-")))
}

impl Selection {
    pub fn load(&self, path: Option<&Path>) -> Result<Layer> {
        let path = or_stdin(path)?;
        Ok(parse(
            &io::read(path)?,
            Some(path),
            self.files_dir.as_deref(),
            None,
            None,
        ))
    }

    /// The chosen payload. One past a limit is refused here, whatever the command and its flags.
    pub fn choose<'a>(&self, root: &'a Layer) -> Result<&'a Layer> {
        let (payloads, file) = (root.payloads(), root.raw.file());
        let mut damage = root.damage();
        if damage.has(&rules::INPUT_LIMIT) || (payloads.is_empty() && damage.has_errors()) {
            damage
                .diagnostics
                .retain(|found| payloads.is_empty() || found.rule == &rules::INPUT_LIMIT);
            return Err(refuse(root, damage, format!("{file} cannot be read")));
        }
        let index = self.select.map_or(0, |number| number as usize - 1);
        let Some(&chosen) = payloads.get(index) else {
            return Err(refusal(match payloads.len() {
                0 => format!("{file} holds no user-data"),
                total => format!(
                    "{file} holds only {}; lower `--select`",
                    count(total, "payload")
                ),
            }));
        };
        if payloads.len() > 1 && self.select.is_none() {
            let name = chosen
                .name
                .as_ref()
                .map(|name| format!(" ({name})"))
                .unwrap_or_default();
            io::note(&format!(
                "{file} holds {} payloads; this is the first{name}, and `--select N` takes another",
                payloads.len()
            ));
        }
        Ok(chosen)
    }

    /// The chosen payload, if all of it can be read or `force` is set.
    pub fn choose_sound<'a>(&self, root: &'a Layer, force: Option<bool>) -> Result<&'a Layer> {
        let chosen = self.choose(root)?;
        let damage = chosen.damage();
        match force {
            _ if !damage.has_errors() => {}
            Some(true) => io::tell_findings(&findings(root, damage)),
            Some(false) => {
                return Err(refuse(
                    root,
                    damage,
                    format!(
                        "{} is damaged; `--force` goes on with what can be read",
                        root.raw.file()
                    ),
                ));
            }
            None => {
                return Err(refuse(
                    root,
                    damage,
                    format!("{} is damaged", root.raw.file()),
                ));
            }
        }
        Ok(chosen)
    }
}

/// A report that did not come from the checks, ready to show.
pub fn findings(root: &Layer, mut report: Report) -> Vec<Finding> {
    if !report.diagnostics.is_empty() && !report.has(&rules::INPUT_LIMIT) {
        check::hide_secrets(root, &mut report);
    }
    render::findings(&report, false, true)
}

pub fn refuse(root: &Layer, report: Report, message: String) -> anyhow::Error {
    Refusal {
        findings: findings(root, report),
        message,
    }
    .into()
}

/// A JSON file that is not a payload.
pub fn json_document(source: &Src) -> Result<Node, String> {
    json::parse(source).map_err(|fault| {
        let (line, column) = source.span(fault.range.clone()).position();
        format!(
            "{}:{line}:{column}: {}; {}",
            source.file(),
            fault.message,
            fault.help
        )
    })
}
