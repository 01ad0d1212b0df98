//! What a layer is, without its content.

use crate::diagnostic::wording;
use crate::payload::provider::Agent;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Base64,
    Gzip,
    Mime,
    Archive,
    /// What a cloud's command line prints; each child is a payload.
    Wrapper,
    /// An ISO image; each child is a payload.
    Seed,
    /// An LXD document; each child is a `Profile`, whose children are its keys.
    Lxd,
    Profile,
    CloudConfig,
    Jsonp,
    Include,
    Script,
    Boothook,
    PartHandler,
    NetworkConfig,
    Ignition,
    Butane,
    HeatData,
    Foreign(Foreign),
    Empty,
    Unknown,
}

/// A format that neither cloud-init nor today's Ignition reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    NodeConfig,
    IgnitionSpec2,
    /// A variant or version that only the `butane` program translates.
    Butane,
    WindowsScript,
    /// The YAML of EC2Launch v2, the agent of Windows on EC2.
    Ec2Launch,
    Bottlerocket,
    /// The `autoinstall.yaml` that Ubuntu's installer opens by itself.
    Autoinstall,
}

impl Kind {
    pub const NODE_CONFIG: Self = Self::Foreign(Foreign::NodeConfig);
    pub const IGNITION_2: Self = Self::Foreign(Foreign::IgnitionSpec2);
    pub const WINDOWS_SCRIPT: Self = Self::Foreign(Foreign::WindowsScript);
    pub const OTHER_BUTANE: Self = Self::Foreign(Foreign::Butane);

    /// The kinds that a caller may say a document is.
    pub fn of_document(name: &str) -> Result<Self, String> {
        let kinds = [
            Self::CloudConfig,
            Self::NetworkConfig,
            Self::Ignition,
            Self::Butane,
            Self::Lxd,
        ];
        let found = kinds.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| format!("use {}", wording::either_quoted(kinds.map(Self::name))))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Base64 => "base64",
            Self::Gzip => "gzip",
            Self::Mime => "mime",
            Self::Archive => "cloud-config-archive",
            Self::Wrapper => "api-output",
            Self::Seed => "seed",
            Self::Lxd => "lxd",
            Self::Profile => "lxd-profile",
            Self::CloudConfig => "cloud-config",
            Self::Jsonp => "cloud-config-jsonp",
            Self::Include => "include",
            Self::Script => "script",
            Self::Boothook => "boothook",
            Self::PartHandler => "part-handler",
            Self::NetworkConfig => "network-config",
            Self::Ignition => "ignition",
            Self::Butane | Self::Foreign(Foreign::Butane) => "butane",
            Self::HeatData => "heat-data",
            Self::Foreign(Foreign::NodeConfig) => "eks-nodeconfig",
            Self::Foreign(Foreign::IgnitionSpec2) => "ignition-spec-2",
            Self::Foreign(Foreign::WindowsScript) => "windows-script",
            Self::Foreign(Foreign::Bottlerocket) => "bottlerocket",
            Self::Foreign(Foreign::Ec2Launch) => "ec2launch",
            Self::Foreign(Foreign::Autoinstall) => "autoinstall",
            Self::Empty => "empty",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_encoding(self) -> bool {
        matches!(self, Self::Base64 | Self::Gzip)
    }

    pub fn agent(self) -> Agent {
        if self.is_ignition() {
            Agent::Ignition
        } else {
            Agent::CloudInit
        }
    }

    pub fn is_ignition(self) -> bool {
        matches!(self, Self::Ignition | Self::Butane)
    }
}
