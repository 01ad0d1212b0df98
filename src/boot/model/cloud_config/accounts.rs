//! `groups`, `users`, and the keys and passwords that are given beside them.

use std::collections::HashMap;

use crate::boot::model::account::{
    self, Account, Credential, CredentialKind, Detail, Group, Home, Lock, Login, User,
};
use crate::boot::model::action::{Action, Certainty, RequestedBy, Task};
use crate::boot::model::fact::{Fact, Fields};
use crate::boot::model::file::GuestPath;
use crate::source::Span;
use crate::syntax::doc::{Node, Value};

const CREDENTIALS: [(&str, CredentialKind); 7] = [
    ("passwd", CredentialKind::PasswordHash),
    ("hashed_passwd", CredentialKind::PasswordHash),
    ("plain_text_passwd", CredentialKind::PasswordText),
    ("ssh_authorized_keys", CredentialKind::PublicKey),
    ("ssh_import_id", CredentialKind::ImportedKeys),
    ("snapuser", CredentialKind::ImportedKeys),
    ("ssh_redirect_user", CredentialKind::Redirect),
];

/// Far more than an account has. It keeps a list of repeated entries cheap.
const MOST_SETTINGS: usize = 200;
const DETAILS: [(Detail, &str); 5] = [
    (Detail::Shell, "shell"),
    (Detail::Home, "homedir"),
    (Detail::Comment, "gecos"),
    (Detail::Hash, "passwd"),
    (Detail::Days, "inactive"),
];

/// Groups come first, then the accounts in their order, and the default user last.
pub fn users_and_groups(config: Fields, tasks: &mut Vec<Task>) {
    if let Some(groups) = config.get("groups") {
        add_groups(groups, tasks);
    }
    let mut default_entry = None;
    for entry in by_name(config.get("users").map(user_entries).unwrap_or_default()) {
        if entry.name.as_str() == Some("default") {
            default_entry = Some(entry.name.span().clone());
            continue;
        }
        let settings = Fields::of(&entry.settings);
        let account = account(entry.name.map(|name| User::Named(name.clone())), settings);
        add_own_groups(&account, settings, tasks);
        tasks.push(Task::new(account.into(), &entry.span));
    }
    add_default_user(config, default_entry, tasks);
}

/// Names in a list, or in a string with commas between them.
fn names(node: &Node) -> Vec<Fact<String>> {
    match &node.value {
        Value::Str(text) => {
            let names = text
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty());
            names
                .map(|name| Fact::Known(name.to_owned(), node.span.clone()).unless_marked())
                .collect()
        }
        Value::List(items) => items.iter().flat_map(names).collect(),
        Value::Map(entries) => entries.iter().map(|entry| Fact::name(&entry.key)).collect(),
        Value::Null => Vec::new(),
        _ => vec![Fact::Unknown(node.span.clone())],
    }
}

fn add_groups(node: &Node, tasks: &mut Vec<Task>) {
    match &node.value {
        Value::List(items) => items.iter().for_each(|item| add_groups(item, tasks)),
        Value::Map(entries) => tasks.extend(
            entries
                .iter()
                .map(|entry| group(Fact::name(&entry.key), names(&entry.value))),
        ),
        _ => tasks.extend(names(node).into_iter().map(|name| group(name, Vec::new()))),
    }
}

fn group(name: Fact<String>, members: Vec<Fact<String>>) -> Task {
    let span = name.span().clone();
    Task::new(Action::Group(Group::new(name, members)), &span)
}

struct UserEntry {
    name: Fact<String>,
    settings: Node,
    span: Span,
}

/// Entries of one name are one account, in the first one's place and with the first value of each key.
fn by_name(entries: Vec<UserEntry>) -> Vec<UserEntry> {
    let (mut merged, mut places) = (Vec::<UserEntry>::new(), HashMap::new());
    for entry in entries {
        let place = entry
            .name
            .known()
            .map(|name| *places.entry(name.clone()).or_insert(merged.len()));
        let Some(first) = place.and_then(|place| merged.get_mut(place)) else {
            merged.push(entry);
            continue;
        };
        match first.settings.entries_mut() {
            // `Fields` takes the last of equal keys.
            Some(own) if own.len() < MOST_SETTINGS => {
                drop(own.splice(..0, entry.settings.entries().iter().cloned()))
            }
            Some(_) => {}
            None => first.settings = entry.settings,
        }
    }
    merged
}

