//! Readers of what stands inside a config.

pub mod cron;
pub mod data;
mod flaw;
pub mod lines;
pub mod shell;
pub mod sshd;
pub mod sudoers;
mod table;
pub mod unit;

pub use flaw::{Cure, Flaw, Weight, range_in};
