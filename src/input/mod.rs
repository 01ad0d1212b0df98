//! From what a request names to parsed layers: files, fragments, and the settings that apply to them.

mod checking;
mod confined;
mod fragments;
mod globs;
mod hosts;
mod overlay;
mod read;
mod selection;
mod watched;

pub use checking::{CheckSettings, Checking, Defaults};
pub use fragments::{Fragment, Fragments, Given, content_type, merge_type, split_type};
pub use read::{
    Parsing, json_document, read, read_instance, read_text, refuse_second_stdin, refuse_to_replace,
};
pub use selection::{Input, OnDamage, Selection, refuse, show};

pub use globs::Globs;
pub use overlay::{Overlay, Unsaved};
pub use watched::Watched;

pub use hosts::{HostPlace, layers_of, may_be_host, read_host};
