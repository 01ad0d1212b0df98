//! Disks, filesystems and mounts.

pub mod fstab;
pub mod layouts;
pub mod mounting;
pub mod names;
pub mod partitions;
pub mod stack;
