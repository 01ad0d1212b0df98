//! A finding, as a caller gets it.

use std::fmt;

use crate::diagnostic;
use crate::diagnostic::wording::printable;

/// One thing that is wrong, with its place and its cure. Secrets in it are masked.
///
/// It displays as one line, in the form `file:line:column: severity[rule]: message; help`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `schema/unknown-key`. Ids stay fixed between releases.
    pub rule: String,
    /// How certain it is that the boot goes wrong.
    pub severity: Severity,
    /// What is wrong. The wording may change between releases.
    pub message: String,
    /// How to mend it.
    pub help: String,
    /// The name of the input. It is empty for a finding about a whole packed payload.
    pub file: String,
    /// The line, from 1. Inside base64 or gzip, it is that of the encoded text.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
}

/// How certain it is that the boot goes wrong. A graver one compares as greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Advice, or something that was not checked.
    Note,
    /// It is very likely not what was meant.
    Warning,
    /// It certainly goes wrong.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.is_empty() {
            write!(
                out,
                "{}:{}:{}: ",
                printable(&self.file),
                self.line,
                self.column
            )?;
        }
        let (message, help) = (printable(&self.message), printable(&self.help));
        write!(out, "{}[{}]: {message}; {help}", self.severity, self.rule)
    }
}

pub fn findings(all: &[crate::ops::finding::Finding]) -> Vec<Finding> {
    all.iter().map(finding).collect()
}

fn finding(found: &crate::ops::finding::Finding) -> Finding {
    Finding {
        rule: found.rule.into(),
        severity: match found.severity {
            diagnostic::Severity::Note => Severity::Note,
            diagnostic::Severity::Warning => Severity::Warning,
            diagnostic::Severity::Error => Severity::Error,
        },
        message: found.message.clone(),
        help: found.help.clone(),
        file: found.place.file.clone(),
        line: found.place.line,
        column: found.place.column,
    }
}
