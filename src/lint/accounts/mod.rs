//! Accounts, passwords and keys.

mod credentials;
pub mod ignored;
mod logins;
pub mod privileges;
pub mod useradd;

pub use credentials::{chpasswd_lines, host_keys, passwords_for_hashes, unusable_keys};
pub use logins::{conflicting_options, locked_passwords, missing_default_user, sudo_without_rule};
