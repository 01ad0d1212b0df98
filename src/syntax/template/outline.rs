//! One variant of a template as plain text: directives removed, and a hole for each placeholder.

use std::ops::Range;

use super::arms;
use super::markers::{Marker, Role};
use crate::source::{Quoting, Src, TextBuilder};

/// What the text will be read as, which decides what can stand in for a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// YAML or shell, where a placeholder alone on its line may be any number of lines.
    Lines,
    Json,
}

/// `branch` is the index of the `else` marker to follow.
pub fn outline(source: &Src, markers: &[Marker], branch: Option<usize>, language: Language) -> Src {
    let text = source.text().unwrap_or_default();
    let mut builder = TextBuilder::new(&source.whole(), Quoting::Verbatim);
    let mut json = JsonState::default();
    let mut from = 0;
    let mut is_kept = true;
    for (index, is_next_kept) in arms::kept_after(text, markers, branch)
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

/// The marker's whole line, if nothing else is on it.
fn own_line(text: &[u8], marker: &Range<usize>) -> Option<Range<usize>> {
    let blanks_before = text[..marker.start]
        .iter()
        .rev()
        .take_while(|byte| b" \t".contains(byte))
        .count();
    let blanks_after = text[marker.end..]
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    let start = marker.start - blanks_before;
    let end = marker.end + blanks_after;
    let is_alone =
        (start == 0 || text[start - 1] == b'\n') && matches!(text.get(end), None | Some(b'\n'));
    is_alone.then(|| start..text.len().min(end + 1))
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
