//! Turns YAML text into tokens, with indentation made explicit as opening and closing tokens.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::cursor::{Blanks, Cursor};
use super::sink::Text;
use super::{Dialect, scalars};
use crate::source::limits::{Limit, NESTING};
use crate::syntax::doc::{Parsed, Style, fault, over};

/// YAML gives up on finding a key's colon after this many characters.
const LONGEST_KEY: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    End,
    Directive,
    DocumentStart,
    DocumentEnd,
    BlockList,
    BlockMap,
    BlockEnd,
    FlowList,
    FlowListEnd,
    FlowMap,
    FlowMapEnd,
    Dash,
    Comma,
    Key,
    Colon,
    Alias,
    Anchor,
    Tag,
    Scalar(Style),
}

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    pub text: Cow<'a, str>,
    /// The indentation of the collection around a scalar.
    pub parent_indent: isize,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, start: usize, end: usize, text: &'a str) -> Self {
        Self {
            kind,
            start,
            end,
            text: text.into(),
            parent_indent: 0,
        }
    }
}

/// A token that becomes a key if a colon follows on its line.
struct Candidate {
    token: usize,
    start: usize,
    line_start: usize,
    depth: usize,
    /// It stands where the enclosing mapping's keys do, so it can be nothing else.
    must_be_key: bool,
}

