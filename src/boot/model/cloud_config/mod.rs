//! Lowers the keys of the merged cloud-config. Each function is what one of cloud-init's modules does.

mod accounts;
mod commands;
mod disks;
mod files;
mod packages;

pub use accounts::{imported_keys, passwords, public_keys, users_and_groups};
pub use commands::script;
pub use disks::{disks, mounts};
pub use files::{deferred_files, files};
pub use packages::packages;
