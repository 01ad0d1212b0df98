//! The reader of each kind of layer.
//!
//! Each gives a body and the bytes that are nested in it, and leaves those to `parse`.

pub mod archive;
pub mod cloud_init;
pub mod encodings;
pub mod holders;
pub mod ignition;
pub mod multipart;
pub mod other_agents;
pub mod seed;
