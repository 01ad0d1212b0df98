//! Accounts, passwords and keys.

mod credentials;
mod logins;

pub use credentials::{chpasswd_lines, passwords_for_hashes, unusable_keys};
pub use logins::{conflicting_options, locked_passwords, missing_default_user, sudo_without_rule};
