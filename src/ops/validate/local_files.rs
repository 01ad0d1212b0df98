//! Butane's `local` paths start at the folder that its command line names, which a search has to guess.

use std::path::Path;

use crate::diagnostic::{Diagnostic, rules};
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

/// A file that git leaves out, such as one with secrets, is missing only from the checkout.
pub fn is_kept_out_of_git(found: &Diagnostic, config: &Path, parse_options: &ParseOptions) -> bool {
    if found.rule != &rules::LOCAL_FILE {
        return false;
    }
    let name = found.span.text();
    let name = name.trim_matches(['"', '\'']).trim_start_matches('/');
    let path = match &parse_options.files_dir {
        Some(folder) => folder.join(name),
        None => config.with_file_name(name),
    };
    !name.contains("..") && parse_options.files.is_ignored(&path)
}

fn missing(layer: &Layer) -> usize {
    layer
        .problems
        .diagnostics()
        .iter()
        .filter(|found| found.rule == &rules::LOCAL_FILE)
        .count()
}
