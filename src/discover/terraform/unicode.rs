//! Text by Unicode's rules, as Terraform applies them. Its tables are those of Unicode 15.0.

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

use crate::source::{Quoting, Src, TextBuilder};

const VIRAMA: u8 = 9;

/// In NFC, as each of Terraform's strings is.
pub fn normalized(text: Src) -> Src {
    let Some(content) = text.text() else {
        return text;
    };
    if content.is_ascii() || is_nfc(content) {
        return text;
    }
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    let mut from = 0;
    for (at, cluster) in content.grapheme_indices(true) {
        if is_nfc(cluster) {
            continue;
        }
        // A mark may follow the stand-in of a hole, which must stay one.
        let end = at + cluster.len();
        let holes = text.holes().words_in(at..end);
        let at = holes.last().map_or(at, |hole| hole.end.min(end));
        builder.copy(&text.span(from..at));
        builder.escape(
            &String::from_iter(content[at..end].nfc()),
            &text.span(at..end),
        );
        from = end;
    }
    builder.copy(&text.span(from..text.len()));
    builder.finish()
}

/// In what a reader sees as characters. `None` for Indic conjuncts, which later tables count otherwise.
pub fn length(text: &str) -> Option<usize> {
    let has_conjunct = text.chars().any(|c| canonical_combining_class(c) == VIRAMA);
    (!has_conjunct).then(|| text.graphemes(true).count())
}

/// One character for each, whatever stands beside it.
pub fn upper(text: &str) -> Option<String> {
    map_each(text, |letter| match letter {
        // Greek with an iota below has a capital of its own.
        '\u{1f80}'..='\u{1faf}' => char::from_u32(u32::from(letter) | 8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => char::from_u32(u32::from(letter) + 9),
        _ if letter.to_uppercase().len() > 1 => Some(letter),
        _ => letter.to_uppercase().next(),
    })
}

pub fn lower(text: &str) -> Option<String> {
    map_each(text, |letter| letter.to_lowercase().next())
}

fn map_each(text: &str, map: fn(char) -> Option<char>) -> Option<String> {
    let checked = |letter| {
        let mapped = map(letter)?;
        (!is_recent(letter) && !is_recent(mapped)).then_some(mapped)
    };
    text.chars().map(checked).collect()
}

/// Letters that have a case only in later tables.
fn is_recent(letter: char) -> bool {
    matches!(
        letter,
        '\u{1c89}'..='\u{1c8f}'
            | '\u{a7cb}'..='\u{a7cf}'
            | '\u{a7d2}'
            | '\u{a7d4}'
            | '\u{a7da}'..='\u{a7f1}'
            | '\u{10d40}'..='\u{10d8f}'
            | '\u{16ea0}'..='\u{16edf}'
    )
}
