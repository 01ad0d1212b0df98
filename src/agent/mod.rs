//! What each agent's own format means: cloud-config, Ignition, Butane and their neighbours.
//!
//! Nothing here decodes layers or touches files. It may import from `syntax`, `diagnostic` and `source`.

pub mod autoinstall;
pub mod bottlerocket;
pub mod butane;
pub mod certificates;
pub mod cloud_config;
pub mod header;
pub mod heat;
pub mod ignition;
pub mod lxd;
pub mod machine_config;
pub mod mode;
pub mod node_config;
pub mod schema;
pub mod script;
pub mod seed;
pub mod vendors;
pub mod vocabulary;
pub mod windows;

pub mod ssh_key;
pub mod systemd;

pub mod unix_path;
pub mod wrapper;
