//! How sure it is that a guest gets a text as it stands. Hosts and the search give evidence, and this file weighs it.

use crate::payload::{Foreign, Kind, Layer};
use crate::syntax::template::Engine;

/// How a text was come by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// The user names it, or its host sends it to a guest.
    Sent,
    /// Its host calls it user-data, and hands it to something that we cannot look into, such as a remote module.
    PassedOn,
    /// A search met it, and no host uses it.
    Met,
    /// It stands in a program or a templated host, or has a name that says that it is a template or an example.
    Draft,
}

/// From the surest to the least sure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// It is what a guest will get.
    #[default]
    Exact,
    /// The same, with holes.
    Partial,
    /// It is only likely to be user-data, or is likely to be changed before it is sent.
    Guessed,
}

impl Basis {
    pub fn of(evidence: Evidence, payload: &Layer) -> Self {
        let layers = payload.all();
        // cloud-init's own jinja is the one template whose renderer goes without saying.
        let awaits_a_renderer = || {
            let mut templates = layers.iter().filter_map(|layer| layer.template());
            templates.any(|template| template.engine != Engine::CloudInit)
        };
        let is_final = match evidence {
            Evidence::Sent => true,
            Evidence::PassedOn => says_what_it_is(payload.opened()) && !awaits_a_renderer(),
            Evidence::Met => is_surely_user_data(payload.opened()) && !awaits_a_renderer(),
            Evidence::Draft => false,
        };
        let has_holes =
            |layer: &&Layer| layer.template().is_some() || !layer.raw().holes().is_empty();
        if !is_final {
            Self::Guessed
        } else if layers.iter().any(has_holes) {
            Self::Partial
        } else {
            Self::Exact
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Partial => "partial",
            Self::Guessed => "guessed",
        }
    }
}

/// Whether it has the header of its kind, if that kind has one.
fn says_what_it_is(layer: &Layer) -> bool {
    match layer.kind() {
        Kind::CloudConfig | Kind::Script | Kind::Unknown => layer.content_type().is_some(),
        Kind::Butane => layer
            .document()
            .is_none_or(|root| root.get("variant").is_some()),
        _ => true,
    }
}

/// The same, where that header is one that only user-data has.
fn is_surely_user_data(layer: &Layer) -> bool {
    match layer.kind() {
        Kind::Script => layer.template().is_some(),
        Kind::NetworkConfig | Kind::Foreign(Foreign::Bottlerocket | Foreign::Autoinstall) => false,
        _ => says_what_it_is(layer),
    }
}
