//! One piece of user-data in a host file.

use std::hash::Hash;

use super::attributes::Attribute;
use super::basis::Evidence;
use super::text;
use crate::agent::header;
use crate::boot::Guests;
use crate::payload::provider::Provider;
use crate::source::{Origin, Quoting, Span, Src, TextBuilder};
use crate::syntax::doc::{Entry, Node};
use crate::syntax::template::{self};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    File,
    Terraform,
    TerraformJson,
    CloudFormation,
    Heat,
    Kubernetes,
    Program,
    Other,
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Terraform => "terraform",
            Self::TerraformJson => "terraform-json",
            Self::CloudFormation => "cloudformation",
            Self::Heat => "heat",
            Self::Kubernetes => "kubernetes",
            Self::Program => "program",
            Self::Other => "other",
        }
    }
}

pub struct Site {
    pub host: Host,
    /// The value in the host file.
    pub span: Span,
    /// The resource or object that it belongs to. It is empty if the host names none.
    pub owner: String,
    /// The owner's other arguments that reach the guest, or say what becomes of the user-data.
    pub settings: Vec<Entry>,
    pub evidence: Evidence,
    pub provider: Option<Provider>,
    pub guests: Guests,
    /// One for each way through its conditions.
    pub variants: Vec<Variant>,
    /// More text follows, which may close what this leaves open.
    pub is_piece: bool,
    /// Its host compresses it or frames it, and the result is measured in its place.
    pub is_wrapped: bool,
    /// Why some or all of its text could not be worked out.
    pub unread: Option<&'static str>,
}

pub struct Variant {
    /// The parts of one payload.
    pub parts: Vec<SitePart>,
    /// Some guest is sure to get it. Otherwise it takes arms that may never be taken together.
    pub is_certain: bool,
    /// It takes arms that the values at hand turn off. Only the syntax of their text counts.
    pub is_dormant: bool,
}

#[derive(Clone)]
pub struct SitePart {
    /// Where a message of several parts lists it.
    pub span: Span,
    pub text: Src,
    pub declared: Option<String>,
    pub merge_type: Option<String>,
    pub filename: Option<String>,
}

impl From<Src> for SitePart {
    fn from(text: Src) -> Self {
        Self {
            span: text.first_line(),
            text,
            declared: None,
            merge_type: None,
            filename: None,
        }
    }
}

impl SitePart {
    pub fn unknown(span: &Span) -> Self {
        text::unknown(span).into()
    }

    /// Some of the lines of a script that the host puts together.
    pub fn commands(text: &Src) -> Self {
        let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
        builder.escape("#!/bin/bash\n", &text.span(0..0));
        builder.missing_lines(&text.span(0..0), 0);
        builder.escape("\n\n", &text.span(0..0));
        builder.copy(&text.whole());
        Self {
            text: builder.finish(),
            ..text.clone().into()
        }
    }

    /// The same, from a list with a command in each item.
    pub fn of_commands<'a>(items: impl IntoIterator<Item = &'a Node>, list: &Span) -> Self {
        let mut builder = TextBuilder::new(list, Quoting::Bare);
        for item in items {
            builder.copy(
                &item
                    .content()
                    .unwrap_or_else(|| text::unknown(&item.span))
                    .whole(),
            );
            builder.escape("\n", &item.span.after());
        }
        Self::commands(&builder.finish().with_missing_lines())
    }

    /// Text that the host hands to a shell, so that it needs no `#!` line.
    pub fn script(text: Src) -> Self {
        let has_header = text.bytes().starts_with(b"#!");
        let part = Self::from(text);
        let first = part.text.first_line();
        if has_header
            || first.part(0..first.range().len().min(1)).touches_hole()
            || template::starts_with_marker(&first.text())
        {
            return part;
        }
        Self {
            text: text::under_header("#!/bin/bash\n", &part.text),
            declared: Some(header::SCRIPT.into()),
            ..part
        }
    }
}

