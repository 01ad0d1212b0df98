//! Accounts and groups that `useradd` or `groupadd` refuses. Nothing after them is made.

use std::collections::HashMap;

use crate::agent::ignition::Spec;
use crate::boot::model::{Account, Action, Detail, Fact, Touch, User};
use crate::boot::{Answer, Boot, Guest, Stage, Step};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::payload::provider::Agent;
use crate::source::Span;
use crate::syntax::template;

/// Newer releases of shadow take longer names.
const LONGEST_NAME: usize = 32;
const ORDINARY_IDS: std::ops::RangeInclusive<i64> = 1000..=60_000;

fn consequence(boot: &Boot) -> &'static str {
    match (boot.agent, boot.at_end().has_default_user()) {
        (Agent::Ignition, _) => "the boot stops",
        (_, Answer::Yes) => "no later account is made, so the platform's key lets nobody in",
        _ => "neither this account nor any later one is made",
    }
}

/// The accounts that a config names and that go to `useradd`, or to Ignition's `usermod`.
fn named(boot: &Boot) -> impl Iterator<Item = (&Step, &Account, &str)> {
    boot.accounts().filter_map(move |(step, account)| {
        let Some(User::Named(name)) = account.user.known() else {
            return None;
        };
        let is_skipped = boot.agent == Agent::CloudInit
            && boot.before(step).on_usual_images().has_account(name) == Answer::Yes;
        (step.is_declared() && !is_skipped).then_some((step, account, name.as_str()))
    })
}

/// cloud-init merges an entry of the default user's name into that user, which is made last and keeps its own values.
fn may_be_default_user(guest: Guest, name: &str) -> bool {
    guest.is_default_users_name(name) && guest.has_default_user() != Answer::No
}

fn name_fault(name: &str) -> Option<(&'static str, Severity)> {
    match name {
        _ if template::is_placeholder(name) => None,
        _ if name.contains([' ', '\t', '\n']) => Some(("has a blank", Severity::Error)),
        _ if name.contains([':', ',']) => Some(("has a colon or a comma", Severity::Error)),
        _ if name.starts_with('-') => Some(("starts with `-`", Severity::Error)),
        _ if name.len() > LONGEST_NAME => Some(("is over 32 bytes", Severity::Warning)),
        _ => None,
    }
}

pub fn refused_names(boot: &Boot, report: &mut Report) {
    let help = "use up to 32 letters, digits, `_` and `-`, and list each name by itself";
    for (_, account, name) in named(boot) {
        if let Some((fault, severity)) = name_fault(name) {
            let message = format!(
                "useradd refuses the name {}, which {fault}: {}",
                quote(name),
                consequence(boot)
            );
            report
                .add(&rules::ACCOUNT_VALUE, account.user.span(), message, help)
                .severity(severity);
        }
    }
    for (step, group) in boot.groups().filter(|(step, _)| step.is_declared()) {
        if let Some(name) = group.name.as_str()
            && let Some((fault, severity)) = name_fault(name)
        {
            let message = format!(
                "groupadd refuses the name {}, which {fault}, so no account that lists it can be made",
                quote(name)
            );
            report
                .add(&rules::ACCOUNT_VALUE, &step.span, message, help)
                .severity(severity);
        }
    }
}

pub fn refused_values(boot: &Boot, report: &mut Report) {
    for (step, account, name) in named(boot) {
        for (detail, setting, value) in &account.details {
            let Some(text) = value.as_str().filter(|text| is_written_out(text, *detail)) else {
                continue;
            };
            if matches!(detail, Detail::Shell | Detail::Comment)
                && may_be_default_user(boot.before(step), name)
            {
                continue;
            }
            let (fault, help) = match detail {
                Detail::Shell if !text.starts_with(['/', '*']) => (
                    "is not an absolute path",
                    "write the whole path, such as `/bin/bash`",
                ),
                Detail::Home if !text.starts_with('/') => {
                    ("is not an absolute path", "start it with `/`")
                }
                Detail::Days if text.parse::<i32>().is_err() => {
                    ("is no number", "write a number of days, such as `'30'`")
                }
                Detail::Comment | Detail::Hash | Detail::Shell | Detail::Home
                    if text.contains([':', '\n']) =>
                {
                    ("has a colon or a line break", "remove it")
                }
                _ => continue,
            };
            let message = format!(
                "useradd refuses this `{setting}`, which {fault}: {}",
                consequence(boot)
            );
            let fix =
                whole_path(*detail, text).and_then(|path| Fix::swap(value.span(), text, &path));
            report
                .add(&rules::ACCOUNT_VALUE, value.span(), message, help)
                .fix(fix);
        }
    }
}

