//! The platforms: how much user-data each takes, what it counts, and what it can carry to the guest.

use crate::diagnostic::wording;

/// The program on the guest that reads a payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
pub enum Agent {
    #[serde(rename = "cloud-config")]
    CloudInit,
    #[serde(rename = "ignition")]
    Ignition,
}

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
pub enum IgnitionReads {
    /// The platform cannot boot from Ignition.
    Nothing,
    Json,
    JsonOrGzip,
}

/// The settings of a launch that tell the guest how its payload is encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EncodingKeys {
    cloud_init: &'static str,
    ignition: Option<&'static str>,
    /// The value for the base64 of gzip.
    gzipped: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Provider {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub limit: Option<usize>,
    pub unit: Unit,
    /// The platform's schema, source or API error gives the number. Only such a limit fails a build.
    pub confirmed: bool,
    pub source: &'static str,
    pub carries: Carries,
    pub ignition_reads: IgnitionReads,
    /// It takes cloud-init's data only as MIME multipart.
    pub needs_mime: bool,
    /// Heat rebuilds the payload, and adds to it, before the limit applies.
    pub is_through_heat: bool,
    /// Its API asks for base64, although the guest can get only text.
    pub asks_for_base64: bool,
    /// cloud-init's datasource takes off a layer of base64 that reaches it.
    pub undoes_second_base64: bool,
    /// Only the guest decodes base64, and only if it is one padded line.
    pub needs_strict_base64: bool,
    pub encoding_keys: Option<EncodingKeys>,
    /// A shell pattern for the exact models of its local disks.
    pub local_disks: Option<&'static str>,
    /// Some of its machines boot from SCSI, and have a local disk as their first NVMe one.
    pub may_boot_beside_nvme: bool,
}

const fn unlimited(name: &'static str, source: &'static str) -> Provider {
    Provider {
        name,
        alias: None,
        limit: None,
        unit: Unit::Payload,
        confirmed: false,
        source,
        carries: Carries::GzipParts,
        ignition_reads: IgnitionReads::Json,
        needs_mime: false,
        is_through_heat: false,
        asks_for_base64: false,
        undoes_second_base64: false,
        needs_strict_base64: false,
        encoding_keys: None,
        local_disks: None,
        may_boot_beside_nvme: false,
    }
}

const fn unconfirmed(
    name: &'static str,
    limit: usize,
    unit: Unit,
    carries: Carries,
    source: &'static str,
) -> Provider {
    Provider {
        limit: Some(limit),
        unit,
        carries,
        ..unlimited(name, source)
    }
}

const fn row(
    name: &'static str,
    limit: usize,
    unit: Unit,
    carries: Carries,
    source: &'static str,
) -> Provider {
    Provider {
        confirmed: true,
        ..unconfirmed(name, limit, unit, carries, source)
    }
}

pub const AWS: Provider = Provider {
    undoes_second_base64: true,
    local_disks: Some("'Amazon EC2 NVMe Instance Storage'"),
    ..row(
        "aws",
        16_384,
        Unit::Payload,
        Carries::Gzip,
        "EC2 User Guide; the API's error",
    )
};

pub const NOVA: Provider = Provider {
    alias: Some("openstack"),
    ..row(
        "nova",
        65_535,
        Unit::Base64,
        Carries::Gzip,
        "Nova's API schema for servers",
    )
};

