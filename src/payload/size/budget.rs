//! A team's own limit on each whole payload, which holds beside the platform's.

use crate::diagnostic::wording::{count, grouped};
use crate::diagnostic::{Draft, Report, rules};
use crate::payload::provider::Provider;
use crate::source::Span;

/// In payload bytes. It is a margin itself, so a payload that comes near it gets no warning.
#[derive(Debug, Clone, Copy)]
pub struct SizeBudget(pub usize);

impl SizeBudget {
    /// The platform as it would be with this limit, which is what advice aims for.
    pub fn on(self, provider: Option<Provider>) -> Provider {
        Provider::with_limit(provider, Some(self.0)).expect("a limit is given")
    }

    /// `help` is only worked out for a payload that is over.
    pub fn report<'a>(
        self,
        bytes: usize,
        span: &Span,
        help: impl FnOnce() -> String,
        report: &'a mut Report,
    ) -> Option<Draft<'a>> {
        if bytes <= self.0 {
            return None;
        }
        let message = format!(
            "the payload is {}, {} over the budget of {}",
            count(bytes, "byte"),
            grouped(bytes - self.0),
            count(self.0, "byte")
        );
        Some(report.add(&rules::OVER_BUDGET, span, message, help()))
    }
}