fn whole_path(detail: Detail, text: &str) -> Option<String> {
    match (detail, text) {
        (Detail::Shell, "sh" | "bash" | "zsh" | "false") => Some(format!("/bin/{text}")),
        (Detail::Shell | Detail::Home, _)
            if text.contains('/') && !text.starts_with(['/', '~', '.']) =>
        {
            Some(format!("/{text}"))
        }
        _ => None,
    }
}

fn is_written_out(text: &str, detail: Detail) -> bool {
    // The `$` signs of a hash such as `$6$salt$sum` part its fields, and start no variable.
    let method = text.strip_prefix('$').and_then(|rest| rest.split_once('$'));
    let is_hash = method.is_some_and(|(id, _)| matches!(id.len(), 1 | 2) && !text.contains("${"));
    if matches!(detail, Detail::Hash) && is_hash {
        return !template::is_placeholder(&text.replace('$', "/"));
    }
    !text.is_empty() && !template::is_placeholder(text)
}

/// useradd makes a group of the account's name, and refuses if there is one.
pub fn names_taken_by_groups(boot: &Boot, report: &mut Report) {
    let key = match boot.agent {
        Agent::CloudInit => "primary_group",
        Agent::Ignition => "primaryGroup",
    };
    let message = |name: &str, whose: &str| {
        format!(
            "{whose} a group {}, so useradd cannot make this account's own group: {}",
            quote(name),
            consequence(boot)
        )
    };
    for (step, account, name) in
        named(boot).filter(|(_, account, _)| account.has_own_group.known() == Some(&true))
    {
        let guest = boot.before(step).on_usual_images();
        let help = format!("set `{key}` to {} on this account", quote(name));
        let fix = || Fix::add_setting(account.user.span(), key, name);
        if let Some(group) = guest.group_maker(name)
            && guest.has_account(name) == Answer::No
        {
            report
                .add(
                    &rules::NAME_TAKEN,
                    account.user.span(),
                    message(name, "there is already"),
                    help,
                )
                .related(&group.span, "the group is made first")
                .fix(fix())
                // An image of one's own may have the account, and cloud-init then leaves it alone.
                .likely_if(boot.agent == Agent::CloudInit);
            continue;
        }
        let clashes = |image: &&&'static _| {
            guest.on(image).has_group(name) == Answer::Yes
                && guest.on(image).has_account(name) == Answer::No
        };
        let images: Vec<_> = boot.images.iter().filter(clashes).collect();
        if let Some(first) = images.first() {
            let severity = if images.len() == boot.images.len() {
                Severity::Warning
            } else {
                Severity::Note
            };
            report
                .add(
                    &rules::NAME_TAKEN,
                    account.user.span(),
                    message(name, &format!("{} ships", first.title)),
                    help,
                )
                .fix_if(severity == Severity::Warning, fix())
                .severity(severity);
        }
    }
}

