//! What a config asks of the guest, in the same terms for both agents. Each fact is known or unknown.
//!
//! The order of the tasks, and what they add up to, is for `boot` to say.

mod account;
mod action;
pub mod cloud_config;
mod fact;
mod file;
pub mod ignition;
pub mod shell;

pub use account::{Account, Credential, CredentialKind, Detail, Group, Home, Lock, Login, User};
pub use action::{
    Action, Certainty, Command, Disk, DiskWork, Mount, Need, RequestedBy, Setting, Task, Unit,
    UnitChange, Unknown,
};
pub use fact::{Fact, Fields};
pub use file::{Change, Content, Depth, Existing, File, GuestPath};
