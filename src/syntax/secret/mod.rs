//! Finds secrets, and masks them. Both work on any text, so a syntax error hides nothing less.
//!
//! `scan` is the one search, and asks `names`, `forms` and `commands`. `places` adds what a config's structure says, and
//! `marked` what a host calls sensitive. All output passes through a `Mask`.

mod commands;
mod file_names;
mod forms;
mod marked;
mod mask;
mod names;
mod places;
mod reach;
mod scan;

pub use file_names::is_secret_file;
pub use marked::shares_word;
pub use mask::{MASK, Mask, Secrets, hidden_ranges};
pub use names::{Kind, is_keyword, kind_of_name, may_name_a_secret};
pub use places::{by_place, hidden_by_place, local_files};
pub use scan::{Found, MatchKind, find, is_plausible};
