//! The `userdata` command. This library target exists for the tests and fuzzers; it is not an API.
//!
//! `docs/architecture.md` gives the layers that these modules form, and a test holds them to it.

mod boot;
mod check;
mod cli;
mod codec;
mod compress;
mod content;
mod diagnostic;
mod diff;
mod doc;
mod finding;
mod fix;
mod format;
mod generate;
mod host;
mod input;
mod inspect;
mod limits;
mod lsp;
mod manifest;
mod measure;
mod model;
mod pack;
mod payload;
mod provider;
mod render;
mod secret;
mod settings;
mod size;
mod source;
mod template;
mod unpack;
mod validate;
mod wording;

#[doc(hidden)]
pub mod probe;

#[doc(hidden)]
pub use cli::{command, run};
