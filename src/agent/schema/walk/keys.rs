//! Keys that the schema does not have.

use super::{Format, Walk};
use crate::agent::cloud_config::harmless;
use crate::agent::schema::model::Schema;
use crate::agent::schema::{advice, catalogue, tolerance};
use crate::diagnostic::wording::{self, Advice, quote};
use crate::diagnostic::{Fix, Proof, rules};
use crate::syntax::doc::{Entry, Node, yaml};

impl Walk<'_> {
    /// A setting of an interface that stands beside the interfaces.
    pub(super) fn is_one_level_too_high(&self, device: &Schema, entry: &Entry) -> bool {
        matches!(self.format, Format::NetworkConfig)
            && self.path.len() == 2
            && device
                .resolve(self.file)
                .properties
                .contains_key(entry.name())
    }

    pub(super) fn unknown_key(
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
        let is_top = self.is_cloud_config() && self.path.len() == 1;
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
            None => advice::for_unknown_key(&self.path, &siblings, self.is_cloud_config()),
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
    pub(super) fn unchecked_key(&mut self, parent: &Schema, entry: &Entry) {
        if let Format::Other(reader) = self.format
            && !parent.properties.is_empty()
        {
            let keys = self.current_keys(parent);
            let message = format!(
                "unknown key {}, so {}",
                quote(&entry.key.label()),
                reader.on_unknown
            );
            let help = advice::for_unknown_key(&self.path, &keys, false).help();
            let fix = advice::meant_key(entry.name(), &keys)
                .map(|near| Fix::respell(&entry.key.span, entry.name(), near));
            self.report
                .add(reader.unknown, &entry.key.span, message, help)
                .fix(fix);
        }
        let is_device = matches!(self.format, Format::NetworkConfig)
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
}
