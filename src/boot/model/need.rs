//! What a step fails without.

use super::fact::Fact;
use super::file::GuestPath;
use crate::source::Span;

#[derive(Debug, Clone)]
pub enum Need {
    /// Something at this path, of any kind.
    File(Fact<GuestPath>),
    Folder(Fact<GuestPath>),
    /// The folder that this path lies in.
    Parent(Fact<GuestPath>),
    /// A path that is no folder, whether or not anything is there.
    NoFolder(Fact<GuestPath>),
    Executable(Fact<GuestPath>),
    Readable(Fact<GuestPath>),
    /// The right to write this file, or to make it.
    Writable(Fact<GuestPath>),
    /// The right to add this name to its folder, or to take it away.
    Entry(Fact<GuestPath>),
    /// The same, unless something is there already.
    Creation(Fact<GuestPath>),
    /// The right to change its mode.
    Ownership(Fact<GuestPath>),
    Vacant(Fact<GuestPath>),
    /// Nothing, or a folder with nothing in it.
    Empty(Fact<GuestPath>),
    Account(Fact<String>),
    Group(Fact<String>),
    NoAccount(Fact<String>),
    NoGroup(Fact<String>),
    /// A uid or a gid that nobody has.
    FreeId(Fact<i64>),
    /// One that is looked for on the `PATH`.
    Program(Fact<String>, Found),
    /// The account's own shell, which is this one, has to run commands.
    LoginShell(Fact<String>),
    Unit(Fact<String>),
    /// One that the image's repositories have.
    Package(Fact<String>),
    Root(Span),
}

/// Which images have a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Everywhere,
    /// Only those of these names.
    On(&'static str),
    /// Some, and any once its package is installed.
    FromPackage,
    /// It is built into bash, and the shell at hand is another or is not known.
    InBash,
    /// The same, and the shell is dash.
    NotInDash,
    Unknown,
}

impl Need {
    pub fn span(&self) -> &Span {
        match self {
            Self::File(path)
            | Self::Folder(path)
            | Self::Parent(path)
            | Self::NoFolder(path)
            | Self::Executable(path)
            | Self::Readable(path)
            | Self::Writable(path)
            | Self::Entry(path)
            | Self::Creation(path)
            | Self::Ownership(path)
            | Self::Empty(path)
            | Self::Vacant(path) => path.span(),
            Self::Account(name)
            | Self::Group(name)
            | Self::NoAccount(name)
            | Self::NoGroup(name)
            | Self::Program(name, _)
            | Self::LoginShell(name)
            | Self::Package(name)
            | Self::Unit(name) => name.span(),
            Self::FreeId(id) => id.span(),
            Self::Root(span) => span,
        }
    }
}
