//! What each known command does and needs. `table` says which function is whose.

pub mod accounts;
pub mod copies;
pub mod downloads;
mod effects;
pub mod files;
pub mod languages;
pub mod packages;
pub mod printing;
pub mod questions;
pub mod system;
pub mod tools;

pub use effects::{Effects, changes_named, contents, named_paths};
pub use questions::test;
