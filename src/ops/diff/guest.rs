//! Differences that no part's content shows: what the guest does with the parts.

use super::{Action, Differ, documents};
use crate::boot::outcome::{self, Turn};
use crate::diagnostic::rules;
use crate::payload::{Delivered, Foreign, Kind, Layer, Strategy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PartEffect {
    Ignored,
    Damaged,
    Read,
    Run(Turn),
}

impl PartEffect {
    fn in_words(self) -> &'static str {
        match self {
            Self::Ignored => "the guest never reads it",
            Self::Damaged => "its characters outside ASCII arrive as escapes",
            Self::Read | Self::Run(Turn::InOrder) => "it arrives",
            Self::Run(Turn::BeforeRuncmd) => "it runs before `runcmd`",
            Self::Run(Turn::AfterRuncmd) => "it runs after `runcmd`",
            Self::Run(Turn::Never) => "it is lost under its name",
        }
    }
}

/// What becomes of each of a payload's parts.
pub fn fates(payload: &Layer, parts: &[Delivered]) -> Vec<PartEffect> {
    // The outermost base64 is the API's. Below it, the guest opens one gzip.
    let shipped = payload.shipped();
    let inside = if shipped.kind() == Kind::Gzip {
        shipped.children().first()
    } else {
        Some(shipped)
    };
    let is_opened = inside.is_some_and(|layer| !layer.kind().is_encoding())
        && !payload.opened().problems.has(&rules::HEADER);
    let fate = |(part, turn): (&Delivered, Option<Turn>)| {
        let takes_any_form = matches!(
            part.layer.kind(),
            Kind::Butane
                | Kind::NetworkConfig
                | Kind::Foreign(Foreign::WindowsScript | Foreign::Butane)
        );
        let is_ignition_in_mime = part.layer.kind().is_ignition() && part.part.is_some();
        if !is_opened || is_ignition_in_mime || (part.is_lost() && !takes_any_form) {
            PartEffect::Ignored
        } else if part.unsafe_place().is_some() {
            PartEffect::Damaged
        } else {
            turn.map_or(PartEffect::Read, PartEffect::Run)
        }
    };
    parts.iter().zip(outcome::turns(parts)).map(fate).collect()
}

pub fn compare_fates(differ: &mut Differ, old: PartEffect, new: PartEffect) {
    // That `runcmd` came or went is a difference of its own, and so is a changed type.
    let is_plain = |fate| matches!(fate, PartEffect::Read | PartEffect::Run(Turn::InOrder));
    let arrives = |fate| {
        is_plain(fate)
            || matches!(
                fate,
                PartEffect::Run(Turn::BeforeRuncmd | Turn::AfterRuncmd)
            )
    };
    if old == new || (is_plain(old) && arrives(new)) || (arrives(old) && is_plain(new)) {
        return;
    }
    differ.add(
        Action::Changed,
        "(at boot)",
        Some(old.in_words().into()),
        Some(new.in_words().into()),
    );
}

/// Parts that hold the same may still merge to something else, as when a patch relies on how a file is spelt.
pub fn compare_merged(differ: &mut Differ, old: &[Delivered], new: &[Delivered]) {
    let [Some(old), Some(new)] = [old, new]
        .map(|parts| outcome::cloud_config(parts, &Strategy::AsShipped, documents::readable))
    else {
        return;
    };
    if outcome::first_difference(&old, &new).is_some() {
        differ.part = "(merged)".into();
        documents::compare(differ, "", &old, &new);
    }
}
