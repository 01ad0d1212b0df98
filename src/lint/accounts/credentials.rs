//! Keys and passwords that can never let anyone in.

use crate::agent::ssh_key::{self, Fault};
use crate::boot::Boot;
use crate::boot::model::{Action, CredentialKind, Fact};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::payload::provider::Agent;
use crate::syntax::doc::Node;
use crate::syntax::template;

pub fn unusable_keys(boot: &Boot, report: &mut Report) {
    for (_, credential) in boot.credentials() {
        let (CredentialKind::PublicKey, Fact::Known(line, span)) =
            (credential.kind, &credential.value)
        else {
            continue;
        };
        if line.trim_start().starts_with('#') {
            continue;
        }
        let what = match ssh_key::fault(line.trim()) {
            None => continue,
            Some(Fault::Several) => {
                let message = "a second key on the same line is the first one's comment, so it lets nobody in";
                let help = "make each key an item of the list";
                report.add(&rules::SSH_KEY, span, message, help);
                continue;
            }
            Some(_) if template::is_placeholder_for_data(line) => continue,
            Some(Fault::NoKey) => "this is not an SSH public key",
            Some(Fault::Wrapped) => "this key is broken into pieces by blanks or line breaks",
            Some(Fault::WrongType) => "the first word is not the type of this key",
            Some(Fault::Truncated) => "this key is cut short",
        };
        let help = "paste the one line of the `.pub` file, such as `ssh-ed25519 AAAA…`";
        report.add(
            &rules::SSH_KEY,
            span,
            format!("{what}, so it lets nobody in"),
            help,
        );
    }
}

/// With `ssh_keys`, cloud-init deletes the host's keys and generates none.
pub fn host_keys(boot: &Boot, report: &mut Report) {
    let Some(keys) = boot
        .cloud_config()
        .and_then(|config| config.get("ssh_keys"))
        .filter(|keys| !keys.is_open())
    else {
        return;
    };
    for entry in keys.entries() {
        if let Some(kind) = entry.name().strip_suffix("_public")
            && keys.get(&format!("{kind}_private")).is_none()
        {
            let message = "this host key has no private half, and none is generated, so the server cannot use it";
            report.add(
                &rules::SSH_KEY,
                &entry.key.span,
                message,
                "add the private half; a key to log in with goes under `ssh_authorized_keys`",
            );
        }
    }
}

pub fn passwords_for_hashes(boot: &Boot, report: &mut Report) {
    for (step, credential) in boot.credentials() {
        let (CredentialKind::PasswordHash, Fact::Known(text, span)) =
            (credential.kind, &credential.value)
        else {
            continue;
        };
        if is_hash_or_lock(text) || template::is_placeholder(text) {
            continue;
        }
        let is_login = matches!(step.action, Action::Login(_));
        let is_random = matches!(text.as_str(), "RANDOM" | "R");
        let help = match boot.agent {
            _ if is_login && is_random => {
                "for a random password, write `type: RANDOM` in place of this line"
            }
            _ if is_login => "add `type: text`, or hash it with `mkpasswd`",
            Agent::CloudInit => "use `plain_text_passwd`, or hash it with `mkpasswd`",
            Agent::Ignition => "hash it with `mkpasswd`",
        };
        let message = format!(
            "`{}` takes a hash, and this is not one, so no password will match",
            credential.setting
        );
        report
            .add(&rules::PASSWORD, span, message, help)
            .severity(Severity::Warning)
            .fix_if(
                is_login && !is_random,
                Fix::add_setting(span, "type", "text"),
            );
    }
}

/// What `/etc/shadow` holds on purpose: a hash, nothing, or a mark that no password is to match.
fn is_hash_or_lock(text: &str) -> bool {
    text.is_empty() || text == "x" || text.starts_with(['$', '!', '*'])
}

pub fn chpasswd_lines(config: &Node, report: &mut Report) {
    let Some(list) = config.at("chpasswd.list") else {
        return;
    };
    let lacks_colon = |line: &str| !line.contains(':') && !template::is_placeholder(line);
    if list
        .as_str()
        .is_some_and(|text| text.lines().any(lacks_colon))
    {
        let message = "a line of `chpasswd.list` has no `:`, so no password is set";
        report.add(
            &rules::PASSWORD,
            &list.span,
            message,
            "write `user:password` on every line",
        );
    }
}