fn user_entries(node: &Node) -> Vec<UserEntry> {
    let entry = |name, settings: &Node, span: &Span| UserEntry {
        name,
        settings: settings.clone(),
        span: span.clone(),
    };
    match &node.value {
        Value::List(items) => items.iter().flat_map(listed_user).collect(),
        // The older form: each key is a name.
        Value::Map(entries) => {
            let wanted = entries
                .iter()
                .filter(|user| user.value.as_bool() != Some(false));
            wanted
                .map(|user| entry(Fact::name(&user.key), &user.value, &user.key.span))
                .collect()
        }
        _ => names(node)
            .into_iter()
            .map(|name| entry(name, node, &node.span))
            .collect(),
    }
}

fn listed_user(item: &Node) -> Vec<UserEntry> {
    if !item.is_map() {
        return user_entries(item);
    }
    let settings = Fields::of(item);
    let name = match settings.get("name") {
        Some(name) => Fact::name(name),
        None if settings.is_open || settings.get("snapuser").is_some() => {
            Fact::Unknown(item.span.clone())
        }
        // An entry without a name amends the default user.
        None => Fact::Known("default".into(), item.span.clone()),
    };
    vec![UserEntry {
        name,
        settings: item.clone(),
        span: item.span.clone(),
    }]
}

/// `listed` is the `default` of `users`.
fn add_default_user(config: Fields, listed: Option<Span>, tasks: &mut Vec<Task>) {
    let amended = config.get("user").filter(|user| !user.is_hollow());
    let (span, requested_by) = match (amended, listed) {
        (Some(user), _) => (user.span.clone(), RequestedBy::Config),
        (None, Some(span)) => (span, RequestedBy::Config),
        (None, None) if config.get("users").is_none() => {
            (config.node.span.part(0..0), RequestedBy::Image)
        }
        (None, None) => return,
    };
    let nothing = Node::new(&span, Value::Null);
    let settings = amended
        .or(config.node.at("system_info.default_user"))
        .unwrap_or(&nothing);
    let named = |name: &Node| Some(User::Named(Fact::name(name).known()?.clone()));
    let user = match settings.value {
        Value::Str(_) => Fact::new(named(settings), &span),
        _ => Fields::of(settings).value("name", User::Default, named),
    };
    let account = Account {
        is_default: true,
        ..account(user, Fields::of(settings))
    };
    add_own_groups(&account, Fields::of(settings), tasks);
    tasks.push(Task {
        requested_by,
        ..Task::new(account.into(), &span)
    });
}

/// The groups that an account lists are made just before it, if they are missing.
fn add_own_groups(account: &Account, settings: Fields, tasks: &mut Vec<Task>) {
    if account.groups.is_empty() || settings.flag("create_groups", true).known() == Some(&false) {
        return;
    }
    for name in account.groups.iter().chain(&account.primary_group) {
        tasks.push(Task {
            certainty: Certainty::Sometimes,
            ..group(name.clone(), Vec::new())
        });
    }
}

fn account(user: Fact<User>, settings: Fields) -> Account {
    let mut credentials = Vec::new();
    for (setting, kind) in CREDENTIALS {
        if let Some(value) = settings.get(setting) {
            credentials.extend(credentials_in(value, setting, kind));
        }
    }
    let lock = |value: &Node| match value.value {
        Value::Unknown => None,
        Value::Bool(false) => Some(Lock::Open),
        _ => Some(Lock::Expected),
    };
    Account {
        entry: Some(settings.node.clone()),
        home: home(settings),
        listed_home: settings.get("homedir").map(Fact::name),
        shell: settings.get("shell").map(Fact::name),
        primary_group: settings.get("primary_group").map(Fact::name),
        groups: settings.get("groups").map(names).unwrap_or_default(),
        credentials,
        uid: settings.id("uid"),
        has_own_group: account::has_own_group(settings, "primary_group", "no_user_group"),
        details: account::details(settings, &DETAILS),
        sudo: texts(settings.get("sudo")),
        doas: texts(settings.get("doas")),
        lock: settings.value("lock_passwd", Lock::ByDefault, lock),
        ..Account::new(user)
    }
}

/// One text, or a list of them.
fn texts(value: Option<&Node>) -> Vec<Fact<String>> {
    let each = value.into_iter().flat_map(|value| {
        if value.is_list() {
            value.items()
        } else {
            std::slice::from_ref(value)
        }
    });
    each.map(Fact::text).collect()
}

fn home(settings: Fields) -> Fact<Home> {
    let mut unknown = None;
    for setting in ["system", "no_create_home"] {
        match settings.flag(setting, false) {
            Fact::Known(true, span) => return Fact::Known(Home::Without(setting), span),
            Fact::Known(false, _) => {}
            Fact::Unknown(span) => unknown = Some(span),
        }
    }
    match unknown {
        Some(span) => Fact::Unknown(span),
        None => settings.value("homedir", Home::Usual, |path| {
            GuestPath::new(Fact::name(path).known()?).map(Home::At)
        }),
    }
}

