//! Accounts, groups, and the ways to log in.

use super::fact::{Fact, Fields};
use super::file::GuestPath;
use crate::source::Span;
use crate::syntax::doc::Node;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum User {
    Named(String),
    /// The account that the image leaves for cloud-init to make. Each image has its own name for it.
    Default,
}

impl User {
    pub fn name(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Default => "default",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Account {
    pub user: Fact<User>,
    /// It is cloud-init's default user, under whichever name.
    pub is_default: bool,
    pub home: Fact<Home>,
    /// The home that it is listed with, made or not, where that is not the usual one.
    pub listed_home: Option<Fact<String>>,
    /// `None` leaves it to the image.
    pub shell: Option<Fact<String>>,
    pub primary_group: Option<Fact<String>>,
    pub groups: Vec<Fact<String>>,
    pub credentials: Vec<Credential>,
    pub lock: Fact<Lock>,
    /// `None` for the next free one.
    pub uid: Fact<Option<i64>>,
    /// A group of its own name is made with it.
    pub has_own_group: Fact<bool>,
    /// What else goes to useradd, each with the key that gives it.
    pub details: Vec<(Detail, &'static str, Fact<String>)>,
    pub sudo: Vec<Fact<String>>,
    pub doas: Vec<Fact<String>>,
    /// Its entry in a cloud-config, which may have keys that the model does not follow.
    pub entry: Option<Node>,
}

/// What a command changes in an account that is there. `None` leaves a setting as it is.
#[derive(Debug, Clone)]
pub struct AccountChange {
    pub name: Fact<String>,
    pub shell: Option<Fact<String>>,
    pub home: Option<Fact<String>>,
    pub uid: Option<Fact<i64>>,
    pub primary_group: Option<Fact<String>>,
    pub groups: Option<(Membership, Vec<Fact<String>>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Membership {
    Joins,
    Leaves,
    /// It leaves all others.
    Only,
}

impl AccountChange {
    pub fn of(name: Fact<String>) -> Self {
        Self {
            name,
            shell: None,
            home: None,
            uid: None,
            primary_group: None,
            groups: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Shell,
    Home,
    Comment,
    Hash,
    Days,
}

#[derive(Debug, Clone)]
pub enum Home {
    /// `/home/NAME`.
    Usual,
    At(GuestPath),
    /// None is made, because of this setting.
    Without(&'static str),
}

/// Whether an account's password can be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Open,
    Expected,
    /// cloud-init locks every password unless it is told not to.
    ByDefault,
}

/// Something that lets a person in.
#[derive(Debug, Clone)]
pub struct Credential {
    pub kind: CredentialKind,
    pub value: Fact<String>,
    /// The key that gives it, for messages.
    pub setting: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CredentialKind {
    PasswordHash,
    PasswordText,
    /// cloud-init tells by its look whether it is a hash.
    PasswordOfEitherKind,
    PublicKey,
    /// Keys that the guest fetches.
    ImportedKeys,
    /// The platform's key, with a message that sends its holder to the default user.
    Redirect,
}

impl CredentialKind {
    pub fn is_password(self) -> bool {
        matches!(
            self,
            Self::PasswordHash | Self::PasswordText | Self::PasswordOfEitherKind
        )
    }
}

/// Credentials for an account that some other step makes.
#[derive(Debug, Clone)]
pub struct Login {
    /// Its span is the key or command that asks for the login.
    pub user: Fact<User>,
    pub setting: &'static str,
    pub credentials: Vec<Credential>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub name: Fact<String>,
    pub members: Vec<Fact<String>>,
    pub gid: Fact<Option<i64>>,
    /// One that is there already will do.
    pub is_optional: bool,
}

impl Group {
    pub fn new(name: Fact<String>, members: Vec<Fact<String>>) -> Self {
        Self {
            gid: Fact::Unknown(name.span().clone()),
            is_optional: false,
            name,
            members,
        }
    }
}

impl Account {
    /// With a usual home, and no groups or credentials.
    pub fn new(user: Fact<User>) -> Self {
        let span: Span = user.span().clone();
        Self {
            user,
            is_default: false,
            home: Fact::Known(Home::Usual, span.clone()),
            listed_home: None,
            shell: None,
            primary_group: None,
            groups: Vec::new(),
            credentials: Vec::new(),
            uid: Fact::Unknown(span.clone()),
            has_own_group: Fact::Known(true, span.clone()),
            details: Vec::new(),
            sudo: Vec::new(),
            doas: Vec::new(),
            entry: None,
            lock: Fact::Known(Lock::Open, span),
        }
    }
}

/// Those of `keys` that an account's entry has.
pub fn details(
    entry: Fields,
    keys: &[(Detail, &'static str)],
) -> Vec<(Detail, &'static str, Fact<String>)> {
    keys.iter()
        .filter_map(|&(detail, key)| Some((detail, key, Fact::text(entry.get(key)?))))
        .collect()
}

pub fn has_own_group(entry: Fields, primary_group: &str, no_user_group: &str) -> Fact<bool> {
    let has_other = entry
        .get(primary_group)
        .is_some_and(|group| !group.is_hollow());
    entry
        .flag(no_user_group, false)
        .map(|&is_off| !is_off && !has_other)
}
