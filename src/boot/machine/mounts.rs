//! Filesystems and mounts.

use super::clouds::{ANYWHERE, Aspect, OF_FILES};
use super::file_changes::Place;
use super::files::{FileKind, Node};
use super::known::Known;
use super::{Machine, Moment};
use crate::boot::model::{Disk, DiskWork, Doubt, Fact, GuestPath, Mount, Reason};
use crate::boot::step::{Stage, Step};
use crate::syntax::chmod::Mode;
use std::rc::Rc;

#[derive(Debug, Clone, Default)]
pub struct MountState {
    pub exists: Known<bool>,
    pub filesystem: Known<Rc<str>>,
}

impl Machine {
    pub(super) fn format(&mut self, disk: &Disk) {
        let (DiskWork::Format { label } | DiskWork::FormatOrReuse { label }) = &disk.work else {
            return;
        };
        let label = label.known().and_then(Option::as_ref);
        let by_label = label.into_iter().flat_map(|label| {
            [
                format!("LABEL={label}"),
                format!("/dev/disk/by-label/{label}"),
            ]
        });
        for name in disk.device.known().cloned().into_iter().chain(by_label) {
            self.filesystems.insert(name, disk.filesystem.clone());
        }
    }

    pub(super) fn mount(&mut self, step: &Step, mount: &Mount) {
        if step.is_declared() && !step.stage.is_ignitions() {
            self.cloud(step, "/etc/fstab", &[Aspect::Contents], Reason::Touched);
        }
        let point = match &mount.point {
            Some(Fact::Known(point, _)) => point,
            Some(Fact::Unknown(_)) => {
                self.cloud(step, ANYWHERE, &OF_FILES, Reason::Program);
                return self.cloud(step, ANYWHERE, &[Aspect::Mounts], Reason::Touched);
            }
            None => {
                let file = mount.device.as_str().filter(|_| step.is_declared());
                return file
                    .into_iter()
                    .for_each(|file| self.cloud(step, file, &OF_FILES, Reason::Touched));
            }
        };
        let path = self.during(step).place_of(point);
        // What Ignition has written to a filesystem is still there when a unit mounts that again.
        if self.mounts.before(&path, usize::MAX).is_none() || !step.stage.is_ignitions() {
            let top = point
                .parents()
                .find(|above| self.during(step).node(above).exists.value != Some(true));
            top.into_iter()
                .for_each(|top| self.cloud(step, top, &[Aspect::Arrival], Reason::Touched));
            self.cloud(step, &path, &OF_FILES, Reason::Touched);
            let (exists, kind) = (
                Known::set_by(step, Some(true)),
                Known::set_by(step, Some(FileKind::Directory)),
            );
            let mode = Known::set_by(step, Some(Mode::default()));
            self.put(
                step,
                Place {
                    path: &path,
                    name: point.as_str(),
                },
                Node {
                    exists,
                    kind,
                    mode,
                    ..Node::default()
                },
            );
        }
        let given = mount.filesystem.as_deref().filter(|kind| *kind != "auto");
        let formatted = mount
            .device
            .known()
            .and_then(|device| self.filesystems.get(device));
        let is_there = formatted.is_some() || given == Some("tmpfs");
        let doubt = (!is_there).then(|| Doubt::at(Reason::MayFail, &step.span));
        let filesystem = given
            .or(formatted.and_then(Option::as_deref))
            .filter(|kind| *kind != "none");
        let state = MountState {
            // Ignition unmounts its own again.
            exists: Known::set_by(step, Some(step.stage != Stage::Mount)).doubted(doubt.as_ref()),
            filesystem: Known::set_by(step, filesystem.map(Rc::from)),
        };
        self.mounts.put(&path, step, state);
    }

    pub(super) fn unmount(&mut self, step: &Step, point: &Fact<GuestPath>) {
        let path = point
            .known()
            .filter(|point| !point.is_within("/dev"))
            .map(|point| self.during(step).place_of(point));
        let Some(path) = path else {
            self.cloud(step, ANYWHERE, &OF_FILES, Reason::Program);
            return self.cloud(step, ANYWHERE, &[Aspect::Mounts], Reason::Touched);
        };
        self.cloud(step, &path, &OF_FILES, Reason::Touched);
        self.mounts.put(
            &path,
            step,
            MountState {
                exists: Known::set_by(step, Some(false)),
                ..MountState::default()
            },
        );
    }
}

impl<'a> Moment<'a> {
    pub fn mount(self, point: &GuestPath) -> MountState {
        let stored = self
            .machine
            .mounts
            .before(&self.place_of(point), self.now)
            .cloned()
            .unwrap_or_default();
        let over = self.machine.clouds.over([ANYWHERE], self.now);
        MountState {
            exists: over.on(&stored.exists, self.now, &[Aspect::Mounts]),
            filesystem: over.on(&stored.filesystem, self.now, &[Aspect::Mounts]),
        }
    }

    /// By the names that the payload gives their mount points.
    pub fn mounts(self) -> impl Iterator<Item = (Rc<str>, MountState)> + 'a {
        let points = self.machine.mounts.starting_with("", self.now);
        points.filter_map(move |(path, _)| {
            Some((self.node(path).name?, self.mount(&GuestPath::new(path)?)))
        })
    }
}
