//! What a config asks of the guest, in the same terms for both agents. Each fact is known or unknown.
//!
//! The order of the tasks, and what they add up to, is for `boot` to say.

mod account;
mod action;
pub mod cloud_config;
mod doubt;
mod fact;
mod file;
pub mod ignition;
mod need;

pub use account::{
    Account, AccountChange, Credential, CredentialKind, Detail, Group, Home, Lock, Login,
    Membership, User,
};
pub use action::{
    Action, Certainty, Command, Deletion, Disk, DiskWork, Mount, Package, RequestedBy, Setting,
    Task, Touch, Unit, UnitChange, Unknown,
};
pub use doubt::{Doubt, Doubts, Reason, Scope, Weight};
pub use fact::{Fact, Fields};
pub use file::{Change, Content, Copying, Depth, Existing, File, GuestPath, Owner, Parents};
pub use need::{Found, Need};
