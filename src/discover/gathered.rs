//! The variants of sites, one for each way through their conditions.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use super::site::Site;
use crate::source::SourceId;
use crate::syntax::template::Choices;

const UNTRIED_ARMS: &str = "it has more conditions than the limit of 64 variants can take";

/// Gathers the sites that each way through some conditions gives. Those of one value become its variants.
#[derive(Default)]
pub struct Gathered {
    sites: Vec<Site>,
    /// By where each is written.
    places: HashMap<(SourceId, usize), usize>,
}

impl Gathered {
    /// `choices` are those that led to the sites.
    pub fn add(&mut self, sites: impl IntoIterator<Item = Site>, choices: &Choices) {
        self.add_as(sites, choices.is_certain(), false);
    }

    pub fn add_dormant(&mut self, sites: Vec<Site>) {
        self.add_as(sites, false, true);
    }

    fn add_as(
        &mut self,
        sites: impl IntoIterator<Item = Site>,
        is_certain: bool,
        is_dormant: bool,
    ) {
        for mut site in sites {
            for variant in &mut site.variants {
                (variant.is_certain, variant.is_dormant) =
                    (variant.is_certain && is_certain, is_dormant);
            }
            let written = site.span.written();
            match self.places.entry((written.source.id(), written.start())) {
                Slot::Occupied(place) => {
                    let first = &mut self.sites[*place.get()];
                    first.variants.extend(site.variants);
                    // An arm that is compressed has a size of its own.
                    first.provider = first
                        .provider
                        .filter(|known| is_dormant || site.provider == Some(*known));
                }
                Slot::Vacant(place) => {
                    place.insert(self.sites.len());
                    self.sites.push(site);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    pub fn mark_unread(&mut self, reason: &'static str) {
        self.sites
            .iter_mut()
            .for_each(|site| site.unread = Some(reason));
    }

    pub fn finish(mut self, choices: &Choices) -> Vec<Site> {
        if choices.has_arms_left() {
            self.mark_unread(UNTRIED_ARMS);
        }
        self.sites
    }
}
