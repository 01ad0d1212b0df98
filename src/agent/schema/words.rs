//! What the schemas allow at a place, for an editor.

use super::catalogue;
use super::model::{Others, Release, Schema, Type};
use super::reader::Reader;

/// Each key with its description, and the values where there are few.
pub type Words = (Vec<(&'static str, &'static str)>, Vec<String>);

pub fn in_cloud_config(path: &[&str]) -> Words {
    match path.first() {
        Some(key) => words(&[catalogue::module_of(key)], path),
        None => {
            let current = catalogue::top_level_keys().filter_map(|key| {
                let file = catalogue::module_of(key);
                describe(key, file.properties.get(key)?, file)
            });
            (current.collect(), Vec::new())
        }
    }
}

pub fn in_network_config(path: &[&str]) -> Words {
    words(&[catalogue::network(true), catalogue::network(false)], path)
}

pub fn of_reader(reader: &'static Reader, definition: &str, path: &[&str]) -> Words {
    words(&[reader.definition(definition)], path)
}

fn describe(
    key: &'static str,
    schema: &'static Schema,
    file: &'static Schema,
) -> Option<(&'static str, &'static str)> {
    let is_old = schema
        .removed_by(Release::NEWEST)
        .or(schema.deprecated_by(Release::NEWEST))
        .is_some();
    let own = Some(schema.description.as_str()).filter(|text| !text.is_empty());
    (!is_old).then(|| (key, own.unwrap_or(&schema.resolve(file).description)))
}

fn words(files: &[&'static Schema], path: &[&str]) -> Words {
    let (mut keys, mut values) = Words::default();
    for file in files {
        let mut found = Vec::new();
        reach(file, file, path, &mut found);
        for schema in found {
            keys.extend(
                schema
                    .properties
                    .iter()
                    .filter_map(|(key, known)| describe(key, known, file)),
            );
            values.extend(
                schema
                    .values
                    .iter()
                    .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into)),
            );
            if schema.types().contains(&Type::Boolean) {
                values.extend(["true".into(), "false".into()]);
            }
        }
    }
    keys.sort_by_key(|(key, _)| *key);
    keys.dedup_by_key(|(key, _)| *key);
    values.sort();
    values.dedup();
    (keys, values)
}

/// Collects every form that the value at `path`, or an item of it, may have.
fn reach(
    schema: &'static Schema,
    file: &'static Schema,
    path: &[&str],
    found: &mut Vec<&'static Schema>,
) {
    if schema.deprecated_by(Release::NEWEST).is_some() {
        return;
    }
    let schema = schema.resolve(file);
    for inner in schema.forms().iter().chain(schema.items.as_deref()) {
        reach(inner, file, path, found);
    }
    let Some((key, rest)) = path.split_first() else {
        return found.push(schema);
    };
    match (schema.properties.get(*key), &schema.additional_properties) {
        (Some(inner), _) => reach(inner, file, rest, found),
        (None, Some(Others::Checked(inner))) => reach(inner, file, rest, found),
        _ => {}
    }
}
