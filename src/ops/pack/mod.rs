//! `pack` and `compress`: from fragments, or from a payload, to the bytes that a platform takes.
//!
//! `sources` reads them, and `load` lets a folder stand for its payload in the other commands.
//! `parts` and `assembly` put the fragments together, `fit` picks the encoding, and `verify` reads the result back.

mod assembly;

mod fit;
mod heat;
mod ignition;
mod in_place;
mod left_out;
mod literal;
mod load;
mod openshift;
mod packable;
mod parts;
mod size_check;
mod sources;
mod spec_2;
mod verify;

pub use fit::{Compress, Packed};
pub use ignition::combine;
pub use load::{Loaded, fitted_size, folder as load_folder, load, load_forced, load_with};
pub use openshift::Manifest;
pub use size_check::check_size;
pub use sources::Sources;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use crate::agent::ignition::Spec;
use crate::diagnostic::{Report, rules};
use crate::discover::Variables;
use crate::ops::finding::{self, Detail, WithMessages, refusal, with_messages};
use crate::ops::input::{
    self, CheckSettings, Defaults, Fragment, FragmentList, Fragments, Input, OnDamage,
    ParseOptions, Purpose, ResolvedSettings, Selection, Watched,
};
use crate::ops::manifest::Compression;
use crate::payload::compress::Target;
use crate::payload::provider::{Agent, Provider};
use crate::payload::{Layer, Strategy};
use crate::source::Files;
use fit::Shipping;
use literal::KeepPlaceholders;

/// Where a payload is going, and in which form.
#[derive(Debug, Clone, Default)]
pub struct Destination {
    pub provider: Option<Provider>,
    /// The most payload bytes allowed, in place of the platform's limit.
    pub limit: Option<usize>,
    pub minify: bool,
    pub minify_scripts: bool,
    pub raw_gzip: bool,
    pub base64: bool,
    /// Go on despite errors or size, if a payload can be built at all.
    pub force: bool,
}

impl Destination {
    fn shipping(&self, compress: Compress) -> Shipping {
        let target = Target {
            provider: Provider::with_limit(self.provider, self.limit),
            minify: self.minify,
            raw_gzip: self.raw_gzip,
            ..Target::default()
        };
        Shipping {
            target,
            compress,
            base64: self.base64,
            minify_scripts: self.minify_scripts,
            configured: None,
            budget: None,
        }
    }
}

#[derive(Default)]
pub struct Request {
    pub fragments: Vec<Fragment>,
    /// What files from disk are for, where no other fragment says.
    pub agent: Option<Agent>,
    pub destination: Destination,
    pub compress: Compress,
    /// Use MIME even for one fragment.
    pub mime: bool,
    pub merging: Strategy,
    /// The spec to write Ignition in, where it is not the highest of the fragments'.
    pub ignition_version: Option<Spec>,
    pub manifest: Manifest,
    pub variables: Variables,
    /// Which payload to take from a fragment that holds several.
    pub select: Option<NonZeroUsize>,
    pub check: CheckSettings,
    /// The file or folder whose settings apply, where it is not the working folder.
    pub settings_near: Option<PathBuf>,
    /// The file that the caller will write, which must not be among the inputs.
    pub output: Option<PathBuf>,
}

pub struct Pack {
    pub packed: Packed,
    pub sources: Sources,
}

pub fn pack(request: &Request, files: &dyn Files) -> Result<WithMessages<Pack>> {
    let output = request.output.as_deref();
    let watched = &Watched::new(files, output);
    with_messages(|messages| {
        let settings = Defaults::new(&request.check, watched)
            .near(request.settings_near.as_deref(), messages)?;
        let parse_options = ParseOptions {
            files_dir: settings.files_dir.clone(),
            variables: Some(&request.variables),
            ..ParseOptions::new(watched)
        };
        let listed = FragmentList::of(&request.fragments, output, files, messages)?;
        let mut fragments = Fragments::of(
            &listed,
            &request.merging,
            Purpose::Packing,
            &parse_options,
            messages,
        )?;
        let has_placeholders = literal::take_as_written(
            &mut fragments.layers,
            placeholders_to_keep(request, &settings),
            &parse_options,
        );
        let lone_file = match &request.fragments[..] {
            [Fragment::Path(argument)] => Some(input::split_type(argument, files).0),
            _ => None,
        };
        let sources = Sources::of(fragments, &listed, request, watched, messages)?;
        watched.refuse_loss_but_of(lone_file)?;
        let (fragments, payloads) = (&sources.fragments, sources.payloads());
        let options = assembly::Options {
            has_placeholders,
            ..options(request, &settings, &listed, fragments)
        };
        let mut report = fragments.problems.clone();
        let packed = assembly::assemble(&payloads, &options, &mut report);
        if !listed.folders.is_empty() {
            let search = left_out::Search {
                files,
                used: watched.used(),
                is_for_ignition: payloads.iter().all(|one| one.opened().kind().is_ignition()),
            };
            search.report(&listed.folders, packed.as_ref(), &mut report);
        }
        messages
            .notes
            .extend(packed.as_ref().and_then(Packed::note));
        let packed = if options.refuses(&mut report) {
            None
        } else {
            packed
        };
        if let (Some(packed), [only]) = (&packed, &fragments.layers[..]) {
            let is_respelt =
                request.destination.minify_scripts || request.ignition_version.is_some();
            refuse_loss_in_place(watched, only, packed, is_respelt)?;
        }
        messages.findings.extend(finding::findings(
            &report,
            &payloads,
            request.check.secrets,
            Detail::Snippets,
        ));
        match packed {
            Some(packed) => Ok(Pack { packed, sources }),
            None if request.destination.force => Err(refusal(
                "nothing was written: no payload can be built from these fragments",
            )),
            None => Err(refusal(
                "nothing was written; mend the above, or pass it with `--allow RULE` or `--force`",
            )),
        }
    })
}

