//! `size-check`: payloads against the limits of platforms.

use std::cell::LazyCell;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;

use crate::diagnostic::rules::INPUT_LIMIT;
use crate::diagnostic::wording::count;
use crate::ops::finding::{Messages, WithMessages, with_messages};
use crate::ops::input::{Input, Selection};
use crate::ops::pack;
use crate::payload::compress::Framing;
use crate::payload::compress::{Content, Target};
use crate::payload::provider::{PROVIDERS, Provider};
use crate::payload::size::{self, Audience, Cost, Measure, Sent, Status};
use crate::payload::{self, Kind};
use crate::source::Files;
use crate::syntax::secret::Secrets;

pub struct Request {
    pub inputs: Vec<Input>,
    pub selection: Selection,
    /// With none of these and no `limit`, every platform is shown and none can fail.
    pub providers: Vec<Provider>,
    pub limit: Option<usize>,
    pub warn_at_percent: f64,
    /// Measure the bytes as they are, even if they are base64 of user-data.
    pub raw: bool,
    pub breakdown: bool,
}

pub struct Sized {
    pub file: String,
    /// What a platform would hand to the guest.
    pub payload: Vec<u8>,
    /// An outer base64 was taken as the API's own.
    pub was_base64: bool,
    pub verdicts: Vec<Verdict>,
    pub costs: Vec<Cost>,
}

pub struct Verdict {
    pub measure: Measure,
    pub status: Status,
    /// It is over a confirmed limit that the request names.
    pub fails: bool,
    /// What would make it fit.
    pub help: Option<String>,
}

impl Request {
    pub fn names_a_limit(&self) -> bool {
        self.limit.is_some() || !self.providers.is_empty()
    }

    fn platforms(&self) -> Vec<Provider> {
        if !self.names_a_limit() {
            return PROVIDERS.to_vec();
        }
        let own_limit = Provider::with_limit(None, self.limit);
        self.providers.iter().copied().chain(own_limit).collect()
    }
}

pub fn measure(request: &Request, files: &dyn Files) -> Result<WithMessages<Vec<Sized>>> {
    with_messages(|messages| {
        let paths = request.inputs.iter().filter_map(Input::path);
        let folders = Vec::from_iter(paths.filter(|path| files.is_folder(path)));
        let mut all = Vec::new();
        for input in &request.inputs {
            let selection = match input {
                Input::File(path) => request.selection.among(path, &folders, files),
                Input::Only(_) => request.selection.clone(),
            };
            let loaded = pack::load(&selection, input, files, messages)?;
            // A verdict must hold for all that the file holds.
            let is_about_all =
                request.names_a_limit() && request.selection.number.is_none() && !request.raw;
            let numbers = match loaded.root.payloads().len() {
                several @ 2.. if is_about_all => (1..=several).map(NonZeroUsize::new).collect(),
                _ => vec![request.selection.number],
            };
            for number in numbers {
                let selection = Selection {
                    number,
                    ..request.selection.clone()
                };
                let mut sized = measure_one(request, &loaded, &selection, messages)?;
                if let Some(folder) = input.path().filter(|path| files.is_folder(path)) {
                    advise_packing(&mut sized, folder, request, files);
                }
                all.push(sized);
            }
        }
        Ok(all)
    })
}

/// `pack` starts from a folder's own files, and so may get further than `compress` does with its output.
fn advise_packing(sized: &mut Sized, folder: &Path, request: &Request, files: &dyn Files) {
    for verdict in sized
        .verdicts
        .iter_mut()
        .filter(|verdict| verdict.help.is_some())
    {
        let provider = verdict.measure.provider;
        let Some(bytes) = pack::fitted_size(folder, &request.selection, provider, files) else {
            continue;
        };
        let flag = match request
            .limit
            .filter(|_| !request.providers.contains(&provider))
        {
            Some(limit) => format!("--limit {limit}"),
            None => format!("--provider {}", provider.name),
        };
        verdict.help = Some(format!(
            "`userdata pack {flag}` brings it to {}, which fits",
            count(bytes, "byte")
        ));
    }
}

fn measure_one(
    request: &Request,
    loaded: &pack::Loaded,
    selection: &Selection,
    messages: &mut Messages,
) -> Result<Sized> {
    let root = &loaded.root;
    // Any bytes can be measured; only a limit on input stops that.
    let damage = root.damage();
    let is_plain = request.raw || (root.payloads().is_empty() && damage.has_errors());
    let payload = if is_plain && !damage.has(&INPUT_LIMIT) {
        root
    } else {
        selection.choose(root, messages)?
    };
    let is_translated = payload.kind() == Kind::Butane && !request.raw;
    let translated = is_translated.then(|| Content::of(payload).plain(&Target::default()));

    // A folder's own files have the names that its author knows.
    let pieces = loaded
        .sources
        .as_ref()
        .map_or(vec![payload], pack::Sources::payloads);
    let mask = LazyCell::new(|| payload::mask_of(&[root], Secrets::Masked));
    let mut verdicts = Vec::new();
    for provider in request.platforms() {
        let measure = match &translated {
            Some(form) => Measure::of_form(form, provider),
            None if request.raw => Measure::new(root.raw().bytes(), Sent::AsText, provider),
            None => Measure::of_layer(payload, provider),
        };
        let is_over = request.names_a_limit() && !measure.fits();
        let advise = || size::advise(&Content::of(payload), &pieces, provider, Audience::Checker);
        verdicts.push(Verdict {
            measure,
            status: measure.status(request.warn_at_percent),
            fails: is_over && provider.confirmed,
            help: is_over.then(|| mask.message(&advise(), &[])),
        });
    }

    let mut costs = Vec::new();
    if request.breakdown {
        let compressed = Content::of(payload).compressed(&Target::default(), Framing::Anew);
        costs = size::breakdown(&pieces, compressed.bytes.len());
        costs
            .iter_mut()
            .for_each(|cost| cost.name = mask.text(&cost.name));
    }
    let was_base64 = !request.raw && !std::ptr::eq(payload, payload.shipped());
    let shipped = if was_base64 {
        payload.shipped()
    } else {
        payload
    };
    Ok(Sized {
        file: root.raw().file().into(),
        payload: shipped.raw().bytes().to_vec(),
        was_base64,
        verdicts,
        costs,
    })
}

/// Of one input's payloads, the first that is over a limit, or else the first.
pub fn worst(mut sized: Vec<Sized>) -> Sized {
    let is_over = |one: &Sized| one.verdicts.iter().any(|verdict| verdict.fails);
    sized.swap_remove(sized.iter().position(is_over).unwrap_or(0))
}
