//! What starts with `$` or a backquote.

use super::words::Quotes;
use super::{Parsed, Parser, name_length};
use crate::source::limits::Limit;
use crate::source::{Quoting, Src, TextBuilder};
use crate::syntax::shell::Cause;
use crate::syntax::shell::Mistake;
use crate::syntax::shell::tree::{List, Word, WordPart};

impl Parser<'_> {
    pub(super) fn expansion(&mut self, quotes: Quotes, parts: &mut Vec<WordPart>) -> Parsed<()> {
        let start = self.at;
        let is_bash_quote = self.is_bash() && quotes == Quotes::None;
        let mut part = match self.rest() {
            [b'`', ..] => self.backquoted(quotes)?,
            [_, b'(', b'(', ..] if self.is_at_dollar_arithmetic()? => {
                self.opaque(start, |parser, inner| {
                    parser.advance(1);
                    parser.bracketed(b'(', b')', inner)
                })?
            }
            [_, b'(', ..] => self.substitution()?,
            [_, b'[', ..] if self.is_bash() => self.opaque(start, |parser, inner| {
                parser.advance(1);
                parser.bracketed(b'[', b']', inner)
            })?,
            [_, b'{', ..] => self.opaque(start, |parser, inner| parser.braced(quotes, inner))?,
            [_, b'\'', ..] if is_bash_quote => {
                self.opaque(start, |parser, _| parser.escaped_string())?
            }
            [_, b'"', ..] if is_bash_quote => {
                self.advance(1);
                return self.double_quoted(parts);
            }
            [
                _,
                b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!',
                ..,
            ] => self.variable(1),
            [_, rest @ ..] if name_length(rest) > 0 => self.variable(name_length(rest)),
            _ => return self.take_quoted(1, parts),
        };
        if let WordPart::Expansion { is_quoted, .. } = &mut part {
            *is_quoted = quotes != Quotes::None;
        }
        parts.push(part);
        self.count_word()
    }

    fn variable(&mut self, name_length: usize) -> WordPart {
        let start = self.at;
        self.advance(1 + name_length);
        WordPart::Expansion {
            span: self.span(start..self.at),
            commands: Vec::new(),
            is_quoted: false,
        }
    }

    /// An expansion of which only the commands inside are kept.
    fn opaque(
        &mut self,
        start: usize,
        read: impl FnOnce(&mut Self, &mut Vec<WordPart>) -> Parsed<()>,
    ) -> Parsed<WordPart> {
        let mut inner = Vec::new();
        self.nested(|parser| read(parser, &mut inner))?;
        let span = self.span(start..self.at);
        let mut commands = Vec::new();
        for part in inner {
            match part {
                WordPart::Expansion {
                    commands: found, ..
                } => commands.extend(found),
                WordPart::Unread(_) => return Ok(WordPart::Unread(span)),
                WordPart::Bare(_) | WordPart::Quoted(_) => {}
            }
        }
        Ok(WordPart::Expansion {
            span,
            commands,
            is_quoted: false,
        })
    }

    /// `${ … }`.
    fn braced(&mut self, quotes: Quotes, inner: &mut Vec<WordPart>) -> Parsed<()> {
        let opening = self.at..self.at + 2;
        self.advance(2);
        let name = self
            .rest()
            .iter()
            .take_while(|&&byte| super::is_name_byte(byte))
            .count();
        let is_pattern = matches!(self.rest().get(name.max(1)), Some(b'#' | b'%'));
        // After the name, dash takes any one character for the operator, and complains only when it runs.
        let operator = name + usize::from(self.rest().get(name) == Some(&b':'));
        if !self.is_bash()
            && name > 0
            && self
                .rest()
                .get(operator)
                .is_some_and(|byte| b"\"'`$\\".contains(byte))
        {
            self.advance(operator + 1);
        }
        // In double quotes, dash takes a single quote for text, except in a pattern.
        let single_quotes_count = self.is_bash() || quotes == Quotes::None || is_pattern;
        loop {
            match self.peek() {
                None => return self.never_closed(opening, "}"),
                Some(b'}') => break,
                Some(b'\'') if !single_quotes_count => self.take_quoted(1, inner)?,
                Some(b'$') if !single_quotes_count => self.expansion(quotes, inner)?,
                Some(_) => self.piece(|byte| byte == b'}', inner)?,
            }
        }
        self.advance(1);
        Ok(())
    }

    /// `$'…'`.
    fn escaped_string(&mut self) -> Parsed<()> {
        let opening = self.at..self.at + 2;
        self.advance(2);
        loop {
            match self.peek() {
                None => return self.never_closed(opening, "'"),
                Some(b'\\') => self.advance(2),
                Some(b'\'') => break,
                Some(_) => self.advance(1),
            }
        }
        self.advance(1);
        Ok(())
    }

    /// `$( … )`, `<( … )` or `>( … )`.
    pub(super) fn substitution(&mut self) -> Parsed<WordPart> {
        let start = self.at;
        self.advance(2);
        // A line break inside does not start the bodies that are pending outside.
        let outer = std::mem::take(&mut self.pending);
        self.shared.substitutions += 1;
        let commands = self.nested(Self::list_or_nothing);
        self.shared.substitutions -= 1;
        let left_open = std::mem::replace(&mut self.pending, outer);
        let commands = commands?;
        self.pending.extend(left_open);
        self.expect(")", start..start + 2)?;
        Ok(WordPart::Expansion {
            span: self.span(start..self.at),
            commands,
            is_quoted: false,
        })
    }

    fn backquoted(&mut self, quotes: Quotes) -> Parsed<WordPart> {
        let start = self.at;
        let text = self.backquoted_text(quotes)?;
        let span = self.span(start..self.at);
        self.shared.backquotes += 1;
        let commands = self.nested(|parser| parser.commands_in(&text));
        self.shared.backquotes -= 1;
        let is_passed_over = |cause: &Cause| match cause {
            // dash passes over what follows the last whole command.
            Cause::Syntax(mistake, _) => self.is_bash() || *mistake == Mistake::NoSeparator,
            _ => false,
        };
        match commands {
            Ok(commands) => Ok(WordPart::Expansion {
                span,
                commands,
                is_quoted: false,
            }),
            Err(stop) if is_passed_over(&stop.cause) => Ok(WordPart::Unread(span)),
            Err(stop) => Err(stop),
        }
    }

    /// What stands between two backquotes, without the backslashes that protect it there.
    fn backquoted_text(&mut self, quotes: Quotes) -> Parsed<Src> {
        let start = self.at;
        let mut end = start + 1;
        while self.text.get(end).is_some_and(|&byte| byte != b'`') {
            end += if self.text[end] == b'\\' { 2 } else { 1 };
        }
        if end >= self.text.len() {
            return self.open_quote(start, "backquote");
        }
        let mut builder = TextBuilder::new(&self.span(start..end + 1), Quoting::Bare);
        self.advance(1);
        let mut run = self.at;
        while self.at < end {
            match self.rest() {
                [b'\\', escaped, ..]
                    if b"$`\\".contains(escaped)
                        || (*escaped == b'"' && quotes == Quotes::Double) =>
                {
                    builder.copy(&self.span(run..self.at));
                    run = self.at + 1;
                    self.at += 2;
                    self.count_word()?;
                }
                _ => self.at += 1,
            }
        }
        builder.copy(&self.span(run..end));
        self.advance(1);
        Ok(builder.finish())
    }

    fn commands_in(&mut self, source: &Src) -> Parsed<List> {
        let mut parser = Parser {
            source,
            text: source.bytes(),
            at: 0,
            token_end: 0,
            line_start: 0,
            dialect: self.dialect,
            depth: self.depth,
            pending: Vec::new(),
            shared: self.shared,
            budget: self.budget,
        };
        let mut commands = Vec::new();
        parser.whole_text(&mut commands)?;
        Ok(commands)
    }

    /// `(( … ))` as a command, or behind `for`.
    pub(super) fn arithmetic_word(&mut self) -> Parsed<Word> {
        let start = self.at;
        let part = self.opaque(start, |parser, inner| parser.bracketed(b'(', b')', inner))?;
        Ok(self.word_since(start, vec![part]))
    }

    fn is_at_dollar_arithmetic(&mut self) -> Parsed<bool> {
        Ok(!self.is_bash() || self.closes_as_arithmetic(self.at + 3)?)
    }

    pub(super) fn is_at_arithmetic(&mut self) -> Parsed<bool> {
        Ok(self.rest().starts_with(b"((") && self.closes_as_arithmetic(self.at + 2)?)
    }

    /// bash takes `((` for two subshells unless both brackets close at once.
    fn closes_as_arithmetic(&mut self, inside: usize) -> Parsed<bool> {
        let rest = &self.text[inside..];
        let mut depth = 1;
        let close = rest.iter().position(|&byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        match self
            .shared
            .lookahead_left
            .checked_sub(close.unwrap_or(rest.len()))
        {
            Some(left) => self.shared.lookahead_left = left,
            None => return self.over(Limit::ShellNesting),
        }
        Ok(close.is_none_or(|at| rest.get(at + 1) == Some(&b')')))
    }
}
