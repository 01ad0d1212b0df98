//! The platforms: how much user-data each takes, what it counts, and what it can carry to the guest.

use crate::wording;

/// What a platform's limit is measured on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Payload,
    Base64,
    /// The string in the request: the text itself, or the base64 that stands for binary.
    StringSent,
}

/// How a compressed payload can reach cloud-init.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carries {
    Gzip,
    /// Text only, but the datasource undoes base64.
    Base64Gzip,
    /// Text only; cloud-init still opens a gzip part inside MIME.
    GzipParts,
    /// Heat takes text and damages encoded parts.
    PlainText,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Provider {
    pub name: &'static str,
    pub limit: Option<usize>,
    pub unit: Unit,
    /// The platform's schema, source or API error gives the number. Only such a limit fails a build.
    pub confirmed: bool,
    pub carries: Carries,
    pub source: &'static str,
}

const fn row(
    name: &'static str,
    limit: usize,
    unit: Unit,
    carries: Carries,
    source: &'static str,
) -> Provider {
    Provider {
        name,
        limit: Some(limit),
        unit,
        confirmed: true,
        carries,
        source,
    }
}

const fn unconfirmed(provider: Provider) -> Provider {
    Provider {
        confirmed: false,
        ..provider
    }
}

const fn unlimited(name: &'static str, source: &'static str) -> Provider {
    Provider {
        name,
        limit: None,
        unit: Unit::Payload,
        confirmed: false,
        carries: Carries::GzipParts,
        source,
    }
}

pub const AWS: Provider = row(
    "aws",
    16_384,
    Unit::Payload,
    Carries::Gzip,
    "EC2 User Guide; the API's error",
);
pub const NOVA: Provider = row(
    "nova",
    65_535,
    Unit::Base64,
    Carries::Gzip,
    "Nova's API schema for servers",
);

pub const PROVIDERS: &[Provider] = {
    use {Carries::*, Unit::*};
    &[
        AWS,
        row(
            "aws-launch-configuration",
            21_847,
            Base64,
            Gzip,
            "the Auto Scaling API's error",
        ),
        row(
            "eks",
            16_384,
            Payload,
            GzipParts,
            "as a launch template; AWS's own parts may count too",
        ),
        NOVA,
        row(
            "heat",
            65_535,
            Base64,
            PlainText,
            "Nova's limit, after Heat's additions",
        ),
        row(
            "azure",
            87_380,
            Base64,
            Gzip,
            "the compute API's error for customData",
        ),
        row(
            "gcp",
            262_144,
            StringSent,
            Base64Gzip,
            "Compute API reference, Metadata.Items",
        ),
        unconfirmed(row(
            "digitalocean",
            65_536,
            StringSent,
            GzipParts,
            "the API description (64 KiB)",
        )),
        row("hetzner", 32_768, StringSent, Base64Gzip, "the API's error"),
        row(
            "oracle",
            32_000,
            Base64,
            Gzip,
            "the API's error; SSH keys and other metadata count too",
        ),
        unconfirmed(row(
            "alibaba",
            32_768,
            Payload,
            Gzip,
            "ECS SDK (32 KB); older pages say 16 KB",
        )),
        unconfirmed(row(
            "akamai",
            16_384,
            Payload,
            Gzip,
            "Linode's Cluster API provider; the API says 65,535",
        )),
        unlimited("vultr", "no limit found"),
        unconfirmed(row(
            "exoscale",
            32_768,
            Base64,
            Gzip,
            "the vendor's clients, which refuse exactly 32,768",
        )),
        unconfirmed(row(
            "cloudstack",
            32_768,
            Base64,
            Gzip,
            "the default of vm.userdata.max.length",
        )),
        unconfirmed(row(
            "ibm",
            65_536,
            StringSent,
            GzipParts,
            "VPC documentation (64 K bytes)",
        )),
        unconfirmed(row(
            "scaleway",
            127_998,
            StringSent,
            GzipParts,
            "the Terraform provider's check",
        )),
        row(
            "kubevirt",
            2_048,
            Payload,
            Gzip,
            "admission check on inline data; a Secret is not checked",
        ),
        unconfirmed(row(
            "vmware",
            65_536,
            StringSent,
            Gzip,
            "vm-operator; others report 1 MiB for the whole VMX",
        )),
        unlimited("lxd", "no limit found in LXD or Incus"),
    ]
};

impl Provider {
    /// Any platform that takes only text, where none is named.
    pub const TEXT_ONLY: Self = unlimited("custom", "");

    pub fn named(name: &str) -> Result<Self, String> {
        let wanted = if name == "openstack" { "nova" } else { name };
        PROVIDERS
            .iter()
            .find(|provider| provider.name == wanted)
            .copied()
            .ok_or_else(|| {
                let hint = match wording::nearest(name, Self::names()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("use {}", wording::either(Self::names())),
                };
                format!("unknown provider {}; {hint}", wording::quote(name))
            })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        PROVIDERS
            .iter()
            .map(|provider| provider.name)
            .chain(["openstack"])
    }

    /// `--limit` counts payload bytes and replaces the number of `--provider`, not what it can carry.
    pub fn with_limit(provider: Option<Self>, limit: Option<usize>) -> Option<Self> {
        let Some(limit) = limit else { return provider };
        let (name, carries) = provider.map_or(("custom", Carries::Gzip), |known| {
            (known.name, known.carries)
        });
        Some(row(name, limit, Unit::Payload, carries, "--limit"))
    }

    pub fn is_heat(&self) -> bool {
        self.name == "heat"
    }

    pub fn needs_mime(&self) -> bool {
        self.name == "eks"
    }

    pub fn runs_ignition(&self) -> bool {
        !matches!(self.name, "eks" | "lxd")
    }

    pub fn ignition_reads_gzip(&self) -> bool {
        matches!(self.name, "akamai" | "vmware")
    }

    /// Whether an outer base64 reaches the guest undecoded: neither the API nor the reader takes it off.
    pub fn keeps_base64(&self, ignition: bool) -> bool {
        match self.carries {
            Carries::Gzip => false,
            Carries::Base64Gzip => ignition,
            // These two APIs ask for base64 themselves.
            Carries::GzipParts | Carries::PlainText => !matches!(self.name, "eks" | "vultr"),
        }
    }

    /// What else the launch must set before the guest decodes a payload that is base64, of gzip or not.
    pub fn encoding_setting(&self, ignition: bool, gzip: bool) -> Option<String> {
        let (key, value) = match (self.name, ignition) {
            ("gcp", false) => ("the metadata key `user-data-encoding`", "base64"),
            ("vmware", false) => (
                "`guestinfo.userdata.encoding`",
                if gzip { "gzip+base64" } else { "base64" },
            ),
            ("vmware", true) => (
                "`guestinfo.ignition.config.data.encoding`",
                if gzip { "gzip+base64" } else { "base64" },
            ),
            _ => return None,
        };
        Some(format!("{key} to `{value}`"))
    }
}
