//! The machine after a payload's boot, over all its variants.

use anyhow::Result;
use serde_json::Value;

use crate::boot::state::State;
use crate::ops::boots::Boots;
use crate::ops::finding::Place;
use crate::payload::Layer;
use crate::syntax::secret::Mask;

pub fn state(boots: &Boots, chosen: &Layer, mask: &Mask, notes: &mut Vec<String>) -> Result<Value> {
    let first = boots.first(chosen)?;
    let mut state = State::of(first);
    boots.variants[1..]
        .iter()
        .for_each(|boot| state.add_variant(State::of(boot)));
    if let Some((found, step)) = boots.stop(first) {
        let Place { file, line, .. } = Place::of(&found.span);
        notes.push(format!(
            "the boot may not go as written, since `validate` reports {} at {file}:{line}",
            found.rule.id
        ));
        for entry in state.0.values_mut() {
            entry.is_certain &= entry
                .attributes
                .iter()
                .all(|attribute| attribute.step < Some(step));
        }
    }
    Ok(state.to_json(|text| mask.text(text)))
}
