//! Where Terraform's providers keep user-data.

/// The names that it has as an argument, in a block, or as a key of a map such as `metadata`.
pub const USER_DATA_NAMES: [&str; 22] = [
    "user_data",
    "user_data_base64",
    "user_data_raw",
    "user-data",
    "userdata",
    "custom_data",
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
