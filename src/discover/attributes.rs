//! Where Terraform's providers keep user-data.

/// The names that it has as an argument, in a block, or as a key of a map such as `metadata`.
pub const USER_DATA_NAMES: [&str; 24] = [
    "user_data",
    "user_data_base64",
    "user_data_raw",
    "user-data",
    "userdata",
    "custom_data",
    "customData",
    "userData",
    "cloud_init",
    "cloud-init",
    "startup-script",
    "metadata_startup_script",
    "windows-startup-script-ps1",
    "guestinfo.userdata",
    "guestinfo.vendordata",
    "guestinfo.ignition.config.data",
    "cloud-init.user-data",
    "cloud-init.vendor-data",
    "cloud-init.network-config",
    "user.user-data",
    "user.vendor-data",
    "user.network-config",
    "vendor_data",
    "cloud_config",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wants {
    Text,
    Base64,
    /// Text, or base64, which is passed through.
    Either,
    /// The same, but not for gzip.
    NoGzip,
}

#[derive(Clone, Copy)]
pub struct Attribute {
    resource: &'static str,
    name: &'static str,
    pub wants: Wants,
    /// `None` where it is not known what reads the value.
    pub provider: Option<&'static str>,
    pub is_startup_script: bool,
    /// The provider refuses a longer value, whatever it holds.
    pub most_characters: Option<usize>,
}

/// `resource` is the start of a resource type.
const fn row(
    resource: &'static str,
    name: &'static str,
    wants: Wants,
    provider: &'static str,
) -> Attribute {
    Attribute {
        resource,
        name,
        wants,
        provider: Some(provider),
        is_startup_script: false,
        most_characters: None,
    }
}

/// The AWS provider counts base64 in full.
const fn aws_text(resource: &'static str, provider: &'static str) -> Attribute {
    Attribute {
        most_characters: Some(16_384),
        ..row(resource, "user_data", Wants::NoGzip, provider)
    }
}

/// LXD and Incus hand the text on as it is.
const fn plain_text(resource: &'static str, name: &'static str) -> Attribute {
    Attribute {
        provider: None,
        ..row(resource, name, Wants::Text, "")
    }
}

/// The first row that fits counts.
static ATTRIBUTES: &[Attribute] = &[
    aws_text("aws_instance", "aws"),
    aws_text("aws_spot_instance_request", "aws"),
    aws_text("aws_launch_configuration", "aws-launch-configuration"),
    row(
        "aws_launch_configuration",
        "user_data_base64",
        Wants::Base64,
        "aws-launch-configuration",
    ),
    row("aws_", "user_data_base64", Wants::Base64, "aws"),
    row("aws_launch_template", "user_data", Wants::Base64, "aws"),
    row("aws_spot_fleet_request", "user_data", Wants::Either, "aws"),
    row("azurerm_linux_", "custom_data", Wants::Base64, "azure"),
    row("azurerm_linux_", "user_data", Wants::Base64, "azure"),
    row("azurerm_windows_", "custom_data", Wants::Base64, "azure"),
    row("azurerm_windows_", "user_data", Wants::Base64, "azure"),
    row(
        "azurerm_orchestrated_",
        "custom_data",
        Wants::Base64,
        "azure",
    ),
    row(
        "azurerm_virtual_machine",
        "custom_data",
        Wants::Either,
        "azure",
    ),
    row("google_compute_", "user-data", Wants::Either, "gcp"),
    row("oci_", "user_data", Wants::Base64, "oracle"),
    row(
        "openstack_compute_instance",
        "user_data",
        Wants::Either,
        "nova",
    ),
    row(
        "digitalocean_droplet",
        "user_data",
        Wants::Text,
        "digitalocean",
    ),
    plain_text("incus_", "cloud-init.user-data"),
    plain_text("incus_", "user.user-data"),
    plain_text("lxd_", "cloud-init.user-data"),
    plain_text("lxd_", "user.user-data"),
    row("vultr_instance", "user_data", Wants::Text, "vultr"),
    row("hcloud_server", "user_data", Wants::Either, "hetzner"),
    row("linode_instance", "user_data", Wants::Base64, "akamai"),
    row("exoscale_", "user_data", Wants::Either, "exoscale"),
    row(
        "scaleway_instance_server",
        "cloud-init",
        Wants::Text,
        "scaleway",
    ),
];

/// Whether a module's own name for an argument says that it is user-data, as `vm_custom_data` does.
pub fn ends_like_user_data(name: &str) -> bool {
    let name = name.trim_end_matches("_base64").trim_end_matches("_b64");
    ["_user_data", "_userdata", "_custom_data"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub fn find(resource: &str, name: &str) -> Attribute {
    let other = Attribute {
        resource: "",
        name: "",
        wants: Wants::Either,
        provider: None,
        is_startup_script: matches!(name, "startup-script" | "metadata_startup_script"),
        most_characters: None,
    };
    let known = ATTRIBUTES
        .iter()
        .find(|row| row.name == name && resource.starts_with(row.resource));
    known.copied().unwrap_or(other)
}