pub const PROVIDERS: &[Provider] = {
    use {Carries::*, Unit::*};
    &[
        AWS,
        Provider {
            undoes_second_base64: true,
            ..row(
                "aws-launch-configuration",
                21_847,
                Base64,
                Gzip,
                "the Auto Scaling API's error",
            )
        },
        Provider {
            ignition_reads: IgnitionReads::Nothing,
            needs_mime: true,
            asks_for_base64: true,
            ..row(
                "eks",
                16_384,
                Payload,
                GzipParts,
                "as a launch template; AWS's own parts may count too",
            )
        },
        NOVA,
        Provider {
            is_through_heat: true,
            ..row(
                "heat",
                65_535,
                Base64,
                PlainText,
                "Nova's limit, after Heat's additions",
            )
        },
        Provider {
            local_disks: Some("'Microsoft NVMe Direct Disk' | 'Microsoft NVMe Direct Disk v2'"),
            may_boot_beside_nvme: true,
            ..row(
                "azure",
                87_380,
                Base64,
                Gzip,
                "the compute API's error for customData",
            )
        },
        Provider {
            encoding_keys: Some(EncodingKeys {
                cloud_init: "the metadata key `user-data-encoding`",
                ignition: None,
                gzipped: "base64",
            }),
            // Not a prefix match: `nvme_card-pd` is a persistent disk.
            local_disks: Some("nvme_card | nvme_card[0-9] | nvme_card[0-9][0-9] | EphemeralDisk"),
            ..row(
                "gcp",
                262_144,
                StringSent,
                Base64Gzip,
                "Compute API reference, Metadata.Items",
            )
        },
        unconfirmed(
            "digitalocean",
            65_536,
            StringSent,
            GzipParts,
            "the API description (64 KiB)",
        ),
        Provider {
            needs_strict_base64: true,
            ..row("hetzner", 32_768, StringSent, Base64Gzip, "the API's error")
        },
        row(
            "oracle",
            32_000,
            Base64,
            Gzip,
            "the API's error; SSH keys and other metadata count too",
        ),
        unconfirmed(
            "alibaba",
            32_768,
            Payload,
            Gzip,
            "ECS SDK (32 KB); older pages say 16 KB",
        ),
        Provider {
            ignition_reads: IgnitionReads::JsonOrGzip,
            undoes_second_base64: true,
            ..unconfirmed(
                "akamai",
                16_384,
                Payload,
                Gzip,
                "Linode's Cluster API provider; the API says 65,535",
            )
        },
        Provider {
            asks_for_base64: true,
            ..unlimited("vultr", "no limit found")
        },
        unconfirmed(
            "exoscale",
            32_767,
            Base64,
            Gzip,
            "the vendor's clients, which refuse exactly 32,768",
        ),
        unconfirmed(
            "cloudstack",
            32_768,
            Base64,
            Gzip,
            "the default of vm.userdata.max.length",
        ),
        unconfirmed(
            "ibm",
            65_536,
            StringSent,
            GzipParts,
            "VPC documentation (64 K bytes)",
        ),
        unconfirmed(
            "scaleway",
            127_998,
            StringSent,
            GzipParts,
            "the Terraform provider's check",
        ),
        row(
            "kubevirt",
            2_048,
            Payload,
            Gzip,
            "admission check on inline data; a Secret is not checked",
        ),
        Provider {
            ignition_reads: IgnitionReads::JsonOrGzip,
            encoding_keys: Some(EncodingKeys {
                cloud_init: "`guestinfo.userdata.encoding`",
                ignition: Some("`guestinfo.ignition.config.data.encoding`"),
                gzipped: "gzip+base64",
            }),
            ..unconfirmed(
                "vmware",
                65_536,
                StringSent,
                Gzip,
                "vm-operator; others report 1 MiB for the whole VMX",
            )
        },
        Provider {
            ignition_reads: IgnitionReads::Nothing,
            ..unlimited("lxd", "no limit found in LXD or Incus")
        },
        Provider {
            ignition_reads: IgnitionReads::Nothing,
            ..unlimited("incus", "no limit found in LXD or Incus")
        },
        row(
            "proxmox",
            1_048_576,
            Payload,
            Gzip,
            "qemu-server's limit on a snippet",
        ),
        Provider {
            carries: Gzip,
            ..unlimited("nocloud", "a seed has no limit")
        },
    ]
};

impl Provider {
    /// Any platform that takes only text, where none is named.
    pub const TEXT_ONLY: Self = unlimited("custom", "");

    pub fn named(name: &str) -> Result<Self, String> {
        if let Some(provider) = PROVIDERS
            .iter()
            .find(|provider| provider.name == name || provider.alias == Some(name))
        {
            return Ok(*provider);
        }
        let hint = wording::suggestion(name, Self::names());
        Err(format!("unknown provider {}; {hint}", wording::quote(name)))
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        let aliases = PROVIDERS.iter().filter_map(|provider| provider.alias);
        PROVIDERS
            .iter()
            .map(|provider| provider.name)
            .chain(aliases)
    }

    /// `--limit` counts payload bytes and replaces the number of `--provider`, not what it can carry.
    pub fn with_limit(provider: Option<Self>, limit: Option<usize>) -> Option<Self> {
        if limit.is_none() {
            return provider;
        }
        let platform = provider.unwrap_or(Self {
            carries: Carries::Gzip,
            ..Self::TEXT_ONLY
        });
        Some(Self {
            limit,
            unit: Unit::Payload,
            confirmed: true,
            source: "--limit",
            ..platform
        })
    }

    pub fn is_ec2(&self) -> bool {
        self.name.starts_with("aws") || self.name == "eks"
    }

    pub fn runs_ignition(&self) -> bool {
        self.ignition_reads != IgnitionReads::Nothing
    }

    pub fn ignition_reads_gzip(&self) -> bool {
        self.ignition_reads == IgnitionReads::JsonOrGzip
    }

    /// Whether an outer base64 reaches the guest undecoded: neither the API nor the agent takes it off.
    pub fn keeps_base64(&self, agent: Agent) -> bool {
        match self.carries {
            Carries::Gzip => false,
            Carries::Base64Gzip => agent == Agent::Ignition,
            Carries::GzipParts | Carries::PlainText => !self.asks_for_base64,
        }
    }
}

impl EncodingKeys {
    pub fn key(&self, agent: Agent) -> Option<&'static str> {
        match agent {
            Agent::CloudInit => Some(self.cloud_init),
            Agent::Ignition => self.ignition,
        }
    }

    pub fn value_for_gzip(&self) -> &'static str {
        self.gzipped
    }
}
