//! Keys that do nothing, because the config's own list of modules leaves theirs out.

use crate::agent::header;
use crate::boot::{self, Boot};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};

/// Each key with a module that it needs, of those that every image runs in the same stage.
const NEEDED: [(&str, &str); 9] = [
    ("bootcmd", "bootcmd"),
    ("write_files", "write_files"),
    ("users", "users_groups"),
    ("timezone", "timezone"),
    ("runcmd", "runcmd"),
    ("runcmd", "scripts_user"),
    ("phone_home", "phone_home"),
    ("power_state", "power_state_change"),
    ("packages", "package_update_upgrade_install"),
];

pub fn switched_off(boot: &Boot, report: &mut Report) {
    let Some(config) = boot
        .cloud_config()
        .filter(|config| boot.is_complete() && !config.is_open)
    else {
        return;
    };
    // Amazon Linux 2 and older Red Hat images install packages a stage earlier.
    let is_settled = |key: &str| key != "packages" || boot.is_for_family(&["debian", "ubuntu"]);
    let keys = NEEDED.iter().filter_map(|(key, module)| {
        let entry = config
            .node
            .entry(key)
            .filter(|entry| !entry.value.is_hollow() && is_settled(key))?;
        Some((quote(key), entry.key.span.clone(), *module))
    });
    let script = boot
        .scripts
        .iter()
        .find(|script| script.content_type == Some(header::SCRIPT));
    for (what, span, module) in keys.chain(script.map(|script| {
        (
            "this script".into(),
            script.text.first_line(),
            "scripts_user",
        )
    })) {
        if let Some((key, list)) = boot::switched_off(module, config) {
            let message = format!(
                "{what} does nothing, because `{key}` replaces the image's list and has no `{module}`"
            );
            report
                .add(
                    &rules::MODULE_OFF,
                    &span,
                    message,
                    format!("add `{module}` to that list"),
                )
                .related(&list.span, "the list");
        }
    }
}
