//! From the text of a site to its layers, or to the reason why it has none.

use super::basis::Evidence;
use super::foreign::{has_no_part_for_us, lacks_only_its_header, reads_as_script};
use super::site::{Site, SitePart};
use crate::agent::butane::Absence;
use crate::agent::{header, vendors};
use crate::boot::Guests;
use crate::payload::{self, Carrier, Header, Kind, Layer, NoFiles, PartHeaders, Templates};
use crate::source::Src;
use crate::syntax::codec::text;
use crate::syntax::template::{self, Instance};

const NOT_KNOWN: &str = "its text is not known before launch";
const PLACEHOLDER: &str = "its first line may be a placeholder";
const ANOTHER_AGENTS: &str =
    "it has no header that we know, so it may be a hash or text for another agent";

pub enum Reading {
    Payload(Box<Layer>),
    /// It is empty, as when the condition around all of a template does not hold.
    Nothing,
    /// Why its text cannot be worked out.
    Unknown(&'static str),
    /// It is for an agent that we do not know, for this reason.
    Foreign(&'static str, Box<Layer>),
}

impl Site {
    /// `guests` are its own, unless the user has named the image.
    pub fn read(&self, part: &SitePart, guests: Guests, instance: Option<&Instance>) -> Reading {
        if !part.has_known_start() {
            let reason = if part.text.holes().is_empty() {
                PLACEHOLDER
            } else {
                NOT_KNOWN
            };
            return Reading::Unknown(self.unread.unwrap_or(reason));
        }
        if is_only_comments(&part.text) {
            return match part.text.holes().is_empty() {
                true => Reading::Nothing,
                false => Reading::Unknown(NOT_KNOWN),
            };
        }
        let options = payload::Options {
            part: part.headers(),
            // Butane's `local` paths start where its host says.
            files: &NoFiles(Absence::Unknown),
            instance,
            templates: match self.evidence {
                Evidence::Sent => Templates::Recognised,
                _ => Templates::Suspected,
            },
            ..Default::default()
        };
        let layer = payload::parse(&part.text, options);
        if layer.kind() == Kind::Empty {
            Reading::Nothing
        } else if self.is_for_another_agent(&layer, guests) {
            Reading::Foreign(ANOTHER_AGENTS, Box::new(layer))
        } else {
            Reading::Payload(Box::new(layer))
        }
    }

    /// Text that no agent of ours reads is a mistake only if it was plainly meant for one of them.
    fn is_for_another_agent(&self, payload: &Layer, guests: Guests) -> bool {
        // Azure's agent for Windows only saves the text, for an extension to run.
        let is_only_saved = guests
            .provider
            .is_some_and(|provider| provider.name == "azure")
            && guests.image.is_some_and(|image| image.name == "windows");
        if payload.source.bytes().starts_with(b"#!ipxe")
            || (is_only_saved && has_no_part_for_us(payload))
        {
            return true;
        }
        if guests.image.is_none()
            && payload.kind() == Kind::CloudConfig
            && payload.document().is_some_and(match self.evidence {
                Evidence::Draft => vendors::is_for_another_agent,
                _ => vendors::names_another_agent,
            })
        {
            return true;
        }
        if !has_no_part_for_us(payload) {
            return false;
        }
        let parts = payload.parts();
        let guest_is_known =
            !guests.is_own_build && guests.image.is_some_and(|image| image.agent.is_some());
        // Whoever writes a message by hand, and calls a part plain text, does not take that part for a script.
        let may_be_appliance =
            payload.kind() == Kind::Mime || (guests.is_own_build && guests.image.is_none());
        let is_meant_for_ours = || {
            parts.iter().any(|part| {
                lacks_only_its_header(&part.source)
                    || (!may_be_appliance && reads_as_script(&part.source))
            })
        };
        // Whatever it is passed on to may put a header before it.
        self.evidence != Evidence::Sent || !(guest_is_known || is_meant_for_ours())
    }
}

fn is_only_comments(text: &Src) -> bool {
    let mut lines = text
        .bytes()
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii);
    header::type_of(text.bytes()).is_none()
        && lines.all(|line| line.is_empty() || line.starts_with(b"#"))
}

impl SitePart {
    /// Nothing can be said of text whose first line, and so its kind, is left open.
    pub(super) fn has_known_start(&self) -> bool {
        let first = self.text.first_line();
        let is_typed_key = self.declared.as_deref() == Some(header::CLOUD_CONFIG)
            && text::contains(first.bytes(), ": ")
            && !first.part(0..1).touches_hole();
        let is_header = is_typed_key
            || first.bytes().starts_with(b"#")
            || first.bytes().starts_with(b"<")
            || first.bytes().starts_with(b"{\"ignition\"");
        let decisive = if is_header {
            first.start()
        } else {
            first.end()
        };
        !self.text.holes().any_in(0..decisive)
            && (is_header || first.bytes() == b"---" || !template::is_placeholder(&first.text()))
    }

    pub fn has_literal_text(&self) -> bool {
        let holes = self.text.holes().words_in(0..self.text.len());
        let written = self
            .text
            .bytes()
            .iter()
            .filter(|byte| !byte.is_ascii_whitespace());
        written.count() > holes.iter().map(|hole| hole.len()).sum()
    }

    fn headers(&self) -> Option<PartHeaders> {
        let span = self.text.first_line();
        let merge_type = self.merge_type.clone().map(|value| Header {
            name: "Merge-Type".into(),
            value,
            span: span.clone(),
        });
        let is_described =
            self.declared.is_some() || merge_type.is_some() || self.filename.is_some();
        is_described.then(|| PartHeaders {
            carrier: Carrier::Argument,
            declared: self.declared.clone(),
            filename: self.filename.clone(),
            headers: Vec::from_iter(merge_type),
            span,
        })
    }
}
