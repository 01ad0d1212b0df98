//! The `userdata` command. This library target exists for the tests and fuzzers; it is not an API.
//!
//! Each group of modules imports only from the groups after it.

mod cli;

mod render;

mod check;
mod compress;
mod diff;
mod generate;
mod manifest;
mod pack;
mod settings;
mod size;
mod unpack;

mod payload;

mod format;

mod codec;
mod doc;
mod provider;

mod diagnostic;
mod limits;
mod source;
mod wording;

#[doc(hidden)]
pub mod probe;

#[doc(hidden)]
pub use cli::{command, run};
