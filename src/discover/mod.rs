//! Finds the user-data in a file, as `Site`s whose text leads back to that file.
//!
//! Each host has a module, which `host_file` calls. `evidence` tells whether a file is user-data by itself, `read` parses
//! a site's text, and `basis` says how sure that text is. It may import from `boot`, `payload` and the modules below them.

mod attributes;
mod basis;
mod cloudformation;
mod cloudformation_names;
mod context;
pub mod evidence;
pub mod foreign;
mod gathered;
pub mod guests;
mod heat;
mod host_file;
mod kubernetes;
mod other;
mod program;
mod read;
mod signs;
mod site;
mod spelling;
mod terraform;
mod terraform_json;
mod text;
mod unread;
mod variable_files;
mod variables;

pub use attributes::USER_DATA_NAMES;
pub use basis::{Basis, Evidence};
pub use context::{AssembledPayload, Location};
pub use host_file::{Cache, HostFile, is_code};
pub use read::Reading;
pub use signs::{is_script, mentions_user_data};
pub use site::{Host, Site, SitePart, Variant};
pub use terraform::{is_module_file, render};
pub use unread::unreadable;
pub use variable_files::{YamlReader, read_variables, variables_in_json};
pub use variables::{Given, Variables};
