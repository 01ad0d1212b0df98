//! Reads a document into the field table's shape, as Go's JSON decoder or its YAML decoder would.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::Spec;
use super::fields::{self, Field, ROOT, Since, Type};
use crate::agent::heat;
use crate::diagnostic::wording::{self, Advice, either_quoted, quote};
use crate::diagnostic::{Fix, Proof, Report, Severity, rules};
use crate::syntax::doc::{Entry, Node, Style, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Json(Spec),
    /// `level` is the minor number of the `fcos` version with the same features.
    Butane {
        spec: Spec,
        level: u8,
        is_fcos: bool,
    },
}

impl Dialect {
    fn has(self, field: &Field) -> bool {
        match (self, field.since) {
            (Self::Json(spec) | Self::Butane { spec, .. }, Since::Spec(since)) => spec.0 >= since,
            (Self::Json(_), _) => false,
            (Self::Butane { level, .. }, Since::Butane(since)) => level >= since,
            (Self::Butane { level, is_fcos, .. }, Since::Fcos(since)) => is_fcos && level >= since,
        }
    }

    fn is_json(self) -> bool {
        matches!(self, Self::Json(_))
    }

    fn spell(self, name: &str) -> Cow<'_, str> {
        if self.is_json() || !name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name.into()
        } else {
            wording::snake_case(name).into()
        }
    }
}

/// A value of the wrong type is reported and becomes a placeholder, so that it causes no further messages.
pub fn config(document: &Node, dialect: Dialect, report: &mut Report) -> Node {
    let decoded =
        Decoder { dialect, report }.value(&Type::Object(ROOT), "the config", document, None);
    decoded
        .filter(Node::is_map)
        .unwrap_or_else(|| Node::map(&document.span, Vec::new()))
}

struct Decoder<'a> {
    dialect: Dialect,
    report: &'a mut Report,
}

