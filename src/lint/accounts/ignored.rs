//! Settings of an account that cloud-init passes over.

use crate::boot::model::{CredentialKind, Detail, Fact, User};
use crate::boot::{Answer, Boot};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;
use crate::syntax::codec::text::contains;

/// These settings go only to useradd, which is skipped for an account that exists.
pub fn of_existing_accounts(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::CloudInit {
        return;
    }
    for (step, account) in boot.accounts().filter(|(step, _)| step.is_declared()) {
        let Some(User::Named(name)) = account.user.known() else {
            continue;
        };
        if !boot.images.iter().all(|image| image.accounts.has(name)) || !step.is_reached() {
            continue;
        }
        let message = |setting| {
            format!(
                "{} exists already, so its `{setting}` is ignored",
                quote(name)
            )
        };
        for (detail, setting, value) in &account.details {
            let help = match detail {
                Detail::Hash
                    if account
                        .credentials
                        .iter()
                        .filter(|given| given.kind.is_password())
                        .count()
                        == 1 =>
                {
                    "write `hashed_passwd` in its place"
                }
                // What is asked of root is nearly always so already.
                Detail::Shell | Detail::Home if name != "root" => {
                    "change it with `usermod` in `runcmd`"
                }
                _ => continue,
            };
            let fix = Fix::rename_key(value.span(), "passwd", "hashed_passwd");
            report
                .add(
                    &rules::IGNORED_SETTING,
                    value.span(),
                    message(*setting),
                    help,
                )
                .fix_if(matches!(detail, Detail::Hash), fix);
        }
        if name != "root"
            && let Some(group) = account.groups.first()
        {
            report.add(
                &rules::IGNORED_SETTING,
                group.span(),
                message("groups"),
                "list the account as a member under the top-level `groups`",
            );
        }
    }
}

pub fn imports_of_the_default_user(boot: &Boot, report: &mut Report) {
    let Some(config) = boot
        .cloud_config()
        .filter(|config| config.get("ssh_import_id").is_none() && !config.is_open)
    else {
        return;
    };
    // The module stops at once unless it finds the key in this spelling.
    let has_its_key = config
        .node
        .any(&|node| node.get("ssh_import_id").is_some() || node.is_unknown() || node.is_open());
    let with_dashes = config
        .node
        .items_at("users")
        .iter()
        .filter_map(|user| user.entry("ssh-import-id"));
    for entry in with_dashes.filter(|entry| !has_its_key && !entry.value.is_hollow()) {
        let message = "in this spelling cloud-init imports no key for the account";
        report
            .add(
                &rules::IGNORED_SETTING,
                &entry.key.span,
                message,
                "write `ssh_import_id`",
            )
            .likely();
    }
    if let Some(ids) = config.node.filled("user.ssh_import_id") {
        report.add(
            &rules::IGNORED_SETTING,
            &ids.span,
            "for the default user, only the top-level `ssh_import_id` is read",
            "move it to the top level",
        );
    }
}

pub fn password_beside_chpasswd(boot: &Boot, report: &mut Report) {
    let Some(password) = boot
        .cloud_config()
        .and_then(|config| config.node.entry("password"))
    else {
        return;
    };
    let listed: Vec<_> = boot
        .logins()
        .filter(|(_, login)| login.setting == "chpasswd")
        .collect();
    let default_user = boot
        .accounts()
        .find(|(_, account)| account.is_default)
        .and_then(|(_, account)| account.user.known());
    // The list often gives the default user that same password.
    let may_be_default = |user: &Fact<User>| {
        user.known().is_none_or(|user| {
            Some(user) == default_user || boot.at_end().is_default_users_name(user.name())
        })
    };
    if let Some((first, _)) = listed.first()
        && !listed.iter().any(|(_, login)| may_be_default(&login.user))
    {
        let message =
            "`password` is ignored once `chpasswd` lists an account, so the default user gets none";
        report
            .add(
                &rules::IGNORED_SETTING,
                &password.key.span,
                message,
                "add the default user to `chpasswd.users`, and remove this",
            )
            .related(&first.span, "listed here");
    }
}

