//! Readers of what stands inside a config.

pub mod shell;
