//! What the rules need to know beyond the thing in hand.

use std::sync::Arc;

use super::custom::CustomSchema;
use crate::boot::Image;
use crate::format::schema::Release;
use crate::payload::Strategy;
use crate::provider::Provider;

#[derive(Clone, Default)]
pub struct Options {
    pub provider: Option<Provider>,
    pub image: Option<&'static Image>,
    /// The image's cloud-init.
    pub release: Release,
    pub schema: Option<Arc<CustomSchema>>,
    pub allow: Vec<String>,
    pub strategy: Strategy,
    /// A host adds parts that cannot be read here.
    pub has_unknown_parts: bool,
    pub runs_shellcheck: bool,
}

pub struct Context<'a> {
    pub options: &'a Options,
    pub inputs: Inputs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inputs {
    /// A payload exactly as the guest will get it.
    Shipped,
    /// Fragments that `pack` will repair, name and frame.
    Fragments,
}

impl Context<'_> {
    pub fn has_fragments(&self) -> bool {
        self.inputs == Inputs::Fragments
    }

    /// The cloud-config is for cloudbase-init, so nothing that is known of a Linux guest holds.
    pub fn is_for_windows(&self) -> bool {
        self.options
            .image
            .is_some_and(|image| image.name == "windows")
    }

    pub fn is_through_heat(&self) -> bool {
        self.options
            .provider
            .is_some_and(|provider| provider.is_through_heat)
    }
}
