//! The two layouts of a seed image.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    NoCloud,
    ConfigDrive,
}

impl Layout {
    pub fn of_label(label: &str) -> Option<Self> {
        [Self::NoCloud, Self::ConfigDrive]
            .into_iter()
            .find(|layout| label == layout.label() || label == layout.label().to_uppercase())
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NoCloud => "cidata",
            Self::ConfigDrive => "config-2",
        }
    }

    pub fn user_data(self) -> &'static str {
        match self {
            Self::NoCloud => "user-data",
            Self::ConfigDrive => "openstack/latest/user_data",
        }
    }

    pub fn meta_data(self) -> &'static str {
        match self {
            Self::NoCloud => "meta-data",
            Self::ConfigDrive => "openstack/latest/meta_data.json",
        }
    }

    /// On a config drive it is JSON around the payload.
    pub fn vendor_data(self) -> &'static str {
        match self {
            Self::NoCloud => "vendor-data",
            Self::ConfigDrive => "openstack/latest/vendor_data.json",
        }
    }

    /// A config drive has OpenStack's own format in its place.
    pub fn network_config(self) -> Option<&'static str> {
        (self == Self::NoCloud).then_some("network-config")
    }
}
