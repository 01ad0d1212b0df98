//! Readers of text, whichever agent it is for.
//!
//! `doc` reads YAML, JSON and TOML, and `codec` MIME and the encodings. `template` finds placeholders and branches, and
//! `secret` finds and masks secrets. `goss` reads a test, and `log` the logs of a boot. The others read what stands
//! inside a config: shell, units and written files. It may import from `diagnostic` and `source`.

pub mod chmod;
pub mod codec;
pub mod cron;
pub mod data;
pub mod doc;
mod fault;
pub mod goss;
pub mod lines;
#[cfg(feature = "cli")]
pub mod log;
pub mod secret;
pub mod sed;
pub mod shell;
pub mod sshd;
pub mod sudoers;
mod table;
pub mod template;
pub mod unit;

pub use fault::{Fault, Suggestion, range_in};
