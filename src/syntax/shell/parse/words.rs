//! Words: their quotes, escapes and patterns.

use super::{Parsed, Parser, ends_word, name_length};
use crate::syntax::shell::tree::{Word, WordPart};

/// What is around the text that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    None,
    Double,
    HereDocumentLine,
}

impl Parser<'_> {
    pub(super) fn is_at_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.is_at_process_substitution()
    }

    fn is_at_process_substitution(&self) -> bool {
        self.is_bash() && matches!(self.rest(), [b'<' | b'>', b'(', ..])
    }

    pub(super) fn required_word(&mut self, what: &str) -> Parsed<Word> {
        if self.is_at_word() {
            self.word()
        } else {
            self.unexpected(what)
        }
    }

    pub(super) fn word(&mut self) -> Parsed<Word> {
        let start = self.at;
        let mut parts = Vec::new();
        self.word_parts(&mut parts)?;
        Ok(self.word_since(start, parts))
    }

    pub(super) fn word_since(&self, start: usize, mut parts: Vec<WordPart>) -> Word {
        parts.shrink_to_fit();
        Word {
            span: self.span(start..self.token_end),
            parts,
        }
    }

    fn word_parts(&mut self, parts: &mut Vec<WordPart>) -> Parsed<()> {
        loop {
            let is_behind_pattern_sign = match parts.last() {
                Some(WordPart::Bare(span)) => span
                    .bytes()
                    .last()
                    .is_some_and(|byte| b"?*+@!".contains(byte)),
                _ => false,
            };
            match self.peek() {
                Some(b'<' | b'>') if self.is_at_process_substitution() => {
                    parts.push(self.substitution()?)
                }
                Some(b'(') if self.is_bash() && is_behind_pattern_sign => {
                    self.bracketed(b'(', b')', parts)?
                }
                Some(byte) if !ends_word(byte) => self.piece(ends_word, parts)?,
                _ => return Ok(()),
            }
        }
    }

    /// One quoted string, escape or expansion, or a run of bare text that ends before a byte for which `ends` holds.
    pub(super) fn piece(
        &mut self,
        ends: impl Fn(u8) -> bool,
        parts: &mut Vec<WordPart>,
    ) -> Parsed<()> {
        match self.rest() {
            [b'\\', b'\n', ..] => {
                self.at += 2;
                Ok(())
            }
            [b'\\', _, ..] => {
                self.at += 1;
                self.take_quoted(1, parts)
            }
            [b'\'', ..] => self.single_quoted(parts),
            [b'"', ..] => self.double_quoted(parts),
            [b'$' | b'`', ..] => self.expansion(Quotes::None, parts),
            rest => {
                let is_plain = |&&byte: &&u8| !ends(byte) && !b"\\'\"$`".contains(&byte);
                self.take_bare(1 + rest.iter().skip(1).take_while(is_plain).count(), parts)
            }
        }
    }

    pub(super) fn take_bare(&mut self, length: usize, parts: &mut Vec<WordPart>) -> Parsed<()> {
        parts.push(WordPart::Bare(self.span(self.at..self.at + length)));
        self.advance(length);
        self.count_word()
    }

    pub(super) fn take_quoted(&mut self, length: usize, parts: &mut Vec<WordPart>) -> Parsed<()> {
        let end = self.at + length;
        match parts.last_mut() {
            Some(WordPart::Quoted(last)) if last.end() == self.at => {
                *last = self.span(last.start()..end)
            }
            _ => {
                parts.push(WordPart::Quoted(self.span(self.at..end)));
                self.count_word()?;
            }
        }
        self.advance(length);
        Ok(())
    }

    fn single_quoted(&mut self, parts: &mut Vec<WordPart>) -> Parsed<()> {
        let Some(length) = memchr::memchr(b'\'', &self.rest()[1..]) else {
            return self.open_quote(self.at, "quote");
        };
        self.advance(1);
        self.take_quoted(length, parts)?;
        self.advance(1);
        Ok(())
    }

    pub(super) fn double_quoted(&mut self, parts: &mut Vec<WordPart>) -> Parsed<()> {
        let start = self.at;
        self.advance(1);
        // An empty string is still a part.
        self.take_quoted(0, parts)?;
        self.expanded_text(Quotes::Double, parts)?;
        if self.peek().is_none() {
            return self.open_quote(start, "double quote");
        }
        self.advance(1);
        Ok(())
    }

    /// Text in which only expansions and some escapes count: up to a closing quote, or through the end of a line.
    pub(super) fn expanded_text(
        &mut self,
        quotes: Quotes,
        parts: &mut Vec<WordPart>,
    ) -> Parsed<()> {
        let last = if quotes == Quotes::Double {
            b'"'
        } else {
            b'\n'
        };
        loop {
            match self.rest() {
                [] => return Ok(()),
                [b'"', ..] if quotes == Quotes::Double => return Ok(()),
                [b'\n', ..] if quotes == Quotes::HereDocumentLine => {
                    return self.take_quoted(1, parts);
                }
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', escaped, ..] if b"$`\\".contains(escaped) || *escaped == last => {
                    self.at += 1;
                    self.take_quoted(1, parts)?;
                }
                [b'$' | b'`', ..] => self.expansion(quotes, parts)?,
                [_, rest @ ..] => {
                    let is_plain = |&&byte: &&u8| byte != last && !b"\\$`".contains(&byte);
                    self.take_quoted(1 + rest.iter().take_while(is_plain).count(), parts)?;
                }
            }
        }
    }

    /// From an opening bracket through the one that closes it. Blanks and operators between them are text.
    pub(super) fn bracketed(
        &mut self,
        open: u8,
        close: u8,
        parts: &mut Vec<WordPart>,
    ) -> Parsed<()> {
        let opening = self.at..self.at + 1;
        let mut depth = 0;
        loop {
            let Some(byte) = self.peek() else {
                return self.never_closed(opening, &char::from(close).to_string());
            };
            if byte != open && byte != close {
                self.piece(|byte| byte == open || byte == close, parts)?;
                continue;
            }
            self.take_bare(1, parts)?;
            depth += if byte == open { 1 } else { -1 };
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// What follows `=~`, where brackets and bars belong to the expression.
    pub(super) fn regular_expression(&mut self) -> Parsed<Word> {
        let start = self.at;
        let mut parts = Vec::new();
        loop {
            match self.peek() {
                Some(b'(') => self.bracketed(b'(', b')', &mut parts)?,
                Some(byte) if byte == b'|' || !ends_word(byte) => {
                    self.piece(ends_word, &mut parts)?
                }
                _ if parts.is_empty() => return self.unexpected("a regular expression"),
                _ => return Ok(self.word_since(start, parts)),
            }
        }
    }

    /// `name=value`, and in bash also `name+=value`, `name[key]=value` and `name=(values)`.
    pub(super) fn assignment(&mut self) -> Parsed<Option<Word>> {
        let start = self.at;
        let Some(target) = self.assignment_target() else {
            return Ok(None);
        };
        let mut parts = Vec::new();
        self.take_bare(target, &mut parts)?;
        if self.is_bash() && self.peek() == Some(b'(') {
            self.array(&mut parts)?;
        }
        self.word_parts(&mut parts)?;
        Ok(Some(self.word_since(start, parts)))
    }

    /// The length up to and with the `=`, if an assignment comes next.
    fn assignment_target(&self) -> Option<usize> {
        /// A key is looked for no further than this, which keeps a long line of brackets cheap.
        const LONGEST_KEY: usize = 256;
        let rest = self.rest();
        let mut length = name_length(rest);
        if length == 0 {
            return None;
        }
        if self.is_bash() && rest.get(length) == Some(&b'[') {
            let mut depth = 0;
            length += 1 + rest[length..]
                .iter()
                .take(LONGEST_KEY)
                .take_while(|&&byte| byte != b'\n')
                .position(|&byte| {
                    depth += i32::from(byte == b'[') - i32::from(byte == b']');
                    depth == 0
                })?;
        }
        match &rest[length..] {
            [b'=', ..] => Some(length + 1),
            [b'+', b'=', ..] if self.is_bash() => Some(length + 2),
            _ => None,
        }
    }

    fn array(&mut self, parts: &mut Vec<WordPart>) -> Parsed<()> {
        let opening = self.at..self.at + 1;
        self.take_bare(1, parts)?;
        self.skip_lines()?;
        while self.is_at_word() {
            if self.peek() == Some(b'[') {
                self.bracketed(b'[', b']', parts)?;
            }
            self.word_parts(parts)?;
            self.skip_lines()?;
        }
        self.expect(")", opening)
    }
}
