//! Which of its forms a value has, and what to say where it has none.

use super::{Format, Walk};
use crate::agent::schema::model::{ITEM, Schema, Type};
use crate::agent::schema::{advice, tolerance};
use crate::diagnostic::wording::{self, Advice, either, quote};
use crate::diagnostic::{Fix, Proof, rules};
use crate::syntax::doc::{Node, Value};

impl<'a> Walk<'a> {
    pub(super) fn choose(&mut self, forms: &'a [Schema], node: &'a Node) {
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
            .map(Box::as_ref)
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
                self.is_cloud_config() || (has_only_own_keys(form) && !node.is_hollow())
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

    pub(super) fn no_form_fits(&mut self, forms: &[&Schema], node: &Node) {
        if matches!(self.format, Format::Other(reader) if reader.takes_as_any_type(node)) {
            return;
        }
        let accepted = advice::accepted(forms);
        let takes_switch = forms.iter().any(|form| {
            form.types().contains(&Type::Boolean)
                || form.values.iter().any(|value| value.is_boolean())
        });
        if takes_switch && let Some(meant) = advice::as_switch(node) {
            let works = self.is_cloud_config() && tolerance::is_working_switch(&self.path, node);
            let message = format!(
                "{} takes a boolean, and this is {}",
                self.subject(),
                node.describe()
            );
            let help = format!("write `{meant}`, without quotes");
            let found = if works {
                let help = format!("boot does what was meant; for a clean status, {help}");
                self.report
                    .add(&rules::TOLERATED, &node.span, message, help)
            } else if matches!(self.format, Format::Other(_)) {
                self.refuse(&rules::WRONG_TYPE, &node.span, node, message, help)
            } else {
                self.report
                    .add(&rules::WRONG_TYPE, &node.span, message, help)
            };
            found.fix(Fix::replace(&node.span, meant.to_string()).safe_if(works, Proof::SameBoot));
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
        let fix = if is_free_text && matches!(self.format, Format::Other(_)) {
            // YAML, JSON and TOML all take these quotes.
            let is_bare = matches!(node.value, Value::Int(_) | Value::Float(_) | Value::Bool(_));
            is_bare.then(|| Fix::replace(&node.span, format!("\"{}\"", node.span.text())))
        } else if is_free_text {
            advice::quoting(&self.path, node, || self.is_in_harmless_setting())
        } else {
            None
        };
        self.refuse(&rules::WRONG_TYPE, &node.span, node, message, help)
            .fix(fix);
    }
}