impl Decoder<'_> {
    /// `earlier` is what a repeat of the same key left: Go decodes on top of it.
    fn value(
        &mut self,
        kind: &Type,
        key: &str,
        node: &Node,
        earlier: Option<Node>,
    ) -> Option<Node> {
        let is_json = self.dialect.is_json();
        let value = match (kind, &node.value) {
            (_, Value::Unknown) => Some(Value::Unknown),
            (Type::Object(_), Value::Null) => {
                self.report
                    .add(
                        &rules::NULL_MAPPING,
                        &node.span,
                        format!("{} is null, not a mapping", quote(key)),
                        "fill it in, or remove it",
                    )
                    .fix(if is_json {
                        None
                    } else {
                        Fix::remove_setting(&node.span).map(|fix| fix.safe(Proof::SameBoot))
                    });
                return earlier;
            }
            (Type::Name, Value::Null) => return earlier,
            (_, Value::Null) => return None,
            (Type::Object(fields), Value::Map(_)) => {
                return Some(self.object(fields, key, node, earlier));
            }
            (Type::List(item, _), Value::List(items)) => {
                Some(Value::List(self.items(item, key, items, earlier).into()))
            }
            (Type::Text | Type::Name, Value::Str(_))
            | (Type::Int, Value::Int(_))
            | (Type::Bool, Value::Bool(_)) => {
                return Some(node.clone());
            }
            (Type::Text, Value::Bytes(_)) if key == "inline" => return Some(node.clone()),
            (Type::Text | Type::Name, Value::Bytes(_)) => Some(Value::Str(node.label().into())),
            (Type::Int, Value::Str(text)) if !is_json && node.style == Style::Plain => {
                go_integer(text).map(Value::Int)
            }
            (Type::Bool, Value::Str(text)) if !is_json => {
                go_boolean(text, node.style).map(Value::Bool)
            }
            _ => None,
        };
        let value = value.unwrap_or_else(|| {
            self.wrong_type(kind, key, node);
            Value::Unknown
        });
        Some(Node {
            value,
            ..node.clone()
        })
    }

    fn wrong_type(&mut self, kind: &Type, key: &str, node: &Node) {
        let (wanted, help) = match kind {
            Type::Text | Type::Name => ("a string", "write it as text in double quotes"),
            Type::Int => ("an integer", "write a whole number, without quotes"),
            Type::Bool => ("a boolean", "write `true` or `false`, without quotes"),
            Type::Object(_) => (
                "a mapping",
                "give it keys, such as `source` for contents or `name` for an owner",
            ),
            Type::List(..) if self.dialect.is_json() => ("a list", "put the items in `[` and `]`"),
            Type::List(..) => ("a list", "start each item with `- `"),
        };
        let found = if matches!(node.value, Value::BigInt(_)) {
            "one beyond 64 bits"
        } else {
            node.describe()
        };
        self.report.add(
            &rules::WRONG_TYPE,
            &node.span,
            format!("{} must be {wanted}, found {found}", quote(key)),
            help,
        );
    }

    fn items(
        &mut self,
        kind: &Type,
        key: &str,
        items: &[Node],
        earlier: Option<Node>,
    ) -> Vec<Node> {
        let mut decoded = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let below = earlier
                .as_ref()
                .and_then(|list| list.items().get(index))
                .cloned();
            decoded.extend(match (self.value(kind, key, item, below), kind) {
                (None, Type::Object(_)) if self.dialect.is_json() => {
                    Some(Node::map(&item.span, Vec::new()))
                }
                (None, _) if self.dialect.is_json() => Some(Node::string(&item.span, "")),
                (value, _) => value,
            });
        }
        decoded
    }

    fn object(
        &mut self,
        fields: &'static [Field],
        parent: &str,
        node: &Node,
        earlier: Option<Node>,
    ) -> Node {
        let mut decoded: Vec<Entry> = earlier
            .map(|earlier| earlier.entries().to_vec())
            .unwrap_or_default();
        if node.style == Style::Alias {
            let help = "it works, but fails `butane --strict`; write the keys out";
            self.report.add(
                &rules::MAPPING_ALIAS,
                &node.span,
                "Butane warns about an alias that stands for a mapping",
                help,
            );
        }
        for entry in self.with_merge_keys(node).iter() {
            if entry.key.is_unknown() {
                decoded.push(entry.clone());
                continue;
            }
            let Some(field) = self.field(fields, parent, node, entry) else {
                continue;
            };
            let index = decoded.iter().position(|known| known.name() == field.name);
            let earlier = index.map(|index| decoded.remove(index));
            if let Some(earlier) = &earlier {
                let (rule, loss) = if self.dialect.is_json() {
                    (&rules::DUPLICATE_KEY, "overwrites")
                } else {
                    (&rules::YAML, "repeats")
                };
                let message = format!(
                    "{} {loss} an earlier key of the same name",
                    quote(entry.name())
                );
                self.report
                    .add(rule, &entry.key.span, message, "combine the two")
                    .related(&earlier.key.span, "first set here");
            }
            if let Some(value) = self.value(
                &field.kind,
                entry.name(),
                &entry.value,
                earlier.map(|entry| entry.value),
            ) {
                let key = if entry.name() == field.name {
                    entry.key.clone()
                } else {
                    Node::string(&entry.key.span, field.name)
                };
                decoded.push(Entry { key, value });
            }
        }
        Node::map(&node.span, decoded)
    }

    /// The entries, with those that YAML's `<<` brings in.
    fn with_merge_keys<'n>(&mut self, node: &'n Node) -> Cow<'n, [Entry]> {
        if self.dialect.is_json() {
            return node.entries().into();
        }
        let Some(merge) = node.entry("<<") else {
            return node.entries().into();
        };
        let help = "it works, but fails `butane --strict`; write the keys out";
        self.report.add(
            &rules::MERGE_KEY,
            &merge.key.span,
            "Butane warns about `<<` as an unused key",
            help,
        );
        let mut entries: Vec<Entry> = node
            .entries()
            .iter()
            .filter(|entry| entry.name() != "<<")
            .cloned()
            .collect();
        let mut seen: std::collections::HashSet<String> = entries
            .iter()
            .map(|entry| entry.name().to_owned())
            .collect();
        for source in merge.value.items().iter().chain([&merge.value]) {
            entries.extend(
                self.with_merge_keys(source)
                    .iter()
                    .filter(|entry| seen.insert(entry.name().to_owned()))
                    .cloned(),
            );
        }
        entries.into()
    }

    fn field(
        &mut self,
        fields: &'static [Field],
        parent: &str,
        object: &Node,
        entry: &Entry,
    ) -> Option<&'static Field> {
        let (dialect, name) = (self.dialect, entry.name());
        let is_own_version = !dialect.is_json() && parent == "ignition" && name == "version";
        let exact = fields
            .iter()
            .find(|field| dialect.spell(field.name) == name && !is_own_version);
        if let Some(field) = exact.filter(|field| dialect.has(field)) {
            return Some(field);
        }
        let folded = name.to_lowercase().replace('ſ', "s");
        if let Some(field) = fields
            .iter()
            .find(|f| dialect.is_json() && dialect.has(f) && f.name.eq_ignore_ascii_case(&folded))
        {
            let message = format!(
                "{} differs in case from `{}`, so Ignition warns about it",
                quote(name),
                field.name
            );
            let fix =
                Fix::replace(&entry.key.span, format!("\"{}\"", field.name)).safe(Proof::SameBoot);
            self.report
                .add(
                    &rules::KEY_CASE,
                    &entry.key.span,
                    message,
                    format!("write `{}`", field.name),
                )
                .fix(fix);
            return Some(field);
        }
        if name == "filesystem" && dialect.is_json() && heat::is_metadata_file(object) {
            let message = "Heat added this file with spec 2's `filesystem` key";
            self.report.add(
                &rules::HEAT_KEY,
                &entry.key.span,
                message,
                "Ignition ignores the key; nothing needs to change",
            );
            return None;
        }
        let known = fields.iter().filter(|field| dialect.has(field));
        let siblings: Vec<_> = known.map(|field| dialect.spell(field.name)).collect();
        let siblings: Vec<&str> = siblings.iter().map(AsRef::as_ref).collect();
        let (rule, message, advice) = match exact.and_then(|field| self.needed_version(field)) {
            Some(version) => (
                &rules::TOO_NEW,
                format!("{} needs {version}, so it is ignored", quote(name)),
                Advice::Other(format!("use {version} or later")),
            ),
            None => (
                &rules::UNKNOWN_KEY,
                format!("unknown key {} is ignored", quote(name)),
                self.advice(fields, &siblings, name, exact),
            ),
        };
        let fix = advice
            .suggestion()
            .map(|near| Fix::respell(&entry.key.span, name, near));
        self.report
            .add(rule, &entry.key.span, message, advice.help())
            .severity(Severity::Warning)
            .fix(fix);
        None
    }

    fn needed_version(&self, field: &Field) -> Option<String> {
        let level = match (self.dialect, field.since) {
            (Dialect::Json(_), Since::Spec(minor)) => return Some(format!("spec {}", Spec(minor))),
            (Dialect::Json(_), _) | (Dialect::Butane { is_fcos: false, .. }, Since::Fcos(_)) => {
                return None;
            }
            (_, Since::Spec(minor)) => minor + u8::from(minor >= 3),
            (_, Since::Butane(level) | Since::Fcos(level)) => level,
        };
        match self.dialect {
            Dialect::Butane { is_fcos: false, .. } => (level == 5).then(|| "flatcar 1.1.0".into()),
            _ => Some(format!("fcos 1.{level}.0")),
        }
    }

    fn advice<'s>(
        &self,
        fields: &[Field],
        siblings: &[&'s str],
        name: &str,
        elsewhere: Option<&Field>,
    ) -> Advice<'s> {
        static PLACES: LazyLock<Vec<(String, &Field)>> = LazyLock::new(|| {
            let mut places = Vec::new();
            fields::visit_all(ROOT, "", &mut |parent, field| {
                places.push((parent.to_owned(), field))
            });
            places
        });
        let dialect = self.dialect;

        let places: Vec<_> = PLACES
            .iter()
            .filter(|(_, field)| dialect.has(field) && dialect.spell(field.name) == name)
            .collect();
        let folded = name.replace(['-', '_'], "").to_lowercase();
        let help = match wording::nearest(name, siblings.iter().copied())
            .filter(|near| *near != name)
        {
            _ if folded == "instancedisks" => {
                "Ignition never got this key; `userdata generate instance-storage` does its job"
                    .into()
            }
            _ if elsewhere.is_some() && dialect.is_json() => {
                "this is a Butane key; Ignition needs a `source` or plain contents".into()
            }
            _ if elsewhere.is_some() => "this variant of Butane does not have it; remove it".into(),
            _ if let Some(cause) = wording::about_invisible(name) => cause,
            _ if let Some(remedy) = since_spec_2(name, fields) => {
                format!("this key belongs to spec 2; {remedy}")
            }
            Some(near) => return Advice::DidYouMean(near),
            None if name == "permissions" => "did you mean `mode`?".into(),
            None if name == "version" => {
                "remove it; the top-level `version` decides the spec".into()
            }
            None if places.iter().any(|(parent, _)| parent.is_empty()) => {
                format!("`{name}` belongs at the top level")
            }
            None if (1..=3).contains(&places.len()) => {
                format!(
                    "`{name}` belongs under {}",
                    either_quoted(places.iter().map(|(parent, _)| dialect.spell(parent)))
                )
            }
            None => format!("remove it, or use {}", either_quoted(siblings)),
        };
        Advice::Other(help)
    }
}

