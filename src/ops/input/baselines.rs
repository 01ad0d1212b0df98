//! Reads a baseline, to use it or to write it again.

use std::path::Path;

use anyhow::{Result, ensure};

use super::read::{read, read_text};
use crate::ops::baseline::{self, Baseline};
use crate::source::{Files, is_stream};

pub fn read_baseline(path: &Path, files: &dyn Files) -> Result<Baseline> {
    ensure!(
        is_stream(path) || files.kind(path).is_some(),
        "the baseline {} is not there; correct the path, or make it with `validate --write-baseline`",
        path.display()
    );
    Baseline::parse(read_text(path, files)?.bytes(), path, files)
}

/// Only a baseline is ever replaced, though it may be a damaged one.
pub fn baseline_before_writing(path: &Path, files: &dyn Files) -> Result<Baseline> {
    if is_stream(path) || !files.is_file(path) {
        return Baseline::empty(path, files);
    }
    if let Ok(earlier) = read_baseline(path, files) {
        return Ok(earlier);
    }
    ensure!(
        baseline::starts_like_one(read(path, files)?.bytes()),
        "{} is no baseline that this release reads, so it is left as it is; give `--write-baseline` another name",
        path.display()
    );
    Baseline::empty(path, files)
}
