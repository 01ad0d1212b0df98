//! The library's `pack`.

use anyhow::ensure;

use super::error::{self, Error};
use super::finding::{Finding, findings};
use super::input::{InMemory, Input, allowed_rules, named, path_of};
use crate::ops::finding::WithMessages;
use crate::ops::input::{CheckSettings, Fragment};
use crate::ops::pack::{Compress, Destination, Request};
use crate::payload::Strategy;
use crate::payload::provider::Provider;

/// What [`pack`] is to pack, and for where. The options are those of the command's flags.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackRequest {
    /// Cloud-configs, scripts, Ignition or Butane configs, or whole payloads, in order.
    pub fragments: Vec<Input>,
    /// Butane's `local` files.
    pub files: Vec<Input>,
    /// A platform such as `aws`. It sets the limit and the form of compression.
    pub provider: Option<String>,
    /// The most payload bytes allowed, in place of the platform's limit.
    pub limit: Option<usize>,
    /// Always compress, or never. `None` compresses only when that is needed to fit.
    pub gzip: Option<bool>,
    /// Give the payload as one line of base64.
    pub base64: bool,
    /// Fold the cloud-configs into one.
    pub merge: bool,
    /// Respell cloud-config for size.
    pub minify: bool,
    /// Drop comments and indentation from scripts and units.
    pub minify_scripts: bool,
    /// The rules and groups that are not reported.
    pub allow: Vec<String>,
    /// Give a payload despite errors or size, if one can be built at all.
    pub force: bool,
}

impl PackRequest {
    /// Packs these for no platform in particular.
    pub fn new(fragments: impl IntoIterator<Item = Input>) -> Self {
        Self {
            fragments: fragments.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// What [`pack`] made.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packed {
    /// The payload. These are the bytes that the command writes for files of the same names.
    pub bytes: Vec<u8>,
    /// How many more payload bytes would fit, where a limit applies.
    pub headroom: Option<i64>,
    /// The warnings and notes, and under `force` the errors.
    pub findings: Vec<Finding>,
}

/// Checks fragments, and packs them into one payload that fits.
///
/// ```
/// use userdata::{Input, PackRequest};
///
/// let mut request = PackRequest::new([
///     Input::new("base.yaml", "#cloud-config\npackages: [nginx]\n"),
///     Input::new("setup.sh", "#!/bin/sh\necho ready\n"),
/// ]);
/// request.provider = Some("aws".into());
///
/// let packed = userdata::pack(&request)?;
/// assert_eq!(packed.headroom, Some(16_384 - packed.bytes.len() as i64));
/// # Ok::<(), userdata::Error>(())
/// ```
///
/// # Errors
///
/// The call fails with [`ErrorKind::Data`](crate::ErrorKind::Data) and the findings if a fragment has an error or
/// the payload does not fit. It also fails if the request has no fragment, or an unknown name in an option.
pub fn pack(request: &PackRequest) -> Result<Packed, Error> {
    error::run(|| {
        let files = InMemory::of(request.fragments.iter().chain(&request.files))?;
        let WithMessages { result, messages } =
            crate::ops::pack::pack(&operation(request)?, &files)?;
        Ok(Packed {
            bytes: result.packed.output(),
            headroom: result.packed.measure.and_then(|measure| measure.headroom),
            findings: findings(&messages.findings),
        })
    })
}

fn operation(request: &PackRequest) -> anyhow::Result<Request> {
    ensure!(
        !request.fragments.is_empty(),
        "`fragments` is empty; give a file to pack"
    );
    Ok(Request {
        fragments: request
            .fragments
            .iter()
            .map(path_of)
            .map(Fragment::Path)
            .collect(),
        destination: Destination {
            provider: named("provider", &request.provider, Provider::named)?,
            limit: request.limit,
            minify: request.minify,
            minify_scripts: request.minify_scripts,
            raw_gzip: false,
            base64: request.base64,
            force: request.force,
        },
        compress: match request.gzip {
            Some(true) => Compress::Always,
            Some(false) => Compress::Never,
            None => Compress::ToFit,
        },
        merging: Strategy::fold_if(request.merge),
        check: CheckSettings {
            allow: allowed_rules(&request.allow)?,
            ..CheckSettings::default()
        },
        ..Request::default()
    })
}
