//! Accounts and groups. The default user becomes `core`.

use serde_json::json;

use super::logins::MAKE_A_HASH;
use super::{CORE, Lowering, known, node};
use crate::boot::Answer;
use crate::boot::model::{Account, CredentialKind, Detail, Fields, Group, Home, Lock, User};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::{self, Gap};
use crate::source::Span;
use crate::syntax::doc::{Node, Value};

/// The keys of an account that cloud-init applies even if it exists already.
const ALWAYS_APPLIED: [&str; 5] = [
    "name",
    "hashed_passwd",
    "lock_passwd",
    "sudo",
    "ssh_authorized_keys",
];
const FOR_USERADD: [&str; 12] = [
    "passwd",
    "uid",
    "gecos",
    "shell",
    "homedir",
    "groups",
    "primary_group",
    "create_groups",
    "system",
    "no_create_home",
    "no_user_group",
    "no_log_init",
];

impl Lowering<'_> {
    pub(super) fn group(&mut self, group: &Group) -> Result<(), Gap> {
        let name = known(&group.name)?;
        self.add_group(name, group.name.span());
        for member in &group.members {
            if known(member)? != "root" {
                let gap = Gap::idle(
                    member.span(),
                    "cloud-init adds a member only if the image has that account",
                );
                self.gaps
                    .add(gap, format!("groups: [{{{name}: [{}]}}]", known(member)?));
                continue;
            }
            self.join("root", name, member.span())?;
        }
        Ok(())
    }

    /// Making a group that the image has would stop the boot.
    fn add_group(&mut self, name: &str, span: &Span) {
        if !self.has_group(name) {
            self.groups
                .insert(name.into(), node(span, json!({"name": name})));
        }
    }

    pub(super) fn has_group(&self, name: &str) -> bool {
        let is_own =
            |user: &Node| user.get("primaryGroup").is_none() && !user.is_true("noUserGroup");
        self.image.groups.has(name)
            || self
                .image
                .joinable_groups
                .is_some_and(|groups| groups.has(name))
            || self.groups.contains_key(name)
            || self.users.get(name).is_some_and(is_own)
    }

    fn refuse_hidden(&self, group: &str, span: &Span) -> Result<(), Gap> {
        if !self.image.groups.has(group)
            || self
                .image
                .joinable_groups
                .is_none_or(|groups| groups.has(group))
        {
            return Ok(());
        }
        let message = format!(
            "{} keeps the group {} under `/usr`, where Ignition can add no member",
            self.image.title,
            quote(group)
        );
        Err(Gap::new(
            span,
            message,
            "remove it, or use a group of your own",
        ))
    }

    fn join(&mut self, user: &str, group: &str, span: &Span) -> Result<(), Gap> {
        self.refuse_hidden(group, span)?;
        if group == "sudo" && user != CORE && user != "root" {
            let message = format!(
                "on {}, the group `sudo` makes its members root without a password",
                self.image.title
            );
            let gap = Gap::new(
                span,
                message,
                "use `wheel` or a `sudo` rule, if that is not meant",
            );
            self.gaps.tell(gap.graded(Severity::Warning));
        }
        self.add_to(user, "groups", Node::string(span, group));
        Ok(())
    }

    pub(super) fn user(&mut self, name: &str, span: &Span) -> &mut Node {
        self.users
            .entry(name.into())
            .or_insert_with(|| node(span, json!({"name": name})))
    }

    /// Ignition refuses an item that a list has twice.
    pub(super) fn add_to(&mut self, user: &str, list: &str, item: Node) {
        let user = self.user(user, &item.span);
        if !user.items_at(list).iter().any(|other| other.same(&item)) {
            user.push(list, item);
        }
    }

    pub(super) fn account(&mut self, account: &Account) -> Result<(), Gap> {
        let span = account.user.span();
        let name = match known(&account.user)? {
            User::Named(name) => name.as_str(),
            User::Default => CORE,
        };
        if account.is_default {
            self.default_user = Some(name.into());
        }
        if account.is_default && name != CORE {
            let message = format!(
                "the platform's SSH keys will go to `core`, and not to {}",
                quote(name)
            );
            self.gaps.tell(
                Gap::new(span, message, "list the keys under `ssh_authorized_keys`")
                    .graded(Severity::Warning),
            );
        }
        let guest = self.boot.at_end();
        if !account.is_default
            && guest.is_default_users_name(name)
            && guest.has_default_user() == Answer::Yes
        {
            let message = format!(
                "where {} is the default user, it has sudo and the platform's SSH keys, and now only `core` has them",
                quote(name)
            );
            self.gaps.tell(
                Gap::new(
                    span,
                    message,
                    "give it `sudo` and `ssh_authorized_keys` of its own",
                )
                .graded(Severity::Warning),
            );
        }
        let nothing = Node::map(span, Vec::new());
        let entry = account.entry.as_ref().unwrap_or(&nothing);
        self.other_keys(name, entry);
        if name != "root" {
            self.as_useradd(name, account, Fields::of(entry))?;
        }
        let credentials = account.credentials.iter();
        for credential in credentials.filter(|one| name != "root" || one.setting != "passwd") {
            let outcome = match (credential.kind, known(&account.lock)?) {
                (CredentialKind::PublicKey, _) | (CredentialKind::PasswordHash, Lock::Open) => {
                    self.credential(name, credential)
                }
                (CredentialKind::PasswordHash, _) => Err(Gap {
                    help: "add `lock_passwd: false` if it is to work".into(),
                    ..Gap::idle(credential.value.span(), "cloud-init locks this password")
                }),
                // `other_keys` has told of it.
                _ => Ok(()),
            };
            if let Err(gap) = outcome {
                let text = format!(
                    "{name}: {}: {}",
                    credential.setting,
                    gaps::text_at(&gap.span)
                );
                self.gaps.add(gap, text);
            }
        }
        Ok(())
    }

    fn other_keys(&mut self, name: &str, entry: &Node) {
        for setting in entry
            .entries()
            .iter()
            .filter(|one| !one.value.is_hollow() && one.value.as_bool() != Some(false))
        {
            let (key, span) = (setting.name().replace('-', "_"), &setting.key.span);
            let gap = match key.as_str() {
                key if ALWAYS_APPLIED.contains(&key)
                    || (FOR_USERADD.contains(&key) && name != "root") =>
                {
                    continue;
                }
                key if FOR_USERADD.contains(&key) => {
                    Gap::idle(span, "cloud-init ignores it for an account that exists")
                }
                "plain_text_passwd" => Gap::new(
                    span,
                    "Ignition takes no password as text",
                    format!("{MAKE_A_HASH}, under `hashed_passwd` and with `lock_passwd: false`"),
                ),
                "ssh_import_id" => Gap::new(
                    span,
                    "Ignition fetches no keys",
                    "list them under `ssh_authorized_keys`",
                ),
                _ => Gap::new(
                    span,
                    format!("Ignition's accounts have no equal of {}", quote(&key)),
                    "set it with a command in `runcmd`, or remove it",
                ),
            };
            self.gaps
                .add(gap, format!("{name}: {}", gaps::text_of(setting)));
        }
    }

    fn as_useradd(&mut self, name: &str, account: &Account, entry: Fields) -> Result<(), Gap> {
        let span = account.user.span();
        let mut user = self
            .users
            .get(name)
            .cloned()
            .unwrap_or_else(|| node(span, json!({"name": name})));
        for (detail, _, value) in &account.details {
            let key = match detail {
                Detail::Shell => "shell",
                Detail::Home => "homeDir",
                Detail::Comment => "gecos",
                Detail::Hash | Detail::Days => continue,
            };
            if !entry
                .node
                .entries()
                .iter()
                .any(|one| one.value.is_null() && one.value.span.id() == value.span().id())
            {
                user.set(key, Node::string(value.span(), known(value)?));
            }
        }
        if let Some(uid) = entry.get("uid").filter(|uid| !uid.is_null()) {
            user.set("uid", node(&uid.span, json!(known(&account.uid)?)));
        }
        let switches = [
            (
                "noCreateHome",
                matches!(known(&account.home)?, Home::Without(_)),
            ),
            ("system", *known(&entry.flag("system", false))?),
            ("noUserGroup", *known(&entry.flag("no_user_group", false))?),
            ("noLogInit", *known(&entry.flag("no_log_init", false))?),
        ];
        for (key, _) in switches.into_iter().filter(|(_, is_on)| *is_on) {
            user.set(key, Node::new(span, Value::Bool(true)));
        }
        let makes_groups =
            *known(&entry.flag("create_groups", true))? && !account.groups.is_empty();
        for group in account
            .groups
            .iter()
            .chain(&account.primary_group)
            .filter(|_| makes_groups)
        {
            self.add_group(known(group)?, group.span());
        }
        if let Some(group) = &account.primary_group {
            self.refuse_hidden(known(group)?, group.span())?;
            user.set("primaryGroup", Node::string(group.span(), known(group)?));
        }
        self.users.insert(name.into(), user);
        for group in &account.groups {
            if let Err(gap) = self.join(name, known(group)?, group.span()) {
                self.gaps
                    .add(gap, format!("{name}: groups: [{}]", known(group)?));
            }
        }
        Ok(())
    }

    /// What a name of the cloud-config is called now, if the guest will have that account.
    pub(super) fn account_named(&self, name: &str) -> Option<String> {
        if self.users.contains_key(name) || self.image.accounts.has(name) {
            return Some(name.into());
        }
        self.is_the_images_user(name).then(|| CORE.into())
    }

    /// Whether it is a name such as `ubuntu`, under which cloud-init would have made the default user.
    pub(super) fn is_the_images_user(&self, name: &str) -> bool {
        self.default_user.as_deref() == Some(CORE)
            && !self.users.contains_key(name)
            && self.boot.at_end().is_default_users_name(name)
    }

    pub(super) fn no_such_name(&self, name: &str, span: &Span) -> Gap {
        let message = format!(
            "{} has no {}, and the config makes none",
            self.image.title,
            quote(name)
        );
        Gap::new(span, message, "add it under `users` or `groups`")
    }
}
