//! Runs the real executable. Needs nothing but Rust; `tests/interop/` has the real consumers.

mod boot_rules;
mod butane;
mod compress;
mod diff;
mod documents;
mod generate;
mod golden;
mod layers;
mod limits;
mod merging;
mod ordinary_files;
mod pack;
mod properties;
mod rules;
mod same_boot;
mod schemas;
mod search;
mod size_check;
mod support;
mod templates;
mod terraform;
mod text_stays_text;
mod timeline;
mod trust;
mod unpack;
mod validate;
