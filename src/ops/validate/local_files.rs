//! Butane's `local` paths start at the folder that its command line names, which a search has to guess.

use std::path::Path;

use crate::diagnostic::rules;
use crate::ops::input::ParseOptions;
use crate::payload::Layer;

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

fn missing(layer: &Layer) -> usize {
    layer
        .problems
        .diagnostics()
        .iter()
        .filter(|found| found.rule == &rules::LOCAL_FILE)
        .count()
}
