//! How far a name or a value reaches in text of any language.

use std::ops::Range;

/// A value is looked for no further than this, which keeps one very long line cheap.
const LONGEST_VALUE: usize = 4096;
/// The same for a name and the blanks around it.
pub const LONGEST_NAME: usize = 80;

pub fn run(text: &[u8], start: usize, keep: impl Fn(u8) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start
        ..start
            + rest
                .iter()
                .take(LONGEST_VALUE)
                .take_while(|&&byte| keep(byte))
                .count()
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The text between the quote at `open` and its partner.
pub fn quoted(text: &[u8], open: usize) -> Range<usize> {
    let escaped = std::cell::Cell::new(false);
    // Within another string, the closing quote is escaped like the opening one.
    let is_inner = text[..open].ends_with(b"\\");
    run(text, open + 1, |byte| {
        let was_escaped = escaped.replace(byte == b'\\' && !escaped.get());
        byte != b'\n' && (byte != text[open] || was_escaped) && !(is_inner && byte == b'\\')
    })
}

pub fn count_back(text: &[u8], keep: impl Fn(u8) -> bool) -> usize {
    text.iter()
        .rev()
        .take(LONGEST_NAME)
        .take_while(|&&byte| keep(byte))
        .count()
}

pub fn trimmed(text: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}

pub fn lines_after(text: &[u8], at: usize) -> impl Iterator<Item = Range<usize>> {
    let line = move |start| run(text, start, |byte| byte != b'\n');
    let next =
        move |last: &Range<usize>| (text.get(last.end) == Some(&b'\n')).then(|| line(last.end + 1));
    std::iter::successors(Some(line(at)), next).skip(1)
}

/// The lines that belong to the key at `key`, without their indentation.
pub fn lines_below(text: &[u8], key: usize) -> impl Iterator<Item = Range<usize>> {
    let column = count_back(&text[..key], |byte| byte != b'\n');
    let belongs = move |line: &Range<usize>| {
        let content = trimmed(text, line.clone());
        let indent = content.start - line.start;
        content.is_empty()
            || indent > column
            || (indent == column && text[content].starts_with(b"- "))
    };
    lines_after(text, key)
        .take_while(belongs)
        .map(|line| trimmed(text, line))
}

pub fn argument(text: &[u8], start: usize) -> Option<Range<usize>> {
    let start = run(text, start, |byte| b"\\\r\n ".contains(&byte)).end;
    match text.get(start)? {
        b'"' | b'\'' => {
            let inside = quoted(text, start);
            // The word may go on behind its quotes.
            let rest = run(text, inside.end + 1, |byte| {
                is_word(byte) || byte == text[start]
            });
            let goes_on = text.get(inside.end) == Some(&text[start])
                && text.get(rest.start).copied().is_some_and(is_word);
            Some(inside.start..if goes_on { rest.end } else { inside.end })
        }
        _ => Some(start..word_end(text, start)),
    }
}

/// Where the shell ends a value that starts without a quote of its own. Inside quotes, `&` and `;` are part of it.
pub fn word_end(text: &[u8], start: usize) -> usize {
    let before = &text[start - count_back(&text[..start], |byte| byte != b'\n')..start];
    let opened_at = |open: Option<usize>, (at, &byte): (usize, &u8)| match open {
        Some(first) if before[first] == byte => None,
        None if b"\"'".contains(&byte) => Some(at),
        _ => open,
    };
    let opened = before.iter().enumerate().fold(None, opened_at);
    // In `"A=b c"` the quotes are the value's, and in `"run A=b c"` they are a whole command's.
    let (mut quote, mut takes_blanks) = match opened {
        Some(at) => (Some(before[at]), !before[at..].contains(&b' ')),
        None => (None, false),
    };
    let (mut at, mut end) = (start, start);
    while let Some(&byte) = text.get(at).filter(|byte| !b"\r\n".contains(byte)) {
        match (quote, byte) {
            (Some(open), _) if open == byte && opened.is_some() => break,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => (quote, takes_blanks) = (Some(byte), true),
            (_, b'\\') if text.get(at + 1).is_some_and(u8::is_ascii_punctuation) => at += 1,
            (None, b';' | b'&' | b'|' | ..=b' ') => break,
            (Some(_), ..=b' ') if !takes_blanks => break,
            _ => {}
        }
        at += 1;
        if takes_blanks || !b";&|".contains(&byte) {
            end = at;
        }
    }
    end
}