impl Site {
    /// A payload that the host sends to a guest. Without parts, it is not known.
    pub fn new(host: Host, span: &Span, mut parts: Vec<SitePart>) -> Self {
        if parts.is_empty() {
            parts.push(SitePart::unknown(span));
        }
        let (is_certain, is_dormant) = (true, false);
        Self {
            host,
            span: span.clone(),
            owner: String::new(),
            settings: Vec::new(),
            evidence: Evidence::Sent,
            provider: None,
            guests: Guests::default(),
            variants: vec![Variant {
                parts,
                is_certain,
                is_dormant,
            }],
            is_piece: false,
            is_wrapped: false,
            unread: None,
        }
    }

    pub fn of_text(host: Host, span: &Span, text: Src) -> Self {
        Self::new(host, span, vec![text.into()])
    }

    pub fn of_string(host: Host, value: &Node) -> Self {
        let text = value
            .content()
            .unwrap_or_else(|| text::unknown(&value.span));
        Self::of_text(host, &value.span, text)
    }

    pub fn unread(host: Host, span: &Span, reason: &'static str) -> Self {
        Self {
            unread: Some(reason),
            ..Self::new(host, span, Vec::new())
        }
    }

    /// The value of one of Terraform's arguments.
    pub fn of_argument(host: Host, span: &Span, text: Src, attribute: &Attribute) -> Self {
        if attribute.is_startup_script {
            // Some appliances hand their startup script to cloud-init.
            let may_be_appliances = text.bytes().starts_with(b"#cloud-config");
            let site = Self::new(host, span, vec![SitePart::script(text)]);
            return if may_be_appliances {
                site.drafted()
            } else {
                site
            };
        }
        let site = Self::of_text(host, span, text);
        match attribute.provider {
            Some(name) => site.on(name),
            None => site.passed_on(),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &SitePart> {
        self.variants.iter().flat_map(|variant| &variant.parts)
    }

    /// Sites with the same identity send the very same texts to the same guests, so one check serves them all.
    pub fn identity(&self) -> impl Hash + Eq {
        let part = |part: &SitePart| {
            (
                part.text.id(),
                [&part.declared, &part.merge_type, &part.filename].map(Clone::clone),
            )
        };
        (
            Vec::from_iter(self.parts().map(part)),
            self.provider.map(|provider| provider.name),
            self.guests.image.map(|image| image.name),
            self.guests.is_own_build,
            self.guests.launch,
            self.evidence,
            self.is_wrapped,
        )
    }

    /// In a plan, its address is all that leads the reader to the Terraform behind it.
    pub fn resource(&self) -> Option<&str> {
        (self.host == Host::TerraformJson && !self.owner.is_empty()).then_some(&self.owner)
    }

    pub fn wrapped(self) -> Self {
        Self {
            is_wrapped: true,
            ..self
        }
    }

    pub fn of(self, owner: &str) -> Self {
        Self {
            owner: owner.into(),
            ..self
        }
    }

    pub fn on(self, provider: &str) -> Self {
        let provider = Provider::named(provider).ok();
        let guests = Guests {
            provider,
            ..self.guests
        };
        Self {
            provider,
            guests,
            ..self
        }
    }

    pub fn for_guests(self, guests: Guests) -> Self {
        let provider = self.guests.provider;
        let guests = Guests { provider, ..guests };
        Self { guests, ..self }
    }

    /// It stands in a program or a template that we do not run, so its text is a guess.
    pub fn drafted(self) -> Self {
        Self {
            evidence: Evidence::Draft,
            ..self
        }
    }

    /// A cloud-config that a program reads whole is as sure as it would be by itself.
    pub fn of_program(self) -> Self {
        let is_whole = |part: &SitePart| {
            matches!(part.text.origin, Origin::Input(_))
                && part.text.bytes().starts_with(b"#cloud-config")
        };
        if self.parts().all(is_whole) {
            self.passed_on()
        } else {
            self.drafted()
        }
    }

    /// Its program adds to it.
    pub fn into_piece(mut self) -> Self {
        for part in self
            .variants
            .iter_mut()
            .flat_map(|variant| &mut variant.parts)
        {
            part.text = text::open_ended(&part.text);
        }
        Self {
            is_piece: true,
            unread: Some("its program adds to it"),
            ..self
        }
    }

    /// It is not known what becomes of the text on its way to a guest.
    pub fn passed_on(self) -> Self {
        Self {
            evidence: Evidence::PassedOn,
            ..self
        }
    }
}