/// Members are added before any account of the config is made.
pub fn members_made_later(boot: &Boot, report: &mut Report) {
    let joined = boot.accounts().flat_map(|(_, account)| {
        account
            .groups
            .iter()
            .map(|group| (account.user.known().map(User::name), group.as_str()))
    });
    let joined: std::collections::HashSet<_> = joined.collect();
    for (step, group) in boot.groups().filter(|(step, _)| step.is_declared()) {
        for member in &group.members {
            let Fact::Known(name, span) = member else {
                continue;
            };
            let Some(absence) = boot.lacks_account(step, name) else {
                continue;
            };
            if joined.contains(&(Some(name.as_str()), group.name.as_str())) {
                continue;
            }
            let message = format!(
                "{} does not exist yet when groups get their members, so it never joins",
                quote(name)
            );
            let help = "list the group under that account's own `groups`, or run `usermod -aG` in `runcmd`";
            let found = report.add(&rules::ACCOUNT_MISSING, span, message, help);
            if let Some(maker) = absence.maker {
                found.related(&maker.span, "made later");
            }
        }
    }
}

pub fn passwords_before_accounts(boot: &Boot, report: &mut Report) {
    for (step, login) in boot
        .logins()
        .filter(|(_, login)| login.setting == "chpasswd")
    {
        let Fact::Known(User::Named(name), span) = &login.user else {
            continue;
        };
        let Some(absence) = boot.lacks_account(step, name) else {
            continue;
        };
        let message = format!(
            "{} does not exist yet when passwords are set, so chpasswd fails and sets none of its list",
            quote(name)
        );
        let found = report.add(
            &rules::ACCOUNT_MISSING,
            span,
            message,
            "make the account under `users`",
        );
        if let Some(maker) = absence.maker {
            found.related(&maker.span, "made later");
        }
    }
}

pub fn unlocked_without_password(boot: &Boot, report: &mut Report) {
    if boot.guests.is_managed_node {
        return;
    }
    for (_, account) in boot.accounts().filter(|(step, account)| {
        step.is_declared() && !account.is_default && boot.agent == Agent::CloudInit
    }) {
        let (Some(User::Named(name)), Fact::Known(crate::boot::model::Lock::Open, span)) =
            (account.user.known(), &account.lock)
        else {
            continue;
        };
        let guest = boot.at_end();
        let is_served = !account.credentials.is_empty()
            || account.has_own_group.known().is_none()
            || guest.is_default_users_name(name)
            || name == "root";
        if !is_served
            && guest.has_given_login_to(name) == Answer::No
            && boot.unknowns().next().is_none()
            && !boot
                .programs
                .iter()
                .any(|program| contains(program.text.bytes(), "authorized_keys"))
        {
            let message = format!(
                "{} has no password to unlock and no SSH key, so nobody can log in to it",
                quote(name)
            );
            report.add(
                &rules::NO_LOGIN,
                span,
                message,
                "add `hashed_passwd`, or an SSH key",
            );
        }
    }
}

/// In `password` and `chpasswd.list`, cloud-init knows a hash by these beginnings alone.
const KNOWN_HASHES: [&str; 5] = ["$1$", "$2a$", "$2y$", "$5$", "$6$"];
const OTHER_HASHES: [&str; 4] = ["$y$", "$gy$", "$7$", "$2b$"];

pub fn hashes_taken_for_text(boot: &Boot, report: &mut Report) {
    for (_, credential) in boot.credentials() {
        let Fact::Known(text, span) = &credential.value else {
            continue;
        };
        let is_one_of = |starts: &[&str]| {
            starts.iter().any(|start| text.starts_with(start)) && text.matches('$').count() >= 3
        };
        let is_misread = match credential.kind {
            CredentialKind::PasswordText => is_one_of(&KNOWN_HASHES) || is_one_of(&OTHER_HASHES),
            CredentialKind::PasswordOfEitherKind => is_one_of(&OTHER_HASHES),
            _ => false,
        };
        if is_misread {
            let message =
                "this hash is taken for the password's text, so the real password does not match";
            report.add(
                &rules::IGNORED_SETTING,
                span,
                message,
                "give it as `hashed_passwd`, or under `chpasswd.users` with `type: hash`",
            );
        }
    }
}
