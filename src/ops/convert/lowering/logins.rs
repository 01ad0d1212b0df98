//! What lets an account in, and what it may then do: keys, passwords and sudo rules.

use super::{CORE, Lowering, known};
use crate::boot::model::{Credential, CredentialKind, Login, User};
use crate::ops::convert::gaps::{self, Gap};
use crate::source::Source;
use crate::syntax::doc::Node;

const SUDOERS: &str = "/etc/sudoers.d/90-users";
/// The images' `cloud.cfg` gives the default user this rule, under whichever name.
const DEFAULT_RULE: &str = "ALL=(ALL) NOPASSWD:ALL";
/// Where cloud-init goes by the look of a password, only these start a hash.
const HASHES: [&str; 5] = ["$1$", "$2a$", "$2y$", "$5$", "$6$"];
pub const MAKE_A_HASH: &str = "give a hash instead, as `mkpasswd --method=sha-512` prints one";

impl Lowering<'_> {
    pub(super) fn credential(&mut self, name: &str, credential: &Credential) -> Result<(), Gap> {
        let (value, span) = (known(&credential.value)?, credential.value.span());
        match credential.kind {
            CredentialKind::PublicKey => {
                for key in value.lines().map(str::trim).filter(|key| !key.is_empty()) {
                    self.add_to(name, "sshAuthorizedKeys", Node::string(span, key));
                }
            }
            CredentialKind::PasswordHash => self
                .user(name, span)
                .set("passwordHash", Node::string(span, value)),
            CredentialKind::PasswordOfEitherKind
                if HASHES.iter().any(|start| value.starts_with(start)) =>
            {
                self.user(name, span)
                    .set("passwordHash", Node::string(span, value))
            }
            CredentialKind::ImportedKeys | CredentialKind::Redirect => {
                return Err(Gap::new(
                    span,
                    "Ignition fetches no keys",
                    "list them under `ssh_authorized_keys`",
                ));
            }
            _ => {
                return Err(Gap::new(
                    span,
                    "Ignition takes no password as text, and makes up none",
                    MAKE_A_HASH,
                ));
            }
        }
        Ok(())
    }

    /// A top-level key that gives credentials.
    pub(super) fn login(&mut self, login: &Login) {
        if let Err(gap) = self.give(login) {
            let entry = self.boot.config().entry(login.setting);
            self.gaps
                .add(gap, entry.map(gaps::text_of).unwrap_or_default());
        }
    }

    fn give(&mut self, login: &Login) -> Result<(), Gap> {
        let (config, span) = (self.boot.config(), login.user.span());
        let is_password = matches!(login.setting, "password" | "chpasswd");
        if login.credentials.is_empty() && login.setting != "chpasswd" {
            return Ok(());
        }
        if login.credentials.is_empty() {
            return Err(Gap::new(span, "Ignition makes up no password", MAKE_A_HASH));
        }
        if login.setting == "password"
            && config
                .filled("chpasswd.users")
                .or(config.filled("chpasswd.list"))
                .is_some()
        {
            return Err(Gap::idle(
                span,
                "cloud-init ignores it beside the accounts of `chpasswd`",
            ));
        }
        let named = match known(&login.user)? {
            User::Named(name) => Some(
                self.account_named(name)
                    .ok_or_else(|| self.no_such_name(name, span))?,
            ),
            User::Default => None,
        };
        // Under `disable_root: false`, the keys go to the default user as well.
        let default = self
            .default_user
            .clone()
            .filter(|_| named.is_none() || !is_password);
        if named.is_none() && default.is_none() {
            return Err(Gap::idle(
                span,
                "it is for the default user, and `users` does not list `default`",
            ));
        }
        for name in default.into_iter().chain(named) {
            login
                .credentials
                .iter()
                .try_for_each(|one| self.credential(&name, one))?;
        }
        if is_password && config.at("chpasswd.expire").and_then(Node::as_bool) != Some(false) {
            let message =
                "cloud-init has this password changed at the first login, and Ignition cannot";
            self.gaps.tell(Gap::new(
                span,
                message,
                "set `expire: false` under `chpasswd`",
            ));
        }
        Ok(())
    }

    pub(super) fn sudo_rules(&mut self) {
        let (mut text, mut first) = (String::new(), None);
        for (step, account) in self.boot.accounts().filter(|(step, _)| step.is_declared()) {
            let name = match account.user.known() {
                Some(User::Named(name)) if self.users.contains_key(name) || name == "root" => {
                    name.as_str()
                }
                Some(User::Default) => CORE,
                _ => continue,
            };
            let written = account.entry.as_ref().and_then(|entry| entry.get("sudo"));
            if written.is_none() && account.is_default && name != CORE {
                text += &format!("{name} {DEFAULT_RULE}\n");
                first.get_or_insert(&step.span);
            }
            if written.is_none_or(|rules| rules.is_null() || rules.as_bool() == Some(false)) {
                continue;
            }
            for rule in &account.sudo {
                match known(rule) {
                    Ok(rule) => text += &format!("{name} {rule}\n"),
                    Err(gap) => self
                        .gaps
                        .add(gap, format!("{name}: sudo: {}", gaps::text_at(rule.span()))),
                }
                first.get_or_insert(rule.span());
            }
        }
        if let Some(span) = first.filter(|_| !text.is_empty()) {
            self.write(
                &self.free_path(SUDOERS, ""),
                Source::decoded(span, "sudoers", text.into_bytes()),
                0o440,
                span,
            );
        }
    }
}
