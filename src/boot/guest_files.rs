//! The files and units that a payload leaves on the guest.

use indexmap::IndexMap;

use super::Boot;
use crate::boot::model::{Action, Change, Fact, Unit, UnitChange};
use crate::payload::Layer;
use crate::source::limits::Budget;

/// By path. A later write wins, an append adds to it, and content that is fetched or not known is left out.
pub fn guest_files(payload: &Layer) -> IndexMap<String, Vec<u8>> {
    let mut files: IndexMap<String, Option<Vec<u8>>> = IndexMap::new();
    let mut budget = Budget::default();
    let boots = Boot::of_payload(payload, None);
    for step in boots
        .iter()
        .flat_map(|boot| &boot.steps)
        .filter(|step| step.is_declared())
    {
        match &step.action {
            Action::File(file) => {
                let (Some(path), Change::Write { content, .. }) = (file.path.known(), &file.change)
                else {
                    continue;
                };
                let bytes = content.bytes(&mut budget);
                let kept = files
                    .entry(path.as_str().to_owned())
                    .or_insert(Some(Vec::new()));
                *kept = if file.is_addition() {
                    kept.take().zip(bytes).map(|(mut start, end)| {
                        start.extend(end);
                        start
                    })
                } else {
                    bytes
                };
            }
            Action::Unit(Unit {
                name: Fact::Known(name, _),
                change: UnitChange::Write { dropin, content },
            }) => {
                let path = match dropin {
                    None => format!("/etc/systemd/system/{name}"),
                    Some(Fact::Known(dropin, _)) => {
                        format!("/etc/systemd/system/{name}.d/{dropin}")
                    }
                    Some(Fact::Unknown(_)) => continue,
                };
                files.insert(path, content.bytes(&mut budget));
            }
            _ => {}
        }
    }
    files
        .into_iter()
        .filter_map(|(path, bytes)| Some((path, bytes?)))
        .collect()
}
