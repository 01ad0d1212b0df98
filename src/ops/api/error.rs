//! How a call ends when it has no result.

use std::{fmt, panic, thread};

use super::finding::{Finding, findings};
use crate::ops::finding::Refusal;
use crate::source::limits::STACK_BYTES;

/// Why a call has no result.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Whether the data or the request is at fault.
    pub kind: ErrorKind,
    /// The cause, for people. Where it names a flag of the command, set the request's field of that name.
    pub message: String,
    /// What is wrong with the data, where that has a place.
    pub findings: Vec<Finding>,
}

/// What an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data has an error, is damaged, or does not fit. The command exits 1.
    Data,
    /// The request cannot be carried out, as with an unknown provider. The command exits 2.
    Request,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(out, "{finding}")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The readers recurse up to the limit on nesting, and a caller's thread may have too little stack for that.
pub fn run<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> Result<T, Error> {
    let outcome = thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        worker
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    });
    outcome.map_err(|error| {
        let (kind, findings) = match error.downcast_ref::<Refusal>() {
            Some(refusal) => (ErrorKind::Data, findings(&refusal.messages.findings)),
            None => (ErrorKind::Request, Vec::new()),
        };
        Error {
            kind,
            message: format!("{error:#}"),
            findings,
        }
    })
}
