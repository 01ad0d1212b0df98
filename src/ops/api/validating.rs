//! The library's `validate`.

use anyhow::ensure;

use super::error::{self, Error};
use super::finding::{Finding, findings};
use super::input::{InMemory, Input, allowed_rules, named, path_of};
use crate::boot::Image;
use crate::ops::finding::Detail;
use crate::ops::input::{CheckSettings, Fragment};
use crate::ops::validate::{Filter, Request, Subject};
use crate::payload::Kind;
use crate::payload::provider::Provider;

/// What [`validate`] is to check, and how. The options are those of the command's flags.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValidateRequest {
    /// The files to check: payloads, LXD profiles, or files that hold user-data, such as Terraform's.
    pub inputs: Vec<Input>,
    /// Further files that the inputs refer to, such as templates and Butane's `local` files.
    pub files: Vec<Input>,
    /// The inputs are the fragments of one payload, or the LXD profiles of one instance, in order.
    pub together: bool,
    /// What the inputs are, as for `--type`: `cloud-config`, `network-config`, `ignition`, `butane` or `lxd`.
    pub kind: Option<String>,
    /// A platform such as `aws` or `lxd`, which must be able to deliver the payload.
    pub provider: Option<String>,
    /// The guest's image, such as `ubuntu`.
    pub image: Option<String>,
    /// The image's release of cloud-init, such as `24.4`.
    pub cloud_init_version: Option<String>,
    /// A budget of your own for each whole payload, in bytes. It holds beside the platform's limit.
    pub limit: Option<usize>,
    /// The rules and groups that are not reported.
    pub allow: Vec<String>,
    /// A warning fails too.
    pub strict: bool,
}

impl ValidateRequest {
    /// Checks each of these by itself.
    pub fn new(inputs: impl IntoIterator<Item = Input>) -> Self {
        Self {
            inputs: inputs.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// What [`validate`] found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Validation {
    /// There is no error, and under `strict` no warning.
    pub passes: bool,
    /// The findings, in the order of the inputs.
    pub findings: Vec<Finding>,
    /// How many pieces of user-data were checked.
    pub sites_checked: usize,
    /// How many were found in a host file, but have a text that is not known before launch.
    pub sites_not_checked: usize,
}

/// Finds what would stop user-data from booting as it is written.
///
/// ```
/// use userdata::{Input, ValidateRequest};
///
/// let config = Input::new("web.yaml", "#cloud-config\nruncmds: [date]\n");
/// let mut request = ValidateRequest::new([config]);
/// request.image = Some("ubuntu".into());
///
/// let validation = userdata::validate(&request)?;
/// assert!(!validation.passes);
/// assert_eq!(validation.findings[0].rule, "schema/unknown-key");
/// assert_eq!(validation.findings[0].line, 2);
/// # Ok::<(), userdata::Error>(())
/// ```
///
/// # Errors
///
/// A mistake in the data is a finding, and no error. The call fails if the request has no input or an unknown name
/// in an option, or if fragments that are checked together are past a limit on input.
pub fn validate(request: &ValidateRequest) -> Result<Validation, Error> {
    error::run(|| {
        let files = InMemory::of(request.inputs.iter().chain(&request.files))?;
        let mut validation = crate::ops::validate::validate(&operation(request)?, &files)?.result;
        if let Some(error) = validation.unreadable.pop() {
            return Err(error);
        }
        let sites_checked = validation.sites_checked();
        Ok(Validation {
            passes: !validation.fails,
            findings: findings(&validation.findings),
            sites_checked,
            sites_not_checked: validation.sites.len() - sites_checked,
        })
    })
}

fn operation(request: &ValidateRequest) -> anyhow::Result<Request> {
    ensure!(
        !request.inputs.is_empty(),
        "`inputs` is empty; give a file to check"
    );
    let paths = request.inputs.iter().map(path_of);
    let subject = if request.together {
        Subject::Together(paths.map(Fragment::Path).collect(), Default::default())
    } else {
        Subject::Paths(paths.collect(), Filter::default())
    };
    Ok(Request {
        subject,
        kind: named("kind", &request.kind, Kind::of_document)?,
        provider: named("provider", &request.provider, Provider::named)?,
        check: CheckSettings {
            strict: request.strict,
            limit: request.limit,
            allow: allowed_rules(&request.allow)?,
            image: named("image", &request.image, Image::named)?,
            cloud_init_version: named(
                "cloud_init_version",
                &request.cloud_init_version,
                str::parse,
            )?,
            ..CheckSettings::default()
        },
        settings_near: None,
        detail: Detail::PositionsOnly,
        variables: Default::default(),
        instance: None,
        runs_shellcheck: false,
        records: crate::ops::validate::Records::Nothing,
    })
}
