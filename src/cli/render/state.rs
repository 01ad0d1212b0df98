//! The machine after its boot, as a list.

use serde_json::Value;

use super::{BOLD, DIM, YELLOW, paint, shown};
use crate::diagnostic::wording::count;

const MOST_ENTRIES: usize = 2000;
/// A longer name does not widen the column for the others.
const WIDEST_NAME: usize = 48;

/// `state` is the JSON of the report.
pub fn human(state: &Value) -> String {
    let nouns = state
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(noun, entries)| {
            Some((noun, entries.as_object().filter(|all| !all.is_empty())?))
        });
    let mut sections = Vec::new();
    for (noun, entries) in nouns {
        let width = entries
            .keys()
            .map(|name| name.chars().count())
            .filter(|&width| width <= WIDEST_NAME)
            .max()
            .unwrap_or(0);
        let mut text = format!("{}\n", paint(BOLD, noun));
        for (name, entry) in entries.iter().take(MOST_ENTRIES) {
            let place = shown(&format!(
                "{}:{}",
                entry["file"].as_str().unwrap_or_default(),
                entry["line"]
            ));
            let doubt = if entry["certain"] == true {
                String::new()
            } else {
                paint(YELLOW, ", not certain")
            };
            text += &format!(
                "  {:width$}  {}{doubt}  {}\n",
                shown(name),
                shown(&in_words(entry)),
                paint(DIM, &place)
            );
        }
        if entries.len() > MOST_ENTRIES {
            text += &format!(
                "  … and {} more; `--format json` lists all\n",
                count(entries.len() - MOST_ENTRIES, noun)
            );
        }
        sections.push(text);
    }
    if sections.is_empty() {
        "The payload changes no file, account, package, unit or mount in a way that is known.\n"
            .into()
    } else {
        sections.join("\n")
    }
}

fn in_words(entry: &Value) -> String {
    let phrase = |(name, value): (&String, &Value)| match (name.as_str(), value) {
        ("certain" | "file" | "line", _) => None,
        ("exists", Value::Bool(true)) => (entry.as_object()?.len() == 4).then(|| "there".into()),
        ("exists", _) => Some("removed".into()),
        (_, Value::Bool(is_so)) => Some(format!("{}{name}", if *is_so { "" } else { "not " })),
        ("filetype" | "filesystem", Value::String(kind)) => Some(kind.clone()),
        (_, Value::String(text)) => Some(format!("{name} {text}")),
        (_, Value::Array(names)) => Some(format!(
            "{name} {}",
            Vec::from_iter(names.iter().filter_map(Value::as_str)).join(" ")
        )),
        _ => Some(format!("{name} {value}")),
    };
    Vec::from_iter(entry.as_object().into_iter().flatten().filter_map(phrase)).join(", ")
}