pub fn groups_named_like_the_default_user(boot: &Boot, report: &mut Report) {
    let is_images_user = |account: &Account| {
        account.user.known() == Some(&User::Default) && account.has_own_group.known() == Some(&true)
    };
    let Some((step, _)) = boot.accounts().find(|(_, account)| is_images_user(account)) else {
        return;
    };
    let guest = boot.before(step).on_usual_images();
    for name in boot
        .images
        .iter()
        .filter_map(|image| image.default_users.iter().next())
    {
        if let Some(group) = guest.group_maker(name)
            && guest.has_account(name) == Answer::No
        {
            let message = format!(
                "this makes a group {} before the default user of that name, which useradd then refuses, so the platform's key lets nobody in",
                quote(name)
            );
            report.add(
                &rules::NAME_TAKEN,
                &group.span,
                message,
                "remove the group here, and add members to it in `runcmd`",
            );
        }
    }
}

pub fn missing_groups(boot: &Boot, report: &mut Report) {
    for (step, account, _) in named(boot).filter(|(_, account, _)| !account.is_default) {
        let guest = boot.before(step).on_usual_images();
        for group in account.groups.iter().chain(&account.primary_group) {
            let Some(name) = group
                .as_str()
                .filter(|name| name.parse::<u32>().is_err() && !name.is_empty())
            else {
                continue;
            };
            // An image of one's own may have any group, unless the config itself makes it later.
            let may_be_shipped = boot.guests.is_own_build && guest.next_maker_of(name).is_none();
            let (why, help) = if guest.has_group(name) == Answer::No && !may_be_shipped {
                let list = if boot.agent == Agent::Ignition {
                    "`passwd.groups`"
                } else {
                    "the top-level `groups`"
                };
                ("does not exist yet", format!("add it to {list}"))
            } else if guest.is_out_of_useradds_reach(name) {
                (
                    "is kept under `/usr`, where useradd does not look",
                    "add the account to it from a unit, after copying its line to `/etc/group`"
                        .into(),
                )
            } else {
                continue;
            };
            let message = format!("the group {} {why}: {}", quote(name), consequence(boot));
            let found = report.add(&rules::GROUP_MISSING, group.span(), message, help);
            if let Some(maker) = guest
                .next_maker_of(name)
                .filter(|maker| maker.is_asked_for())
            {
                found.related(&maker.span, "made later");
            }
        }
    }
}

/// cloud-init skips a group that exists. Ignition runs groupadd all the same, up to its release for spec 3.6.
pub fn groups_made_again(boot: &Boot, report: &mut Report) {
    let Some(spec) = boot.spec else { return };
    for (step, group) in boot.groups() {
        let guest = boot.before(step).on_usual_images();
        let Some(name) = group.name.as_str() else {
            continue;
        };
        if guest.is_out_of_useradds_reach(name)
            || (spec < Spec(6) && guest.has_group(name) == Answer::Yes && name != "core")
        {
            let message = format!(
                "the image has a group {} already, so groupadd fails and the boot stops",
                quote(name)
            );
            report.add(
                &rules::NAME_TAKEN,
                group.name.span(),
                message,
                "remove this entry",
            );
        }
    }
}

struct Holder<'a> {
    name: &'a str,
    span: Option<&'a Span>,
    /// Otherwise it is the id that the usual images hand out.
    is_asked_for: bool,
}

/// The uids or the gids that are in use.
struct Ids<'a> {
    kind: &'static str,
    holders: HashMap<i64, Holder<'a>>,
    /// The one that is handed out next, while that is known.
    next: Option<i64>,
}

impl<'a> Ids<'a> {
    fn new(kind: &'static str) -> Self {
        let root = Holder {
            name: "root",
            span: None,
            is_asked_for: true,
        };
        Self {
            kind,
            holders: HashMap::from([(0, root)]),
            next: Some(*ORDINARY_IDS.start()),
        }
    }

    fn hold(&mut self, id: i64, holder: Holder<'a>) {
        if ORDINARY_IDS.contains(&id) {
            self.next = self.next.map(|next| next.max(id + 1));
        }
        self.holders.entry(id).or_insert(holder);
    }