/// One credential, or a list of them. `false` and nothing give none.
fn credentials_in(value: &Node, setting: &'static str, kind: CredentialKind) -> Vec<Credential> {
    let credential = |value| Credential {
        kind,
        value,
        setting,
    };
    match &value.value {
        Value::List(items) => items
            .iter()
            .map(|item| credential(Fact::text(item)))
            .collect(),
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![credential(Fact::Known(value.label(), value.span.clone()))],
        _ => vec![credential(Fact::text(value))],
    }
}

/// A top-level key that gives credentials to the account that `user` names.
fn login(
    config: Fields,
    setting: &'static str,
    kind: CredentialKind,
    user: Option<User>,
) -> Option<Task> {
    let entry = config.node.entry(setting)?;
    let login = Login {
        user: Fact::new(user, &entry.key.span),
        setting,
        credentials: credentials_in(&entry.value, setting, kind),
    };
    Some(Task::new(Action::Login(login), &entry.key.span))
}

/// The name of the login that the platform's own SSH key gives.
const PLATFORM_KEY: &str = "the platform's SSH key";

/// The top-level keys, and the platform's, go to the default user. They reach root only with `disable_root: false`.
pub fn public_keys(config: Fields, tasks: &mut Vec<Task>) {
    let user = config
        .flag("disable_root", true)
        .known()
        .map(|&is_disabled| {
            if is_disabled {
                User::Default
            } else {
                User::Named("root".into())
            }
        });
    tasks.extend(login(
        config,
        "ssh_authorized_keys",
        CredentialKind::PublicKey,
        user.clone(),
    ));
    let span = config
        .node
        .entry("users")
        .map_or(config.node.span.part(0..0), |users| users.key.span.clone());
    let platform = Login {
        user: Fact::new(user, &span),
        setting: PLATFORM_KEY,
        credentials: Vec::new(),
    };
    tasks.push(Task {
        requested_by: RequestedBy::Image,
        ..Task::new(Action::Login(platform), &span)
    });
}

pub fn imported_keys(config: Fields, tasks: &mut Vec<Task>) {
    tasks.extend(login(
        config,
        "ssh_import_id",
        CredentialKind::ImportedKeys,
        Some(User::Default),
    ));
}

pub fn passwords(config: Fields, tasks: &mut Vec<Task>) {
    tasks.extend(login(
        config,
        "password",
        CredentialKind::PasswordOfEitherKind,
        Some(User::Default),
    ));
    let Some(chpasswd) = config.get("chpasswd").map(Fields::of) else {
        return;
    };
    let mut add = |name: Fact<String>, credentials, span: &Span| {
        let login = Login {
            user: name.map(|name| User::Named(name.clone())),
            setting: "chpasswd",
            credentials,
        };
        tasks.push(Task::new(Action::Login(login), span));
    };
    if chpasswd.is_open {
        add(
            Fact::Unknown(chpasswd.node.span.clone()),
            Vec::new(),
            &chpasswd.node.span,
        );
    }
    for node in chpasswd.items("users") {
        let entry = Fields::of(node);
        // What is not known to be a hash is not judged as one.
        let kind = match entry.value("type", "hash", Node::as_str).known() {
            Some(&"hash") => CredentialKind::PasswordHash,
            Some(&"text") => CredentialKind::PasswordText,
            _ => CredentialKind::PasswordOfEitherKind,
        };
        let credentials = entry
            .get("password")
            .map(|value| credentials_in(value, "password", kind));
        add(
            entry.name("name"),
            credentials.unwrap_or_default(),
            &node.span,
        );
    }
    let Some(list) = chpasswd.get("list") else {
        return;
    };
    for node in if list.is_list() {
        list.items()
    } else {
        std::slice::from_ref(list)
    } {
        // Only the name may be shown, so each login points at the start of its text.
        let start = node.span.part(0..0);
        let Some(lines) = node.as_str() else {
            add(Fact::Unknown(start.clone()), Vec::new(), &start);
            continue;
        };
        for (name, password) in lines.lines().filter_map(|line| line.split_once(':')) {
            let value = Fact::Known(password.to_owned(), start.clone());
            let password = Credential {
                kind: CredentialKind::PasswordOfEitherKind,
                value,
                setting: "password",
            };
            add(
                Fact::Known(name.trim().to_owned(), start.clone()).unless_marked(),
                vec![password],
                &start,
            );
        }
    }
}
