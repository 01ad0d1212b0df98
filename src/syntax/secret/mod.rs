//! Secrets, for two jobs that pull apart. `scan` finds those that are sure enough to report. A `Mask` hides whatever
//! might be one, and all output passes through it. Both work on any text, so a syntax error hides nothing less.

mod file_names;
mod marked;
mod mask;
mod names;
mod places;
mod scan;
mod suspects;

pub use file_names::is_secret_file;
pub use marked::shares_word;
pub use mask::{MASK, Mask, Secrets, hidden_ranges};
pub use names::{Kind, is_keyword, kind_of_name, may_name_a_secret};
pub use places::{by_place, hidden_by_place, local_files};
pub use scan::{Found, MatchKind, find, is_plausible};
