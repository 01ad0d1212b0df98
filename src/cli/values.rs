//! The values of options, read alike from flags and from a Terraform query.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::agent::butane::Variant;
use crate::agent::ignition::Spec;
use crate::ops::input::BaselineChoice;
use crate::ops::pack::Manifest;
use crate::ops::unpack::HeatMetadata;
use crate::payload::Kind;
use crate::payload::provider::Agent;

/// There are no units, since "16 KB" means one thing to one platform and another to the next.
pub fn byte_count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .map_err(|_| "write a plain number of bytes, such as 16384 for 16 KiB")
}

pub fn baseline(named: Option<PathBuf>, is_off: bool) -> BaselineChoice {
    if is_off {
        return BaselineChoice::None;
    }
    named.map_or(BaselineChoice::OfSettings, BaselineChoice::File)
}

pub fn ordinal(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a whole number, from 1")
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches('%').parse() {
        Ok(share @ 0.0..=100.0) => Ok(share),
        _ => Err("use a number from 0 to 100"),
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Type {
    CloudConfig,
    NetworkConfig,
    Ignition,
    Butane,
    Lxd,
}

impl From<Type> for Kind {
    fn from(given: Type) -> Self {
        match given {
            Type::CloudConfig => Self::CloudConfig,
            Type::NetworkConfig => Self::NetworkConfig,
            Type::Ignition => Self::Ignition,
            Type::Butane => Self::Butane,
            Type::Lxd => Self::Lxd,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Metadata {
    Add,
    Strip,
}

impl From<Metadata> for HeatMetadata {
    fn from(given: Metadata) -> Self {
        match given {
            Metadata::Add => Self::Add,
            Metadata::Strip => Self::Strip,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Reader {
    CloudConfig,
    Ignition,
}

impl From<Reader> for Agent {
    fn from(given: Reader) -> Self {
        match given {
            Reader::CloudConfig => Self::CloudInit,
            Reader::Ignition => Self::Ignition,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Butane,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Fcos,
    Flatcar,
}

impl From<Target> for Variant {
    fn from(given: Target) -> Self {
        match given {
            Target::Fcos => Self::Fcos,
            Target::Flatcar => Self::Flatcar,
        }
    }
}

pub fn ignition_spec(text: &str) -> Result<Spec, String> {
    Spec::parse(text)
        .or_else(|| Spec::parse(&format!("{text}.0")))
        .ok_or_else(|| format!("write a spec from 3.0 to 3.{}", Spec::NEWEST.0))
}

pub fn manifest(machine_config: bool, raw: bool) -> Manifest {
    match (machine_config, raw) {
        (_, true) => Manifest::Raw,
        (true, _) => Manifest::Required,
        _ => Manifest::ForOpenShift,
    }
}
