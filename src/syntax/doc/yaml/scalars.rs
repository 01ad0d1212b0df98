//! The text of plain, quoted and block scalars. Each scanner gives the offset where its scalar ends as written.

use std::ops::Range;

use super::Dialect;
use super::cursor::{Blanks, Cursor};
use super::sink::{Pieces, Sink};
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::doc::{Parsed, fault};

/// How far the blank lines behind a block are followed when it is scanned again.
const LONGEST_TAIL: usize = 256;

/// Scans a scalar a second time, and records where each piece of its text stands.
pub fn retrace(scalar: &Span, parent_indent: isize) -> Option<Src> {
    let quoting = match scalar.bytes().first()? {
        b'|' => Quoting::Block,
        b'>' => Quoting::Folded,
        b'\'' => Quoting::SingleQuoted,
        b'"' => Quoting::DoubleQuoted,
        _ => Quoting::Plain,
    };
    let behind = &scalar.source.bytes()[scalar.end()..];
    let tail = match quoting {
        Quoting::Block | Quoting::Folded => behind
            .iter()
            .take(LONGEST_TAIL)
            .take_while(|byte| b" \r\n".contains(byte))
            .count(),
        _ => 0,
    };
    let scanned = scalar.part(0..scalar.range().len() + tail);
    let cursor = &mut Cursor {
        text: str::from_utf8(scanned.bytes()).ok()?,
        at: 0,
        line_start: 0,
    };
    let mut sink = Pieces {
        scanned: scanned.clone(),
        builder: TextBuilder::new(scalar, quoting),
    };
    // The text has been accepted once, so the most lenient dialect reads it the same.
    match quoting {
        Quoting::Block | Quoting::Folded => {
            _ = block(cursor, parent_indent, Dialect::Go, &mut sink).ok()?
        }
        Quoting::Plain => _ = plain(cursor, Some(-1), Dialect::Go, &mut sink),
        _ => _ = quoted(cursor, Dialect::Go, &mut sink).ok()?,
    }
    sink.escape("", scalar.range().len()..scanned.range().len());
    Some(sink.builder.finish())
}

/// Passes a run of line breaks and the indentation after them. One break means a space; more mean one fewer.
fn fold(cursor: &mut Cursor, blanks: Blanks) -> String {
    let first = cursor.take_break().unwrap_or_default();
    let rest = empty_lines(cursor, blanks);
    match first {
        "\n" if rest.is_empty() => " ".into(),
        "\n" => rest,
        _ => first.to_owned() + &rest,
    }
}

fn empty_lines(cursor: &mut Cursor, blanks: Blanks) -> String {
    let mut breaks = String::new();
    loop {
        cursor.take_blanks(blanks);
        match cursor.take_break() {
            Some(meaning) => breaks += meaning,
            None => return breaks,
        }
    }
}

/// Continuation lines must be deeper than `indent`, which is `None` inside brackets.
pub fn plain(
    cursor: &mut Cursor,
    indent: Option<isize>,
    dialect: Dialect,
    sink: &mut impl Sink,
) -> usize {
    let in_flow = indent.is_none();
    let is_bracket = |byte: u8| in_flow && matches!(byte, b',' | b'[' | b']' | b'{' | b'}');
    let stops = |cursor: &Cursor| match cursor.byte(0) {
        b':' => cursor.ends_word(1) || (is_bracket(cursor.byte(1)) && dialect == Dialect::PyYaml),
        b'?' => in_flow,
        byte @ b'!'..=b'~' => is_bracket(byte),
        _ => cursor.ends_word(0),
    };
    let indentation = if in_flow {
        dialect.blanks()
    } else {
        Blanks::Spaces
    };
    let start = cursor.at;
    cursor.take_until(stops);
    let mut end = cursor.at;
    sink.copy(start..end);
    loop {
        cursor.take_blanks(dialect.blanks());
        let folded = (cursor.break_len(0) > 0).then(|| fold(cursor, indentation));
        let too_shallow = indent.is_some_and(|indent| cursor.column() <= indent);
        if cursor.at == end || cursor.byte(0) == b'#' || too_shallow || cursor.at_document_marker()
        {
            return end;
        }
        let word_start = cursor.at;
        if cursor.take_until(stops).is_empty() {
            return end;
        }
        match folded {
            Some(meaning) => sink.escape(&meaning, end..word_start),
            None => sink.copy(end..word_start),
        }
        end = cursor.at;
        sink.copy(word_start..end);
    }
}

