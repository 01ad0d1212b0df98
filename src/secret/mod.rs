//! Secrets, for two jobs that pull apart. `scan` finds those that are sure enough to report. `mask` hides whatever
//! might be one, and all output passes through it. Both work on any text, so a syntax error hides nothing less.

mod mask;
mod names;
mod places;
mod scan;
mod suspects;

pub use mask::{MASK, Secrets, hidden_ranges, mask, mask_text};
pub use names::{Kind, kind_of_name};
pub use places::{by_place, hidden_by_place};
pub use scan::{Found, Ground, find, is_plausible};
