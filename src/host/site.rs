//! One piece of user-data in a host file.

use std::path::PathBuf;

use super::variables::Variables;
use crate::diagnostic::{Report, Rule};
use crate::limits::Budget;
use crate::provider::Provider;
use crate::source::{Span, Src};
use crate::template;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    File,
    Terraform,
    TerraformJson,
    CloudFormation,
    Heat,
    Kubernetes,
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
            Self::Other => "other",
        }
    }
}

/// What a host file is read with, and what reading it leaves.
pub struct Context<'a> {
    /// The values of parameters, by name.
    pub variables: &'a Variables,
    /// Reads a file that the host names, by its path from the host's folder.
    pub open: &'a dyn Fn(&str) -> Option<(PathBuf, Src)>,
    /// The names in a folder, by its path from the host's.
    pub list: &'a dyn Fn(&str) -> Vec<String>,
    pub opened: Vec<PathBuf>,
    pub budget: Budget,
    /// The host's own mistakes.
    pub problems: Report,
}

pub struct Site {
    pub host: Host,
    /// The value in the host file.
    pub span: Span,
    pub provider: Option<Provider>,
    /// The parts of one payload, or why its text cannot be worked out.
    pub parts: Result<Vec<SitePart>, &'static str>,
    /// The guest may have an agent that needs no header, so text that is not recognised is no mistake.
    pub may_be_foreign: bool,
    /// It is one way through conditions that are not decided, and may never come about.
    pub is_guess: bool,
    /// It is a file that is sent as it stands, with nothing filled in.
    pub is_unfilled_file: bool,
    /// What the host does to the text makes these rules untrue of it.
    pub untrue_rules: Vec<&'static Rule>,
    /// Keys that the host takes out of a cloud-config.
    pub own_keys: &'static [&'static str],
}

#[derive(Clone)]
pub struct SitePart {
    pub text: Src,
    pub declared: Option<String>,
    pub merge_type: Option<String>,
}

pub const NOT_KNOWN: &str = "its text is not known before launch";

impl From<Src> for SitePart {
    fn from(text: Src) -> Self {
        Self {
            text,
            declared: None,
            merge_type: None,
        }
    }
}

impl SitePart {
    /// Nothing can be said of text whose first line, and so its kind, is left open.
    pub fn has_known_start(&self) -> bool {
        let first = self.text.first_line();
        let is_header = first.bytes().starts_with(b"#") || first.bytes().starts_with(b"<");
        let is_open = self.text.holes().any_in(
            0..if is_header {
                first.start()
            } else {
                first.end()
            },
        );
        !is_open && (is_header || !template::is_placeholder(&first.text()))
    }
}

impl Site {
    pub fn new(host: Host, span: &Span, parts: Vec<SitePart>) -> Self {
        let known: Vec<SitePart> = parts
            .into_iter()
            .filter(SitePart::has_known_start)
            .collect();
        let parts = if known.is_empty() {
            Err(NOT_KNOWN)
        } else {
            Ok(known)
        };
        Self {
            host,
            span: span.clone(),
            provider: None,
            parts,
            may_be_foreign: false,
            is_guess: false,
            is_unfilled_file: false,
            untrue_rules: Vec::new(),
            own_keys: &[],
        }
    }

    pub fn of_text(host: Host, span: &Span, text: Option<Src>) -> Self {
        Self::new(host, span, text.into_iter().map(SitePart::from).collect())
    }

    pub fn on(self, provider: &str) -> Self {
        Self {
            provider: Provider::named(provider).ok(),
            ..self
        }
    }
}
