//! Slips that a reader stumbles over only later, or that cannot be seen at all.

use crate::doc::Fault;
use crate::source::Source;
use crate::wording::{self, quote};

/// A line is looked at no further than this.
const LONGEST_LINE: usize = 400;

/// The true cause of a syntax error, if it is on that line or on the last one with text before it.
pub fn behind(fault: &Fault, source: &Source) -> Option<Fault> {
    let (line, _) = source.position(fault.range.start);
    let has_text = |&number: &usize| {
        !matches!(
            source.bytes()[source.line(number)].trim_ascii_start(),
            [] | [b'#', ..]
        )
    };
    (1..line)
        .rev()
        .find(has_text)
        .into_iter()
        .chain([line])
        .find_map(|number| on_line(source, number))
}

pub fn on_line(source: &Source, number: usize) -> Option<Fault> {
    let line = source.line(number);
    let text = source.text()?.get(line.clone())?;
    let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let at = |start: usize, length: usize, message, help| Fault {
        range: line.start + start..line.start + start + length,
        message,
        help,
        limit: None,
    };
    // Further on, in a value, such a character is just text.
    let value_start = text
        .find(": ")
        .or(text.find(['"', '\'', '#']))
        .unwrap_or(text.len());
    if let Some(found) = wording::invisible(&text[..value_start]) {
        return Some(at(
            found.at,
            found.character.len_utf8(),
            format!("this is {found}, which YAML takes for text"),
            found.remedy().into(),
        ));
    }
    let (key, _) = text.split_once('=')?;
    let name = key.trim();
    let is_key = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    // Further in, it may be a line of a script that lost its block.
    let is_setting = is_key && (!key.starts_with(' ') || key.ends_with(' '));
    is_setting.then(|| {
        at(
            key.len(),
            1,
            "YAML sets a key with `:`, not `=`".into(),
            format!("write {} and then the value", quote(&format!("{name}: "))),
        )
    })
}
