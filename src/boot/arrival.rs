//! What reaches the agents: from a payload as it is shipped, or from the fragments that `pack` makes one of.

use super::{Boot, Guests, Image};
use crate::payload::provider::Agent;
use crate::payload::{self, Delivered, Layer, Naming, Strategy};
use crate::syntax::template::Variants;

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

    /// One boot for each variant of its templates.
    pub fn variants(&self, agent: Agent, guests: Guests) -> Vec<Boot> {
        let parts = payload::by_instance(&self.parts)
            .into_iter()
            .next()
            .unwrap_or_default();
        let count = match agent {
            Agent::CloudInit => {
                Variants::of(parts.iter().filter_map(|part| part.layer.template())).count()
            }
            Agent::Ignition => {
                Variants::of(self.ignition.iter().filter_map(|layer| layer.template())).count()
            }
        };
        let boot = |variant| match agent {
            Agent::CloudInit => {
                let parts = Vec::from_iter(parts.iter().map(|part| part.in_variant(variant)));
                Boot::of_cloud_init(
                    &parts,
                    payload::merge_cloud_configs(&parts, &self.strategy)
                        .config
                        .as_ref(),
                    guests,
                )
            }
            Agent::Ignition => Some(Boot::of_ignition(
                &self.ignition,
                &payload::resolve_variant(&self.ignition, variant)?,
                guests,
            )),
        };
        (0..count).filter_map(boot).collect()
    }

    /// MIME may hold something for both agents.
    pub fn boots(&self, image: Option<&'static Image>) -> Vec<Boot> {
        let boots = [self.cloud_init(image), self.ignition(image)];
        boots.into_iter().flatten().collect()
    }
}
