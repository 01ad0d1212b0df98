//! Our schema walk against the `jsonschema` crate, on what `userdata schema` prints.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

/// A value that mostly follows `schema`, and now and then does not.
fn instance(schema: &Value, root: &Value, random: &mut Rng) -> Value {
    let pick = |choices: &[Value], random: &mut Rng| choices[random.usize(..choices.len())].clone();
    if random.u8(..25) == 0 {
        return pick(
            &[
                json!(null),
                json!(-7),
                json!(1.5),
                json!("text"),
                json!(true),
                json!([]),
                json!({}),
                json!({"zzz": 1}),
            ],
            random,
        );
    }
    if let Some(reference) = schema["$ref"].as_str() {
        return instance(root.pointer(&reference[1..]).unwrap(), root, random);
    }
    if let Some(values) = schema["enum"].as_array() {
        return pick(values, random);
    }
    let kind = match (&schema["type"], schema["anyOf"].as_array()) {
        (Value::Null, Some(forms)) => return instance(&pick(forms, random), root, random),
        (Value::Array(kinds), _) => pick(kinds, random),
        (kind, _) => kind.clone(),
    };
    match kind.as_str() {
        Some("object") => {
            let properties = schema["properties"]
                .as_object()
                .cloned()
                .unwrap_or_default();
            let is_required = |key: &str| {
                schema["required"]
                    .as_array()
                    .is_some_and(|keys| keys.contains(&json!(key)))
            };
            let mut members = serde_json::Map::new();
            for (key, property) in &properties {
                if random.usize(..properties.len()) < 2 || is_required(key) {
                    members.insert(key.clone(), instance(property, root, random));
                }
            }
            if schema["additionalProperties"].is_object() {
                members.insert(
                    "rsa_public".into(),
                    instance(&schema["additionalProperties"], root, random),
                );
            }
            members.into()
        }
        Some("array") => (0..random.usize(1..3))
            .map(|_| instance(&schema["items"], root, random))
            .collect(),
        Some("integer" | "number") => json!(random.u16(..300)),
        Some("boolean") => json!(random.bool()),
        Some("null") => Value::Null,
        _ => pick(
            &[json!("a:b"), json!("2G"), json!("2031-01-02"), json!("+5")],
            random,
        ),
    }
}

#[test]
fn the_verdicts_agree() {
    for (name, header) in [("cloud-config", "#cloud-config\n"), ("network-config", "")] {
        let folder = Folder::new();
        let schema = folder.run(&format!("schema {name}")).ok().json();
        let oracle = jsonschema::options()
            .should_validate_formats(true)
            .build(&schema)
            .unwrap();
        let random = &mut Rng::with_seed(3);
        let documents: Vec<Value> = (0..1500)
            .map(|_| instance(&schema, &schema, random))
            .collect();
        let names: Vec<String> = (0..documents.len())
            .map(|number| number.to_string())
            .collect();
        names
            .iter()
            .zip(&documents)
            .for_each(|(name, document)| folder.write(name, format!("{header}{document}")));
        let findings = folder.findings(&format!(
            "--type {name} --allow autoinstall,boot,merge,secret,storage,schema/deprecated {}",
            names.join(" ")
        ));
        let refused: std::collections::HashSet<_> = findings
            .iter()
            .map(|found| found["file"].as_str().unwrap())
            .collect();
        assert!(
            (150..1350).contains(&refused.len()),
            "both verdicts must be common: {}",
            refused.len()
        );
        for (name, document) in names.iter().zip(&documents) {
            assert_eq!(
                !refused.contains(name.as_str()),
                oracle.is_valid(document),
                "{document}"
            );
        }
    }
}

#[test]
fn every_key_has_a_description() {
    fn check(schema: &Value) {
        for (key, property) in schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "network")
        {
            assert!(
                property["description"]
                    .as_str()
                    .is_some_and(|text| text.ends_with('.')),
                "{key}"
            );
        }
        schema
            .as_array()
            .into_iter()
            .flatten()
            .chain(
                schema
                    .as_object()
                    .into_iter()
                    .flat_map(|members| members.values()),
            )
            .for_each(check);
    }
    ["cloud-config", "network-config"]
        .iter()
        .for_each(|name| check(&Folder::new().run(&format!("schema {name}")).json()));
}
