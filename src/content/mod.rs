//! Readers of what stands inside a config.

mod flaw;
pub mod shell;
pub mod sudoers;

pub use flaw::Flaw;
