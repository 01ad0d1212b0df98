//! What the reader of one layer is given, and what it hands back. It never reads a nested layer itself.

use super::kind::Kind;
use super::layer::Body;
use super::part::PartHeaders;
use crate::agent::header;
use crate::diagnostic::{ConfigRole, Report, Rule, rules};
use crate::source::limits::{Budget, Limit};
use crate::source::{Span, Src};
use crate::syntax::Fault;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};
pub use crate::syntax::template::Templates;
use crate::syntax::template::{self, Instance, Language, Reading};

pub struct Opening<'a> {
    pub source: &'a Src,
    pub budget: &'a mut Budget,
    pub problems: &'a mut Report,
    pub templates: Templates,
    pub instance: Option<&'a Instance>,
}

pub struct Opened {
    /// Still without its children.
    pub body: Body,
    pub nested: Vec<Nested>,
}

impl From<Body> for Opened {
    fn from(body: Body) -> Self {
        Self {
            body,
            nested: Vec::new(),
        }
    }
}

/// Bytes that are a layer of their own.
pub struct Nested {
    pub raw: Src,
    pub form: Form,
    pub name: Option<String>,
    pub part: Option<PartHeaders>,
    /// What its framing has shown already. The report's setting says where it stands.
    pub problems: Report,
    /// It is left out unless it turns out to be user-data.
    pub is_tentative: bool,
}

/// What a layer's place says about it.
pub enum Form {
    /// Its content decides, or the kind does if one is given.
    Content(Option<Kind>),
    /// An API says that it is base64, whatever it holds.
    Base64,
    /// The body of a `multipart/*` part.
    Multipart {
        boundary: Option<String>,
    },
    /// The body of a `message/rfc822` part.
    Message,
    Profile(Node),
}

impl Nested {
    pub fn new(raw: Src, form: Form) -> Self {
        Self {
            raw,
            form,
            name: None,
            part: None,
            problems: Report::default(),
            is_tentative: false,
        }
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    pub fn in_part(self, part: PartHeaders) -> Self {
        Self {
            name: part.filename.clone(),
            part: Some(part),
            ..self
        }
    }

    pub fn role(self, role: ConfigRole) -> Self {
        Self {
            problems: Report::new(role),
            ..self
        }
    }
}

impl Opening<'_> {
    pub fn over(&mut self, limit: Limit) {
        self.problems.over(limit, &self.source.span(0..0));
    }

    /// Whether the budget has room for this many parts. If not, that is reported.
    pub fn admits_parts(&mut self, count: usize) -> bool {
        self.budget
            .spend_parts(count)
            .map_err(|limit| self.over(limit))
            .is_ok()
    }

    pub fn report_fault(&mut self, rule: &'static Rule, span: &Span, fault: Fault) {
        let rule = if fault.limit.is_some() {
            &rules::INPUT_LIMIT
        } else {
            rule
        };
        if rule == &rules::YAML
            && let Some(marker) = span.unindented_insertion()
        {
            let message = "this value has several lines, and only the first is indented, so the result is not YAML";
            let help = format!("put it in `indent({}, …)`", marker.position().1 - 1);
            self.problems
                .add(rule, &marker, message, help)
                .related(span, "this line is too far left");
            return;
        }
        let fix = fault.fix(&span.source);
        self.problems
            .add(rule, span, fault.message, fault.help)
            .fix(fix);
    }

    /// Whether it starts with cloud-init's template line, or with a damaged one.
    pub fn is_jinja(&self) -> bool {
        header::type_of(self.source.bytes()) == Some(header::JINJA)
            || header::intended_by(&self.source.first_line().text()) == Some("## template: jinja")
    }

    pub fn read_yaml(&mut self, dialect: Dialect) -> Reading {
        let is_jinja = self.is_jinja();
        let read = &mut |source: &Src| yaml::parse(source, dialect, self.budget);
        let attempt = if is_jinja {
            template::read_jinja(self.source, self.instance, read)
        } else {
            template::read(self.source, Language::Lines, self.templates, read)
        };
        self.accept(attempt, &rules::YAML)
    }

    /// Reports an attempt's syntax error under `rule`, and gives what could be read.
    pub fn accept(&mut self, attempt: template::Attempt, rule: &'static Rule) -> Reading {
        if let Some((span, fault)) = attempt.fault {
            self.report_fault(rule, &span, *fault);
        }
        attempt.reading
    }
}
