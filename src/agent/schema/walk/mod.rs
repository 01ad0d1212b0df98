//! Walks a document and its schema together.

mod constraints;

use std::cell::OnceCell;

use super::model::{ITEM, Others, Release, Schema, Type};
use super::{advice, catalogue, tolerance};
use crate::agent::cloud_config::harmless;
use crate::diagnostic::wording::{self, Advice, either, quote};
use crate::diagnostic::{Draft, Fix, Proof, Report, Rule, rules};
use crate::source::Span;
use crate::syntax::doc::{Entry, Node, Value, yaml};

pub struct Walk<'a> {
    file: &'a Schema,
    release: Release,
    is_cloud_config: bool,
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
        is_cloud_config: bool,
        report: &'a mut Report,
    ) -> Self {
        Self {
            file,
            release,
            is_cloud_config,
            path: Vec::new(),
            setting: None,
            report,
        }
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
        self.is_cloud_config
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
        if entry.key.is_unknown() || self.report.is_full() {
            return;
        }
        let known = parent.properties.get(entry.name());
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
                    self.report.add(
                        &rules::UNKNOWN_KEY,
                        &entry.key.span,
                        format!("unknown key {}", quote(&entry.key.label())),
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

    /// A setting of an interface that stands beside the interfaces.
    fn is_one_level_too_high(&self, device: &Schema, entry: &Entry) -> bool {
        !self.is_cloud_config
            && self.path.len() == 2
            && device
                .resolve(self.file)
                .properties
                .contains_key(entry.name())
    }

    fn unknown_key(
        &mut self,
        parent: &Schema,
        mapping: &Node,
        entry: &Entry,
        removed: Option<&Schema>,
    ) {
        let key = quote(&entry.key.label());
        if let Some((schema, release)) =
            removed.and_then(|schema| Some((schema, schema.removed_by(self.release)?)))
        {
            let message = format!("{key} was removed in cloud-init {release}");
            // That module only printed the config.
            let rule = if self.path == ["debug"] {
                &rules::TOLERATED
            } else {
                &rules::UNKNOWN_KEY
            };
            self.report
                .add(rule, &entry.key.span, message, advice::replacement(schema));
            return;
        }
        let is_top = self.is_cloud_config && self.path.len() == 1;
        if is_top && tolerance::only_holds_anchors(entry) {
            let message =
                format!("cloud-init's schema refuses {key}, which only holds a YAML anchor");
            self.report.add(
                &rules::TOLERATED,
                &entry.key.span,
                message,
                "boot ignores it; define the anchor where it is first used",
            );
            return;
        }
        if is_top && tolerance::is_read_outside_the_schema(entry.name()) {
            let help = "boot reads it all the same, and reports a degraded status; allow this rule to keep it";
            self.report.add(
                &rules::TOLERATED,
                &entry.key.span,
                format!("cloud-init's schema lacks {key}"),
                help,
            );
            return;
        }
        let siblings: Vec<&str> = if is_top {
            catalogue::top_level_keys().collect()
        } else {
            self.current_keys(parent)
        };
        let key_span = &entry.key.span;
        let advice = match yaml::unindented_block(&key_span.source, key_span.position().0) {
            Some(cause) => Advice::Other(format!("{}; {}", cause.message, cause.help)),
            None => advice::for_unknown_key(&self.path, &siblings, self.is_cloud_config),
        };
        // Two of one key would lose the first.
        let meant =
            advice::meant_key(entry.name(), &siblings).filter(|meant| mapping.get(meant).is_none());
        let fix = meant.map(|meant| {
            let is_harmless = if is_top {
                catalogue::places_of(entry.name()).is_empty()
                    && harmless::setting(meant, &entry.value)
            } else {
                self.is_in_harmless_setting()
            };
            Fix::respell(key_span, entry.name(), meant).safe_if(
                is_harmless && wording::is_slip(entry.name(), meant),
                Proof::WakesNoHarm,
            )
        });
        let suggestion = advice.suggestion();
        let found = self.refuse(
            &rules::UNKNOWN_KEY,
            &entry.key.span,
            &entry.value,
            format!("unknown key {key}"),
            advice.help(),
        );
        found.suggestion(suggestion).fix(fix);
    }

    /// Where the schema allows any key, a near miss of a known one is still a typo.
    fn unchecked_key(&mut self, parent: &Schema, entry: &Entry) {
        let is_device = !self.is_cloud_config
            && self.path.len() == 3
            && !tolerance::is_netplan_key(entry.name());
        if let Some(near) = is_device
            .then(|| wording::nearest(entry.name(), self.current_keys(parent)))
            .flatten()
        {
            let message = format!(
                "{} is not a network setting, and cloud-init's schema does not notice",
                quote(entry.name())
            );
            self.report
                .add(
                    &rules::NETWORK,
                    &entry.key.span,
                    message,
                    format!("did you mean `{near}`?"),
                )
                .fix(Fix::respell(&entry.key.span, entry.name(), near));
        }
    }

    fn current_keys<'s>(&self, schema: &'s Schema) -> Vec<&'s str> {
        let is_current = |known: &Schema| {
            known
                .removed_by(self.release)
                .or(known.deprecated_by(self.release))
                .is_none()
        };
        schema
            .properties
            .iter()
            .filter(|(_, known)| is_current(known))
            .map(|(key, _)| key.as_str())
            .collect()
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

    fn choose(&mut self, forms: &'a [Schema], node: &'a Node) {
        let current = forms
            .iter()
            .filter(|form| form.removed_by(self.release).is_none());
        let resolved: Vec<&Schema> = current
            .clone()
            .map(|form| form.resolve(self.file))
            .collect();
        let fitting: Vec<&Schema> = current
            .filter(|form| self.admits(form.resolve(self.file), node))
            .collect();
        let form = match fitting[..] {
            [] => return self.no_form_fits(&resolved, node),
            [_, _, ..] if node.is_map() => self.by_type_key(&resolved, node),
            [first, ..] => Some(first),
        };
        let Some(form) = form else { return };
        self.history(
            form,
            &node.span,
            |walk| match form.values[..] {
                [] => format!("{} as {}", walk.subject(), node.describe()),
                _ => format!("the value {} for {}", quote(&node.label()), walk.subject()),
            },
            None,
        );
        self.value(form, node);
    }

    /// Mappings of several forms are told apart by their `type` key.
    fn by_type_key(&mut self, forms: &[&'a Schema], node: &'a Node) -> Option<&'a Schema> {
        let tags: Vec<&Schema> = forms
            .iter()
            .filter_map(|form| form.properties.get("type"))
            .collect();
        let Some(tag) = node.get("type") else {
            let has_only_own_keys = |form: &Schema| {
                node.entries()
                    .iter()
                    .all(|e| form.properties.contains_key(e.name()))
            };
            let untagged = forms
                .iter()
                .find(|form| !form.required.iter().any(|key| key == "type"));
            let untagged = untagged.filter(|form| {
                self.is_cloud_config || (has_only_own_keys(form) && !node.is_hollow())
            });
            if untagged.is_none() && !node.is_open() {
                let help = format!("add `type` with {}", either(advice::accepted(&tags)));
                self.report.add(
                    &rules::MISSING_KEY,
                    &node.span,
                    format!("{} needs `type`", self.subject()),
                    help,
                );
            }
            return untagged.copied();
        };
        let form = tags
            .iter()
            .position(|known| known.allows_value(tag))
            .map(|index| forms[index]);
        if form.is_none() && !tag.is_unknown() {
            self.path.push("type");
            self.no_form_fits(&tags, tag);
            self.path.pop();
        }
        form
    }

    fn no_form_fits(&mut self, forms: &[&Schema], node: &Node) {
        let accepted = advice::accepted(forms);
        let takes_switch = forms.iter().any(|form| {
            form.types().contains(&Type::Boolean)
                || form.values.iter().any(|value| value.is_boolean())
        });
        if takes_switch && let Some(meant) = advice::as_switch(node) {
            let works = self.is_cloud_config && tolerance::is_working_switch(&self.path, node);
            let (rule, effect) = if works {
                (
                    &rules::TOLERATED,
                    "boot does what was meant; for a clean status, ",
                )
            } else {
                (&rules::WRONG_TYPE, "")
            };
            let message = format!(
                "{} takes a boolean, and this is {}",
                self.subject(),
                node.describe()
            );
            self.report
                .add(
                    rule,
                    &node.span,
                    message,
                    format!("{effect}write `{meant}`, without quotes"),
                )
                .fix(Fix::replace(&node.span, meant.to_string()).safe_if(works, Proof::SameBoot));
            return;
        }
        let names = || {
            forms
                .iter()
                .flat_map(|form| &form.values)
                .filter_map(|value| value.as_str())
        };
        if let Some(text) = node.as_str()
            && names().next().is_some()
        {
            let other = |help: &str| Advice::Other(help.into());
            let advice = match wording::nearest(text, names()) {
                _ if advice::is_partition_number(&self.path, node) => other(advice::FOR_PARTITION),
                _ if self.path == ["ssh_genkeytypes", ITEM] && text == "dsa" => other("remove it"),
                Some(near) => Advice::DidYouMean(near),
                None if accepted.len() > 12 => {
                    other("`userdata schema cloud-config` lists the accepted values")
                }
                None => Advice::Other(format!("use {}", either(&accepted))),
            };
            let message = format!("{} cannot be {}", self.subject(), quote(text));
            let fix = advice.suggestion().map(|near| {
                let is_safe = wording::is_slip(text, near) && self.is_in_harmless_setting();
                Fix::respell(&node.span, text, near).safe_if(is_safe, Proof::WakesNoHarm)
            });
            self.refuse(
                &rules::INVALID_VALUE,
                &node.span,
                node,
                message,
                advice.help(),
            )
            .fix(fix);
            return;
        }
        let wants = |wanted: Type| {
            forms.iter().any(|form| form.types().contains(&wanted))
                || (wanted == Type::String && names().next().is_some())
        };
        let is_free_text = forms
            .iter()
            .any(|form| form.types().contains(&Type::String));
        let is_scalar = !node.is_list() && !node.is_map() && !node.is_null();
        let help = if advice::is_partition_number(&self.path, node) {
            advice::FOR_PARTITION.into()
        }
        // Quotes help only where the text is then one of the names.
        else if is_scalar
            && !is_free_text
            && names().next().is_some()
            && !names().any(|name| name == node.span.text())
            && accepted.len() <= 12
        {
            format!("use {}", either(&accepted))
        } else {
            advice::for_wrong_type(&self.path, node, wants)
        };
        let accepted = if accepted.len() > 12 {
            "a known name".into()
        } else {
            either(accepted)
        };
        let message = format!(
            "{} must be {accepted}, found {}",
            self.subject(),
            node.describe()
        );
        let fix = if is_free_text {
            advice::quoting(&self.path, node, || self.is_in_harmless_setting())
        } else {
            None
        };
        self.refuse(&rules::WRONG_TYPE, &node.span, node, message, help)
            .fix(fix);
    }
}