pub struct Tokens<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
    queue: VecDeque<Token<'a>>,
    taken: usize,
    indents: Vec<isize>,
    flow_depth: usize,
    key_may_start: bool,
    candidates: VecDeque<Candidate>,
    pub lossy: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let start = if text.starts_with('\u{feff}') { 3 } else { 0 };
        Self {
            cursor: Cursor {
                text,
                at: start,
                line_start: start,
            },
            dialect,
            queue: VecDeque::new(),
            taken: 0,
            indents: Vec::new(),
            flow_depth: 0,
            key_may_start: true,
            candidates: VecDeque::new(),
            lossy: false,
        }
    }

    pub fn peek(&mut self) -> Parsed<&Token<'a>> {
        while self.queue.is_empty()
            || self
                .candidates
                .front()
                .is_some_and(|key| key.token == self.taken)
        {
            self.scan()?;
            self.drop_stale_candidates()?;
        }
        Ok(&self.queue[0])
    }

    pub fn take(&mut self) -> Parsed<Token<'a>> {
        self.peek()?;
        self.taken += 1;
        Ok(self
            .queue
            .pop_front()
            .expect("peek leaves a token in the queue"))
    }

    fn indent(&self) -> isize {
        self.indents.last().copied().unwrap_or(-1)
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let start = self.cursor.at;
        self.cursor.at += length;
        self.queue
            .push_back(Token::new(kind, start, self.cursor.at, ""));
    }

    fn scan(&mut self) -> Parsed<()> {
        self.skip_filler();
        self.drop_stale_candidates()?;
        self.close_blocks(self.cursor.column());
        let (in_flow, alone) = (self.flow_depth > 0, self.cursor.ends_word(1));
        match self.cursor.byte(0) {
            0 => self.boundary(Kind::End, 0),
            b'%' if self.cursor.column() == 0 => {
                let length = self.cursor.text[self.cursor.at..]
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .len();
                self.boundary(Kind::Directive, length)
            }
            b'-' if self.cursor.at_document_marker() => self.boundary(Kind::DocumentStart, 3),
            b'.' if self.cursor.at_document_marker() => self.boundary(Kind::DocumentEnd, 3),
            b'[' => self.open_flow(Kind::FlowList),
            b'{' => self.open_flow(Kind::FlowMap),
            b']' => self.punctuation(Kind::FlowListEnd),
            b'}' => self.punctuation(Kind::FlowMapEnd),
            b',' => self.punctuation(Kind::Comma),
            b'-' if alone => self.indicator(Kind::Dash, Kind::BlockList),
            b'?' if alone || in_flow => self.indicator(Kind::Key, Kind::BlockMap),
            b':' if alone || in_flow => self.colon(),
            b'*' => self.name(Kind::Alias),
            b'&' => self.name(Kind::Anchor),
            b'!' => self.tag(),
            b'|' if !in_flow => self.scalar(Style::Literal),
            b'>' if !in_flow => self.scalar(Style::Folded),
            b'\'' | b'"' => self.scalar(Style::Quoted),
            b'\t' => self.fault_here(
                "YAML does not allow a tab here",
                "use spaces, or put the value in quotes",
            ),
            byte @ (b'|' | b'>' | b'%' | b'@' | b'`') => self.fault_here(
                &format!("a value cannot start with {:?}", char::from(byte)),
                "put the value in quotes",
            ),
            _ => self.scalar(Style::Plain),
        }
    }

    fn fault_here<T>(&self, message: &str, help: &str) -> Parsed<T> {
        fault(self.cursor.at..self.cursor.at + 1, message, help)
    }

    fn skip_filler(&mut self) {
        loop {
            let is_indentation = self.flow_depth == 0 && self.key_may_start;
            self.cursor.take_blanks(if is_indentation {
                Blanks::Spaces
            } else {
                self.dialect.blanks()
            });
            if self.cursor.byte(0) == b'#' {
                self.cursor.take_line();
            }
            if self.cursor.take_break().is_none() {
                return;
            }
            self.key_may_start |= self.flow_depth == 0;
        }
    }

    fn drop_stale_candidates(&mut self) -> Parsed<()> {
        while let Some(key) = self.candidates.front() {
            let passed = &self.cursor.text[key.start..self.cursor.at];
            let too_far = passed.len() > LONGEST_KEY
                && (passed.is_ascii() || passed.chars().nth(LONGEST_KEY).is_some());
            if key.line_start == self.cursor.line_start && !too_far {
                break;
            }
            let stale = self.candidates.pop_front();
            self.give_up(stale)?;
        }
        Ok(())
    }

    fn give_up(&self, candidate: Option<Candidate>) -> Parsed<()> {
        let Some(key) = candidate.filter(|key| key.must_be_key) else {
            return Ok(());
        };
        let line = self.cursor.text[key.start..]
            .lines()
            .next()
            .unwrap_or_default();
        let help = "write `key: value` with a space after the colon, or indent the line if it continues the one above";
        fault(
            key.start..key.start + line.len(),
            "this line is neither a `key: value` nor a list item",
            help,
        )
    }

    fn take_candidate(&mut self) -> Option<Candidate> {
        let depth = self.flow_depth;
        self.candidates.pop_back_if(|key| key.depth == depth)
    }

    fn drop_candidate(&mut self) -> Parsed<()> {
        let candidate = self.take_candidate();
        self.give_up(candidate)
    }

    fn note_candidate(&mut self) -> Parsed<()> {
        if std::mem::take(&mut self.key_may_start) {
            self.drop_candidate()?;
            self.candidates.push_back(Candidate {
                token: self.taken + self.queue.len(),
                start: self.cursor.at,
                line_start: self.cursor.line_start,
                depth: self.flow_depth,
                must_be_key: self.flow_depth == 0 && self.indent() == self.cursor.column(),
            });
        }
        Ok(())
    }

    fn close_blocks(&mut self, column: isize) {
        while self.flow_depth == 0 && self.indent() > column {
            self.indents.pop();
            self.push(Kind::BlockEnd, 0);
        }
    }

    fn opens_block(&mut self, column: isize) -> bool {
        let deeper = self.flow_depth == 0 && self.indent() < column;
        self.indents.extend(deeper.then_some(column));
        deeper
    }

    fn boundary(&mut self, kind: Kind, length: usize) -> Parsed<()> {
        self.close_blocks(-1);
        self.drop_candidate()?;
        if kind == Kind::End {
            self.candidates.clear();
        }
        self.key_may_start = false;
        self.push(kind, length);
        Ok(())
    }

    fn open_flow(&mut self, kind: Kind) -> Parsed<()> {
        if self.flow_depth >= NESTING {
            return Err(over(Limit::Nesting, self.cursor.at));
        }
        self.note_candidate()?;
        self.flow_depth += 1;
        self.key_may_start = true;
        self.push(kind, 1);
        Ok(())
    }

    fn punctuation(&mut self, kind: Kind) -> Parsed<()> {
        self.drop_candidate()?;
        if kind != Kind::Comma {
            self.flow_depth = self.flow_depth.saturating_sub(1);
        }
        self.key_may_start = kind == Kind::Comma;
        self.push(kind, 1);
        Ok(())
    }

    /// A `-`, `?` or `:` that starts an entry, and with it perhaps a block.
    fn indicator(&mut self, kind: Kind, block: Kind) -> Parsed<()> {
        if self.flow_depth == 0 && !self.key_may_start {
            return match kind {
                Kind::Dash => self.fault_here(
                    "a list cannot start here",
                    "start it on the next line, or quote the `-`",
                ),
                _ => self.fault_here(
                    "a mapping cannot start here",
                    "quote a value that contains `: `, or line this key up with its siblings",
                ),
            };
        }
        if self.opens_block(self.cursor.column()) {
            self.push(block, 0);
        }
        self.drop_candidate()?;
        self.key_may_start = self.flow_depth == 0 || kind == Kind::Dash;
        self.push(kind, 1);
        Ok(())
    }

    fn colon(&mut self) -> Parsed<()> {
        let Some(key) = self.take_candidate() else {
            return self.indicator(Kind::Colon, Kind::BlockMap);
        };
        let marker = |kind| Token::new(kind, key.start, key.start, "");
        self.queue.insert(key.token - self.taken, marker(Kind::Key));
        if self.opens_block((key.start - key.line_start) as isize) {
            self.queue
                .insert(key.token - self.taken, marker(Kind::BlockMap));
        }
        self.key_may_start = false;
        self.push(Kind::Colon, 1);
        Ok(())
    }

    fn name(&mut self, kind: Kind) -> Parsed<()> {
        self.note_candidate()?;
        let start = self.cursor.at;
        self.cursor.at += 1;
        let name = self
            .cursor
            .take_until(|at| !(at.byte(0).is_ascii_alphanumeric() || b"-_".contains(&at.byte(0))));
        if name.is_empty()
            || !(self.cursor.ends_word(0) || b"?:,]}%@`".contains(&self.cursor.byte(0)))
        {
            let message = "`*` and `&` start an alias or anchor, whose name has only letters, digits, `-` and `_`";
            return fault(
                start..self.cursor.at + 1,
                message,
                "put the value in quotes if it is text",
            );
        }
        self.queue
            .push_back(Token::new(kind, start, self.cursor.at, name));
        Ok(())
    }

    fn tag(&mut self) -> Parsed<()> {
        self.note_candidate()?;
        let start = self.cursor.at;
        let tag = self
            .cursor
            .take_until(|at| at.byte(0) == b' ' || at.ends_line(0));
        self.queue
            .push_back(Token::new(Kind::Tag, start, self.cursor.at, tag));
        Ok(())
    }

    fn scalar(&mut self, style: Style) -> Parsed<()> {
        let (start, parent_indent) = (self.cursor.at, self.indent());
        let mut text = Text::new(self.cursor.text);
        let end = match style {
            Style::Literal | Style::Folded => {
                self.drop_candidate()?;
                self.key_may_start = true;
                scalars::block(&mut self.cursor, parent_indent, self.dialect, &mut text)?
            }
            Style::Quoted => {
                self.note_candidate()?;
                let quoted = scalars::quoted(&mut self.cursor, self.dialect, &mut text)?;
                self.lossy |= quoted.is_lossy;
                quoted.end
            }
            _ => {
                self.note_candidate()?;
                let indent = (self.flow_depth == 0).then_some(parent_indent);
                let end = scalars::plain(&mut self.cursor, indent, self.dialect, &mut text);
                self.key_may_start = self.cursor.line_start > end;
                end
            }
        };
        self.queue.push_back(Token {
            kind: Kind::Scalar(style),
            start,
            end,
            text: text.finish(),
            parent_indent,
        });
        Ok(())
    }
}
