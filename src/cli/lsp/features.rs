//! The answers about one open document.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::cursor::{self, Line};
use super::json_cursor::{self, Spot};
use super::positions::{Lines, Position, Range};
use crate::agent::vocabulary::{self, Language, Vocabulary};
use crate::boot;
use crate::diagnostic::Severity;
use crate::ops::diff::lines;
use crate::ops::finding::{Edit, Finding, Fix};
use crate::syntax::range_in;

const PROPERTY: u8 = 10;
const VALUE: u8 = 12;

pub struct Document {
    pub path: PathBuf,
    pub text: String,
    pub findings: Vec<Finding>,
}

fn range_of(finding: &Finding, lines: &Lines) -> Range {
    let place = &finding.place;
    lines.range(
        (place.line, place.column),
        (place.end_line, place.end_column),
    )
}

fn diagnostic(finding: &Finding, lines: &Lines) -> Json {
    let severity = match finding.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    json!({
        "range": range_of(finding, lines),
        "severity": severity,
        "code": finding.rule,
        "source": "userdata",
        "message": finding.sentence(),
    })
}

fn text_edits(fix: &Fix, lines: &Lines) -> Json {
    let text_edit = |edit: &Edit| {
        let range = lines.range((edit.line, edit.column), (edit.end_line, edit.end_column));
        json!({"range": range, "newText": edit.text})
    };
    fix.edits.iter().map(text_edit).collect()
}

fn completion_items(words: &Vocabulary, is_at_key: bool, spell: impl Fn(&str) -> String) -> Json {
    let keys = if is_at_key { &words.keys[..] } else { &[] };
    let keys = keys.iter().map(|(key, meaning)| {
        json!({"label": key, "kind": PROPERTY, "documentation": meaning, "insertText": spell(key)})
    });
    let values = words
        .values
        .iter()
        .map(|value| json!({"label": value, "kind": VALUE}));
    keys.chain(values).collect()
}

fn hover_text(text: &str) -> Json {
    json!({"contents": {"kind": "plaintext", "value": text}})
}

impl Document {
    pub fn diagnostics(&self) -> Json {
        let lines = Lines::of(&self.text);
        self.findings
            .iter()
            .map(|finding| diagnostic(finding, &lines))
            .collect()
    }

    pub fn quick_fixes(&self, uri: &str, wanted: Range) -> Vec<Json> {
        let lines = Lines::of(&self.text);
        let is_wanted = |finding: &&Finding| {
            finding.place.line <= wanted.end.line.saturating_add(1)
                && finding.place.end_line > wanted.start.line
        };
        let action = |finding: &Finding| {
            let fix = finding
                .fix
                .as_ref()
                .filter(|fix| fix.file == finding.place.file)?;
            Some(json!({
                "title": format!("{}: {}", finding.rule, finding.help),
                "kind": "quickfix",
                "isPreferred": fix.safe,
                "diagnostics": [diagnostic(finding, &lines)],
                "edit": {"changes": {uri: text_edits(fix, &lines)}},
            }))
        };
        self.findings
            .iter()
            .filter(is_wanted)
            .filter_map(action)
            .collect()
    }

    /// Only the lines that differ, so that the answer repeats nothing else of the document.
    pub fn replacement(&self, text: &str) -> Json {
        let (old, new) = (lines::split(&self.text), lines::split(text));
        let end = Lines::of(&self.text).whole().end;
        let start_of = |line: usize| {
            if line < old.len() {
                Position { line, character: 0 }
            } else {
                end
            }
        };
        let text_edit = |edit: lines::Edit| {
            let range = Range {
                start: start_of(edit.old.start),
                end: start_of(edit.old.end),
            };
            json!({"range": range, "newText": new[edit.new].concat()})
        };
        lines::edits(&old, &new)
            .into_iter()
            .map(text_edit)
            .collect()
    }

    fn place<'a>(
        &self,
        lines: &Lines<'a>,
        number: usize,
        line: &Line,
    ) -> Option<(Language, Vec<&'a str>)> {
        cursor::place(self.path.file_name()?.to_str()?, &lines.0[..number], line)
    }

    /// `None` unless the document is an Ignition config.
    fn spot_in_json(&self, lines: &Lines, position: Position) -> Option<Spot<'_>> {
        let before = lines.before(position)?;
        let is_ignition = json_cursor::is_ignition(self.path.file_name()?.to_str()?, &self.text);
        is_ignition.then(|| json_cursor::spot(&self.text[..range_in(&self.text, before).end]))?
    }

    pub fn completion(&self, position: Position) -> Option<Json> {
        let lines = Lines::of(&self.text);
        if let Some(spot) = self.spot_in_json(&lines, position) {
            let words = vocabulary::at(Language::Ignition, &spot.path);
            let spell = |key: &str| {
                if spot.string_start.is_some() {
                    key.into()
                } else {
                    format!("\"{key}\": ")
                }
            };
            return Some(completion_items(&words, spot.is_at_key, spell));
        }
        let line = Line::of(lines.before(position)?);
        let (language, mut path) = self.place(&lines, position.line, &line)?;
        path.extend(line.key);
        Some(completion_items(
            &vocabulary::at(language, &path),
            line.key.is_none(),
            |key| format!("{key}: "),
        ))
    }

    pub fn hover(&self, position: Position) -> Option<Json> {
        let lines = Lines::of(&self.text);
        if let Some(spot) = self.spot_in_json(&lines, position) {
            if !spot.is_at_key {
                return None;
            }
            let key = self.text[spot.string_start?..].split('"').next()?;
            return Some(hover_text(
                vocabulary::at(Language::Ignition, &spot.path).meaning_of(key)?,
            ));
        }
        let offset = lines.before(position)?.len();
        let line = Line::of(lines.0[position.line]);
        if !line.has_key_at(offset) {
            return None;
        }
        let key = line.key?;
        let (language, path) = self.place(&lines, position.line, &line)?;
        let meaning = vocabulary::at(language, &path).meaning_of(key)?;
        let stage = match language {
            Language::CloudConfig => boot::stage_of_key(path.first().unwrap_or(&key)),
            _ => None,
        };
        let when = stage
            .map(|stage| format!(" It takes effect in the {} stage.", stage.name()))
            .unwrap_or_default();
        Some(hover_text(&format!("{meaning}{when}")))
    }
}
