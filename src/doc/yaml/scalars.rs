//! The text of plain, quoted and block scalars.

use std::borrow::Cow;

use super::cursor::Cursor;
use crate::doc::{Parsed, fault};

/// A scalar's text, and where it ends as written.
pub type Scanned<'a> = (Cow<'a, str>, usize);

/// Passes a run of line breaks and the indentation after them. One break means a space; more mean one fewer.
fn fold(cursor: &mut Cursor, tabs: bool) -> String {
    let first = cursor.take_break().unwrap_or_default();
    let rest = empty_lines(cursor, tabs);
    match first {
        "\n" if rest.is_empty() => " ".into(),
        "\n" => rest,
        _ => first.to_owned() + &rest,
    }
}

fn empty_lines(cursor: &mut Cursor, tabs: bool) -> String {
    let mut breaks = String::new();
    loop {
        cursor.take_blanks(tabs);
        match cursor.take_break() {
            Some(meaning) => breaks += meaning,
            None => return breaks,
        }
    }
}

/// Continuation lines must be deeper than `indent`, which is `None` inside brackets.
pub fn plain<'a>(cursor: &mut Cursor<'a>, indent: Option<isize>, go: bool) -> Scanned<'a> {
    let in_flow = indent.is_none();
    let is_bracket = |byte: u8| in_flow && matches!(byte, b',' | b'[' | b']' | b'{' | b'}');
    let stops = |cursor: &Cursor| match cursor.byte(0) {
        b':' => cursor.ends_word(1) || (is_bracket(cursor.byte(1)) && !go),
        b'?' => in_flow,
        byte @ b'!'..=b'~' => is_bracket(byte),
        _ => cursor.ends_word(0),
    };
    let start = cursor.at;
    let mut text = Cow::Borrowed(cursor.take_until(stops));
    let mut end = cursor.at;
    loop {
        let blanks = cursor.take_blanks(go);
        let folded = (cursor.break_len(0) > 0).then(|| fold(cursor, go && in_flow));
        let too_shallow = indent.is_some_and(|indent| cursor.column() <= indent);
        if cursor.at == end || cursor.byte(0) == b'#' || too_shallow || cursor.at_document_marker()
        {
            return (text, end);
        }
        let word = cursor.take_until(stops);
        if word.is_empty() {
            return (text, end);
        }
        end = cursor.at;
        match (&mut text, folded) {
            (Cow::Borrowed(_), None) => text = Cow::Borrowed(&cursor.text[start..end]),
            (text, folded) => text
                .to_mut()
                .extend([folded.as_deref().unwrap_or(blanks), word]),
        }
    }
}

/// Sets `lossy` for an escaped surrogate, which Python keeps and Rust cannot.
pub fn quoted<'a>(cursor: &mut Cursor<'a>, lossy: &mut bool) -> Parsed<Scanned<'a>> {
    let (start, quote) = (cursor.at, cursor.byte(0));
    let mut text = String::new();
    cursor.at += 1;
    loop {
        if cursor.byte(0) == 0 || cursor.at_document_marker() {
            return fault(
                start..start + 1,
                "this quote is never closed",
                format!("add the closing `{}`", char::from(quote)),
            );
        }
        text += cursor.take_until(|at| {
            at.byte(0) == quote || (quote == b'"' && at.byte(0) == b'\\') || at.ends_word(0)
        });
        match (cursor.byte(0), cursor.byte(1)) {
            (b'\'', b'\'') => {
                text.push('\'');
                cursor.at += 2;
            }
            (b'\'' | b'"', _) => {
                cursor.at += 1;
                return Ok((text.into(), cursor.at));
            }
            (b'\\', _) if cursor.break_len(1) > 0 => {
                cursor.at += 1;
                cursor.take_break();
                text += &empty_lines(cursor, true);
            }
            (b'\\', _) => text.push(escape(cursor, lossy)?),
            _ => {
                let blanks = cursor.take_blanks(true);
                text += &if cursor.break_len(0) > 0 {
                    Cow::Owned(fold(cursor, true))
                } else {
                    blanks.into()
                };
            }
        }
    }
}

fn escape(cursor: &mut Cursor, lossy: &mut bool) -> Parsed<char> {
    const LETTERS: &[u8] = b"0abt\tnvfre \"\\/N_LP";
    const MEANINGS: &str = "\0\x07\x08\t\t\n\x0b\x0c\r\x1b \"\\/\u{85}\u{a0}\u{2028}\u{2029}";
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
        Some(0xd800..=0xdfff) => {
            *lossy = true;
            Some(char::REPLACEMENT_CHARACTER)
        }
        Some(code) => char::from_u32(code),
        None => LETTERS
            .iter()
            .position(|&known| known == letter)
            .and_then(|index| MEANINGS.chars().nth(index)),
    };
    let help = "write the backslash as `\\\\`, or use single quotes, where it needs no escape";
    meaning.map_or_else(
        || {
            fault(
                start..start + 2,
                "unknown escape inside double quotes",
                help,
            )
        },
        Ok,
    )
}

/// A `|` or `>` block inside a collection that is indented by `parent`.
pub fn block<'a>(cursor: &mut Cursor<'a>, parent: isize, go: bool) -> Parsed<Scanned<'a>> {
    let folds = cursor.byte(0) == b'>';
    let (chomping, explicit) = block_header(cursor, go)?;
    let mut end = cursor.at;
    cursor.take_line();
    cursor.take_break();

    let least = (parent + 1).max(1);
    let mut indent = explicit.map(|extra| least + extra - 1);
    let (mut text, mut last_break, mut last_was_indented) = (String::new(), "", true);
    let (mut breaks, mut deepest) = (String::new(), least);
    loop {
        cursor.take_until(|at| {
            at.byte(0) != b' ' || indent.is_some_and(|indent| at.column() >= indent)
        });
        deepest = deepest.max(cursor.column());
        if let Some(meaning) = cursor.take_break() {
            breaks += meaning;
            continue;
        }
        if cursor.column() != *indent.get_or_insert(deepest) || cursor.byte(0) == 0 {
            break;
        }
        let is_indented = matches!(cursor.byte(0), b' ' | b'\t');
        let joins = folds && last_break == "\n" && !last_was_indented && !is_indented;
        if !joins {
            text += last_break;
        } else if breaks.is_empty() {
            text.push(' ');
        }
        text += &std::mem::take(&mut breaks);
        text += cursor.take_line();
        end = cursor.at;
        last_break = cursor.take_break().unwrap_or_default();
        last_was_indented = is_indented;
    }
    match chomping {
        Some(b'-') => {}
        Some(_) => text.extend([last_break, &breaks]),
        None => text += last_break,
    }
    Ok((text.into(), end))
}

fn block_header(cursor: &mut Cursor, go: bool) -> Parsed<(Option<u8>, Option<isize>)> {
    let start = cursor.at;
    let (mut chomping, mut indent) = (None, None);
    loop {
        cursor.at += 1;
        match cursor.byte(0) {
            sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
            digit @ b'1'..=b'9' if indent.is_none() => indent = Some(isize::from(digit - b'0')),
            _ => break,
        }
    }
    let spaced = !cursor.take_blanks(go).is_empty() || go;
    if cursor.ends_line(0) || (spaced && cursor.byte(0) == b'#') {
        return Ok((chomping, indent));
    }
    let help = "start the block's text on the next line, or quote the whole value";
    fault(
        start..cursor.at + 1,
        "text follows the `|` or `>` that starts a block",
        help,
    )
}
