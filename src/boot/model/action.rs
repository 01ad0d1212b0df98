//! What one step of a boot does.

use super::account::{Account, AccountChange, Group, Login};
use super::fact::Fact;
use super::file::{Content, File, GuestPath};

use crate::source::Span;
use crate::source::limits::Limit;

/// One thing that a payload asks for.
#[derive(Debug)]
pub struct Task {
    pub action: Action,
    /// The entry or command that asks for it.
    pub span: Span,
    pub requested_by: RequestedBy,
    pub certainty: Certainty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RequestedBy {
    Config,
    /// It is an effect of the command before it.
    Command,
    /// It happens although the payload does not ask for it.
    Image,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Always,
    /// It happens in this variant of a template, in a block that may be left out.
    InThisVariant,
    /// It stands under a condition.
    Sometimes,
    /// Its script has ended before it, or its condition is known to be false.
    Never,
}

impl Task {
    pub fn new(action: Action, span: &Span) -> Self {
        Self {
            action,
            span: span.clone(),
            requested_by: RequestedBy::Config,
            certainty: Certainty::Always,
        }
    }
}

#[derive(Debug)]
pub enum Action {
    File(Box<File>),
    Account(Box<Account>),
    Group(Group),
    AccountChange(Box<AccountChange>),
    Login(Login),
    Package(Package),
    Deletion(Deletion),
    Unit(Unit),
    Command(Command),
    Disk(Disk),
    Mount(Box<Mount>),
    Setting(Setting),
    /// It may change anything there, in a way that is not followed.
    Touch(Touch),
    Unknown(Unknown),
}

impl From<File> for Action {
    fn from(file: File) -> Self {
        Self::File(Box::new(file))
    }
}

impl From<Account> for Action {
    fn from(account: Account) -> Self {
        Self::Account(Box::new(account))
    }
}

impl From<Mount> for Action {
    fn from(mount: Mount) -> Self {
        Self::Mount(Box::new(mount))
    }
}

#[derive(Debug)]
pub struct Package {
    pub name: Fact<String>,
    /// The system's package manager does not list it under this name, as with a snap.
    pub is_apart: bool,
}

#[derive(Debug)]
pub enum Deletion {
    Account(Fact<String>),
    Group(Fact<String>),
    Package(Fact<String>),
    Mount(Fact<GuestPath>),
}

#[derive(Debug)]
pub enum Touch {
    /// This path, and all below it.
    Tree(GuestPath),
    /// It puts files below this folder, perhaps over others, and removes none.
    Filling(GuestPath),
    /// It may refuse any later change.
    Locked(GuestPath),
    /// It may make a file anywhere, and leaves the payload's own alone. So it is taken of a service.
    NewFiles,
    Accounts,
    Packages,
    Units,
}

#[derive(Debug)]
pub struct Unit {
    pub name: Fact<String>,
    pub change: UnitChange,
}

#[derive(Debug)]
pub enum UnitChange {
    /// Its own file, or the drop-in of this name.
    Write {
        dropin: Option<Fact<String>>,
        content: Content,
    },
    Enable,
    Disable,
    Mask,
    Unmask,
    /// Its program runs, which may make anything.
    Start,
    Reload,
    Stop,
}

#[derive(Debug)]
pub struct Command {
    /// The file that it starts, where it names one by its path.
    pub program: Option<Fact<GuestPath>>,
    /// From the program on, without `sudo` and the like.
    pub words: Vec<Fact<String>>,
    pub is_background: bool,
}

impl Command {
    pub fn name(&self) -> Option<&str> {
        self.words.first()?.as_str()?.rsplit('/').next()
    }

    pub fn has_word(&self, wanted: &str) -> bool {
        self.words.iter().any(|word| word.as_str() == Some(wanted))
    }
}

#[derive(Debug)]
pub struct Disk {
    pub device: Fact<String>,
    pub work: DiskWork,
    /// The kind that it is formatted with, where that is known.
    pub filesystem: Option<String>,
    /// Whether what the device holds is given up.
    pub wipes: Fact<bool>,
}

#[derive(Debug)]
pub enum DiskWork {
    Partition,
    JoinArray,
    Encrypt,
    Format {
        label: Fact<Option<String>>,
    },
    /// The same, and a device that has no filesystem gets one even if it has partitions.
    FormatOrReuse {
        label: Fact<Option<String>>,
    },
}

#[derive(Debug)]
pub struct Mount {
    pub device: Fact<String>,
    /// `None` for swap.
    pub point: Option<Fact<GuestPath>>,
    /// Where the mount names one.
    pub filesystem: Option<String>,
}

/// A key whose effects the model does not follow.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    /// Applying it may install a package.
    pub may_install: bool,
}

/// Something that may do anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unknown {
    /// More config, which may also change what the rest means: a remote one, or a template's missing lines.
    Config,
    /// A command that is not in the table.
    Command,
    /// A program in another language, or another tool's run.
    Program,
    /// The rest of a script that its shell refuses, for this reason.
    Syntax(String),
    /// The rest of a script that is past a limit.
    Over(Limit),
}
