//! The answers about one open document.

use std::path::PathBuf;

use lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, Diagnostic, DiagnosticSeverity,
    Documentation, Hover, HoverContents, MarkupContent, MarkupKind, NumberOrString, Position,
    Range, TextEdit, Uri, WorkspaceEdit,
};

use super::cursor::{self, Line};
use super::json_cursor::{self, Spot};
use super::positions::Lines;
use crate::agent::vocabulary::{self, Language, Vocabulary};
use crate::boot;
use crate::diagnostic::Severity;
use crate::ops::diff::lines;
use crate::ops::finding::{Edit, Finding, Fix};
use crate::syntax::range_in;

pub struct Document {
    pub uri: Uri,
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

fn diagnostic(finding: &Finding, lines: &Lines) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    Diagnostic {
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.rule.into())),
        source: Some("userdata".into()),
        ..Diagnostic::new_simple(range_of(finding, lines), finding.sentence())
    }
}

fn text_edits(fix: &Fix, lines: &Lines) -> Vec<TextEdit> {
    let text_edit = |edit: &Edit| {
        let range = lines.range((edit.line, edit.column), (edit.end_line, edit.end_column));
        TextEdit::new(range, edit.text.clone())
    };
    fix.edits.iter().map(text_edit).collect()
}

fn completion_items(
    words: &Vocabulary,
    is_at_key: bool,
    spell: impl Fn(&str) -> String,
) -> Vec<CompletionItem> {
    let item = |label: &String, kind| CompletionItem {
        label: label.clone(),
        kind: Some(kind),
        ..CompletionItem::default()
    };
    let keys = if is_at_key { &words.keys[..] } else { &[] };
    let keys = keys.iter().map(|(key, meaning)| CompletionItem {
        documentation: meaning.map(|text| Documentation::String(text.into())),
        insert_text: Some(spell(key)),
        ..item(key, CompletionItemKind::PROPERTY)
    });
    let values = words
        .values
        .iter()
        .map(|value| item(value, CompletionItemKind::VALUE));
    keys.chain(values).collect()
}

fn hover_text(text: &str) -> Hover {
    let contents = HoverContents::Markup(MarkupContent {
        kind: MarkupKind::PlainText,
        value: text.into(),
    });
    Hover {
        contents,
        range: None,
    }
}

impl Document {
    pub fn action(&self, title: String, kind: CodeActionKind, edits: Vec<TextEdit>) -> CodeAction {
        CodeAction {
            title,
            kind: Some(kind),
            edit: Some(WorkspaceEdit::new([(self.uri.clone(), edits)].into())),
            ..CodeAction::default()
        }
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let lines = Lines::of(&self.text);
        self.findings
            .iter()
            .map(|finding| diagnostic(finding, &lines))
            .collect()
    }

    pub fn quick_fixes(&self, wanted: Range) -> Vec<CodeAction> {
        let lines = Lines::of(&self.text);
        let is_wanted = |finding: &&Finding| {
            finding.place.line <= wanted.end.line as usize + 1
                && finding.place.end_line > wanted.start.line as usize
        };
        let action = |finding: &Finding| {
            let fix = finding
                .fix
                .as_ref()
                .filter(|fix| fix.file == finding.place.file)?;
            let title = format!("{}: {}", finding.rule, finding.help);
            Some(CodeAction {
                is_preferred: Some(fix.safe),
                diagnostics: Some(vec![diagnostic(finding, &lines)]),
                ..self.action(title, CodeActionKind::QUICKFIX, text_edits(fix, &lines))
            })
        };
        self.findings
            .iter()
            .filter(is_wanted)
            .filter_map(action)
            .collect()
    }

    /// Only the lines that differ, so that the answer repeats nothing else of the document.
    pub fn replacement(&self, text: &str) -> Vec<TextEdit> {
        let (old, new) = (lines::split(&self.text), lines::split(text));
        let end = Lines::of(&self.text).whole().end;
        let start_of = |line: usize| {
            if line < old.len() {
                Position::new(line as u32, 0)
            } else {
                end
            }
        };
        let text_edit = |edit: lines::Edit| {
            let range = Range {
                start: start_of(edit.old.start),
                end: start_of(edit.old.end),
            };
            TextEdit::new(range, new[edit.new].concat())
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

    pub fn completion(&self, position: Position) -> Option<Vec<CompletionItem>> {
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
        let (language, mut path) = self.place(&lines, position.line as usize, &line)?;
        path.extend(line.key);
        Some(completion_items(
            &vocabulary::at(language, &path),
            line.key.is_none(),
            |key| format!("{key}: "),
        ))
    }

    pub fn hover(&self, position: Position) -> Option<Hover> {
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
        let line = Line::of(lines.0[position.line as usize]);
        if !line.has_key_at(offset) {
            return None;
        }
        let key = line.key?;
        let (language, path) = self.place(&lines, position.line as usize, &line)?;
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
