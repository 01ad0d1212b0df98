//! Files: their paths, owners, modes and contents.

mod contents;
mod line_breaks;
mod owners;
mod paths;
pub mod places;
mod spelling;

pub use contents::contents;
pub use line_breaks::joined_lines;
pub use owners::{homes_left_to_root, missing_owners, owners_that_are_no_names};
pub use paths::{
    existing_files, links_without_targets, misspelt_folders, read_only_paths, unexpanded_paths,
    written_twice,
};
pub use spelling::{still_compressed, write_files};
