//! The keys and values that may stand at a place in a document, for an editor.

use super::autoinstall;
use super::ignition::fields::{self, Field, Since, Type};
use super::schema::words::{self, Words};
use crate::diagnostic::wording;

const IGNITION_MEANINGS: &str = include_str!("ignition/meanings.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    CloudConfig,
    NetworkConfig,
    Autoinstall,
    Butane,
    Ignition,
}

#[derive(Default)]
pub struct Vocabulary {
    /// Each key, with what it means where that is written down.
    pub keys: Vec<(String, Option<&'static str>)>,
    pub values: Vec<String>,
}

impl From<Words> for Vocabulary {
    fn from((keys, values): Words) -> Self {
        let keys = keys
            .into_iter()
            .map(|(key, meaning)| (key.into(), Some(meaning).filter(|text| !text.is_empty())));
        Self {
            keys: keys.collect(),
            values,
        }
    }
}

impl Vocabulary {
    pub fn meaning_of(&self, key: &str) -> Option<&'static str> {
        self.keys.iter().find(|(name, _)| name == key)?.1
    }

    fn of_switch() -> Self {
        Self {
            keys: Vec::new(),
            values: vec!["true".into(), "false".into()],
        }
    }
}

/// `path` has the keys that lead to the place, and no step for the items of a list.
pub fn at(language: Language, path: &[&str]) -> Vocabulary {
    match (language, path) {
        (Language::CloudConfig | Language::Autoinstall, [autoinstall::KEY, rest @ ..]) => {
            at(Language::Autoinstall, rest)
        }
        (Language::Autoinstall, ["user-data", rest @ ..]) => at(Language::CloudConfig, rest),
        (Language::Autoinstall | Language::NetworkConfig, ["network", rest @ ..]) => {
            at(Language::NetworkConfig, rest)
        }
        (Language::Autoinstall, _) => {
            words::of_reader(&autoinstall::INSTALLER, "root", path).into()
        }
        (Language::CloudConfig, _) => words::in_cloud_config(path).into(),
        (Language::NetworkConfig, _) => words::in_network_config(path).into(),
        (Language::Butane | Language::Ignition, _) => {
            of_type(&Type::Object(fields::ROOT), "", path, language)
        }
    }
}

/// The table has a line for each key, with the key's name and then its meaning.
fn meaning(parent: &str, key: &str) -> Option<&'static str> {
    let find = |name: &str| {
        IGNITION_MEANINGS
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))
    };
    find(&format!("{parent}.{key}")).or_else(|| find(key))
}

fn of_type(kind: &Type, parent: &str, path: &[&str], language: Language) -> Vocabulary {
    let name = |field: &Field| match language {
        Language::Butane => wording::snake_case(field.name),
        _ => field.name.into(),
    };
    let is_known =
        |field: &&Field| language == Language::Butane || matches!(field.since, Since::Spec(_));
    let describe = |field: &Field| {
        meaning(
            &wording::snake_case(parent),
            &wording::snake_case(field.name),
        )
    };
    match (kind, path) {
        (Type::List(item, _), _) => of_type(item, parent, path, language),
        (Type::Bool, []) => Vocabulary::of_switch(),
        (Type::Object(fields), []) => Vocabulary {
            keys: fields
                .iter()
                .filter(is_known)
                .map(|field| (name(field), describe(field)))
                .collect(),
            values: Vec::new(),
        },
        (Type::Object(fields), [key, rest @ ..]) => {
            let field = fields.iter().find(|field| name(field) == *key);
            field
                .map(|field| of_type(&field.kind, key, rest, language))
                .unwrap_or_default()
        }
        _ => Vocabulary::default(),
    }
}
