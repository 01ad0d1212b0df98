//! The protocol counts lines from 0, and columns in UTF-16 units. Findings count both from 1, in characters.

use lsp_types::{Position, Range};

pub struct Lines<'a>(pub Vec<&'a str>);

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(
            text.split('\n')
                .map(|line| line.trim_end_matches('\r'))
                .collect(),
        )
    }

    fn position(&self, (line, column): (usize, usize)) -> Position {
        let text = self.0.get(line - 1).unwrap_or(&"");
        let character = if text.is_ascii() {
            (column - 1).min(text.len())
        } else {
            text.chars().take(column - 1).map(char::len_utf16).sum()
        };
        Position::new(line as u32 - 1, character as u32)
    }

    pub fn range(&self, start: (usize, usize), end: (usize, usize)) -> Range {
        Range {
            start: self.position(start),
            end: self.position(end),
        }
    }

    pub fn whole(&self) -> Range {
        self.range((1, 1), (self.0.len(), usize::MAX))
    }

    /// The text of a line up to a position.
    pub fn before(&self, position: Position) -> Option<&'a str> {
        let line = self.0.get(position.line as usize)?;
        let mut units = 0;
        let end = line.find(|character: char| {
            units += character.len_utf16();
            units > position.character as usize
        });
        Some(&line[..end.unwrap_or(line.len())])
    }
}
