//! A payload as a tree of layers. One parse serves every command, and it never fails: damage stays on its layer.
//!
//! `provider` is the table of platforms, `size` measures a payload for one, and `compress` gives its smaller forms. It may
//! import from `agent`, `syntax`, `diagnostic` and `source`.

pub mod compress;
mod delivery;
mod detect;
mod hidden;
mod kind;
mod layer;
mod merged;
mod names;
mod opening;
mod parse;
mod part;
pub mod provider;
mod readers;
mod resolve;
pub mod size;

pub use delivery::{
    Delivered, by_any_instance, by_instance, delivered, delivered_intact, run_order,
};
pub use detect::{BUTANE_SECTIONS, has_telling_key, is_user_data, kind_of};
pub use hidden::mask_of;
pub use kind::{Foreign, Kind};
pub use layer::{Embedded, Layer, Owner, Purpose, Remote};
pub use merged::{Merged, Strategy, merge_cloud_configs, merge_profile, user_and_vendor_data};
pub use names::{Misplaced, Naming};
pub use opening::Templates;
pub use parse::{NoFiles, Options, parse};
pub use part::{Carrier, Header, Listing, PartHeaders};
pub use resolve::{Resolved, ignition_layers, resolve, resolve_all, resolve_variant};
