#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// Without the command, the code that only it calls has no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// `docs/architecture.md` gives the layers that these modules form, and a test holds them to it.
mod agent;
mod boot;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod discover;
mod lint;
mod ops;
mod payload;
mod source;
mod syntax;

pub use ops::api::*;

// The binary, the tests and the fuzzers need these. They are no part of the library.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{command, probe, run};
