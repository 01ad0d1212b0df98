//! Walks a document and its schema together.

mod constraints;
mod forms;
mod keys;

use std::cell::OnceCell;

use super::model::{ITEM, Others, Release, Schema};
use super::reader::{Reader, is_unfilled};
use super::{advice, tolerance};
use crate::agent::cloud_config::harmless;
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Draft, Fix, Report, Rule, rules};
use crate::source::Span;
use crate::syntax::doc::{Entry, Node, Value};

#[derive(Clone, Copy)]
pub enum Format<'a> {
    CloudConfig,
    NetworkConfig,
    Other(&'a Reader),
}

pub struct Walk<'a> {
    file: &'a Schema,
    release: Release,
    format: Format<'a>,
    path: Vec<&'a str>,
    /// The setting that the walk is in, which a fix brings to life.
    setting: Option<Setting<'a>>,
    report: &'a mut Report,
}

struct Setting<'a> {
    key: &'a str,
    value: &'a Node,
    is_harmless: OnceCell<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(
        file: &'a Schema,
        release: Release,
        format: Format<'a>,
        report: &'a mut Report,
    ) -> Self {
        Self {
            file,
            release,
            format,
            path: Vec::new(),
            setting: None,
            report,
        }
    }

    pub fn under(&mut self, key: &'a str, schema: &'a Schema, node: &'a Node) {
        self.path.push(key);
        self.value(schema, node);
    }

    fn is_cloud_config(&self) -> bool {
        matches!(self.format, Format::CloudConfig)
    }

    fn enter_setting(&mut self, key: &'a str, value: &'a Node) {
        let is_harmless = OnceCell::new();
        self.setting = Some(Setting {
            key,
            value,
            is_harmless,
        });
    }

    fn is_in_harmless_setting(&self) -> bool {
        self.is_cloud_config()
            && self.setting.as_ref().is_some_and(|setting| {
                *setting
                    .is_harmless
                    .get_or_init(|| harmless::setting(setting.key, setting.value))
            })
    }

    /// The current value in the words of a message.
    fn subject(&self) -> String {
        let key = self
            .path
            .iter()
            .rfind(|step| **step != ITEM)
            .map_or("the document".into(), |key| quote(key));
        if self.path.last() == Some(&ITEM) {
            format!("an item of {key}")
        } else {
            key
        }
    }

    /// Reports what the schema refuses, as only a warning where boot copes with it.
    fn refuse(
        &mut self,
        rule: &'static Rule,
        span: &Span,
        node: &Node,
        message: String,
        help: String,
    ) -> Draft<'_> {
        let first_line = node.as_str().and_then(|text| text.lines().next());
        let help = match first_line.and_then(wording::about_invisible) {
            Some(cause) if rule != &rules::UNKNOWN_KEY => cause,
            _ => help,
        };
        if let Format::Other(reader) = self.format {
            let message = format!("{message}, so {}", reader.on_invalid);
            return self.report.add(reader.invalid, span, message, help);
        }
        match tolerance::reason(rule, &self.path, node) {
            Some(reason) => self.report.add(
                &rules::TOLERATED,
                span,
                message,
                format!("{reason}; for a clean status, {help}"),
            ),
            None => self.report.add(rule, span, message, help),
        }
    }

    fn invalid(&mut self, node: &Node, requirement: String, help: String) {
        self.refuse(
            &rules::INVALID_VALUE,
            &node.span,
            node,
            format!("{} must {requirement}", self.subject()),
            help,
        );
    }

    /// `mapping` is the one that has the entry.
    pub fn entry(&mut self, parent: &'a Schema, mapping: &Node, entry: &'a Entry) {
        let is_unfilled_key = matches!(self.format, Format::Other(_)) && is_unfilled(&entry.key);
        if entry.key.is_unknown() || is_unfilled_key || self.report.is_full() {
            return;
        }
        let known = parent.properties.get(entry.name()).map(Box::as_ref);
        let is_closed = matches!(parent.additional_properties, Some(Others::Allowed(false)))
            || self.path.is_empty();
        if self.path.is_empty() {
            self.enter_setting(entry.name(), &entry.value);
        }
        self.path.push(entry.name());
        match (
            known.filter(|schema| schema.removed_by(self.release).is_none()),
            &parent.additional_properties,
        ) {
            (Some(schema), _) => {
                let fix = advice::renaming(schema, &entry.key.span, self.release, parent, mapping);
                self.history(schema, &entry.key.span, Self::subject, fix);
                self.value(schema, &entry.value);
            }
            (None, Some(Others::Checked(device))) if self.is_one_level_too_high(device, entry) => {
                let message = format!(
                    "{} is read as the name of an interface here",
                    quote(entry.name())
                );
                let rule = if entry.value.is_map() {
                    &rules::NETWORK
                } else {
                    &rules::WRONG_TYPE
                };
                self.report.add(
                    rule,
                    &entry.key.span,
                    message,
                    "indent it, and the lines that belong to it, under the interface above",
                );
            }
            (None, Some(Others::Checked(schema))) => {
                if let Some(names) = parent
                    .property_names
                    .as_ref()
                    .filter(|names| !names.matches(&entry.key.label()))
                {
                    let help = format!(
                        "use a name that matches `{}`",
                        names.pattern.as_deref().unwrap_or_default()
                    );
                    let message = format!("unknown key {}", quote(&entry.key.label()));
                    self.refuse(
                        &rules::UNKNOWN_KEY,
                        &entry.key.span,
                        &entry.value,
                        message,
                        help,
                    );
                }
                self.history(
                    schema,
                    &entry.key.span,
                    |walk| format!("naming {} as a key", walk.subject()),
                    None,
                );
                self.value(schema, &entry.value);
            }
            (None, _) if is_closed => self.unknown_key(parent, mapping, entry, known),
            (None, _) => self.unchecked_key(parent, entry),
        }
        self.path.pop();
    }

    fn history(
        &mut self,
        schema: &Schema,
        span: &Span,
        what: impl Fn(&Self) -> String,
        fix: Option<Fix>,
    ) {
        if let Some(since) = schema.since.filter(|&since| since > self.release) {
            let message = format!(
                "{} needs cloud-init {since}, and the image has {}",
                what(self),
                self.release
            );
            self.report.add(
                &rules::TOO_NEW,
                span,
                message,
                "remove it, or use a newer image",
            );
        } else if let Some(since) = schema.deprecated_by(self.release) {
            let message = format!("{} is deprecated since cloud-init {since}", what(self));
            self.report
                .add(
                    &rules::DEPRECATED,
                    span,
                    message,
                    advice::replacement(schema),
                )
                .fix(fix);
        }
    }

    pub fn value(&mut self, schema: &'a Schema, node: &'a Node) {
        let schema = schema.resolve(self.file);
        if node.is_unknown() {
            return;
        }
        if !schema.forms().is_empty() {
            return self.choose(schema.forms(), node);
        }
        if !self.admits(schema, node) {
            return self.no_form_fits(&[schema], node);
        }
        match &node.value {
            Value::Map(_) => self.mapping(schema, node),
            Value::List(_) => self.list(schema, node),
            Value::Str(text) => self.string(schema, node, text),
            Value::Int(number) => self.number(schema, node, *number as f64),
            Value::Float(number) => self.number(schema, node, *number),
            _ => {}
        }
    }

    fn admits(&self, schema: &Schema, node: &Node) -> bool {
        (schema.types().is_empty() || schema.types().iter().any(|known| known.admits(node)))
            && (schema.values.is_empty() || schema.allows_value(node))
    }
}
