//! What reaches the agents: from a payload as it is shipped, or from the fragments that `pack` makes one of.

use super::{Boot, Guests, Image};
use crate::payload::{self, Delivered, Layer, Naming, Strategy};

pub struct Arrival<'a> {
    /// Under the names that the guest gives them.
    pub parts: Vec<Delivered<'a>>,
    pub strategy: Strategy,
    pub ignition: Vec<&'a Layer>,
}

impl<'a> Arrival<'a> {
    pub fn as_shipped(payload: &'a Layer) -> Self {
        Self {
            parts: payload::delivered_intact(payload),
            strategy: Strategy::AsShipped,
            ignition: payload::ignition_layers(payload),
        }
    }

    pub fn of_fragments(fragments: &[&'a Layer], strategy: &Strategy) -> Self {
        let mut parts = payload::delivered(fragments);
        Naming::of(&parts, fragments, strategy).apply(&mut parts);
        let ignition = fragments.iter().copied().flat_map(payload::ignition_layers);
        Self {
            parts,
            strategy: strategy.clone(),
            ignition: ignition.collect(),
        }
    }

    /// For the first instance of a launch.
    pub fn cloud_init(&self, image: Option<&'static Image>) -> Option<Boot> {
        let parts = payload::by_instance(&self.parts).into_iter().next()?;
        let merged = payload::merge_cloud_configs(&parts, &self.strategy);
        Boot::of_cloud_init(&parts, merged.config.as_ref(), Guests::of(image))
    }

    pub fn ignition(&self, image: Option<&'static Image>) -> Option<Boot> {
        let resolved = payload::resolve_all(&self.ignition)?;
        Some(Boot::of_ignition(
            &self.ignition,
            &resolved,
            Guests::of(image),
        ))
    }

    /// MIME may hold something for both agents.
    pub fn boots(&self, image: Option<&'static Image>) -> Vec<Boot> {
        let boots = [self.cloud_init(image), self.ignition(image)];
        boots.into_iter().flatten().collect()
    }
}
