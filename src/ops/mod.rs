//! One function for each thing that a user can ask: a request in, a result out.
//!
//! The operations are `validate`, `fix`, `pack`, `unpack`, `diff`, `inspect`, `test`, `diagnose`, `convert`, `generate` and `measure`, and `api` is the
//! library's view of four. They read what a request names with `input`, and give their results through `finding`.
//! `settings`, `manifest` and `baseline` are our own file formats. It may import from every module but `cli`.

pub mod api;
pub mod baseline;
#[cfg(feature = "cli")]
mod boots;
#[cfg(feature = "cli")]
pub mod convert;
#[cfg(feature = "cli")]
pub mod diagnose;
#[cfg(feature = "cli")]
pub mod diff;
pub mod finding;
#[cfg(feature = "cli")]
pub mod fix;
#[cfg(feature = "cli")]
pub mod generate;
pub mod input;
#[cfg(feature = "cli")]
pub mod inspect;
pub mod manifest;
pub mod measure;
pub mod pack;
pub mod placement;
pub mod settings;
#[cfg(feature = "cli")]
pub mod test;
pub mod unpack;
pub mod validate;
