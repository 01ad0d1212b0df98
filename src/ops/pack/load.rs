//! The input of a command that reads a payload. A folder stands for the payload that `pack` makes of it.

use std::path::Path;

use anyhow::Result;

use super::sources::Sources;
use super::{Destination, Pack, Request};
use crate::boot::Arrival;
use crate::diagnostic::{Severity, rules};
use crate::ops::finding::{Messages, Refusal, WithMessages, refusal};
use crate::ops::input::{CheckSettings, Fragment, Input, ParseOptions, Selection};
use crate::payload::provider::Provider;
use crate::payload::{self, Layer};
use crate::source::{Files, Source};

pub struct Loaded {
    pub root: Layer,
    /// What it was packed from just now.
    pub sources: Option<Sources>,
}

impl Loaded {
    /// Of a folder, everything in it leads back to the fragments. `payload` is one of the root's.
    pub fn arrival<'a>(&'a self, payload: &'a Layer) -> Arrival<'a> {
        match &self.sources {
            Some(sources) => sources.arrival(),
            None => Arrival::as_shipped(payload),
        }
    }

    /// All that a message may quote from.
    pub fn roots(&self) -> Vec<&Layer> {
        let fragments = self.sources.iter().flat_map(Sources::payloads);
        fragments.chain([&self.root]).collect()
    }
}

pub fn load(
    selection: &Selection,
    input: &Input,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Loaded> {
    load_with(selection, input, ParseOptions::new(files), messages)
}

pub fn load_with(
    selection: &Selection,
    input: &Input,
    parse_options: ParseOptions,
    messages: &mut Messages,
) -> Result<Loaded> {
    loaded(selection, input, parse_options, false, messages)
}

/// For a payload that has been launched, whatever `pack` has against it.
pub fn load_forced(
    selection: &Selection,
    input: &Input,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Loaded> {
    loaded(selection, input, ParseOptions::new(files), true, messages)
}

fn loaded(
    selection: &Selection,
    input: &Input,
    parse_options: ParseOptions,
    force: bool,
    messages: &mut Messages,
) -> Result<Loaded> {
    let files = parse_options.files;
    let is_folder = |fragment: &Fragment| fragment.path().is_some_and(|path| files.is_folder(path));
    match input {
        Input::File(path) if files.is_folder(path) => packed(
            Fragment::Path(path.clone()),
            selection,
            force,
            files,
            messages,
        ),
        Input::Only(all)
            if all.len() == 1 && (is_folder(&all[0]) || !selection.variables.is_empty()) =>
        {
            packed(all[0].clone(), selection, force, files, messages)
        }
        _ => Ok(Loaded {
            root: selection.load_with(input, parse_options, messages)?,
            sources: None,
        }),
    }
}

pub fn folder(
    path: &Path,
    selection: &Selection,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Loaded> {
    packed(
        Fragment::Path(path.to_owned()),
        selection,
        false,
        files,
        messages,
    )
}

/// The bytes that `pack` makes of a folder for this platform, if they fit.
pub fn fitted_size(
    folder: &Path,
    selection: &Selection,
    provider: Provider,
    files: &dyn Files,
) -> Option<usize> {
    let mut request = request(Fragment::Path(folder.to_owned()), selection, true);
    request.destination.provider = Some(provider);
    let measure = super::pack(&request, files).ok()?.result.packed.measure?;
    measure.fits().then_some(measure.bytes)
}

fn request(fragment: Fragment, selection: &Selection, force: bool) -> Request {
    Request {
        settings_near: fragment.path().map(Path::to_owned),
        fragments: vec![fragment],
        variables: selection.variables.clone(),
        check: CheckSettings {
            // It is the payload that was asked about, wherever that may fit.
            allow: vec![rules::OVER_LIMIT.id.into(), rules::OVER_BUDGET.id.into()],
            files_dir: selection.files_dir.clone(),
            ..CheckSettings::default()
        },
        destination: Destination {
            force,
            ..Destination::default()
        },
        ..Request::default()
    }
}

fn packed(
    fragment: Fragment,
    selection: &Selection,
    force: bool,
    files: &dyn Files,
    messages: &mut Messages,
) -> Result<Loaded> {
    let name = fragment
        .path()
        .map_or("the input".into(), |path| path.display().to_string());
    let request = request(fragment, selection, force);
    let WithMessages {
        result,
        messages: said,
    } = match super::pack(&request, files) {
        Ok(done) => done,
        Err(error) => {
            let Refusal {
                reason,
                messages: said,
            } = error.downcast()?;
            messages.notes.extend(said.notes);
            if said.findings.is_empty() {
                return Err(refusal(reason));
            }
            let help = match said
                .findings
                .iter()
                .any(|found| found.rule == rules::REPLACED.id)
            {
                true => "for `--merge`, give it a `parts.yaml` with `merge: true`",
                false => "mend the above, or list the rule under `allow` in `.userdata.yaml`",
            };
            let serious = said
                .findings
                .into_iter()
                .filter(|found| found.severity > Severity::Note);
            messages.findings.extend(serious);
            return Err(refusal(format!(
                "`pack` refuses {name}, so it stands for no payload; {help}"
            )));
        }
    };
    messages.notes.extend(said.notes);
    let Pack { packed, sources } = result;
    let mut root = payload::parse(
        &Source::input(name, packed.output()),
        payload::Options::default(),
    );
    let payloads = sources.payloads();
    root.label.sensitive.extend(
        payloads
            .iter()
            .flat_map(|layer| layer.label.sensitive.clone()),
    );
    Ok(Loaded {
        root,
        sources: Some(sources),
    })
}
