//! Measures a payload the way each platform counts it.

mod advice;
mod breakdown;
mod budget;

pub use advice::{Audience, advise};
pub use breakdown::{Cost, breakdown};
pub use budget::SizeBudget;

use crate::agent::heat;
use crate::diagnostic::wording::{count, grouped};
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::compress::Form;
use crate::payload::provider::{Provider, Unit};
use crate::payload::{self, Kind, Layer};
use crate::source::{Source, Span};
use crate::syntax::codec::{base64, text};

pub const WARN_AT_PERCENT: f64 = 90.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    Near,
    Over,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["ok", "near", "over"][self as usize]
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Measure {
    pub provider: Provider,
    pub bytes: usize,
    /// What Heat adds before Nova measures.
    pub added: usize,
    /// In the platform's unit.
    pub counted: usize,
    /// In payload bytes; negative when over.
    pub headroom: Option<i64>,
}

/// How a payload is handed to a platform that takes both text and base64.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sent {
    AsText,
    AsBase64,
}

impl Sent {
    pub fn as_base64_if(is_base64: bool) -> Self {
        if is_base64 {
            Self::AsBase64
        } else {
            Self::AsText
        }
    }
}

impl Measure {
    pub fn new(bytes: &[u8], sent: Sent, provider: Provider) -> Self {
        let added = if provider.is_through_heat && provider.unit == Unit::Base64 {
            heat_additions(bytes)
        } else {
            0
        };
        let counts_base64 = match provider.unit {
            Unit::Payload => false,
            Unit::Base64 => true,
            Unit::StringSent => sent == Sent::AsBase64 || !text::is_text(bytes),
        };
        let total = bytes.len() + added;
        let room = provider
            .limit
            .map(|limit| if counts_base64 { limit / 4 * 3 } else { limit });
        let counted = if counts_base64 {
            base64::encoded_len(total)
        } else {
            total
        };
        Self {
            provider,
            bytes: bytes.len(),
            added,
            counted,
            headroom: room.map(|room| room as i64 - total as i64),
        }
    }

    pub fn of_form(form: &Form, provider: Provider) -> Self {
        Self::new(&form.bytes, Sent::as_base64_if(form.needs_base64), provider)
    }

    /// An existing payload, whose outer base64 is the API's own.
    pub fn of_layer(payload: &Layer, provider: Provider) -> Self {
        Self::new(
            payload.shipped().raw().bytes(),
            Sent::as_base64_if(payload.kind() == Kind::Base64),
            provider,
        )
    }

    pub fn excess(&self) -> usize {
        self.headroom
            .map_or(0, |headroom| headroom.min(0).unsigned_abs() as usize)
    }

    pub fn fits(&self) -> bool {
        self.excess() == 0
    }

    pub fn status(&self, warn_at_percent: f64) -> Status {
        match self.provider.limit {
            _ if !self.fits() => Status::Over,
            Some(limit) if self.counted as f64 * 100.0 >= limit as f64 * warn_at_percent => {
                Status::Near
            }
            _ => Status::Ok,
        }
    }

    /// Such as "the aws limit of 16,384 bytes".
    pub fn limit_in_words(&self) -> String {
        let room = (self.bytes as i64 + self.headroom.unwrap_or(0)).max(0) as usize;
        let doubt = if self.provider.confirmed {
            ""
        } else {
            "unconfirmed "
        };
        let unit = match self.provider.limit.filter(|&limit| limit != room) {
            Some(limit) if self.added > 0 => {
                format!(
                    " ({} as base64, less about {} that Heat adds)",
                    grouped(limit),
                    grouped(self.added)
                )
            }
            Some(limit) => format!(" ({} as base64)", grouped(limit)),
            None => String::new(),
        };
        format!(
            "the {doubt}{} limit of {}{unit}",
            self.provider.name,
            count(room, "byte")
        )
    }

    /// Reports a payload that is over or near the limit. `help` is only worked out when it is over.
    pub fn report(&self, span: &Span, help: impl FnOnce() -> String, report: &mut Report) {
        let size = count(self.bytes, "byte");
        match self.status(WARN_AT_PERCENT) {
            Status::Ok => {}
            Status::Near => {
                let left = grouped(self.headroom.unwrap_or(0) as usize);
                let help = "make room now: compressed size moves unpredictably as a config grows";
                report.add(
                    &rules::NEAR_LIMIT,
                    span,
                    format!(
                        "the payload is {size}, only {left} under {}",
                        self.limit_in_words()
                    ),
                    help,
                );
            }
            Status::Over => {
                let message = format!(
                    "the payload is {size}, {} over {}",
                    grouped(self.excess()),
                    self.limit_in_words()
                );
                let severity = if self.provider.confirmed {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                report
                    .add(&rules::OVER_LIMIT, span, message, help())
                    .severity(severity);
            }
        }
    }
}

/// An estimate from measured payloads. What Heat has already produced gets nothing more.
fn heat_additions(bytes: &[u8]) -> usize {
    let layer = payload::parse(&Source::input("", bytes), payload::Options::default());
    // Heat puts a part with any non-ASCII text in base64.
    let rebuilt = |body: &[u8]| {
        if body.is_ascii() {
            body.len()
        } else {
            base64::wrapped_len(body.len()) + 1
        }
    };
    let is_from_heat = layer.all().iter().any(|layer| {
        layer.kind() == Kind::HeatData || layer.document().is_some_and(heat::has_metadata)
    });
    let total = match (layer.kind(), layer.document()) {
        _ if is_from_heat => 0,
        (Kind::Ignition | Kind::IGNITION_2, Some(root)) => {
            heat::IGNITION_BYTES + heat::rewritten_len(root)
        }
        (Kind::Mime, _) => {
            let labels = |part: &Layer| {
                part.declared().unwrap_or_default().len()
                    + part.filename().unwrap_or_default().len()
            };
            let parts = layer
                .parts()
                .into_iter()
                .map(|part| heat::REBUILT_PART_BYTES + labels(part) + rebuilt(part.raw().bytes()));
            heat::SOFTWARE_CONFIG_BYTES + parts.sum::<usize>()
        }
        _ => heat::CFNTOOLS_BYTES + rebuilt(bytes),
    };
    total.saturating_sub(bytes.len())
}
