//! One variant of a template as plain text: directives removed, and a hole for each placeholder.

use super::markers::{Marker, Role, own_line};
use super::{Choices, arms};
use crate::source::{Quoting, Src, TextBuilder};

/// What the text will be read as, which decides what can stand in for a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// YAML or shell, where a placeholder alone on its line may be any number of lines.
    Lines,
    Json,
}

pub fn outline(source: &Src, markers: &[Marker], choices: &mut Choices, language: Language) -> Src {
    let text = source.text().unwrap_or_default();
    let mut builder = TextBuilder::new(&source.whole(), Quoting::Verbatim);
    let mut json = JsonState::default();
    let mut from = 0;
    let mut is_kept = true;
    for (index, is_next_kept) in arms::kept_after(text, markers, choices)
        .into_iter()
        .enumerate()
    {
        let marker = &markers[index];
        let line = match language {
            Language::Lines => own_line(source.bytes(), &marker.range),
            Language::Json => None,
        };
        let removed = line.clone().unwrap_or(marker.range.clone());
        if is_kept {
            let piece = source.span(from..removed.start);
            json.pass(piece.bytes());
            builder.copy(&piece);
        }
        if is_kept && marker.role == Role::Value {
            let span = source.span(marker.range.clone());
            match (line, language) {
                // A marker that trims white space does not keep its indentation.
                (Some(_), _) if matches!(span.bytes().get(2), Some(b'-' | b'~')) => {
                    builder.missing_lines(&span, 0)
                }
                (Some(line), _) => builder.missing_lines(&span, span.start() - line.start),
                (None, Language::Json) if !json.is_in_string => builder.hole("10", &span),
                // Distinct words keep placeholder keys apart.
                (None, _) => builder.hole(&format!("p{index}_"), &span),
            }
        }
        from = removed.end;
        is_kept = is_next_kept;
    }
    builder.copy(&source.span(from..source.len()));
    builder.finish()
}

#[derive(Default)]
struct JsonState {
    is_in_string: bool,
    is_escaped: bool,
}

impl JsonState {
    fn pass(&mut self, text: &[u8]) {
        for &byte in text {
            self.is_in_string ^= byte == b'"' && !self.is_escaped;
            self.is_escaped = byte == b'\\' && !self.is_escaped;
        }
    }
}
