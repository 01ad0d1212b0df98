//! From what a request names to parsed layers: files, fragments, and the settings that apply to them.
//!
//! `read` and `selection` serve one payload, and `fragments` and `folder` several. `from_disk` makes a fragment of
//! plain files, and `edits` carries changes into unpacked parts. `confined`, `overlay` and `watched` are
//! views of `Files`.

mod argument;
mod baselines;
mod confined;
mod earlier_output;
mod edits;
mod folder;
mod fragments;
mod from_disk;
mod globs;
mod listing;
mod overlay;
mod read;
mod resolved_settings;
mod retired_rules;
mod selection;
mod templates;
mod tree;
mod watched;

pub use argument::{Fragment, Given, content_type, merge_type, split_type};
pub use baselines::baseline_before_writing;
pub use earlier_output::is_named_as_output;
pub use folder::is_backup;
pub use fragments::{Fragments, Purpose};
pub use from_disk::Host;
pub use listing::{FragmentList, PackedFolder};
pub use read::{
    ParseOptions, json_document, name_of, read, read_instance, read_text, read_variables,
    refuse_second_stdin, refuse_to_replace, replaces,
};
pub use resolved_settings::{BaselineChoice, CheckSettings, Defaults, ResolvedSettings};
pub use selection::{Input, OnDamage, Selection, refuse, refuse_unsound, show};

pub use globs::Globs;
pub use overlay::{Overlay, Unsaved};
pub use tree::Tree;
pub use watched::Watched;
