//! The reader of each kind of layer.

pub mod archive;
pub mod cloud_init;
pub mod encodings;
pub mod holders;
pub mod ignition;
pub mod multipart;
pub mod other_agents;
pub mod seed;
