//! What an operation has to say beside its result, or in place of one.

use anyhow::Result;

use super::Finding;

#[derive(Debug, Default)]
pub struct Messages {
    /// Remarks about how the inputs were taken, which have no place in any file.
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
}

/// An operation's result, with what was said on the way to it.
pub struct WithMessages<T> {
    pub result: T,
    pub messages: Messages,
}

/// A problem with the data that ends an operation. Any other error is a failure to run.
#[derive(Debug)]
pub struct Refusal {
    pub reason: String,
    pub messages: Messages,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.reason)
    }
}

impl std::error::Error for Refusal {}

pub fn refusal(reason: impl Into<String>) -> anyhow::Error {
    Refusal {
        reason: reason.into(),
        messages: Messages::default(),
    }
    .into()
}

/// Runs `work`, and hands its messages on with its result or its refusal.
pub fn with_messages<T>(work: impl FnOnce(&mut Messages) -> Result<T>) -> Result<WithMessages<T>> {
    let mut messages = Messages::default();
    match work(&mut messages) {
        Ok(result) => Ok(WithMessages { result, messages }),
        Err(mut error) => {
            if let Some(refusal) = error.downcast_mut::<Refusal>() {
                refusal.messages = messages;
            }
            Err(error)
        }
    }
}
