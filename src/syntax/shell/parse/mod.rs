//! A recursive-descent reader. It never goes back over text, and its depth is bounded.

mod commands;
mod compounds;
mod expansions;
mod redirections;
mod words;

use std::ops::Range;

use super::tree::Word;
use super::{Cause, Dialect, Gap, Mistake, Script, Stop};
use crate::diagnostic::wording::quote;
use crate::source::limits::{Budget, Limit, SHELL_NESTING};
use crate::source::{Span, Src};

/// Telling `((` from two subshells takes a look ahead. Together those may cover the text this many times.
const LOOKAHEAD_PER_BYTE: usize = 16;

const RESERVED: [&str; 16] = [
    "!", "{", "}", "case", "do", "done", "elif", "else", "esac", "fi", "for", "if", "in", "then",
    "until", "while",
];
const RESERVED_IN_BASH: [&str; 6] = ["[[", "]]", "coproc", "function", "select", "time"];
const LONGEST_RESERVED: usize = 8;

type Parsed<T> = Result<T, Box<Stop>>;

struct Parser<'a> {
    source: &'a Src,
    /// The source, cut off at the end of what is being read.
    text: &'a [u8],
    at: usize,
    /// Where the last token ended, without the blanks behind it.
    token_end: usize,
    /// Where the last line began, unless a backslash joins it to the one before.
    line_start: usize,
    dialect: Dialect,
    depth: usize,
    /// The here-documents whose bodies start at the next line break.
    pending: Vec<redirections::Pending>,
    shared: &'a mut Shared,
    budget: &'a mut Budget,
}

/// What the readers of a script and of its backquoted commands have in common.
struct Shared {
    here_documents: Vec<Word>,
    unended: Vec<Span>,
    gaps: Vec<Gap>,
    lookahead_left: usize,
    /// How many `$(` are open, and how many backquotes.
    substitutions: usize,
    backquotes: usize,
}

pub fn script(source: &Src, dialect: Dialect, budget: &mut Budget) -> Script {
    let mut shared = Shared {
        here_documents: Vec::new(),
        unended: Vec::new(),
        gaps: Vec::new(),
        lookahead_left: source.len() * LOOKAHEAD_PER_BYTE,
        substitutions: 0,
        backquotes: 0,
    };
    let mut body = Vec::new();
    let mut parser = Parser {
        source,
        text: source.bytes(),
        at: 0,
        token_end: 0,
        line_start: 0,
        dialect,
        depth: 0,
        pending: Vec::new(),
        shared: &mut shared,
        budget,
    };
    let stop = parser.whole_text(&mut body).err().map(|stop| *stop);
    if stop.is_none() {
        parser.leave_pending_unended();
    }
    Script {
        body,
        here_documents: shared.here_documents,
        unended: shared.unended,
        gaps: shared.gaps,
        stop,
    }
}

pub fn is_reserved(word: &[u8]) -> bool {
    RESERVED
        .iter()
        .chain(&RESERVED_IN_BASH)
        .any(|reserved| reserved.as_bytes() == word)
}

fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')'
    )
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the variable name that `text` starts with, or 0.
fn name_length(text: &[u8]) -> usize {
    match text.first() {
        Some(b'0'..=b'9') => 0,
        _ => text.iter().take_while(|&&byte| is_name_byte(byte)).count(),
    }
}

impl<'a> Parser<'a> {
    fn is_bash(&self) -> bool {
        self.dialect == Dialect::Bash
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.source.span(range)
    }

    fn advance(&mut self, length: usize) {
        self.at = (self.at + length).min(self.text.len());
        self.token_end = self.at;
    }

