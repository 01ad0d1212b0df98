//! What the rules need to know beyond the thing in hand.

use std::sync::Arc;

use super::custom::CustomSchema;
use super::house_rules::Policy;
use crate::agent::schema::Release;
use crate::boot::Guests;
use crate::diagnostic::Severity;
use crate::discover::Basis;
use crate::payload::provider::Provider;
use crate::payload::size::SizeBudget;
use crate::payload::{Delivered, Strategy};

#[derive(Clone, Default)]
pub struct Options {
    pub provider: Option<Provider>,
    pub budget: Option<SizeBudget>,
    /// Its host compresses it or makes it a part, so its own size says nothing.
    pub is_wrapped: bool,
    pub guests: Guests,
    pub basis: Basis,
    /// The image's cloud-init.
    pub release: Release,
    pub schema: Option<Arc<CustomSchema>>,
    pub policy: Option<Arc<Policy>>,
    pub allow: Vec<String>,
    pub strategy: Strategy,
    /// A host adds parts that cannot be read here.
    pub has_unknown_parts: bool,
    /// A host or a search gave the text, and the user did not name it.
    pub is_found: bool,
    /// No host sends the file, so something may give it the header that it lacks.
    pub may_be_a_piece: bool,
    /// A host that we have followed sends it straight to a guest.
    pub is_sent_by_host: bool,
    pub runs_shellcheck: bool,
    /// The payload is being made now, so what putting it together would lose is an error.
    pub is_packing: bool,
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
    /// Parts that a host frames, under the names that they have.
    PartsOfHost,
}

impl Context<'_> {
    pub fn has_fragments(&self) -> bool {
        self.inputs != Inputs::Shipped
    }

    /// Of what one fragment does to another. A payload that already exists is only warned of.
    pub fn severity_of_loss(&self, one: &Delivered, other: &Delivered) -> Severity {
        if self.options.is_packing && one.origin() != other.origin() {
            Severity::Error
        } else {
            Severity::Warning
        }
    }

    /// The cloud-config is for cloudbase-init, so nothing that is known of a Linux guest holds.
    pub fn is_for_windows(&self) -> bool {
        self.options
            .guests
            .image
            .is_some_and(|image| image.name == "windows")
    }

    pub fn is_through_heat(&self) -> bool {
        self.options
            .provider
            .is_some_and(|provider| provider.is_through_heat)
    }
}