fn placeholders_to_keep(request: &Request, settings: &ResolvedSettings) -> KeepPlaceholders {
    let allows = |name: &String| name == "template" || name == rules::UNRENDERED.id;
    if request.destination.force || settings.options.allow.iter().any(allows) {
        KeepPlaceholders::ForAny
    } else if request
        .destination
        .provider
        .is_some_and(|provider| provider.is_through_heat)
    {
        KeepPlaceholders::ForHeat
    } else {
        KeepPlaceholders::None
    }
}

fn refuse_loss_in_place(
    watched: &Watched,
    input: &Layer,
    packed: &Packed,
    is_respelt: bool,
) -> Result<()> {
    match watched.refuse_loss() {
        Err(_) if in_place::holds_all_of(input, &packed.form, is_respelt) => Ok(()),
        verdict => verdict,
    }
}

fn options(
    request: &Request,
    settings: &ResolvedSettings,
    listed: &FragmentList,
    fragments: &Fragments,
) -> assembly::Options {
    // A lone folder's manifest says how its payload was framed.
    let arguments = request
        .fragments
        .iter()
        .filter(|one| !matches!(one, Fragment::FromDisk(_)));
    let framing = match (arguments.count(), &listed.folders[..]) {
        (1, [folder]) => folder.manifest.as_ref(),
        _ => None,
    };
    let compression = framing.and_then(|manifest| manifest.compression);
    let compress = match request.compress {
        Compress::ToFit
            if request.destination.raw_gzip
                || compression.is_some()
                || fragments.was_compressed =>
        {
            Compress::Always
        }
        given => given,
    };
    let mut shipping = request.destination.shipping(compress);
    if let Some(manifest) = framing {
        shipping.base64 |= manifest.base64;
        shipping.target.minify |= manifest.minify;
        shipping.minify_scripts |= manifest.minify_scripts;
    }
    // The settings file's platform is only checked: the same flags must give the same bytes in any folder.
    if shipping.target.provider.is_none() {
        shipping.configured = settings.options.provider;
    }
    if request.destination.limit.is_none() {
        shipping.budget = settings.options.budget;
    }
    if compression == Some(Compression::GzipParts) {
        shipping.target.provider.get_or_insert(Provider::TEXT_ONLY);
    }
    let mut check = settings.options.clone();
    check.is_packing = true;
    check.provider = request.destination.provider;
    check.strategy = fragments.merging.clone();
    assembly::Options {
        check,
        shipping,
        mime: request.mime || framing.is_some_and(|manifest| manifest.mime),
        fails_from: settings.fails_from,
        force: request.destination.force,
        has_placeholders: false,
        ignition_version: request.ignition_version,
        manifest: request.manifest,
    }
}

pub struct CompressRequest {
    pub input: Input,
    pub selection: Selection,
    pub destination: Destination,
    /// The file that the caller will write.
    pub output: Option<PathBuf>,
}

pub struct Compressed {
    pub packed: Packed,
    pub bytes_before: usize,
}

pub fn compress(request: &CompressRequest, files: &dyn Files) -> Result<WithMessages<Compressed>> {
    let files = &Watched::new(files, request.output.as_deref());
    with_messages(|messages| {
        let force = request.destination.force;
        let root = load(&request.selection, &request.input, files, messages)?.root;
        files.refuse_loss_but_of(request.input.path())?;
        let payload =
            request
                .selection
                .choose_sound(&root, OnDamage::with_force(force), messages)?;
        let mut report = Report::default();
        let packed = fit::recompress(
            payload,
            &request.destination.shipping(Compress::Always),
            &mut report,
        );
        if let Some(packed) = &packed {
            refuse_loss_in_place(files, &root, packed, request.destination.minify_scripts)?;
            messages.notes.extend(packed.note());
        }
        let has_errors = report.has_errors();
        input::show(&root, report, messages);
        match packed {
            None => Err(refusal(
                "nothing was written: no payload can be built from this",
            )),
            Some(_) if has_errors && !force => {
                Err(refusal("nothing was written; `--force` writes it anyway"))
            }
            Some(packed) => Ok(Compressed {
                packed,
                bytes_before: payload.shipped().raw().len(),
            }),
        }
    })
}