    /// Passes blanks, joined lines and a comment.
    fn skip_blanks(&mut self) {
        let start = self.at;
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                rest @ [b'#', ..] => self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => break,
            }
        }
        let starts_line = start == self.line_start;
        let is_empty_line = starts_line
            && self.peek() == Some(b'\n')
            && self
                .shared
                .gaps
                .last()
                .is_none_or(|last| last.range.start != start);
        // One blank is the most common gap, and there is nothing to save in it.
        let is_worthwhile = is_empty_line || self.at - start > usize::from(!starts_line);
        if is_worthwhile && self.shared.substitutions + self.shared.backquotes == 0 {
            self.shared.gaps.push(Gap {
                range: start..self.at,
                starts_line,
            });
        }
    }

    /// Passes line breaks too, with the here-documents that they start.
    fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.at += 1;
            self.here_document_bodies()?;
            self.line_start = self.at;
            self.skip_blanks();
        }
        Ok(())
    }

    fn take(&mut self, operator: &str) -> bool {
        self.skip_blanks();
        let is_next = self.rest().starts_with(operator.as_bytes());
        if is_next {
            self.advance(operator.len());
        }
        is_next
    }

    /// The reserved word that comes next, where a command may start.
    fn reserved(&mut self) -> Option<&'static str> {
        self.skip_blanks();
        let rest = self.rest();
        let goes_on = |length: usize| {
            self.is_bash() && matches!(rest.get(length..), Some([b'<' | b'>', b'(', ..]))
        };
        let ends_at = |length: &usize| {
            rest.get(*length).is_none_or(|&byte| ends_word(byte)) && !goes_on(*length)
        };
        let joins_at =
            |length: &usize| rest[*length..].starts_with(b"\\\n") && ends_at(&(length + 2));
        let word =
            &rest[..(0..=LONGEST_RESERVED).find(|length| ends_at(length) || joins_at(length))?];
        let in_bash: &[&str] = if self.is_bash() {
            &RESERVED_IN_BASH
        } else {
            &[]
        };
        RESERVED
            .iter()
            .chain(in_bash)
            .copied()
            .find(|reserved| reserved.as_bytes() == word)
    }

    fn take_reserved(&mut self, word: &str) -> bool {
        self.reserved() == Some(word) && self.take(word)
    }

    /// Takes the word or bracket that continues what starts at `opening`.
    fn expect(&mut self, closer: &str, opening: Range<usize>) -> Parsed<()> {
        let is_there = if closer == ")" {
            self.take(closer)
        } else {
            self.take_reserved(closer)
        };
        match self.peek() {
            _ if is_there => Ok(()),
            None => self.never_closed(opening, closer),
            Some(_) => self.unexpected(&format!("`{closer}`")),
        }
    }

    /// Reads something that may hold more of its own kind.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= SHELL_NESTING {
            return self.over(Limit::ShellNesting);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn count_word(&mut self) -> Parsed<()> {
        self.budget
            .spend_shell_word()
            .or_else(|limit| self.over(limit))
    }

    fn over<T>(&self, limit: Limit) -> Parsed<T> {
        Err(Box::new(Stop {
            span: self.span(self.at..self.at + 1),
            cause: Cause::Over(limit),
        }))
    }

    fn refuse<T>(&self, range: Range<usize>, reason: String) -> Parsed<T> {
        self.refuse_as(Mistake::Other, range, reason)
    }

    fn open_quote<T>(&self, at: usize, quote: &str) -> Parsed<T> {
        self.refuse_as(
            Mistake::OpenQuote,
            at..at + 1,
            format!("this {quote} is never closed"),
        )
    }

    fn refuse_as<T>(&self, mistake: Mistake, range: Range<usize>, reason: String) -> Parsed<T> {
        Err(Box::new(Stop {
            span: self.span(range),
            cause: Cause::Syntax(mistake, reason),
        }))
    }

    fn never_closed<T>(&self, opening: Range<usize>, closer: &str) -> Parsed<T> {
        let opener = quote(&self.span(opening.clone()).text());
        self.refuse_as(
            Mistake::Unclosed,
            opening,
            format!("this {opener} has no `{closer}`"),
        )
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.unexpected_as(Mistake::Other, wanted)
    }

    fn unexpected_as<T>(&mut self, mistake: Mistake, wanted: &str) -> Parsed<T> {
        self.skip_blanks();
        let length = self
            .rest()
            .iter()
            .take_while(|&&byte| !ends_word(byte))
            .count()
            .max(1);
        let found = self.at..self.at + length;
        let reason = match self.peek() {
            None => format!("the script ends where {wanted} is due"),
            Some(b'\n') => format!("the line ends where {wanted} is due"),
            Some(_) => format!(
                "{} stands where {wanted} is due",
                quote(&self.span(found.clone()).text())
            ),
        };
        self.refuse_as(mistake, found, reason)
    }
}
