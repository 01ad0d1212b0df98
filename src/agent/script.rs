//! The names that cloud-init saves scripts under. They run in the order of those names, not of their parts.

use super::header;

/// cloud-init writes `runcmd` as a script of this name among the user's own.
pub const RUNCMD: &str = "runcmd";
/// A file name's limit on Linux.
pub const LONGEST_NAME: usize = 255;

/// As `util.clean_filename`. Scripts with a frequency keep only their base name.
pub fn name_on_disk(filename: &str, content_type: &str) -> String {
    let by_frequency = header::SCRIPTS_BY_FREQUENCY.contains(&content_type);
    let name = if by_frequency {
        filename.rsplit('/').next().unwrap_or_default()
    } else {
        filename
    };
    name.replace('/', "_")
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "_-.()".contains(*c))
        .collect()
}

pub fn can_be_saved(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && name.len() <= LONGEST_NAME
}

/// The name of the `number`th part (from 1) when it has none.
pub fn default_name(number: usize) -> String {
    format!("part-{number:03}")
}

/// Orders the directories that scripts run from; boothooks come first, as they are met.
pub fn stage(content_type: &str) -> Option<usize> {
    let mut stages = [header::BOOTHOOK]
        .into_iter()
        .chain(header::SCRIPTS_BY_FREQUENCY)
        .chain([header::SCRIPT]);
    stages.position(|name| name == content_type)
}
