//! Parts and their framing: whether each reaches its handler whole.

mod content_types;
mod encodings;
mod merging;
mod recognition;
mod script_names;
mod templates;

pub use content_types::{content_types, includes};
pub use encodings::encodings;
pub use merging::{losses, merging};
pub use recognition::recognition;
pub use script_names::{order_given, script_names};
pub use templates::templates;
