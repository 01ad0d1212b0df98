//! The headings that `--help` and the manual pages group the options under.

pub const BASELINE: &str = "Baseline";
pub const CHECKS: &str = "Checks";
pub const COMBINING: &str = "Combining";
pub const EXTRACTING: &str = "What to extract";
pub const FIXES: &str = "Fixes";
pub const IGNITION: &str = "Ignition and OpenShift";
pub const INPUT: &str = "Input";
pub const OUTPUT: &str = "Output";
pub const PLATFORM: &str = "Platform";
pub const SIZE: &str = "Size";
pub const TEMPLATES: &str = "Templates";
pub const VIEWS: &str = "What to show";
