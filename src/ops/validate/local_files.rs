//! Butane's `local` paths start at the folder that its command line names, which a search has to guess.

use std::path::{Path, PathBuf};

use crate::diagnostic::rules;
use crate::ops::input::{ParseOptions, Unsaved};
use crate::payload::Layer;
use crate::source::Files;
use crate::source::limits::INPUT_BYTES;

const MOST_MERGED: usize = 256;
const MOST_FOLDERS: usize = 24;

/// Where files are missing beside a config, reads it again with the folder nearby that has the most of them.
pub fn with_likeliest_folder(layer: Layer, path: &Path, parse_options: &ParseOptions) -> Layer {
    if parse_options.files_dir.is_some() || missing(&layer) == 0 {
        return layer;
    }
    let around: Vec<&Path> = path.ancestors().skip(1).take(3).collect();
    let inside = around.iter().take(2).flat_map(|folder| {
        parse_options
            .files
            .list(&Path::new(".").join(folder))
            .unwrap_or_default()
    });
    let folders = around
        .iter()
        .skip(1)
        .map(|folder| folder.to_path_buf())
        .chain(inside.filter(|entry| parse_options.files.is_folder(entry)));
    let mut best = layer;
    for folder in folders.take(MOST_FOLDERS) {
        let again = ParseOptions {
            files_dir: Some(folder),
            ..parse_options.clone()
        }
        .parse(best.raw(), Some(path), None);
        if missing(&again) < missing(&best) {
            best = again;
        }
        if missing(&best) == 0 {
            break;
        }
    }
    best
}

/// The Butane files beside `path` whose output it merges, itself or through them: `accounts.bu` for `local: accounts.ign`.
pub fn merged_sources(path: &Path, files: &dyn Files) -> Vec<PathBuf> {
    let mut found = vec![path.to_owned()];
    for next in 0..MOST_MERGED {
        let Some(text) = found
            .get(next)
            .and_then(|file| files.read(file, INPUT_BYTES).ok())
        else {
            break;
        };
        for line in String::from_utf8_lossy(&text).lines() {
            let named = line.trim_start_matches([' ', '-']).strip_prefix("local:");
            let Some(stem) =
                named.and_then(|name| name.trim().trim_matches(['"', '\'']).strip_suffix(".ign"))
            else {
                continue;
            };
            let source = path.with_file_name(format!("{stem}.bu"));
            if !stem.contains("..")
                && !stem.starts_with('/')
                && !found.contains(&source)
                && files.is_file(&source)
            {
                found.push(source);
            }
        }
    }
    found.split_off(1)
}

/// Each source is checked beside its parent, so its output stands for nothing more.
pub fn empty_outputs(sources: &[PathBuf], files: &dyn Files) -> Unsaved {
    let outputs = sources
        .iter()
        .filter_map(|source| Some(files.resolve(source).ok()?.with_extension("ign")));
    // Butane refuses to merge the same text twice.
    let empty = |number| format!(r#"{{"ignition": {{"version": "3.0.0"}}}}{:number$}"#, "");
    outputs
        .enumerate()
        .map(|(number, path)| (path, empty(number).into_bytes()))
        .collect()
}

fn missing(layer: &Layer) -> usize {
    layer
        .problems
        .diagnostics()
        .iter()
        .filter(|found| found.rule == &rules::LOCAL_FILE)
        .count()
}
