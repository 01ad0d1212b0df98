//! Where the checked text stands, which decides how a mistake in it is named and worded.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Diagnostic, Rule, Severity, rules};
use crate::source::SourceId;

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

impl Setting {
    /// What a rule has noticed, as it is reported here.
    pub(super) fn complete(&self, noticed: Diagnostic) -> Diagnostic {
        let rule = self.rule_for(&noticed);
        let (mut message, help) = match self.respell_for(&noticed) {
            Some(respell) => (respell(&noticed.message), respell(&noticed.help)),
            None => (noticed.message, noticed.help),
        };
        if self.role == ConfigRole::Merged {
            message.insert_str(0, "after merging, ");
        }
        Diagnostic {
            rule,
            message,
            help,
            ..noticed
        }
    }

    fn rule_for(&self, noticed: &Diagnostic) -> &'static Rule {
        let rule = noticed.cause;
        let is_upstreams = || rule.is_named("schema") || rule == &rules::JSON;
        match (self.role, noticed.severity) {
            (ConfigRole::ChildOfIgnition, Severity::Error)
            | (ConfigRole::ChildOfButane, Severity::Error | Severity::Warning)
                if is_upstreams() =>
            {
                &rules::CHILD_CONFIG
            }
            (ConfigRole::LxdValue, _) if rule == &rules::HEADER => &rules::MISSING_HEADER,
            (ConfigRole::Merged, Severity::Error) => &rules::INVALID_RESULT,
            _ => rule,
        }
    }

    fn respell_for(&self, noticed: &Diagnostic) -> Option<Respell> {
        match &self.words {
            // An unknown key is quoted as it was written.
            _ if noticed.cause == &rules::UNKNOWN_KEY => None,
            Words::Respelled(respell) => Some(*respell),
            Words::RespelledIn(sources, respell) if sources.contains(&noticed.span.source.id()) => {
                Some(*respell)
            }
            Words::RespelledIn(..) | Words::AsGiven => None,
        }
    }
}
