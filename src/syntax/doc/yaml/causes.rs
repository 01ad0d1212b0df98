//! Slips that a reader stumbles over only later, or that cannot be seen at all.

use crate::diagnostic::wording::{self, quote};
use crate::source::Source;
use crate::syntax::{Fault, Suggestion};

/// A line is looked at no further than this.
const LONGEST_LINE: usize = 400;
const MOST_COMMENTS: usize = 20;

/// The true cause of a syntax error, if it is on that line or on the last one with text before it.
pub fn behind(fault: &Fault, source: &Source) -> Option<Fault> {
    let (line, _) = source.position(fault.range.start);
    let lines = || line_above(source, line).into_iter().chain([line]);
    lines()
        .find_map(|number| unindented_block(source, number))
        .or_else(|| lines().find_map(|number| on_line(source, number)))
}

/// The nearest one that is more than a comment.
fn line_above(source: &Source, line: usize) -> Option<usize> {
    let has_text = |&number: &usize| {
        !matches!(
            source.bytes()[source.line(number)].trim_ascii_start(),
            [] | [b'#', ..]
        )
    };
    (1..line).rev().take(MOST_COMMENTS).find(has_text)
}

/// The first line of a `|` block that is no further in than its key, and so is not in the block.
pub fn unindented_block(source: &Source, number: usize) -> Option<Fault> {
    let key_line = source.line(line_above(source, number)?);
    let above = &source.bytes()[key_line.clone()];
    let line = source.line(number);
    // The block's own lines may be filled in later.
    if !source.holes().lines_in(key_line.end..line.start).is_empty() {
        return None;
    }
    let column = |text: &[u8], skipped: &[u8]| {
        text.iter()
            .take(LONGEST_LINE)
            .take_while(|byte| skipped.contains(byte))
            .count()
    };
    let indent = column(&source.bytes()[line.clone()], b" ");
    let opens_block = [": |", ": |-", ": >", ": >-"]
        .iter()
        .any(|end| above.trim_ascii_end().ends_with(end.as_bytes()));
    let message = "this line is too far left to be in the block above";
    let help = "indent the block's lines further than its key";
    (opens_block && indent <= column(above, b" -"))
        .then(|| Fault::new(line.start + indent..line.end, message, help))
}

pub fn on_line(source: &Source, number: usize) -> Option<Fault> {
    let line = source.line(number);
    let text = source.text()?.get(line.clone())?;
    let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let at = |start: usize, length: usize, message: String, help: String| {
        Fault::new(
            line.start + start..line.start + start + length,
            message,
            help,
        )
    };
    // Further on, in a value, such a character is just text.
    let value_start = text
        .find(": ")
        .or(text.find(['"', '\'', '#']))
        .unwrap_or(text.len());
    if let Some(found) = wording::invisible(&text[..value_start]) {
        let fault = at(
            found.at,
            found.character.len_utf8(),
            format!("this is {found}, which YAML takes for text"),
            found.remedy().into(),
        );
        let meant = if found.character.is_whitespace() {
            " "
        } else {
            ""
        };
        return Some(fault.replaced_by(meant.into()));
    }
    let (key, value) = text.split_once('=')?;
    let name = key.trim();
    let is_key = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    // Further in, it may be a line of a script that lost its block.
    let is_setting = is_key && (!key.starts_with(' ') || key.ends_with(' '));
    is_setting.then(|| {
        let blanks_before = key.len() - key.trim_end().len();
        let sign = at(
            key.len(),
            1,
            "YAML sets a key with `:`, not `=`".into(),
            format!("write {} and then the value", quote(&format!("{name}: "))),
        );
        let gap = sign.range.start - blanks_before
            ..sign.range.end + value.len() - value.trim_start().len();
        sign.suggesting(Some(Suggestion::Replace(gap, ": ".into())))
    })
}