/// What became of a key of spec 2 that stands among these fields.
fn since_spec_2(name: &str, fields: &[Field]) -> Option<&'static str> {
    let has = |wanted| fields.iter().any(|field| field.name == wanted);
    Some(match name {
        "enable" if has("enabled") => "rename it to `enabled`",
        "append" if has("merge") => "rename it to `merge`",
        "filesystem" if has("overwrite") => "remove it, and give the whole path",
        "networkd" if has("systemd") => "write each unit as a file under `/etc/systemd/network/`",
        "create" | "mount" if has("format") || has("homeDir") => {
            "move the keys below it up one level"
        }
        _ => return None,
    })
}

/// An integer as Go's yaml.v3 reads it into an `int`.
fn go_integer(text: &str) -> Option<i64> {
    let digits = text.replace('_', "");
    let (sign, digits) = digits
        .strip_prefix('-')
        .map_or((1, digits.trim_start_matches('+')), |rest| (-1, rest));
    let exact = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16),
        [b'0', b'o' | b'O', ..] => i64::from_str_radix(&digits[2..], 8),
        [b'0', b'b' | b'B', ..] => i64::from_str_radix(&digits[2..], 2),
        [b'0', ..] => i64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let truncated = || {
        digits
            .parse::<f64>()
            .ok()
            .filter(|number| number.abs() < 9e18)
            .map(|number| number as i64)
    };
    exact.ok().or_else(truncated)?.checked_mul(sign)
}

fn go_boolean(text: &str, style: Style) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" if style == Style::Plain => Some(true),
        "false" | "False" | "FALSE" if style == Style::Plain => Some(false),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}
