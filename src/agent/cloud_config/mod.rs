//! cloud-config: how parts combine, and the files that a config writes.

pub mod files;
pub mod fold;
pub mod harmless;
pub mod merge;
mod merge_target;
pub mod mergers;
pub mod minify;
pub mod patch;

pub use merge_target::MergeTarget;

use crate::syntax::doc::{Node, Value};

/// A switch as cloud-init's `get_cfg_option_bool` reads it; `None` for a placeholder.
pub fn is_truthy(value: &Node) -> Option<bool> {
    match &value.value {
        Value::Unknown => None,
        Value::Bool(flag) => Some(*flag),
        _ => Some(matches!(
            value.label().trim().to_lowercase().as_str(),
            "true" | "1" | "on" | "yes"
        )),
    }
}
