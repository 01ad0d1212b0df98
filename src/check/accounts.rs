//! Accounts, passwords and keys in the merged cloud-config.

use crate::diagnostic::{Report, Severity, rules};
use crate::doc::Node;
use crate::format::cloud_config::{accounts, setting};
use crate::format::ssh_key::{self, Fault};
use crate::wording::quote;

pub fn check(config: &Node, report: &mut Report) {
    config
        .items_at("ssh_authorized_keys")
        .iter()
        .for_each(|key| public_key(key, report));
    for user in accounts(config).filter(|user| user.is_map()) {
        setting(user, "ssh_authorized_keys")
            .iter()
            .flat_map(|keys| keys.items())
            .for_each(|key| public_key(key, report));
        for key in ["passwd", "hashed_passwd"] {
            setting(user, key).into_iter().for_each(|value| {
                hash(
                    value,
                    key,
                    "use `plain_text_passwd`, or hash it with `mkpasswd`",
                    report,
                )
            });
        }
        if !user.is_open() {
            options(user, report);
            login(user, config, report);
        }
    }
    default_user(config, report);
    for user in config.items_at("chpasswd.users").iter().filter(|user| {
        user.get("type")
            .is_none_or(|kind| kind.as_str() == Some("hash"))
    }) {
        user.get("password").into_iter().for_each(|value| {
            hash(
                value,
                "password",
                "add `type: text`, or hash it with `mkpasswd`",
                report,
            )
        });
    }
    if let Some(list) = config.at("chpasswd.list").filter(|list| {
        list.as_str()
            .is_some_and(|text| text.lines().any(|line| !line.contains(':')))
    }) {
        report.add(
            &rules::PASSWORD,
            &list.span,
            "a line of `chpasswd.list` has no `:`, so no password is set",
            "write `user:password` on every line",
        );
    }
}

/// Reports a value that no password can ever match.
pub fn hash(value: &Node, key: &str, help: &str, report: &mut Report) {
    let is_hash = |text: &str| {
        text.is_empty()
            || text.starts_with(['$', '!', '*', '<'])
            || text == "x"
            || text.starts_with("grub.")
    };
    if value.as_str().is_some_and(|text| !is_hash(text)) {
        report
            .add(
                &rules::PASSWORD,
                &value.span,
                format!("`{key}` takes a hash, and this is not one, so no password will match"),
                help,
            )
            .severity(Severity::Warning);
    }
}

pub fn public_key(key: &Node, report: &mut Report) {
    let Some(text) = key.as_str().map(str::trim) else {
        return;
    };
    // A short word is a placeholder that its author knows about.
    let is_meant =
        (text.len() > 30 || text.contains(['/', '.', ':'])) && !text.starts_with(['#', '<', '$']);
    let what = match ssh_key::fault(text).filter(|_| is_meant) {
        Some(Fault::NoKey) => "this is not an SSH public key",
        Some(Fault::Wrapped) => "this key is broken into pieces by blanks or line breaks",
        Some(Fault::Truncated) => "this key is cut short",
        None => return,
    };
    let help = "paste the one line of the `.pub` file, such as `ssh-ed25519 AAAA…`";
    report.add(
        &rules::SSH_KEY,
        &key.span,
        format!("{what}, so it lets nobody in"),
        help,
    );
}

fn options(user: &Node, report: &mut Report) {
    let set = |keys: &[&'static str]| {
        keys.iter().find_map(|key| {
            Some((
                *key,
                setting(user, key)
                    .filter(|v| v.as_bool() != Some(false) && !v.is_hollow() && !v.is_unknown())?,
            ))
        })
    };
    let conflict = (set(&["system", "no_create_home"]).zip(set(&[
        "ssh_authorized_keys",
        "ssh_import_id",
        "ssh_redirect_user",
    ])))
    .or_else(|| set(&["ssh_redirect_user"]).zip(set(&["ssh_authorized_keys", "ssh_import_id"])));
    if let Some(((first, node), (second, _))) = conflict {
        let message = format!(
            "`{first}` cannot be combined with `{second}`, so cloud-init stops making accounts"
        );
        report.add(
            &rules::USER_OPTIONS,
            &node.span,
            message,
            "remove one of the two",
        );
    }
}

fn login(user: &Node, config: &Node, report: &mut Report) {
    let password = ["passwd", "hashed_passwd", "plain_text_passwd"]
        .iter()
        .find_map(|key| setting(user, key));
    let has_key = ["ssh_authorized_keys", "ssh_import_id"]
        .iter()
        .any(|key| setting(user, key).is_some());
    let is_default = config
        .get("user")
        .is_some_and(|default| std::ptr::eq(default, user));
    let is_reset = || {
        config.at("chpasswd.list").is_some()
            || config
                .items_at("chpasswd.users")
                .iter()
                .any(|other| other.str_at("name") == user.str_at("name"))
    };
    let is_real = |password: &&Node| {
        !password
            .as_str()
            .is_some_and(|text| text.starts_with(['!', '*']))
    };
    if let Some(password) = password.filter(is_real).filter(|_| {
        setting(user, "lock_passwd").is_none() && !has_key && !is_default && !is_reset()
    }) {
        let name = quote(user.str_at("name").unwrap_or("this account"));
        let message = format!(
            "{name} has a password and no SSH key, but `lock_passwd` is true unless set, so nobody can log in to it"
        );
        report.add(
            &rules::NO_LOGIN,
            &password.span,
            message,
            "add `lock_passwd: false`, or an SSH key",
        );
    }
}

fn default_user(config: &Node, report: &mut Report) {
    let Some(users) = config
        .entry("users")
        .filter(|entry| entry.value.is_list() && config.get("user").is_none())
    else {
        return;
    };
    let is_default = |user: &Node| {
        user.is_unknown()
            || user.get("default").is_some()
            || user
                .as_str()
                .or(user.str_at("name"))
                .is_some_and(|names| names.split(',').any(|name| name.trim() == "default"))
    };
    let reaches_root = config.get("disable_root").and_then(Node::as_bool) == Some(false);
    if users.value.items().iter().any(is_default) {
        return;
    }
    let keys = ["password", "ssh_authorized_keys", "ssh_import_id"]
        .into_iter()
        .take(if reaches_root { 1 } else { 3 });
    let can_log_in = |user: &Node| {
        user.is_open()
            || [
                "passwd",
                "hashed_passwd",
                "plain_text_passwd",
                "ssh_authorized_keys",
                "ssh_import_id",
                "snapuser",
            ]
            .iter()
            .any(|key| setting(user, key).is_some())
    };
    if let Some(entry) = keys.filter_map(|key| config.entry(key)).next() {
        let message = format!(
            "`{}` is for the default user, and `users` leaves that account out",
            entry.name()
        );
        let found = report.add(
            &rules::DEFAULT_USER,
            &entry.key.span,
            message,
            "add `- default` to `users`, or move the setting into an account",
        );
        found.related(&users.key.span, "no `default` in this list");
    } else if !reaches_root
        && config.get("chpasswd").is_none()
        && !users.value.items().iter().any(can_log_in)
    {
        // Machines that are reached through an agent are built so on purpose.
        let message = "no account has a key or password, and without `default` the platform's SSH key reaches none";
        report
            .add(
                &rules::NO_LOGIN,
                &users.key.span,
                message,
                "add `- default` to `users` if anyone is to log in",
            )
            .severity(Severity::Note);
    }
}