    fn give(&mut self, id: &'a Fact<Option<i64>>, name: &'a str, boot: &Boot, report: &mut Report) {
        let holder = |is_asked_for| Holder {
            name,
            span: Some(id.span()),
            is_asked_for,
        };
        let asked = match (id.known(), self.next) {
            (Some(Some(asked)), _) => *asked,
            (Some(None), Some(next)) => return self.hold(next, holder(false)),
            _ => return self.next = None,
        };
        if let Some(first) = self.holders.get(&asked).filter(|first| first.name != name) {
            let message = format!(
                "{} {asked} is in use by {}: {}",
                self.kind,
                quote(first.name),
                consequence(boot)
            );

            let found = report
                .add(
                    &rules::ID_TAKEN,
                    id.span(),
                    message,
                    "choose a number that is free, or leave it out",
                )
                .likely_if(!first.is_asked_for);
            if let Some(span) = first.span {
                found.related(span, "it goes to this one first");
            }
        }
        self.hold(asked, holder(true));
    }
}

pub fn ids_in_use(boot: &Boot, report: &mut Report) {
    let (mut uids, mut gids) = (Ids::new("uid"), Ids::new("gid"));
    if let Some(uid) = uid_of_core(boot) {
        uids.hold(
            uid,
            Holder {
                name: "core",
                span: None,
                is_asked_for: false,
            },
        );
    } else if boot.agent == Agent::Ignition {
        uids.next = None;
    }
    for step in &boot.steps {
        let guest = boot.before(step).on_usual_images();
        match &step.action {
            Action::Account(account) if step.is_declared() => match account.user.known() {
                Some(User::Named(name)) if account.uid.known().is_some_and(Option::is_some) => {
                    if boot.agent == Agent::Ignition || guest.has_account(name) != Answer::Yes {
                        uids.give(&account.uid, name, boot, report)
                    }
                }
                Some(User::Named(name)) if guest.has_account(name) == Answer::Yes => {}
                Some(User::Named(name))
                    if guest.has_account(name) == Answer::No
                        && !may_be_default_user(guest, name) =>
                {
                    uids.give(&account.uid, name, boot, report)
                }
                _ => uids.next = None,
            },
            Action::Group(group) if boot.agent == Agent::Ignition => gids.give(
                &group.gid,
                group.name.as_str().unwrap_or_default(),
                boot,
                report,
            ),
            Action::Account(_) | Action::Unknown(_) => (uids.next, gids.next) = (None, None),
            _ => {}
        }
    }
}

/// `useradd -u 1000` in a script, on an image whose default user has taken that.
pub fn first_id_in_a_script(boot: &Boot, report: &mut Report) {
    for step in boot.steps.iter().filter(|_| boot.is_image_named()) {
        match &step.action {
            Action::Unknown(_) | Action::Deletion(_) | Action::Touch(Touch::Accounts) => return,
            Action::Command(command)
                if matches!(command.name(), Some("usermod" | "groupmod"))
                    || command.has_word("-o") =>
            {
                return;
            }
            Action::Account(account)
                if step.is_declared() && account.uid.known().is_some_and(Option::is_some) =>
            {
                return;
            }
            Action::Account(account)
                if !step.is_declared()
                    && step.is_reached()
                    && !step.is_tested
                    && account.uid.known() == Some(&Some(1000)) =>
            {
                if boot.before(step).has_default_user() == Answer::Yes {
                    let message =
                        "the image's default user has the uid 1000 already, so this fails";
                    report
                        .add(
                            &rules::ID_TAKEN,
                            account.uid.span(),
                            message,
                            "choose a higher one, such as 2000",
                        )
                        .likely();
                }
                return;
            }
            _ => {}
        }
    }
}

/// `core` is there before the config's accounts, unless the config moves or removes it.
fn uid_of_core(boot: &Boot) -> Option<i64> {
    let uid = boot.images.first()?.uid_of_core?;
    let is_moved =
        named(boot).any(|(_, account, name)| name == "core" && account.uid.known() != Some(&None));
    let is_sure = !is_moved
        && boot.unknowns().all(|(step, _)| step.stage == Stage::Units)
        && boot
            .images
            .iter()
            .all(|image| image.uid_of_core == Some(uid));
    is_sure.then_some(uid)
}
