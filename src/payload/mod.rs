//! A payload as a tree of layers. One parse serves every command, and it never fails: damage stays on its layer.

mod archive;
mod delivery;
mod detect;
mod documents;
mod layer;
mod merged;
mod multipart;
mod parse;
mod resolve;

pub use delivery::{Delivered, by_instance, delivered, run_order};
pub use detect::is_user_data;
pub use layer::{Carrier, Embedded, Kind, Layer, Part};
pub use merged::{Merged, Strategy, merge_cloud_configs, merge_profile};
pub use parse::{Options, parse};
pub use resolve::{ignition_layers, resolve, resolve_all};
