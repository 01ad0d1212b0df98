//! Whether the people who are meant to log in can.

use crate::boot::model::{
    Account, Credential, CredentialKind, Fact, Home, Lock, Login, RequestedBy, User,
};
use crate::boot::{Answer, Boot};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::payload::provider::Agent;
use crate::source::Span;
use crate::syntax::doc::Node;

/// cloud-init refuses keys for an account without a home, and a redirect beside keys of the account's own.
/// Ignition writes the keys as their account, which may not make a home.
fn keys_without_a_home(boot: &Boot, report: &mut Report) {
    for (step, account) in boot.accounts().filter(|(step, _)| step.is_declared()) {
        let (Fact::Known(Home::Without(_), span), Some(user)) =
            (&account.home, account.user.known())
        else {
            continue;
        };
        let has_keys = account
            .credentials
            .iter()
            .any(|given| given.kind == CredentialKind::PublicKey);
        if has_keys
            && account.listed_home.is_none()
            && boot.before(step).on_usual_images().has_account(user.name()) == Answer::No
        {
            let message =
                "without a home there is no place for this account's SSH keys, so the boot stops";
            report
                .add(
                    &rules::USER_OPTIONS,
                    span,
                    message,
                    "let it have a home, or remove the keys",
                )
                .likely();
        }
    }
}

pub fn conflicting_options(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::CloudInit {
        return keys_without_a_home(boot, report);
    }
    for (_, account) in boot.accounts() {
        let Some((first, span, second)) = conflict(account) else {
            continue;
        };
        let message = format!(
            "`{first}` cannot be combined with `{}`, so cloud-init stops making accounts",
            second.setting
        );
        report.add(&rules::USER_OPTIONS, span, message, "remove one of the two");
    }
}

/// A setting, its place, and the credential that it rules out.
fn conflict(account: &Account) -> Option<(&'static str, &Span, &Credential)> {
    let is_ssh = |credential: &&Credential| {
        credential.setting.starts_with("ssh_") && credential.value.known().is_some()
    };
    let ssh = || account.credentials.iter().filter(is_ssh);
    if let Fact::Known(Home::Without(setting), span) = &account.home {
        return Some((setting, span, ssh().next()?));
    }
    let redirect = ssh().find(|credential| credential.kind == CredentialKind::Redirect)?;
    let own_key = ssh().find(|credential| credential.kind != CredentialKind::Redirect)?;
    Some((redirect.setting, redirect.value.span(), own_key))
}

pub fn locked_passwords(boot: &Boot, report: &mut Report) {
    if boot.guests.is_managed_node {
        return;
    }
    for (_, account) in boot.accounts() {
        let (Fact::Known(User::Named(name), _), Fact::Known(Lock::ByDefault, _)) =
            (&account.user, &account.lock)
        else {
            continue;
        };
        let has_key = account.is_default
            || account
                .credentials
                .iter()
                .any(|credential| !credential.kind.is_password());
        let Some(Fact::Known(password, span)) =
            account.credentials.first().map(|first| &first.value)
        else {
            continue;
        };
        let is_locked_on_purpose = password.starts_with(['!', '*']);
        if has_key || is_locked_on_purpose || boot.at_end().has_given_login_to(name) != Answer::No {
            continue;
        }
        let message = format!(
            "{} has a password and no SSH key, but `lock_passwd` is true unless set, so nobody can log in to it",
            quote(name)
        );
        report
            .add(
                &rules::NO_LOGIN,
                span,
                message,
                "add `lock_passwd: false`, or an SSH key",
            )
            .fix(Fix::add_setting(span, "lock_passwd", "false"));
    }
}

pub fn missing_default_user(boot: &Boot, report: &mut Report) {
    let for_default_user = || {
        boot.logins()
            .filter(|(_, login)| login.user.known() == Some(&User::Default))
    };
    // The platform's key is given without being asked for, and its place is the list of users.
    let Some((_, users)) = boot
        .logins()
        .find(|(step, _)| step.requested_by == RequestedBy::Image)
    else {
        return;
    };
    if boot.guests.is_managed_node || boot.at_end().has_default_user() != Answer::No {
        return;
    }
    for (step, login) in for_default_user()
        .filter(|(step, login)| step.is_declared() && !login.credentials.is_empty())
    {
        let message = format!(
            "`{}` is for the default user, and `users` leaves that account out",
            login.setting
        );
        let help = "add `- default` to `users`, or move the setting into an account";
        report
            .add(&rules::DEFAULT_USER, &step.span, message, help)
            .related(users.user.span(), "no `default` in this list")
            .fix(with_default(boot));
    }
    if for_default_user().next().is_some() && !has_any_way_in(boot) {
        no_way_in(users, report);
    }
}

fn with_default(boot: &Boot) -> Option<Fix> {
    let users = &boot.cloud_config()?.get("users")?.span;
    match users.bytes() {
        [b'-', ..] => Some(Fix::lines_before(users, "- default")),
        [b'[', b']'] => Fix::swap(users, "[", "[default"),
        [b'[', ..] => Fix::swap(users, "[", "[default, "),
        _ => None,
    }
}

fn has_any_way_in(boot: &Boot) -> bool {
    let may_have_credentials =
        |account: &Account| !account.credentials.is_empty() || account.lock.known().is_none();
    boot.logins()
        .any(|(step, _)| step.requested_by != RequestedBy::Image)
        || boot
            .accounts()
            .any(|(_, account)| may_have_credentials(account))
}

fn no_way_in(platform: &Login, report: &mut Report) {
    let message = "no account has a key or password, and without `default` the platform's SSH key reaches none";
    let help = "add `- default` to `users` if anyone is to log in";
    // Machines that are reached through an agent are built so on purpose.
    report
        .add(&rules::NO_LOGIN, platform.user.span(), message, help)
        .severity(Severity::Note);
}

pub fn sudo_without_rule(config: &Node, report: &mut Report) {
    let by_name = config
        .get("users")
        .map_or(&[][..], Node::entries)
        .iter()
        .map(|entry| &entry.value);
    let users = config
        .items_at("users")
        .iter()
        .chain(by_name)
        .chain(config.get("user"));
    for sudo in users
        .filter_map(|user| user.get("sudo"))
        .filter(|sudo| sudo.as_bool() == Some(true))
    {
        report
            .add(
                &rules::USER_OPTIONS,
                &sudo.span,
                "`sudo: true` is no rule, so cloud-init stops here and makes no later account",
                "write a rule, such as `ALL=(ALL) NOPASSWD:ALL`",
            )
            .fix(Fix::replace(&sudo.span, "'ALL=(ALL) NOPASSWD:ALL'"));
    }
}
