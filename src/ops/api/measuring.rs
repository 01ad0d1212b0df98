//! The library's `measure`.

use anyhow::anyhow;

use super::error::{self, Error};
use super::input::{InMemory, Input, path_of};
use crate::ops::input::{self, Selection};
use crate::ops::measure::{Request, Verdict};
use crate::payload::provider::Provider;
use crate::payload::size::WARN_AT_PERCENT;

/// What [`measure`] is to measure, and for where.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeasureRequest {
    /// Any bytes. An outer base64 that holds user-data is taken as the API's own, and is not counted.
    pub payload: Input,
    /// A platform such as `aws` or `nova`.
    pub provider: String,
}

impl MeasureRequest {
    /// Measures this payload for this platform.
    pub fn new(payload: Input, provider: impl Into<String>) -> Self {
        Self {
            payload,
            provider: provider.into(),
        }
    }
}

/// How a payload stands against a platform's limit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measurement {
    /// It is not over the limit.
    pub fits: bool,
    /// The payload's size in bytes.
    pub bytes: usize,
    /// Its size in the platform's unit, which may be characters of base64.
    pub counted: usize,
    /// The limit in that unit, where one is known.
    pub limit: Option<usize>,
    /// The platform's own schema, source or error gives that limit.
    pub limit_is_confirmed: bool,
    /// How many more payload bytes would fit. It is negative over the limit.
    pub headroom: Option<i64>,
    /// What would make it fit, where it does not.
    pub help: Option<String>,
}

/// Measures a payload the way a platform counts it.
///
/// ```
/// use userdata::{Input, MeasureRequest};
///
/// let payload = Input::new("user-data", "#!/bin/sh\ndate\n");
/// let measurement = userdata::measure(&MeasureRequest::new(payload, "nova"))?;
/// assert!(measurement.fits);
/// // Nova counts the base64.
/// assert_eq!((measurement.bytes, measurement.counted), (15, 20));
/// # Ok::<(), userdata::Error>(())
/// ```
///
/// # Errors
///
/// Being over the limit is no error. The call fails if the provider is unknown, or the payload is past a limit on
/// input.
pub fn measure(request: &MeasureRequest) -> Result<Measurement, Error> {
    error::run(|| {
        let files = InMemory::of([&request.payload])?;
        let sized = crate::ops::measure::measure(&operation(request)?, &files)?.result;
        let Verdict { measure, help, .. } = crate::ops::measure::worst(sized).verdicts.remove(0);
        Ok(Measurement {
            fits: measure.fits(),
            bytes: measure.bytes,
            counted: measure.counted,
            limit: measure.provider.limit,
            limit_is_confirmed: measure.provider.confirmed,
            headroom: measure.headroom,
            help,
        })
    })
}

fn operation(request: &MeasureRequest) -> anyhow::Result<Request> {
    let provider =
        Provider::named(&request.provider).map_err(|cause| anyhow!("`provider`: {cause}"))?;
    Ok(Request {
        inputs: vec![input::Input::File(path_of(&request.payload))],
        selection: Selection::default(),
        providers: vec![provider],
        limit: None,
        warn_at_percent: WARN_AT_PERCENT,
        raw: false,
        breakdown: false,
    })
}
