//! What each consumer's format means. Nothing here decodes layers or touches files.

pub mod butane;
pub mod certificates;
pub mod cloud_config;
pub mod header;
pub mod heat;
pub mod ignition;
pub mod lxd;
pub mod mode;
pub mod schema;
pub mod script;

pub mod ssh_key;
pub mod systemd;

pub mod unix_path;
pub mod wrapper;
