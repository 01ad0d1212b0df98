//! Small questions about text.

pub fn crlf_to_lf(bytes: &[u8]) -> Vec<u8> {
    let kept = |&(at, byte): &(usize, &u8)| *byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
    bytes
        .iter()
        .enumerate()
        .filter(kept)
        .map(|(_, &byte)| byte)
        .collect()
}

pub fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok() && memchr::memchr(0, bytes).is_none()
}

pub fn contains(bytes: &[u8], needle: &str) -> bool {
    memchr::memmem::find(bytes, needle.as_bytes()).is_some()
}

/// Where `word` stands between blanks or line breaks. This is quicker than splitting a long list.
pub fn word_positions<'a>(list: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = !word.is_empty() && !word.contains(|c: char| c.is_ascii_whitespace());
    let bytes = list.as_bytes();
    let is_alone = move |&start: &usize| {
        bytes[..start].last().is_none_or(u8::is_ascii_whitespace)
            && bytes
                .get(start + word.len())
                .is_none_or(u8::is_ascii_whitespace)
    };
    let starts = list.match_indices(word).map(|(start, _)| start);
    starts.take_while(move |_| is_word).filter(is_alone)
}

pub fn has_word(list: &str, word: &str) -> bool {
    // Most words are not there, and `contains` tells that without setting up a search.
    list.contains(word) && word_positions(list, word).next().is_some()
}

pub fn starts_with_ignoring_case(bytes: &[u8], prefix: &str) -> bool {
    bytes
        .get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Each line with its offset, without its LF or CRLF.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        let line = line.strip_suffix('\n').unwrap_or(line);
        Some((start, line.strip_suffix('\r').unwrap_or(line)))
    })
}
