//! What each of cloud-init's warnings and errors is about.

use crate::syntax::log::Trouble;

/// The modules behind the warnings that do not name theirs.
const WARNINGS: [(&str, &str); 9] = [
    (
        "Failed to create user |Failed to create group |Unable to add group member|Failed to disable password|Failed to write sudoers|Failed to set password for|Invalid doas|Not unlocking",
        "users_groups",
    ),
    (
        "Failed to set passwords|No default or defined user to change",
        "set_passwords",
    ),
    (
        "Failure when attempting to install|Package update failed|Package upgrade failed|Failed to install packages|Failed to update package",
        PACKAGES,
    ),
    (
        "Cannot create fstype|Failed during filesystem operation|Failed partitioning|Invalid disk definition|Invalid file system",
        "disk_setup",
    ),
    (
        "Activate mounts|Activating mounts|Failed to make '|failed to setup swap|Mount option ",
        "mounts",
    ),
    (
        "Undecodable permissions|No path provided to write|Unknown encoding type|Failed to retrieve contents",
        "write_files",
    ),
    ("Failed to shellify", "runcmd"),
    (
        "Failed to set the hostname|Failed to update the hostname|Failed to non-persistently adjust",
        "set_hostname",
    ),
    ("Applying SSH credentials failed", "ssh"),
];
pub const PACKAGES: &str = "package_update_upgrade_install";

pub fn starts_with_any(text: &str, starts: &str) -> bool {
    starts.split('|').any(|start| text.starts_with(start))
}

pub fn module_of(trouble: &Trouble) -> Option<&str> {
    trouble.module.as_deref().or_else(|| {
        WARNINGS
            .iter()
            .find(|(starts, _)| starts_with_any(&trouble.line.text, starts))
            .map(|(_, module)| *module)
    })
}

pub fn is_about_packages(trouble: &Trouble) -> bool {
    matches!(module_of(trouble), Some(PACKAGES | "apt_configure"))
}

/// Whether a trouble only says that a script failed.
pub fn is_about_a_script(trouble: &Trouble) -> bool {
    let text = &trouble.line.text;
    let is_malformed = trouble
        .details
        .iter()
        .any(|line| line.text.contains("shellify"));
    let module = trouble.module.as_deref().unwrap_or_default();
    ((module.starts_with("scripts_") || module == "bootcmd") && !is_malformed)
        || text.starts_with("Boothooks script ")
        || text.starts_with("Failed to run module scripts")
        || text.starts_with("Failed to run bootcmd")
}
