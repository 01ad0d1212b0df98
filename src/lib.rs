#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// Without the command, the code that only it calls has no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// `docs/architecture.md` gives the layers that these modules form, and a test holds them to it.
mod api;
mod boot;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod codec;
mod compress;
mod content;
mod diagnostic;
#[cfg(feature = "cli")]
mod diff;
mod doc;
mod finding;
#[cfg(feature = "cli")]
mod fix;
mod format;
#[cfg(feature = "cli")]
mod generate;
mod host;
mod input;
#[cfg(feature = "cli")]
mod inspect;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod manifest;
mod measure;
mod model;
mod pack;
mod payload;
mod provider;
#[cfg(feature = "cli")]
mod render;
mod secret;
mod settings;
mod size;
mod source;
mod template;
mod unpack;
mod validate;
mod wording;

pub use api::*;

// The binary, the tests and the fuzzers need these. They are no part of the library.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod probe;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{command, run};
