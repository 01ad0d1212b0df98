//! Where the checked text stands, which decides how a mistake in it is named and worded.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Rule, Severity, rules};
use crate::source::{SourceId, Span};

#[derive(Debug, Clone, Default)]
pub struct Setting {
    pub role: ConfigRole,
    pub words: Words,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ConfigRole {
    #[default]
    Alone,
    /// Inside an Ignition config, whose validator does not look there: an error shows only at boot.
    ChildOfIgnition,
    /// The same inside Butane, which would not have given its warnings either.
    ChildOfButane,
    /// The value of one of an LXD profile's keys.
    LxdValue,
    /// What several configs come to.
    Merged,
}

/// Rules name keys as Ignition does. Butane's authors know them by other names.
#[derive(Debug, Clone, Default)]
pub enum Words {
    #[default]
    AsGiven,
    Respelled(Respell),
    /// Only for findings in these sources.
    RespelledIn(Rc<HashSet<SourceId>>, Respell),
}

type Respell = fn(&str) -> String;

impl From<ConfigRole> for Setting {
    fn from(role: ConfigRole) -> Self {
        Self {
            role,
            words: Words::AsGiven,
        }
    }
}

impl ConfigRole {
    /// The rule under which a mistake that `cause` notices is filed here.
    pub(super) fn rule_for(self, cause: &'static Rule, severity: Severity) -> &'static Rule {
        let is_upstreams = || cause.is_named("schema") || cause == &rules::JSON;
        match (self, severity) {
            (Self::ChildOfIgnition, Severity::Error)
            | (Self::ChildOfButane, Severity::Error | Severity::Warning)
                if is_upstreams() =>
            {
                &rules::CHILD_CONFIG
            }
            (Self::LxdValue, _) if cause == &rules::HEADER => &rules::MISSING_HEADER,
            (Self::Merged, Severity::Error) => &rules::INVALID_RESULT,
            _ => cause,
        }
    }
}

impl Setting {
    /// A message and its help, with the keys as the author of `span` knows them.
    pub(super) fn worded(
        &self,
        rule: &Rule,
        span: &Span,
        mut message: String,
        mut help: String,
    ) -> (String, String) {
        // An unknown key is quoted as it was written.
        if rule != &rules::UNKNOWN_KEY
            && let Some(respell) = self.respell_at(span)
        {
            (message, help) = (respell(&message), respell(&help));
        }
        if self.role == ConfigRole::Merged {
            message.insert_str(0, "after merging, ");
        }
        (message, help)
    }

    fn respell_at(&self, span: &Span) -> Option<Respell> {
        match &self.words {
            Words::Respelled(respell) => Some(*respell),
            Words::RespelledIn(sources, respell) if sources.contains(&span.source.id()) => {
                Some(*respell)
            }
            Words::RespelledIn(..) | Words::AsGiven => None,
        }
    }
}
