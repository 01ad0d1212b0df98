//! The files and units that a payload leaves on the guest.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Boot;
use crate::boot::model::{Action, Change, Content, Fact, GuestPath, Unit, UnitChange};
use crate::payload::Layer;
use crate::source::Span;
use crate::source::limits::Budget;

/// What the configs write to one path.
pub struct GuestFile<'a> {
    /// Where the last entry names it.
    pub name: &'a Span,
    /// The last whole content, if there is one, and what is added to that.
    pub pieces: Vec<&'a Content>,
    /// The last entry's.
    pub mode: Option<u32>,
}

impl GuestFile<'_> {
    /// `None` if a piece is fetched, or is not known.
    pub fn bytes(&self, budget: &mut Budget) -> Option<Vec<u8>> {
        let pieces = self.pieces.iter().map(|piece| piece.bytes(budget));
        Some(pieces.collect::<Option<Vec<_>>>()?.concat())
    }
}

/// By path. A later write wins, and an append adds to it.
pub fn writes(boots: &[Boot]) -> IndexMap<String, GuestFile<'_>> {
    let mut files: IndexMap<String, GuestFile> = IndexMap::new();
    // The rules take a path such as `/srv/$id.tsx` for one that is yet to be filled in. Ignition does not.
    let entries = boots
        .iter()
        .flat_map(|boot| boot.config().items_at("storage.files"));
    let as_written: HashMap<_, _> = entries
        .filter_map(|entry| {
            Some((
                entry.span_of("path").id(),
                GuestPath::new(entry.str_at("path")?)?,
            ))
        })
        .collect();
    let steps = boots.iter().flat_map(|boot| &boot.steps);
    for step in steps.filter(|step| step.is_declared()) {
        match &step.action {
            Action::File(file) => {
                let name = file.path.span();
                let path = file.path.known().or_else(|| as_written.get(&name.id()));
                let (Some(path), Change::Write { content, .. }) = (path, &file.change) else {
                    continue;
                };
                let earlier = files.get_mut(path.as_str()).filter(|_| file.is_addition());
                let mut pieces = earlier.map_or(Vec::new(), |old| std::mem::take(&mut old.pieces));
                pieces.push(content);
                let mode = file.mode.as_ref().and_then(Fact::known).copied();
                files.insert(path.as_str().into(), GuestFile { name, pieces, mode });
            }
            Action::Unit(Unit {
                name: Fact::Known(unit, name),
                change: UnitChange::Write { dropin, content },
            }) => {
                let path = match dropin {
                    None => format!("/etc/systemd/system/{unit}"),
                    Some(Fact::Known(dropin, _)) => {
                        format!("/etc/systemd/system/{unit}.d/{dropin}")
                    }
                    Some(Fact::Unknown(_)) => continue,
                };
                let (pieces, mode) = (vec![content], None);
                files.insert(path, GuestFile { name, pieces, mode });
            }
            _ => {}
        }
    }
    files
}

/// By path. Content that is fetched or not known is left out.
pub fn guest_files(payload: &Layer) -> IndexMap<String, Vec<u8>> {
    let (boots, mut budget) = (Boot::of_payload(payload, None), Budget::default());
    writes(&boots)
        .into_iter()
        .filter_map(|(path, file)| Some((path, file.bytes(&mut budget)?)))
        .collect()
}