pub struct Quoted {
    pub end: usize,
    /// It has an escaped surrogate, which Python keeps and Rust cannot.
    pub is_lossy: bool,
}

pub fn quoted(cursor: &mut Cursor, dialect: Dialect, sink: &mut impl Sink) -> Parsed<Quoted> {
    let (start, quote) = (cursor.at, cursor.byte(0));
    let mut is_lossy = false;
    cursor.at += 1;
    loop {
        if cursor.byte(0) == 0 || cursor.at_document_marker() {
            let help = format!("add the closing `{}`", char::from(quote));
            return fault(start..start + 1, "this quote is never closed", help);
        }
        let run_start = cursor.at;
        cursor.take_until(|at| {
            at.byte(0) == quote || (quote == b'"' && at.byte(0) == b'\\') || at.ends_word(0)
        });
        let at = cursor.at;
        sink.copy(run_start..at);
        match (cursor.byte(0), cursor.byte(1)) {
            (b'\'', b'\'') => {
                cursor.at += 2;
                sink.escape("'", at..cursor.at);
            }
            (b'\'' | b'"', _) => {
                cursor.at += 1;
                return Ok(Quoted {
                    end: cursor.at,
                    is_lossy,
                });
            }
            (b'\\', _) if cursor.break_len(1) > 0 => {
                cursor.at += 1;
                cursor.take_break();
                let breaks = empty_lines(cursor, Blanks::SpacesAndTabs);
                sink.escape(&breaks, at..cursor.at);
            }
            (b'\\', _) => {
                let character = escape(cursor, dialect)?;
                is_lossy |= character.is_none();
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                sink.escape(character.encode_utf8(&mut [0; 4]), at..cursor.at);
            }
            _ => {
                cursor.take_blanks(Blanks::SpacesAndTabs);
                if cursor.break_len(0) > 0 {
                    let meaning = fold(cursor, Blanks::SpacesAndTabs);
                    sink.escape(&meaning, at..cursor.at);
                } else {
                    sink.copy(at..cursor.at);
                }
            }
        }
    }
}

/// The character that a backslash escape means; `None` for a surrogate.
fn escape(cursor: &mut Cursor, dialect: Dialect) -> Parsed<Option<char>> {
    const LETTERS: &[u8] = b"0abt\tnvfre \"\\N_LP";
    const MEANINGS: &str = "\0\x07\x08\t\t\n\x0b\x0c\r\x1b \"\\\u{85}\u{a0}\u{2028}\u{2029}";
    let (start, letter) = (cursor.at, cursor.byte(1));
    let digits = match letter {
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        _ => 0,
    };
    cursor.at += 2 + digits;
    let hex = cursor
        .text
        .get(start + 2..cursor.at)
        .filter(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let meaning = match hex.and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        Some(0xd800..=0xdfff) if dialect == Dialect::Butane => {
            return fault(
                start..cursor.at,
                "Butane refuses a surrogate in an escape, even as half of a pair",
                "write the character itself, or as `\\U` and eight digits",
            );
        }
        Some(0xd800..=0xdfff) => return Ok(None),
        Some(code) => char::from_u32(code),
        None if letter == b'/' && dialect != Dialect::Butane => Some('/'),
        None if letter == b'\'' && dialect != Dialect::PyYaml => Some('\''),
        None => LETTERS
            .iter()
            .position(|&known| known == letter)
            .and_then(|index| MEANINGS.chars().nth(index)),
    };
    if meaning.is_none() {
        let help = match letter {
            b'/' | b'\'' => "remove the backslash, or write it as `\\\\` if it is part of the text",
            _ => "write the backslash as `\\\\`, or use single quotes, where it needs no escape",
        };
        return fault(
            start..start + 2,
            "unknown escape inside double quotes",
            help,
        );
    }
    Ok(meaning)
}

