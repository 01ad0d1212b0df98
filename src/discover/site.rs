//! One piece of user-data in a host file.

use std::path::PathBuf;

use super::attributes::Attribute;
use super::text;
use super::variables::Variables;
use crate::agent::header;
use crate::diagnostic::{Report, Rule, rules};
use crate::payload::provider::Provider;
use crate::source::limits::Budget;
use crate::source::{Source, Span, Src};
use crate::syntax::doc::{Entry, Node};
use crate::syntax::template;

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

/// A folder's path, and the searched folder, which bounds what can be read of it.
pub type FolderId = (PathBuf, Option<PathBuf>);

/// What a host file is read with, and what reading it leaves.
pub struct Context<'a> {
    /// The values of parameters, by name.
    pub variables: &'a Variables,
    /// Reads a file that the host names, by its path from the host's folder. A byte order mark stays.
    pub open: &'a dyn Fn(&str) -> Option<(PathBuf, Src)>,
    /// The names in a folder, by its path from the host's.
    pub list: &'a dyn Fn(&str) -> Vec<String>,
    /// Tells a folder from any other, by its path from the host's.
    pub identify: &'a dyn Fn(&str) -> FolderId,
    pub opened: Vec<PathBuf>,
    pub assembled: Vec<AssembledPayload>,
    /// The texts that the host, or their names, mark as secret.
    pub sensitive: Vec<Span>,
    pub budget: Budget,
    /// The host's own mistakes.
    pub problems: Report,
}

impl Context<'_> {
    /// The text of a file that the host brings in.
    pub fn read(&mut self, path: &str) -> Option<Src> {
        let (resolved, content) = (self.open)(path)?;
        self.budget.spend_bytes(content.len()).ok()?;
        self.opened.push(resolved);
        if text::is_secret_file(path, &content) {
            self.sensitive.push(content.whole());
        }
        Some(content)
    }

    /// Takes the value of a parameter for a secret, whether it is given or is the default.
    pub fn hide_parameter(&mut self, name: &str, default: Option<&Node>) {
        let given = self
            .variables
            .text(name)
            .map(|text| Source::input("", text).whole());
        self.sensitive.extend(given);
        self.sensitive
            .extend(default.and_then(Node::content).map(|text| text.whole()));
    }
}

/// A payload that the host compresses or puts together, so that no site has its size.
pub struct AssembledPayload {
    pub span: Span,
    pub provider: &'static str,
    /// Its text, less what is not known.
    pub least: Vec<u8>,
    pub is_gzip: bool,
}

pub struct Site {
    pub host: Host,
    /// The value in the host file.
    pub span: Span,
    /// The resource or object that it belongs to. It is empty if the host names none.
    pub owner: String,
    /// The owner's other arguments that reach the guest, or say what becomes of the user-data.
    pub settings: Vec<Entry>,
    pub provider: Option<Provider>,
    /// The guest, where the host says which it is.
    pub image: Option<&'static str>,
    /// The parts of one payload, or why its text cannot be worked out.
    pub parts: Result<Vec<SitePart>, &'static str>,
    /// The guest may have an agent that needs no header, so text that is not recognised is no mistake.
    pub may_be_foreign: bool,
    /// Its value has more conditions than its variants could take.
    pub has_untried_arms: bool,
    /// It is a variant of the same value as the site before it, and not another call of its module.
    pub is_further_variant: bool,
    /// It takes an arm of a condition that is not decided, and may never come about.
    pub is_guess: bool,
    /// It has more parts, which are not known.
    pub is_partial: bool,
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
    pub filename: Option<String>,
}

const LONGEST_WORD: usize = 48;
const NOT_KNOWN: &str = "its text is not known before launch";

impl From<Src> for SitePart {
    fn from(text: Src) -> Self {
        Self {
            text,
            declared: None,
            merge_type: None,
            filename: None,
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
        !is_open
            && (is_header || first.bytes() == b"---" || !template::is_placeholder(&first.text()))
    }
}

impl Site {
    pub fn new(host: Host, span: &Span, parts: Vec<SitePart>) -> Self {
        let count = parts.len();
        let known: Vec<SitePart> = parts
            .into_iter()
            .filter(SitePart::has_known_start)
            .collect();
        let is_partial = known.len() < count;
        let parts = if known.is_empty() {
            Err(NOT_KNOWN)
        } else {
            Ok(known)
        };
        Self {
            host,
            span: span.clone(),
            owner: String::new(),
            settings: Vec::new(),
            provider: None,
            image: None,
            parts,
            may_be_foreign: false,
            has_untried_arms: false,
            is_further_variant: false,
            is_guess: false,
            is_partial,
            is_unfilled_file: false,
            untrue_rules: Vec::new(),
            own_keys: &[],
        }
    }

    pub fn of_text(host: Host, span: &Span, text: Option<Src>) -> Self {
        Self::new(host, span, text.into_iter().map(SitePart::from).collect())
    }

    /// As the value of one of Terraform's arguments.
    pub fn in_argument(mut self, attribute: &Attribute) -> Self {
        self.may_be_foreign = attribute.provider.is_none() || self.is_one_word();
        if attribute.is_startup_script {
            // Google's agent gives it to a shell, with or without `#!`.
            self.untrue_rules.push(&rules::SHEBANG);
            for part in self.parts.iter_mut().flatten() {
                part.declared = Some(header::SCRIPT.into());
            }
        }
        match attribute.provider {
            Some(name) => self.on(name),
            None => self,
        }
    }

    /// Such a word is data for a program of the image, or is there to force a replacement. A file's name is not one.
    pub fn is_one_word(&self) -> bool {
        let is_word = |part: &SitePart| {
            part.text.len() < LONGEST_WORD
                && part
                    .text
                    .bytes()
                    .trim_ascii()
                    .iter()
                    .all(u8::is_ascii_alphanumeric)
        };
        self.parts.iter().flatten().all(is_word)
    }

    pub fn of(self, owner: &str) -> Self {
        Self {
            owner: owner.into(),
            ..self
        }
    }

    pub fn on(self, provider: &str) -> Self {
        Self {
            provider: Provider::named(provider).ok(),
            ..self
        }
    }
}
