//! The paths that git tracks. Its index is read here, because running git would obey the repository's own settings.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Times, numbers and a size stand before each entry's hash.
const STAT_BYTES: usize = 40;

/// Absolute, and none if `root` has no index that can be read.
pub fn tracked(root: &Path) -> BTreeSet<PathBuf> {
    let dot_git = root.join(".git");
    // In a worktree or a submodule, that is a file which names the real folder.
    let named = dot_git
        .is_file()
        .then(|| fs::read_to_string(&dot_git).ok())
        .flatten();
    let folder = named
        .and_then(|text| Some(root.join(text.strip_prefix("gitdir:")?.trim())))
        .unwrap_or(dot_git);
    // A split index keeps most of its entries in a second file.
    let is_index = |name: &str| name == "index" || name.starts_with("sharedindex.");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let indexes = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_index) && entry.path().is_file());
    let paths = indexes.filter_map(|index| {
        let bytes = fs::read(index.path()).ok()?;
        // SHA-1, or else SHA-256.
        [20, 32]
            .into_iter()
            .find_map(|hash_bytes| paths_in(&bytes, hash_bytes))
    });
    paths.flatten().map(|path| root.join(path)).collect()
}

/// Versions 2 to 4.
fn paths_in(index: &[u8], hash_bytes: usize) -> Option<Vec<String>> {
    let number = |at: usize| Some(u32::from_be_bytes(index.get(at..at + 4)?.try_into().ok()?));
    let (version, count) = (number(4)?, number(8)?);
    let (mut paths, mut name, mut at) = (Vec::new(), Vec::new(), 12);
    for _ in 0..count {
        let start = at;
        at += STAT_BYTES + hash_bytes;
        let flags = usize::from(u16::from_be_bytes(index.get(at..at + 2)?.try_into().ok()?));
        at += if flags & 0x4000 == 0 { 2 } else { 4 };
        let mut dropped = name.len();
        // Version 4 gives only how a name differs from the one before.
        if version == 4 {
            dropped = usize::from(index.get(at)? & 0x7f);
            while index.get(at)? & 0x80 != 0 {
                at += 1;
                dropped = (dropped + 1).checked_mul(128)? | usize::from(index.get(at)? & 0x7f);
            }
            at += 1;
        }
        name.truncate(name.len().checked_sub(dropped)?);
        let length = memchr::memchr(0, index.get(at..)?)?;
        name.extend(&index[at..at + length]);
        if flags & 0xfff != name.len().min(0xfff) {
            return None;
        }
        at += length + 1;
        if version < 4 {
            at = start + (at - start).next_multiple_of(8);
        }
        paths.push(String::from_utf8_lossy(&name).into_owned());
    }
    Some(paths)
}
