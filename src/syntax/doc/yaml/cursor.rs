//! A place in YAML text that knows its line and column.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blanks {
    Spaces,
    SpacesAndTabs,
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub line_start: usize,
}

impl<'a> Cursor<'a> {
    /// NUL stands for the end: the text itself may not contain one.
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.at + ahead)
            .copied()
            .unwrap_or(0)
    }

    pub fn column(&self) -> isize {
        (self.at - self.line_start) as isize
    }

    /// The length of the line break that starts `ahead`, or 0. YAML 1.1 counts U+0085, U+2028 and U+2029.
    pub fn break_len(&self, ahead: usize) -> usize {
        match self.byte(ahead) {
            b'\n' => 1,
            b'\r' => 1 + usize::from(self.byte(ahead + 1) == b'\n'),
            0xc2 if self.byte(ahead + 1) == 0x85 => 2,
            0xe2 if self.byte(ahead + 1) == 0x80 && matches!(self.byte(ahead + 2), 0xa8 | 0xa9) => {
                3
            }
            _ => 0,
        }
    }

    pub fn ends_line(&self, ahead: usize) -> bool {
        self.byte(ahead) == 0 || self.break_len(ahead) > 0
    }

    pub fn ends_word(&self, ahead: usize) -> bool {
        matches!(self.byte(ahead), b' ' | b'\t') || self.ends_line(ahead)
    }

    pub fn at_document_marker(&self) -> bool {
        let first = self.byte(0);
        self.column() == 0
            && matches!(first, b'-' | b'.')
            && [self.byte(1), self.byte(2)] == [first; 2]
            && self.ends_word(3)
    }

    /// Passes a line break and gives what it means inside a scalar.
    pub fn take_break(&mut self) -> Option<&'a str> {
        let meaning = match self.break_len(0) {
            0 => return None,
            3 => &self.text[self.at..self.at + 3],
            _ => "\n",
        };
        self.at += self.break_len(0);
        self.line_start = self.at;
        Some(meaning)
    }

    pub fn take_until(&mut self, stop: impl Fn(&Self) -> bool) -> &'a str {
        let start = self.at;
        while self.at < self.text.len() && !stop(self) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    pub fn take_line(&mut self) -> &'a str {
        self.take_until(|cursor| !matches!(cursor.byte(0), b' '..=b'~') && cursor.break_len(0) > 0)
    }

    pub fn take_blanks(&mut self, blanks: Blanks) -> &'a str {
        let takes_tabs = blanks == Blanks::SpacesAndTabs;
        self.take_until(|cursor| cursor.byte(0) != b' ' && !(takes_tabs && cursor.byte(0) == b'\t'))
    }
}