/// Line breaks that are held back until the next line shows what becomes of them.
#[derive(Default)]
struct Breaks {
    meaning: String,
    written: Range<usize>,
}

impl Breaks {
    fn take_one(&mut self, cursor: &mut Cursor) -> bool {
        if self.meaning.is_empty() {
            self.written.start = cursor.at;
        }
        let Some(meaning) = cursor.take_break() else {
            return false;
        };
        self.meaning += meaning;
        self.written.end = cursor.at;
        true
    }

    fn write(&mut self, sink: &mut impl Sink) {
        if !self.meaning.is_empty() {
            sink.escape(&self.meaning, self.written.clone());
        }
        self.meaning.clear();
    }
}

/// A `|` or `>` block inside a collection that is indented by `parent`.
pub fn block(
    cursor: &mut Cursor,
    parent: isize,
    dialect: Dialect,
    sink: &mut impl Sink,
) -> Parsed<usize> {
    let folds = cursor.byte(0) == b'>';
    let header = block_header(cursor, dialect)?;
    let mut end = cursor.at;
    cursor.take_line();
    cursor.take_break();

    let least = (parent + 1).max(1);
    let mut indent = header.indent.map(|extra| least + extra - 1);
    let mut deepest = least;
    let mut line_end = Breaks::default();
    let mut empty_lines = Breaks::default();
    let mut last_was_indented = true;
    loop {
        cursor.take_until(|at| {
            at.byte(0) != b' ' || indent.is_some_and(|indent| at.column() >= indent)
        });
        deepest = deepest.max(cursor.column());
        if empty_lines.take_one(cursor) {
            continue;
        }
        if cursor.column() != *indent.get_or_insert(deepest) || cursor.byte(0) == 0 {
            break;
        }
        let is_indented = matches!(cursor.byte(0), b' ' | b'\t');
        if folds && line_end.meaning == "\n" && !last_was_indented && !is_indented {
            line_end.meaning.clear();
            if empty_lines.meaning.is_empty() {
                line_end.meaning.push(' ');
            }
        }
        line_end.write(sink);
        empty_lines.write(sink);
        let line_start = cursor.at;
        cursor.take_line();
        end = cursor.at;
        sink.copy(line_start..end);
        line_end.take_one(cursor);
        last_was_indented = is_indented;
    }
    if header.chomping != Chomping::Strip {
        line_end.write(sink);
    }
    if header.chomping == Chomping::Keep {
        empty_lines.write(sink);
    }
    Ok(end)
}

/// What becomes of the line breaks at a block's end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chomping {
    Strip,
    KeepOne,
    Keep,
}

struct BlockHeader {
    chomping: Chomping,
    indent: Option<isize>,
}

fn block_header(cursor: &mut Cursor, dialect: Dialect) -> Parsed<BlockHeader> {
    let start = cursor.at;
    let mut header = BlockHeader {
        chomping: Chomping::KeepOne,
        indent: None,
    };
    loop {
        cursor.at += 1;
        match cursor.byte(0) {
            b'+' if header.chomping == Chomping::KeepOne => header.chomping = Chomping::Keep,
            b'-' if header.chomping == Chomping::KeepOne => header.chomping = Chomping::Strip,
            digit @ b'1'..=b'9' if header.indent.is_none() => {
                header.indent = Some(isize::from(digit - b'0'))
            }
            _ => break,
        }
    }
    let is_spaced = !cursor.take_blanks(dialect.blanks()).is_empty() || dialect != Dialect::PyYaml;
    if cursor.ends_line(0) || (is_spaced && cursor.byte(0) == b'#') {
        return Ok(header);
    }
    let help = "start the block's text on the next line, or quote the whole value";
    fault(
        start..cursor.at + 1,
        "text follows the `|` or `>` that starts a block",
        help,
    )
}
